import numpy as np
import pytest
from scipy.integrate import solve_ivp

from gaitprior.body import muscle
from gaitprior.body.muscle import Fibre, Properties

MUSCLE = Properties(
    max_force_n=1000.0,
    optimal_length_m=0.1,
    tendon_slack_length_m=0.25,
    tendon_strain=0.04,
    thickness=np.sin(0.3),
    max_velocity_lopt_per_s=10.0,
    fast_twitch_share=0.5,
    mass_kg=0.4,
    damping_s=0.002,
)


@pytest.fixture
def sharp(monkeypatch):
    """The curves with their kinks left in."""
    for name in vars(muscle):
        if name.endswith("_SMOOTHING"):
            monkeypatch.setattr(muscle, name, 0.0)


def test_force_velocity_limits(sharp):
    assert muscle.force_velocity(-1.0) == pytest.approx(0)
    assert muscle.force_velocity(0.0) == pytest.approx(1)
    assert muscle.force_velocity(1e6) == pytest.approx(muscle.ECCENTRIC_PLATEAU)


@pytest.mark.parametrize("shortening", [0.1, 0.5, 0.9])
def test_shortening_follows_hills_equation(sharp, shortening):
    a = muscle.HILL_CURVATURE
    assert (muscle.force_velocity(-shortening) + a) * (shortening + a) == pytest.approx((1 + a) * a)


def test_force_velocity_has_no_kink_at_rest(sharp):
    slopes = [(muscle.force_velocity(step) - 1) / step for step in (-1e-7, 1e-7)]
    assert slopes == pytest.approx([1 + 1 / muscle.HILL_CURVATURE] * 2, rel=1e-5)


def test_the_smooth_curves_rise_and_stay_near_the_sharp_ones(request):
    velocity, stretch = np.linspace(-1, 1, 201), np.linspace(-1, 1.5, 201)

    def curves():
        return np.array([muscle.force_velocity(velocity), muscle.tendon_force(stretch)])[..., 0]

    widths = muscle._VELOCITY_SMOOTHING, muscle._TENDON_SMOOTHING
    smooth = curves()
    request.getfixturevalue("sharp")
    assert (np.diff(smooth) > 0).all()
    assert (np.abs(smooth - curves()).max(axis=1) < widths).all()


def test_tendon_carries_the_maximal_force_at_unit_stretch(sharp):
    assert muscle.tendon_force(0.0) == 0
    assert muscle.tendon_force(1.0) == pytest.approx(1)
    assert muscle.tendon_force(0.5) == pytest.approx(0.25, abs=muscle.TENDON_SLACK_STIFFNESS)


def test_isometric_force_peaks_at_the_optimal_length(sharp):
    assert Fibre(0.6, 1.0, 0.0).force(MUSCLE) == pytest.approx(0.6)
    fall = np.exp(-0.09 / muscle.FORCE_LENGTH_WIDTH)
    assert Fibre(0.6, 0.7, 0.0).force(MUSCLE) == pytest.approx(0.6 * fall)


def test_a_relaxed_fibre_only_resists_stretch_and_speed(sharp):
    assert Fibre(0.0, 0.8, 0.0).force(MUSCLE) == 0
    assert Fibre(0.0, 1.5, 0.0).force(MUSCLE) == pytest.approx(0.25 / muscle.FORCE_LENGTH_WIDTH)
    assert Fibre(0.0, 0.8, 3.0).force(MUSCLE) == pytest.approx(3 * MUSCLE.damping_s)


@pytest.mark.parametrize("activation", [0.2, 1.0])
def test_the_fastest_shortening_grows_with_activation(sharp, activation):
    fastest = MUSCLE.max_velocity_lopt_per_s * (0.5025 + 0.5341 * activation)
    assert Fibre(activation, 1.0, -fastest).active_force(MUSCLE) == pytest.approx(0, abs=1e-12)


def test_fibre_and_tendon_span_the_path_at_constant_thickness():
    tendon_m = 0.25 * (1 + 0.5 * 0.04)
    optimal = muscle.fibre_geometry(MUSCLE, tendon_m + 0.1 * np.cos(0.3), 0.5)
    assert optimal == pytest.approx((1, np.cos(0.3)))
    length, cosine = muscle.fibre_geometry(MUSCLE, 0.31, 0.5)
    assert tendon_m + 0.1 * length * cosine == pytest.approx(0.31)
    assert length * np.sqrt(1 - cosine**2) == pytest.approx(np.sin(0.3))


@pytest.mark.parametrize(("start", "u"), [(0.0, 1.0), (1.0, 0.0), (0.2, 0.6), (0.7, 0.3)])
def test_activation_against_an_ode_solver(start, u):
    def rate(_, a):
        return (u / muscle.ACTIVATION_TIME_S + (1 - u) / muscle.DEACTIVATION_TIME_S) * (u - a)

    solved = solve_ivp(rate, (0, 0.025), [start], rtol=1e-10, atol=1e-12).y[0, -1]
    assert muscle.activation_after(start, u, 0.025) == pytest.approx(solved)


def test_no_tendon_stretches_by_more_than_a_share_of_its_fibre(shipped):
    def strains(wanted):
        return [
            Properties.of(m, strength=1, mass=1, tendon_strain=wanted, damping_s=0.002)
            for m in shipped.muscles
        ]

    assert {p.tendon_strain for p in strains(0.04)} == {0.04}  # the paper's are all below it
    stretches = [
        p.tendon_strain * p.tendon_slack_length_m / p.optimal_length_m for p in strains(0.2)
    ]
    assert max(stretches) == pytest.approx(0.6)


def test_strength_and_mass_scale_apart(shipped):
    source = shipped.muscles[0]
    strong = Properties.of(source, strength=1.5, mass=1.2, tendon_strain=0.04, damping_s=0.002)
    assert strong.max_force_n == 1.5 * source.max_force_n
    mass_kg = source.max_force_n * source.optimal_length_m * 1059.7 / 0.25e6
    assert strong.mass_kg == pytest.approx(1.2 * mass_kg)


@pytest.mark.parametrize(("activation", "excitation"), [(0, 0), (0.1, 0), (0.2, 0.9), (0.8, 0.5)])
def test_excitation_is_recovered_from_the_rate_of_activation(activation, excitation):
    rate_per_s = (muscle.activation_after(activation, excitation, 1e-8) - activation) / 1e-8
    assert muscle.excitation_for(activation, rate_per_s) == pytest.approx(excitation, abs=0.005)
