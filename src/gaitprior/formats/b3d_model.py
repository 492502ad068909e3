"""What a .b3d file's OpenSim model says about the columns of its frames."""

from collections import defaultdict
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

_PATELLAS = ("patella_r", "patella_l")  # the format leaves them out


def moved_markers(osim: bytes) -> dict[str, set[str]]:
    """The coordinates in nimblephysics' order, each with the markers that it moves."""
    model = ElementTree.fromstring(osim.replace(b"::", b"_"))  # OpenSim's `::` in tags is not XML
    markers, children = defaultdict(set), defaultdict(list)
    for marker in model.iter("Marker"):
        markers[_body(marker, "socket_parent_frame", "body")].add(marker.get("name", ""))
    # Before OpenSim 4, a body holds its own joint
    old = [(j, body.get("name")) for body in model.iter("Body") for j in body.findall("Joint/*")]
    new = [(j, _body(j, "socket_child_frame")) for j in model.iterfind(".//JointSet/objects/*")]
    for joint, child in old + new:
        children[_body(joint, "socket_parent_frame", "parent_body")].append((joint, child))

    def descend(joint: Element, child: str | None) -> list[tuple[Element, set[str]]]:
        """A joint and those beyond it, depth first."""
        below = [found for pair in children.pop(child, []) for found in descend(*pair)]
        own = markers[child].union(*(moved for _, moved in below))
        return [] if child in _PATELLAS else [(joint, own), *below]

    # Of several trees on the ground, nimblephysics keeps the largest
    roots = [pair for body in children.keys() - dict(old + new).values() for pair in children[body]]
    trees = [descend(*pair) for pair in roots] or [[(model, set())]]
    tree = max(trees, key=len)
    if old:  # it builds such a model in the file's order
        tree.sort(key=lambda found: list(dict(old)).index(found[0]))
    named = ((c.get("name", ""), moved) for joint, moved in tree for c in joint.iter("Coordinate"))
    return {name: moved for name, moved in named if not name.endswith("_beta")}


def _body(owner: Element, *tags: str) -> str | None:
    """The body that one of the tags names, by its path or by way of one of the owner's frames."""
    texts = (e.text or "" for e in owner if e.tag.removesuffix("_connectee_name") in tags)
    name = next(texts, "").strip().rpartition("/")[2]
    frames = {frame.get("name"): frame for frame in owner.findall("frames/*")}
    return _body(frames[name], "socket_parent") if name in frames else name
