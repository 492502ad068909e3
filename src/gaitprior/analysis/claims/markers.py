"""The paper's claims on reconstruction, judged from reconstruction.csv."""

import pandas as pd

from gaitprior.analysis.claims.findings import Claim, Finding, NotRunError, verdict
from gaitprior.analysis.claims.hypotheses import Experiments, tally
from gaitprior.data.download import MIRROR_VARIABLE

QUESTION = "markers"
HOW_TO_RUN = (
    "the reconstruction from markers was not run; it needs the config's reconstruction block and "
    f"the nitschke2023 data, which a run downloads, or takes from the folder in {MIRROR_VARIABLE}"
)


def _solves(evidence: Experiments, *sets: str) -> pd.DataFrame:
    table = evidence.tables.get(QUESTION)
    if table is None or not (table["method"] == evidence.method).any():
        raise NotRunError(HOW_TO_RUN)
    return table[(table["method"] == evidence.method) & table["markers"].isin(sets)]


def _change(solves: pd.DataFrame) -> tuple[str, float]:
    """What the prior does to the mean MPJPE, in words and as a ratio. NaN if a solve failed."""
    mean_mm = solves.groupby("prior")["mpjpe_mm"].mean()
    ratio = (
        mean_mm[True] / mean_mm[False] if (solves["status"] == "converged").all() else float("nan")
    )
    return f"{mean_mm[False]:.1f} → {mean_mm[True]:.1f} mm", ratio


def _sparse(evidence: Experiments) -> Finding:
    solves = _solves(evidence, "leg", "distal")
    changes = {str(name): _change(own) for name, own in solves.groupby("markers", sort=False)}
    ratios = pd.Series([ratio for _, ratio in changes.values()])
    return Finding(
        "MPJPE " + ", ".join(f"{words} ({name} set)" for name, (words, _) in changes.items()),
        verdict((ratios <= 0.85).all(), (ratios < 1).any()),
        tally(solves),
    )


def _full(evidence: Experiments) -> Finding:
    solves = _solves(evidence, "full")
    words, ratio = _change(solves)
    return Finding(f"MPJPE {words}", verdict(ratio > 0.95, False), tally(solves))


CLAIMS: dict[int, Claim[Experiments]] = {
    13: Claim(
        "the prior helps with sparse markers: MPJPE 70.8 → 49.0 mm (leg set), 65.4 → 42.2 mm "
        "(distal set)",
        _sparse,
        "the prior lowers the mean MPJPE by 15 % or more for both sets; partly: lowers it for one",
    ),
    14: Claim(
        "it does not help with the full set: 5.3 → 8.9 mm",
        _full,
        "the prior lowers the mean MPJPE by less than 5 %, or raises it",
    ),
}
