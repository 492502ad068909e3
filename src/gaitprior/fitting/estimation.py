"""The parameters for which a body, left to choose its gait, comes nearest to the measured one.

Choosing them within a solve would only make every muscle strong, as that saves effort. So they are
chosen outside it, by Gauss–Newton steps on the errors of the solve's optimum.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import exprel

from gaitprior.fitting.parameters import Parameter
from gaitprior.ocp.fitted import Estimate

# Quicker changes than these are mostly noise, and the mesh's view of a foot's strike.
_HARMONICS = 3
_INDEPENDENT_SHARE = 0.6  # of their coefficients: a model's own errors in them are related
_LEAST_ERROR = 0.1  # RMS, in degrees
# Most of a patient's muscles are near the usual, and a few far from it: Student's t, not Gauss.
_DEGREES_OF_FREEDOM, _CORE = 2.0, 0.3
# The gait changes about as a factor to minus this power: little, until a muscle nears its limit.
_STEEPNESS = {"strength": 2.0, "fibre_length": 5.0}
_LONGEST_STEP = 1.2  # in spreads
_DETERMINED = 0.5  # of its spread, that the gait must narrow a parameter to


class Linearised(NamedTuple):
    """A solve's errors, about the places of its parameters."""

    parameters: list[Parameter]
    places: np.ndarray
    errors: np.ndarray
    slopes: np.ndarray  # by error and parameter

    @classmethod
    def of(
        cls,
        parameters: list[Parameter],
        places: np.ndarray,
        curves: np.ndarray,
        measured: np.ndarray,
        slopes: np.ndarray,
    ) -> Self:
        """From cycles by channel and node, their slow parts; less what a shift in time explains."""
        phases = np.outer(np.arange(curves.shape[1]) / curves.shape[1], np.arange(_HARMONICS + 1))
        waves = np.hstack([np.cos(2 * np.pi * phases), np.sin(2 * np.pi * phases[:, 1:])])
        rates = np.roll(curves, -1, axis=1) - np.roll(curves, 1, axis=1)
        parts = []
        for columns in np.dstack([rates, curves - measured, slopes]):
            is_known = np.isfinite(columns[:, 1])
            basis = np.linalg.qr(waves[is_known])[0]
            parts.append(basis.T @ columns[is_known] * np.sqrt(waves.shape[1] / len(waves)))
        shift, rest = np.hsplit(np.vstack(parts), [1])
        rest = rest - shift @ np.linalg.lstsq(shift, rest)[0]
        return cls(parameters, places, rest[:, 0], rest[:, 1:])

    @property
    def surprise(self) -> float:
        return self._surprise(np.zeros(len(self.places)))[0]

    def next_places(self, reach: float = 1.0, doubt: float = 1.0) -> np.ndarray:
        """At most `reach` longest steps towards the places that seem best from here.

        `doubt` weighs how unlikely a body is, against its errors.
        """
        spreads, limits = self._spreads, np.array([p.limits for p in self.parameters])
        bounds = (limits - self.places[:, None]) / spreads[:, None]
        # A muscle is likely near the usual, and a search from there would never leave it.
        far = np.eye(len(spreads))[self._cores < 1] * np.maximum(bounds[:, 0], -2)
        best = min(
            (
                minimize(
                    self._surprise, start, (doubt,), jac=True, bounds=bounds, method="L-BFGS-B"
                )
                for start in (np.zeros(len(spreads)), *far)
            ),
            key=lambda found: found.fun,
        )
        longest = reach * _LONGEST_STEP
        return np.asarray(self.places + spreads * np.clip(best.x, -longest, longest))

    def _surprise(self, step: np.ndarray, doubt: float = 1.0) -> tuple[float, np.ndarray]:
        """Minus the log posterior after a step in spreads, and its gradient.

        The size of the errors is unknown, and is taken as the likeliest.
        """
        spreads = self._spreads
        powers = np.array([_STEEPNESS.get(p.kind, 0.0) for p in self.parameters]) * spreads
        errors = self.errors + self.slopes @ (spreads * step * exprel(-powers * step))
        offsets = self._offsets(self.places) + step
        squares = _DEGREES_OF_FREEDOM * self._cores**2 + offsets**2
        value = self._count * np.log(self._variance(errors))
        value += doubt * (_DEGREES_OF_FREEDOM + 1) * np.log(squares).sum()
        of_errors = (
            self._precision(errors) * errors @ self.slopes * spreads * np.exp(-powers * step)
        )
        return value / 2, of_errors + doubt * (_DEGREES_OF_FREEDOM + 1) * offsets / squares

    def estimates(self) -> dict[str, Estimate]:
        slopes = self.slopes * self._spreads
        information = self._precision(self.errors) * slopes.T @ slopes
        shares = np.sqrt(np.diag(np.linalg.inv(information + np.eye(len(information)))))
        return {
            parameter.name: estimate_of(parameter, place, share)
            for parameter, place, share in zip(self.parameters, self.places, shares, strict=True)
        }

    @property
    def _count(self) -> float:
        return _INDEPENDENT_SHARE * len(self.errors)

    @property
    def _spreads(self) -> np.ndarray:
        return np.array([parameter.spread for parameter in self.parameters])

    @property
    def _cores(self) -> np.ndarray:
        """In spreads. Only a muscle of which nothing is known is most likely as usual."""
        return np.array(
            [_CORE if p.kind in _STEEPNESS and not p.is_examined else 1 for p in self.parameters]
        )

    def _offsets(self, places: np.ndarray) -> np.ndarray:
        return np.asarray((places - [p.expected for p in self.parameters]) / self._spreads)

    def _variance(self, errors: np.ndarray) -> float:
        return float(np.mean(errors**2) + _LEAST_ERROR**2)

    def _precision(self, errors: np.ndarray) -> float:
        return self._count / len(errors) / self._variance(errors)


def estimate_of(parameter: Parameter, place: float, share: float = 1.0) -> Estimate:
    """`share` is that of its spread which the gait leaves."""
    low, high = np.clip(place + share * parameter.spread * np.array([-1, 1]), *parameter.limits)
    is_determined = (
        share < _DETERMINED or abs(place - parameter.expected) > 2 * share * parameter.spread
    )
    return Estimate(
        value=parameter.value(place),
        low=parameter.value(low),
        high=parameter.value(high),
        expected=parameter.value(parameter.expected),
        basis="gait" if is_determined else "exam" if parameter.is_examined else "undetermined",
    )
