"""What the commands print."""

from collections.abc import Mapping
from typing import Any

from gaitprior.body.anatomy import KNEE, gait_obstacles
from gaitprior.body.model import Model, stem

NOT_CONVERGED, BAD_INPUT, OUT_OF_MEMORY, INTERRUPTED = 1, 2, 3, 130
_LISTED = 8


def describe_gait(summary: Mapping[str, Any]) -> str:
    gait = (
        "A {gait} at {speed_mps:.2f} m/s: {cadence_spm:.0f} steps/min, duty factor "
        "{duty_factor:.2f}, cost of transport {cost_of_transport:.2f} J/kg/m."
    ).format_map(summary)
    chosen = [f"Chose {key}: {value:.4g}" for key, value in summary["chosen"].items()]
    lines = gait, *chosen, summary["outside_benchmark"]
    return describe_solve(summary, "\n".join(filter(None, lines)))


def describe_solve(summary: Mapping[str, Any], outcome: str) -> str:
    """The outcome of a solve that converged, or else what stood in its way."""
    from gaitprior.ocp.solution import NO_BASELINE  # slow, and `--help` does without it

    effort = "{iterations} iterations and {solve_seconds:.1f} s".format_map(summary)
    bounds = f"Active bounds: {_listed(summary['active_bounds'], '.3g')}"
    muscles = (
        f"Saturated muscles (share of the cycle): {_listed(summary['saturated_muscles'], '.0%')}"
    )
    if summary["status"] == "converged":
        notes = [bounds] * bool(summary["active_bounds"])
        notes += [muscles] * bool(summary["saturated_muscles"])
        return "\n".join([f"Converged in {effort}.", outcome, *notes])
    advice = "Try more solver.max_iterations, a start nearer to this gait, or more body.strength."
    if summary["status"] == NO_BASELINE:
        advice = (
            "Try more solver.max_iterations, a start nearer to the unedited gait, "
            "or anchor: {curvature: 1}, which solves without that gait."
        )
    return "\n".join(
        [
            f"Did not converge in {effort}: {summary['status']}.",
            f"Worst constraints: {_listed(summary['worst_constraints'], '.1e')}",
            bounds,
            muscles,
            advice,
        ]
    )


def describe_file(found: Mapping[str, Any]) -> str:
    def number(value: float | None) -> str:
        return "" if value is None else f"{value:.5g}"

    width = max(map(len, ["column", *found["columns"]]))
    row = f"{{:<{width}}}  {{:<7}}{{:>12}}{{:>12}}{{:>9}}".format
    lines = [row("column", "unit", "min", "max", "missing")]
    for name, c in found["columns"].items():
        lines.append(row(name, c["unit"], number(c["min"]), number(c["max"]), c["missing"]))
    lines.append(f"{found['rows']} rows, {len(found['columns'])} columns")
    return "\n".join(lines + [f"warning: {warning}" for warning in found["warnings"]])


def describe_model(model: Model) -> str:
    from gaitprior.analysis.size import stature_m  # slow, and only needed here

    height = f", with the legs of a person of {stature_m(model):.2f} m" if stature_m(model) else ""
    lines = [
        f"{model.name}: {model.mass_kg:.1f} kg{height}.",
        f"{len(model.coordinates)} degrees of freedom, {len(model.muscles)} muscles, "
        f"{len(model.spheres)} contact spheres, {len(model.markers)} markers.",
    ]
    if knee := model.coordinate.get(f"{KNEE}_r"):
        lines.append(f"Knee flexion is {'positive' if knee.flexion_sign > 0 else 'negative'}.")
    if driven := ", ".join(dict.fromkeys(map(stem, model.torque_driven))):
        lines.append(f"Driven by torques, as no muscle spans them: {driven}.")
    if model.muscles:
        lines += _path_fit(model)
    if obstacles := gait_obstacles(model):
        lines.append(f"warning: its gait cannot be predicted: {'; '.join(obstacles)}")
    return "\n".join(lines)


def _path_fit(model: Model) -> list[str]:
    lengths_mm = {m.name: 1e3 * m.path.length_error_m for m in model.muscles}
    arms_mm = {m.name: 1e3 * m.path.moment_arm_error_m for m in model.muscles}
    lines = [
        f"Worst path fit (RMS): {max(lengths_mm.values()):.2f} mm in length, "
        f"{max(arms_mm.values()):.2f} mm in a moment arm."
    ]
    for what, errors_mm, limit_mm in ("lengths", lengths_mm, 1), ("moment arms", arms_mm, 3):
        worst_first = sorted(errors_mm.items(), key=lambda item: -item[1])
        if poor := {name: error for name, error in worst_first if error > limit_mm}:
            lines.append(f"warning: {what} fit worse than {limit_mm} mm: {_listed(poor, '.1f')}")
    return lines


def _listed(values: Mapping[str, float], style: str) -> str:
    shown = [f"{name} {value:{style}}" for name, value in values.items()][:_LISTED]
    more = f" and {len(values) - _LISTED} more" if len(values) > _LISTED else ""
    return ", ".join(shown) + more or "none"
