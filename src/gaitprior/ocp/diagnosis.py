"""Where a gait breaks its equations or leans on its limits."""

import numpy as np
import pandas as pd

from gaitprior.base.settings import Settings
from gaitprior.nlp.assembly import Assembly
from gaitprior.nlp.mesh import violations

SATURATION = 0.95  # of the cap on activation
_AT_BOUND = 1e-3  # of the variable's range
_WORST = 5


class Diagnosis(Settings):
    max_constraint_violation: float
    worst_constraints: dict[str, float]  # the largest violation of each, worst first
    active_bounds: dict[str, float]  # the bound that each variable reaches
    saturated_muscles: dict[str, float]  # the share of the cycle that each spends at the cap


def diagnose(assembly: Assembly, variables: np.ndarray) -> Diagnosis:
    rows, values = assembly.rows, assembly.values(variables)
    finite = np.nan_to_num(violations(values, rows.lower, rows.upper), nan=np.finfo(float).max)
    worst = pd.Series({name: finite[i].max() for name, i in sorted(rows.index.items())}).nlargest(
        _WORST
    )

    active, saturated = {}, {}
    motion = assembly.mesh.motion(variables)
    for name, column in zip(motion.columns, motion.to_numpy().T, strict=True):
        _, lower, upper, *_ = assembly.mesh.quantities[name]
        kind, _, muscle = name.partition("/")
        if kind == "activation":  # resting at zero is no news
            if upper and (share := (column >= SATURATION * upper).mean()):
                saturated[muscle] = share
        elif kind != "exoskeleton" and 0 < upper - lower < np.inf:  # a motor is meant to saturate
            for bound in lower, upper:
                if np.abs(column - bound).min() < _AT_BOUND * (upper - lower):
                    active[name] = bound
    return Diagnosis(
        max_constraint_violation=worst.iloc[0],
        worst_constraints={str(name): value for name, value in worst.items()},
        active_bounds=active,
        saturated_muscles=dict(sorted(saturated.items(), key=lambda item: -item[1])),
    )
