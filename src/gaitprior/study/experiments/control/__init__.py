"""Learned control of a gait over rough ground, for `snakemake control`. See docs/control.md.

Only its steps import MuJoCo, so that the other targets can be planned without it.
"""

from itertools import product
from pathlib import Path
from typing import Any

from gaitprior import assets
from gaitprior.study.claims.control import control_claims
from gaitprior.study.experiment import Experiment
from gaitprior.study.experiments.control import steps
from gaitprior.study.experiments.control.design import METHODS, SHIPPED_POLICY, Options
from gaitprior.study.experiments.control.figure import plot_control
from gaitprior.study.experiments.control.table import control_table
from gaitprior.study.solves import SHIPPED


def plan(experiment: Experiment) -> None:
    experiment.set_apart()
    options, study, name = experiment.options(Options), experiment.plan, experiment.name

    def solved(case: str, changes: dict[str, Any], body: str = SHIPPED) -> Path:
        scenario = experiment.scenario.replace(start="shipped", **changes)
        return experiment.solve(f"{name}/{case}", scenario, body=body, prior=SHIPPED)

    def job(stem: str, step: Any, suffix: str, /, **arguments: Any) -> Path:
        return study.add(f"{name}_{stem}", step, [f"{name}/{stem}{suffix}"], **arguments)

    walk = solved("walk", {})
    library = [solved("library_{:g}_{:g}_{:g}".format(*c), c.changes) for c in options.conditions]
    others = {case: solved(case, changes) for case, changes in options.other_gaits.items()}
    for case, size in options.other_sizes.items():
        others[case] = solved(case, {}, experiment.body(f"{name}_{case}", steps.body, size=size))
    starts = job("starts", steps.first_fields, ".csv", solved=library, walk=walk, options=options)

    policies: dict[str, list[Path]] = {}
    trials = []
    for (method, parts), seed in product(METHODS.items(), options.seeds):
        own = {"walk": walk, "starts": starts, "method": method, "seed": seed}
        policy = None
        if parts.learns:
            budget = {"steps": options.steps, "hardest": options.hardest}
            policy = job(f"{method}_{seed}", steps.learn, ".safetensors", **own, **budget)
            policies.setdefault(method, []).append(policy)
        tests = {"policy": policy, "courses": options.courses, "test": options.test}
        trials.append(job(f"trials_{method}_{seed}", steps.compare, ".csv", **own, **tests))

    shipped = {"policy": assets.POLICY, "courses": options.courses, "test": options.shipped_test}
    trials.append(job("trials_shipped", steps.try_shipped, ".csv", walk=walk, **shipped))
    given = {"policies": policies | {SHIPPED_POLICY: [assets.POLICY]}, "seeds": options.seeds}
    table = experiment.table(
        name, control_table, trials=trials, starts=starts, reward=options.reward, **given
    )
    experiment.figure(name, plot_control, table=table, policies=policies, reward=options.reward)
    experiment.table(f"{name}_claims", control_claims, table=table)
    gaits = others | {path.stem: path for path in sorted(assets.GAITS.iterdir())}
    tests = {"policy": assets.POLICY, "courses": options.usual_courses, "test": options.gaits_test}
    experiment.table(f"{name}_gaits", steps.try_gaits, gaits=gaits, **tests)
    everything = [*gaits.values(), walk]
    job("policy", steps.learn_all, ".safetensors", gaits=everything, options=options)
