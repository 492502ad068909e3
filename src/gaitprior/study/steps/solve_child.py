from pathlib import Path

from gaitprior.data.references import load_references
from gaitprior.scenario import Scenario
from gaitprior.study.steps import solve_extra


def run(body: Path, prior: Path, stride: Path, scenario: str, solution: Path) -> None:
    """Predict a child's walk. Of the measured stride, only the speed is used."""
    [measured] = load_references(stride)
    own = Scenario.model_validate_json(scenario).replace(speed=measured.speed_mps, start="generic")
    solve_extra.run(body, prior, own.model_dump_json(), solution, interpreted=True)
