from pathlib import Path
from typing import Annotated

from typer import Argument

from gaitprior.api.simulate import simulate
from gaitprior.ocp.solution import Solution
from gaitprior.scenario import Scenario


def run(
    model: Path,
    prior: Path,
    scenario: str,
    solution: Path,
    ancestors: Annotated[list[Path] | None, Argument(help="Solutions, the nearest first.")] = None,
) -> None:
    """Predict one gait, from the first ancestor that converged or else as the scenario says.

    A solve that fails is saved too, and is no error.
    """
    given = Scenario.model_validate_json(scenario)
    start = next((path for path in ancestors or () if Solution.load(path).converged), given.start)
    solved = simulate(given, model=model, prior=prior, start=start)
    solved.save(solution)
    print(f"{solved.record.status} after {solved.record.seconds:.1f} s, from {start}")
