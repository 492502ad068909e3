"""From a lab's files to a reconstruction: prepare them, track them, and judge the result."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from gaitprior import assets
from gaitprior.analysis.tracking import doubts, judged
from gaitprior.base.errors import InputError
from gaitprior.base.settings import validate
from gaitprior.body.anatomy import gait_obstacles
from gaitprior.body.model import Model
from gaitprior.body.osim import import_model
from gaitprior.ocp.solution import Solution
from gaitprior.ocp.tracked import Tracking
from gaitprior.prior.density import Prior
from gaitprior.scenario import Scenario
from gaitprior.tracking.preparation import prepare
from gaitprior.tracking.solver import track

log = logging.getLogger(__name__)


def reconstruct(
    markers: str | Path,
    *,
    model: Model | str | Path,
    forces: str | Path | Literal[False] | None = None,
    standing: str | Path | None = None,
    start_s: float | None = None,
    end_s: float | None = None,
    only: Sequence[str] = (),
    scenario: Scenario | str | Path | None = None,
    **settings: Any,
) -> Solution:
    """Find the muscle-driven motion that follows a recording of markers.

    Args:
        markers: A .trc or .c3d file.
        model: The person's scaled model, with its markers: a `Model`, its file or an .osim file.
        forces: A .mot, .sto or .c3d file of force plates, on the markers' clock and in their axes.
            By default, a .c3d file's own plates. False tracks no forces.
        standing: Markers of quiet standing on a floor at height 0, which calibrate the soles.
        start_s: Where to start, on the file's clock. By default, once the person is in view.
        end_s: Where to end. By default, at most 2 s later.
        only: The names of the markers to track. By default, all that the model has.
        scenario: A `Scenario` or its file, for the body, contact, prior, energy model and solver.
        **settings: `weights`, a dict by cost term; `rate_hz`, of the nodes; and `belt_mps`, a
            treadmill's speed, or 0 for the ground.

    A solve that fails, shakes or misses its measurements is returned too: look at `converged`. Bad
    input raises `InputError`.

    >>> reconstruct("run.trc", model="ann.osim", forces="run_grf.mot")  # doctest: +SKIP
    """
    path, tracking = Path(markers), validate(Tracking, settings, source="")
    given = path, model, forces, standing, scenario
    if not isinstance(scenario, Scenario):
        scenario = Scenario.load(scenario) if scenario else Scenario()
    for key in "slope_percent", "costs":
        if getattr(scenario, key):
            raise InputError(f"scenario: {key}: a reconstruction does not take this key")
    prior, body = Prior.load(scenario.prior or assets.PRIOR), _model(model)
    prepared = prepare(
        path,
        body,
        tracking,
        scenario.contact,
        forces=forces,
        standing=standing,
        start_s=start_s,
        end_s=end_s,
        only=only,
    )
    body, measured, span_s, positions, tracking, notes = prepared
    result = judged(track(body, measured, span_s, tracking, scenario, prior, positions=positions))
    of_the_solve = {
        "warnings": (*notes.warnings, *doubts(result)),
        "cpu_seconds": result.notes.cpu_seconds,
    }
    inputs = tuple(
        Path(f).absolute() for f in (*given, scenario.prior) if isinstance(f, str | Path)
    )
    return replace(result, notes=notes.model_copy(update=of_the_solve), inputs=inputs)


def _model(given: Model | str | Path) -> Model:
    if isinstance(given, Model):
        model, name = given, given.name
    elif Path(given).suffix.lower() == ".osim":
        log.info("Importing %s; 'gaitprior import-model' would do that once for all trials.", given)
        model, name = import_model(given), str(given)
    else:
        model, name = Model.load(given), str(given)
    if obstacles := gait_obstacles(model) + ([] if model.markers else ["it has no markers"]):
        raise InputError(f"{name}: cannot reconstruct with this model: {'; '.join(obstacles)}")
    return model
