"""The one convention that every recording is brought to, and the prior's channels in it.

Axes are x forward, y up, z right. Angles are in radians and carry OpenSim's names and signs,
except the knee, whose sign differs between models: `knee_flexion` is positive when bent.
Forces are in body weights.
"""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

SIDES = ("r", "l")
LEG_ANGLES = ("hip_flexion", "hip_adduction", "hip_rotation", "knee_flexion", "ankle_angle")
LUMBAR_ANGLES = ("lumbar_extension", "lumbar_bending", "lumbar_rotation")
ARM_ANGLES = ("arm_flex", "arm_add", "arm_rot", "elbow_flex", "pro_sup")
PELVIS_ANGLES = ("pelvis_tilt", "pelvis_list", "pelvis_rotation")

ANGLES = (
    *(f"{angle}_{side}" for side in SIDES for angle in LEG_ANGLES),
    *LUMBAR_ANGLES,
    *(f"{angle}_{side}" for side in SIDES for angle in ARM_ANGLES),
)
RATES = tuple(f"{angle}_rate" for angle in ANGLES)
FORCES = tuple(f"grf_{axis}_{side}" for side in SIDES for axis in "xyz")

# What a prior can be trained to see. The first three are the paper's 50 channels.
ChannelGroup = Literal["angles", "rates", "unsigned_forces", "signed_forces", "pelvis", "speed"]
CHANNEL_GROUPS: dict[ChannelGroup, tuple[str, ...]] = {
    "angles": ANGLES,
    "rates": RATES,
    "unsigned_forces": tuple(f"grf_{p}_{side}" for side in SIDES for p in ("y", "horizontal")),
    "signed_forces": FORCES,
    "pelvis": PELVIS_ANGLES,
    "speed": ("speed_mps",),
}
SCORED_CHANNELS = ("hip_flexion_r", "knee_flexion_r", "ankle_angle_r", "grf_x_r", "grf_y_r")
SCORED_ANGLES, SCORED_FORCES = SCORED_CHANNELS[:3], SCORED_CHANNELS[3:]

# Limb angles are defined per side (adduction is inward on both), so they keep their sign.
_ODD_IN_A_MIRROR = ("lumbar_bending", "lumbar_rotation", "pelvis_list", "pelvis_rotation", "grf_z")

# Rounds the magnitude's kink at zero force, where a foot spends its whole swing.
HORIZONTAL_SMOOTHING_BW = 0.02


def prior_channels(names: Iterable[str], signals: Mapping[str, Any]) -> list[Any]:
    """The values of some of `CHANNEL_GROUPS`' channels, from arrays or symbols."""
    horizontal = {
        f"grf_horizontal_{side}": (
            signals[f"grf_x_{side}"] ** 2
            + signals[f"grf_z_{side}"] ** 2
            + HORIZONTAL_SMOOTHING_BW**2
        )
        ** 0.5
        for side in SIDES
    }
    return [horizontal[name] if name in horizontal else signals[name] for name in names]


def mirror_source(channel: str) -> tuple[str, int]:
    """The channel, and the sign, whose values `channel` takes in a left-right mirror image."""
    other_side = {"r": "l", "l": "r"}
    source = "_".join(other_side.get(word, word) for word in channel.split("_"))
    return source, -1 if channel.startswith(_ODD_IN_A_MIRROR) else 1
