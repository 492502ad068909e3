"""A trained network: its file, and its evaluation in NumPy. `module.py` is its twin in PyTorch.

One network serves both legs, as the left one is shown to it in a mirror.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import ndimage

from gaitprior.base.errors import InputError
from gaitprior.base.settings import Settings, validate
from gaitprior.base.storage import load_arrays, save_arrays
from gaitprior.inverse.body import JOINTS
from gaitprior.inverse.features import FEATURES, RATE_HZ, views
from gaitprior.inverse.settings import DynamicsSettings

FORMAT_VERSION = 1
COVERAGE = 0.9  # of the intervals
# What counts as a unit of error: in a force, in BW, and in a moment, in BW·m.
FORCE_UNITS_BW, MOMENT_UNIT_BWM = np.array([0.03, 0.05, 0.03], np.float32), 0.015
UNITS = np.array([*FORCE_UNITS_BW, *[MOMENT_UNIT_BWM] * len(JOINTS)], np.float32)
OUTPUTS = 7 + len(JOINTS) + len(UNITS)
_NEWTON = FEATURES.index("smooth_newton_x")
# Likeness to gait is judged by places and velocities, which noise spoils least.
POSTURE = [
    place
    for place, name in enumerate(FEATURES)
    if name[-2:] in ("_x", "_y") and not any(word in name for word in ("accel", "newton", "height"))
]
_LIKENESS_SPAN_S, _NEAR_THE_MEAN_SD = 0.4, 3.0


class Legs(NamedTuple):
    """By side and time, in the leg's own axes, in body weights and the standard body's metres."""

    force: Any
    centre: Any  # of pressure: forward and outward from the middle of the sole
    free_moment: Any
    joint_moments: Any
    spread: Any  # the expected size of the error in the force and the joint moments


def decoded(outputs: Any, features: Any, xp: Any = np) -> Legs:
    """What the last layer means, for arrays or tensors.

    A foot bears a share of the force that Newton's law gives, after a correction.
    """
    share, joints = (1 + xp.tanh(2 * outputs[..., :1])) / 2, 7 + len(JOINTS)
    return Legs(
        force=share * (features[..., _NEWTON : _NEWTON + 3] + 0.3 * outputs[..., 1:4]),
        centre=0.05 * outputs[..., 4:6],
        free_moment=0.005 * share * outputs[..., 6:7],
        joint_moments=0.06 * outputs[..., 7:joints],
        spread=xp.exp(3 * xp.tanh(outputs[..., joints:] / 3)) * xp.asarray(UNITS),
    )


def loads(legs: Legs, xp: Any = np) -> Any:
    """Each foot's force, and its moment about the middle of the sole."""
    (fx, fy, fz), (x, z) = (xp.moveaxis(part, -1, 0) for part in (legs.force, legs.centre))
    return xp.stack([fx, fy, fz, -z * fy, z * fx - x * fz + legs.free_moment[..., 0], x * fy], -1)


class _Header(Settings):
    settings: DynamicsSettings
    features: tuple[str, ...]
    trained_on: tuple[str, ...]
    validated_on: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Network:
    """The learned part of `dynamics`.

    Attributes:
        arrays: The layers' weights, under PyTorch's names; the features' `offset` and `scale`; the
            `widths` that turn a spread into an interval; and the `postures` of its training, with
            the `limit` of the distance from them.
        settings: Its shape and training.
        trained_on: Who shaped the weights.
        validated_on: Who set the widths and the limit.
    """

    arrays: Mapping[str, np.ndarray] = field(repr=False)
    settings: DynamicsSettings
    trained_on: tuple[str, ...] = ()
    validated_on: tuple[str, ...] = ()

    def __call__(self, features: np.ndarray) -> Legs:
        """From one recording's features, by time."""
        both = views(features)
        hidden = self._dense("first", self._normalised(both))
        if self.settings.kind == "recurrent":
            backward = self._recurrent(hidden[:, ::-1], "_reverse")[:, ::-1]
            hidden += self._dense("mix", np.concatenate([self._recurrent(hidden), backward], 2))
            hidden += self._dense("after.1", _silu(self._dense("after.0", hidden)))
        else:
            for i, reach in enumerate(self.settings.dilations):
                padded = np.pad(hidden, [(0, 0), (reach, reach), (0, 0)])
                taps = np.concatenate([padded[:, : -2 * reach], hidden, padded[:, 2 * reach :]], 2)
                hidden += self._dense(f"mix.{i}", _silu(self._dense(f"taps.{i}", taps)))
        legs = decoded(self._dense("last", hidden), both)
        return legs._replace(spread=legs.spread * self.arrays["widths"])

    def unlikeness(self, features: np.ndarray) -> np.ndarray:
        """By time, the distance from the nearest posture of its training. Above 1 is unlike.

        It is relative to the distance from the mean one, since runs scatter more than walks.
        """
        own, known = self.postures_of(features), self.arrays["postures"]
        from_mean = (own**2).sum(axis=1)
        from_nearest = ((known**2).sum(axis=1) - 2 * own @ known.T).min(axis=1) + from_mean
        share = np.sqrt(from_nearest.clip(0) / from_mean.clip(_NEAR_THE_MEAN_SD**2))
        span = round(_LIKENESS_SPAN_S * RATE_HZ)
        return ndimage.uniform_filter1d(share, span) / self.arrays["limit"]

    def postures_of(self, features: np.ndarray) -> np.ndarray:
        return self._normalised(features)[..., POSTURE]

    def _normalised(self, features: np.ndarray) -> np.ndarray:
        return (features - self.arrays["offset"]) / self.arrays["scale"]

    def _dense(self, name: str, x: np.ndarray) -> np.ndarray:
        return x @ self.arrays[f"{name}.weight"].T + self.arrays[f"{name}.bias"]

    def _recurrent(self, x: np.ndarray, suffix: str = "") -> np.ndarray:
        """PyTorch's GRU, in one direction."""
        w_in, b_in, w_own, b_own = (
            self.arrays[f"recurrent.{kind}_{source}_l0{suffix}"]
            for source in ("ih", "hh")
            for kind in ("weight", "bias")
        )
        width = w_own.shape[1]
        states = [np.zeros((len(x), width), np.float32)]
        for given in (x @ w_in.T + b_in).swapaxes(0, 1):
            own = states[-1] @ w_own.T + b_own
            gates = (1 + np.tanh((given + own)[:, : 2 * width] / 2)) / 2
            new = np.tanh(given[:, 2 * width :] + gates[:, :width] * own[:, 2 * width :])
            states.append(new + gates[:, width:] * (states[-1] - new))
        return np.stack(states[1:], axis=1)

    def save(self, path: str | Path) -> None:
        """Write the network.

        Args:
            path: A .safetensors file.
        """
        people = {"trained_on": self.trained_on, "validated_on": self.validated_on}
        meta = _Header(settings=self.settings, features=FEATURES, **people).model_dump(mode="json")
        save_arrays(Path(path), self.arrays, meta, kind="dynamics", version=FORMAT_VERSION)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a network. A damaged file raises `InputError`.

        Args:
            path: A file that `save` wrote.
        """
        arrays, meta = load_arrays(Path(path), kind="dynamics", version=FORMAT_VERSION)
        header = validate(_Header, meta, source=path)
        if list(header.features) != FEATURES:
            raise InputError(f"{path}: features: not those that this gaitprior computes")
        return cls(arrays, header.settings, header.trained_on, header.validated_on)


def _silu(x: np.ndarray) -> np.ndarray:
    half = x / 2
    return half * (1 + np.tanh(half))
