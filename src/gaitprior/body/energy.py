"""A muscle's metabolic rate in watts, by five models. See docs/method.md.

Each takes a `smoothing` of 0 to report and 1 to solve. All count positive fibre work.
"""

from collections.abc import Callable

import casadi as ca

from gaitprior.body.muscle import Fibre, Properties
from gaitprior.body.smooth import maximum, minimum, positive, power, step

# Of `calibrated`, fitted to the measured cost of slopes and loads. See docs/method.md.
SHORTENING_HEAT = 3.0  # for each joule of work, at full activation
LENGTHENING_COST = 1.5  # of each joule that is absorbed
_VELOCITY_SMOOTHING_PER_S = 0.1
_WORK_SMOOTHING = 4  # times that
_LENGTH_SMOOTHING = 0.1
_ACTIVATION_SMOOTHING = 0.03
_RECRUITMENT_SMOOTHING = 0.2
_HEAT_SMOOTHING_W_PER_KG = 10.0
_RESTING_ACTIVATION = 0.01


def calibrated_w(fibre: Fibre, muscle: Properties, smoothing: float) -> ca.SX:
    """Bhargava's heat of holding, and a cost of work that rises with activation, as Umberger's."""
    # A sharp kink would reward loading one muscle until its tendon does all of the moving.
    shortening, lengthening = _speeds_per_s(fibre, smoothing * _WORK_SMOOTHING)
    force_j = muscle.max_force_n * muscle.optimal_length_m * fibre.active_force(muscle)
    giving = (1 + SHORTENING_HEAT * fibre.activation) * shortening
    holding_w = _bhargava_holding_w(fibre, muscle, smoothing)
    return holding_w + force_j * (giving + LENGTHENING_COST * lengthening)


def bhargava_w(fibre: Fibre, muscle: Properties, smoothing: float) -> ca.SX:
    """Bhargava et al. 2004. As in OpenSim, a fast stretch takes the rate to zero and no further."""
    shortening, lengthening = _speeds_per_s(fibre, smoothing)
    per_shortening, per_lengthening = _bhargava_heats_j(fibre, muscle)
    movement_w = per_shortening * shortening - per_lengthening * lengthening
    holding_w = _bhargava_holding_w(fibre, muscle, smoothing)
    rate_w = holding_w + movement_w + _work_w(fibre, muscle, smoothing)
    # The rounding shrinks with the activation, as the rate does, and charges nothing at rest.
    full_width_w = smoothing * _HEAT_SMOOTHING_W_PER_KG * muscle.mass_kg
    resting_width_w = full_width_w * _RESTING_ACTIVATION
    return positive(rate_w, resting_width_w + full_width_w * fibre.activation) - resting_width_w / 2


def bhargava_swapped_w(fibre: Fibre, muscle: Properties, smoothing: float) -> ca.SX:
    """The variant of Gambietz et al.: the two heats of movement are exchanged, with no floor."""
    shortening, lengthening = _speeds_per_s(fibre, smoothing)
    per_lengthening, per_shortening = _bhargava_heats_j(fibre, muscle)
    movement_w = per_shortening * shortening - per_lengthening * lengthening
    holding_w = _bhargava_holding_w(fibre, muscle, smoothing)
    return holding_w + movement_w + _work_w(fibre, muscle, smoothing)


def _bhargava_heats_j(fibre: Fibre, muscle: Properties) -> tuple[ca.SX, ca.SX]:
    """The heat that one optimal length of shortening adds, and that of lengthening takes away."""
    unit_j, force = muscle.max_force_n * muscle.optimal_length_m, fibre.active_force(muscle)
    return unit_j * (0.16 * fibre.isometric_force() + 0.18 * force), unit_j * 0.157 * force


def _bhargava_holding_w(fibre: Fibre, muscle: Properties, smoothing: float) -> ca.SX:
    """The heats of activation and maintenance."""
    a, fast = fibre.activation, muscle.fast_twitch_share
    # The sine would fall again above full activation, so both curves are continued upwards.
    excess = ca.fmax(a - 1, 0)
    angle = ca.pi / 2 * (a - excess)
    fast_drive = fast * (1 - ca.cos(angle) + ca.pi / 2 * excess + excess**2)
    slow_drive = (1 - fast) * (ca.sin(angle) + excess**2)

    width = smoothing * _LENGTH_SMOOTHING
    overlap = minimum(
        maximum(fibre.length, 0.5, width), positive(3 - 2 * fibre.length, width), width
    )
    activation_heat = 0.2 * muscle.mass_kg * (133 * fast_drive + 40 * slow_drive)
    maintenance_heat = overlap * muscle.mass_kg * (111 * fast_drive + 74 * slow_drive)
    return activation_heat + maintenance_heat


def umberger_w(fibre: Fibre, muscle: Properties, smoothing: float) -> ca.SX:
    """Umberger et al. 2003, with fast fibres recruited once the slow ones are spent."""
    a, slow = fibre.activation, 1 - muscle.fast_twitch_share
    fast = muscle.fast_twitch_share * step(a - slow, smoothing * _RECRUITMENT_SMOOTHING)
    width = smoothing * _ACTIVATION_SMOOTHING
    # A rounded maximum would charge each resting muscle, and so raise the chosen speed.
    lead = fibre.excitation - a
    drive = a + lead * (1 + step(lead, 2 * width)) / 2
    longer = 1 + positive(fibre.length - 1, smoothing * _LENGTH_SMOOTHING)
    overlap = fibre._replace(length=longer).force_length()
    holding = power(drive, 0.6, width) * (25 + 128 * fast) * (0.4 + 0.6 * overlap)

    shortening, lengthening = _speeds_per_s(fibre, smoothing)
    slow_heat, fast_heat = (heat / muscle.max_velocity_lopt_per_s for heat in (250, 153))
    slow_shortening = minimum(
        slow_heat * shortening * slow, 100, smoothing * _HEAT_SMOOTHING_W_PER_KG
    )
    shortening_heat = drive**2 * (slow_shortening + fast_heat * shortening * fast)
    lengthening_heat = drive * 0.3 * slow_heat * lengthening
    heat_w_per_kg = 1.5 * (holding + overlap * (shortening_heat + lengthening_heat))
    return muscle.mass_kg * heat_w_per_kg + _work_w(fibre, muscle, smoothing)


def houdijk_w(fibre: Fibre, muscle: Properties, smoothing: float) -> ca.SX:
    """Houdijk et al. 2006."""
    a, fast, slow = fibre.activation, muscle.fast_twitch_share, 1 - muscle.fast_twitch_share
    activation_w_per_kg, maintenance_w_per_kg = (
        10.98 * slow + 52.5 * fast,
        13.42 * slow + 97.5 * fast,
    )
    top_frequency_hz = 6 * slow + 12 * fast + (8 * slow + 14 * fast) * a

    def recovery(frequency_hz: ca.SX) -> ca.SX:
        return 1 - ca.exp(-0.25 - 18.2 / (frequency_hz + 1e-9))

    activation_heat = a**2 * recovery(a**2 * top_frequency_hz) / recovery(top_frequency_hz)
    holding_w_per_kg = (
        activation_w_per_kg * (activation_heat - a)
        + (activation_w_per_kg + maintenance_w_per_kg) * fibre.isometric_force()
    )
    shortening_mps = muscle.optimal_length_m * _speeds_per_s(fibre, smoothing)[0]
    shortening_n = (0.16 * slow + 0.28 * fast) * muscle.max_force_n * fibre.isometric_force()
    heat_w = muscle.mass_kg * holding_w_per_kg + shortening_n * shortening_mps
    return heat_w + _work_w(fibre, muscle, smoothing)


def lichtwark_w(fibre: Fibre, muscle: Properties, smoothing: float) -> ca.SX:
    """Lichtwark and Wilson 2005. Its heat scales with strength, and not with mass."""
    shortening, lengthening = _speeds_per_s(fibre, smoothing)
    top_per_s, overlap = muscle.max_velocity_lopt_per_s, fibre.force_length()
    # The labile part is gone within 0.05 lengths a second, so a solve sees it as a step.
    stretching = fibre._replace(velocity_per_s=lengthening + smoothing).force_velocity(muscle)
    lost = 0.7 * (1 - ca.exp(-7 * top_per_s * ca.fmax(stretching - 1, 0)))
    is_stretched = step(fibre.velocity_per_s, smoothing * 2 * _VELOCITY_SMOOTHING_PER_S)
    holding = 1.5 * top_per_s / 16 * (1 - is_stretched * lost)
    moving = shortening / 4 + 0.5 * fibre.force_velocity(muscle) * lengthening
    heat = fibre.activation * ((0.3 + 0.7 * overlap) * holding + overlap * moving)
    return muscle.max_force_n * muscle.optimal_length_m * heat + _work_w(fibre, muscle, smoothing)


MODELS: dict[str, Callable[[Fibre, Properties, float], ca.SX]] = {
    "calibrated": calibrated_w,
    "bhargava": bhargava_w,
    "bhargava_swapped": bhargava_swapped_w,
    "umberger": umberger_w,
    "houdijk": houdijk_w,
    "lichtwark": lichtwark_w,
}


def cost_of_transport(muscles_w_per_kg: ca.SX, basal_w_per_kg: ca.SX, speed_mps: ca.SX) -> ca.SX:
    """The gross cost in J/kg/m."""
    return (muscles_w_per_kg + basal_w_per_kg) / speed_mps


def _speeds_per_s(fibre: Fibre, smoothing: float) -> tuple[ca.SX, ca.SX]:
    """Of shortening and of lengthening."""
    lengthening = positive(fibre.velocity_per_s, smoothing * _VELOCITY_SMOOTHING_PER_S)
    return lengthening - fibre.velocity_per_s, lengthening


def _work_w(fibre: Fibre, muscle: Properties, smoothing: float) -> ca.SX:
    shortening_mps = muscle.optimal_length_m * _speeds_per_s(fibre, smoothing)[0]
    return muscle.max_force_n * fibre.active_force(muscle) * shortening_mps
