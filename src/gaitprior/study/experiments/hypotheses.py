"""A figure for each question that an experiment can ask. See docs/measures.md."""

import math
from collections.abc import Sequence
from contextlib import AbstractContextManager

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, FigureBase

from gaitprior.data.references import Reference
from gaitprior.ocp.solution import Solution
from gaitprior.plots.curves import describe, draw_band
from gaitprior.plots.style import MEASURED
from gaitprior.study.experiments.sweep.speeds import draw_measured, with_comparable_cost
from gaitprior.study.figures.outcomes import (
    Group,
    Outcomes,
    draw_against,
    draw_by_group,
    draw_forces,
    frame_stance,
)
from gaitprior.study.figures.style import LABELS, page
from gaitprior.study.rows import AtSpeed

# The mean and the spread of the speed that each energy model chose in the paper.
PAPER_SPEEDS_MPS = {
    "houdijk": (1.14, 0.02),
    "bhargava_swapped": (1.21, 0.02),
    "umberger": (1.29, 0.02),
}
WALK_MPS = 1.2
_COLUMNS, _PANEL_IN, _GROUP_IN, _MARGIN_IN = 5, 2.8, 0.5, 0.7


def plot_experiment(
    question: str,
    table: pd.DataFrame,
    solutions: list[Solution],
    varied_keys: list[str],
    measured: pd.DataFrame,
    references: list[Reference],
    notes: Sequence[str] = (),
) -> Figure:
    """Draw an experiment in the form that suits its question. A solution goes with each row."""
    outcomes = Outcomes.of(table.assign(solution=pd.Series(solutions)), varied_keys)
    if question == "objectives":
        return plot_objectives(outcomes, measured, references, notes)
    plot = {"energy_models": plot_energy_models, "weakness": plot_weakness, "contact": plot_contact}
    return plot[question](outcomes, notes)


def plot_objectives(
    outcomes: Outcomes,
    measured: pd.DataFrame,
    references: Sequence[Reference],
    notes: Sequence[str] = (),
) -> Figure:
    """The measures against speed, and the ground forces of the walk nearest `WALK_MPS`."""
    measures = (
        *("shape_error_deg", "force_error_bw", "iterations", "cost_of_transport"),
        *("push_off_bw", "triceps_surae_peak", "positive_power_w_per_kg"),
    )
    table, along = with_comparable_cost(outcomes.table), outcomes.axis("speed")
    groups = outcomes._replace(table=table).groups(along)
    key = "Cost is gross for a walk and net for a run, as it was measured."
    walks, title, bands = _walks(groups, references)
    band = f"Forces are unshifted (band: {describe(bands[0])})." if bands else ""
    height_in = 3 * _PANEL_IN if along else _PANEL_IN + _rows_in(groups, measures)
    with _page(outcomes, height_in, _starts(table), key, band, *notes) as figure:
        if along:
            *panels, fore_aft, vertical = figure.subplots(3, 3).flat
            _draw_lines(panels, groups, along, measures, LABELS["speed_mps"])
            cost = panels[measures.index("cost_of_transport")]
            draw_measured(cost, measured, "cost_of_transport", table[along].min())
            _draw_measured_push_off(panels[measures.index("push_off_bw")], table, along)
            for axes in panels:
                _spread_speeds(axes, table[along])
        else:
            above = _rows_under_a_strip(figure, groups, measures, _PANEL_IN)
            fore_aft, vertical = above.subplots(1, 2)
        for channel, axes in ("grf_x_r", fore_aft), ("grf_y_r", vertical):
            for own in bands[:1]:
                draw_band(axes, own.mean[channel], own.sd[channel], "measured mean ± SD")
            for group in walks:
                draw_forces(axes, group, channel, group.name)
            frame_stance(axes, walks, channel)
            axes.set_title(title, loc="left")
    return figure


def plot_energy_models(outcomes: Outcomes, notes: Sequence[str] = ()) -> Figure:
    """The speed that each model chooses, beside the paper's, and what that gait costs."""
    groups = outcomes.groups()
    key = "The paper's main results use bhargava_swapped."
    measures = "speed_mps", "cost_of_transport", "cost_umberger"
    with _page(outcomes, _rows_in(groups, measures), key, *notes) as figure:
        _draw_rows(figure, groups, measures)
        speed, cost, _ = figure.axes
        cost.set_xlabel("Cost by its own model (J/kg/m)")
        for place, group in enumerate(groups):
            scenario = group.rows["solution"].iloc[0].scenario
            chooses = scenario.speed == "free" and scenario.objective == "energy"
            if chooses and scenario.energy_model in PAPER_SPEEDS_MPS:
                mean, spread = PAPER_SPEEDS_MPS[scenario.energy_model]
                label = "the paper's result, with its spread"
                speed.errorbar(mean, place, None, spread, "*", ms=11, color=MEASURED, label=label)
    return figure


def plot_weakness(outcomes: Outcomes, notes: Sequence[str] = ()) -> Figure:
    """The measures against the strength that the experiment varies, from strong to weak."""
    measures = (
        *("trunk_lean_deg", "pelvic_drop_deg", "abductor_saturation"),
        *("step_width_m", "speed_mps", "cost_umberger"),
    )
    along = outcomes.axis("strength")
    groups = outcomes.groups(along)
    key = "Saturation is the share of stance in which the hip abductors are all but fully active."
    height_in = 2 * _PANEL_IN if along else _rows_in(groups, measures)
    with _page(outcomes, height_in, key, *notes) as figure:
        if along:
            panels = list(figure.subplots(2, 3, sharex=True).flat)
            label = f"Strength of {along.split('.')[-2].replace('_', ' ')} (%)"
            _draw_lines(panels, groups, along, measures, label, scale=100)
            panels[0].set_xlim(105 * outcomes.table[along].max(), 0)
        else:
            _draw_rows(figure, groups, measures)
    return figure


def plot_contact(outcomes: Outcomes, notes: Sequence[str] = ()) -> Figure:
    """Each case's vertical force, over its peak, its cost and the prior's value."""
    measures = "peak_force_bw", "cost_umberger", "prior_value"
    groups = outcomes.groups()
    key = "A higher term of the prior means a less likely gait."
    strip_in = _PANEL_IN * math.ceil(len(groups) / _COLUMNS)
    with _page(outcomes, strip_in + _rows_in(groups, measures), key, *notes) as figure:
        above = _rows_under_a_strip(figure, groups, measures, strip_in)
        panels = [axes for row in _grid(above, len(groups), share=True) for axes in row]
        for axes, group in zip(panels, groups, strict=True):
            solid = group.style._replace(linestyle="-")  # alone in its panel, it needs no dashes
            draw_forces(axes, group._replace(style=solid), "grf_y_r")
            frame_stance(axes, groups, "grf_y_r")
            speed = group.rows["solution"].iloc[0].scenario.speed
            title = group.name if speed == "free" else f"{group.name}, {speed:g} m/s"
            axes.set_title(title, loc="left", wrap=True)
            axes.label_outer()
            if group.converged.empty:
                axes.text(0.5, 0.5, "no converged solve", ha="center", transform=axes.transAxes)
    return figure


def _draw_lines(
    panels: Sequence[Axes],
    groups: Sequence[Group],
    along: str,
    measures: Sequence[str],
    label: str,
    scale: float = 1,
) -> None:
    for axes, measure in zip(panels, measures, strict=True):
        draw_against(axes, groups, along, measure, scale)
        axes.set(xlabel=label, ylabel=LABELS[measure])
        axes.tick_params(labelbottom=True)


def _spread_speeds(axes: Axes, speeds_mps: pd.Series) -> None:
    """On a linear axis the walks would crowd into one corner."""
    axes.set(xscale="log", xlim=(speeds_mps.min() / 1.1, speeds_mps.max() * 1.1))
    axes.set_xlabel("Speed (m/s, logarithmic)")
    axes.minorticks_off()
    ticks, least_ratio = [speeds_mps.min()], (speeds_mps.max() / speeds_mps.min()) ** (1 / 8)
    for speed_mps in sorted(speeds_mps):
        if speed_mps > least_ratio * ticks[-1]:
            ticks.append(speed_mps)
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])


def _starts(table: pd.DataFrame) -> str:
    """Iterations compare only between solves that began alike."""
    cold = [solution.scenario.start == "generic" for solution in table["solution"]]
    if all(cold) or not any(cold):
        return ""
    speeds = ", ".join(f"{v:.3g}" for v in sorted(set(table["speed_mps"][cold].round(2))))
    return f"Iterations are from the generic guess at {speeds} m/s, and else from another solve."


def _draw_measured_push_off(axes: Axes, table: pd.DataFrame, along: str) -> None:
    for _, own in table.groupby("reference"):
        means_bw = own.groupby(along)["measured_push_off_bw"].mean()
        axes.plot(means_bw, "--.", color=MEASURED, linewidth=1.2)


def _walks(
    groups: Sequence[Group], references: Sequence[Reference]
) -> tuple[list[Group], str, list[Reference]]:
    """The groups' walks at the speed nearest `WALK_MPS`, their title, and the measured bands."""
    walks = pd.concat(group.converged for group in groups).query("gait == 'walk'")
    requested = {solution.scenario.speed for solution in walks["solution"]}
    fixed_mps = sorted(requested - {"free"})
    speed = min(fixed_mps, key=lambda v: abs(v - WALK_MPS), default="free")
    walks = walks.loc[[solution.scenario.speed == speed for solution in walks["solution"]]]
    groups = [g._replace(rows=g.rows[g.rows.index.isin(walks.index)]) for g in groups]
    walking = [reference for reference in references if reference.gait == "walk"]
    solutions = list(walks["solution"])
    bands = AtSpeed(solutions[0].speed_mps, {"": solutions}).bands(walking) if fixed_mps else []
    title = f"Walking at {speed:g} m/s" if fixed_mps else "Walking at a free speed"
    return groups, "No converged walk" if walks.empty else title, bands


def _rows_under_a_strip(
    figure: Figure, groups: Sequence[Group], measures: Sequence[str], strip_in: float
) -> FigureBase:
    """Returns the strip."""
    heights_in = strip_in, _rows_in(groups, measures)
    above, below = figure.subfigures(2, 1, squeeze=False, height_ratios=heights_in)[:, 0]
    _draw_rows(below, groups, measures)
    return above


def _rows_in(groups: Sequence[Group], measures: Sequence[str]) -> float:
    return math.ceil(len(measures) / _COLUMNS) * (_MARGIN_IN + _GROUP_IN * len(groups))


def _draw_rows(place: FigureBase, groups: Sequence[Group], measures: Sequence[str]) -> None:
    left = iter(measures)
    for panels in _grid(place, len(measures)):
        draw_by_group(panels, groups, left)


def _grid(place: FigureBase, count: int, *, share: bool = False) -> list[list[Axes]]:
    """Rows of panels, as even as can be."""
    rows = math.ceil(count / _COLUMNS)
    columns = math.ceil(count / rows)
    grid = list(place.subplots(rows, columns, squeeze=False, sharey=share).flat)
    for spare in grid[count:]:
        spare.remove()
    return [grid[:count][first : first + columns] for first in range(0, count, columns)]


def _page(outcomes: Outcomes, height_in: float, *notes: str) -> AbstractContextManager[Figure]:
    key = "A dot or a thin line is one seed, and a bar or a thick line the mean over seeds."
    methods = ", ".join(outcomes.table["method"].unique())
    return page(height_in + 0.5, f"Solved with {methods}.", outcomes.convergence, key, *notes)
