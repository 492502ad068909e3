"""A body in an oblique view: each part is the hull of a few spheres that ride on the skeleton."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from gaitprior.base.channels import SIDES
from gaitprior.body import points
from gaitprior.body.model import Model, Vector, stem
from gaitprior.body.scaling import leg_length_m

# From the right, a little ahead and above. Its rows point right, up and towards the viewer.
_VIEW = Rotation.from_euler("yx", (-30, 15), degrees=True).as_matrix()
_ANGLES_RAD = np.linspace(0, 2 * np.pi, 24, endpoint=False)
_CIRCLE = np.column_stack([np.cos(_ANGLES_RAD), np.sin(_ANGLES_RAD)])


class Ball(NamedTuple):
    segment: str
    radius_m: float
    centre_m: Vector = (0, 0, 0)


class Part(NamedTuple):
    """Its side is "r", "l" or empty."""

    side: str
    balls: list[Ball]


class Outline(NamedTuple):
    """A part as the viewer sees it."""

    side: str
    points_m: np.ndarray


# The flesh is only drawn, and has the proportions of a body with legs of this length.
_LEG_LENGTH_M = 0.83
_TRUNK = (
    (Ball("pelvis", 0.09, (-0.07, -0.04, 0.07)), Ball("pelvis", 0.09, (-0.07, -0.04, -0.07)),
     Ball("torso", 0.095, (0.02, 0.03, 0))),
    (Ball("torso", 0.09, (0.02, 0.03, 0.03)), Ball("torso", 0.09, (0.02, 0.03, -0.03)),
     Ball("torso", 0.105, (0.02, 0.3, 0.07)), Ball("torso", 0.105, (0.02, 0.3, -0.07)),
     Ball("humerus_r", 0.045), Ball("humerus_l", 0.045), Ball("torso", 0.05, (0, 0.405, 0))),
    (Ball("torso", 0.045, (0.01, 0.42, 0)), Ball("torso", 0.045, (0.02, 0.52, 0))),
    (Ball("torso", 0.09, (0.03, 0.58, 0)), Ball("torso", 0.05, (0.07, 0.51, 0))),
)  # fmt: skip
_LIMBS = (
    (Ball("femur", 0.08), Ball("tibia", 0.052)),
    (Ball("tibia", 0.052), Ball("tibia", 0.052, (-0.01, -0.13, 0)), Ball("talus", 0.032)),
    (Ball("humerus", 0.047), Ball("ulna", 0.037)),
    (Ball("ulna", 0.037), Ball("hand", 0.025)),
    (Ball("hand", 0.025), Ball("hand", 0.034, (0, -0.08, 0))),
)
# Where muscles are drawn, they make up the rest of the girth.
_LEAN_SHARE = {"pelvis": 0.8, "femur": 0.72, "tibia": 0.76}


def project(points_m: np.ndarray) -> np.ndarray:
    """From the world to the page."""
    return points_m @ _VIEW[:2].T


def nearness_m(points_m: np.ndarray) -> float:
    """How far towards the viewer the points are, on average."""
    return float(points_m.mean(axis=0) @ _VIEW[2])


def outlines(model: Model, positions: pd.DataFrame) -> list[list[Outline]]:
    """For each row of coordinates, in radians and metres, the body's parts from far to near."""
    parts, poses = flesh(model), []
    for centres_m in locate(model, parts, positions):
        located = sorted(zip(parts, centres_m, strict=True), key=lambda part: nearness_m(part[1]))
        poses.append([Outline(part.side, hull(part, at_m)) for part, at_m in located])
    return poses


def locate(model: Model, parts: Sequence[Part], positions: pd.DataFrame) -> list[list[np.ndarray]]:
    """For each row of coordinates and each part, the centres of its balls in the world."""
    balls = [(ball.segment, ball.centre_m) for part in parts for ball in part.balls]
    ends = np.cumsum([len(part.balls) for part in parts])
    return [
        np.split(centres_m, ends)[:-1] for centres_m in points.points_m(model, positions, balls)
    ]


def flesh(model: Model, *, lean: bool = False) -> list[Part]:
    """The parts for which the model has the segments. A foot is its ankle and contact spheres."""
    scale = size_of(model)

    def sized(ball: Ball, side: str = "") -> Ball:
        share = _LEAN_SHARE.get(stem(ball.segment), 1) if lean else 1
        return fitted(ball._replace(radius_m=share * ball.radius_m), scale, side)

    segments = {segment.name for segment in model.segments}
    # A body without arms keeps its chest, and only loses the shoulders.
    trunk = [
        [b for b in balls if b.segment in segments or stem(b.segment) != "humerus"]
        for balls in _TRUNK
    ]
    parts = [Part("", [sized(ball) for ball in balls]) for balls in trunk]
    for side in SIDES:
        parts += [Part(side, [sized(ball, side) for ball in balls]) for balls in _LIMBS]
        sole = [Ball(s.segment, s.radius_m, s.centre_m) for s in model.spheres if s.side == side]
        parts.append(Part(side, [sized(Ball("talus", 0.032), side), *sole]))
    return [part for part in parts if rides_on(model, part)]


def size_of(model: Model) -> float:
    """Relative to the body that the balls are given for."""
    return leg_length_m(model) / _LEG_LENGTH_M


def fitted(ball: Ball, scale: float, side: str = "") -> Ball:
    """A ball that is given for the right side, on either side of a body of another size."""
    x, y, z = (scale * along for along in ball.centre_m)
    paired = side and ball.segment not in ("pelvis", "torso")
    segment = f"{ball.segment}_{side}" if paired else ball.segment
    return Ball(segment, scale * ball.radius_m, (x, y, -z if side == "l" else z))


def rides_on(model: Model, part: Part) -> bool:
    return {ball.segment for ball in part.balls} <= {segment.name for segment in model.segments}


def hull(part: Part, centres_m: np.ndarray) -> np.ndarray:
    """A part's outline on the page."""
    circles = zip(part.balls, project(centres_m), strict=True)
    points = np.vstack([centre + ball.radius_m * _CIRCLE for ball, centre in circles])
    return points[ConvexHull(points).vertices]
