"""One instant of the gait as symbols. Equations and cost terms are plain functions of it."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import zip_longest
from typing import TypeAlias

import casadi as ca
import numpy as np
from numpy.typing import ArrayLike

from gaitprior.base.errors import InputError
from gaitprior.base.settings import unknown
from gaitprior.body.edited import SLOPE, EditedBody
from gaitprior.body.skeleton import Motion, Skeleton
from gaitprior.nlp.kernels import Kernel, Squares, Trace
from gaitprior.nlp.mesh import Mesh, Tap
from gaitprior.ocp.formulas import STEPS, Formula, Members

# A tuple names one thing for each member of a family, such as the muscles of one shape of path.
# The family is traced once, and its members share its derivatives.
Names: TypeAlias = str | tuple[str, ...]

HALF_CYCLE = "half_cycle_s"
SPEED = "speed_mps"
METABOLIC_RATE = "metabolic_rate_w_per_kg"
TORQUE_UNIT_NM = 10.0  # brings the torque variables to a size near 1


def named(kind: str, names: Names) -> Names:
    return f"{kind}/{names}" if isinstance(names, str) else tuple(f"{kind}/{n}" for n in names)


def each(names: Names, members: int) -> tuple[str, ...]:
    return (names,) * members if isinstance(names, str) else names


class Node:
    """The variables at one instant, by name, in SI units unless a name says otherwise."""

    def __init__(self, body: EditedBody, mesh: Mesh | None = None, members: int = 1) -> None:
        self.body, self.model, self._mesh, self._members = body, body.model, mesh, members
        self._parameters: dict[Names, ca.SX] = {}
        self._signals: dict[tuple[Names, Tap], ca.SX] = {}
        self._constants: list[tuple[ca.SX, Members | np.ndarray]] = []

    @property
    def mesh(self) -> Mesh:
        assert self._mesh is not None, "a body's own formulas hold on any mesh"
        return self._mesh

    def variable(self, names: Names, tap: Tap = Tap.VALUE) -> ca.SX:
        if (names, tap) not in self._signals:
            self._signals[names, tap] = ca.SX.sym("x")
        return self._signals[names, tap]

    def constant(self, values: ArrayLike) -> ca.SX:
        """A number that can change without deriving anything again.

        Args:
            values: The number, or one for each member of the kernel.
        """
        return self.series(np.reshape(values, (-1, 1)))

    def series(self, values: ArrayLike) -> ca.SX:
        """A constant that has a value for each node."""
        self._constants.append((ca.SX.sym("p"), np.asarray(values, float)))
        return self._constants[-1][0]

    def number(self, names: Names) -> ca.SX:
        """A constant among the body's `numbers`."""
        self._constants.append((ca.SX.sym("p"), each(names, self._members)))
        return self._constants[-1][0]

    def miss(self, value: ca.SX, measured: np.ndarray, unit: float | np.ndarray) -> ca.SX:
        """How far `value` is from a series of measurements, in `unit`s; zero where one is NaN."""
        weight = self.series(np.isfinite(measured) / unit)
        return weight * (value - self.series(np.nan_to_num(measured)))

    def parameter(self, names: Names) -> ca.SX:
        """One of the body's `parameters`: a constant, plus its share of any unknown."""
        if names not in self._parameters:
            members, value = each(names, self._members), self.number(names)
            unknowns = self.body.unknowns
            own = ([n for n in unknowns if member in unknowns[n].parameters] for member in members)
            # Each member reads its own unknowns, so a family stays small however many there are.
            for found in zip_longest(*own):
                chosen = tuple(name or next(filter(None, found)) for name in found)
                gains = tuple(f"gain/{n}/{m}" for n, m in zip(chosen, members, strict=True))
                shared = chosen[0] if len({*chosen}) == 1 else chosen
                value += self.number(gains) * self.variable(named("unknown", shared))
            self._parameters[names] = value
        return self._parameters[names]

    def vector(self, name: str) -> ca.SX:
        """The parameters `name/0` to `name/2`."""
        return ca.vertcat(*(self.parameter(f"{name}/{i}") for i in range(3)))

    @property
    def half_cycle_s(self) -> ca.SX:
        return self.variable(HALF_CYCLE)

    @property
    def speed_mps(self) -> ca.SX:
        """The mean forward speed."""
        return self.variable(SPEED)

    @cached_property
    def step_s(self) -> ca.SX:
        """The time from one node to the next."""
        return self.half_cycle_s / self.number(STEPS)

    def activation(self, muscle: Names, tap: Tap = Tap.VALUE) -> ca.SX:
        """A muscle's activation.

        Args:
            muscle: Its name, such as `soleus_r`, or one for each member of the kernel.
            tap: What to read of it. By default, its value at this node.
        """
        return self.variable(named("activation", muscle), tap)

    def ground_force_bw(self, channel: str) -> ca.SX:
        """A component of the ground force on a foot, in body weights.

        Args:
            channel: One of `grf_x_r` … `grf_z_l`.
        """
        return self.variable(named("force", channel))

    def torque_nm(self, coordinate: str) -> ca.SX:
        """The torque that drives a joint without muscles.

        Args:
            coordinate: Its name, such as `arm_flex_r`.
        """
        return TORQUE_UNIT_NM * self.variable(named("torque", coordinate))

    def exoskeleton_nm(self, coordinate: str) -> ca.SX:
        """The torque of the scenario's exoskeleton.

        Args:
            coordinate: The one that it acts on, such as `ankle_angle_r`.
        """
        return TORQUE_UNIT_NM * self.variable(named("exoskeleton", coordinate))

    def point_m(self, part: str, offset_m: Sequence[float] = (0, 0, 0)) -> ca.SX:
        """A point's place: forward, up and to the right. Forward is as on a treadmill.

        Args:
            part: A segment, such as `toes_r`, for its origin; or a marker.
            offset_m: From there, along the segment's axes.
        """
        segments = {segment.name: (segment.name, np.zeros(3)) for segment in self.model.segments}
        parts = {m.name: (m.segment, np.array(m.location_m)) for m in self.model.markers} | segments
        if part not in parts:
            raise InputError(unknown("segment or marker", part, parts))
        segment, place_m = parts[part]
        return self.skeleton.frames[segment].point_m(ca.vertcat(*place_m) + ca.vertcat(*offset_m))

    def centre_of_mass_m(self) -> ca.SX:
        """The place of the whole body's mass centre, without its loads, as `point_m` gives one."""
        return sum(
            self.constant(segment.mass_kg / self.model.mass_kg)
            * self.skeleton.frames[segment.name].point_m(
                self.vector(f"{segment.name}/mass_centre_m")
            )
            for segment in self.model.segments
        )

    @cached_property
    def motion(self) -> Motion:
        """The coordinates. The forward position is that on a treadmill; its velocity is not."""
        rate = 1 / self.half_cycle_s

        def tapped(tap: Tap, factor: ca.SX | float) -> dict[str, ca.SX]:
            names = self.model.coordinate
            return {name: factor * self.variable(named("position", name), tap) for name in names}

        velocity = tapped(Tap.SLOPE, rate)
        velocity[self.model.root_translation(0)] += self.speed_mps
        return Motion(tapped(Tap.VALUE, 1), velocity, tapped(Tap.CURVATURE, rate**2))

    @cached_property
    def skeleton(self) -> Skeleton:
        """The segments in this `motion`."""
        varied = {name for each in self.body.unknowns.values() for name in each.parameters}

        def read(name: str, value: float) -> ca.SX | float:
            # A zero is zero at any size, and keeps the derivatives sparse.
            return self.parameter(name) if value or name in varied else 0.0

        return Skeleton(self.model, self.motion, self.parameter(SLOPE), read)

    def squares(self, term: str, residuals: Iterable[ca.SX]) -> Kernel:
        """A part of a cost term that is a sum of squares."""
        outputs: dict[Names, ca.SX] = {str(i): miss for i, miss in enumerate(residuals)}
        return Squares(self.trace(outputs), f"cost/{term}")

    def trace(self, outputs: Mapping[Names, ca.SX]) -> Trace:
        return self.formula(outputs).on(self.body, self.mesh)

    def formula(self, outputs: Mapping[Names, ca.SX]) -> Formula:
        """Turn named expressions into a function of only those symbols that they use."""
        y = ca.SX(ca.vertcat(*outputs.values()))
        used = {symbol.element_hash() for symbol in ca.symvar(y)}
        x = {key: s for key, s in self._signals.items() if s.element_hash() in used}
        p = [(s, source) for s, source in self._constants if s.element_hash() in used]
        inputs = [ca.SX(ca.vertcat(*x.values())), ca.SX(ca.vertcat(*(s for s, _ in p)))]
        return Formula(
            function=ca.Function("value", inputs, [ca.densify(y)]).serialize(),
            signals=[(each(names, self._members), tap) for names, tap in x],
            constants=[source for _, source in p],
            outputs=[each(names, self._members) for names in outputs],
        )
