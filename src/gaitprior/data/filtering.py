"""Zero-lag smoothing that holds up to the ends of a record, some of which last half a second."""

import numpy as np
import pandas as pd
from scipy import ndimage, sparse
from scipy.interpolate import CubicSpline
from scipy.sparse.linalg import splu

# Records of 50 to 2000 Hz are all filtered on one grid, so one cut-off means one filter.
GRID_HZ = 1000
# A foot is on the ground while it bears more than the first, if it reaches the second meanwhile.
NOISE_FLOOR_BW = 0.03
MIN_STANCE_PEAK_BW = 0.3


def low_pass(values: np.ndarray, cutoff_hz: float, rate_hz: float = GRID_HZ) -> np.ndarray:
    """Smooth columns sampled at `rate_hz`, halving the amplitude at `cutoff_hz`.

    Whittaker's smoother, with a penalty on third differences, acts as a third-order Butterworth
    filter run both ways. But it needs no padding, which bends the rates near the ends.
    """
    n = len(values)
    jerk = sparse.diags_array([-1.0, 3.0, -3.0, 1.0], offsets=range(4), shape=(n - 3, n))
    weight = (2 * np.sin(np.pi * cutoff_hz / rate_hz)) ** -6
    system = sparse.eye_array(n) + weight * (jerk.T @ jerk)
    return splu(system.tocsc(), permc_spec="NATURAL").solve(values)


def smooth_angles(angles: pd.DataFrame, cutoff_hz: float) -> pd.DataFrame:
    """Angles indexed by time, on the grid and smoothed."""
    fine = _on_grid(angles)
    return pd.DataFrame(low_pass(fine.to_numpy(), cutoff_hz), fine.index, fine.columns)


def smooth_force(force_bw: pd.DataFrame, cutoff_hz: float) -> pd.DataFrame:
    """One foot's force (x, y, z) on the grid and smoothed: exactly zero in swing, never pulling."""
    fine = _on_grid(force_bw)
    smooth = low_pass(fine.to_numpy(), cutoff_hz)
    contact = np.zeros(len(smooth), dtype=bool)
    for stance in stances(smooth[:, 1]):
        contact[stance] = True
    return pd.DataFrame(np.where(contact[:, None], smooth, 0.0), fine.index, fine.columns)


def stances(vertical_bw: np.ndarray) -> list[slice]:
    """The runs of samples in contact. One that the record cuts short need not show its peak."""
    runs = ndimage.find_objects(ndimage.label(vertical_bw > NOISE_FLOOR_BW)[0])
    return [
        run
        for (run,) in runs
        if vertical_bw[run].max() > MIN_STANCE_PEAK_BW
        or run.start == 0
        or run.stop == len(vertical_bw)
    ]


def _on_grid(table: pd.DataFrame) -> pd.DataFrame:
    # Times are whole ticks over GRID_HZ, so those of different records compare exactly.
    first, last = np.rint(table.index[[0, -1]].to_numpy() * GRID_HZ)
    time_s = np.arange(first, last + 1) / GRID_HZ
    return pd.DataFrame(CubicSpline(table.index, table)(time_s), time_s, table.columns)
