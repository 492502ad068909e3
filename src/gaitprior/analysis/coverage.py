"""What the what-if benchmark covers, and what of a prediction lies outside it.

The benchmark is config/what_if.yaml, and a test holds `COVERED` to it.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from gaitprior.analysis.size import stature_m
from gaitprior.analysis.words import part_in_words, words_and_unit
from gaitprior.body.edits import Body, Exoskeleton, Shoes, Spring, SpringBetweenFeet
from gaitprior.body.model import Model, stem
from gaitprior.body.typical import strength
from gaitprior.data.references import Gait
from gaitprior.scenario import Scenario

Range = tuple[float, float]

# By gait and `Aspect.key`, the least and the greatest value; or None for a kind without a size.
COVERED: dict[Gait, dict[str, Range | None]] = {
    "walk": {
        "speed": (1.0, 1.48),
        "free speed": None,
        "slope": (-15.84, 10.51),
        "step width": (0, 0.414),
        "load/torso": (0, 38),
        "load/tibia": (0, 0.45),
        "muscle/triceps_surae/strength": (0.2, 1),
        "muscle/hip_abductors/strength": (0.48, 1),
        "spring/ankle_angle": (0, 378.2),
        "exoskeleton/ankle_angle": (0, 75),
        "limit/ankle_angle": None,
        "lock/knee_angle": None,
        "arms/bound": None,
        "arms/held": None,
    },
    "run": {
        "speed": (2.67, 3.4),
        "slope": (-20, 15.84),
        "load/torso": (0, 22.55),
        "load/calcn": (0, 0.1),
        "lock/arm_rot": None,
        "lock/elbow_flex": None,
        "arms/held": None,
        "spring between the feet": None,
    },
}
# Its one body is the generic one. The tolerance forgives rounding, as in 75 kg.
MASS_KG, STATURE_M, _SIZE_TOLERANCE = 75.2, 1.68, 0.01


class Aspect(NamedTuple):
    """One thing that a scenario asks for."""

    key: str
    words: str
    value: float | None = None
    neutral: float | None = None  # the value that changes nothing


def outside_benchmark(scenario: Scenario, model: Model, gait: Gait) -> str | None:
    """A sentence that names what the benchmark does not cover, or None if it covers all.

    Each aspect is judged alone, so a combination of covered ones counts as covered.
    """
    untested = list(_of_size(model))
    if scenario.body.strength == strength(model):  # a person's scenario states the usual one
        scenario = scenario.replace(body={"strength": None})
    by_sign: list[str] = []
    for aspect in aspects(scenario):
        known, span = aspect.key in COVERED[gait], COVERED[gait].get(aspect.key)
        if known and (span is None or aspect.value is None or span[0] <= aspect.value <= span[1]):
            continue
        words = f"{aspect.words} (it covers {span[0]:g} to {span[1]:g})" if span else aspect.words
        (by_sign if aspect.key.startswith("muscle/") else untested).append(words)
    clauses = [_listed(untested)] if untested else []
    if by_sign:
        clauses.append(
            f"{_listed(by_sign)}, as such edits are checked only for their textbook sign"
        )
    if not clauses:
        return None
    return f"Outside what the benchmark covers for a {gait}: {'; and '.join(clauses)}."


def aspects(scenario: Scenario) -> list[Aspect]:
    """The task, and every edit that changes something. Both sides share a key."""
    asked = *_of_task(scenario), *_of_muscles(scenario.body), *_of_gear(scenario.body)
    return [aspect for aspect in asked if aspect.value is None or aspect.value != aspect.neutral]


def _of_size(model: Model) -> Iterator[str]:
    height_m = stature_m(model)
    sizes = (model.mass_kg, MASS_KG), (height_m, STATURE_M)
    if not all(math.isclose(own, its, rel_tol=_SIZE_TOLERANCE) for own, its in sizes):
        own = f"a body of {model.mass_kg:.1f} kg and {height_m:.2f} m"
        yield f"{own} (it has one, of {MASS_KG} kg and {STATURE_M} m)"


def _of_task(scenario: Scenario) -> Iterator[Aspect]:
    if scenario.speed == "free":
        yield Aspect("free speed", "a free speed")
    else:
        yield Aspect("speed", f"a speed of {scenario.speed:g} m/s", scenario.speed)
    yield Aspect("slope", f"a slope of {scenario.slope_percent:g} %", scenario.slope_percent, 0)
    if scenario.cadence_spm is not None:
        yield Aspect("cadence", "an imposed cadence")
    if (width_m := scenario.step_width_m) is not None:
        yield Aspect("step width", f"a step width of {width_m:g} m", width_m)
    shoes = scenario.contact.shoes
    if any(shoe != Shoes().both for side in "rl" for shoe in shoes.worn(side)):
        yield Aspect("shoes", "softer or stiffer shoes")


def _of_muscles(body: Body) -> Iterator[Aspect]:
    if body.strength != Body().strength:
        yield Aspect("strength", f"a strength of {body.strength:g} for the whole body")
    for name, change in body.muscles.items():
        for key, value in change.model_dump(exclude_defaults=True).items():
            words = f"a {words_and_unit(key)[0]} of {value:g} for the {part_in_words(name)}"
            is_factor = not key.startswith(("reflex", "max_activation"))
            yield Aspect(f"muscle/{_part(name)}/{key}", words, value, 1 if is_factor else None)


def _of_gear(body: Body) -> Iterator[Aspect]:
    for name, load in body.loads.items():
        words = f"a load of {load.mass_kg:g} kg on the {part_in_words(name)}"
        yield Aspect(f"load/{_part(name)}", words, load.mass_kg, 0)
    for name, spring in body.springs.items():
        if spring != Spring():
            given = spring.stiffness_nm_per_rad
            stiffness = None if isinstance(given, str) else given  # unless it is free
            size = f" of {stiffness:g} N·m/rad" if stiffness else ""
            words = f"a spring{size} at the {part_in_words(name)}"
            yield Aspect(f"spring/{_part(name)}", words, stiffness)
    for name, motor in body.exoskeletons.items():
        if motor != Exoskeleton():
            peak_nm = max(-motor.min_nm, motor.max_nm)
            words = f"an exoskeleton of {peak_nm:g} N·m at the {part_in_words(name)}"
            yield Aspect(f"exoskeleton/{_part(name)}", words, peak_nm)
    for name, cuff in body.cuffs.items():
        if cuff.stiffness_nm_per_rad is not None:
            yield Aspect(f"cuff/{_part(name)}", f"a soft cuff at the {part_in_words(name)}")
    for name, joint in body.joints.items():
        if joint.is_limit:
            kind = "limit" if joint.locked_deg is None else "lock"
            yield Aspect(f"{kind}/{_part(name)}", f"a {kind} on the {part_in_words(name)}")
    if body.arms != "swinging":
        yield Aspect(f"arms/{body.arms}", f"{body.arms} arms")
    if body.spring_between_feet != SpringBetweenFeet():
        yield Aspect("spring between the feet", "a spring between the feet")


def _part(name: str) -> str:
    return stem(name.lower())


def _listed(items: list[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last
