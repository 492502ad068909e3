"""What a scenario straps to a body, or holds still, as plain numbers in SI units."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, Self

import numpy as np

from gaitprior.base.channels import ARM_ANGLES
from gaitprior.base.errors import InputError
from gaitprior.body import edits
from gaitprior.body.edits import FREE, Body, Cuff, Exoskeleton, Joint, by_part, side_of
from gaitprior.body.model import Model, stem

STOP_STIFFNESS_NM_PER_RAD = 3000.0  # a peak moment of walking passes a stop by about 2°
FEET = "calcn_r", "calcn_l"
BAND = "spring_between_feet"
_DIRECTIONS = {"both_ways": 0, "above": 1, "below": -1}


class JointSpring(NamedTuple):
    coordinate: str
    direction: int  # of the deflections that it resists; 0 is both
    clutch: str
    stiffness_nm_per_rad: float
    neutral_rad: float
    damping_nms_per_rad: float = 0.0
    is_stop: bool = False  # it acts on the joint itself, and through no cuff


class Band(NamedTuple):
    """A spring between the mass centres of the `FEET`."""

    stiffness_n_per_m: float
    slack_length_m: float
    damping_ns_per_m: float


class Choice(NamedTuple):
    """How a solve varies a key that is `free`. All but `field` are in that field's unit."""

    field: str  # of a `JointSpring` or a `Band`
    start: float
    step: float  # a change that matters
    lowest: float
    highest: float
    per_given: float = 1.0  # one of the key's own unit


CHOICES = {
    "stiffness_nm_per_rad": Choice(
        "stiffness_nm_per_rad", 100, 100, 0, edits.MAX_SPRING_NM_PER_RAD
    ),
    "neutral_deg": Choice("neutral_rad", 0, 0.2, -np.pi, np.pi, per_given=np.pi / 180),
    "damping_nms_per_rad": Choice("damping_nms_per_rad", 1, 2, 0, edits.MAX_DAMPING_NMS_PER_RAD),
    "stiffness_n_per_m": Choice("stiffness_n_per_m", 100, 100, 0, edits.MAX_SPRING_N_PER_M),
    "slack_length_m": Choice("slack_length_m", 0.25, 0.2, 0, edits.MAX_SLACK_LENGTH_M),
    "damping_ns_per_m": Choice("damping_ns_per_m", 2, 5, 0, edits.MAX_DAMPING_NS_PER_M),
}


def choice_of(key: str) -> Choice:
    """For a key's whole path, such as `body.springs.ankle_angle.neutral_deg`."""
    return CHOICES[key.rpartition(".")[2]]


class Devices(NamedTuple):
    springs: tuple[JointSpring, ...]  # the scenario's, and then the stops that limit a range
    band: Band | None
    motors: Mapping[str, Exoskeleton]  # by coordinate
    cuffs: Mapping[str, Cuff]  # the soft ones, by coordinate
    ranges_rad: Mapping[str, tuple[float, float]]  # in place of a coordinate's own
    braced: tuple[str, ...]  # locked by a device, whose moment is whatever that takes
    free: Mapping[str, tuple[str, ...]]  # the parameters that each `free` key stands for

    @classmethod
    def of(cls, model: Model, body: Body) -> Self:
        """Raises `InputError` for an edit of a part that the model lacks, or that cannot be met."""
        angles = joint_angles(model)
        springs: list[JointSpring] = []
        free: dict[str, tuple[str, ...]] = defaultdict(tuple)
        for key, spring in body.springs.items():
            for name, _ in by_part({key: spring}, angles, key="body.springs", what="joint angle"):
                if spring.clutch != "none" and not side_of(name):
                    raise InputError(f"body.springs.{key}.clutch: {name} has no foot of its own")
                for path, field in _free_keys(f"body.springs.{key}", spring):
                    free[path] += (f"spring/{len(springs)}/{field}",)
                direction = _DIRECTIONS[spring.acts]
                springs.append(JointSpring(name, direction, spring.clutch, **_numbers(spring)))
        for path, field in _free_keys(f"body.{BAND}", body.spring_between_feet):
            free[path] = (f"{BAND}/{field}",)

        limits = _limits(model, body)
        by_device = [(name, joint) for name, joint in limits if joint.held_by == "device"]
        braced = [name for name, joint in by_device if joint.locked_deg is not None]
        motors = _motors(angles, body)
        return cls(
            springs=(*springs, *(stop for limit in by_device for stop in _stops(*limit))),
            band=_band(model, body),
            motors=motors,
            cuffs=_cuffs(angles, body, worn={*motors, *(s.coordinate for s in springs)}),
            ranges_rad=_ranges_rad(model, limits),
            braced=tuple(dict.fromkeys(braced)),
            free=dict(free),
        )

    def parameters(self) -> Iterator[tuple[str, float]]:
        for i, spring in enumerate(self.springs):
            for field in "stiffness_nm_per_rad", "neutral_rad", "damping_nms_per_rad":
                yield f"spring/{i}/{field}", getattr(spring, field)
        for name, cuff in self.cuffs.items():
            yield from ((f"cuff/{name}/{field}", value) for field, value in cuff)
        if self.band:
            yield from ((f"{BAND}/{field}", value) for field, value in self.band._asdict().items())

    @property
    def form(self) -> object:
        """What their equations depend on, but for the `parameters`."""
        springs = [(s.coordinate, s.direction, s.clutch, s.is_stop) for s in self.springs]
        return springs, bool(self.band), [*self.motors], [*self.cuffs], self.braced


def joint_angles(model: Model) -> list[str]:
    angles = (c.name for c in model.coordinates if c.kind == "rotation")
    return [name for name in angles if name not in model.root_coordinates]


def _numbers(device: edits.Spring | edits.SpringBetweenFeet) -> dict[str, Any]:
    given = ((CHOICES[key], value) for key, value in device if key in CHOICES)
    return {c.field: c.start if value == FREE else value * c.per_given for c, value in given}


def _free_keys(
    path: str, device: edits.Spring | edits.SpringBetweenFeet
) -> Iterator[tuple[str, str]]:
    return ((f"{path}.{key}", CHOICES[key].field) for key, value in device if value == FREE)


def _band(model: Model, body: Body) -> Band | None:
    if body.spring_between_feet == edits.SpringBetweenFeet():
        return None
    if {*FEET} - {segment.name for segment in model.segments}:
        raise InputError(f"body.{BAND}: the model lacks the segments {' and '.join(FEET)}")
    return Band(**_numbers(body.spring_between_feet))


def _motors(angles: list[str], body: Body) -> dict[str, Exoskeleton]:
    """Motors on the same coordinate add up, if only their torques are limited."""
    motors: dict[str, Exoskeleton] = {}
    named = by_part(body.exoskeletons, angles, key="body.exoskeletons", what="joint angle")
    for name, motor in named:
        both = [m for m in (motors.get(name), motor) if m and m.min_nm < m.max_nm]
        if len(both) < 2:
            motors[name] = both[0] if both else Exoskeleton()
        elif any(m != Exoskeleton(min_nm=m.min_nm, max_nm=m.max_nm) for m in both):
            raise InputError(
                f"body.exoskeletons: two motors act on {name}; only one may, if it has a limit on "
                "power or rate, or a mean"
            )
        else:
            total = {key: sum(getattr(m, key) for m in both) for key in ("min_nm", "max_nm")}
            motors[name] = motor.model_copy(update=total)
    return motors


def _cuffs(angles: list[str], body: Body, worn: set[str]) -> dict[str, Cuff]:
    """That of one side goes before that of both."""
    cuffs: dict[str, Cuff] = {}
    for key, cuff in sorted(body.cuffs.items(), key=lambda item: side_of(item[0])):
        named = [n for n, _ in by_part({key: cuff}, angles, key="body.cuffs", what="joint angle")]
        if cuff != Cuff() and worn.isdisjoint(named):
            raise InputError(f"body.cuffs.{key}: no spring or exoskeleton acts on that angle")
        cuffs |= dict.fromkeys(named, cuff)
    return {name: cuff for name, cuff in cuffs.items() if name in worn and cuff != Cuff()}


def _limits(model: Model, body: Body) -> list[tuple[str, Joint]]:
    """Those of `joints`, and the arms'."""
    angles = joint_angles(model)
    named = by_part(body.joints, angles, key="body.joints", what="joint angle")
    limits = [(name, joint) for name, joint in named if joint.is_limit]
    if body.arms == "swinging":
        return limits
    if not (arms := [name for name in angles if stem(name) in ARM_ANGLES]):
        raise InputError(f"body.arms: the model has none of the angles {', '.join(ARM_ANGLES)}")
    lock = Joint(held_by="device" if body.arms == "bound" else "person")
    return limits + [
        (name, lock.model_copy(update={"locked_deg": np.degrees(model.coordinate[name].default)}))
        for name in arms
        if name not in dict(limits)
    ]


def _stops(name: str, joint: Joint) -> Iterator[JointSpring]:
    for direction, limit_deg in (-1, joint.min_deg), (1, joint.max_deg):
        if limit_deg is not None:
            stiffness, limit_rad = STOP_STIFFNESS_NM_PER_RAD, np.radians(limit_deg)
            yield JointSpring(name, direction, "none", stiffness, limit_rad, is_stop=True)


def _ranges_rad(model: Model, limits: list[tuple[str, Joint]]) -> dict[str, tuple[float, float]]:
    """A stop gives a little, so only a lock, or a limit that the person keeps, is a bound."""
    allowed: dict[str, tuple[float, float]] = {}
    bounds: dict[str, tuple[float, float]] = {}
    for name, joint in limits:
        own, asked = model.coordinate[name].range, np.radians(joint.range_deg)
        low, high = allowed.get(name, own)
        allowed[name] = max(low, asked[0]), min(high, asked[1])
        if allowed[name][0] > allowed[name][1]:
            raise InputError(
                f"body.joints: the limit leaves {name} no angle; without it, that can be from "
                f"{np.degrees(low):.4g} to {np.degrees(high):.4g}°"
            )
        if joint.held_by == "person" or joint.locked_deg is not None:
            low, high = bounds.get(name, own)
            bounds[name] = max(low, asked[0]), min(high, asked[1])
    return bounds
