"""The adults' prior, a fine-tuned one and a new one, on children. See docs/validation.md."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from gaitprior import assets
from gaitprior.analysis.size import stature_m
from gaitprior.api.train import SCORES_FILE, train
from gaitprior.base.channels import SCORED_ANGLES, SCORED_CHANNELS
from gaitprior.base.errors import InputError
from gaitprior.base.settings import Settings, unknown
from gaitprior.body.model import Model
from gaitprior.body.scaling import scaled
from gaitprior.data.corpus import mirror
from gaitprior.data.cycles import SAMPLES, duty_factor, foot_strikes
from gaitprior.data.lab_sheet import Loaded, load_entry
from gaitprior.data.references import Reference
from gaitprior.data.screening import screen
from gaitprior.data.settings import SignalSettings
from gaitprior.data.trials import Entry, read_rows
from gaitprior.formats.read import read_table
from gaitprior.ocp.solution import Solution
from gaitprior.prior.density import Prior
from gaitprior.study.experiment import Experiment
from gaitprior.study.rows import measure_row

_MEASURES = (
    *("status", "r_min", "shape_error_deg", "angle_error_deg", "force_error_bw"),
    *("cadence_spm", "measured_cadence_spm", "cadence_error_percent", "iterations"),
)
# The training whose scores hold a prior's, and its name there.
_SCORED_AS = {
    "shipped": ("tuned", "start"),
    "tuned": ("tuned", "trained"),
    "new": ("new", "trained"),
}
STEP_RANGE_S = (0.3, 0.8)


class Options(Settings):
    sheet: Path = Path("config/children.csv")
    # Every third child by mass, from the lightest, each in the trial that is nearest to 1.2 m/s.
    held_out: tuple[str, ...] = (
        "liu2008/GIL12_fast2",
        "liu2008/GIL03_free4",
        "liu2008/GIL02_free2",
    )


def plan(experiment: Experiment) -> None:
    options, study, name = experiment.options(Options), experiment.plan, experiment.name
    entries = {entry.name: entry for entry in read_rows(options.sheet, Entry).values()}
    if missing := [trial for trial in options.held_out if trial not in entries]:
        raise InputError(f"options: held_out: {unknown('trial', missing[0], entries)}")
    held_out = {entries[trial].person: trial for trial in options.held_out}
    data = {"sheet": options.sheet, "raw": experiment.data(e.angle_file for e in entries.values())}

    priors, scores = {"shipped": experiment.method}, {}
    for kind, start in ("tuned", study.priors[experiment.method]), ("new", None):
        own = {"start": start, "held_out": list(held_out)}
        priors[kind] = experiment.prior(f"{name}/{kind}", train_on_children, **data, **own)
        scores[kind] = study.priors[priors[kind]].with_suffix(".csv")

    strides, walks = {}, {}
    for person, trial in held_out.items():
        body = experiment.body(f"{name}/{person}", child, **data, trial=trial, model=study.model)
        files = [f"data/{body}/stride.safetensors", f"data/{body}/speed.json"]
        strides[person] = [study.add(f"stride_{body}", stride, files, **data, trial=trial)]
        speed = study.out / files[1]
        walks[person] = {
            kind: experiment.solve(
                f"{body}/{kind}", experiment.scenario, body=body, prior=prior, changes=speed
            )
            for kind, prior in priors.items()
        }
    experiment.table(name, children_table, walks=walks, strides=strides, scores=scores)


def train_on_children(
    sheet: Path, raw: Path, start: Path | None, held_out: list[str]
) -> tuple[Prior, pd.DataFrame]:
    """The prior that `gaitprior train` gives, and its scores."""
    with tempfile.TemporaryDirectory() as out:
        prior = train(sheet, out, start=start or "new", hold_out=held_out, files=raw)
        return Prior.load(prior), pd.read_csv(prior.with_name(SCORES_FILE))


def child(sheet: Path, raw: Path, trial: str, model: Model) -> Model:
    """The model at a child's mass and mean pelvis height."""
    entry, walk = _entry(sheet, trial), Solution.load(assets.nearest_gait("walk", 1.2))
    mass_kg = load_entry(entry, raw, SignalSettings()).trial.mass_from_grf_kg
    height_m = read_table(raw / entry.angle_file).data["pelvis_ty"].mean()
    length = height_m / walk.nodes["position/pelvis_ty"].mean()
    return scaled(model, length=length, mass=mass_kg / model.mass_kg)


def stride(sheet: Path, raw: Path, trial: str) -> tuple[list[Reference], dict[str, float]]:
    """A child's measured stride, and the one thing of it that the solver is told."""
    measured = own_stride(load_entry(_entry(sheet, trial), raw, SignalSettings()))
    return [measured], {"speed": measured.speed_mps}


def children_table(
    walks: dict[str, dict[str, Solution]],
    strides: dict[str, list[Reference]],
    scores: dict[str, pd.DataFrame],
) -> pd.DataFrame:
    """Each prior on each held-out child: the predicted walk, and the reconstruction."""
    nll = {kind: table.set_index(["person", "prior"])["nll"] for kind, table in scores.items()}
    rows = []
    for person, own in walks.items():
        for prior, walk in own.items():
            measures, (training, name) = measure_row(walk, strides[person]), _SCORED_AS[prior]
            rows.append(
                {"person": person, "prior": prior, "mass_kg": walk.model.mass_kg}
                | {"stature_m": stature_m(walk.model), "speed_mps": strides[person][0].speed_mps}
                | {key: measures[key] for key in _MEASURES}
                | {"reconstruction_nll": nll[training][person, name]}
            )
    return pd.DataFrame(rows)


def _entry(sheet: Path, trial: str) -> Entry:
    return next(entry for entry in read_rows(sheet, Entry).values() if entry.name == trial)


def own_stride(loaded: Loaded) -> Reference:
    """A child's cycle. A trial lacks one double support, so each leg fills the other's gap."""
    trial = loaded.trial
    signals = screen(trial, loaded.recording).signals
    signals = signals.assign(**signals.filter(regex="(flexion|ankle_angle)_.$").apply(np.degrees))
    right, left = (side[list(SCORED_CHANNELS)] for side in (signals, mirror(signals)))
    step_s = _step_s(right[list(SCORED_ANGLES)], left[list(SCORED_ANGLES)])
    legs = right, left.set_axis(left.index - step_s)
    strikes_s = [s for leg in legs for s in foot_strikes(leg.index, leg["grf_y_r"])]
    if not strikes_s:
        raise InputError(f"{trial.angle_file}: no foot strikes")
    time_s = strikes_s[0] + 2 * step_s * np.arange(SAMPLES) / SAMPLES
    cycles = [_at(leg, time_s + 2 * step_s * turn) for leg in legs for turn in (-1, 0, 1)]
    by_phase = pd.concat(cycles).groupby(level=0)
    if (mean := by_phase.mean()).isna().any(axis=None):
        raise InputError(f"{trial.angle_file}: the legs do not cover a whole cycle")
    return Reference(
        name=trial.name,
        gait=trial.gait,
        speed_mps=trial.speed_mps,
        mean=mean,
        sd=by_phase.std().fillna(0.0),
        n_people=1,
        people=(trial.person,),
        cadence_spm=60 / step_s,
        duty_factor=duty_factor(mean["grf_y_r"]),
    )


def _step_s(right: pd.DataFrame, left: pd.DataFrame) -> float:
    """The delay after which each leg's angles best repeat the other's."""

    def misfit(delay_s: float) -> float:
        later_s = right.index.to_numpy() + delay_s
        gaps = [_at(a, later_s) - b.to_numpy() for a, b in ((right, left), (left, right))]
        return float(pd.concat(gaps).var().sum())

    longest_s = min(STEP_RANGE_S[1], 0.75 * np.ptp(right.index.to_numpy()))
    return float(min(np.arange(STEP_RANGE_S[0], longest_s, 0.002), key=misfit))


def _at(leg: pd.DataFrame, time_s: np.ndarray) -> pd.DataFrame:
    """NaN outside the record."""
    return pd.DataFrame({n: np.interp(time_s, leg.index, leg[n], np.nan, np.nan) for n in leg})
