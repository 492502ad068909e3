"""The sweep by speed: its table, the speeds that emerge from it, and its trends."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle, pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gaitprior.data.references import Gait, Reference
from gaitprior.ocp.solution import Solution
from gaitprior.plots.style import MEASURED
from gaitprior.study.datasets.trends import Quantity
from gaitprior.study.figures.style import LABELS, page, style_of
from gaitprior.study.rows import chosen, is_emergent, measure_row

_BOUND = "a bound on duration or speed is active"
_TRENDS = "cadence_spm", "duty_factor", "cost_of_transport"
_SOURCE_MARKERS, _MAX_MARKERS = "x+1234", 5
# Without a task, muscles pull against each other at a cost that would flatten every other curve.
_MAX_COST = 12
_KEY = (
    "Points are means over seeds of the gait that the objective chose. Vertical lines are the "
    "median transitions. Measured cadence and duty factor are at the model's size. Cost is gross "
    "for a walk and net for a run, as it was measured."
)


Finding = tuple[float, str]  # a speed, which is NaN unless it emerged, and a note
_RESTING_W_PER_KG = 1.0  # what a net cost of running leaves out


def speeds_table(
    sweep: dict[str, dict[str, Solution]], references: list[Reference], inputs: str
) -> pd.DataFrame:
    """A row for each solution of the sweep, which is given by method and name."""
    rows = []
    for method, own in sweep.items():
        best = chosen(own.values())
        for name, solution in own.items():
            scenario, start = solution.scenario, solution.scenario.start
            parent = start.stem if isinstance(start, Path) else start
            rows.append(
                {"method": method, "speed_mps": solution.speed_mps, "speed": scenario.speed}
                | {"seed": scenario.seed, "start_gait": scenario.gait, "parent": parent}
                | {"chosen": solution in best, "emergent": is_emergent(solution)}
                | {**measure_row(solution, references), "inputs": inputs, "solve": name}
            )
    return pd.DataFrame(rows)


def transition_table(speeds: pd.DataFrame) -> pd.DataFrame:
    """A row for each method and seed of the table of `speeds_table`."""
    rows = []
    for (method, seed), own in speeds.groupby(["method", "seed"], sort=False):
        free = own["speed"] == "free"
        findings = {
            "transition": crossing(own[~free], "objective_value"),
            "energy_transition": crossing(own[~free], "cost_of_transport"),
            "free_speed": _free_speed(own[free]),
        }
        row: dict[str, object] = {"method": method, "seed": seed}
        for name, (speed_mps, note) in findings.items():
            row |= {f"{name}_mps": speed_mps, f"{name}_note": note}
        rows.append(row | {"left_gait": _left_gait(own)})
    return pd.DataFrame(rows).assign(inputs=speeds["inputs"].iloc[0])


def crossing(solves: pd.DataFrame, measure: str) -> Finding:
    """The slowest speed at which the lower `measure` passes from the walk to the run.

    A solve counts as the gait that it turned out to be, and a failed one has none.
    """
    walk, run = (_lowest(solves[solves["gait"] == gait], measure) for gait in ("walk", "run"))
    saving = (walk[measure] - run[measure]).dropna().sort_index()  # by running
    if saving.empty:
        return np.nan, "no speed has both a walk and a run"
    lower = {"walk": saving.index[saving < 0], "run": saving.index[saving >= 0]}
    note = "; ".join(f"{gait} lower at {_list(at)}" for gait, at in lower.items() if len(at))
    for ends in map(list, pairwise(saving.index)):
        before, after = saving.loc[ends]
        if before < 0 <= after:
            if not all(gait.loc[ends, "emergent"].all() for gait in (walk, run)):
                return np.nan, f"not emergent, as {_BOUND} at the crossing: {note}"
            return float(np.interp(0, [before, after], ends)), note
    return np.nan, f"no crossing in the grid: {note}"


def _lowest(solves: pd.DataFrame, measure: str) -> pd.DataFrame:
    """By speed. Both chains may have come to the same gait."""
    return solves.sort_values(measure).drop_duplicates("speed_mps").set_index("speed_mps")


def _free_speed(solves: pd.DataFrame) -> Finding:
    if solves.empty:
        return np.nan, "not solved"
    solve = solves.iloc[0]
    if pd.isna(solve["gait"]):
        return np.nan, f"failed: {solve['status']}"
    if not solve["emergent"]:
        return np.nan, f"not emergent, as {_BOUND} at {solve['speed_mps']:.3g} m/s"
    return solve["speed_mps"], ""


def _left_gait(solves: pd.DataFrame) -> str:
    strays = solves[solves["gait"].notna() & (solves["gait"] != solves["start_gait"])]
    return "; ".join(
        f"the {start} chain gave a {gait} at {_list(own['speed_mps'])}"
        for (start, gait), own in strays.groupby(["start_gait", "gait"], sort=False)
    )


def _list(speeds_mps: Iterable[float]) -> str:
    return ", ".join(f"{speed:.3g}" for speed in sorted(speeds_mps)) + " m/s"


def plot_trends(
    speeds: pd.DataFrame,
    transitions: pd.DataFrame,
    measured: pd.DataFrame,
    notes: Sequence[str] = (),
) -> Figure:
    """From the tables of the sweep's solves, of its transitions, and of measured trends."""
    fixed = speeds[speeds["speed"].astype(str) != "free"]
    gaits = with_comparable_cost(fixed[fixed["chosen"]])
    by_point = gaits.groupby(["method", "gait", "speed_mps"])
    means = by_point["cost_of_transport"].transform("mean")
    off_scale = [
        f"{method}: costs of up to {own.max():.0f} J/kg/m are off the scale."
        for method, own in means[means > _MAX_COST].groupby(gaits["method"])
    ]
    gaits["cost_of_transport"] = gaits["cost_of_transport"].where(means <= _MAX_COST)
    transitions_mps = transitions.groupby("method")["transition_mps"].median().dropna()
    gaps = *off_scale, *_gaps(fixed, transitions)
    with page(4.8, _KEY, *gaps, *notes, legend_columns=4) as figure:
        panels = figure.subplots(1, 3, sharex=True)
        for axes, quantity in zip(panels, _TRENDS, strict=True):
            for method, own in gaits.groupby("method", sort=False):
                _draw_method(axes, str(method), own, quantity)
            for name, speed_mps in transitions_mps.items():
                axes.axvline(speed_mps, **style_of(str(name)).line | {"linewidth": 0.9})
            draw_measured(axes, measured, quantity, fixed["speed_mps"].min())
            axes.set(xlabel=LABELS["speed_mps"], ylabel=LABELS[quantity])
    return figure


def _draw_method(axes: Axes, method: str, gaits: pd.DataFrame, quantity: str) -> None:
    style = style_of(method)
    for _, own in gaits.groupby("gait"):  # no line leads from a walk to a run
        by_speed = own.groupby("speed_mps")
        means = by_speed[quantity].mean()
        axes.plot(means, label=method, marker=style.marker, markersize=4, **style.line)
        if not (bound := means[~by_speed["emergent"].all()]).empty:
            label = "duration at a bound: not emergent"
            axes.plot(bound, "ko", markersize=9, markerfacecolor="none", label=label)


def draw_measured(axes: Axes, measured: pd.DataFrame, quantity: str, slowest_mps: float) -> None:
    """Each source's trend of one quantity, from a little below the slowest predicted speed."""
    # Cost soars at a crawl, which would flatten every other curve.
    measured = measured[measured["speed_mps"] >= 0.8 * slowest_mps]
    markers = dict(zip(measured["source"].unique(), cycle(_SOURCE_MARKERS)))
    measured = measured[measured["quantity"] == quantity]
    for (source, _), own in measured.sort_values("speed_mps").groupby(["source", "gait"]):
        speed_mps, mean, sd = own["speed_mps"], own["mean"], own["sd"]
        axes.fill_between(speed_mps, mean - sd, mean + sd, color=MEASURED, alpha=0.2, linewidth=0)
        form, label = f"k-{markers[str(source)]}", f"measured: {source}"
        every = math.ceil(len(own) / _MAX_MARKERS)
        axes.plot(speed_mps, mean, form, label=label, lw=0.7, ms=7, mew=1.1, markevery=every)


def _gaps(fixed: pd.DataFrame, transitions: pd.DataFrame) -> Iterator[str]:
    for method, own in fixed.groupby("method", sort=False):
        by_seed = own.groupby(["speed_mps", "seed"])["chosen"].any()
        solved = by_seed.groupby("speed_mps").mean()
        gaps = {
            "no converged solve": solved == 0,
            "some seeds failed": solved.between(0, 1, "neither"),
        }
        for gap, where in gaps.items():
            if speeds := ", ".join(f"{speed_mps:g}" for speed_mps in solved.index[where]):
                yield f"{method}: {gap} at {speeds} m/s."
    found = transitions.groupby("method", sort=False)["transition_mps"].agg(["count", "size"])
    if without := ", ".join(found.index[found["count"] == 0]):
        yield f"No transition was found for {without}: transition.csv says why."
    for name, (count, size) in found.query("0 < count < size").iterrows():
        yield f"{name}: a transition in {count} of {size} seeds."


def measured_at(trends: pd.DataFrame, quantity: Quantity, gait: Gait, speed_mps: float) -> float:
    """Interpolated within the first source that covers the speed. NaN if none does."""
    wanted = trends[(trends["quantity"] == quantity) & (trends["gait"] == gait)]
    for _, own in wanted.groupby("source", sort=False):
        if own["speed_mps"].min() <= speed_mps <= own["speed_mps"].max():
            own = own.sort_values("speed_mps")
            return float(np.interp(speed_mps, own["speed_mps"], own["mean"]))
    return np.nan


def comparable_cost(gross_cost: float, speed_mps: float, gait: str) -> float:
    """A cost of transport as it was measured: gross in walking, and net in running."""
    return gross_cost - (_RESTING_W_PER_KG / speed_mps if gait == "run" else 0.0)


def with_comparable_cost(table: pd.DataFrame) -> pd.DataFrame:
    costs = map(comparable_cost, table["cost_of_transport"], table["speed_mps"], table["gait"])
    return table.assign(cost_of_transport=list(costs))
