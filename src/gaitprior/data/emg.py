"""A lab's EMG, raw or as envelopes, brought to envelopes of the model's muscles."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import signal

from gaitprior.base.errors import InputError
from gaitprior.base.settings import read_yaml, unknown
from gaitprior.base.storage import require_file
from gaitprior.body.electrodes import muscles_under
from gaitprior.body.model import Model
from gaitprior.formats.c3d import read_analog
from gaitprior.formats.mot import read_mot
from gaitprior.formats.table import listing

HIGH_PASS_HZ, LOW_PASS_HZ = 30.0, 6.0
DELAY_S = 0.04  # from a muscle's EMG to its activation
_RAW_SHARE = 0.05  # of a signal's variance, above the high-pass. An envelope has next to none
_PEAK_QUANTILE = 0.99
_FEWEST_ROWS = 20
_SIDES = {"r": "r", "right": "r", "l": "l", "left": "l"}

# By channel: a muscle or group with its side, several, or nothing to leave the channel out.
# The key `side` gives the side of every name that has none.
ChannelMap = Mapping[str, str | Sequence[str] | None]


class Emg(NamedTuple):
    """Envelopes with a peak of about 1, by the time of the activation that follows them."""

    envelopes: pd.DataFrame
    muscles: dict[str, tuple[str, ...]]  # under each channel
    warnings: tuple[str, ...]


def read_emg(path: Path, model: Model, channels: ChannelMap | Path | None = None) -> Emg:
    """The channels of a .sto, .mot, .csv or .c3d file. `channels` may be a YAML file."""
    require_file(path)
    table = (read_analog if path.suffix.lower() == ".c3d" else read_mot)(path)
    data = table.data.set_index("time")
    if len(data) < _FEWEST_ROWS:
        raise InputError(f"{path}: {len(data)} rows are too few to filter")
    muscles, unnamed = _mapped(list(data.columns), model, channels)
    if not muscles:
        raise InputError(
            f"{path}: no channel's name tells a muscle and its side: {listing(unnamed)}; "
            "give a map of channels, with lines such as 'EMG1: soleus_r' or 'side: right'"
        )
    flat = [name for name in muscles if not data[name].max() > data[name].min()]
    envelopes = pd.DataFrame({name: envelope(data[name]) for name in muscles if name not in flat})
    flat += [name for name in envelopes.columns if not envelopes[name].quantile(_PEAK_QUANTILE) > 0]
    if not (live := {name: under for name, under in muscles.items() if name not in flat}):
        raise InputError(f"{path}: no channel has a signal: {listing(flat)}")
    envelopes = envelopes[list(live)].set_axis(envelopes.index + DELAY_S)
    left_out = {"their names tell no muscle and side": unnamed, "they have no signal": flat}
    warnings = [w for w in table.warnings if "unit unknown" not in w]
    warnings += [f"{path}: left out, as {why}: {listing(n)}" for why, n in left_out.items() if n]
    return Emg(envelopes / envelopes.quantile(_PEAK_QUANTILE), live, tuple(warnings))


def envelope(channel: pd.Series) -> pd.Series:
    """Raw EMG is high-passed, rectified and low-passed, with no lag. An envelope stays as it is."""
    time_s = channel.index.to_numpy(float)
    rate_hz = (len(time_s) - 1) / np.ptp(time_s)
    if rate_hz > 8 * HIGH_PASS_HZ:
        values = channel.interpolate(limit_direction="both").to_numpy()
        fast = _filtered(values, HIGH_PASS_HZ, "highpass", rate_hz)
        if fast.var() > _RAW_SHARE * values.var():
            smooth = _filtered(np.abs(fast), LOW_PASS_HZ, "lowpass", rate_hz)
            channel = pd.Series(smooth, channel.index).where(channel.notna())
    return channel.clip(lower=0)


def _filtered(values: np.ndarray, cutoff_hz: float, kind: str, rate_hz: float) -> np.ndarray:
    sections = signal.butter(2, cutoff_hz, kind, fs=rate_hz, output="sos")
    # Mirrored, as the default's point reflection would pin each end to one noisy sample.
    padding = min(len(values) - 1, round(rate_hz / cutoff_hz))
    return np.asarray(signal.sosfiltfilt(sections, values, padtype="even", padlen=padding))


def _mapped(
    names: list[str], model: Model, channels: ChannelMap | Path | None
) -> tuple[dict[str, tuple[str, ...]], list[str]]:
    """The muscles by channel; and the channels that neither the map nor their names explain."""
    source = channels if isinstance(channels, Path) else "the map of channels"
    given = read_yaml(channels) if isinstance(channels, Path) else channels or {}
    by_name = {str(key).casefold(): value for key, value in given.items()}
    side = None
    if (stated := by_name.pop("side", None)) and not (side := _SIDES.get(str(stated).lower())):
        raise InputError(f"{source}: side: expected right or left, not {stated!r:.60}")
    for key in by_name.keys() - {name.casefold() for name in names}:
        raise InputError(f"{source}: {unknown('channel', key, names)}")

    muscles, unnamed = dict[str, tuple[str, ...]](), []
    for name in names:
        if name.casefold() not in by_name:
            if under := muscles_under(model, name, side):
                muscles[name] = under
            else:
                unnamed.append(name)
            continue
        value = by_name[name.casefold()] or "none"
        for part in map(str, value if isinstance(value, list | tuple) else str(value).split(",")):
            if under := muscles_under(model, part, side):
                muscles[name] = tuple(dict.fromkeys([*muscles.get(name, ()), *under]))
            elif part.lower() != "none":
                cause = unknown("muscle", part, [muscle.name for muscle in model.muscles])
                raise InputError(f"{source}: {name}: {cause}")
    return muscles, unnamed
