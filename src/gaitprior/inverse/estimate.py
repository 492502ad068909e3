"""From a body and its coordinates to both feet's loads and the legs' moments."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd
from scipy import ndimage

from gaitprior.base.channels import SIDES
from gaitprior.data.filtering import NOISE_FLOOR_BW
from gaitprior.inverse.body import LEG_COORDINATES, Body, joint_signs
from gaitprior.inverse.features import FEATURES, RATE_HZ, Seen, see
from gaitprior.inverse.network import Legs, Network

FORCE_COLUMNS = [f"ground_force_{side}_v{axis}" for side in SIDES for axis in "xyz"]
# Over a Gaussian window of this SD, the motion tells the mean vertical force better than the
# network does, except near a record's ends.
BALANCE_SD_S, _UNSURE_END_S = 0.1, 0.15


@dataclass(frozen=True, eq=False)
class Dynamics:
    """What `dynamics` estimates. The tables are indexed by the recording's own times.

    Attributes:
        ground_loads: Each foot's force, centre of pressure and free moment, in N, m and N·m, in the
            laboratory's axes and under OpenSim's usual names, such as `ground_force_r_vy`.
        moments_nm: The net moments at the hips, knees and ankles, by the recording's coordinates.
        uncertainty: For each force and moment, half the width of a 90 % interval around it.
        unlikeness: How far the motion is from those of the training. Above 1 it is unlike gait.
        weight_n: The body's weight.
        warnings: What had to be assumed, and when the motion is unlike gait.
    """

    ground_loads: pd.DataFrame = field(repr=False)
    moments_nm: pd.DataFrame = field(repr=False)
    uncertainty: pd.DataFrame = field(repr=False)
    unlikeness: pd.Series = field(repr=False)
    weight_n: float
    warnings: tuple[str, ...] = ()

    @property
    def forces_bw(self) -> pd.DataFrame:
        """The forces alone, as `grf_x_r` … `grf_z_l`."""
        names = [f"grf_{axis}_{side}" for side in SIDES for axis in "xyz"]
        return self.ground_loads[FORCE_COLUMNS].set_axis(names, axis=1) / self.weight_n

    @property
    def unlike_gait_s(self) -> list[tuple[float, float]]:
        """The spans in which the estimate and its uncertainty are not to be trusted."""
        time_s = self.unlikeness.index.to_numpy()
        spans = ndimage.find_objects(ndimage.label(self.unlikeness > 1)[0])
        return [(float(time_s[span][0]), float(time_s[span][-1])) for (span,) in spans]


def estimate(network: Network, body: Body, positions: pd.DataFrame) -> Dynamics:
    """The dynamics of a person's coordinates, which `positions_of` gave."""
    seen = see(body.skeleton, body.standardised(positions))
    legs = balanced(network(seen.features), seen)
    return in_laboratory(legs, network.unlikeness(seen.features), seen, body, positions.index)


def balanced(legs: Legs, seen: Seen) -> Legs:
    """With no trace of force in swing, and with the impulse that Newton's law asks for."""
    is_loaded = legs.force[..., 1:2] > NOISE_FLOOR_BW
    force, newton_bw = legs.force * is_loaded, seen.features[:, FEATURES.index("newton_y")]
    borne_bw, frames = force[..., 1].sum(axis=0), np.arange(len(newton_bw))
    trust = (np.minimum(frames, frames[::-1]) / (_UNSURE_END_S * RATE_HZ)).clip(max=1) ** 2
    smoothed = partial(ndimage.gaussian_filter1d, sigma=BALANCE_SD_S * RATE_HZ)
    lacking_bw = smoothed(trust * (newton_bw - borne_bw))
    gain = (1 + lacking_bw / smoothed(borne_bw).clip(0.3)).clip(0)[:, None]
    return legs._replace(force=force * gain, free_moment=legs.free_moment * is_loaded)


def in_laboratory(
    legs: Legs, unlikeness: np.ndarray, seen: Seen, body: Body, time_s: pd.Index
) -> Dynamics:
    """What holds for the standard body's legs, for the person, at the recording's times."""
    axes, moment_nm = seen.axes(), body.weight_n * body.size
    loads: dict[str, np.ndarray] = {}
    spreads: dict[str, np.ndarray] = {}
    for i, side in enumerate(SIDES):
        offset_m = np.einsum("tij,tj->ti", axes[:, i][..., [0, 2]], legs.centre[i])
        parts = {
            f"force_{side}_v": body.weight_n * np.einsum("tij,tj->ti", axes[:, i], legs.force[i]),
            f"force_{side}_p": body.size * (seen.soles_m[:, i] + offset_m),
            f"torque_{side}_": moment_nm * (-1) ** i * legs.free_moment[i] * [0, 1, 0],
        }
        for prefix, values in parts.items():
            loads |= {f"ground_{prefix}{axis}": values[:, k] for k, axis in enumerate("xyz")}
        squares = np.einsum("tij,tj->it", axes[:, i] ** 2, legs.spread[i, :, :3] ** 2)
        spreads |= zip(FORCE_COLUMNS[3 * i :], body.weight_n * np.sqrt(squares), strict=False)

    def by_coordinate(values: np.ndarray) -> dict[str, np.ndarray]:
        return dict(zip(LEG_COORDINATES, moment_nm * np.hstack([*values]).T, strict=True))

    def table(columns: dict[str, np.ndarray]) -> pd.DataFrame:
        own_s, index = time_s.to_numpy() * body.tempo, time_s.rename("time")
        return pd.DataFrame(
            {n: np.interp(own_s, seen.time_s, v) for n, v in columns.items()}, index
        )

    signs = joint_signs(body.skeleton)
    moments, moment_spreads = by_coordinate(legs.joint_moments), by_coordinate(legs.spread[..., 3:])
    return Dynamics(
        ground_loads=table(loads),
        moments_nm=table({name: sign * moments[name] for name, sign in signs.items()}),
        uncertainty=table(spreads | {name: moment_spreads[name] for name in signs}),
        unlikeness=table({"unlikeness": unlikeness})["unlikeness"],
        weight_n=body.weight_n,
    )
