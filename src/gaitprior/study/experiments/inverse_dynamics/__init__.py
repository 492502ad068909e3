"""The learned inverse dynamics: its training, ablations and baselines. See docs/dynamics.md."""

from pathlib import Path

from gaitprior.base.errors import InputError
from gaitprior.base.settings import Settings, unknown
from gaitprior.data.trials import Entry, read_rows
from gaitprior.inverse.settings import DynamicsSettings
from gaitprior.scenario import Scenario
from gaitprior.study.config import overrides
from gaitprior.study.experiment import Experiment
from gaitprior.study.experiments import children
from gaitprior.study.experiments.inverse_dynamics import figure, recordings, steps, tables
from gaitprior.study.experiments.markers import outside
from gaitprior.study.files import TRIALS
from gaitprior.study.solves import method_of

_FOLDER = "extras/dynamics"


class Options(Settings):
    network: DynamicsSettings = DynamicsSettings()
    # Whose solves it trains on, beside the sweep's; and what none of those has.
    experiments: tuple[str, ...] = ()
    edits: dict[str, Scenario] = {}  # noqa: RUF012


def plan(experiment: Experiment) -> None:
    options, study, name = experiment.options(Options), experiment.plan, experiment.name
    files = [*recordings.public_files(TRIALS), *steps.MOVEMENTS.values()]
    lab = children.Options()
    entries = {entry.name: entry for entry in read_rows(lab.sheet, Entry).values()}
    raw = experiment.data([*files, *(entry.angle_file for entry in entries.values())])
    models = {
        file: study.add(
            "import_skeleton",
            steps.skeleton,
            [f"{_FOLDER}/{dataset}.json"],
            osim=study.raw(name, file),
        )
        for (dataset, _), file in recordings.MODELS.items()
    }
    solved = [*study.solved, *study.maker(study.held_out).arguments["solved"]]
    measured = raw, TRIALS, solved, models

    solutions, own = _solutions(experiment, options), options.network
    other_kind = "recurrent" if own.kind == "convolutional" else "convolutional"
    variants: dict[str, dict[str, object]] = {
        tables.NETWORK: {},
        other_kind: {"settings": own.model_copy(update={"kind": other_kind})},
        "no_simulated_data": {"solutions": {}},
        "no_measured_data": {"with_measured": False},
        "no_physics_term": {"settings": own.model_copy(update={"physics_weight": 0.0})},
    }
    networks = {
        variant: study.add(
            "train_dynamics",
            steps.train,
            [f"{_FOLDER}/{variant}.safetensors", f"{_FOLDER}/{variant}.csv"],
            **{"recordings": measured, "solutions": solutions, "settings": own} | changes,
        )
        for variant, changes in variants.items()
    }
    network = networks[tables.NETWORK]

    given = {"recordings": measured, "networks": networks, "tracks": _tracks(experiment)}
    people = experiment.table(f"{name}_people", tables.people_table, **given)
    experiment.table(name, tables.summary_table, people=people)
    experiment.figure(name, figure.plot_estimates, recordings=measured, network=network)
    walker = models[recordings.MODELS[steps.WALKER]]
    experiment.table(f"{name}_unlike", steps.unlike_table, raw=raw, model=walker, network=network)
    held_out = [entries[trial].person for trial in lab.held_out]
    tuning = {"sheet": lab.sheet, "raw": raw, "network": network, "held_out": held_out}
    experiment.table(f"{name}_children", steps.tuned_on_children, **tuning)


def _solutions(experiment: Experiment, options: Options) -> dict[str, Path]:
    study, solves = experiment.plan, experiment.plan.solves
    names = [name for name in solves.of_sweep if method_of(name) == experiment.method]
    for other in options.experiments:
        if not solves.of_experiment.get(other) or other == "what_if":  # which has sealed kinds
            usable = [name for name, own in solves.of_experiment.items() if own and name != other]
            raise InputError(f"options: experiments: {unknown('experiment', other, usable)}")
        names += solves.of_experiment[other]
    # Another seed gives nearly the same gait.
    found = {name: study.solution(name) for name in names if solves[name].scenario.seed <= 1}
    for case, edits in options.edits.items():
        name = f"{experiment.name}/{case}"
        found[name] = experiment.solve(name, solves.scenario(experiment.method, overrides(edits)))
    return found


def _tracks(experiment: Experiment) -> dict[str, Path]:
    """`reconstruct` on a walk and a run of the test people, by the name of each trial."""
    study, name = experiment.plan, experiment.name
    walker = study.import_body("walker", name, recordings.MODELS[steps.WALKER])
    given = {"raw": study.raw(name), "model": walker, "prior": study.priors[experiment.method]}
    walk = study.track(f"{name}/walk", outside.track_movement, **given, name="walk")
    tracks = {outside.MOVEMENTS["walk"][0].removesuffix(".mot"): walk}
    if (run := study.reconstruction("outside-gait/runner+prior")) in study.jobs:
        tracks[recordings.RUNNER.name] = run
    return tracks
