"""`gaitprior fit-cuff`."""

from pathlib import Path
from typing import Annotated

import typer

import gaitprior


def fit_cuff(
    recording: Annotated[
        Path,
        typer.Argument(
            metavar="X.csv", help="With time, torque_nm, joint_angle_deg and device_angle_deg."
        ),
    ],
    spring: Annotated[
        float | None,
        typer.Option(metavar="NM/RAD", help="A plain spring's stiffness, in place of its angle."),
    ] = None,
    spring_damping: Annotated[
        float, typer.Option(metavar="NMS/RAD", help="That spring's damping.")
    ] = 0.0,
) -> None:
    """Fit a device's cuff to its measured torque."""
    cuff = gaitprior.fit_cuff(
        recording, spring_nm_per_rad=spring, spring_damping_nms_per_rad=spring_damping
    )
    print(
        f"# The cuff gives by {cuff.give_deg:.1f} degrees, and the fit misses that by "
        f"{cuff.residual_deg:.2f} RMS. For body.cuffs.ANGLE:",
        f"stiffness_nm_per_rad: {cuff.stiffness_nm_per_rad:.1f}"
        f"  # standard error {cuff.stiffness_error_nm_per_rad:.1f}",
        f"damping_nms_per_rad: {cuff.damping_nms_per_rad:.2f}"
        f"  # standard error {cuff.damping_error_nms_per_rad:.2f}",
        sep="\n",
    )
