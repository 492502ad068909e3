from pathlib import Path

from gaitprior.api.reconstruct import reconstruct
from gaitprior.scenario import Scenario
from gaitprior.study.markers.outside import RUNNER_MARKERS, RUNNER_SPAN_S


def run(result: Path, raw: Path, model: Path, prior: Path) -> None:
    """Reconstruct a runner from his marker file alone, with the package's defaults."""
    start_s, end_s = RUNNER_SPAN_S
    reconstruct(
        raw / RUNNER_MARKERS,
        model=model,
        start_s=start_s,
        end_s=end_s,
        scenario=Scenario(prior=prior),
        weights={"prior": 0} if result.stem == "no_prior" else {},
    ).save(result)
