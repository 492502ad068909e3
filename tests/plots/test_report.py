from dataclasses import replace

import numpy as np
import pytest

from gaitprior.analysis.catalogue import measure
from gaitprior.analysis.edits import edited_joints, edited_muscles, edited_parts
from gaitprior.api.export import report_of
from gaitprior.plots.measures import measure_lines
from gaitprior.plots.report import plot_report

WEAK = {"muscles": {"soleus_l": {"strength": 0.5}}}


@pytest.fixture
def edited(shipped_walk):
    """The shipped walk with half its activations, as if it were this scenario's."""
    nodes = shipped_walk.nodes.copy()
    nodes[nodes.filter(like="activation/").columns] /= 2
    return lambda **changes: replace(
        shipped_walk, nodes=nodes, scenario=shipped_walk.scenario.replace(**changes)
    )


def test_the_edited_parts_are_found(edited):
    gait = edited(body=WEAK | {"loads": {"tibia_r": {}}, "springs": {"mtp_angle_l": {}}})
    assert edited_muscles(gait) == ["soleus_l"]
    joints = {"mtp_angle_l", "ankle_angle_l", "subtalar_angle_l", "knee_angle_r"}
    assert {*edited_joints(gait)} == joints


def test_nerves_and_arms_are_edits_too(edited):
    nerves = {"tib_ant_r": {"max_activation": 0}, "soleus_l": {"reflex_gain_s": 1}}
    assert edited_muscles(edited(body={"muscles": nerves})) == ["soleus_l", "tib_ant_r"]
    bound = edited(body={"arms": "bound"})
    assert "arm_flex_r" in edited_joints(bound)


def test_a_report_draws_a_gaits_own_baseline(edited, shipped_walk, text_of):
    weak = edited(body=WEAK)
    assert "unedited" not in text_of(report_of(weak))
    assert "unedited, at 1.20 m/s" in text_of(report_of(replace(weak, baseline=shipped_walk)))


def test_an_edited_muscle_is_drawn_over_the_unedited_one(edited, shipped_walk):
    figure = plot_report(edited(body=WEAK), None, shipped_walk)
    [panel] = (axes for axes in figure.axes if axes.get_ylabel() == "soleus (activation)")
    right, _, unedited = (line.get_ydata() for line in panel.lines)
    np.testing.assert_allclose(2 * right, unedited)
    assert "unedited, at 1.20 m/s" in [text.get_text() for text in figure.legends[0].texts]
    assert "soleus_l (muscles)" in figure.get_suptitle()


def test_the_table_has_each_leg_and_the_baseline(edited, shipped_walk):
    gait = edited(body=WEAK)
    gait.nodes["position/knee_angle_l"] -= np.radians(10)
    heading, *lines = measure_lines(gait, shipped_walk)
    [knee] = (line for line in lines if line.startswith("Knee flexion at contact"))
    [usual] = measure(shipped_walk, ["contact_knee_flexion_deg"]).values()
    assert heading.split() == ["right", "left", "unedited"]
    assert [*map(float, knee.split()[-3:])] == pytest.approx([usual, usual + 10, usual], abs=0.06)


def test_a_reflex_bound_arms_and_a_band_are_edits(edited):
    assert edited_muscles(edited(body={"muscles": {"soleus_r": {"reflex_gain_s": 1}}})) == [
        "soleus_r"
    ]
    for body in {"arms": "bound"}, {"spring_between_feet": {"stiffness_n_per_m": 100}}:
        assert edited_parts(edited(body=body).scenario) == [*body]
