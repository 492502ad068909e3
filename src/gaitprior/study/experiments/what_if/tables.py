"""Each effect as each method predicts it, and the methods' scores."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from gaitprior.analysis.catalogue import MEASURES, measure
from gaitprior.analysis.summary import gait_of
from gaitprior.ocp.solution import Solution
from gaitprior.study.experiments.what_if.benchmark import PERCENT, Benchmark, Case, Effect

POWER, ANGLE, CADENCE, OTHER = "metabolic power", "angle", "cadence", "other"
CONVERGED, SEALED = "converged", "sealed"
_QUANTITIES = {
    **dict.fromkeys(("metabolic_power_w_per_kg", "net_metabolic_power_w_per_kg"), POWER),
    **dict.fromkeys(("cost_of_transport", "net_cost_of_transport"), POWER),
    **dict.fromkeys(("cadence_spm", "stride_frequency_hz"), CADENCE),
}
_SIGNIFICANT_SES = 2
_TARGETS = {
    "right_sign_percent": (90, 100),
    "power_error_percent": (0, 20),
    "power_slope": (0.85, 1.15),
    "angle_error_deg": (0, 3),
    "cadence_error_points": (0, 3),
}


def effects_table(
    benchmark: Benchmark, methods: list[str], unseal: bool, solutions: dict[str, Solution]
) -> pd.DataFrame:
    """A row for each effect and method. One that failed or is still sealed has no prediction."""
    rows = []
    for case in benchmark.cases():
        for method in methods:
            row = _row(case, method, sealed=case.kind in benchmark.sealed)
            if benchmark.is_open(case, unseal):
                before, after = (solutions[each.solve_name(method)] for each in case.conditions)
                row |= _prediction(case.effect, before, after)
                row["solve"] = case.conditions[1].solve_name(method)
            rows.append(row)
    return pd.DataFrame(rows)


def left_out_table(benchmark: Benchmark) -> pd.DataFrame:
    columns = ["intervention", "effects", "source", "reason"]
    return pd.DataFrame([dict(each) for each in benchmark.left_out], columns=columns)


def _row(case: Case, method: str, sealed: bool) -> dict[str, Any]:
    study, effect = case
    is_angle = MEASURES[effect.measure].unit == "°"
    percent = 100 * effect.per / (effect.baseline or np.nan) if effect.unit != PERCENT else 1
    return {
        "intervention": study.intervention,
        "measure": effect.measure,
        "method": method,
        "measured": effect.measured,
        "predicted": np.nan,
        "sealed": sealed,
        "unit": effect.unit,
        "standard_error": effect.standard_error or np.nan,
        "people": effect.people,
        "condition": effect.condition,
        "kind": case.kind,
        "quantity": ANGLE if is_angle else _QUANTITIES.get(effect.measure, OTHER),
        "to_common_unit": effect.per if is_angle else percent,
        "status": SEALED,
        **dict.fromkeys(("before", "after", "gait", "solve")),
        "disagreement": effect.disagreement,
        "assumed": study.assumed,
        "source": study.source,
    }


def _prediction(effect: Effect, *gaits: Solution) -> dict[str, Any]:
    for when, gait in zip(("before", "after"), gaits, strict=True):
        if not gait.converged:
            return {"status": f"{when}: {gait.record.status}"}
    before, after = (measure(g, [effect.measure], effect.side)[effect.measure] for g in gaits)
    if before is None or after is None:
        return {"status": "the gait lacks the measure"}
    found = {"predicted": effect.change(before, after), "before": before, "after": after}
    return found | {"status": CONVERGED, "gait": gait_of(gaits[1])}


def scores_table(effects: pd.DataFrame) -> pd.DataFrame:
    """A row for each method, set and score, beside its target."""
    rows = []
    for method, own in effects[effects["status"] != SEALED].groupby("method", sort=False):
        sets = {"development": own[~own["sealed"]]}
        if own["sealed"].any():
            sets |= {"sealed": own[own["sealed"]], "all": own}
        for name, part in sets.items():
            for score, value, used in _scores(part):
                low, high = _TARGETS[score]
                rows.append(
                    {"method": method, "set": name, "score": score, "value": value}
                    | {"lowest": low, "highest": high, "met": low <= value <= high}
                    | {"effects": len(used), "failed": used["predicted"].isna().sum()}
                )
    return pd.DataFrame(rows)


def _scores(table: pd.DataFrame) -> Iterator[tuple[str, float, pd.DataFrame]]:
    """Each with the rows that it is of. A failure has the wrong sign, and an infinite error."""
    table = table.assign(error=(table["predicted"] - table["measured"]).abs().fillna(np.inf))
    clear = table[table["measured"].abs() > _SIGNIFICANT_SES * table["standard_error"].fillna(0)]
    yield "right_sign_percent", 100 * (clear["predicted"] * clear["measured"] > 0).mean(), clear
    power = table[table["quantity"] == POWER]
    yield "power_error_percent", 100 * (power["error"] / power["measured"].abs()).median(), power
    table = table.dropna(subset="to_common_unit")
    power = table[table["quantity"] == POWER]
    yield "power_slope", _slope(power.dropna(subset="predicted")), power
    for score, quantity in ("angle_error_deg", ANGLE), ("cadence_error_points", CADENCE):
        own = table[table["quantity"] == quantity]
        yield score, (own["error"] * own["to_common_unit"]).median(), own


def _slope(table: pd.DataFrame) -> float:
    """Of the least-squares line, with an intercept."""
    measured, predicted = (table[n] * table["to_common_unit"] for n in ("measured", "predicted"))
    return float(np.polyfit(measured, predicted, 1)[0]) if measured.nunique() > 1 else np.nan
