"""One gait, and its folder of results."""

import json
from pathlib import Path

from gaitprior.api.predicting import predict_gait
from gaitprior.data.references import Reference
from gaitprior.ocp.solution import Solution
from gaitprior.scenario import Scenario


def solve(
    body: Path, prior: Path, scenario: Scenario, ancestors: list[Path], changes: Path | None = None
) -> Solution:
    """Predict a gait from the nearest ancestor that converged, or else as the scenario says.

    A solve that fails is a result too, and is no error.
    """
    scenario = scenario.replace(**json.loads(changes.read_bytes())) if changes else scenario
    start = next((path for path in ancestors if Solution.load(path).converged), scenario.start)
    solved = predict_gait(scenario.replace(model=body, prior=prior, start=start))
    print(f"{solved.record.status} after {solved.record.seconds:.1f} s, from {start}")
    return solved


def export_folder(out: Path, solution: Solution, references: list[Reference]) -> None:
    """Write the folder that `gaitprior simulate` writes."""
    from gaitprior.api.export import export  # it draws, which a solve must not wait for

    export(solution, out, references=references)
