"""Generated ground: hills with bumps on them. Axes are MuJoCo's, x forward and y left."""

from typing import NamedTuple, Self

import numpy as np
from pydantic import Field

from gaitprior.base.settings import Settings

_SPACING_M = 0.25, 0.6  # of the bumps. Each terrain draws one
_WAVELENGTH_M = 8.0, 16.0  # of the hills, likewise
_GRID = 256, 32  # after which the bumps repeat
_LEVEL_M = 0.7  # either side of the start
_SHARPNESS = 0.98  # at 1, the hills would be straight ramps that meet in edges


class Course(Settings):
    """What a body is up against.

    Attributes:
        roughness_m: The height from the lowest trough to the highest bump.
        slope_percent: The grade of the hills, which go up and down.
        payload_percent: A mass at the trunk's mass centre, in percent of the body's own.
    """

    roughness_m: float = Field(0.0, ge=0, le=0.2)
    slope_percent: float = Field(0.0, ge=0, le=30)
    payload_percent: float = Field(0.0, ge=0, le=200)


class Terrain(NamedTuple):
    """Several terrains. The first axis of each array counts them."""

    bumps_m: np.ndarray  # heights on a square grid
    spacing_m: np.ndarray
    grade: np.ndarray  # of the first hill
    wavelength_m: np.ndarray

    @classmethod
    def drawn(cls, course: Course, random: np.random.Generator) -> Self:
        """One terrain."""
        spacing_m, wavelength_m = random.uniform(*_SPACING_M), random.uniform(*_WAVELENGTH_M)
        bumps_m = course.roughness_m * random.uniform(-0.5, 0.5, _GRID)
        rows = int(np.ceil(_LEVEL_M / spacing_m))
        bumps_m[np.arange(-rows, rows + 1)] = 0
        grade = random.choice([-1, 1]) * course.slope_percent / 100
        return cls(bumps_m[None], *np.reshape([spacing_m, grade, wavelength_m], (3, 1, 1)))

    @classmethod
    def level(cls, count: int) -> Self:
        ones = np.ones((count, 1))
        return cls(np.zeros((count, *_GRID)), ones.copy(), 0 * ones, ones.copy())

    def only(self, i: int) -> Self:
        return type(self)(*(part[[i]] for part in self))

    def hills(self, x_m: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The height and the grade without the bumps, by terrain and point."""
        per_m = 2 * np.pi / self.wavelength_m
        angle = per_m * np.maximum(x_m - _LEVEL_M, 0)
        wave = _SHARPNESS * np.cos(angle)
        height_m = (np.arcsin(_SHARPNESS) - np.arcsin(wave)) / (_SHARPNESS * per_m)
        return self.grade * height_m, self.grade * np.sin(angle) / np.sqrt(1 - wave**2)

    def surface(self, x_m: np.ndarray, y_m: np.ndarray) -> tuple[np.ndarray, ...]:
        """The height and its slopes along x and y, by terrain and point."""
        (rows, u, du), (columns, v, dv) = map(self._cell, (x_m, y_m), _GRID)
        own = np.arange(len(x_m))[:, None]
        a, b, c, d = (self.bumps_m[own, row, column] for column in columns for row in rows)
        near, far = a + u * (b - a), c + u * (d - c)
        hill_m, grade = self.hills(x_m)
        along = du * (b - a + v * (d - c - b + a))
        return hill_m + near + v * (far - near), grade + along, dv * (far - near)

    def _cell(
        self, at_m: np.ndarray, count: int
    ) -> tuple[list[np.ndarray], np.ndarray, np.ndarray]:
        """The grid's lines on either side, a smooth step between them, and its slope."""
        line = np.floor(at_m / self.spacing_m)
        share, index = at_m / self.spacing_m - line, line.astype(int)
        step, slope = share**2 * (3 - 2 * share), 6 * share * (1 - share) / self.spacing_m
        return [index % count, (index + 1) % count], step, slope
