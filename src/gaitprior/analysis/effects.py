"""The differences between two gaits, and how far they hold when both are solved again."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from gaitprior.analysis.cycle import measured_cycle, of_kind
from gaitprior.analysis.sides import SIDE_NAMES
from gaitprior.analysis.summary import summarise
from gaitprior.ocp.solution import Solution

AS_GIVEN, NO_PRIOR = "as_given", "prior_x0"
CHANGES_SIGN, REVERSED = "changes sign", "changes sign without the prior"
HIDDEN = "the prior hides over half"


class Pair(NamedTuple):
    a: Solution
    b: Solution

    @property
    def converged(self) -> bool:
        return self.a.converged and self.b.converged

    @property
    def sides(self) -> tuple[str, ...]:
        """If both gaits are symmetric, the right side stands for both."""
        return ("r", "l") if any(s.scenario.full_cycle for s in self) else ("r",)


class Measure(NamedTuple):
    label: str
    decimals: int  # an effect that rounds to zero has no sign


MEASURES = {
    "speed_mps": Measure("speed (m/s)", 2),
    "cadence_spm": Measure("cadence (steps/min)", 1),
    "cost_of_transport": Measure("cost of transport (J/kg/m)", 2),
    "prior_surprise": Measure("prior's surprise", 2),
    "duty_factor": Measure("duty factor", 3),
    "step_length_m": Measure("step length (m)", 3),
    "peak_force_bw": Measure("peak vertical force (BW)", 2),
    "push_off_bw": Measure("peak forward force (BW)", 3),
    "hip_flexion_deg": Measure("peak hip flexion (°)", 1),
    "hip_extension_deg": Measure("peak hip extension (°)", 1),
    "knee_flexion_deg": Measure("peak knee flexion (°)", 1),
    "dorsiflexion_deg": Measure("peak dorsiflexion (°)", 1),
    "plantarflexion_deg": Measure("peak plantarflexion (°)", 1),
    "ankle_work_j_per_kg": Measure("ankle's positive work (J/kg)", 3),
}
_PEAKS: dict[str, tuple[str, int]] = {
    "push_off_bw": ("grf_x", 1),
    "hip_flexion_deg": ("hip_flexion", 1),
    "hip_extension_deg": ("hip_flexion", -1),
    "knee_flexion_deg": ("knee_flexion", 1),
    "dorsiflexion_deg": ("ankle_angle", 1),
    "plantarflexion_deg": ("ankle_angle", -1),
}
_IN_A_CYCLE = "^(position|force|ground_force)/|^[^/]*$"  # sampling all columns is much slower


def effects(variants: Mapping[str, Pair]) -> pd.DataFrame:
    """A row for each measure and side, with `a`, `b` and the `effect` b − a of the pair `AS_GIVEN`.

    Other pairs add a column each, empty if either solve failed, and `lowest`, `highest` and `flag`.
    """
    given = variants[AS_GIVEN]
    a, b = (_measures(solution, given.sides) for solution in given)
    table = pd.DataFrame({"a": a, "b": b, "effect": b - a})
    others = {name: pair for name, pair in variants.items() if name != AS_GIVEN}
    for name, pair in others.items():
        table[name] = np.nan
        if pair.converged:
            table[name] = _measures(pair.b, given.sides) - _measures(pair.a, given.sides)
    if others:
        found = table[["effect", *others] if given.converged else list(others)]
        table = table.assign(lowest=found.min(axis=1), highest=found.max(axis=1))
        table["flag"] = [_flag(key[0], found.loc[key]) for key in table.index]
    return table.rename_axis(["measure", "side"]).reset_index()


def label_of(measure: str, side: str) -> str:
    label = MEASURES[measure].label
    return label if side == "both" else f"{side} {label}"


def _flag(measure: str, by_variant: pd.Series) -> str:
    decimals = MEASURES[measure].decimals
    shown = by_variant.round(decimals)
    for flag, among in (CHANGES_SIGN, shown.drop(NO_PRIOR)), (REVERSED, shown):
        if among.min() < 0 < among.max():
            return flag
    given = np.maximum(abs(by_variant.get("effect", np.nan)), 10.0**-decimals)
    return HIDDEN if measure != "prior_surprise" and abs(by_variant[NO_PRIOR]) > 2 * given else ""


def _measures(solution: Solution, sides: tuple[str, ...]) -> pd.Series:
    summary, nodes = summarise(solution), solution.nodes
    cycle = measured_cycle(replace(solution, nodes=nodes.filter(regex=_IN_A_CYCLE)))
    powers_w = of_kind(nodes, "moment") * of_kind(nodes, "velocity")
    work_j_per_kg = powers_w.clip(lower=0).mean() * solution.stride_s / solution.model.mass_kg
    by_side = {
        SIDE_NAMES[side] if len(sides) > 1 else "both": summary["sides"][SIDE_NAMES[side]]
        | {key: (sign * cycle[f"{curve}_{side}"]).max() for key, (curve, sign) in _PEAKS.items()}
        | {"ankle_work_j_per_kg": work_j_per_kg[f"ankle_angle_{side}"]}
        for side in sides
    }
    values: dict[tuple[str, str], float] = {}
    for name in MEASURES:
        of_a_leg = {(name, side): own[name] for side, own in by_side.items() if name in own}
        values |= of_a_leg or {(name, "both"): summary[name]}
    return pd.Series(values)
