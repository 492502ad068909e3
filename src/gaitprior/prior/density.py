"""The trained prior as the solver sees it: a value with exact derivatives, in NumPy alone."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np
import pydantic

from gaitprior.base.errors import InputError
from gaitprior.base.settings import Settings, validate
from gaitprior.base.storage import load_arrays, save_arrays
from gaitprior.prior.perceptron import Layer, Pass, sandwich
from gaitprior.prior.settings import PriorSettings

FORMAT_VERSION = 1
LOG_VARIANCE_LIMIT = 8.0
QUANTILE_LEVELS = (np.arange(100) + 0.5) / 100
_LEAST_SPREAD = 1e-3  # a single second of validation gait has none
BLOCK_ROWS = 1_000  # bounds the memory that a pass over a large sample takes


@dataclass(frozen=True, eq=False, repr=False)
class Prior:
    """The negative log-likelihood of single instants of gait.

    `value`, `gradient` and `hessian` take rows of `channels` in rad, rad/s, m/s and body weights.
    """

    offset: np.ndarray
    scale: np.ndarray
    encoder: tuple[Layer, ...]  # z-scores to the latent mean
    decoder: tuple[Layer, ...]  # latents to each channel's mean, then its unbounded log-variance
    quantiles: np.ndarray  # of the value's mean over a second of the validation people's gait
    settings: PriorSettings
    trained_on: tuple[str, ...]
    minutes: float
    inputs: tuple[Path, ...] = ()  # the files that it was made from; not stored

    @property
    def channels(self) -> tuple[str, ...]:
        return self.settings.channels

    @property
    def validated_on(self) -> tuple[str, ...]:
        return self.settings.validation_people

    @property
    def digest(self) -> str:
        """A SHA-256 of all that decides its values, however its file is laid out."""
        digest = hashlib.sha256(f"{self.channels} {self.settings.variance_weight:g}".encode())
        layers = (array for layer in (*self.encoder, *self.decoder) for array in layer)
        for array in self.offset, self.scale, self.quantiles, *layers:
            digest.update(np.asarray(array, "<f8").tobytes())
        return digest.hexdigest()

    def value(self, x: np.ndarray) -> np.ndarray:
        """The Gaussian NLL of each row's reconstruction, averaged over the channels: (n,).

        Args:
            x: Rows of `channels`, (n, channels).

        The log-variance counts for the settings' `variance_weight`.
        """
        return np.concatenate([Evaluation(self, b).value for b in _blocks(x)])

    def gradient(self, x: np.ndarray) -> np.ndarray:
        """The gradient of each row's value: (n, channels).

        Args:
            x: Rows of `channels`, (n, channels).
        """
        return Evaluation(self, x).gradient

    def hessian(self, x: np.ndarray) -> np.ndarray:
        """The Hessian of each row's value, to single precision: (n, channels, channels).

        Args:
            x: Rows of `channels`, (n, channels).
        """
        return np.concatenate([Evaluation(self, block).hessian() for block in _blocks(x)])

    def reconstruct(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The decoded mean and SD of each channel, in its unit.

        Args:
            x: Rows of `channels`, (n, channels). NaN is an unknown value.
        """
        blanked = np.where(np.isnan(x), self.offset, x)
        decoded = (Evaluation(self, block) for block in _blocks(blanked))
        r, precision = np.hstack([(each.r, each.precision) for each in decoded])
        return blanked - r * self.scale, self.scale / np.sqrt(precision)

    def surprise(self, value: float) -> float:
        """How far a value lies above the median of validation gait, in interquartile ranges.

        Args:
            value: The mean of `value` over the rows of a gait.
        """
        low, median, high = np.interp([0.25, 0.5, 0.75], QUANTILE_LEVELS, self.quantiles)
        return float((value - median) / max(high - low, _LEAST_SPREAD))

    def save(self, path: str | Path) -> None:
        """Write the prior, with its settings and people.

        Args:
            path: A .safetensors file, and not that of the prior that this one was tuned from.
        """
        arrays = {"offset": self.offset, "scale": self.scale, "quantiles": self.quantiles}
        for part, layers in (("encoder", self.encoder), ("decoder", self.decoder)):
            for index, layer in enumerate(layers):
                arrays |= {f"{part}.{index}.{name}": a for name, a in layer._asdict().items()}
        meta = {name: getattr(self, name) for name in _Meta.model_fields}
        # Files that use no `without` stay readable by versions that do not know it.
        unused = set() if self.settings.without else {"without"}
        meta["settings"] = self.settings.model_dump(exclude=unused)
        save_arrays(
            Path(path), arrays, meta, kind="prior", version=FORMAT_VERSION, inputs=self.inputs
        )

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read a prior. A damaged or inconsistent file raises `InputError`.

        Args:
            path: A file that `save` wrote.
        """
        arrays, header = load_arrays(path, kind="prior", version=FORMAT_VERSION)
        meta = validate(_Meta, header, source=path)
        if meta.channels != meta.settings.channels:
            raise InputError(f"{path}: channels: not those that its settings name")

        def take(name: str, *shape: int) -> np.ndarray:
            if name not in arrays:
                raise InputError(f"{path}: {name}: the array is missing")
            if arrays[name].shape != shape:
                raise InputError(f"{path}: {name}: has shape {arrays[name].shape}, not {shape}")
            if not np.isfinite(arrays[name]).all():
                raise InputError(f"{path}: {name}: holds values that are not finite")
            return arrays.pop(name)

        def take_layers(part: str, *widths: int) -> tuple[Layer, ...]:
            return tuple(
                Layer(take(f"{part}.{index}.weight", m, n), take(f"{part}.{index}.bias", n))
                for index, (m, n) in enumerate(pairwise(widths))
            )

        settings, size = meta.settings, len(meta.channels)
        prior = cls(
            offset=take("offset", size),
            scale=take("scale", size),
            encoder=take_layers("encoder", size, *settings.encoder_widths, settings.latents),
            decoder=take_layers("decoder", settings.latents, *settings.decoder_widths, 2 * size),
            quantiles=take("quantiles", len(QUANTILE_LEVELS)),
            settings=settings,
            trained_on=meta.trained_on,
            minutes=meta.minutes,
            inputs=(Path(path).absolute(),),
        )
        if arrays:
            raise InputError(f"{path}: {min(arrays)}: not part of the network in its settings")
        if (prior.scale <= 0).any():
            raise InputError(f"{path}: scale: must be positive")
        if (np.diff(prior.quantiles) < 0).any():
            raise InputError(f"{path}: quantiles: must ascend")
        return prior


def require_disjoint(prior_people: Iterable[str], scored_people: Iterable[str]) -> None:
    """Refuse to score a prior against anyone who shaped its weights."""
    if seen := sorted({*prior_people} & {*scored_people}):
        raise InputError(
            f"the prior was trained or selected on {', '.join(seen)}; score it against other people"
        )


def _blocks(x: np.ndarray) -> list[np.ndarray]:
    return np.split(x, range(BLOCK_ROWS, len(x), BLOCK_ROWS))


class _Meta(Settings):
    channels: tuple[str, ...]
    settings: PriorSettings
    trained_on: tuple[str, ...]
    minutes: pydantic.PositiveFloat


class Evaluation:
    """One pass of a prior over some rows, which its value and both derivatives share.

    Each channel's NLL is ½(w·s + r²·exp(−s)).
    r is the z-score less its decoded mean, and s = 8·tanh(t) bounds the decoded log-variance t.
    w is the settings' `variance_weight`.
    """

    def __init__(self, prior: Prior, x: np.ndarray) -> None:
        z = (np.asarray(x, dtype=np.float64) - prior.offset) / prior.scale
        self._scale = prior.scale
        self.encoder = Pass(prior.encoder, z)
        self.decoder = Pass(prior.decoder, self.encoder.output)
        mean, t = np.hsplit(self.decoder.output, 2)
        self.r, self.tanh = z - mean, np.tanh(t)
        self.precision = np.exp(-LOG_VARIANCE_LIMIT * self.tanh)
        self.misfit = self.r**2 * self.precision
        weight = prior.settings.variance_weight
        self.nll = (weight * LOG_VARIANCE_LIMIT * self.tanh + self.misfit) / 2
        self.value = self.nll.mean(axis=1)

        self.ds_dt = LOG_VARIANCE_LIMIT * (1 - self.tanh**2)
        self.by_r, self.by_t = self.r * self.precision, (weight - self.misfit) / 2 * self.ds_dt
        self.by_output = np.hstack([-self.by_r, self.by_t])

    @cached_property
    def _by_latent(self) -> np.ndarray:
        return self.decoder.pull_back(self.by_output)

    @cached_property
    def gradient(self) -> np.ndarray:
        by_z = self.by_r + self.encoder.pull_back(self._by_latent)
        return by_z / (len(self._scale) * self._scale)

    def convex_hessian(self) -> np.ndarray:
        """Gauss and Newton's: the curvature that it would have if the network were linear."""
        d_mean = np.split(self.decoder.tangents[-1], 2, axis=2)[0]
        return self._in_units(self._misfit_hessian(d_mean))

    def hessian(self) -> np.ndarray:
        # The decoder's share is formed in the latents, which are fewer than the channels.
        d_latent = self.encoder.tangents[-1]
        d_mean, d_t = np.split(self.decoder.tangents[-1], 2, axis=2)

        # With the square completed, the NLL's second differential in (r, t) is
        # exp(−s)·(dr − r·ds)² + bend·dt².
        bend = -self.misfit / 2 * self.ds_dt**2 - 2 * self.tanh * self.by_t
        latent_hessian = self.decoder.hessian(self.by_output) + sandwich(d_t, bend)
        lean = (self.r * self.ds_dt)[:, None].astype(np.float32)
        hessian = self._misfit_hessian(d_mean + d_t * lean)
        hessian += self.encoder.hessian(self._by_latent) + d_latent @ latent_hessian @ d_latent.mT
        return self._in_units(hessian)

    def _misfit_hessian(self, d_mean: np.ndarray) -> np.ndarray:
        d_r = np.eye(len(self._scale), dtype=np.float32) - self.encoder.tangents[-1] @ d_mean
        return sandwich(d_r, self.precision)

    def _in_units(self, hessian: np.ndarray) -> np.ndarray:
        return hessian / (len(self._scale) * np.outer(self._scale, self._scale))
