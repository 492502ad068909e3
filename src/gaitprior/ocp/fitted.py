"""What makes a solution a person: how it was fitted, and what was found. See docs/fit.md."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat

from gaitprior.base.settings import Settings

# The kinds of column that a person's nodes have beside a prediction's.
MEASURED, SPREAD, HELD, FREE = KINDS = "measured", "measured_sd", "held", "free"


class Following(Settings):
    """The weights of the measurements, each for one channel, beside the scenario's own terms."""

    angles: PositiveFloat = 0.01  # per degree²
    forces: NonNegativeFloat = 0.004  # per (% of body weight)²
    emg: NonNegativeFloat = 0.5  # per peak²
    stride: PositiveFloat = 1000.0  # per squared logarithm of its duration
    holding: float = Field(4.0, ge=1)  # times those of angles and forces, in a fit's last solve
    # A prediction keeps these terms' slope at the fit, and this share of their curvature.
    # None leaves that to the fit.
    curvature: float | None = Field(None, gt=0, le=1)


class Estimate(Settings):
    """One of the body's parameters: a factor, or a length in metres."""

    value: float
    low: float  # one standard deviation either way
    high: float
    expected: float  # before the gait was seen
    basis: Literal["gait", "exam", "undetermined"]


class Person(Settings):
    """All that a prediction needs beside the solution's scenario, model and nodes."""

    following: Following
    trust: dict[str, PositiveFloat]  # the factor on each angle's error
    stride_s: PositiveFloat  # as measured
    muscles: dict[str, tuple[str, ...]]  # under each channel of EMG
    trials: int
    strides: float
    on_treadmill: bool
    estimates: dict[str, Estimate] = Field({})
    warnings: tuple[str, ...] = ()
    cpu_seconds: float = 0.0
