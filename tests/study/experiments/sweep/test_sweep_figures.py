from dataclasses import replace

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

from gaitprior.analysis.cycle import measured_cycle
from gaitprior.base.errors import InputError
from gaitprior.data.references import Stride, pool
from gaitprior.plots.curves import LABELS
from gaitprior.plots.style import save_figure
from gaitprior.study.experiments.sweep.gaits import POSTURE_LABELS, plot_cycles, plot_kinetics
from gaitprior.study.experiments.sweep.kinetics import predicted_kinetics
from gaitprior.study.figures.style import style_of
from gaitprior.study.rows import AtSpeed


def band(name, cycle, people="ab"):
    return pool([Stride(person, 1.2, 1.0, cycle) for person in people], name=name, gait="walk")


def lines(axes):
    return {line.get_label(): line.get_ydata()[:100] for line in axes.lines}


def at_speed(sweep, methods, speed_mps):
    tried = {m: [s for s in sweep.get(m, []) if s.scenario.speed == speed_mps] for m in methods}
    return AtSpeed(speed_mps, tried)


def test_a_line_is_the_mean_of_the_seeds_that_converged(shipped_walk, failed_walk, text_of):
    hip = "position/hip_flexion_r"
    bent = shipped_walk.nodes.assign(**{hip: shipped_walk.nodes[hip] + np.radians(10)})
    second = replace(shipped_walk, nodes=bent, scenario=shipped_walk.scenario.replace(seed=2))
    sweep = {"new": [shipped_walk, second, replace(failed_walk, nodes=2 * bent)]}
    cycle = measured_cycle(shipped_walk)
    figure = plot_cycles([at_speed(sweep, ["new"], 1.2)], LABELS, [band("lab", cycle)], ["Hi."])
    drawn = lines(figure.axes[0])
    assert np.allclose(drawn["new"] - drawn["measured mean ± SD"], 5)
    assert "new at 1.2 m/s: 2 of 3 seeds converged. Hi." in text_of(figure)


def test_all_that_is_missing_is_stated(shipped_walk, shipped_run, failed_walk, text_of, tmp_path):
    slow_run = replace(shipped_run, scenario=shipped_run.scenario.replace(speed=1.2))
    sweep = {"failed": [failed_walk], "runs": [slow_run]}
    speeds = [at_speed(sweep, ["failed", "runs", "absent"], v) for v in (1.2, 3.5)]
    figure = plot_cycles(speeds, LABELS, [band("lab", measured_cycle(shipped_walk))])
    for words in (
        "failed at 1.2 m/s: 0 of 1 seeds converged",
        "runs at 1.2 m/s: a run in 1 of 1 seeds",
        "absent at 1.2 m/s: not solved",
        "3.5 m/s (no measured band)",
    ):
        assert words in text_of(figure)
    save_figure(figure, tmp_path / "curves.png")


def test_each_angle_takes_its_band_from_the_first_source_that_has_it(shipped_walk):
    cycle = measured_cycle(shipped_walk).drop(columns="lumbar_rotation")
    sources = [band("legs", cycle.drop(columns="lumbar_bending")), band("trunk", cycle + 1)]
    figure = plot_cycles([AtSpeed(1.2, {"a": [shipped_walk]})], POSTURE_LABELS, sources)
    panels = dict(zip(POSTURE_LABELS, figure.axes, strict=True))
    for channel, gap in (("pelvis_list", 0), ("lumbar_bending", 1)):
        assert np.allclose(lines(panels[channel])["measured mean ± SD"] - cycle[channel], gap)
    assert "trunk" in panels["lumbar_bending"].get_title("left")
    assert panels["lumbar_rotation"].get_title("left") == "no measured band"


def test_a_band_of_people_who_shaped_the_prior_is_refused(shipped_walk):
    seen = band("lab", measured_cycle(shipped_walk), shipped_walk.record.prior_people[:2])
    with pytest.raises(InputError, match=seen.people[0]):
        plot_cycles([AtSpeed(1.2, {"a": [shipped_walk]})], LABELS, [seen])


def test_joints_keep_their_size_and_muscles_lose_it(shipped_walk, failed_walk, text_of):
    curves = predicted_kinetics(shipped_walk)
    lab = band("lab", (curves / 2).assign(grf_y_r=1.0))
    figure = plot_kinetics(AtSpeed(1.2, {"a": [shipped_walk], "b": [failed_walk]}), [lab])
    panels = {axes.get_ylabel().split("\n")[0]: lines(axes) for axes in figure.axes}
    measured, predicted = panels["Ankle power (W/kg)"].values()
    assert np.allclose(predicted, 2 * measured)
    assert [curve.max() for curve in panels["Soleus"].values()] == pytest.approx([1, 1])
    assert "b at 1.2 m/s: 0 of 1 seeds converged" in text_of(figure)


def test_methods_differ_in_colour_in_dashes_and_in_marker():
    variants = ("", "_no_prior", "_effort", "_no_task")
    methods = ["improved", "improved_no_prior", *(f"faithful{v}" for v in variants), "mine"]
    for feature in zip(*map(style_of, methods), strict=True):
        assert len(set(feature)) == len(methods)
    assert style_of("mine") != style_of("yours")


def test_a_png_keeps_its_colours_in_a_palette(tmp_path):
    figure = Figure(figsize=(2, 2))
    figure.subplots().set_facecolor("#DDDDDD")
    # More colours than a palette holds, which must not tint the band.
    figure.figimage(np.random.default_rng(0).random((50, 50, 3)), xo=60, yo=60)
    save_figure(figure, tmp_path / "plot.png")
    with Image.open(tmp_path / "plot.png") as image:
        assert image.mode == "P"
        pixels = np.asarray(image.convert("RGB"))
    assert np.allclose([pixels[0, 0], pixels[150, 150]], [[255] * 3, [0xDD] * 3], atol=1)
