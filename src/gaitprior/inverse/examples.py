"""Motions whose ground forces are known, to train on and to score with."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from gaitprior.base.channels import SIDES
from gaitprior.data.filtering import NOISE_FLOOR_BW
from gaitprior.data.force_columns import centre_columns, columns_along, moment_columns
from gaitprior.data.lab_sheet import Loaded
from gaitprior.data.recording import read_forces
from gaitprior.data.screening import screen
from gaitprior.data.trials import Trial
from gaitprior.formats.read import read_angles
from gaitprior.formats.table import xyz
from gaitprior.inverse.body import Body
from gaitprior.inverse.equations import CUTOFF_HZ, Equations, equations
from gaitprior.inverse.features import FEATURES, Seen, resampled, see
from gaitprior.inverse.motion import positions_of, sized, skeleton_for

FORCE_CUTOFF_HZ = 30.0
MAX_DELAY_S = 0.03  # twice what soft tissue and the filters of most laboratories explain
WRENCHES = xyz(f"{kind}_{side}" for side in SIDES for kind in ("force", "moment"))


@dataclass(frozen=True, eq=False)
class Example:
    """A trial, with the loads under the feet.

    Attributes:
        name: The trial's.
        person: Who moved.
        gait: "walk" or "run".
        body: Theirs.
        positions: Unfiltered coordinates, by time.
        wrenches: `WRENCHES`, by time and unfiltered: in the laboratory's axes and about its origin,
            in N and N·m. The moments are NaN without centres of pressure.
        known: By time, whether the plates bear the whole body.
    """

    name: str
    person: str
    gait: str
    body: Body = field(repr=False)
    positions: pd.DataFrame = field(repr=False)
    wrenches: pd.DataFrame = field(repr=False)
    known: pd.Series = field(repr=False)

    @cached_property
    def standardised(self) -> pd.DataFrame:
        return self.body.standardised(self.positions)

    @cached_property
    def seen(self) -> Seen:
        return see(self.body.skeleton, self.standardised)

    @cached_property
    def equations(self) -> Equations:
        return equations(self.body.skeleton, self.standardised, self.seen)

    @cached_property
    def is_known(self) -> np.ndarray:
        """By frame of `seen`."""
        time_s = self.seen.time_s / self.body.tempo
        is_on_record = (self.wrenches.index[0] <= time_s) & (time_s <= self.wrenches.index[-1])
        return is_on_record & (np.interp(time_s, self.known.index, self.known, 0, 0) > 0.5)

    @cached_property
    def loads(self) -> np.ndarray:
        """By frame, side and component, as `Equations` takes them. NaN is unknown."""
        loads = self.smoothed_loads(FORCE_CUTOFF_HZ)
        is_loaded = loads[..., 1:2] > NOISE_FLOOR_BW
        return np.where(self.is_known[:, None, None], loads * is_loaded, np.nan).astype(np.float32)

    @cached_property
    def joint_moments(self) -> np.ndarray:
        """Inverse dynamics, with the loads filtered as the motion is. Else impacts would ring."""
        moments = self.equations.joint_moments(self.smoothed_loads(CUTOFF_HZ))
        return np.where(self.is_known[:, None, None], moments, np.nan).astype(np.float32)

    def smoothed_loads(self, cutoff_hz: float) -> np.ndarray:
        seen, body = self.seen, self.body
        known_s = self.wrenches.index.to_numpy() * body.tempo
        force, moment = np.split(self.wrenches.to_numpy().reshape(-1, 2, 6) / body.weight_n, 2, 2)
        soles_m = [np.interp(known_s, seen.time_s, x) for x in seen.soles_m.reshape(-1, 6).T]
        moment = moment / body.size - np.cross(np.transpose(soles_m).reshape(-1, 2, 3), force)
        both = np.stack([force, moment], axis=2)
        smooth = resampled(known_s, np.nan_to_num(both), seen.time_s, cutoff_hz)
        smooth[:, np.isnan(both).any(axis=0)] = np.nan
        own = smooth @ seen.axes()
        own[:, 1, 1] *= -1  # a mirror reverses the sense of a turn
        return own.reshape(-1, 2, 6)


def measured_example(loaded: Loaded, folder: Path, own: Body | None, *, is_theirs: bool) -> Example:
    """A trial of a sheet, which has forces.

    Args:
        loaded: The trial and its recording, by which it is screened.
        folder: Where its paths start.
        own: The kind of body that gave the angles. By default, the generic one.
        is_theirs: Whether that has the person's size. If not, the pelvis's height tells it.
    """
    trial, path = loaded.trial, folder / loaded.trial.angle_file
    table = read_angles(path).data
    skeleton = own.skeleton if own else skeleton_for(table, path)
    positions = positions_of(table, skeleton, path).drop(columns=list(trial.mask), errors="ignore")
    size = own.size if own and is_theirs else sized(positions, skeleton, path)
    screened = screen(trial, loaded.recording).signals["grf_y_r"].notna()
    known = screened.reindex(positions.index, method="nearest", tolerance=0.006, fill_value=False)
    body = Body(skeleton, size, trial.mass_from_grf_kg)
    wrenches = plate_wrenches(trial, folder / str(trial.force_file))
    return Example(trial.name, trial.person, trial.gait, body, positions, wrenches, known)


def late_people(examples: Iterable[Example]) -> dict[str, float]:
    """Those whose plates are out of step with their motion, with the plates' delay in seconds.

    The delay is the one at which the total vertical force best obeys Newton's law.
    """
    delays_s, misfits = np.arange(-0.1, 0.1001, 0.005), defaultdict(list)
    for example in examples:
        time_s, total_bw = example.seen.time_s, example.loads[..., 1].sum(axis=1)
        newton_bw = example.seen.features[:, FEATURES.index("smooth_newton_y")]
        if (known := example.is_known).any():
            gaps = [
                np.interp(time_s - s, time_s, newton_bw)[known] - total_bw[known] for s in delays_s
            ]
            misfits[example.person].append(np.var(gaps, axis=1) * known.sum())
    best_s = {person: delays_s[np.sum(own, axis=0).argmin()] for person, own in misfits.items()}
    return {person: float(s) for person, s in best_s.items() if round(abs(s), 3) > MAX_DELAY_S}


def plate_wrenches(trial: Trial, path: Path) -> pd.DataFrame:
    table = read_forces(path).data.set_index("time")

    def vectors(names: dict[str, str]) -> np.ndarray:
        """An axis may be lacking, and so may the centre of an unloaded plate."""
        return table.reindex(columns=[names.get(a) for a in trial.force_axes]).fillna(0).to_numpy()

    feet = []
    for plates in trial.right_force, trial.left_force:
        total = np.zeros((len(table), 6))
        for plate in plates:
            force = table[columns_along(plate, trial.force_axes, table.columns)].to_numpy()
            centres = centre_columns(plate, table.columns)
            centre = vectors(centres) if centres else np.nan * force
            free = vectors(moment_columns(plate, table.columns))
            total += np.hstack([force, np.cross(centre, force) + free])
        feet.append(total)
    return pd.DataFrame(np.hstack(feet), table.index + trial.force_shift_s, WRENCHES)
