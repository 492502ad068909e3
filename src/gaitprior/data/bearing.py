"""Which foot bears a plate's load. Neither the plate's name nor its place in a file tells."""

import numpy as np

from gaitprior.data.filtering import MIN_STANCE_PEAK_BW

_SWINGING_MPS = 0.6  # how much faster than the other a foot moves in the air
_STRAY_SHARE = 0.2  # of the impulse, during which its foot may seem to swing
_NEARER = 0.7  # the loaded foot's distance over the other's


def bearer(
    vertical_bw: np.ndarray, speeds_mps: np.ndarray, distances_m: np.ndarray | None = None
) -> int | None:
    """The index of the one side whose foot does not swing under the load, or None if in doubt.

    Args:
        vertical_bw: The plate's load, by sample.
        speeds_mps: The feet's speeds, by sample and side. Only their difference counts.
        distances_m: Each foot's distance from the load, if known. A much farther one bears none.
    """
    is_swinging = speeds_mps - speeds_mps[:, ::-1] > _SWINGING_MPS
    is_firm = vertical_bw > MIN_STANCE_PEAK_BW
    may_bear = vertical_bw @ (is_swinging & is_firm[:, None]) < _STRAY_SHARE * vertical_bw.sum()
    if distances_m is not None:
        may_bear &= _NEARER * distances_m <= distances_m.min()
    return int(may_bear.argmax()) if may_bear.sum() == 1 else None
