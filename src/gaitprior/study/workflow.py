"""From a config to all of its jobs."""

from pathlib import Path

from gaitprior.base.errors import InputError
from gaitprior.plots.training import plot_losses
from gaitprior.study.claims import claims_table
from gaitprior.study.config import Study
from gaitprior.study.experiment import Experiment
from gaitprior.study.experiments.hypotheses import plot_experiment
from gaitprior.study.experiments.markers.jobs import add_markers
from gaitprior.study.experiments.prior_weight import effects_table, plot_prior_weight
from gaitprior.study.experiments.sweep.jobs import add_sweep
from gaitprior.study.plan import CanHave, Plan, Target
from gaitprior.study.steps.train import prior_sizes


def plan_study(
    study: Study, out: Path, can_have: CanHave, *, fall_back: bool = True, tracked: bool = False
) -> Plan:
    """Plan every table and figure of a config, in the folder `out`. `Plan` has the details.

    `tracked` says that the caller supplies `reconstruction.csv`, which the config need not ask for.
    """
    plan = Plan(study, out, can_have, fall_back=fall_back)
    _add_training_results(plan)
    add_sweep(plan)
    if study.reconstruction:
        add_markers(plan, study.reconstruction)
    tracks = study.reconstruction is not None and "markers" not in plan.lacking
    _add_claims(plan, has_markers=tracked or tracks)
    for name, block in study.blocks.items():
        try:
            _add_experiment(Experiment(plan, name, block))
        except InputError as error:
            raise InputError(f"experiments.{name}: {error}") from None
    return plan


def _add_training_results(plan: Plan) -> None:
    used = {plan.solves[solve].prior for solve in plan.solves.of_default_target}
    for name in sorted({*map(plan.study.prior_name, plan.study.methods)}):
        losses, figure = plan.out / f"priors/{name}.csv", f"losses_{name}.png"
        target = plan.default_if(name in used and not plan.shipped)
        target.files(f"plot_losses_{name}", plot_losses, [figure], losses=losses)
    plan.default_if(not plan.shipped).results.append(plan.out / "corpus.csv")
    if not plan.study.corpus.b3d_folder:
        plan.extras.table("prior_sizes", prior_sizes, corpus=plan.corpus)


def _add_experiment(experiment: Experiment) -> None:
    experiment.add_jobs()
    plan, block = experiment.plan, experiment.block
    if block.question and not block.is_by_prior:
        experiment.figure(
            experiment.name,
            plot_experiment,
            question=block.question,
            table=plan.out / f"{experiment.name}.csv",
            solutions=experiment.solutions(),
            varied_keys=block.varied_keys,
        )


def _add_claims(plan: Plan, *, has_markers: bool) -> None:
    """The claims, and how the effects that they rest on depend on the prior's weight."""
    study = plan.study

    def by_question(names: list[str]) -> dict[str, list[Path]]:
        grouped = study.by_question(names).items()
        return {question: [plan.out / f"{n}.csv" for n in own] for question, own in grouped}

    def judge(target: Target, name: str, evidence: list[str]) -> None:
        markers = {"markers": [plan.out / "reconstruction.csv"]} if has_markers else {}
        target.table(
            name,
            claims_table,
            priors={method: plan.priors[method] for method in study.judged_methods},
            realism=plan.out / "realism.csv",
            transition=plan.out / "transition.csv",
            experiments=by_question(evidence) | markers,
        )

    main, every = study.evidence(), study.evidence(extras=True)
    judge(plan.default_if(study.judged_methods), "claims", main)
    has_more = study.judged_methods and every != main
    judge(plan.extras if has_more else plan.on_request, "claims_extras", every)

    tables = by_question([name for name, block in study.experiments.items() if block.is_by_prior])
    target = plan.extras if tables else plan.on_request
    effects = target.table("prior_weight", effects_table, experiments=tables)
    target.figure("prior_weight", plot_prior_weight, effects=effects, experiments=tables)
