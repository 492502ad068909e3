"""What an experiment's table says of one solution."""

from collections.abc import Iterable
from typing import Any

from gaitprior.analysis.catalogue import measure
from gaitprior.analysis.modes import is_emergent
from gaitprior.data.references import Reference
from gaitprior.ocp.solution import Solution
from gaitprior.study.dotted import flatten
from gaitprior.study.rows import measure_row
from gaitprior.study.solves import Role

_MEASURES = (
    *("push_off_bw", "triceps_surae_peak", "positive_power_w_per_kg"),
    *("trunk_lean_deg", "pelvic_drop_deg", "abductor_saturation", "step_width_m"),
    *("cost_umberger", "prior_value", "loading_nodes", "plyometric"),
)


def experiment_row(
    solution: Solution, role: Role, varied_keys: Iterable[str], bands: list[Reference]
) -> dict[str, Any]:
    scenario = flatten(solution.scenario.model_dump(mode="json"))
    return {
        "method": role.method,
        "case": role.case,
        "speed_mps": solution.speed_mps,
        **{key: scenario.get(key) for key in varied_keys},
        "seed": solution.scenario.seed,
        "nodes": solution.scenario.nodes,
        "refined": role.refined,
        "emergent": is_emergent(solution),
        **measure_row(solution, bands),
        **(measure(solution, _MEASURES) if solution.converged else dict.fromkeys(_MEASURES)),
    }
