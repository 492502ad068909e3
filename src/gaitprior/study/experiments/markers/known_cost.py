"""The metabolic cost of a reconstruction where the truth is known: on the shipped gaits."""

from itertools import product
from pathlib import Path

import pandas as pd

from gaitprior import assets
from gaitprior.analysis.catalogue import measure
from gaitprior.ocp.solution import Solution
from gaitprior.ocp.tracked import Tracking, Weights
from gaitprior.prior.density import Prior
from gaitprior.scenario import Scenario
from gaitprior.study.experiments.markers.accuracy import solve_columns
from gaitprior.study.experiments.markers.tracks import noisy_markers_m
from gaitprior.study.plan import Plan
from gaitprior.tracking.measurements import Measurements
from gaitprior.tracking.solver import track

GAITS = {"walk": 1.3, "run": 3.5}  # m/s
_COST = "cost_of_transport"


def add_known_costs(plan: Plan) -> None:
    truths: list[Path] = []
    results = []
    for (gait, speed_mps), energy in product(GAITS.items(), (Weights().energy, 0.0)):
        truths.append(assets.nearest_gait(gait, speed_mps))
        own = {"truth": truths[-1], "prior": assets.PRIOR, "energy": energy}
        results.append(plan.track(f"known-cost/{gait}+energy={energy:g}", track_gait, **own))
    plan.extras.table("known_cost", known_cost_table, truths=truths, results=results)


def track_gait(truth: Solution, prior: Prior, energy: float) -> Solution:
    """The second of three strides, from noisy markers."""
    model, stride_s, one = truth.model, truth.stride_s, truth.positions
    stride_m = (one.columns == model.root_translation(0)) * truth.speed_mps * stride_s
    three = pd.concat((one + n * stride_m).set_axis(one.index + n * stride_s) for n in range(3))
    seen, tracking = noisy_markers_m(model, three, seed=0), Tracking(weights=Weights(energy=energy))
    return track(model, Measurements(seen), (stride_s, 2 * stride_s), tracking, Scenario(), prior)


def known_cost_table(truths: list[Solution], results: list[Solution]) -> pd.DataFrame:
    rows = []
    for truth, result in zip(truths, results, strict=True):
        assert result.tracking
        true, own = (measure(gait, [_COST])[_COST] for gait in (truth, result))
        row = {"speed_mps": truth.speed_mps, "energy_weight": result.tracking.weights.energy}
        rows.append(row | {f"true_{_COST}": true, _COST: own, **solve_columns(result)})
    table = pd.DataFrame(rows)
    return table.assign(error_percent=100 * (table[_COST] / table[f"true_{_COST}"] - 1))
