import numpy as np
import pandas as pd
import pytest
from matplotlib.patches import FancyArrow

from gaitprior.analysis.cycle import gait_cycle
from gaitprior.analysis.size import leg_length_m
from gaitprior.plots.body import outlines, project
from gaitprior.plots.playback import ARROW_M_PER_BW
from gaitprior.study.experiments.sweep.poses import PHASES_PERCENT, plot_poses
from gaitprior.study.rows import AtSpeed


def test_parts_follow_their_joints_and_the_near_side_is_drawn_last(shipped_walk):
    model = shipped_walk.model
    positions = pd.DataFrame(0.0, index=range(2), columns=list(model.coordinate))
    positions.loc[1, "hip_flexion_r"] = np.pi / 2
    standing, kicking = outlines(model, positions)
    assert (standing[0].side, standing[-1].side) == ("l", "r")

    def points_m(pose, side):
        return np.vstack([part.points_m for part in pose if part.side == side])

    assert np.allclose(points_m(standing, "l"), points_m(kicking, "l"))
    reach_m = points_m(kicking, "r")[:, 0].max()
    assert reach_m == pytest.approx(project(np.array([leg_length_m(model), 0, 0]))[0], abs=0.1)
    assert 1.6 < np.ptp(np.vstack([part.points_m for part in standing])[:, 1]) < 1.8


def test_a_force_is_drawn_to_scale_from_the_foot(shipped_run):
    (axes,) = plot_poses([AtSpeed(3.5, {"a": [shipped_run]})]).axes
    assert len(axes.collections) == len(PHASES_PERCENT)
    arrows = [patch.get_xy() for patch in axes.patches if isinstance(patch, FancyArrow)]
    arrow = max(arrows, key=lambda points: np.ptp(points[:, 1]))
    forces_bw = gait_cycle(shipped_run).loc[list(PHASES_PERCENT), "grf_y_r"]
    assert np.ptp(arrow[:, 1]) == pytest.approx(ARROW_M_PER_BW * forces_bw.max(), rel=0.1)
    parts = axes.collections[forces_bw.argmax()].get_paths()
    foot = min(parts, key=lambda part: part.vertices[:, 1].min())
    assert np.linalg.norm(foot.vertices - arrow[arrow[:, 1].argmin()], axis=1).min() < 0.05


def test_a_row_says_why_it_is_empty(shipped_walk, failed_walk):
    tried = {"a": [failed_walk, shipped_walk], "b": [failed_walk], "c": []}
    solved, *empty = plot_poses([AtSpeed(1.2, tried)]).axes
    assert solved.get_ylabel() == "1.2 m/s, walk"
    assert [axes.texts[0].get_text() for axes in empty] == ["no converged solve", "not solved"]
