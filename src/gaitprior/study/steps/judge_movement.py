from pathlib import Path

import pandas as pd

from gaitprior.analysis.tracking import tracking_summary
from gaitprior.base.storage import write_table
from gaitprior.body.model import Model
from gaitprior.ocp.tracked import Tracking
from gaitprior.prior.density import Prior, require_disjoint
from gaitprior.scenario import Scenario
from gaitprior.study.markers.outside import MOVEMENTS, PERSON
from gaitprior.study.markers.scores import solve_columns
from gaitprior.study.markers.virtual import noisy_markers_m, read_positions
from gaitprior.tracking.measurements import Measurements
from gaitprior.tracking.solver import track


def run(table: Path, raw: Path, model: Path, prior: Path) -> None:
    """Say whether the prior finds the movement that `table` is named after unlike gait."""
    body, density, (file, span_s) = Model.load(model), Prior.load(prior), MOVEMENTS[table.stem]
    require_disjoint([*density.trained_on, *density.validated_on], [PERSON])
    markers_m = noisy_markers_m(body, read_positions(raw / file, 1, body), seed=0)
    result = track(body, Measurements(markers_m), span_s, Tracking(), Scenario(), density)
    summary = tracking_summary(result)
    found = {"warns": not summary["is_like_gait"], "marker_error_mm": summary["marker_error_mm"]}
    write_table(table, pd.DataFrame([{"movement": table.stem} | found | solve_columns(result)]))
