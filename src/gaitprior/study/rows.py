"""What a table says of one solution, and which of a speed's solutions count."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import pandas as pd

from gaitprior.analysis.catalogue import measure
from gaitprior.analysis.size import reference_for
from gaitprior.analysis.summary import cadence_error_percent, gait_of, score_solution, summarise
from gaitprior.base.channels import SCORED_CHANNELS
from gaitprior.base.grids import flatten
from gaitprior.data.references import Gait, Reference
from gaitprior.ocp.node import HALF_CYCLE, SPEED
from gaitprior.ocp.solution import Solution
from gaitprior.prior.density import require_disjoint
from gaitprior.study.solves import Role

# The paper's, by the gait that people choose at them.
SCORED_SPEEDS_MPS: dict[Gait, tuple[float, ...]] = {
    "walk": (0.8, 1.0, 1.2, 1.4, 1.6),
    "run": (2.5, 3.5, 4.5),
}
# Fixed, so that a table has the same columns even if every solve fails.
_MEASURES = (
    *("gait", "r_min", "shape_error_deg", "force_error_bw", "angle_error_deg", "shift_percent"),
    *(f"r_{channel}" for channel in SCORED_CHANNELS),
    *("reference", "reference_speed_mps"),
    *("cadence_spm", "measured_cadence_spm", "cadence_error_percent"),
    *("duty_factor", "measured_duty_factor", "contacts_per_cycle", "peak_force_bw"),
    "measured_push_off_bw",
    *("cost_of_transport", "objective_value", "prior_surprise"),
)
_EFFECTS = (
    *("push_off_bw", "triceps_surae_peak", "positive_power_w_per_kg"),
    *("trunk_lean_deg", "pelvic_drop_deg", "abductor_saturation", "step_width_m"),
    *("cost_umberger", "prior_value", "loading_nodes", "plyometric"),
)


def measure_row(solution: Solution, bands: list[Reference]) -> dict[str, Any]:
    """Its status, its measures, which are None if it failed, and how the solve went."""
    record = solution.record
    measures = _measures(solution, bands) if solution.converged else {}
    return {
        "status": record.status,
        **{name: measures.get(name) for name in _MEASURES},
        "iterations": sum(stage.iterations for stage in record.stages),
        "max_constraint_violation": record.diagnosis.max_constraint_violation,
    }


def _measures(solution: Solution, bands: list[Reference]) -> dict[str, Any]:
    measures = summarise(solution)
    measures["objective_value"] = measures.pop("objective")  # which is a key of the scenario too
    if reference := reference_for(solution, bands, gait=gait_of(solution)):
        measures |= score_solution(solution, reference) | measured_columns(reference)
        measures["cadence_error_percent"] = cadence_error_percent(solution, reference)
    return measures


def measured_columns(reference: Reference) -> dict[str, Any]:
    return {
        "reference": reference.name,
        "reference_speed_mps": reference.speed_mps,
        "leg_length_m": reference.leg_length_m,
        "measured_cadence_spm": reference.cadence_spm,
        "measured_duty_factor": reference.duty_factor,
        "measured_push_off_bw": reference.mean["grf_x_r"].max(),
    }


def experiment_table(
    solutions: list[Solution],
    names: list[str],
    roles: list[Role],
    varied_keys: list[str],
    references: list[Reference],
    inputs: str,
) -> pd.DataFrame:
    return pd.DataFrame(
        experiment_row(solution, role, varied_keys, references) | {"inputs": inputs, "solve": name}
        for solution, name, role in zip(solutions, names, roles, strict=True)
    )


def experiment_row(
    solution: Solution, role: Role, varied_keys: Iterable[str], bands: list[Reference]
) -> dict[str, Any]:
    scenario = flatten(solution.scenario.model_dump(mode="json"))
    return {
        "method": role.method,
        "case": role.case,
        "speed_mps": solution.speed_mps,
        **{key: scenario.get(key) for key in varied_keys},
        "seed": solution.scenario.seed,
        "nodes": solution.scenario.nodes,
        "refined": role.refined,
        "emergent": is_emergent(solution),
        **measure_row(solution, bands),
        **(measure(solution, _EFFECTS) if solution.converged else dict.fromkeys(_EFFECTS)),
    }


def chosen(solutions: Iterable[Solution]) -> list[Solution]:
    """Of one method's solutions, the converged one of lowest objective at each speed and seed.

    The speed is the requested one, so a free speed competes with no fixed one.
    """
    rivals: dict[tuple[float | str, int], list[Solution]] = {}
    for solution in solutions:
        if solution.converged:
            key = solution.scenario.speed, solution.scenario.seed
            rivals.setdefault(key, []).append(solution)
    return [min(own, key=lambda s: summarise(s)["objective"]) for own in rivals.values()]


def at_scored_speed(speed: float | str) -> float | None:
    """The scored speed that a requested one stands for. The paper's lie 0.03 m/s above them."""
    scored = (own for speeds in SCORED_SPEEDS_MPS.values() for own in speeds)
    return next((own for own in scored if speed in (own, round(own + 0.03, 2))), None)


def is_emergent(solution: Solution) -> bool:
    """Whether it converged with no bound on its duration or speed active. A fixed speed is none."""
    bounds = solution.record.diagnosis.active_bounds
    return solution.converged and bounds.keys().isdisjoint((HALF_CYCLE, SPEED))


class AtSpeed(NamedTuple):
    """Each method's solves at one requested speed, with those that failed."""

    speed_mps: float
    tried: dict[str, list[Solution]]

    @property
    def solutions(self) -> list[Solution]:
        return [solution for own in self.tried.values() for solution in own]

    def means(self, curves_of: Callable[[Solution], pd.DataFrame]) -> dict[str, pd.DataFrame]:
        """For each method that has one, the mean over its seeds' chosen gaits."""
        return {
            method: pd.concat(map(curves_of, gaits)).groupby(level=0).mean()
            for method, own in self.tried.items()
            if (gaits := chosen(own))
        }

    def bands(self, references: Sequence[Reference]) -> list[Reference]:
        """One for each source that covers the speed."""
        bands = []
        for name in dict.fromkeys(reference.name for reference in references):
            source = [reference for reference in references if reference.name == name]
            if self.solutions and (band := reference_for(self.solutions[0], source)):
                for solution in self.solutions:
                    require_disjoint(solution.record.prior_people, band.people)
                bands.append(band)
        return bands

    def notes(self, bands: Sequence[Reference]) -> list[str]:
        """What a reader would not expect: missing methods, failed seeds, and the other gait."""
        notes = []
        for method, own in self.tried.items():
            where = f"{method} at {self.speed_mps:g} m/s"
            seeds, gaits = len({s.scenario.seed for s in own}), list(map(gait_of, chosen(own)))
            if not own:
                notes.append(f"{where}: not solved.")
            elif len(gaits) < seeds:
                notes.append(f"{where}: {len(gaits)} of {seeds} seeds converged.")
            if bands and (others := [gait for gait in gaits if gait != bands[0].gait]):
                notes.append(f"{where}: a {others[0]} in {len(others)} of {seeds} seeds.")
        return notes
