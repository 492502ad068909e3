"""What a fit says of measurements that it was not given: channels of EMG, and strides' forces."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from gaitprior.analysis.size import stature_m
from gaitprior.api.fit import fit
from gaitprior.base.channels import FORCES
from gaitprior.body.model import Model
from gaitprior.data.emg import read_emg
from gaitprior.fitting.cycle import mean_cycle, resampled
from gaitprior.fitting.prediction import targets_of
from gaitprior.fitting.trials import Files, read_motion, trial_of
from gaitprior.ocp.solution import Solution
from gaitprior.ocp.terms.emg import modelled_envelopes
from gaitprior.scenario import Scenario
from gaitprior.study.datasets.patients import STROKE_FILES, crouch_arguments

HALVES = ("neither", "first", "second")
FITTED_CYCLES, OTHER_CYCLES = ("r0", "r2", "l0", "l2"), ("r1", "r3", "l1")


def fit_some_emg(raw: Path, model: Model, half: str) -> Solution:
    """The stroke survivor, with every second channel or with none. No parameter is estimated."""
    files = {key: raw / path for key, path in STROKE_FILES.items()}
    if half == "neither":
        return fit(files["motion"], forces=files["forces"], model=model, estimate=())
    envelopes = read_emg(files["emg"], model).envelopes
    kept = _separate(envelopes)[HALVES.index(half) - 1 :: 2]
    left_out = {name: None for name in envelopes.columns if name not in kept}
    return fit(files.pop("motion"), **files, channels=left_out, model=model, estimate=())  # type: ignore[arg-type]


def emg_table(fits: list[Solution], raw: Path) -> pd.DataFrame:
    """Each channel's r in the fit that tracked no EMG, the other half, and its own half."""
    files = Files(*(raw / STROKE_FILES[key] for key in Files._fields))
    names = _separate(read_emg(raw / STROKE_FILES["emg"], fits[0].model).envelopes)
    rs = []
    for person in fits:
        measured, muscles = _measured([files], person)
        own = modelled_envelopes(person.nodes, muscles).add_prefix("emg/")
        rs.append(own.corrwith(measured)[[f"emg/{name}" for name in names]].to_numpy())
    is_first = np.arange(len(names)) % 2 == 0
    return pd.DataFrame(
        {
            "channel": names,
            "r_none_tracked": rs[0],
            "r_others_tracked": np.where(is_first, rs[2], rs[1]),
            "r_itself_tracked": np.where(is_first, rs[1], rs[2]),
            "all_converged": all(person.converged for person in fits),
        }
    )


def _separate(envelopes: pd.DataFrame) -> list[str]:
    """Some channels are copies of others, and would give those away."""
    return list(envelopes.columns[~envelopes.T.duplicated()])


def fit_contact(raw: Path) -> Solution:
    with tempfile.TemporaryDirectory() as folder:
        given = crouch_arguments(raw, Path(folder), FITTED_CYCLES)
        return fit(
            given["motion"], forces=given["forces"], mass_kg=given["mass_kg"], estimate="contact"
        )


def contact_table(fitted: Solution, raw: Path) -> pd.DataFrame:
    """The forces that each contact gives the other cycles, from their angles alone."""
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        given = crouch_arguments(raw, Path(folder), OTHER_CYCLES)
        files = [Files(*each) for each in zip(given["motion"], given["forces"], strict=True)]
        own = {"model": fitted.model, "scenario": Scenario(contact=fitted.scenario.contact)}
        usual = {"height_m": stature_m(fitted.model), "mass_kg": fitted.model.mass_kg}
        for contact, body in {"default": usual, "fitted": own}.items():
            person = fit(given["motion"], estimate=(), **body)  # type: ignore[arg-type]
            columns = [f"force/{name}" for name in FORCES]
            squares = ((person.nodes[columns] - _measured(files, person)[0][columns]) ** 2).mean()
            row = {"contact": contact, "status": person.record.status}
            row |= {"force_error_bw": np.sqrt(squares.mean())}
            rows.append(row | {f"{n}_error_bw": np.sqrt(squares[f"force/{n}"]) for n in FORCES})
    return pd.DataFrame(rows)


def _measured(
    files: list[Files], person: Solution
) -> tuple[pd.DataFrame, dict[str, tuple[str, ...]]]:
    """The mean cycle of some trials at a fit's nodes, and the muscles under its channels."""
    model = person.model
    cycle = mean_cycle(
        [trial_of(own, read_motion(own, model, (None, None)), model) for own in files]
    )
    return resampled(cycle.aligned(targets_of(person).cycle).mean, len(person.nodes)), cycle.muscles
