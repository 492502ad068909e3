"""A purely data-driven baseline: one gait's cycles and cadence, regressed on speed."""

from collections.abc import Callable, Iterable, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from gaitprior.base.channels import SCORED_ANGLES, SCORED_CHANNELS
from gaitprior.base.errors import InputError
from gaitprior.data.build import reason_to_skip
from gaitprior.data.cycles import duty_factor
from gaitprior.data.recording import load_recording
from gaitprior.data.references import Gait, Reference, Stride
from gaitprior.data.settings import CorpusSettings
from gaitprior.data.trials import read_trials
from gaitprior.prior.density import Prior
from gaitprior.study.datasets.captures.steps import folder_of
from gaitprior.study.datasets.walkers import trial_strides
from gaitprior.study.rows import SCORED_SPEEDS_MPS

NAME = "regression"
_IS_ANGLE = np.isin(SCORED_CHANNELS, SCORED_ANGLES)


class Form(NamedTuple):
    """A polynomial in speed, fitted anew at each speed with the nearer trials weighing more."""

    degree: int
    width: float  # the SD of the Gaussian weights, in the logarithm of speed


# A narrower width would fall between the runners' speeds, where nobody is left out to test it.
FORMS = tuple(Form(*form) for form in product((1, 2), (np.inf, 0.8, 0.4, 0.2)))


class _Fit:
    """One quantity of each trial, in the form that best predicts a person who is left out."""

    def __init__(
        self, trials: pd.DataFrame, values: np.ndarray, error: Callable[[np.ndarray], np.ndarray]
    ) -> None:
        self._person, self._speed_mps = trials["person"].to_numpy(), trials["speed_mps"].to_numpy()
        self._weight = 1 / trials.groupby("person")["person"].transform("size").to_numpy()
        self._values = values
        misses = {form: self._left_out(form) - values for form in FORMS}
        self.errors = {form: float(self._mean(error(miss))) for form, miss in misses.items()}
        self.form = min(FORMS, key=self.errors.__getitem__)
        self.sd = np.sqrt(self._mean(misses[self.form] ** 2))

    def at(self, speed_mps: float) -> np.ndarray:
        return self._predict(self.form, speed_mps)

    def _left_out(self, form: Form) -> np.ndarray:
        return np.array(
            [
                self._predict(form, speed_mps, without=person)
                for person, speed_mps in zip(self._person, self._speed_mps, strict=True)
            ]
        )

    def _predict(self, form: Form, speed_mps: float, without: str = "") -> np.ndarray:
        nearness = np.exp(-((np.log(self._speed_mps / speed_mps) / form.width) ** 2) / 2)
        # A person weighs what their nearest trial does, however many they have.
        own = (self._person[:, None] == self._person) * nearness
        root = np.sqrt(nearness * own.max(axis=1) / own.sum(axis=1) * (self._person != without))
        terms = np.vander(self._speed_mps - speed_mps, form.degree + 1, increasing=True)
        share = np.linalg.pinv(terms * root[:, None])[0] * root
        # Trials at too few speeds fix no polynomial. The level must not shrink towards zero.
        return np.tensordot(share / share.sum(), self._values, axes=1)

    def _mean(self, values: np.ndarray) -> np.ndarray:
        return np.asarray(np.average(values, axis=0, weights=self._weight))


def regress(
    trials: Sequence[Sequence[Stride]], gait: Gait, speeds_mps: Iterable[float]
) -> tuple[list[Reference], pd.DataFrame]:
    """The predictions at those speeds that the trials span, and each form's error.

    The spread is that of the people left out, about their predictions.
    """
    table = pd.DataFrame([trial[0][:2] for trial in trials], columns=["person", "speed_mps"])
    people = tuple(sorted({*table["person"]}))
    if len(people) < 2:
        raise InputError(f"{NAME}: the {gait} needs two people or more, not {len(people)}")
    channels = list(SCORED_CHANNELS)
    cycles = np.array([np.mean([s.cycle[channels] for s in trial], axis=0) for trial in trials])
    cadences_spm = np.array([np.mean([120 / s.duration_s for s in trial]) for trial in trials])

    def curve_error(misses: np.ndarray) -> np.ndarray:
        """As the scores do, it forgives the angles' offsets. Each channel counts in its own SD."""
        shapes = misses - _IS_ANGLE * misses.mean(axis=1, keepdims=True)
        return np.asarray(np.sqrt(np.mean((shapes / cycles.std(axis=1).mean(axis=0)) ** 2, (1, 2))))

    curves = _Fit(table, cycles, curve_error)
    cadence = _Fit(table, cadences_spm, lambda misses: np.abs(misses / cadences_spm))
    predictions = [
        Reference(
            name=NAME,
            gait=gait,
            speed_mps=speed_mps,
            mean=(mean := pd.DataFrame(curves.at(speed_mps), columns=channels)),
            sd=pd.DataFrame(curves.sd, columns=channels),
            n_people=len(people),
            people=people,
            cadence_spm=float(cadence.at(speed_mps)),
            duty_factor=duty_factor(mean["grf_y_r"]),
        )
        for speed_mps in speeds_mps
        if table["speed_mps"].min() <= speed_mps <= table["speed_mps"].max()
    ]
    forms = pd.DataFrame(
        {"gait": gait, "quantity": quantity, **form._asdict()}
        | {"left_out_error": error, "chosen": form == fit.form}
        for quantity, fit in (("curves", curves), ("cadence", cadence))
        for form, error in fit.errors.items()
    )
    return predictions, forms


def regress_corpus(
    trials: Path, raw: Path, solved: list[Path], settings: CorpusSettings, prior: Prior
) -> tuple[list[Reference], pd.DataFrame]:
    """`regress` each gait, on the people whom a prior was trained on."""
    sheets = {trials: raw} | {sheet: folder_of(sheet) for sheet in solved}
    folders = {trial: folder for sheet, folder in sheets.items() for trial in read_trials(sheet)}
    kept = [trial for trial in folders if not reason_to_skip(trial, settings)]
    if not settings.b3d_folder:  # or else the prior saw none of the sheet's people
        kept = [trial for trial in kept if trial.person in prior.trained_on]
    predicted, tables = [], []
    for gait, speeds_mps in SCORED_SPEEDS_MPS.items():
        own = [trial for trial in kept if trial.gait == gait]
        strides = [trial_strides(t, load_recording(t, folders[t], settings)) for t in own]
        cycles, table = regress([found for found in strides if found], gait, speeds_mps)
        predicted += cycles
        tables.append(table)
    return predicted, pd.concat(tables)
