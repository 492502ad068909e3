"""Where markers on bony landmarks sit on the generic body, and a laboratory's names for them."""

from collections.abc import Collection, Mapping, Sequence
from itertools import chain
from typing import NamedTuple, Self

from gaitprior.base.channels import SIDES
from gaitprior.body.model import Marker, Vector

# On the right side, in metres. The pelvis's and the shoulder's are the model's own. The others lie
# on the joints' axes, or over the bones of the foot, whose markers get their heights by person.
LANDMARKS: dict[str, tuple[str, Vector]] = {
    "asis": ("pelvis", (0.02, 0.011, 0.127)),
    "psis": ("pelvis", (-0.166, 0.046, 0.052)),
    "sacrum": ("pelvis", (-0.174, 0.031, 0.0)),
    "iliac_crest": ("pelvis", (-0.05, 0.06, 0.16)),
    "knee": ("femur_{}", (-0.004, -0.396, 0.055)),
    "inner_knee": ("femur_{}", (-0.004, -0.396, -0.055)),
    "ankle": ("tibia_{}", (-0.005, -0.438, 0.047)),
    "inner_ankle": ("tibia_{}", (0.004, -0.423, -0.04)),
    "heel": ("calcn_{}", (-0.02, 0.0, -0.006)),
    "first_metatarsal": ("calcn_{}", (0.19, 0.0, -0.03)),
    "second_metatarsal": ("calcn_{}", (0.2, 0.0, 0.0)),
    "fifth_metatarsal": ("calcn_{}", (0.145, 0.0, 0.056)),
    "shoulder": ("torso", (0.009, 0.427, 0.155)),
    "elbow": ("humerus_{}", (0.013, -0.286, 0.035)),
    "wrist": ("radius_{}", (0.024, -0.235, -0.01)),
}


class Layout(NamedTuple):
    """A laboratory's markers. In a name or a segment, `{}` stands for either side."""

    landmarks: Mapping[str, str]  # its name for each of some `LANDMARKS`
    # By segment, those that are placed where they are seen, such as the markers of a cluster.
    others: Mapping[str, Sequence[str]]
    own: Sequence[Marker] = ()  # those that a model of the person places

    def of(self, seen: Collection[str]) -> Self:
        """The layout without the landmarks that were not seen."""
        kept = {key: name for key, name in self.landmarks.items() if name.format("R") in seen}
        return self._replace(landmarks=kept)

    def names(self, *landmarks: str) -> list[str]:
        """The right and the left marker of each of these that the laboratory has."""
        named = (self.landmarks[landmark] for landmark in landmarks if landmark in self.landmarks)
        return [name.format(side.upper()) for name in named for side in SIDES]

    @property
    def located(self) -> list[Marker]:
        """The markers whose places are known."""
        sides = (_both_sides(name, *LANDMARKS[key]) for key, name in self.landmarks.items())
        return [*chain(*sides), *self.own]

    @property
    def markers(self) -> list[Marker]:
        sides = (_both_sides(n, segment) for segment, names in self.others.items() for n in names)
        return [*self.located, *chain(*sides)]


def _both_sides(name: str, segment: str, right_m: Vector = (0, 0, 0)) -> list[Marker]:
    """A marker on the midline has no second side."""
    x, y, z = right_m
    return [
        Marker(name=name.format(side.upper()), segment=segment.format(side), location_m=(x, y, own))
        for side, own in zip(SIDES, (z, -z), strict=True)
        if side == "r" or "{}" in name
    ]
