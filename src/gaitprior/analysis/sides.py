"""Each leg's own figures, and its curves from its own foot strike."""

import numpy as np
import pandas as pd

from gaitprior.body.model import opposite
from gaitprior.data.cycles import cycle_start_s, duty_factor, foot_strikes
from gaitprior.ocp.solution import Solution

SIDE_NAMES = {"r": "right", "l": "left"}
_LEAST_LOAD_N = 1e-9  # in a solve that failed, a foot may bear none


def solved_sides(solution: Solution) -> tuple[str, ...]:
    """In half a cycle, the right side stands for both."""
    return ("r", "l") if solution.scenario.full_cycle else ("r",)


def side_figures(solution: Solution, side: str) -> dict[str, float]:
    """A side's step is the one that ends with its foot on the ground."""
    vertical_bw = solution.cycle_nodes[f"force/grf_y_{side}"].to_numpy()
    strikes = foot_strikes(np.arange(len(vertical_bw) + 1), np.append(vertical_bw, vertical_bw[0]))
    other = opposite(f"_{side}")[1:]
    step_s = (_strike_s(solution, side) - _strike_s(solution, other)) % solution.stride_s
    (own_m, own_s), (other_m, other_s) = (_footprint(solution, foot) for foot in (side, other))
    travel_m = solution.speed_mps * ((own_s - other_s) % solution.stride_s)
    return {
        "duty_factor": duty_factor(vertical_bw),
        "contacts_per_cycle": len(strikes),
        "peak_force_bw": float(vertical_bw.max()),
        "step_time_s": step_s,
        "step_length_m": own_m - other_m + travel_m,
    }


def from_own_strike(solution: Solution, cycle: pd.DataFrame) -> pd.DataFrame:
    """A cycle from right foot strike, with its left side's columns moved to start at the left."""
    lag = (_strike_s(solution, "l") - _strike_s(solution, "r")) / solution.stride_s
    phase = np.arange(len(cycle)) / len(cycle)
    left = [name for name in cycle.columns if name.endswith("_l")]
    return cycle.assign(**{n: np.interp(phase + lag, phase, cycle[n], period=1) for n in left})


def _time_s(solution: Solution) -> np.ndarray:
    return np.linspace(0, solution.stride_s, len(solution.cycle_nodes), endpoint=False)


def _strike_s(solution: Solution, side: str) -> float:
    force_bw = solution.cycle_nodes[f"force/grf_y_{side}"].set_axis(pd.Index(_time_s(solution)))
    return cycle_start_s(force_bw, solution.stride_s)


def _footprint(solution: Solution, side: str) -> tuple[float, float]:
    """Where on the treadmill, and when, a foot bears its load on average."""
    load_n = solution.cycle_nodes[f"ground_force/y_{side}"].to_numpy().clip(_LEAST_LOAD_N)
    # The clock wraps in swing, where there is no load.
    wrap_s = _strike_s(solution, side) - 0.1 * solution.stride_s
    time_s = wrap_s + (_time_s(solution) - wrap_s) % solution.stride_s
    place_m = solution.cycle_nodes[f"ground_moment/z_{side}"].sum() / load_n.sum()
    return float(place_m), float(np.average(time_s, weights=load_n))
