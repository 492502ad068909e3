"""Polynomials fitted to OpenSim's muscle lengths and to their slopes, the moment arms."""

from collections.abc import Iterable
from functools import partial

import numpy as np
from scipy.stats import qmc

from gaitprior.base.progress import progress
from gaitprior.body.model import Coordinate, MusclePath, opposite
from gaitprior.body.osim.posing import Poser
from gaitprior.body.polynomial import MAX_ORDER, design_matrices, exponents

# RMS; the order rises until both are met. They leave a margin for sampling below 1 mm and 3 mm.
LENGTH_TOLERANCE_M = 0.85e-3
MOMENT_ARM_TOLERANCE_M = 2.55e-3
DISPUTED_M = 8e-3  # in a tenth of the poses; far beyond the tolerance
_POSES = 512  # each is also used mirrored
_PROBED_POSES = 16
_HELD_OUT_SHARE = 0.25
_MAX_TERMS = 500
_MIN_MOMENT_ARM_M = 1e-4  # below this a muscle does not span a coordinate
_SLOPE_WEIGHT_RAD = LENGTH_TOLERANCE_M / MOMENT_ARM_TOLERANCE_M
_STEP_RAD = 1e-4


def spans(poser: Poser, coordinates: list[Coordinate]) -> np.ndarray:
    """Whether each coordinate changes the length of each muscle: (coordinate, muscle)."""
    poses, muscles = symmetric_poses(coordinates)[:_PROBED_POSES], list(poser.muscles)
    lengths = _lengths_m(poser, coordinates, poses, muscles)
    changes = [
        _lengths_m(poser, coordinates, poses + step, muscles) - lengths
        for step in progress(_STEP_RAD * np.eye(len(coordinates)), "Probing coordinates")
    ]
    return np.abs(changes).max(axis=1) / _STEP_RAD > _MIN_MOMENT_ARM_M


def fit_paths(poser: Poser, coordinates: list[Coordinate]) -> dict[str, MusclePath]:
    """A path for each muscle that spans a free coordinate."""
    names = np.array([coordinate.name for coordinate in coordinates])
    muscles = np.array(list(poser.muscles))
    poses, spanned = symmetric_poses(coordinates), spans(poser, coordinates)
    measure = partial(_lengths_m, poser, coordinates)

    lengths = measure(progress(poses, "Measuring muscle lengths"), muscles.tolist())
    slopes = np.zeros((len(poses), len(names), len(muscles)))
    for i, step in enumerate(progress(_STEP_RAD * np.eye(len(names)), "Measuring moment arms")):
        if (moved := spanned[i]).any():
            ahead = measure(poses + step, muscles[moved].tolist()) - lengths[:, moved]
            behind = lengths[:, moved] - measure(poses - step, muscles[moved].tolist())
            # A length jumps where a conditional path point switches, so take the gentler side.
            slopes[:, i, moved] = np.where(abs(ahead) < abs(behind), ahead, behind) / _STEP_RAD

    return {
        muscle: _fit(names[span], poses[:, span], lengths[:, m], slopes[:, span, m])
        for m, muscle in enumerate(progress(muscles.tolist(), "Fitting muscle paths"))
        if (span := spanned[:, m]).any()
    }


def disputed(
    poser: Poser, coordinates: list[Coordinate], paths: dict[str, MusclePath]
) -> list[str]:
    """The muscles for which OpenSim's own moment arms are often far from those of the fit.

    Around some wrapping surfaces, they are not the slopes of its own lengths. No fit can meet both.
    """
    gaps_m: dict[str, list[float]] = {muscle: [] for muscle in paths}
    for values in progress(symmetric_poses(coordinates)[: 2 * _PROBED_POSES], "Checking the fit"):
        pose = {c.name: value for c, value in zip(coordinates, values, strict=True)}
        poser.set_pose(pose)
        for muscle, path in paths.items():
            point = np.array([[pose[name] for name in path.coordinates]])
            slopes_m = design_matrices(point, path.order)[1][0] @ path.coefficients_m
            arms_m = [poser.moment_arm_m(muscle, name) for name in path.coordinates]
            gaps_m[muscle].append(np.abs(slopes_m + arms_m).max())
    return [muscle for muscle, gaps in gaps_m.items() if np.quantile(gaps, 0.9) > DISPUTED_M]


def _lengths_m(
    poser: Poser, coordinates: list[Coordinate], poses: Iterable[np.ndarray], muscles: list[str]
) -> np.ndarray:
    names = [coordinate.name for coordinate in coordinates]
    return np.array([poser.lengths_m(dict(zip(names, p, strict=True)), muscles) for p in poses])


def symmetric_poses(coordinates: list[Coordinate]) -> np.ndarray:
    """Poses, each followed by its mirror image, so that both sides get the same fit."""
    low, high = np.transpose([coordinate.range for coordinate in coordinates])
    poses = qmc.scale(qmc.Sobol(len(coordinates), seed=0).random(_POSES), low, high)
    index = {coordinate.name: i for i, coordinate in enumerate(coordinates)}
    twins = [index.get(opposite(name), i) for name, i in index.items()]
    signs = [c.mirror_sign(coordinates[twin]) for c, twin in zip(coordinates, twins, strict=True)]
    mirrored = np.clip(poses[:, twins] * signs, low, high)
    return np.stack([poses, mirrored], axis=1).reshape(-1, len(coordinates))


def _fit(
    names: np.ndarray, poses: np.ndarray, lengths: np.ndarray, slopes: np.ndarray
) -> MusclePath:
    split = 2 * round(_POSES * (1 - _HELD_OUT_SHARE))
    fits = []
    for order in range(2, MAX_ORDER + 1):
        if len(exponents(len(names), order)) > _MAX_TERMS:
            break
        values, gradients = design_matrices(poses, order)
        matrix = np.vstack([values[:split], *(_SLOPE_WEIGHT_RAD * gradients[:split])])
        target = np.concatenate([lengths[:split], _SLOPE_WEIGHT_RAD * slopes[:split].ravel()])
        coefficients = np.linalg.lstsq(matrix, target)[0]
        length_error = _worst_rms(values @ coefficients - lengths, split)
        moment_arm_error = _worst_rms(gradients @ coefficients - slopes, split)
        path = MusclePath(
            coordinates=tuple(names.tolist()),
            order=order,
            coefficients_m=tuple(coefficients.round(10).tolist()),
            length_error_m=round(length_error, 6),
            moment_arm_error_m=round(moment_arm_error, 6),
        )
        fits.append(path)
        if _misfit(path) < 1:
            break
    return min(fits, key=_misfit)


def _misfit(path: MusclePath) -> float:
    return max(
        path.length_error_m / LENGTH_TOLERANCE_M, path.moment_arm_error_m / MOMENT_ARM_TOLERANCE_M
    )


def _worst_rms(errors: np.ndarray, split: int) -> float:
    """The fitted poses count too: the fewer held-out ones can miss a bad corner of the range."""
    return max(float(np.sqrt(np.mean(e**2, axis=0)).max()) for e in np.split(errors, [split]))
