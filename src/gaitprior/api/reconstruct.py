"""From a lab's files to a reconstruction: prepare them, track them, and judge the result."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from gaitprior import assets
from gaitprior.analysis.tracking import doubts, judged
from gaitprior.api.scale_model import scale_model
from gaitprior.base.errors import InputError
from gaitprior.base.settings import Settings, validate
from gaitprior.body.anatomy import gait_obstacles
from gaitprior.body.model import Model
from gaitprior.body.osim import import_model
from gaitprior.data.emg import ChannelMap
from gaitprior.ocp.solution import Solution
from gaitprior.ocp.tracked import Tracking
from gaitprior.prior.density import Prior
from gaitprior.scenario import Scenario
from gaitprior.tracking.preparation import Others, prepare
from gaitprior.tracking.sensors import SensorMap
from gaitprior.tracking.solver import track

log = logging.getLogger(__name__)


class _Belt(Settings):
    belt_mps: float | None = Field(ge=0, le=12)


def reconstruct(
    markers: str | Path | None = None,
    *,
    model: Model | str | Path | None = None,
    height_m: float | None = None,
    mass_kg: float | None = None,
    sensors: str | Path | Sequence[str | Path] = (),
    sensor_map: SensorMap | str | Path | None = None,
    angles: str | Path | None = None,
    forces: str | Path | Literal[False] | None = None,
    emg: str | Path | None = None,
    channels: ChannelMap | str | Path | None = None,
    standing: str | Path | None = None,
    start_s: float | None = None,
    end_s: float | None = None,
    only: Sequence[str] = (),
    scenario: Scenario | str | Path | None = None,
    **settings: Any,
) -> Solution:
    """Find the muscle-driven motion that follows markers, inertial sensors or joint angles.

    Any of those may be given together, with forces and EMG, if all are on one clock.

    Args:
        markers: A .trc or .c3d file.
        model: The person's scaled model, with any markers: a `Model`, its file or an .osim file.
        height_m: To scale the model to. With `mass_kg` and no `model`, the shipped body is scaled.
        mass_kg: The same.
        sensors: Files of inertial sensors, or their folder: tables, OpenSense's .sto, Xsens's text.
        sensor_map: The segments of the sensors whose names do not tell; or a YAML file of that, or
            OpenSense's XML file.
        angles: Joint angles, in a .mot or .sto file.
        forces: A .mot, .sto or .c3d file of force plates, in the markers' axes. By default, a .c3d
            file's own plates. False tracks no forces.
        emg: A .mot, .sto, .csv or .c3d file of EMG, raw or as envelopes.
        channels: The muscles under those channels whose names do not tell, or a YAML file of that.
        standing: Quiet standing. Markers on a floor at height 0 calibrate the soles; sensors
            calibrate their tilt on the segments.
        start_s: Where to start, on the files' clock. By default, once the person is in view, or
            the sensors are under way.
        end_s: Where to end. By default, at most 2 s later.
        only: The names of the markers to track. By default, all that the model has.
        scenario: A `Scenario` or its file, for the body, contact, prior, energy model and solver.
        **settings: `weights`, a dict by cost term; `rate_hz`, of the nodes; and `belt_mps`, a
            treadmill's speed, or 0 for the ground.

    A solve that fails, shakes or misses its measurements is returned too: look at `converged`. Bad
    input raises `InputError`.

    >>> reconstruct("run.trc", model="ann.osim", forces="run_grf.mot")  # doctest: +SKIP
    >>> reconstruct(sensors="walk.csv", height_m=1.68, mass_kg=61)  # doctest: +SKIP
    """
    tracking = validate(Tracking, settings, source="")
    validate(_Belt, {"belt_mps": tracking.belt_mps}, source="")
    sensors = [sensors] if isinstance(sensors, str | Path) else sensors
    others = Others(
        list(map(Path, sensors)), _path(sensor_map), _path(angles), _path(emg), _path(channels)
    )
    given = markers, model, forces, standing, scenario, *sensors, sensor_map, angles, emg, channels
    if not (markers or sensors or angles):
        raise InputError("give markers, sensors or angles to follow")
    for name, value, needs, partner in (
        ("only", only, "markers", markers),
        ("sensor_map", sensor_map, "sensors", sensors),
        ("channels", channels, "emg", emg),
    ):
        if value and not partner:
            raise InputError(f"{name}: it is of no use without {needs}")
    if not isinstance(scenario, Scenario):
        scenario = Scenario.load(scenario) if scenario else Scenario()
    for key in "slope_percent", "costs":
        if getattr(scenario, key):
            raise InputError(f"scenario: {key}: a reconstruction does not take this key")
    prior = Prior.load(scenario.prior or assets.PRIOR)
    body = _model(model, height_m, mass_kg, needs_markers=bool(markers))
    prepared = prepare(
        _path(markers),
        body,
        tracking,
        scenario.contact,
        others,
        forces=forces,
        standing=standing,
        start_s=start_s,
        end_s=end_s,
        only=only,
    )
    body, measured, span_s, positions, tracking, notes = prepared
    result = judged(track(body, measured, span_s, tracking, scenario, prior, positions=positions))
    of_the_files = {
        "axes": notes.axes,
        "unmatched_markers": notes.unmatched_markers,
        "warnings": (*notes.warnings, *doubts(result)),
    }
    inputs = tuple(
        Path(f).absolute() for f in (*given, scenario.prior) if isinstance(f, str | Path)
    )
    return replace(result, notes=result.notes.model_copy(update=of_the_files), inputs=inputs)


def _path(given: Any) -> Any:
    """A file's name as a path, and anything else as it is."""
    return Path(given) if isinstance(given, str) else given


def _model(
    given: Model | str | Path | None,
    height_m: float | None,
    mass_kg: float | None,
    *,
    needs_markers: bool,
) -> Model:
    if given is None:
        if height_m is None or mass_kg is None:
            raise InputError("give the person's model, or else their height and mass")
        model, name = Model.load(assets.MODEL), "the shipped body"
    elif isinstance(given, Model):
        model, name = given, given.name
    elif Path(given).suffix.lower() == ".osim":
        log.info("Importing %s; 'gaitprior import-model' would do that once for all trials.", given)
        model, name = import_model(given), str(given)
    else:
        model, name = Model.load(given), str(given)
    is_bare = needs_markers and not model.markers
    if obstacles := gait_obstacles(model) + (["it has no markers"] if is_bare else []):
        raise InputError(f"{name}: cannot reconstruct with this model: {'; '.join(obstacles)}")
    if height_m is None and mass_kg is None:
        return model
    return scale_model(model, height_m=height_m, mass_kg=mass_kg)
