"""A body with its edits as a MuJoCo model, which has a motor at each joint and no muscles."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from gaitprior.analysis.size import leg_length_m
from gaitprior.base.errors import InputError
from gaitprior.body.contact import DRY_FRICTION
from gaitprior.body.devices import BAND, FEET, joint_angles
from gaitprior.body.edited import EditedBody
from gaitprior.body.model import GROUND, Segment, stem
from gaitprior.body.skeleton import JOINT_STIFFNESS_NM_PER_RAD
from gaitprior.control.hinges import Link, links
from gaitprior.control.strength import TORQUE_NM_PER_KG, torque_limits_nm

# From our axes (forward, up, right) to those of MuJoCo's world (forward, left, up)
TO_WORLD = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])
_SPHERE_LOAD_BW = 1 / 3  # under which MuJoCo's linear contact sinks as deep as ours
_IMPEDANCE = 0.1  # so low that a contact is a plain spring and damper
_GRIP = 10  # MuJoCo's impratio, which keeps a planted foot from creeping
_STEP_S = 0.002
_NEVER_RAD = 100.0
_LEAST_RANGE = 1e-6  # MuJoCo refuses an empty one


@dataclass(frozen=True, eq=False)
class Humanoid:
    """Its joints have the names, signs and zeros of the body's coordinates.

    Attributes:
        body: The model and its edits.
        welded_rad: Where to weld the angles that get no motor. By default, at their defaults.
        chosen: Values in place of the body's `parameters`, for its devices' `free` keys.
    """

    body: EditedBody
    welded_rad: Mapping[str, float] = field(default_factory=dict)
    chosen: Mapping[str, float] = field(default_factory=dict)

    @cached_property
    def coordinates(self) -> list[str]:
        """In the order of MuJoCo's `qpos` and `qvel`. Those of the root come first."""
        return [self.compiled.joint(i).name for i in range(self.compiled.njnt)]

    @cached_property
    def joints(self) -> list[str]:
        """The coordinates that have a motor, in the order of MuJoCo's `ctrl`."""
        return [self.compiled.actuator(i).name for i in range(self.compiled.nu)]

    @cached_property
    def leg_m(self) -> float:
        return leg_length_m(self.body.model)

    @property
    def unit_s(self) -> float:
        """The unit of time in which bodies of all sizes move alike."""
        return (self.leg_m / self.body.model.gravity_mps2) ** 0.5

    @cached_property
    def compiled(self) -> mujoco.MjModel:
        return self.compile(self.tree())

    def compile(self, tree: Element) -> mujoco.MjModel:
        try:
            return mujoco.MjModel.from_xml_string(tostring(tree, encoding="unicode"))
        except ValueError as error:
            raise InputError(f"{self.body.model.name}: MuJoCo cannot build it: {error}") from None

    def xml(self, pose: np.ndarray, velocity: np.ndarray) -> str:
        """The model on a level floor, with these `qpos` and `qvel` as its keyframe."""
        tree = self.tree()
        _add(_add(tree, "keyframe"), "key", name="start", qpos=pose, qvel=velocity)
        indent(tree)
        return tostring(tree, encoding="unicode") + "\n"

    def tree(self, *, tiled: bool = False) -> Element:
        """The MJCF. If `tiled`, each contact sphere has a movable plane in place of the floor."""
        model, slope_rad = self.body.model, self.body.slope_rad
        tree = Element("mujoco", model=model.name)
        _add(tree, "compiler", angle="radian", inertiafromgeom="false")
        gravity = -model.gravity_mps2 * np.array([np.sin(slope_rad), 0, np.cos(slope_rad)])
        friction = {"cone": "elliptic", "impratio": _GRIP}
        _add(tree, "option", gravity=gravity, timestep=_STEP_S, integrator="discrete", **friction)
        _add(_add(tree, "default"), "geom", contype=0, conaffinity=0, rgba=(0.75, 0.78, 0.82, 1))
        bodies = {GROUND: _add(tree, "worldbody")}
        for segment in model.segments:
            bodies[segment.name] = self._add_segment(bodies[segment.parent], segment)
        for i, sphere in enumerate(self.body.spheres):
            place = {"pos": sphere.centre_m, "size": sphere.radius_m}
            _add(bodies[sphere.segment], "geom", name=f"sphere{i}", **place)
        self._add_devices(tree, bodies)
        motors = _add(tree, "actuator")
        names = [joint.attrib["name"] for joint in bodies[GROUND].iter("joint")]
        driven = [name for name in names if name not in model.root_coordinates]
        for name, (low_nm, high_nm) in torque_limits_nm(self.body, driven).items():
            limits_nm = low_nm, max(high_nm, low_nm + _LEAST_RANGE)
            _add(motors, "motor", name=name, joint=name, forcerange=limits_nm)
        self._add_ground(tree, bodies[GROUND], tiled)
        return tree

    @cached_property
    def _rest(self) -> dict[str, float]:
        """The pose that the file is written in."""
        model = self.body.model
        rest = {n: self.welded_rad.get(n, c.default) for n, c in model.coordinate.items()}
        rest |= {n: model.coordinate[n].default for n in model.root_translations}
        return rest | {n: 0.0 for n in self._free if n not in model.root_translations}

    @cached_property
    def _free(self) -> list[str]:
        model = self.body.model
        driven = [name for name in joint_angles(model) if stem(name) in TORQUE_NM_PER_KG]
        return [*dict.fromkeys(model.root_coordinates), *driven]

    @cached_property
    def _links(self) -> dict[str, Link]:
        return links(self.body.model, self._rest, self._free)

    def _add_segment(self, parent: Element, segment: Segment) -> Element:
        pose, hinges = self._links[segment.name]
        frame = TO_WORLD @ pose[:3] if segment.parent == GROUND else pose[:3]
        turn = Rotation.from_matrix(frame[:, :3]).as_quat(scalar_first=True)
        body = _add(parent, "body", name=segment.name, pos=frame[:, 3], quat=turn)
        if segment.parent != GROUND and np.linalg.norm(frame[:, 3]) > 0.1 * self.leg_m:
            bone = {"fromto": (0, 0, 0, *frame[:, 3]), "size": 0.04 * self.leg_m}
            _add(parent, "geom", type="capsule", **bone)
        self._add_inertia(body, segment)
        for coordinate, axis, anchor_m in hinges:
            name, kind = coordinate.name, "hinge" if coordinate.kind == "rotation" else "slide"
            place = {"axis": axis, "pos": anchor_m, "ref": self._rest[name]}
            passive = {} if segment.parent == GROUND else self._passive(name)
            _add(body, "joint", name=name, type=kind, **place, **passive)
        return body

    def _add_inertia(self, body: Element, segment: Segment) -> None:
        """With the loads that it carries."""
        loads = [load for load in self.body.loads if load.segment == segment.name]
        masses_kg = np.array([segment.mass_kg, *(load.mass_kg for load in loads)])
        if not masses_kg.any():
            return
        places_m = np.array([segment.mass_centre_m, *(load.place_m for load in loads)])
        centre_m = np.average(places_m, axis=0, weights=masses_kg)
        spread = (masses_kg * (places_m - centre_m).T) @ (places_m - centre_m)
        inertia = segment.inertia_kgm2 + np.trace(spread) * np.eye(3) - spread
        moments, axes = np.linalg.eigh(inertia)
        moments[2] = min(moments[2], (1 - 1e-9) * moments[:2].sum())  # as in any real body
        turn = Rotation.from_matrix(axes * np.linalg.det(axes)).as_quat(scalar_first=True)
        principal = {"diaginertia": moments.clip(min=0), "quat": turn}
        _add(body, "inertial", mass=masses_kg.sum(), pos=centre_m, **principal)

    def _passive(self, name: str) -> dict[str, Any]:
        coordinate = self.body.model.coordinate[name]
        stiffness = JOINT_STIFFNESS_NM_PER_RAD + self.body.joint_stiffness_nm_per_rad.get(name, 0)
        low, high = self.body.devices.ranges_rad.get(name, coordinate.range)
        return {
            "stiffness": stiffness,
            "springref": coordinate.default * JOINT_STIFFNESS_NM_PER_RAD / stiffness,
            "damping": self.body.joint_damping_nms_per_rad[name],
            "range": (low, max(high, low + _LEAST_RANGE)),
        }

    def _add_devices(self, tree: Element, bodies: Mapping[str, Element]) -> None:
        """As tendons. MuJoCo would damp a slack one too, so those that go slack are not damped."""
        devices, tendons = self.body.devices, _add(tree, "tendon")
        numbers = {**self.body.parameters, **self.chosen}
        for i, (name, direction, clutch, *_) in enumerate(devices.springs):
            if clutch != "none":
                raise InputError(f"body.springs: {name}: a MuJoCo model cannot hold a clutch")
            if name in self._free:
                neutral = numbers[f"spring/{i}/neutral_rad"]
                spring = {
                    "stiffness": numbers[f"spring/{i}/stiffness_nm_per_rad"],
                    "damping": 0 if direction else numbers[f"spring/{i}/damping_nms_per_rad"],
                    "springlength": sorted((neutral, neutral - direction * _NEVER_RAD)),
                }
                _add(
                    _add(tendons, "fixed", name=f"spring{i}", **spring), "joint", joint=name, coef=1
                )
        if devices.band:
            slack_m = 0, numbers[f"{BAND}/slack_length_m"]
            stiffness = numbers[f"{BAND}/stiffness_n_per_m"]
            band = _add(tendons, "spatial", name=BAND, stiffness=stiffness, springlength=slack_m)
            for segment in self.body.model.segments:
                if segment.name in FEET:
                    _add(bodies[segment.name], "site", name=segment.name, pos=segment.mass_centre_m)
                    _add(band, "site", site=segment.name)

    def _add_ground(self, tree: Element, world: Element, tiled: bool) -> None:
        plane, pairs = {"type": "plane", "size": (0, 0, 1)}, _add(tree, "contact")
        if tiled:  # hundreds of these are simulated at once
            _add(tree, "size", memory="512K")
        else:
            _add(world, "geom", name="floor", rgba=(0.5, 0.55, 0.6, 1), **plane)
            _add(world, "light", pos=(0, 0, 4), dir=(0, 0, -1), directional="true")
        for i in range(len(self.body.spheres)):
            if tiled:
                _add(_add(world, "body", mocap="true"), "geom", name=f"tile{i}", **plane)
            geoms = {"geom1": f"tile{i}" if tiled else "floor", "geom2": f"sphere{i}"}
            soft = {"solimp": (_IMPEDANCE, _IMPEDANCE, 0.001), "solref": (-1, 0)}
            friction = DRY_FRICTION, DRY_FRICTION, 0, 0, 0
            _add(pairs, "pair", name=f"sphere{i}", friction=friction, **geoms, **soft)
        model = self.compile(tree)
        solref = self.matched_solref(model)
        for pair in pairs:
            pair.set("solref", _text(solref[model.pair(pair.attrib["name"]).id]))

    def matched_solref(self, model: mujoco.MjModel) -> np.ndarray:
        """The `pair_solref` at which a model of this body, upright, has the body's own contact.

        MuJoCo takes stiffness per unit of the mass that a contact meets, so this measures that.
        """
        data = mujoco.MjData(model)
        data.joint(self.body.model.root_translation(1)).qpos = 0  # so that every sphere touches
        mujoco.mj_inverse(model, data)
        solref, load_n = model.pair_solref.copy(), _SPHERE_LOAD_BW * self.body.model.weight_n
        for i, sphere in enumerate(self.body.spheres):
            ground, pair = self.body.grounds[sphere.side], model.pair(f"sphere{i}").id
            contact = next(c for c in data.contact if model.geom(f"sphere{i}").id in c.geom)
            stiffness_n_per_m = -data.efc_force[contact.efc_address] / contact.dist
            depth_m = (load_n / ground.stiffness_n_per_m15) ** (2 / 3)
            wanted = load_n * np.array([1 / depth_m, 1.5 * ground.damping_s_per_m])
            solref[pair] = solref[pair, 0] * wanted / stiffness_n_per_m
        return solref


def _add(parent: Element, tag: str, **attributes: Any) -> Element:
    """A new child, whose attributes may be text, numbers or sequences of numbers."""
    return SubElement(parent, tag, {key: _text(value) for key, value in attributes.items()})


def _text(value: Any) -> str:
    return value if isinstance(value, str) else " ".join(f"{v:z.12g}" for v in np.ravel(value))
