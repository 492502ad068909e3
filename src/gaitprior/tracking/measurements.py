"""What was recorded of a motion, and its values at the nodes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from gaitprior.formats.table import xyz
from gaitprior.ocp.tracked import Seat


@dataclass(frozen=True, eq=False)
class Measurements:
    """Tables indexed by time, with y up and the person facing about +x. NaN is unknown."""

    markers_m: pd.DataFrame = field(default_factory=pd.DataFrame)  # NAME_x, NAME_y, NAME_z
    forces_bw: pd.DataFrame = field(default_factory=pd.DataFrame)  # grf_x_r … grf_z_l
    # In a sensor's own axes, any of SEGMENT/acceleration_x … in m/s², SEGMENT/spin_x … in rad/s,
    # and SEGMENT/up_x …, the unit vector against gravity.
    inertial: pd.DataFrame = field(default_factory=pd.DataFrame)
    angles_rad: pd.DataFrame = field(default_factory=pd.DataFrame)  # of joints, by coordinate
    emg: pd.DataFrame = field(default_factory=pd.DataFrame)  # envelopes, by channel
    emg_muscles: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # under each channel
    seats: Mapping[str, Seat] = field(default_factory=dict)  # a first guess, by segment

    @property
    def markers(self) -> list[str]:
        return [name.removesuffix("_x") for name in self.markers_m.columns[::3]]

    @property
    def sensors(self) -> list[str]:
        return list(dict.fromkeys(name.partition("/")[0] for name in self.inertial.columns))

    def with_markers(self, names: Iterable[str]) -> Self:
        """The measurements with these markers alone."""
        return replace(self, markers_m=self.markers_m[xyz(names)])

    def at(self, time_s: np.ndarray) -> Self:
        """The measurements at evenly spaced nodes.

        Forces and sensors are averaged, as a node's acceleration is.
        """
        return replace(
            self,
            markers_m=interpolated(self.markers_m, time_s),
            forces_bw=_averaged(self.forces_bw, time_s),
            inertial=_averaged(self.inertial, time_s),
            angles_rad=interpolated(self.angles_rad, time_s),
            emg=interpolated(self.emg, time_s),
        )


def interpolated(table: pd.DataFrame, time_s: np.ndarray) -> pd.DataFrame:
    """A table at other times. It is unknown beside a gap and beyond the record."""
    if table.empty:
        return pd.DataFrame(index=time_s)
    # Files round their times, which must not put a node a hair outside the record.
    own_s, time = np.round(table.index.to_numpy(), 6), np.round(time_s, 6)
    columns = {name: np.interp(time, own_s, table[name], np.nan, np.nan) for name in table}
    return pd.DataFrame(columns, time_s)


def _averaged(table: pd.DataFrame, time_s: np.ndarray) -> pd.DataFrame:
    """A table's means over triangles that reach the next nodes, as a second difference sees it."""
    if table.empty:
        return pd.DataFrame(index=time_s)
    lags = np.linspace(-1, 1, 17)[1:-1]
    # A node that is on record stays known, though its triangle reaches beyond the record's end.
    limits_s = np.minimum(time_s, table.index[0]), np.maximum(time_s, table.index[-1])
    shifted_s = np.clip(time_s + lags[:, None] * (time_s[1] - time_s[0]), *limits_s)
    shifted = [interpolated(table, own_s) for own_s in shifted_s]
    return pd.DataFrame(np.average(shifted, 0, 1 - abs(lags)), time_s, table.columns)
