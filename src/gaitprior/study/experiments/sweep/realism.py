"""Each method and baseline against measured gait: the table, its targets and its figure."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from gaitprior.analysis.cycle import measured_cycle
from gaitprior.analysis.measures import ensemble, score, score_angles, w2
from gaitprior.analysis.size import reference_for
from gaitprior.analysis.summary import score_solution, summarise
from gaitprior.base.channels import SCORED_CHANNELS
from gaitprior.data.references import Gait, Reference, reference_at
from gaitprior.ocp.solution import Solution
from gaitprior.prior.density import require_disjoint
from gaitprior.study.claims.findings import emerged_mps
from gaitprior.study.experiments.sweep.speeds import comparable_cost, measured_at
from gaitprior.study.figures.style import LABELS, page, style_of
from gaitprior.study.rows import (
    SCORED_SPEEDS_MPS,
    at_scored_speed,
    chosen,
    is_emergent,
    measured_columns,
)

_MAIN = ("r_min", "shape_error_deg", "force_error_bw")
# Fixed, so that the table has the same columns even if every solve fails.
COLUMNS = (
    *("method", "speed_mps", *_MAIN, "angle_error_deg"),
    *(f"r_{channel}" for channel in SCORED_CHANNELS),
    *(f"{name}_sd" for name in _MAIN),
    *("w2_angle_deg", "w2_angle_floor_deg", "w2_force_bw", "w2_force_floor_bw"),
    *("cadence_spm", "measured_cadence_spm", "cadence_error_percent"),
    *("duty_factor", "measured_duty_factor", "duty_factor_error"),
    *("cost_of_transport", "comparable_cost", "measured_cost_of_transport", "cost_error_percent"),
    *("gait", "seeds", "seeds_emergent", "solves_tried", "solves_converged"),
    *("reference", "reference_gait", "reference_speed_mps", "leg_length_m"),
)
# The lowest and the highest value that meets a target.
_EITHER_GAIT = {"cadence_error_percent": (-5, 5), "cost_error_percent": (-15, 15)}
TARGETS = {
    "walk": {"r_min": (0.96, 1), "shape_error_deg": (0, 2.5), "force_error_bw": (0, 0.05)},
    "run": {"r_min": (0.94, 1), "shape_error_deg": (0, 4), "force_error_bw": (0, 0.12)},
}
TRANSITION_MPS = (1.9, 2.3)
_PANELS = "shape_error_deg", "force_error_bw", "w2_angle_deg", "w2_force_bw"
_FLOORS = {"w2_angle_deg": "w2_angle_floor_deg", "w2_force_bw": "w2_force_floor_bw"}
_TITLES = {"walk": "Walking", "run": "Running"}
_BAR_IN, _MARGIN_IN = 0.27, 0.9


def realism_table(
    sweep: Mapping[str, Sequence[Solution]],
    baselines: Sequence[Reference],
    references: Sequence[Reference],
    measured: pd.DataFrame,
    inputs: str = "rebuilt",
) -> pd.DataFrame:
    """It covers the gaits that `references` hold. A speed whose solves all failed keeps its row."""
    gaits = {reference.gait for reference in references}
    rows = [
        {"method": method} | _method_row(tried, gait, speed_mps, references, measured)
        for method, solutions in sweep.items()
        for gait, speeds_mps in SCORED_SPEEDS_MPS.items()
        for speed_mps in speeds_mps
        if gait in gaits
        and (tried := [s for s in solutions if at_scored_speed(s.scenario.speed) == speed_mps])
    ]
    rows += [_baseline_row(own, references) for own in baselines if own.gait in gaits]
    table = pd.DataFrame(rows, columns=list(COLUMNS))
    return table.assign(
        cadence_error_percent=100 * (table["cadence_spm"] / table["measured_cadence_spm"] - 1),
        duty_factor_error=table["duty_factor"] - table["measured_duty_factor"],
        cost_error_percent=100
        * (table["comparable_cost"] / table["measured_cost_of_transport"] - 1),
        inputs=inputs,
    )


def _method_row(
    tried: Sequence[Solution],
    gait: Gait,
    speed_mps: float,
    references: Sequence[Reference],
    trends: pd.DataFrame,
) -> dict[str, Any]:
    """`gait` is what people do at this speed, whichever came out."""
    kept, reference = chosen(tried), reference_for(tried[0], references, gait=gait)
    row: dict[str, Any] = {
        "speed_mps": speed_mps,
        "reference_gait": gait,
        "measured_cost_of_transport": measured_at(trends, "cost_of_transport", gait, speed_mps),
        "seeds": len(kept),
        "seeds_emergent": sum(map(is_emergent, kept)),
        "solves_tried": len(tried),
        "solves_converged": sum(solution.converged for solution in tried),
    }
    if reference:
        row |= measured_columns(reference)
    if kept:
        summaries = pd.DataFrame(map(summarise, kept))
        row |= dict(summaries[["cadence_spm", "duty_factor", "cost_of_transport"]].mean())
        row["comparable_cost"] = comparable_cost(row["cost_of_transport"], speed_mps, gait)
        row["gait"] = " and ".join(sorted({*summaries["gait"]}, reverse=True))
    if kept and reference:
        scores = pd.DataFrame(score_solution(solution, reference) for solution in kept)
        row |= dict(scores.mean()) | {f"{name}_sd": scores[name].std() for name in _MAIN}
        row |= w2(*ensemble([measured_cycle(solution) for solution in kept]), reference)
    return row


def _baseline_row(baseline: Reference, references: Sequence[Reference]) -> dict[str, Any]:
    reference = reference_at(
        references, baseline.speed_mps, gait=baseline.gait, leg_length_m=baseline.leg_length_m
    )
    row: dict[str, Any] = {
        "method": baseline.name,
        "speed_mps": baseline.speed_mps,
        "gait": baseline.gait,
        "reference_gait": baseline.gait,
        "cadence_spm": baseline.cadence_spm,
        "duty_factor": baseline.duty_factor,
    }
    if reference:
        require_disjoint(baseline.people, reference.people)
        row |= (score if "grf_y_r" in baseline.mean else score_angles)(baseline.mean, reference)
        row |= w2(baseline.mean, baseline.sd, reference) | measured_columns(reference)
    return row


def targets_table(
    method: str, realism: pd.DataFrame, transition: pd.DataFrame | None = None
) -> pd.DataFrame:
    """A row for each target at each speed of `realism`. A missing value meets none."""
    rows = [
        (name, row["speed_mps"], row[name], *limits)
        for _, row in realism[realism["method"] == method].iterrows()
        for name, limits in (TARGETS[row["reference_gait"]] | _EITHER_GAIT).items()
    ]
    if transition is not None:
        seeds_mps = transition.loc[transition["method"] == method, "transition_mps"]
        rows.append(("transition_mps", None, emerged_mps(seeds_mps), *TRANSITION_MPS))
    table = pd.DataFrame(rows, columns=["target", "speed_mps", "value", "lowest", "highest"])
    table.insert(0, "method", method)
    return table.assign(met=table["value"].between(table["lowest"], table["highest"]))


def plot_errors(realism: pd.DataFrame, notes: Sequence[str] = ()) -> Figure:
    """A bar is a method's mean over the speeds at which it has a score, and a dot is one speed."""
    gaits = {gait: realism[realism["reference_gait"] == gait] for gait in _TITLES}
    heights_in = [_MARGIN_IN + _BAR_IN * own["method"].nunique() for own in gaits.values()]
    solves = realism.groupby("method", sort=False)[["solves_converged", "solves_tried"]].sum()
    gaps = [
        f"{method}: {converged:.0f} of {tried:.0f} solves converged at the scored speeds."
        for method, converged, tried in solves.itertuples()
        if converged < tried
    ]
    key = "Bars are means over the speeds that have a score."
    with page(sum(heights_in) + 0.3, key, *gaps, *notes) as figure:
        strips = figure.subfigures(len(gaits), 1, squeeze=False, height_ratios=heights_in)[:, 0]
        for strip, (gait, rows) in zip(strips, gaits.items(), strict=True):
            _draw_strip(strip, _TITLES[gait], rows)
    return figure


def _draw_strip(strip: SubFigure, title: str, rows: pd.DataFrame) -> None:
    sources = ", ".join(rows["reference"].dropna().unique())
    title += ": no scored speed" if rows.empty else f", against {sources}"
    strip.suptitle(title, x=0.004, ha="left", fontweight="bold")
    if rows.empty:
        return
    methods = {str(method): own for method, own in rows.groupby("method", sort=False)}
    panels = strip.subplots(1, len(_PANELS), sharey=True)
    for axes, measure in zip(panels, _PANELS, strict=True):
        for place, (method, own) in enumerate(methods.items()):
            _draw_bar(axes, place, own.dropna(subset=measure), measure, style_of(method).color)
        axes.locator_params(axis="x", nbins=4)
        axes.set(xlabel=LABELS[measure], xlim=(0, None), ylim=(len(methods) - 0.5, -0.5))
    names = [f"{method}, {_coverage(own)}" for method, own in methods.items()]
    panels[0].set_yticks(range(len(methods)), names)


def _draw_bar(axes: Axes, place: int, scored: pd.DataFrame, measure: str, color: str) -> None:
    if scored.empty:
        at_the_axis = axes.get_yaxis_transform()
        axes.text(0.02, place, "no score", va="center", fontsize="small", transform=at_the_axis)
        return
    axes.barh(place, scored[measure].mean(), height=0.7, color=color, alpha=0.75, linewidth=0)
    axes.plot(scored[measure], [place] * len(scored), "k.", markersize=4, label="one speed")
    if floor := _FLOORS.get(measure):
        label = "floor of W2: the measured mean, with no spread"
        axes.plot(
            scored[floor].mean(), place, "k|", markersize=18, markeredgewidth=1.5, label=label
        )


def _coverage(rows: pd.DataFrame) -> str:
    speeds_mps = rows.dropna(subset="shape_error_deg")["speed_mps"]
    if len(speeds_mps) < len(rows):
        return f"{len(speeds_mps)} of {len(rows)} speeds"
    return "–".join(f"{v:.3g}" for v in sorted({speeds_mps.min(), speeds_mps.max()})) + " m/s"
