"""The Hill muscle: a pennate fibre of constant thickness in series with an elastic tendon.

Its states are activation and tendon stretch, the strain over that at the maximal force.
Forces are in maximal forces, fibre lengths in optimal lengths.
"""

from typing import NamedTuple, Self

import casadi as ca
import numpy as np

from gaitprior.body.model import Muscle
from gaitprior.body.smooth import positive, taut

ACTIVATION_TIME_S = 0.01
DEACTIVATION_TIME_S = 0.04
# Of a tendon at the maximal force, in optimal lengths. More would fold a short fibre up.
LONGEST_STRETCH = 0.6
FORCE_LENGTH_WIDTH = 0.5
HILL_CURVATURE = 0.25
ECCENTRIC_PLATEAU = 1.8
SPECIFIC_TENSION_PA = 0.25e6
DENSITY_KG_PER_M3 = 1059.7
TENDON_SLACK_STIFFNESS = 0.03  # keeps a slack tendon's length defined
_SLACK_SMOOTHING = 0.05
_TENDON_SMOOTHING = 0.1
_VELOCITY_SMOOTHING = 0.05
_REFLEX_SMOOTHING_PER_S = 0.1
_DECAY_SMOOTHING_PER_S2 = 100.0


class Properties(NamedTuple):
    """A muscle's constants, as numbers or as symbols."""

    max_force_n: ca.SX
    optimal_length_m: ca.SX
    tendon_slack_length_m: ca.SX
    tendon_strain: ca.SX  # at the maximal force
    thickness: ca.SX  # in optimal lengths
    max_velocity_lopt_per_s: ca.SX
    fast_twitch_share: ca.SX
    mass_kg: ca.SX
    damping_s: ca.SX  # keeps the fibre's velocity defined at zero activation

    @classmethod
    def of(
        cls, muscle: Muscle, *, strength: float, mass: float, tendon_strain: float, damping_s: float
    ) -> Self:
        """`strength` and `mass` are factors, each of which leaves the other's quantity alone."""
        volume_m3 = muscle.max_force_n / SPECIFIC_TENSION_PA * muscle.optimal_length_m
        fibre_per_tendon = muscle.optimal_length_m / muscle.tendon_slack_length_m
        return cls(
            strength * muscle.max_force_n,
            muscle.optimal_length_m,
            muscle.tendon_slack_length_m,
            min(tendon_strain, LONGEST_STRETCH * fibre_per_tendon),
            np.sin(muscle.pennation_rad),
            muscle.max_velocity_lopt_per_s,
            muscle.fast_twitch_share,
            mass * DENSITY_KG_PER_M3 * volume_m3,
            damping_s,
        )


class Fibre(NamedTuple):
    """The contractile element at one instant."""

    activation: ca.SX
    length: ca.SX
    velocity_per_s: ca.SX  # lengthening is positive
    excitation: ca.SX = np.nan  # no force depends on it

    def force_length(self) -> ca.SX:
        return ca.exp(-((self.length - 1) ** 2) / FORCE_LENGTH_WIDTH)

    def force_velocity(self, muscle: Properties) -> ca.SX:
        max_velocity = muscle.max_velocity_lopt_per_s * (0.5025 + 0.5341 * self.activation)
        return force_velocity(self.velocity_per_s / max_velocity)

    def isometric_force(self) -> ca.SX:
        return self.activation * self.force_length()

    def active_force(self, muscle: Properties) -> ca.SX:
        return self.isometric_force() * self.force_velocity(muscle)

    def force(self, muscle: Properties) -> ca.SX:
        elastic = positive(self.length - 1, _SLACK_SMOOTHING) ** 2 / FORCE_LENGTH_WIDTH
        return self.active_force(muscle) + elastic + muscle.damping_s * self.velocity_per_s


def force_velocity(velocity: ca.SX) -> ca.SX:
    """Hill's hyperbola for shortening, joined at equal slope to one for lengthening."""
    lengthening = positive(velocity, _VELOCITY_SMOOTHING)
    shortening = lengthening - velocity
    knee = HILL_CURVATURE * (ECCENTRIC_PLATEAU - 1) / (HILL_CURVATURE + 1)
    concentric = (1 - shortening) / (1 + shortening / HILL_CURVATURE)
    return concentric + (ECCENTRIC_PLATEAU - 1) * lengthening / (lengthening + knee)


def tendon_force(stretch: ca.SX) -> ca.SX:
    elastic = positive(stretch, _TENDON_SMOOTHING) ** 2
    return (1 - TENDON_SLACK_STIFFNESS) * elastic + TENDON_SLACK_STIFFNESS * stretch


def fibre_geometry(muscle: Properties, path_m: ca.SX, stretch: ca.SX) -> tuple[ca.SX, ca.SX]:
    """The fibre's length, and the cosine of its pennation."""
    tendon_m = muscle.tendon_slack_length_m * (1 + muscle.tendon_strain * stretch)
    along = (path_m - tendon_m) / muscle.optimal_length_m
    length = ca.sqrt(along**2 + muscle.thickness**2)
    return length, along / length


def fibre_velocity(
    muscle: Properties, path_mps: ca.SX, stretch_per_s: ca.SX, cos_pennation: ca.SX
) -> ca.SX:
    """The rate of change of `fibre_geometry`'s length."""
    tendon_mps = muscle.tendon_slack_length_m * muscle.tendon_strain * stretch_per_s
    return cos_pennation * (path_mps - tendon_mps) / muscle.optimal_length_m


def activation_after(activation: ca.SX, excitation: ca.SX, time_s: ca.SX) -> ca.SX:
    """The exact solution of da/dt = (u/τa + (1 − u)/τd)(u − a) for a constant excitation u."""
    rate_per_s = excitation / ACTIVATION_TIME_S + (1 - excitation) / DEACTIVATION_TIME_S
    return excitation + (activation - excitation) * ca.exp(-rate_per_s * time_s)


def reflex_excitation(
    velocity_per_s: ca.SX, gain_s: ca.SX, threshold_per_s: ca.SX, cap: ca.SX
) -> ca.SX:
    """A stretch reflex: in proportion to lengthening beyond a threshold, levelling off at a cap."""
    drive = gain_s * taut(velocity_per_s - threshold_per_s, _REFLEX_SMOOTHING_PER_S)
    return drive / ca.sqrt(1 + (drive / cap) ** 2)


def excitation_for(activation: ca.SX, rate_per_s: ca.SX) -> ca.SX:
    """The u at which that equation has this da/dt: the larger root of a quadratic."""
    base_per_s = 1 / DEACTIVATION_TIME_S
    gain_per_s = 1 / ACTIVATION_TIME_S - base_per_s
    square = (gain_per_s * activation + base_per_s) ** 2 + 4 * gain_per_s * rate_per_s
    root_per_s = ca.sqrt(positive(square, _DECAY_SMOOTHING_PER_S2))
    return (gain_per_s * activation - base_per_s + root_per_s) / (2 * gain_per_s)
