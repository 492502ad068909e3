"""Which parts of a body a scenario edits."""

from typing import Any

from gaitprior.body.edits import Body, Shoes
from gaitprior.body.model import stem
from gaitprior.ocp.solution import Solution
from gaitprior.scenario import Scenario

_UNNAMED_EDITS = {key: getattr(Body(), key) for key in ("arms", "spring_between_feet")}


def edited_parts(scenario: Scenario) -> list[str]:
    """Such as `soleus_r (muscles)`."""
    parts = [f"{name} ({key})" for key, edits in _edits(scenario).items() for name in edits]
    parts += [key for key, usual in _UNNAMED_EDITS.items() if getattr(scenario.body, key) != usual]
    return parts + (["shoes"] if scenario.contact.shoes != Shoes() else [])


def without_edits(scenario: Scenario) -> Scenario:
    """The same task and whole-body settings, with no edit of a named part."""
    body = scenario.body.model_copy(update={key: {} for key in _edits(scenario)} | _UNNAMED_EDITS)
    contact = scenario.contact.model_copy(update={"shoes": Shoes()})
    return scenario.model_copy(update={"body": body, "contact": contact})


def edited_muscles(solution: Solution) -> list[str]:
    """Those that the model has strongest come first."""
    if not solution.scenario.body.muscles:
        return []
    own, usual = solution.body.muscles, without_edits(solution.scenario).edited(solution.model)
    by_strength = sorted(solution.model.muscles, key=lambda muscle: -muscle.max_force_n)
    nerves = {*solution.body.activation_caps, *solution.body.reflexes}
    return [m.name for m in by_strength if m.name in nerves or own[m.name] != usual.muscles[m.name]]


def edited_joints(solution: Solution) -> list[str]:
    """The angles that an edit names or locks, that an edited muscle spans, and that move a load."""
    model, muscles = solution.model, edited_muscles(solution)
    named = {name.lower() for edits in _edits(solution.scenario).values() for name in edits}
    paths = {muscle.name: muscle.path.coordinates for muscle in model.muscles}
    loaded = {load.segment for load in solution.body.loads}
    found = [
        *(name for name in model.coordinate if named & {name.lower(), stem(name).lower()}),
        *solution.body.devices.ranges_rad,
        *(name for muscle in muscles for name in paths[muscle]),
        *(move.coordinate for s in model.segments if s.name in loaded for move in s.joint),
    ]
    return [n for n in dict.fromkeys(found) if n and model.coordinate[n].kind == "rotation"]


def _edits(scenario: Scenario) -> dict[str, dict[str, Any]]:
    return {k: v for k, v in scenario.body if isinstance(v, dict) and k != "own_muscles"}
