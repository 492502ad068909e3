import io

import pandas as pd
import pytest

from gaitprior.plots.style import save_figure
from gaitprior.study.experiments.sweep.realism import plot_errors
from gaitprior.study.experiments.sweep.speeds import comparable_cost, plot_trends

SPEEDS = """\
method,seed,speed,speed_mps,chosen,emergent,gait,cadence_spm,duty_factor,cost_of_transport
a,1,1,1,True,True,walk,100,0.6,3
a,2,1,1,True,True,walk,110,0.6,3
a,1,2,2,False,True,walk,140,0.5,5
a,1,2,2,True,False,run,160,0.4,4
a,2,2,2,False,False,,,,
a,1,free,1.3,True,True,walk,115,0.6,3
b,1,1,1,False,False,,,,
"""
TRANSITIONS = "method,transition_mps\na,1.8\na,1.9\na,2.6\na,\nb,\n"
MEASURED = """source,gait,quantity,speed_mps,mean,sd
lab,walk,cadence_spm,1.5,120,
lab,walk,cadence_spm,1,98,
lab,walk,cadence_spm,0.3,60,
"""
REALISM = """\
method,speed_mps,reference_gait,reference,shape_error_deg,force_error_bw,\
w2_angle_deg,w2_angle_floor_deg,w2_force_bw,w2_force_floor_bw,solves_converged,solves_tried
a,1,walk,lab,2,0.1,7,5,0.2,0.1,3,3
a,1.2,walk,lab,4,0.1,9,6,0.2,0.1,3,3
a,1.4,walk,lab,,,,,,,0,3
angles,1.33,walk,lab,5,,8,6,,,,
"""


def table(text):
    return pd.read_csv(io.StringIO(text))


def test_trends_show_the_chosen_gaits_and_state_the_gaps(text_of):
    figure = plot_trends(table(SPEEDS), table(TRANSITIONS), table(MEASURED))
    cadence, _, cost = figure.axes
    run, bound, walk, transition, measured = (line.get_xydata().tolist() for line in cadence.lines)
    assert (walk, run, bound) == ([[1, 105]], [[2, 160]], [[2, 160]])
    assert (transition[0][0], measured) == (1.9, [[1, 98], [1.5, 120]])
    assert cost.lines[0].get_ydata() == pytest.approx([comparable_cost(4, 2, "run")])
    assert "a: some seeds failed at 2 m/s" in text_of(figure)
    for words in ("b: no converged solve at 1 m/s", "found for b:", "a transition in 3 of 4 seeds"):
        assert words in text_of(figure)


def test_a_soaring_cost_is_stated_and_leaves_the_scale_to_the_others(text_of):
    speeds = table(SPEEDS + "idle,1,1,1,True,True,walk,90,0.6,95\n")
    figure = plot_trends(speeds, table(TRANSITIONS), table(MEASURED))
    assert figure.axes[2].get_ylim()[1] < 5
    assert "idle: costs of up to 95 J/kg/m are off the scale." in text_of(figure)


def test_errors_are_means_over_the_scored_speeds(text_of):
    figure = plot_errors(table(REALISM))
    shape, force, w2, _ = figure.axes
    assert [bar.get_width() for bar in shape.patches] == [3, 5]
    assert [line.get_xdata()[0] for line in w2.lines if line.get_marker() == "|"] == [5.5, 6]
    assert [text.get_text() for text in force.texts] == ["no score"]
    assert "a: 6 of 9 solves converged" in text_of(figure)
    for words in ("a, 2 of 3 speeds", "angles, 1.33 m/s", "Running: no scored speed"):
        assert words in text_of(figure)


def test_both_are_drawn_if_every_solve_failed(tmp_path, text_of):
    trends = plot_trends(table(SPEEDS)[-1:], table(TRANSITIONS)[-1:], table(MEASURED)[:0])
    errors = plot_errors(table(REALISM)[2:3])
    for figure, words in ((trends, "no converged solve"), (errors, "0 of 1 speeds")):
        save_figure(figure, tmp_path / "figure.pdf")
        assert words in text_of(figure)
