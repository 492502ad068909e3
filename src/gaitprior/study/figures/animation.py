"""Gaits side by side, as a GIF that loops without a seam. It needs no browser."""

import io
import math
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.font_manager import findfont
from PIL import Image, ImageColor, ImageDraw, ImageFont
from scipy.interpolate import CubicSpline

from gaitprior.base.storage import blank_seal, is_sealed, sealed, write_own
from gaitprior.body.model import Model
from gaitprior.data.cycles import SAMPLES
from gaitprior.ocp.solution import Solution
from gaitprior.plots.body import Part, flesh, hull, locate, nearness_m, project, size_of
from gaitprior.plots.muscles import COLORS, LEGEND_ACTIVATIONS, routes, shade
from gaitprior.plots.playback import ARROW_COLOR, ARROW_M_PER_BW, playback, title_of

WIDTH_PX, HEIGHT_PX = 800, 440
FRAME_MS = 40
_FRAMES = SAMPLES  # so each falls on a sample, however many strides the loop has
_OVERSAMPLING = 2
_PX_PER_M, _GROUND_PX, _LEGEND_PX = 176, 358, 415
_BELT_M = (0.95, 0.27)  # half its length, and half its width
_INK, _BELT, _EDGE, _MUSCLE_EDGE = "#222222", "#E8EBEF", "#66707C", "#9C7A55"
_FLESH = {"r": "#D3D9E0", "": "#C3CBD5", "l": "#A5AFBC"}
_BLENDS = ("#484848", "#8C929A", "#D8BE7E", "#B8985F", "#7FB8D8")  # for smooth edges


def save_animation(solutions: Sequence[Solution], path: Path) -> None:
    """Write the GIF atomically."""
    # A few fixed colours without dithering keep the file small.
    colors = ["white", _INK, _BELT, _EDGE, ARROW_COLOR, *_FLESH.values(), *_BLENDS, *COLORS[::2]]
    palette, frames = Image.new("P", (1, 1)), _draw_frames(solutions)
    palette.putpalette([value for color in colors for value in ImageColor.getrgb(color)])
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    file, seal = io.BytesIO(), blank_seal("figure")
    first.save(
        file, "GIF", save_all=True, append_images=rest, duration=FRAME_MS, loop=0, comment=seal
    )
    write_own(path, sealed(file.getvalue(), "figure"), lambda old: is_sealed(old, "figure"))


def _draw_frames(solutions: Sequence[Solution]) -> Iterator[Image.Image]:
    loop_s = _loop_s(np.array([solution.stride_s for solution in solutions]))
    width_px = WIDTH_PX / len(solutions)
    panels = [
        _Panel(solution, round(loop_s / solution.stride_s), (number + 0.5) * width_px, width_px)
        for number, solution in enumerate(solutions)
    ]
    still = Image.new("RGB", (_OVERSAMPLING * WIDTH_PX, _OVERSAMPLING * HEIGHT_PX), "white")
    _draw_legend(_Pen(still), 1000 * loop_s / (_FRAMES * FRAME_MS))
    for panel in panels:
        panel.draw_still(_Pen(still))
    for frame in range(_FRAMES):
        image = still.copy()
        for panel in panels:
            panel.draw(_Pen(image), frame)
        yield image.reduce(_OVERSAMPLING)


def _loop_s(strides_s: np.ndarray) -> float:
    """Two or three of the longest strides: whichever is nearer to a whole number of all."""

    def misfit(loop_s: float) -> float:
        return np.abs(np.round(loop_s / strides_s) * strides_s / loop_s - 1).max()

    return min(2 * strides_s.max(), 3 * strides_s.max(), key=misfit)


class _Pen:
    """Draws on an oversampled image, in the pixels of the final one."""

    def __init__(self, image: Image.Image) -> None:
        self._draw = ImageDraw.Draw(image)

    def polygon(self, points_px: np.ndarray, fill: str, edge: str | None = None) -> None:
        self._draw.polygon((_OVERSAMPLING * points_px).ravel().tolist(), fill, edge)

    def text(self, x_px: float, y_px: float, text: str, size_px: int, anchor: str = "mm") -> None:
        font = ImageFont.truetype(findfont("DejaVu Sans"), _OVERSAMPLING * size_px)
        self._draw.text((_OVERSAMPLING * x_px, _OVERSAMPLING * y_px), text, _INK, font, anchor)


class _Panel:
    """One gait on a treadmill."""

    def __init__(self, solution: Solution, strides: int, middle_px: float, width_px: float) -> None:
        self.solution, self.strides, self.middle_px = solution, strides, middle_px
        model, self.motion = solution.model, playback(solution)
        self.px_per_m = min(_PX_PER_M / size_of(model), 0.45 * width_px)
        skin, muscles = flesh(model, lean=True), routes(model)
        self.parts = [*skin, *muscles.values()]
        self.muscles = [None] * len(skin) + list(muscles)
        self.centres_m = locate(model, self.parts, self.motion.positions)
        self.order = _far_to_near(model, self.parts)

    def to_px(self, page_m: np.ndarray) -> np.ndarray:
        return page_m * [self.px_per_m, -self.px_per_m] + [self.middle_px, _GROUND_PX]

    def draw_still(self, pen: _Pen) -> None:
        title = title_of(self.solution) + ("" if self.solution.converged else ": NOT CONVERGED")
        pen.text(self.middle_px, 18, title, 16)
        self._draw_belt(pen, -_BELT_M[0], _BELT_M[0], _BELT)

    def draw(self, pen: _Pen, frame: int) -> None:
        row = frame * self.strides % SAMPLES
        self._draw_marks(pen, row / SAMPLES)
        activations = self.motion.activations.iloc[row]
        for number in self.order:
            part, centres_m = self.parts[number], self.centres_m[row][number]
            if muscle := self.muscles[number]:
                color = COLORS[round(shade(activations[muscle]) * (len(COLORS) - 1))]
                pen.polygon(self.to_px(_spindle(part, centres_m)), color, _MUSCLE_EDGE)
            else:
                pen.polygon(self.to_px(hull(part, centres_m)), _FLESH[part.side], _EDGE)
        loads = zip(self.motion.centres_m[row], self.motion.forces_bw[row], strict=True)
        for centre_m, force_bw in loads:
            if force_bw.any():
                ends_m = project(np.array([centre_m, centre_m + ARROW_M_PER_BW * force_bw]))
                pen.polygon(_arrow(*self.to_px(ends_m)), ARROW_COLOR)

    def _draw_marks(self, pen: _Pen, share_of_cycle: float) -> None:
        """A whole number of them pass in a stride."""
        stride_m = self.solution.speed_mps * self.solution.stride_s
        gap_m = stride_m / math.ceil(stride_m / 0.6)
        for x_m in np.arange(-share_of_cycle * stride_m % gap_m - _BELT_M[0], _BELT_M[0], gap_m):
            self._draw_belt(pen, x_m, min(x_m + 0.02, _BELT_M[0]), _FLESH[""])

    def _draw_belt(self, pen: _Pen, back_m: float, front_m: float, color: str) -> None:
        z_m = _BELT_M[1]
        corners_m = [(back_m, 0, -z_m), (front_m, 0, -z_m), (front_m, 0, z_m), (back_m, 0, z_m)]
        pen.polygon(self.to_px(project(np.array(corners_m))), color)


def _far_to_near(model: Model, parts: list[Part]) -> np.ndarray:
    """The order in a standing body. Sorting each frame anew would make muscles flicker."""
    (standing,) = locate(model, parts, pd.DataFrame(0.0, [0], list(model.coordinate)))
    return np.argsort([nearness_m(centres_m * [1, 0, 1]) for centres_m in standing], stable=True)


def _spindle(muscle: Part, centres_m: np.ndarray) -> np.ndarray:
    """The outline of a tube through a muscle's balls."""
    weights, slopes = _spline(len(muscle.balls))
    page_m, radii_m = project(centres_m), weights @ [ball.radius_m for ball in muscle.balls]
    across = (slopes @ page_m)[:, ::-1] * [1, -1]
    across_m = across * (radii_m / np.hypot(*across.T))[:, None]
    return np.vstack([weights @ page_m + across_m, (weights @ page_m - across_m)[::-1]])


@cache
def _spline(points: int) -> tuple[np.ndarray, np.ndarray]:
    """The matrices that give a smooth curve through so many points, and its slopes."""
    curve = CubicSpline(np.arange(points), np.eye(points), bc_type="natural")
    along = np.linspace(0, points - 1, 17)
    return curve(along), curve(along, 1)


def _arrow(tail_px: np.ndarray, tip_px: np.ndarray) -> np.ndarray:
    length_px = math.dist(tail_px, tip_px)
    head_px, along = min(14, length_px / 2), (tip_px - tail_px) / length_px
    neck_px = length_px - head_px
    half = np.array([(0, 1.7), (neck_px, 1.7), (neck_px, 0.45 * head_px), (length_px, 0)])
    return tail_px + np.vstack([half, half[::-1] * [1, -1]]) @ [along, along[::-1] * [1, -1]]


def _draw_legend(pen: _Pen, playback_rate: float) -> None:
    left_px, width_px, y_px = 150, 192, _LEGEND_PX
    pen.text(left_px - 10, y_px, "Muscle activation", 12, "rm")
    cell_px = np.array([(0, -5), (1, -5), (1, 5), (0, 5)]) * [width_px / len(COLORS), 1]
    for number, color in enumerate(COLORS):
        pen.polygon(np.add(cell_px, [left_px + width_px * number / len(COLORS), y_px]), color)
    for activation in LEGEND_ACTIVATIONS:
        pen.text(left_px + width_px * float(shade(activation)), y_px + 14, f"{activation:g}", 10)
    pen.polygon(_arrow(np.array([430, y_px + 10]), np.array([430, y_px - 10])), ARROW_COLOR)
    pen.text(442, y_px, "Ground force", 12, "lm")
    pen.text(WIDTH_PX - 30, y_px, f"About {playback_rate:.1f}× real time", 12, "rm")
