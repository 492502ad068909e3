"""The parts of an OpenSim model, wherever in its tree of components they sit."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import opensim

from gaitprior.body.model import GROUND

_SETS = ("bodyset", "jointset", "constraintset", "forceset", "markerset")


def parts(model: opensim.Model, kind: Any) -> list[Any]:
    """All components of one class. Those in the model's Sets, which may be only some, are first."""
    found = filter(None, map(kind.safeDownCast, model.getComponentsList()))
    return sorted(found, key=lambda part: _path(part)[0] not in _SETS)


def named(model: opensim.Model, kind: Any) -> dict[str, Any]:
    """The parts of one class by name. Namesakes outside its Set go by their paths."""
    found = parts(model, kind)
    uses = Counter(part.getName() for part in found)
    by_name = {}
    for part in found:
        name, path = part.getName(), _path(part)
        is_in_set = len(path) == 2 and path[0] in _SETS
        if uses[name] > 1 and not is_in_set:
            name = "_".join(path) if len(path) > 1 else f"{model.getName()}_{name}"
        by_name[name] = part
    return by_name


def _path(part: Any) -> list[str]:
    return part.getAbsolutePathString().split("/")[1:]


class Link(NamedTuple):
    """A joint as seen from the ground. OpenSim lets its child be the nearer of its two frames."""

    joint: Any
    inner: str
    outer: str
    is_reversed: bool

    @property
    def outer_frame(self) -> Any:
        return self.joint.getParentFrame() if self.is_reversed else self.joint.getChildFrame()


class Tree:
    """The bodies by name, and the `links` that reach each one, parents first."""

    def __init__(self, model: opensim.Model) -> None:
        self.bodies = named(model, opensim.Body)
        self._names = {body.getAbsolutePathString(): name for name, body in self.bodies.items()}
        self.closing_loops = parts(model, opensim.Joint)  # until the walk has taken the others
        self.links = list(self._walk(GROUND, {GROUND}))

    def segment_of(self, frame: Any) -> str:
        base = frame.findBaseFrame()
        if opensim.Ground.safeDownCast(base):
            return GROUND
        return self._names[base.getAbsolutePathString()]

    def _walk(self, inner: str, reached: set[str]) -> Iterator[Link]:
        links = []
        for joint in list(self.closing_loops):
            parent, child = map(self.segment_of, (joint.getParentFrame(), joint.getChildFrame()))
            outer = {parent: child, child: parent}.get(inner)
            if outer and outer not in reached:
                reached.add(outer)
                self.closing_loops.remove(joint)
                links.append(Link(joint, inner, outer, is_reversed=outer == parent))
        for link in links:
            yield link
            yield from self._walk(link.outer, reached)
