"""A child's gait after an extension osteotomy of both femurs, predicted from the one before.

The operation was modelled as here before the later gait was looked at. Do not tune it.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from gaitprior.analysis.fit import SAGITTAL
from gaitprior.api.simulate import simulate
from gaitprior.base.channels import SIDES
from gaitprior.body import polynomial
from gaitprior.body.anatomy import KNEE
from gaitprior.data.cycles import SAMPLES
from gaitprior.fitting.cycle import mean_cycle, resampled
from gaitprior.fitting.prediction import targets_of
from gaitprior.fitting.problem import columns_of
from gaitprior.fitting.trials import Files, read_motion, trial_of
from gaitprior.ocp.fitted import MEASURED
from gaitprior.ocp.solution import Solution
from gaitprior.study.datasets.patients import AFTER_SURGERY

WEDGE_DEG = 10.0  # the knee's passive extension went from −10° to 0°
_AT_DEG = 40.0  # of flexion: about the knee's in this child's stance


def predict_surgery(before: Solution) -> Solution:
    """The wedge turns the end of the femur, so that a straighter leg has the knee as it was.

    Each muscle across the knee then has the path of a knee that is bent by that much more. Its
    tendon takes up the difference. Strength, speed and the learned habit stay as they were.
    """
    model, muscles = before.model, {}
    for muscle in model.muscles:
        path = muscle.path
        if knee := next((model.coordinate[n] for n in path.coordinates if KNEE in n), None):
            own_m, bent_m = (
                polynomial.evaluate(
                    path.coefficients_m,
                    [
                        knee.flexion_sign * np.radians(deg) * (n == knee.name)
                        for n in path.coordinates
                    ],
                    path.order,
                )
                for deg in (_AT_DEG, _AT_DEG + WEDGE_DEG)
            )
            factor = 1 + (own_m - bent_m) / muscle.tendon_slack_length_m
            muscles[muscle.name] = {"tendon_slack_length": factor}
    return simulate(person=before, body={"muscles": muscles})


def surgery_table(before: Solution, after: Solution, raw: Path) -> pd.DataFrame:
    """Three forecasts against the measured mean after surgery, each at its best phase."""
    model, names = before.model, [f"position/{n}_{side}" for n in SAGITTAL for side in SIDES]
    files = [Files(raw / path) for path in AFTER_SURGERY]
    cycle = mean_cycle(
        [trial_of(own, read_motion(own, model, (None, None)), model) for own in files]
    )
    given = targets_of(before)
    forecasts = {"prediction": after.nodes, "no change": columns_of(before.nodes, MEASURED)}
    forecasts |= {"a typical gait": given.typical.nodes, "measured after": cycle.mean}
    rows = []
    for name, nodes in forecasts.items():
        own_deg = np.degrees(1) * resampled(nodes[names], SAMPLES)
        squares = ((own_deg - np.degrees(1) * cycle.aligned(nodes).mean[names]) ** 2).mean()
        row = {"forecast": name, "status": after.record.status if nodes is after.nodes else ""}
        row |= {"error_deg": np.sqrt(squares.mean())}
        row |= {f"{n}_error_deg": np.sqrt(squares.filter(like=n).mean()) for n in SAGITTAL}
        flexion_deg = model.coordinate[f"{KNEE}_r"].flexion_sign * own_deg.filter(like=KNEE)
        rows.append(row | {"least_knee_flexion_deg": flexion_deg.min().mean()})
    return pd.DataFrame(rows)
