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


def edited_muscles(solution: Solution) -> list[str]:
    """Those that the model has strongest come first."""
    if not solution.scenario.body.muscles:
        return []
    body = solution.scenario.body.model_copy(update={"muscles": {}})
    usual = solution.scenario.model_copy(update={"body": body}).edited(solution.model)
    own = solution.body.muscles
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
