"""A seeded cohort of women and men. docs/extras.md gives the source of each figure."""

from statistics import NormalDist
from typing import Literal, NamedTuple

import numpy as np

from gaitprior.base.settings import Settings
from gaitprior.study.extras import Cohort

Sex = Literal["woman", "man"]


class Spread(NamedTuple):
    stature_m: NormalDist
    body_mass_index: NormalDist  # in kg/m². Unlike mass, it hardly correlates with stature
    strength: NormalDist  # muscle per kilogram of body, over the generic man's


# Sizes from Heinz et al. (2003), and the ratio of the sexes' muscle from Janssen et al. (2000).
_WOMENS_STRENGTH = 30.6 / 38.4
_STRENGTH_VARIATION = 0.15  # assumed
SPREADS: dict[Sex, Spread] = {
    "woman": Spread(
        NormalDist(1.649, 0.065),
        NormalDist(22.3, 3.2),
        NormalDist(1, _STRENGTH_VARIATION) * _WOMENS_STRENGTH,
    ),
    "man": Spread(
        NormalDist(1.777, 0.072), NormalDist(24.7, 2.8), NormalDist(1, _STRENGTH_VARIATION)
    ),
}


class Person(Settings):
    sex: Sex
    stature_m: float
    mass_kg: float
    strength: float


def draw_cohort(cohort: Cohort) -> dict[str, Person]:
    """A Latin hypercube for each sex: even quantiles of each trait, paired at random.

    Four independent draws could lie anywhere, and the question is about their spread.
    """
    counts: dict[Sex, int] = {"woman": cohort.women, "man": cohort.men}
    people = {}
    for stream, (sex, count) in enumerate(counts.items()):
        random = np.random.default_rng([cohort.seed, stream])
        levels = (np.arange(count) + 0.5) / max(count, 1)
        traits = [map(trait.inv_cdf, random.permutation(levels)) for trait in SPREADS[sex]]
        for number, (stature_m, index, strength) in enumerate(zip(*traits, strict=True), 1):
            people[f"{sex}-{number}"] = Person(
                sex=sex,
                stature_m=round(stature_m, 3),
                mass_kg=round(index * stature_m**2, 1),
                strength=round(strength, 3),
            )
    return people
