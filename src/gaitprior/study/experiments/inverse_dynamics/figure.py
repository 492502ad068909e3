"""A stride of a walk and of a run of test people: the estimate, its interval and the truth."""

from matplotlib.figure import Figure

from gaitprior.data.cycles import foot_strikes
from gaitprior.inverse.estimate import estimate
from gaitprior.inverse.network import Network
from gaitprior.inverse.scores import normalised
from gaitprior.plots.style import MEASURED
from gaitprior.study.experiments.inverse_dynamics.recordings import RUNNER, Recordings, measured
from gaitprior.study.experiments.inverse_dynamics.tables import truth
from gaitprior.study.figures.style import page

TRIALS = {"Walk": "uhlrich2022/results_ik", "Run": RUNNER.name}
_PANELS = {
    "grf_y_r": "Vertical force (BW)",
    "grf_x_r": "Fore-aft force (BW)",
    "hip_flexion_r": "Hip flexion (N·m/kg)",
    "knee_angle_r": "Knee extension (N·m/kg)",
    "ankle_angle_r": "Dorsiflexion (N·m/kg)",
}


def plot_estimates(recordings: Recordings, network: Network) -> Figure:
    examples = {example.name: example for example in measured(recordings, "test")}
    key = "From angles alone, with the 90 % interval. Dashed: the plates, and OpenSim with them."
    with page(5.2, key) as figure:
        rows = figure.subplots(len(TRIALS), len(_PANELS), squeeze=False)
        for row, (gait, name) in zip(rows, TRIALS.items(), strict=True):
            example, body = examples[name], examples[name].body
            true = truth(example, recordings.raw)[0]
            own, widths = normalised(estimate(network, body, example.positions), body.mass_kg)
            start_s, end_s = foot_strikes(true.index, true["grf_y_r"])[2:4]
            for axes, (column, label) in zip(row, _PANELS.items(), strict=True):
                is_knee = column == "knee_angle_r"
                sign = -body.skeleton.coordinate[column].flexion_sign if is_knee else 1
                middle, width, real = (
                    sign * table[column].loc[start_s:end_s] for table in (own, widths, true)
                )
                time_s = middle.index - start_s
                axes.fill_between(time_s, middle - width, middle + width, alpha=0.25, linewidth=0)
                axes.plot(time_s, middle)
                axes.plot(time_s, real, "--", color=MEASURED)
                axes.set(xlabel=f"{gait}: time (s)", ylabel=label)
    return figure
