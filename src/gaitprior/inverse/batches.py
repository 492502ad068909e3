"""Windows of the examples, as other laboratories might have recorded them."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from gaitprior.base.channels import ARM_ANGLES, LUMBAR_ANGLES
from gaitprior.body.anatomy import KNEE, SUBTALAR
from gaitprior.body.model import stem
from gaitprior.data.filtering import low_pass
from gaitprior.inverse.body import TRANSLATIONS, generic_skeleton
from gaitprior.inverse.examples import Example
from gaitprior.inverse.features import RATE_HZ, USUAL_NOISE_M, USUAL_NOISE_RAD, see, views

WINDOW, CLIPS = 64, (60, 200, 250)  # frames
_RUNNING_SHARE = 0.3  # of the windows, if there are both gaits
_RUNNING_WEIGHT = 0.5  # in the loss, since its errors are larger
_OFFSET_SD_DEG = {"ankle_angle": 4, KNEE: 1, "hip_rotation": 5, SUBTALAR: 5, "lumbar_extension": 6}
_USUAL_OFFSET_SD_DEG = 0.4


class Pool:
    """Disturbed clips of examples, in which each person counts by the root of their time."""

    def __init__(self, examples: Sequence[Example], frames: int, random: np.random.Generator):
        self._random, self._clips = random, []
        lengths = np.array([len(example.seen.time_s) for example in examples])
        chances = _shares(examples) / np.clip(lengths, WINDOW, np.mean(CLIPS))
        count = max(1, round(frames * chances.sum()))
        for index in random.choice(len(examples), count, p=chances / chances.sum()):
            example, length = examples[index], min(lengths[index], random.choice(CLIPS))
            start = random.integers(len(example.seen.time_s) - length + 1)
            self._clips.append((example, start, _disturbed(example, start, length, random)))
        sizes = np.array([max(len(features), WINDOW) for *_, features in self._clips])
        self._chances = sizes / sizes.sum()

    def features(self) -> np.ndarray:
        return np.concatenate([features for *_, features in self._clips])

    def windows(self, count: int) -> list[dict[str, np.ndarray]]:
        windows = []
        for index in self._random.choice(len(self._clips), count, p=self._chances):
            example, start, features = self._clips[index]
            # Windows may start before a clip and be moved in, so that its ends are seen as often.
            last = max(len(features) - WINDOW, 0)
            first = min(max(int(self._random.integers(-WINDOW // 4, last + WINDOW // 4)), 0), last)
            own = features[first : first + WINDOW]
            span = slice(start + first, start + first + len(own))
            weight = _RUNNING_WEIGHT if example.gait == "run" else 1
            windows.append(
                {"features": own, "weight": np.full((len(own), 1), weight, np.float32)}
                | {"loads": example.loads[span], "joint_moments": example.joint_moments[span]}
                | {name: part[span] for name, part in example.equations._asdict().items()}
            )
        return windows


def batch_of(windows: Sequence[dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
    """By window and time, and before those by side where that applies. Short ones are padded."""
    batch = {}
    for name, first in windows[0].items():
        batch[name] = np.zeros((len(windows), WINDOW, *first.shape[1:]), np.float32)
        for row, window in zip(batch[name], windows, strict=True):
            row[: len(window[name])] = window[name]
    by_side = {name: np.moveaxis(batch[name], 2, 0) for name in ("loads", "joint_moments")}
    return batch | by_side | {"features": views(batch["features"])}


def _shares(examples: Sequence[Example]) -> np.ndarray:
    frames = np.array([example.is_known.sum() for example in examples])
    totals: Counter[tuple[str, str]] = Counter()
    for example, own in zip(examples, frames, strict=True):
        totals[example.person, example.gait] += own
    shares = frames / np.sqrt([max(totals[e.person, e.gait], 1) for e in examples])
    is_run = np.array([example.gait == "run" for example in examples])
    for members, share in (is_run, _RUNNING_SHARE), (~is_run, 1 - _RUNNING_SHARE):
        shares[members] *= share / max(shares[members].sum(), 1e-9)
    return shares / shares.sum()


def _disturbed(
    example: Example, start: int, length: int, random: np.random.Generator
) -> np.ndarray:
    """The features of some frames, with another model, markers, filter, rate and noise."""
    time_s, skeleton = example.seen.time_s[start : start + length], example.body.skeleton
    whole = example.standardised
    known_s = whole.index.to_numpy()
    first, last = np.searchsorted(known_s, time_s[[0, -1]])
    rate_hz = len(known_s) / np.ptp(known_s)
    wanted_hz = random.choice([2 * RATE_HZ, 50, 33], p=[0.8, 0.15, 0.05])
    rows = slice(max(first - 1, 0), last + 1, max(1, round(rate_hz / wanted_hz)))
    rate_hz /= rows.step

    lost = {*ARM_ANGLES} if random.random() < 0.4 else set()
    lost |= {*ARM_ANGLES, *LUMBAR_ANGLES} if random.random() < 0.2 else set()
    lost |= {SUBTALAR} if random.random() < 0.5 else set()
    if random.random() < 0.3:
        sign = int(skeleton.coordinate[f"{KNEE}_r"].flexion_sign)
        skeleton = generic_skeleton(sign, has_obliquity="pelvis_obliquity" in skeleton.coordinate)
    names = [n for n in whole.columns if stem(n) not in lost and n in skeleton.coordinate]
    values = whole.to_numpy()[rows][:, whole.columns.get_indexer(pd.Index(names))]

    if random.random() < 0.25:
        cutoff_hz = random.uniform(6, 15 if example.gait == "run" else 10)
        values = low_pass(values, min(cutoff_hz, rate_hz / 2), rate_hz)
    is_length = np.isin(names, TRANSLATIONS)
    values = values * np.where(is_length, random.normal(1, 0.03), 1)  # a misjudged height
    values += _offsets_rad(names, random) * ~is_length
    if random.random() < 0.5:
        sd_m = USUAL_NOISE_M * random.uniform(0, 1) * (random.random() < 0.3)
        sd = np.where(is_length, sd_m, USUAL_NOISE_RAD * random.uniform(0.1, 1.4))
        values += sd * random.standard_normal(values.shape)
    return see(skeleton, pd.DataFrame(values, known_s[rows], names), time_s).features


def _offsets_rad(names: list[str], random: np.random.Generator) -> np.ndarray:
    """Misplaced markers shift an angle for a whole session, and mostly on both sides alike."""
    common = {name: random.standard_normal() for name in dict.fromkeys(map(stem, names))}
    offsets_deg = []
    for name in map(stem, names):
        own = 0.9 * common[name] + 0.4 * random.standard_normal()
        offsets_deg.append(_OFFSET_SD_DEG.get(name, _USUAL_OFFSET_SD_DEG) * own)
    return np.radians(offsets_deg)
