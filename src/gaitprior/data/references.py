"""Measured gait to compare with: the mean and SD over people of a cycle, at one speed."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

import numpy as np
import pandas as pd

from gaitprior.base.channels import LUMBAR_ANGLES, PELVIS_ANGLES
from gaitprior.base.errors import InputError
from gaitprior.base.storage import load_arrays, save_arrays
from gaitprior.data.cycles import duty_factor

Gait = Literal["walk", "run"]

# How far beyond its slowest or fastest speed a source still serves, as a share of that speed.
SPEED_TOLERANCE = 0.1
# Thigh plus shank over stature (Drillis and Contini 1966): sources give only their statures.
LEG_SHARE_OF_STATURE = 0.245 + 0.246
# What a reference holds besides the scored channels, if its source measured them well.
POSTURE_ANGLES = (*PELVIS_ANGLES, *LUMBAR_ANGLES, "hip_adduction_r", "hip_rotation_r")
_CURVES = ("mean", "sd")
_VERSION = 2


@dataclass(frozen=True, eq=False, kw_only=True)
class Reference:
    """`mean` and `sd` have 100 rows from right foot strike, in degrees and body weights."""

    name: str
    gait: Gait
    speed_mps: float
    mean: pd.DataFrame = field(repr=False)
    sd: pd.DataFrame = field(repr=False)
    n_people: int
    # As the corpus names them. A published mean curve names nobody.
    people: tuple[str, ...] = ()
    cadence_spm: float
    duty_factor: float
    # What was added to the source's angles, to bring their zeros to OpenSim's.
    offsets_deg: Mapping[str, float] = field(default_factory=dict)
    # Thigh plus shank, on average. None if the source does not say how tall its people are.
    leg_length_m: float | None = None

    def resized(self, leg_length_m: float | None) -> Self:
        """The same gait on other legs: it keeps its Froude number and dimensionless cadence.

        Angles, forces in body weights and the duty factor have no dimension, and stay.
        """
        if leg_length_m is None or self.leg_length_m is None:
            return self
        slowing = time_scale(self.leg_length_m, leg_length_m)
        return replace(
            self,
            speed_mps=self.speed_mps * slowing,
            cadence_spm=self.cadence_spm / slowing,
            leg_length_m=leg_length_m,
        )


def time_scale(from_leg_m: Any, to_leg_m: float) -> Any:
    """What multiplies durations, and speeds too, between dynamically similar bodies."""
    return (to_leg_m / from_leg_m) ** 0.5


class Stride(NamedTuple):
    """One person's cycle, in the form of `Reference.mean`."""

    person: str
    speed_mps: float
    duration_s: float
    cycle: pd.DataFrame


def pool(
    strides: Sequence[Stride], *, name: str, gait: Gait, leg_length_m: float | None = None
) -> Reference:
    """Average each person's strides and then the people, so that everyone counts once."""
    owners = [stride.person for stride in strides]
    people = tuple(sorted(set(owners)))
    if len(people) < 2:
        raise InputError(f"{name}: a band needs two people or more, not {len(people)}")
    cycles = pd.concat([stride.cycle for stride in strides], keys=owners)
    by_phase = cycles.groupby(level=[0, 1]).mean().groupby(level=1)
    sd = by_phase.std().dropna(axis=1)  # a channel needs two people too
    scalars = pd.DataFrame(
        [(s.speed_mps, 120 / s.duration_s, duty_factor(s.cycle["grf_y_r"])) for s in strides],
        index=owners,
    )
    speed_mps, cadence_spm, duty = scalars.groupby(level=0).mean().mean().round(6)
    return Reference(
        name=name,
        gait=gait,
        speed_mps=speed_mps,
        mean=by_phase.mean()[sd.columns],
        sd=sd,
        n_people=len(people),
        people=people,
        cadence_spm=cadence_spm,
        duty_factor=duty,
        leg_length_m=leg_length_m,
    )


def reference_at(
    references: Iterable[Reference],
    speed_mps: float,
    *,
    gait: str | None = None,
    leg_length_m: float | None = None,
) -> Reference | None:
    """The reference at a speed, interpolated within the first source that covers it.

    Nothing is extrapolated. Up to `SPEED_TOLERANCE` beyond a source's range, its nearest
    reference is returned with its own `speed_mps`. Further out there is none.
    Given a leg length, the references are first `resized` to it.
    """
    sources: dict[tuple[str, str], list[Reference]] = {}
    for reference in references:
        if gait in (None, reference.gait):
            resized = reference.resized(leg_length_m)
            sources.setdefault((reference.name, reference.gait), []).append(resized)
    for source in sources.values():
        source.sort(key=lambda reference: reference.speed_mps)
        for slow, fast in pairwise(source):
            if slow.speed_mps < speed_mps < fast.speed_mps:
                return _between(slow, fast, speed_mps)
        nearest = min(source, key=lambda reference: abs(reference.speed_mps - speed_mps))
        if abs(speed_mps - nearest.speed_mps) <= SPEED_TOLERANCE * nearest.speed_mps:
            return nearest
    return None


def _between(slow: Reference, fast: Reference, speed_mps: float) -> Reference:
    share = (speed_mps - slow.speed_mps) / (fast.speed_mps - slow.speed_mps)
    blended: dict[str, Any] = {
        name: (1 - share) * getattr(slow, name) + share * getattr(fast, name)
        for name in (*_CURVES, "cadence_spm", "duty_factor")
    }
    shared = slow.mean.columns.intersection(fast.mean.columns)
    blended |= {name: blended[name][shared] for name in _CURVES}
    people = tuple(sorted({*slow.people, *fast.people}))
    n_people = len(people) or max(slow.n_people, fast.n_people)
    return replace(slow, speed_mps=speed_mps, people=people, n_people=n_people, **blended)


def save_references(path: Path, references: Iterable[Reference]) -> None:
    arrays, entries = {}, []
    for number, reference in enumerate(references):
        entry = {item.name: getattr(reference, item.name) for item in fields(reference)}
        for curve in _CURVES:
            arrays[f"{number}/{curve}"] = entry[curve].to_numpy(np.float64)
            entry[curve] = entry[curve].columns.tolist()
        entries.append(entry)
    save_arrays(path, arrays, entries, kind="references", version=_VERSION)


def load_references(path: Path) -> list[Reference]:
    arrays, entries = load_arrays(path, kind="references", version=_VERSION)
    for number, entry in enumerate(entries):
        entry["people"] = tuple(entry["people"])
        for curve in _CURVES:
            entry[curve] = pd.DataFrame(arrays[f"{number}/{curve}"], columns=entry[curve])
    return [Reference(**entry) for entry in entries]
