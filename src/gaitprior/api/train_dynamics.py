"""From a laboratory's trials with force plates to a network of its own. See docs/dynamics.md."""

import logging
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pandas as pd

from gaitprior import assets
from gaitprior.api.dynamics import load_body
from gaitprior.base.errors import InputError
from gaitprior.base.folders import ResultFolder
from gaitprior.base.progress import progress
from gaitprior.base.settings import unknown, validate
from gaitprior.base.storage import write_table
from gaitprior.data.lab_sheet import load_entry
from gaitprior.data.settings import SignalSettings
from gaitprior.data.trials import Entry, read_rows
from gaitprior.inverse.estimate import estimate
from gaitprior.inverse.examples import Example, late_people, measured_example
from gaitprior.inverse.network import Network
from gaitprior.inverse.scores import errors, normalised, pooled, truth_of
from gaitprior.inverse.settings import DynamicsSettings

NETWORK_FILE, SCORES_FILE, LOSSES_FILE = "dynamics.safetensors", "scores.csv", "losses.csv"
# A short, gentle schedule, which leaves much of what the network knew.
FINE_TUNING = {"steps": 400, "learning_rate": 5e-4}
_TUNABLE = (*FINE_TUNING, "weight_decay", "physics_weight", "seed")

log = logging.getLogger(__name__)


def train_dynamics(
    recordings: str | Path,
    out: str | Path,
    *,
    start: str | Path | None = None,
    hold_out: Sequence[str] = (),
    calibrate_on: Sequence[str] = (),
    files: str | Path | None = None,
    **settings: Any,
) -> Path:
    """Fine-tune the network of `dynamics` on trials with force plates, and return its file.

    Args:
        recordings: A sheet of trials, as `train` takes it. A column `model_file` may name models.
        out: The folder for the network, its losses and its scores.
        start: The network to fine-tune. By default, the shipped one.
        hold_out: People who are only scored.
        calibrate_on: People who are not trained on, but set the uncertainty and the flag anew.
        files: The folder in which the sheet's paths start. By default, the sheet's own.
        **settings: `steps`, `learning_rate`, `weight_decay`, `physics_weight` and `seed`.

    >>> train_dynamics("trials.csv", "ours", hold_out=["ann"])  # doctest: +SKIP
    """
    if not (find_spec("torch") and find_spec("lightning")):
        raise InputError('training needs PyTorch; in the project\'s folder: pip install ".[train]"')
    sheet, start_file = Path(recordings), Path(start or assets.DYNAMICS)
    base = Network.load(start_file)
    if refused := [key for key in settings if key not in _TUNABLE]:
        raise InputError(unknown("setting", refused[0], _TUNABLE))
    chosen = validate(DynamicsSettings, dict(base.settings) | FINE_TUNING | settings, source="")
    entries = read_rows(sheet, Entry)
    roles = _roles([entry.person for entry in entries.values()], hold_out, calibrate_on, base)
    names = NETWORK_FILE, SCORES_FILE, LOSSES_FILE
    folder = ResultFolder(Path(out), "dynamics-training", names, [sheet, start_file])
    folder.check()

    examples = list(_examples(entries, Path(files or sheet.parent)))
    for person, delay_s in (late := late_people(examples)).items():
        log.warning("%s is left out: the plates lag the motion by %.0f ms", person, 1e3 * delay_s)
    examples = [example for example in examples if example.person not in late]
    training, calibrating = (
        [e for e in examples if roles[e.person] == role] for role in ("training", "calibration")
    )
    if not training:
        raise InputError(f"{sheet}: no trial with forces is left to train on")

    from gaitprior.inverse.training import train_network  # torch takes seconds, so it comes last

    network, losses = train_network(training, [], calibrating, chosen, base)
    with folder.replacing() as new:
        write_table(new / SCORES_FILE, _scores({"start": base, "tuned": network}, examples, roles))
        write_table(new / LOSSES_FILE, losses)
        network.save(new / NETWORK_FILE)
    return Path(out) / NETWORK_FILE


def _roles(
    people: list[str], hold_out: Sequence[str], calibrate_on: Sequence[str], base: Network
) -> dict[str, str]:
    roles = dict.fromkeys(people, "training")
    for key, role, given in (
        ("hold_out", "held out", hold_out),
        ("calibrate_on", "calibration", calibrate_on),
    ):
        for person in [given] if isinstance(given, str) else dict.fromkeys(given):
            if person not in roles:
                raise InputError(f"{key}: {unknown('person', person, roles)}")
            if roles[person] != "training":
                raise InputError(f"{key}: {person} is held out too")
            if person in base.trained_on:
                raise InputError(f"{key}: the network to start from has already seen {person}")
            roles[person] = role
    return roles


def _examples(entries: dict[str, Entry], folder: Path) -> Iterator[Example]:
    body_in = cache(load_body)
    for place, entry in progress(entries.items(), "Reading trials"):
        if entry.drop:
            continue
        try:
            loaded = load_entry(entry, folder, SignalSettings())
            own = body_in(folder / entry.model_file) if entry.model_file else None
            has_forces = not loaded.recording.forces.empty
            example = measured_example(loaded, folder, own, is_theirs=True) if has_forces else None
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
        if example and example.is_known.any():
            yield example
        else:
            log.warning("%s is left out: at no time are both feet's forces known", entry.name)


def _scores(
    networks: dict[str, Network], examples: list[Example], roles: dict[str, str]
) -> pd.DataFrame:
    found: dict[tuple[str, str], list[pd.DataFrame]] = {}
    for example in examples:
        true, body = truth_of(example), example.body
        for name, network in networks.items():
            own, widths = normalised(estimate(network, body, example.positions), body.mass_kg)
            found.setdefault((example.person, name), []).append(errors(own, true, widths))
    return pd.DataFrame(
        {"person": person, "role": roles[person], "network": name, **pooled(trials)}
        for (person, name), trials in found.items()
    )
