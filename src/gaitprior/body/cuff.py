"""A cuff's stiffness and damping, from a recording of a device's torque. See docs/cuffs.md."""

from typing import NamedTuple

import numpy as np
from scipy import optimize, signal

from gaitprior.base.errors import InputError

SHORTEST_S = 2.0
_CUT_OFF_HZ = 10.0
_SETTLING_S = 0.2  # at each end, for the filter and for the cuff's unknown start
_BLOCKS = 8
_LONGEST_LAG_S = 0.5
_LEAST_RANGE_NM = 1e-3
_LEAST_SIGNIFICANCE = 3.0  # of the compliance, in standard errors


class CuffFit(NamedTuple):
    """The cuff that explains a recording best.

    Attributes:
        stiffness_nm_per_rad: As a scenario's `body.cuffs` takes it.
        damping_nms_per_rad: The same.
        stiffness_error_nm_per_rad: Its standard error.
        damping_error_nms_per_rad: Its standard error.
        give_deg: The range over which the device turned against the limb, by the fit.
        residual_deg: The RMS of what the fit leaves of the filtered give.
    """

    stiffness_nm_per_rad: float
    damping_nms_per_rad: float
    stiffness_error_nm_per_rad: float
    damping_error_nms_per_rad: float
    give_deg: float
    residual_deg: float


def lagged(torque_nm: np.ndarray, step_s: float, lag_s: float) -> np.ndarray:
    """The share of a torque that a spring bears beside a damper. `lag_s` is damping over stiffness.

    It is exact for a torque that is linear between its samples, and steady before the first.
    """
    decay = np.exp(-step_s / lag_s) if lag_s else 0.0
    mean = lag_s / step_s * (1 - decay)
    change_nm = signal.lfilter([1 - mean, mean - decay], [1, -decay], torque_nm - torque_nm[0])
    return torque_nm[0] + change_nm


def fitted_cuff(torque_nm: np.ndarray, give_rad: np.ndarray, step_s: float) -> CuffFit:
    """`give_rad` is the device's angle less the joint's, from any zero.

    The give is worked out from the torque, so that no noisy angle is differentiated. The errors
    are a jackknife's over stretches of time, as neighbouring samples are not independent.
    """
    # The cuff is linear, so one filter on both signals takes out noise and changes nothing else.
    low_pass = signal.butter(2, min(_CUT_OFF_HZ, 0.4 / step_s), fs=1 / step_s, output="sos")
    torque_nm, give_rad = signal.sosfiltfilt(low_pass, [torque_nm, give_rad])
    edge = round(_SETTLING_S / step_s)
    inside = np.arange(edge, len(torque_nm) - edge)

    def line(lag_s: float, rows: np.ndarray) -> tuple[float, np.ndarray]:
        """The compliance, and the residuals."""
        borne_nm = lagged(torque_nm, step_s, lag_s)[rows]
        terms = np.column_stack([borne_nm, np.ones(len(rows))])
        coefficients = np.linalg.lstsq(terms, give_rad[rows])[0]
        return coefficients[0], give_rad[rows] - terms @ coefficients

    def best(rows: np.ndarray) -> tuple[float, float]:
        lag_s = optimize.minimize_scalar(
            lambda lag_s: np.square(line(lag_s, rows)[1]).sum(),
            bounds=(0, _LONGEST_LAG_S),
            options={"xatol": 1e-6},
        ).x
        return line(lag_s, rows)[0], lag_s

    compliance, lag_s = best(inside)
    blocks = np.array_split(inside, _BLOCKS)
    compliances, lags_s = np.transpose([best(np.setdiff1d(inside, block)) for block in blocks])
    is_steady = np.ptp(torque_nm) < _LEAST_RANGE_NM
    if is_steady or abs(compliance) <= _LEAST_SIGNIFICANCE * _standard_error(compliances):
        raise InputError("the cuff's give is lost in the noise; record longer, or larger torques")
    if compliance < 0:
        raise InputError(
            "the device turns against its torque; give the torque on the limb, and both angles, "
            "the same positive direction"
        )
    return CuffFit(
        float(1 / compliance),
        float(lag_s / compliance),
        _standard_error(1 / compliances),
        _standard_error(lags_s / compliances),
        float(np.degrees(compliance * np.ptp(lagged(torque_nm, step_s, lag_s)[inside]))),
        float(np.degrees(line(lag_s, inside)[1].std())),
    )


def _standard_error(without_each_block: np.ndarray) -> float:
    return float(np.sqrt(_BLOCKS - 1) * without_each_block.std())
