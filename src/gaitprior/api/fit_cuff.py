"""From a table of a device's torque and of angles to the cuff between device and limb."""

from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import Field

from gaitprior.base.errors import InputError
from gaitprior.base.settings import Settings, unknown, validate
from gaitprior.body.cuff import SHORTEST_S, CuffFit, fitted_cuff, lagged
from gaitprior.formats.sheet import read_series

TIME, TORQUE, JOINT, DEVICE = "time", "torque_nm", "joint_angle_deg", "device_angle_deg"
_LONGEST_STEP_S = 0.05


class _Spring(Settings):
    spring_nm_per_rad: float | None = Field(gt=0)
    spring_damping_nms_per_rad: float = Field(ge=0)


def fit_cuff(
    recording: str | Path | pd.DataFrame,
    *,
    spring_nm_per_rad: float | None = None,
    spring_damping_nms_per_rad: float = 0.0,
) -> CuffFit:
    """Fit the stiffness and damping of the cuff through which a device acts on a joint.

    Args:
        recording: A CSV file or a table, with `time` in seconds, the device's `torque_nm` on the
            limb, the person's `joint_angle_deg`, and the device's own `device_angle_deg`.
        spring_nm_per_rad: The stiffness of a device that is a plain spring. Its angle then follows
            from its torque, and is not read.
        spring_damping_nms_per_rad: That spring's damping.

    Returns:
        `stiffness_nm_per_rad` and `damping_nms_per_rad`, their standard errors, and how well the
        cuff explains the recording. One that does not determine them raises `InputError`.
    """
    given = spring_nm_per_rad, spring_damping_nms_per_rad
    spring = validate(_Spring, dict(zip(_Spring.model_fields, given, strict=True)), source="")
    stiffness, damping = spring.spring_nm_per_rad, spring.spring_damping_nms_per_rad
    if damping and not stiffness:
        raise InputError("spring_damping_nms_per_rad: give the spring's stiffness too")
    names = [TORQUE, JOINT] if stiffness else [TORQUE, JOINT, DEVICE]
    is_table = isinstance(recording, pd.DataFrame)
    table = (
        recording if isinstance(recording, pd.DataFrame) else read_series(Path(recording), names)
    )
    try:
        even, step_s = _evenly_sampled(table, names)
        if stiffness:
            device_rad = -lagged(even[TORQUE], step_s, damping / stiffness) / stiffness
        else:
            device_rad = np.radians(even[DEVICE])
        return fitted_cuff(even[TORQUE], device_rad - np.radians(even[JOINT]), step_s)
    except InputError as error:
        raise InputError(f"{'recording' if is_table else recording}: {error}") from None


def _evenly_sampled(table: pd.DataFrame, names: list[str]) -> tuple[dict[str, np.ndarray], float]:
    """The columns, of the rows that have all of them, and the step."""
    for name in TIME, *names:
        if name not in table:
            raise InputError(unknown("column", name, map(str, table.columns)))
    numbers = table[[TIME, *names]].apply(pd.to_numeric, errors="coerce")
    whole = numbers[np.isfinite(numbers.to_numpy(float)).all(axis=1)]
    time_s = whole[TIME].to_numpy(float)
    steps_s = np.diff(time_s)
    if (wrong := (steps_s <= 0) | (steps_s > _LONGEST_STEP_S * 1.001)).any():
        before_s, after_s = time_s[wrong.argmax() :][:2]
        raise InputError(
            f"after {before_s:g} s, the next whole row is at {after_s:g} s; time must rise by at "
            f"most {_LONGEST_STEP_S:g} s"
        )
    if steps_s.sum() < SHORTEST_S:
        raise InputError(
            f"its whole rows last {steps_s.sum():.3g} s, and a fit needs {SHORTEST_S:g}"
        )
    even_s, step_s = np.linspace(time_s[0], time_s[-1], len(time_s), retstep=True)
    return {name: np.interp(even_s, time_s, whole[name]) for name in names}, float(step_s)
