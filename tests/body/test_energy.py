from typing import get_args

import casadi as ca
import numpy as np
import pytest
from hypothesis import given
from hypothesis.strategies import floats

from gaitprior.body import energy
from gaitprior.body.energy import MODELS, bhargava_w, cost_of_transport
from gaitprior.body.muscle import Fibre, Properties
from gaitprior.scenario import EnergyModel

MUSCLE = Properties(
    max_force_n=1000.0,
    optimal_length_m=0.1,
    tendon_slack_length_m=0.25,
    tendon_strain=0.04,
    thickness=0.0,
    max_velocity_lopt_per_s=10.0,
    fast_twitch_share=0.25,
    mass_kg=0.5,
    damping_s=0.002,
)
# At full activation: 0.2·0.5·(133·0.25 + 40·0.75) and 0.5·(111·0.25 + 74·0.75).
ACTIVATION_HEAT_W, MAINTENANCE_HEAT_W = 6.325, 41.625


def rate_w(activation, length=1.0, velocity_per_s=0.0, smoothing=0.0):
    return float(bhargava_w(Fibre(activation, length, velocity_per_s), MUSCLE, smoothing))


def test_a_relaxed_muscle_costs_nothing():
    assert [rate_w(0, 1.3, velocity) for velocity in (-2, 0, 2)] == [0, 0, 0]


@pytest.mark.parametrize(
    ("length", "overlap"), [(0.3, 0.5), (0.8, 0.8), (1, 1), (1.2, 0.6), (2, 0)]
)
def test_isometric_heat_follows_filament_overlap(length, overlap):
    assert rate_w(1, length) == pytest.approx(ACTIVATION_HEAT_W + overlap * MAINTENANCE_HEAT_W)


def test_slow_fibres_are_recruited_first():
    # At a = 1/3 the drives are 1 − cos 30° for fast fibres and sin 30° for slow ones.
    fast, slow = 0.25 * (1 - np.sqrt(3) / 2), 0.75 * 0.5
    expected = 0.1 * (133 * fast + 40 * slow) + 0.5 * (111 * fast + 74 * slow)
    assert rate_w(1 / 3) == pytest.approx(expected)


def test_shortening_costs_heat_and_work():
    isometric_n = 0.5 * 1000 * np.exp(-0.02)
    force_n = 1000 * Fibre(0.5, 0.9, -2.0).active_force(MUSCLE)
    assert 0 < force_n < isometric_n
    expected = (0.16 * isometric_n + 0.18 * force_n) * 0.2 + force_n * 0.2
    assert rate_w(0.5, 0.9, -2.0) - rate_w(0.5, 0.9) == pytest.approx(expected)


def test_lengthening_takes_heat_away_and_earns_no_work_back():
    force_n = 1000 * Fibre(0.5, 0.9, 1.0).active_force(MUSCLE)
    assert rate_w(0.5, 0.9, 1.0) - rate_w(0.5, 0.9) == pytest.approx(-0.157 * force_n * 0.1)


@given(activation=floats(0, 5), length=floats(0.3, 1.8), velocity_per_s=floats(-5, 20))
def test_no_muscle_gains_energy(activation, length, velocity_per_s):
    assert rate_w(activation, length, velocity_per_s) >= 0
    assert rate_w(activation, length, velocity_per_s, smoothing=1) > -0.05


def test_a_fast_stretch_is_free():
    assert rate_w(1, 1, 5) == 0


def test_cost_keeps_rising_above_full_activation():
    fast, slow = 0.25 * (1 + np.pi / 2 + 1), 0.75 * (1 + 1)
    expected = 0.1 * (133 * fast + 40 * slow) + 0.5 * (111 * fast + 74 * slow)
    assert rate_w(2) == pytest.approx(expected)
    assert (np.diff([rate_w(a) for a in np.linspace(0, 5, 51)]) > 0).all()


@pytest.mark.parametrize("velocity_per_s", [-3, 0, 3])
def test_smoothing_changes_little(velocity_per_s):
    # Rounding adds at most half its width to both speeds, and its width to the overlap.
    movement_w = 1000 * 0.1 * energy._VELOCITY_SMOOTHING_PER_S
    bound_w = movement_w + MAINTENANCE_HEAT_W * energy._LENGTH_SMOOTHING
    assert 0 < abs(rate_w(1, 1, velocity_per_s, 1.0) - rate_w(1, 1, velocity_per_s)) < bound_w


def test_cost_of_transport_includes_the_basal_rate():
    assert cost_of_transport(3.3, 1.2, 1.5) == pytest.approx(3.0)


def test_a_scenario_offers_every_model():
    assert set(get_args(EnergyModel)) == set(MODELS)


def model_w(name, activation, length=1.0, velocity_per_s=0.0, excitation=None, smoothing=0):
    excitation = activation if excitation is None else excitation
    fibre = Fibre(activation, length, velocity_per_s, excitation)
    return float(MODELS[name](fibre, MUSCLE, smoothing))


@pytest.mark.parametrize(
    ("name", "state", "heat_w"),
    [
        # Only slow fibres: 0.5·1.5·0.5^0.6·25.
        ("umberger", (0.5, 0.8, 0), 12.3704),
        # Both kinds, at fL = e^−0.5: 0.5·1.5·(25 + 32)·(0.4 + 0.6·0.60653).
        ("umberger", (1, 1.5, 0), 32.6575),
        # 0.75·(57 + 25·2·0.75 + 15.3·2·0.25), then with the slow fibres' heat capped at 100.
        ("umberger", (1, 1, -2), 76.6125),
        ("umberger", (1, 1, -8), 140.7),
        ("umberger", (1, 1, 2), 54.0),  # 0.75·(57 + 0.3·25·2)
        ("umberger", (0.5, 1, 2), 17.9954),  # 0.75·(0.5^0.6·25 + 0.5·0.3·25·2)
        # Rising, the drive is u = 0.6; falling, it is (0.2 + 0.4)/2. Then 18.75·drive^0.6.
        ("umberger", (0.4, 1, 0, 0.6), 13.8004),
        ("umberger", (0.4, 1, 0, 0.2), 9.1049),
        # G = 21.36 and H = 34.44, so 0.5·(G + H); shortening adds 0.19·1000·0.2.
        ("houdijk", (1, 1, 0), 27.9),
        ("houdijk", (1, 1, -2), 65.9),
        ("houdijk", (1, 1, 2), 27.9),
        # N = 12.25: 0.5·G·0.25·0.997956/0.823724 + 0.25·(55.8·e^−0.08 − G).
        ("houdijk", (0.5, 0.8, 0), 10.7722),
        # Hm = 15/16: 100·Hm, 100·(Hm + 2/4), and 50·(0.3 + 0.7·e^−0.5)·Hm.
        ("lichtwark", (1, 1, 0), 93.75),
        ("lichtwark", (1, 1, -2), 143.75),
        ("lichtwark", (0.5, 1.5, 0), 33.9643),
    ],
)
def test_heat_against_values_worked_by_hand(name, state, heat_w):
    work_w = 100 * Fibre(*state[:3]).active_force(MUSCLE) * max(0, -state[2])
    assert model_w(name, *state) - work_w == pytest.approx(heat_w, rel=1e-4)


def test_lichtwarks_stretched_muscle_keeps_only_its_stable_heat():
    stretched = Fibre(1, 1, 2.0).force_velocity(MUSCLE)
    assert model_w("lichtwark", 1, 1, 2) == pytest.approx(100 * (0.3 * 15 / 16 + stretched))


def test_the_swap_exchanges_shortening_and_lengthening_heat():
    shortening, lengthening = (Fibre(1, 1, v).active_force(MUSCLE) for v in (-2.0, 2.0))
    still_w = ACTIVATION_HEAT_W + MAINTENANCE_HEAT_W
    rates_w = [model_w("bhargava_swapped", 1, 1, v) - still_w for v in (-2, 2)]
    assert rates_w == pytest.approx([200 * 1.157 * shortening, -200 * (0.16 + 0.18 * lengthening)])


@pytest.mark.parametrize(
    ("activation", "velocity_per_s", "cost_per_joule"),
    [(1, 0, 0), (1, -2, 4), (0.5, -2, 2.5), (1, 2, 1.5), (0.5, 2, 1.5)],
)
def test_the_calibrated_model_holds_as_bhargavas_and_pays_for_each_joule(
    activation, velocity_per_s, cost_per_joule
):
    force_n = 1000 * Fibre(activation, 0.9, velocity_per_s).active_force(MUSCLE)
    expected_w = rate_w(activation, 0.9) + cost_per_joule * force_n * 0.1 * abs(velocity_per_s)
    assert model_w("calibrated", activation, 0.9, velocity_per_s) == pytest.approx(expected_w)


@pytest.mark.parametrize("name", MODELS)
def test_rest_is_free_and_has_derivatives(name):
    state = ca.SX.sym("state", 4)
    rate_w = MODELS[name](Fibre(*ca.vertsplit(state)), MUSCLE, 1)
    value, hessian = ca.Function("f", [state], [rate_w, ca.hessian(rate_w, state)[0]])([0, 1, 0, 0])
    assert float(value) == 0 == model_w(name, 0) and hessian.is_regular()


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("state", [(0.3, 0.8, -2), (0.3, 1.3, 2), (1, 0.8, -1)])
def test_each_smooth_model_is_near_its_exact_one(name, state):
    smooth_w, exact_w = model_w(name, *state, smoothing=1), model_w(name, *state)
    share = 0.06 if name == "calibrated" else 0.03  # it rounds the kink of work more widely
    assert smooth_w != exact_w and smooth_w == pytest.approx(exact_w, rel=share, abs=0.3)
