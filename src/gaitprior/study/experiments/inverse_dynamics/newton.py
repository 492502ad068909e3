"""The baseline: Newton's law on the centre of mass, with a smooth hand-over between the feet.

All that can be tuned in it is fitted, for each gait, to the people who train the network.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.optimize import least_squares
from scipy.special import softmax

from gaitprior.data.filtering import low_pass
from gaitprior.inverse.body import Body
from gaitprior.inverse.equations import equations
from gaitprior.inverse.estimate import Dynamics, in_laboratory
from gaitprior.inverse.examples import Example
from gaitprior.inverse.features import FEATURES, RATE_HZ, see, views
from gaitprior.inverse.network import UNITS, Legs, loads

CUTOFFS_HZ = (3, 4, 5, 6, 8, 10, 15, 30)
_MOMENT_CUTOFF_HZ = {"walk": 6.0, "run": 12.0}
_CUES = [
    FEATURES.index(f"{point}_{cue}")
    for point in ("heel", "toe")
    for cue in ("height_y", "climb_y", "x", "velocity_x")
]
_NEWTON = slice(FEATURES.index("newton_x"), FEATURES.index("newton_z") + 1)
_FRAMES = 400  # of a trial, so that the long ones do not rule


class Newton(NamedTuple):
    gait: str
    cutoffs_hz: np.ndarray  # by axis
    hand_over: np.ndarray  # from a foot's cues to its claim on the force
    rolling: np.ndarray  # from the same to its centre of pressure

    @classmethod
    def fitted(cls, gait: str, examples: Sequence[Example]) -> Self:
        own = [e for e in examples if e.gait == gait]
        true = np.concatenate([e.loads[:_FRAMES] for e in own]).swapaxes(0, 1)
        known = ~np.isnan(true[0, :, 1])
        true, features = true[:, known], [e.seen.features[:_FRAMES] for e in own]
        cues = _cues(np.concatenate(features)[known])
        totals = np.array(
            [
                np.concatenate([low_pass(f[:, _NEWTON], hz, RATE_HZ) for f in features])[known]
                for hz in CUTOFFS_HZ
            ]
        )
        best = ((totals - true[0, :, :3] - true[1, :, :3] * [1, 1, -1]) ** 2).sum(axis=1).argmin(0)
        vertical = totals[best[1], :, 1].clip(0)
        hand_over = least_squares(
            lambda weights: (_shares(cues @ weights) * vertical - true[..., 1]).ravel(),
            np.zeros(cues.shape[-1]),
            max_nfev=40,
        ).x
        has_centre = ~np.isnan(true[..., 5])
        arms = (cues * true[..., [1]])[has_centre]
        rolling = np.linalg.lstsq(arms, (true[..., [5, 3]] * [1, -1])[has_centre])[0]
        return cls(gait, np.take(CUTOFFS_HZ, best), hand_over, rolling)

    def estimate(self, body: Body, positions: pd.DataFrame) -> Dynamics:
        standardised = body.standardised(positions)
        seen = see(body.skeleton, standardised)
        cues, newton = _cues(seen.features), views(seen.features)[..., _NEWTON]
        total = [low_pass(newton[..., i].T, hz, RATE_HZ) for i, hz in enumerate(self.cutoffs_hz)]
        force = _shares(cues @ self.hand_over)[..., None] * np.transpose(total)
        force *= force[..., [1]] > 0
        nothing = np.zeros((*force.shape[:2], len(UNITS)))
        legs = Legs(force, cues @ self.rolling, nothing[..., :1], None, nothing)
        own = equations(body.skeleton, standardised, seen, _MOMENT_CUTOFF_HZ[self.gait])
        moments = own.joint_moments(loads(legs).swapaxes(0, 1)).swapaxes(0, 1)
        legs = legs._replace(joint_moments=moments)
        return in_laboratory(legs, nothing[0, :, 0], seen, body, positions.index)


def _cues(features: np.ndarray) -> np.ndarray:
    """By side and time: the heights, places and speeds of the heel and the toes, and a 1."""
    return np.insert(views(features)[..., _CUES].astype(float), 0, 1, axis=-1)


def _shares(claims: np.ndarray) -> np.ndarray:
    """If neither foot claims the force, as in flight, neither gets it."""
    return softmax(np.insert(claims, 0, 0, axis=0), axis=0)[1:]
