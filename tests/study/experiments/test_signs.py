from dataclasses import replace

import pandas as pd
import pytest

from gaitprior import InputError
from gaitprior.study.experiments.signs import Impairment, plot_signs, signs_table

KEY = "body.muscles.hamstrings.fibre_length"
KNEE = "knee_flexion_deg"


def bent(walk, rad):
    knees = walk.nodes.filter(like="position/knee_angle")
    return replace(walk, nodes=walk.nodes.assign(**knees - rad))


@pytest.mark.parametrize(
    ("expected", "has_sign", "grows"),
    [("rises", [0, 1, 1, 0], [1, 1, 0, 0]), ("falls", [0, 0, 0, 0], [0, 0, 0, 0])],
)
def test_a_sign_needs_its_direction_and_size(walk, failed_run, expected, has_sign, grows):
    signs = {KNEE: {"expected": expected, "by": 2}}
    crouch = Impairment(key=KEY, values=[0.9, 0.8, 0.7, 0.6], signs=signs)
    walks = [bent(walk, 0.01), bent(walk, 0.2), bent(walk, 0.1), failed_run]
    table = signs_table({"crouch": crouch}, walk, {"crouch": walks})
    assert (table["has_sign"].tolist(), table["grows"].tolist()) == (has_sign, grows)
    assert table["predicted"][1] - table["unedited"][1] == pytest.approx(11.46, abs=0.01)
    assert pd.isna(table["net_cost_change_percent"][3])
    assert len(plot_signs(table).axes) == 2


def test_each_severity_starts_from_the_one_before(plan_of):
    def planned(name):
        crouch = {"key": KEY, "values": [0.8, 0.6], "signs": {name: {"expected": "rises", "by": 2}}}
        return plan_of(experiments={"signs": {"options": {"impairments": {"crouch": crouch}}}})

    solves = planned(KNEE).solves
    assert solves.ancestors("signs/crouch=0.6") == ["signs/crouch=0.8", "signs/unedited"]
    assert solves["signs/crouch=0.6"].scenario.body.muscles["hamstrings"].fibre_length == 0.6
    with pytest.raises(InputError, match=f"did you mean '{KNEE}'"):
        planned("knee_flexon_deg")
