"""What the commands print."""

from collections.abc import Mapping
from typing import Any

from gaitprior.body.model import Model

NOT_CONVERGED, BAD_INPUT = 1, 2
_LISTED = 8


def describe_gait(summary: Mapping[str, Any]) -> str:
    gait = (
        "A {gait} at {speed_mps:.2f} m/s: {cadence_spm:.0f} steps/min, duty factor "
        "{duty_factor:.2f}, cost of transport {cost_of_transport:.2f} J/kg/m."
    ).format_map(summary)
    return describe_solve(summary, gait)


def describe_solve(summary: Mapping[str, Any], outcome: str) -> str:
    """The outcome of a solve that converged, or else what stood in its way."""
    effort = "{iterations} iterations and {solve_seconds:.1f} s".format_map(summary)
    bounds = f"Active bounds: {_listed(summary['active_bounds'], '.3g')}"
    muscles = (
        f"Saturated muscles (share of the cycle): {_listed(summary['saturated_muscles'], '.0%')}"
    )
    if summary["status"] == "converged":
        notes = [bounds] * bool(summary["active_bounds"])
        notes += [muscles] * bool(summary["saturated_muscles"])
        return "\n".join([f"Converged in {effort}.", outcome, *notes])
    return "\n".join(
        [
            f"Did not converge in {effort}: {summary['status']}.",
            f"Worst constraints: {_listed(summary['worst_constraints'], '.1e')}",
            bounds,
            muscles,
            "Try more solver.max_iterations, a start nearer to this gait, or more body.strength.",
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
    paths = [muscle.path for muscle in model.muscles]
    length_mm = 1e3 * max((path.length_error_m for path in paths), default=0)
    arm_mm = 1e3 * max((path.moment_arm_error_m for path in paths), default=0)
    return (
        f"{model.name}: {model.mass_kg:.1f} kg, {len(model.coordinates)} degrees of freedom, "
        f"{len(paths)} muscles.\n"
        f"Worst path fit (RMS): {length_mm:.2f} mm in length, {arm_mm:.2f} mm in a moment arm."
    )


def _listed(values: Mapping[str, float], style: str) -> str:
    shown = [f"{name} {value:{style}}" for name, value in values.items()][:_LISTED]
    more = f" and {len(values) - _LISTED} more" if len(values) > _LISTED else ""
    return ", ".join(shown) + more or "none"
