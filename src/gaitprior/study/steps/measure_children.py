from pathlib import Path

import pandas as pd

from gaitprior.analysis.size import stature_m
from gaitprior.api.train import SCORES_FILE
from gaitprior.base.storage import write_table
from gaitprior.data.references import load_references
from gaitprior.ocp.solution import Solution
from gaitprior.study.children import HELD_OUT, PRIORS
from gaitprior.study.rows import measure_row

_MEASURES = (
    *("status", "r_min", "shape_error_deg", "angle_error_deg", "force_error_bw"),
    *("cadence_spm", "measured_cadence_spm", "cadence_error_percent", "iterations"),
)
# The training whose scores hold a prior's, and its name there.
_SCORED_AS = {
    "shipped": ("tuned", "start"),
    "tuned": ("tuned", "trained"),
    "new": ("new", "trained"),
}


def run(table: Path, folder: Path) -> None:
    """Score each prior on each held-out child: the predicted walk, and the reconstruction."""
    rows = []
    for person in HELD_OUT:
        strides = load_references(folder / person / "stride.safetensors")
        for prior in PRIORS:
            solution = Solution.load(folder / person / f"{prior}.safetensors")
            measures = measure_row(solution, strides)
            training, name = _SCORED_AS[prior]
            scores = pd.read_csv(folder / training / SCORES_FILE, index_col=["person", "prior"])
            rows.append(
                {"person": person, "prior": prior, "mass_kg": solution.model.mass_kg}
                | {"stature_m": stature_m(solution.model), "speed_mps": strides[0].speed_mps}
                | {key: measures[key] for key in _MEASURES}
                | {"reconstruction_nll": scores["nll"][person, name]}
            )
    write_table(table, pd.DataFrame(rows))
