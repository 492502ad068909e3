"""A model with a scenario's edits applied: the one body that every equation reads."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import NamedTuple, Self

import numpy as np

from gaitprior.base.channels import SIDES
from gaitprior.base.errors import InputError
from gaitprior.base.settings import unknown
from gaitprior.body import typical
from gaitprior.body.anatomy import MUSCLE_GROUPS, SUBTALAR, TOES, muscles_named, shod
from gaitprior.body.contact import Ground
from gaitprior.body.devices import Devices, choice_of, joint_angles
from gaitprior.body.edits import Body, Contact, MuscleChange, by_part, side_of
from gaitprior.body.model import Model, Sphere, Vector, stem
from gaitprior.body.muscle import Properties
from gaitprior.body.skeleton import numbered, segment_parameters

SLOPE = "slope_rad"
LEVER_M = 0.1  # residual forces are in body weights, and moments in body weights times this
_LEAST_MASS = 1e-6  # as a factor. The energy models round their kinks in proportion to the mass


class PointMass(NamedTuple):
    segment: str
    mass_kg: float
    place_m: Vector  # in the segment's frame


class Reflex(NamedTuple):
    gain_s: float
    threshold_per_s: float


class Unknown(NamedTuple):
    """A number u for the solve to choose. It adds u·`unit` to each of some parameters.

    Without a `unit`, u is a share of each one's own value: −0.5 halves them all.
    """

    parameters: tuple[str, ...]
    lower: float = -np.inf
    upper: float = np.inf
    unit: float | None = None


@dataclass(frozen=True, eq=False)
class EditedBody:
    """Plain numbers, in SI units. `parameters` lists those that an unknown can change."""

    model: Model  # as it was given
    muscles: Mapping[str, Properties]
    spheres: tuple[Sphere, ...]
    grounds: Mapping[str, Ground]  # under each side, through its shoe
    joint_stiffness_nm_per_rad: Mapping[str, float]  # on top of the passive moment
    joint_damping_nms_per_rad: Mapping[str, float]
    loads: tuple[PointMass, ...]
    devices: Devices
    activation_caps: Mapping[str, float]  # of the muscles that have their own
    reflexes: Mapping[str, Reflex]  # of the spastic muscles
    max_activation: float
    slope_rad: float
    energy_model: str
    basal_w_per_kg: float
    unknowns: Mapping[str, Unknown] = field(default_factory=dict)

    @classmethod
    def of(
        cls, model: Model, body: Body, contact: Contact, slope_rad: float, energy_model: str
    ) -> Self:
        """Raises `InputError` for an edit of a part that the model lacks."""
        stiffness = {
            SUBTALAR: body.subtalar_stiffness_nm_per_rad,
            TOES: body.toe_stiffness_nm_per_rad,
        }
        devices, caps = Devices.of(model, body), _activation_caps(model, body)
        return cls(
            model=model,
            muscles=_muscles(model, body),
            spheres=tuple(shod(model.spheres, contact.toe_reach, contact.heel_drop_m)),
            grounds={side: ground_under(side, contact) for side in SIDES},
            joint_stiffness_nm_per_rad={
                n: stiffness[stem(n)] for n in joint_angles(model) if stem(n) in stiffness
            },
            joint_damping_nms_per_rad=_dampings(model, body),
            loads=tuple(_loads(model, body)),
            devices=devices,
            activation_caps=caps,
            reflexes={n: r for n, r in _reflexes(model, body).items() if caps.get(n) != 0},
            max_activation=body.max_activation,
            slope_rad=slope_rad,
            energy_model=energy_model,
            basal_w_per_kg=body.basal_w_per_kg or typical.basal_w_per_kg(model),
            unknowns={key: _unknown(key, names) for key, names in devices.free.items()},
        )

    @cached_property
    def parameters(self) -> dict[str, float]:
        """By names such as `soleus_r/max_force_n`, `femur_l/mass_kg` and `spring/0/neutral_rad`."""
        return dict(self._parameters())

    def _parameters(self) -> Iterator[tuple[str, float]]:
        yield SLOPE, self.slope_rad
        for segment in self.model.segments:
            yield from segment_parameters(segment)
        for muscle in self.model.muscles:
            yield from _fields(muscle.name, self.muscles[muscle.name])
            yield from numbered(f"{muscle.name}/path_m", muscle.path.coefficients_m)
        for marker in self.model.markers:
            yield from numbered(f"{marker.name}/location_m", marker.location_m)
        for i, sphere in enumerate(self.spheres):
            yield f"sphere/{i}/radius_m", sphere.radius_m
            yield from numbered(f"sphere/{i}/centre_m", sphere.centre_m)
        for side, ground in self.grounds.items():
            yield from _fields(f"ground_{side}", ground)
        for name, stiffness in self.joint_stiffness_nm_per_rad.items():
            yield f"{name}/stiffness_nm_per_rad", stiffness
        for name, damping in self.joint_damping_nms_per_rad.items():
            yield f"{name}/damping_nms_per_rad", damping
        for i, load in enumerate(self.loads):
            yield f"load/{i}/mass_kg", load.mass_kg
            yield from numbered(f"load/{i}/place_m", load.place_m)
        yield from self.devices.parameters()

    @property
    def carried_mass_kg(self) -> float:
        """With the loads."""
        return self.model.mass_kg + sum(load.mass_kg for load in self.loads)

    def activation_cap(self, muscle: str) -> float:
        return self.activation_caps.get(muscle, self.max_activation)

    def with_unknowns(self, **unknowns: Unknown) -> Self:
        """A solve of the result has a variable `unknown/NAME` for each, which starts at 0."""
        for name in (name for each in unknowns.values() for name in each.parameters):
            if name not in self.parameters:
                raise InputError(unknown("parameter", name, self.parameters))
        return replace(self, unknowns={**self.unknowns, **unknowns})

    @cached_property
    def numbers(self) -> dict[str, float]:
        """The `parameters`, how each grows with each unknown, and the units of the equations."""
        model, numbers = self.model, dict(self.parameters)
        for name, chosen in self.unknowns.items():
            # A family's members read one field each, so only the same field needs a gain of 0.
            fields = tuple({parameter.partition("/")[2] for parameter in chosen.parameters})
            numbers |= {f"gain/{name}/{p}": 0.0 for p in self.parameters if p.endswith(fields)}
            for parameter in chosen.parameters:
                gain = self.parameters[parameter] if chosen.unit is None else chosen.unit
                numbers[f"gain/{name}/{parameter}"] = gain
        weight_n = model.weight_n
        for c in model.coordinates:
            numbers[f"unit/{c.name}"] = weight_n * (LEVER_M if c.kind == "rotation" else 1.0)
        return numbers | {
            "weight_n": weight_n,
            "mass_kg": model.mass_kg,
            "max_activation": self.max_activation,
        }

    @cached_property
    def form(self) -> str:
        """All else. Bodies of one form have the same equations, but for their `numbers`."""
        return repr(
            (
                self.model.model_dump_json(exclude={"markers", "spheres"}),
                [(sphere.segment, sphere.side) for sphere in self.spheres],
                [load.segment for load in self.loads],
                self.devices.form,
                {name: chosen.parameters for name, chosen in self.unknowns.items()},
                ([*self.joint_stiffness_nm_per_rad], self.energy_model),
            )
        )

    def without_muscles(self) -> Self:
        """The skeleton, with a torque at every joint."""
        model = self.model.model_copy(update={"muscles": ()})
        return replace(self, model=model, muscles={}, activation_caps={}, reflexes={})


def ground_under(side: str, contact: Contact) -> Ground:
    values = {name: getattr(contact, name) for name in Ground._fields}
    for shoe in contact.shoes.worn(side):
        values["stiffness_n_per_m15"] *= shoe.stiffness
        values["damping_s_per_m"] *= shoe.damping
    return Ground(**values)


def _unknown(key: str, parameters: tuple[str, ...]) -> Unknown:
    """For a key that is `free`."""
    _, start, step, lowest, highest, _ = choice_of(key)
    return Unknown(parameters, (lowest - start) / step, (highest - start) / step, step)


def _fields(name: str, values: Properties | Ground) -> Iterator[tuple[str, float]]:
    return ((f"{name}/{key}", value) for key, value in values._asdict().items())


def _dampings(model: Model, body: Body) -> dict[str, float]:
    given = body.joint_damping_nms_per_rad
    return {
        name: typical.joint_damping_nms_per_rad(model, name) if given is None else given
        for name in model.coordinate
        if name not in model.root_coordinates
    }


def _muscles(model: Model, body: Body) -> dict[str, Properties]:
    """Changes that name the same muscle multiply."""
    usual = partial(
        Properties.of,
        strength=body.strength or typical.strength(model),
        mass=body.muscle_mass or typical.muscle_mass(model),
        tendon_strain=body.tendon_strain,
        damping_s=body.fibre_damping_s,
    )
    properties = {muscle.name: usual(muscle) for muscle in model.muscles}
    for muscle, change in _changes(model, body):
        old = properties[muscle]
        properties[muscle] = old._replace(
            max_force_n=old.max_force_n * change.strength,
            mass_kg=old.mass_kg * (change.mass or max(change.strength, _LEAST_MASS)),
            optimal_length_m=old.optimal_length_m * (change.fibre_length or 1),
            tendon_slack_length_m=old.tendon_slack_length_m * (change.tendon_slack_length or 1),
            tendon_strain=old.tendon_strain / (change.tendon_stiffness or 1),
        )
    return properties


def _activation_caps(model: Model, body: Body) -> dict[str, float]:
    """The lowest cap holds, the whole body's included."""
    caps: dict[str, float] = {}
    for muscle, change in _changes(model, body):
        if change.max_activation is not None:
            caps[muscle] = min(change.max_activation, caps.get(muscle, body.max_activation))
    return caps


def _reflexes(model: Model, body: Body) -> dict[str, Reflex]:
    """Gains on the same muscle add up, from the lowest of their thresholds."""
    reflexes: dict[str, Reflex] = {}
    for muscle, change in _changes(model, body):
        if change.reflex_gain_s:
            gain_s, threshold_per_s = reflexes.get(muscle, (0, np.inf))
            threshold_per_s = min(threshold_per_s, change.reflex_threshold_per_s)
            reflexes[muscle] = Reflex(gain_s + change.reflex_gain_s, threshold_per_s)
    return reflexes


def _changes(model: Model, body: Body) -> Iterator[tuple[str, MuscleChange]]:
    for name, change in (*body.own_muscles.items(), *body.muscles.items()):
        yield from ((muscle, change) for muscle in _muscles_of(model, name))


def _muscles_of(model: Model, name: str) -> list[str]:
    """The muscles that a muscle's or a group's name stands for. It may end in a side."""
    side = side_of(name)
    muscles = [m.name for m in muscles_named(model, stem(name.lower())) if m.name.endswith(side)]
    if not muscles:
        stems = {*MUSCLE_GROUPS, *(stem(muscle.name) for muscle in model.muscles)}
        valid = {known + side for known in stems} - {name}
        raise InputError(f"body.muscles: {unknown('muscle or group', name, valid)}")
    return muscles


def _loads(model: Model, body: Body) -> Iterator[PointMass]:
    centres_m = {segment.name: segment.mass_centre_m for segment in model.segments}
    for name, load in by_part(body.loads, centres_m, key="body.loads", what="segment"):
        x, y, z = centres_m[name]
        yield PointMass(name, load.mass_kg, (x + load.forward_m, y + load.up_m, z))
