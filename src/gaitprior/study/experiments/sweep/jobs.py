"""The sweep's tables and figures, and which methods and speeds they show. See docs/measures.md."""

from pathlib import Path
from typing import Any

from gaitprior.plots.curves import LABELS
from gaitprior.study.config import Study
from gaitprior.study.datasets.bovi2011 import bovi2011_kinetics
from gaitprior.study.datasets.predsim import predsim_walks
from gaitprior.study.experiments.sweep.gaits import (
    POSTURE_LABELS,
    plot_cycles,
    plot_headline,
    plot_kinetics,
)
from gaitprior.study.experiments.sweep.kinetics import kinetics_table
from gaitprior.study.experiments.sweep.poses import plot_poses
from gaitprior.study.experiments.sweep.realism import plot_errors, realism_table, targets_table
from gaitprior.study.experiments.sweep.regression import regress_corpus
from gaitprior.study.experiments.sweep.speeds import plot_trends, speeds_table, transition_table
from gaitprior.study.files import MARKER_SETS, SEALED, TRIALS
from gaitprior.study.plan import Plan
from gaitprior.study.solves import method_of
from gaitprior.study.steps import plot_animation

WALK_MPS, RUN_MPS = 1.2, 3.5
POSES_MPS = (0.8, 1.2, 1.6, 2.5, 3.5, 4.5, 5.5)
# A swept speed within this share of a wanted one stands in for it.
_TOLERANCE = 0.05


def compared_methods(study: Study) -> tuple[list[str], list[str]]:
    """The swept methods that vary no other swept one, and those along with theirs without prior."""
    swept = {name: study.methods[name] for name in (study.sweep.methods if study.sweep else [])}
    main = [name for name, method in swept.items() if method.like not in swept]
    blind = {n: m.like for n, m in swept.items() if not m.scenario.cost_weights["prior"]}
    return main, [n for own in main for n in (own, *(n for n in blind if blind[n] == own))]


def at_speeds(plan: Plan, methods: list[str], *wanted_mps: float) -> list[Any]:
    """What a step reads as an `AtSpeed`, for the swept speed that stands for each wanted one."""
    swept, found = _fixed_speeds(plan), []
    for wanted in wanted_mps:
        speed = min(sorted({v for _, v in swept}), key=lambda v: abs(v / wanted - 1), default=0)
        if abs(speed / wanted - 1) <= _TOLERANCE:
            found.append((speed, {method: swept.get((method, speed), []) for method in methods}))
    return found if any(any(tried.values()) for _, tried in found) else []


def _fixed_speeds(plan: Plan) -> dict[tuple[str, float], list[Path]]:
    """The sweep's solutions by method and speed, without those at a free speed."""
    swept: dict[tuple[str, float], list[Path]] = {}
    for name in plan.solves.of_sweep:
        if (speed := plan.solves[name].scenario.speed) != "free":
            swept.setdefault((method_of(name), speed), []).append(plan.solution(name))
    return swept


def add_sweep(plan: Plan) -> None:
    study, grid = plan.study, _fixed_speeds(plan)
    is_wide = len(grid) > 2  # or else the headline shows all of it
    named: dict[str, dict[str, Path]] = {}
    for solve in plan.solves.of_sweep:
        method, _, name = solve.partition("/")
        named.setdefault(method, {})[name] = plan.solution(solve)
    sweep = {method: list(own.values()) for method, own in named.items()}

    swept, baselines = plan.default_if(study.sweep), _baselines(plan)
    speeds = swept.table("speeds", speeds_table, sweep=named)
    transition = swept.table("transition", transition_table, speeds=speeds)
    realism = swept.table("realism", realism_table, sweep=sweep, baselines=baselines)
    sealed = {"sweep": sweep, "baselines": baselines, "references": [plan.bands(SEALED)]}
    scores = plan.sealed.table("realism_sealed", realism_table, **sealed)
    if "improved" in study.judged_methods:
        plan.sealed.table("targets_sealed", targets_table, method="improved", realism=scores)
    target = plan.default_if("improved" in study.judged_methods)
    target.table(
        "targets", targets_table, method="improved", realism=realism, transition=transition
    )
    kinetics = [plan.add_bands("kinetics", bovi2011_kinetics, "bovi2011")]
    has_walks = is_wide and study.sweep and study.sweep.walk
    target = plan.default_if(has_walks and not plan.shipped)
    target.table("kinetics", kinetics_table, sweep=sweep, references=kinetics)

    gaits = plan.solutions(plan.solves.of_headline)
    plan.default_if(gaits).figure("headline", plot_headline, solutions=gaits)
    target = plan.default_if(gaits and study.publish)
    target.files("plot_animation", plot_animation.run, ["animation.gif"], solutions=gaits)
    plan.default_if(is_wide).figure("errors", plot_errors, realism=realism)
    target = plan.default_if(len({speed for _, speed in grid}) > 2)
    target.figure("trends", plot_trends, speeds=speeds, transitions=transition)

    main, compared = compared_methods(study)
    shown = at_speeds(plan, compared, WALK_MPS, RUN_MPS)
    target = plan.default_if(is_wide and shown)
    target.figure("curves", plot_cycles, speeds=shown, labels=LABELS)
    # Only the held-out walkers have a trunk. The shipped bands include them.
    bands = plan.usual["references"] + ([] if plan.shipped else [plan.bands("walkers")])
    target.figure("posture", plot_cycles, speeds=shown, labels=POSTURE_LABELS, references=bands)
    shown = at_speeds(plan, main, *POSES_MPS)
    plan.default_if(len(shown) > 2).figure("poses", plot_poses, speeds=shown)
    for walk in at_speeds(plan, compared, WALK_MPS):
        target = plan.default_if(is_wide and not plan.shipped)
        target.figure("kinetics", plot_kinetics, at=walk, references=kinetics)


def _baselines(plan: Plan) -> list[Path]:
    """The regression on the corpus and PredSim's walks, as far as their data can be had."""
    baselines = []
    if plan.solves.of_sweep and plan.lacking.isdisjoint({"corpus", MARKER_SETS}):
        files = ["data/regression.safetensors", "data/regression_forms.csv"]
        data = {"trials": TRIALS, "raw": plan.raw("corpus"), "settings": plan.study.corpus}
        prior = plan.prior_of(plan.solves.of_sweep[0])
        baselines.append(
            plan.add("regression", regress_corpus, files, **data, solved=plan.solved, prior=prior)
        )
    if "predsim" not in plan.lacking:
        baselines.append(plan.add_bands("predsim", predsim_walks))
    return baselines
