"""Two energy models against OpenSim's probes, term by term, as listed in docs/method.md."""

import json
from itertools import product

import numpy as np
import pandas as pd
import pytest

from gaitprior.body.energy import MODELS
from gaitprior.body.muscle import Fibre, Properties

FAST, SLOW = 0.6, 0.4
MUSCLE = Properties(900.0, 0.12, 0.25, 0.04, 0.0, 10.0, FAST, 0.45, 0.002)
STATES = pd.DataFrame(
    product(
        (0.1, 0.3, 0.6, 0.95),
        (0.45, 0.8, 1.0, 1.2, 1.6),
        (-7, -3, -0.4, 0, 0.4, 2, 6),
        (0.1, 0.3, 0.6, 0.95),
    ),
    columns=Fibre._fields,
)


@pytest.fixture(scope="module")
def opensim(run_opensim, tmp_path_factory):
    """A row for each state, with OpenSim's terms in watts and the values of its muscle's curves."""
    folder = tmp_path_factory.mktemp("metabolics")
    question = {"muscle": MUSCLE._asdict(), "fibres": STATES.to_dict("records")}
    (folder / "question.json").write_text(json.dumps(question))
    run_opensim("opensim_metabolics.py", folder)
    return STATES.join(pd.DataFrame(json.loads((folder / "answer.json").read_text())))


def our_rate_w(model, row):
    class WithOpenSimsForces(Fibre):
        def force_length(self):
            return 1 if self.length == 1 else row.force_length

        def force_velocity(self, _):
            return row.force_velocity

    fibre = WithOpenSimsForces(row.activation, row.length, row.velocity_per_s, row.excitation)
    return float(MODELS[model](fibre, MUSCLE, 0))


def assert_rate(model, rows, expected_w):
    assert len(rows) >= 20
    ours_w = [our_rate_w(model, row) for row in rows.itertuples()]
    np.testing.assert_allclose(ours_w, expected_w, rtol=1e-5, atol=1e-9)


@pytest.fixture(scope="module")
def steady(opensim):
    """Our Bhargava reads the activation where OpenSim's reads the excitation."""
    return opensim.query("activation == excitation")


def bhargava_holding_w(rows):
    return 0.2 * rows.bhargava_activation + rows.bhargava_maintenance


def test_bhargavas_isometric_heat_has_a_fifth_of_the_activation_heat(steady):
    rows = steady.query("velocity_per_s == 0")
    assert_rate("bhargava", rows, bhargava_holding_w(rows))


def test_bhargavas_shortening_heat_and_work(steady):
    rows = steady.query("velocity_per_s < 0")
    assert (rows.bhargava_moving > 0).all() and (rows.bhargava_work > 0).all()
    moving_w = rows.bhargava_moving + rows.bhargava_work
    assert_rate("bhargava", rows, bhargava_holding_w(rows) + moving_w)


def test_bhargavas_lengthening_heat_is_negative(steady):
    rows = steady.query("velocity_per_s > 0 and bhargava > 1e-9")
    assert (rows.bhargava_moving < 0).all()
    assert_rate("bhargava", rows, bhargava_holding_w(rows) + rows.bhargava_moving)


def test_bhargavas_whole_rate_has_opensims_floor(steady):
    assert (bhargava_holding_w(steady) + steady.bhargava_moving < -10).any()
    assert_rate("bhargava", steady, steady.bhargava)


@pytest.mark.parametrize(
    "movement", ["velocity_per_s == 0", "velocity_per_s > 0", "-4 < velocity_per_s < 0"]
)
def test_umberger_once_the_fast_fibres_are_recruited(opensim, movement):
    rows = opensim.query(f"activation > {SLOW} and {movement}")
    assert_rate("umberger", rows, rows.umberger_holding + rows.umberger_moving + rows.umberger_work)


def test_umberger_while_only_the_slow_fibres_work(opensim):
    rows = opensim.query(f"activation < {SLOW} and velocity_per_s > -4")
    moving_w = rows.all_slow_moving * np.where(rows.velocity_per_s < 0, SLOW, 1)
    assert_rate("umberger", rows, rows.all_slow_holding + moving_w + rows.all_slow_work)


def test_umbergers_cap_on_slow_shortening_heat_is_per_kilogram_of_the_whole_muscle(opensim):
    rows = opensim.query(f"activation > {SLOW} and velocity_per_s == -7")
    # OpenSim's slow fibres stop at 100 W/kg of their own. Ours reach 25 × 7.
    excess_w = SLOW * rows.all_slow_moving * (175 - 100) / 100
    theirs_w = rows.umberger_holding + rows.umberger_moving + rows.umberger_work
    assert_rate("umberger", rows, theirs_w + excess_w)
