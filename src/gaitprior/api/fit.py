"""From a lab's files to a person: read the trials, size the body, and fit it to their mean."""

import logging
import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import Field

from gaitprior import assets
from gaitprior.analysis.fit import doubts
from gaitprior.analysis.size import stature_m
from gaitprior.api.scale_model import scale_model
from gaitprior.api.simulate import typical_gait
from gaitprior.base.errors import InputError
from gaitprior.base.settings import Settings, validate
from gaitprior.body.anatomy import gait_obstacles
from gaitprior.body.model import Model
from gaitprior.body.osim import import_model
from gaitprior.body.typical import basal_w_per_kg, muscle_mass, strength
from gaitprior.data.emg import ChannelMap
from gaitprior.fitting.cycle import Cycle, mean_cycle
from gaitprior.fitting.exam import Exam, read_exam
from gaitprior.fitting.parameters import GROUPS, parameters_of, with_ranges
from gaitprior.fitting.solver import Fit, trust_of
from gaitprior.fitting.trials import Files, Trial, read_motion, trial_of
from gaitprior.ocp.fitted import Following, Person
from gaitprior.ocp.solution import Solution
from gaitprior.prior.density import Prior
from gaitprior.scenario import CURVATURE_WITH_CHANGED_MUSCLES, SPEED_RANGE_MPS, Scenario

log = logging.getLogger(__name__)

Paths = str | Path | Sequence[str | Path]
_MISWEIGHED, _NOT_THIS_PERSON = 0.05, 0.25  # shares of the weight that the plates miss
_USUAL_BMI = 21.0


class _Options(Settings):
    belt_mps: float | None = Field(None, ge=0, le=7)
    start_s: float | None = None
    end_s: float | None = None
    estimate: tuple[Literal["muscles", "contact"], ...]
    weights: Following


def fit(
    motion: Paths,
    *,
    forces: Paths | Literal[False] | None = None,
    emg: Paths | None = None,
    channels: ChannelMap | str | Path | None = None,
    exam: str | Path | None = None,
    model: Model | str | Path | None = None,
    height_m: float | None = None,
    mass_kg: float | None = None,
    belt_mps: float | None = None,
    start_s: float | None = None,
    end_s: float | None = None,
    estimate: Collection[str] = ("muscles", "contact"),
    scenario: Scenario | str | Path | None = None,
    weights: Mapping[str, float] | None = None,
) -> Solution:
    """Fit a body and a periodic gait to a person's trials. `simulate(person=...)` takes the result.

    Args:
        motion: Joint angles (.mot, .sto or .csv) or markers (.trc or .c3d), for one or more trials.
        forces: Each trial's force plates, on its clock and in its axes. By default, those in the
            motion's own file. False uses none.
        emg: Each trial's EMG, raw or as envelopes, on its clock.
        channels: The muscles under those channels whose names do not tell, or a YAML file of that.
        exam: A sheet of strength grades or torques, and passive ranges.
        model: The person's scaled model: a `Model`, its file or an .osim file. By default, the
            shipped body.
        height_m: To scale the body to. For the shipped one, by default as the pelvis's says.
        mass_kg: The same. For the shipped body, by default as the forces say.
        belt_mps: A treadmill's speed, or 0 for the ground. By default, as the planted foot moves.
        start_s: Where to start in each trial, on its clock.
        end_s: Where to end.
        estimate: Which parameters the gait may change: "muscles", "contact", both or none.
        scenario: A `Scenario` or its file, for what the person wore or carried, and the settings.
        weights: Of `angles`, `forces` and `emg`; and the `curvature` that a prediction keeps.

    A solve that fails is returned too: look at `converged`. Bad input raises `InputError`.

    >>> fit("ik.mot", forces="grf.mot", height_m=1.52, mass_kg=44)  # doctest: +SKIP
    """
    started = time.process_time()
    given: dict[str, Any] = {"belt_mps": belt_mps, "start_s": start_s, "end_s": end_s}
    given |= {"estimate": [estimate] if isinstance(estimate, str) else [*estimate]}
    options = validate(_Options, given | {"weights": dict(weights or {})}, source="")
    files, settings = _files(motion, forces, emg), _scenario(scenario)
    prior = Prior.load(settings.prior or assets.PRIOR)
    channel_map = Path(channels) if isinstance(channels, str) else channels
    if channel_map and not emg:
        raise InputError("channels: a map of channels needs the EMG that it is for")

    def trials_with(body: Model) -> list[Trial]:
        motions = (read_motion(each, body, (start_s, end_s)) for each in files)
        pairs = zip(files, motions, strict=True)
        return [trial_of(*pair, body, options.belt_mps, channel_map) for pair in pairs]

    body = scale_model(_model(model), height_m=height_m, mass_kg=mass_kg)
    trials, warnings = trials_with(body), list[str]()
    if model is None and not (height_m and mass_kg):
        body, warnings = _sized(body, trials, height_m, mass_kg)
        trials = trials_with(body)
    cycle = mean_cycle(trials)
    warnings += [*_checked(files[0], cycle, body), *_without_paths(trials, files)]
    examined = read_exam(Path(exam), body) if exam else Exam({}, {})
    log.info(
        "Found %.1f strides of %.2f s, at %.2f m/s.", cycle.strides, cycle.stride_s, cycle.speed_mps
    )

    settings = settings.replace(speed=round(cycle.speed_mps, 3))
    settings = settings.with_weights(settings.cost_weights)
    curvature = settings.anchor.curvature or CURVATURE_WITH_CHANGED_MUSCLES
    settings = settings.replace(solver={"nodes": settings.nodes}, anchor={"curvature": curvature})
    settings.edited(body)  # refuses an edit of a part that the body lacks
    typical = typical_gait(settings, body)
    body = with_ranges(body, cycle.mean, examined.stops_rad).model_copy(update={"name": "person"})
    person = Person(
        following=options.weights,
        trust=trust_of(body, cycle),
        stride_s=cycle.stride_s,
        muscles=cycle.muscles,
        trials=len(trials),
        strides=cycle.strides,
        on_treadmill=trials[0].is_treadmill,
    )
    parameters = list(parameters_of(body, examined.factors))
    sought = [
        p for p in parameters if ("muscles" if p.kind in GROUPS else "contact") in options.estimate
    ]
    settings = _stated(settings, body).replace(solver={"full_cycle": True})
    cycle = cycle.aligned(typical.nodes)
    result = Fit(settings, body, prior, person, cycle, typical).solution(parameters, sought)

    assert result.person
    notes = {"warnings": (*warnings, *doubts(result)), "cpu_seconds": time.process_time() - started}
    named = *(path for each in files for path in each), channel_map, exam, model, scenario
    inputs = tuple(
        Path(f).absolute() for f in (*named, settings.prior) if isinstance(f, str | Path)
    )
    person, own = (
        result.person.model_copy(update=notes),
        result.scenario.replace(model=result.model),
    )
    return replace(result, scenario=own, person=person, inputs=inputs)


def _files(motion: Paths, forces: Paths | Literal[False] | None, emg: Paths | None) -> list[Files]:
    def listed(given: Paths) -> list[Path]:
        return [Path(given)] if isinstance(given, str | Path) else [Path(path) for path in given]

    if not (motions := listed(motion)):
        raise InputError("motion: give at least one file of joint angles or markers")
    others: list[Sequence[Any]] = []
    for what, given in ("forces", forces), ("emg", emg):
        others.append(
            listed(given) if given else [False if given is False else None] * len(motions)
        )
        if len(others[-1]) != len(motions):
            raise InputError(
                f"{what}: {len(others[-1])} files for {len(motions)} trials; give one for each, "
                "in the same order"
            )
    return [Files(*each) for each in zip(motions, *others, strict=True)]


def _scenario(given: Scenario | str | Path | None) -> Scenario:
    scenario = (
        given if isinstance(given, Scenario) else Scenario.load(given) if given else Scenario()
    )
    usual = Scenario()
    for key in "person", "model", "start", "costs", "cadence_spm", "step_width_m", "slope_percent":
        if getattr(scenario, key) != getattr(usual, key):
            raise InputError(f"scenario: {key}: a fit does not take this key")
    if scenario.body.own_muscles:
        raise InputError("scenario: body.own_muscles: a fit finds these; give an exam instead")
    return scenario


def _stated(scenario: Scenario, model: Model) -> Scenario:
    """With the numbers that it leaves to a typical body, which a later version may change."""
    usual = {"strength": strength, "muscle_mass": muscle_mass, "basal_w_per_kg": basal_w_per_kg}
    return scenario.replace(
        body={k: getattr(scenario.body, k) or of(model) for k, of in usual.items()}
    )


def _model(given: Model | str | Path | None) -> Model:
    if isinstance(given, str | Path) and Path(given).suffix.lower() == ".osim":
        log.info("Importing %s; 'gaitprior import-model' would do that once for all fits.", given)
        try:
            model = import_model(given)
        except InputError as error:
            if "not supported" not in str(error):
                raise
            planar = "the model is planar, and a fit needs three dimensions; " * (
                "Planar" in str(error)
            )
            raise InputError(
                f"{error}; {planar}--height and --mass scale the shipped body instead"
            ) from None
    else:
        model = given if isinstance(given, Model) else Model.load(given or assets.MODEL)
    if obstacles := gait_obstacles(model):
        name = model.name if model is given else given
        if "hip_adduction_r" not in model.coordinate:
            obstacles = ["it is planar, and a fit needs three dimensions"]
        raise InputError(f"{name}: cannot fit this model: {'; '.join(obstacles)}")
    return model


def _sized(
    body: Model, trials: list[Trial], height_m: float | None, mass_kg: float | None
) -> tuple[Model, list[str]]:
    """The shipped body at the size that the trials suggest, and a warning for each guess."""
    warnings = []
    if not height_m:
        sizes = [trial.size for trial in trials if trial.size]
        height_m = stature_m(body) * float(np.mean(sizes)) if sizes else 0.0
        if not 0.8 <= height_m <= 2.2:
            raise InputError("the pelvis's height does not tell the person's; give their height")
        warnings.append(f"no height was given, and the pelvis's suggests {height_m:.2f} m")
    if not mass_kg:
        borne_bw = mean_cycle(trials).borne_bw
        mass_kg = borne_bw * body.mass_kg if borne_bw else _USUAL_BMI * height_m**2
        if not 10 <= mass_kg <= 300:
            raise InputError(
                f"the forces imply a mass of {mass_kg:.3g} kg; they must be in newtons"
            )
        basis = "the forces suggest" if borne_bw else "a usual one at that height is"
        warnings.append(f"no mass was given, and {basis} {mass_kg:.1f} kg")
    return scale_model(height_m=height_m, mass_kg=mass_kg), warnings


def _checked(files: Files, cycle: Cycle, body: Model) -> list[str]:
    """Refuse a cycle that this body cannot have walked, and warn of one that it hardly can."""
    if not SPEED_RANGE_MPS[0] <= cycle.speed_mps <= SPEED_RANGE_MPS[1]:
        raise InputError(
            f"{files.motion}: the speed is {cycle.speed_mps:.2f} m/s, and a fit needs "
            f"{SPEED_RANGE_MPS[0]:g} to {SPEED_RANGE_MPS[1]:g}; on a treadmill, give the belt's"
        )
    warnings = []
    if (missing := cycle.mean.filter(like="knee_angle_r").isna().mean().iloc[0]) > 0.02:
        warnings.append(f"the motion lacks {missing:.0%} of a stride, which the fit fills in")
    if (borne_bw := cycle.borne_bw) and abs(borne_bw - 1) > _MISWEIGHED:
        doubt = (
            f"the plates bear {borne_bw * body.mass_kg:.1f} kg, and the body has {body.mass_kg:.1f}"
        )
        if abs(borne_bw - 1) > _NOT_THIS_PERSON:
            raise InputError(
                f"{files.forces or files.motion}: {doubt}; check the mass and the units"
            )
        warnings.append(doubt)
    return warnings


def _without_paths(trials: list[Trial], files: list[Files]) -> list[str]:
    """The trials' warnings, which a person keeps. A lab's file names often hold the patient's."""
    warnings = []
    for number, (trial, own) in enumerate(zip(trials, files, strict=True), 1):
        for warning in dict.fromkeys(trial.warnings):
            for kind, path in own._asdict().items():
                warning = warning.replace(f"{path}: ", f"trial {number}'s {kind}: ")
            warnings.append(warning)
    return warnings
