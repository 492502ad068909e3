"""A scenario solved for every combination of some keys' values. See docs/studies.md."""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import joblib
import pandas as pd
from matplotlib.figure import Figure

from gaitprior import assets
from gaitprior.analysis.catalogue import MEASURES, measure, shown_in
from gaitprior.analysis.sides import SIDE_NAMES
from gaitprior.api.display import image_html
from gaitprior.api.resolving import solvable
from gaitprior.api.simulate import given_scenario, inputs_of, simulate
from gaitprior.base.errors import InputError
from gaitprior.base.folders import ResultFolder
from gaitprior.base.settings import unknown
from gaitprior.base.storage import digest_of, require_file, require_folder, write_table
from gaitprior.body.model import Model
from gaitprior.ocp.solution import Solution
from gaitprior.plots.style import save_figure
from gaitprior.plots.sweep import plot_sweep
from gaitprior.prediction.guess import starting_gait
from gaitprior.prediction.parallel import on_all_cores
from gaitprior.prediction.sweep import Point, in_words, is_number, points_of
from gaitprior.scenario import Scenario

TABLE, FIGURES, SOLVES = "sweep.csv", ("sweep.png", "sweep.pdf"), "solves"
_USUAL_MEASURES = (
    *("net_cost_of_transport", "cadence_spm", "peak_force_bw"),
    *("knee_flexion_deg", "ankle_power_w_per_kg", "knee_joint_force_bw"),
)


@dataclass(frozen=True, eq=False)
class Sweep:
    """The result of `sweep`.

    Attributes:
        keys: The keys that were varied.
        measures: Those that `plot` draws unless it is given others.
        table: A row for each solve and side, with the keys' values, the status and the measures.
        solutions: Each solve by its name, as `compare` takes them.
    """

    keys: list[str]
    measures: list[str]
    table: pd.DataFrame = field(repr=False)
    solutions: dict[str, Solution] = field(repr=False)

    def plot(self, *measures: str) -> Figure:
        """Draw measures against the first key, with a line for each value of the others."""
        for name in measures:
            if name not in self.table:
                raise InputError(unknown("measure", name, self.table.columns))
        return plot_sweep(self.table, self.keys, measures or self.measures)

    def _repr_html_(self) -> str:
        shown = self.table[list(dict.fromkeys([*self.keys, "side", "status", *self.measures]))]
        return image_html(self.plot(), "The sweep") + shown.to_html(float_format="{:.4g}".format)


def sweep(
    scenario: Scenario | str | Path | None = None,
    vary: Mapping[str, Iterable[Any]] | None = None,
    *,
    out: str | Path | None = None,
    measures: Sequence[str] = (),
) -> Sweep:
    """Predict a gait for every combination of some keys' values, on all cores.

    Args:
        scenario: A `Scenario` or its YAML file. Without one, a usual walk.
        vary: The values of each dotted key, as `{"body.loads.torso.mass_kg": [0, 10, 20]}`.
        out: A folder for the table, the figure and the solutions. What it holds of this very
            sweep is not solved again.
        measures: Names of the measures to draw, in place of the usual six.

    Returns:
        Its `table`, its `solutions` by name, and `plot`. A solve that fails keeps its row.
    """
    base, inputs = given_scenario(scenario)
    measures = [measures] if isinstance(measures, str) else list(measures)
    for name in measures:
        if name not in MEASURES:
            raise InputError(f"measures: {unknown('measure', name, MEASURES)}")
    points = points_of(base, vary or {}, partial(_kind_of_gait, load=cache(Model.load)))
    inputs += {path for point in points.values() for path in inputs_of(point.scenario)}
    folder = None if out is None else ResultFolder(Path(out), "sweep", [TABLE, *FIGURES], inputs)
    if folder:
        folder.check()
        require_folder(folder.path / SOLVES)
    with nullcontext(folder.path) if folder else tempfile.TemporaryDirectory() as home:
        files = {name: _file(base, name, point) for name, point in points.items()}
        solutions = _solved(points, {name: Path(home, file) for name, file in files.items()})

    if not measures and any(point.scenario.speed == "free" for point in points.values()):
        measures = ["speed_mps", *_USUAL_MEASURES[:-1]]
    measures = measures or list(_USUAL_MEASURES)
    table = pd.DataFrame(_rows(points, solutions, measures))
    if folder:
        table["file"] = [files[name].as_posix() for name in table["name"]]
    result = Sweep(list(vary or {}), measures, table, solutions)
    if folder:
        with folder.replacing() as new:
            write_table(new / TABLE, table)
            figure = result.plot()
            for name in FIGURES:
                save_figure(figure, new / name)
    return result


def _kind_of_gait(scenario: Scenario, load: Callable[[Path], Model]) -> Hashable:
    """A run is no start for a walk. An edit that the body cannot take is refused here, at once."""
    source = scenario.model or assets.MODEL
    if person := scenario.person:
        source = (person if isinstance(person, Solution) else Solution.load(str(person))).model
    model = source if isinstance(source, Model) else load(source)
    scenario.edited(model)
    if person:  # each starts from their own gait, and so is of a kind of its own
        return object()
    return starting_gait(scenario, model)


def _file(base: Scenario, name: str, point: Point) -> Path:
    """Its folder stands for all that its name does not, so a changed study reuses nothing."""
    paths = [assets.MODEL, assets.PRIOR, *inputs_of(point.scenario)]
    for path in paths:
        require_file(path)
    objects = [value for _, value in base if isinstance(value, Model | Solution)]
    content = [o.nodes if isinstance(o, Solution) else o.model_dump_json() for o in objects]
    stated = base.model_dump_json(exclude_unset=True)  # a person fills in the other keys
    settings = base.model_dump_json(), stated, base.cost_weights, [*point.values]
    study = joblib.hash([repr(settings), version("gaitprior"), *content, *map(digest_of, paths)])
    return Path(SOLVES, study[:8], f"{name}.safetensors")


def _solved(points: Mapping[str, Point], files: Mapping[str, Path]) -> dict[str, Solution]:
    """Those that are equally far from their tree's middle are solved together."""
    found = {name: _stored(files[name], point.scenario) for name, point in points.items()}
    solutions = {name: solution for name, solution in found.items() if solution}
    rounds = defaultdict(list)
    for name in points:
        if name not in solutions:
            rounds[sum(n not in solutions for n in _way_in(name, points))].append(name)
    for _, names in sorted(rounds.items()):
        tasks = []
        for name in names:
            known = (n for n in _way_in(name, points) if n in solutions)
            start = next(((n, solutions[n]) for n in known if solutions[n].converged), None)
            tasks.append(partial(_solve, points[name].scenario, start, files[name]))
        what = f"Solving {len(solutions) + 1} to {len(solutions) + len(names)} of {len(points)}"
        solutions |= dict(zip(names, on_all_cores(tasks, what), strict=True))
    return {name: solutions[name] for name in points}


def _way_in(name: str, points: Mapping[str, Point]) -> Iterator[str]:
    while neighbour := points[name].neighbour:
        yield (name := neighbour)


def _stored(file: Path, scenario: Scenario) -> Solution | None:
    """An earlier run's solve, unless a cost term of the user's has changed since."""
    if not file.exists():
        return None
    solution = Solution.load(file)
    try:
        return solvable(solution, [scenario])[0] if scenario.costs else solution
    except InputError:
        return None


def _solve(scenario: Scenario, start: tuple[str, Solution] | None, file: Path) -> Solution:
    if start is None:
        solution = simulate(scenario)
    else:  # so that its scenario can be solved again by itself
        solution = simulate(scenario, start=start[1])
        own = scenario.start if isinstance(scenario.start, str | Path) else solution.scenario.start
        record = solution.record.model_copy(update={"started_from": start[0]})
        solution = replace(solution, scenario=solution.scenario.replace(start=own), record=record)
    solution.save(file)
    return solution


def _rows(
    points: Mapping[str, Point], solutions: Mapping[str, Solution], asked: Sequence[str]
) -> Iterator[dict[str, Any]]:
    """A key that is a measure too, as the cadence is, keeps the value that was asked for."""
    has_sides = any(solution.scenario.full_cycle for solution in solutions.values())
    for name, solution in solutions.items():
        values = {k: v if is_number(v) else in_words(v) for k, v in points[name].values.items()}
        names = [n for n in dict.fromkeys([*shown_in("compare"), *asked]) if n not in values]
        for side, label in SIDE_NAMES.items() if has_sides else [("r", "both")]:
            found = measure(solution, names, side) | solution.chosen if solution.converged else {}
            yield {
                **values,
                "side": label,
                "status": solution.record.status,
                **dict.fromkeys(names, float("nan")),
                **{key: value for key, value in found.items() if key not in values},
                "name": name,
                "started_from": solution.record.started_from,
            }
