"""Training, the flag for motion unlike gait, and fine-tuning, as the workflow's jobs."""

import tempfile
from pathlib import Path

import pandas as pd

from gaitprior.api.dynamics import dynamics
from gaitprior.api.train_dynamics import SCORES_FILE, train_dynamics
from gaitprior.body.model import Model
from gaitprior.body.osim import import_skeleton
from gaitprior.inverse.examples import Example, late_people
from gaitprior.inverse.network import Network
from gaitprior.inverse.settings import DynamicsSettings
from gaitprior.ocp.solution import Solution
from gaitprior.study.experiments.inverse_dynamics.recordings import Recordings, measured, simulated

WALKER = "opencap2023", "opencap2023/subject4"
MOVEMENTS = {
    "walk": "opencap2023/subject4/walking1_ik.mot",
    "standing": "opencap2023/other_movements/subject4/static1_ik.mot",
    "sit_to_stand": "opencap2023/other_movements/subject4/STS1_ik.mot",
    "drop_jump": "opencap2023/other_movements/subject4/DJ1_ik.mot",
}


def skeleton(osim: Path) -> Model:
    return import_skeleton(osim)


def in_step(recordings: Recordings, role: str) -> list[Example]:
    """The examples of a role, but for the people whose plates lag their motion."""
    examples = list(measured(recordings, role))
    for person, delay_s in (late := late_people(examples)).items():
        print(f"{person}: left out, as the plates lag by {1e3 * delay_s:.0f} ms")
    return [e for e in examples if e.person not in late and e.is_known.any()]


def train(
    recordings: Recordings,
    solutions: dict[str, Solution],
    settings: DynamicsSettings,
    with_measured: bool = True,
) -> tuple[Network, pd.DataFrame]:
    from gaitprior.inverse.training import train_network  # planning must not wait for torch

    for name in (name for name, solution in solutions.items() if not solution.converged):
        print(f"{name}: left out, as it did not converge")
    gaits = [
        simulated(name, solution) for name, solution in solutions.items() if solution.converged
    ]
    people = in_step(recordings, "training") if with_measured else []
    return train_network(people, gaits, in_step(recordings, "validation"), settings)


def unlike_table(raw: Path, model: Model, network: Path) -> pd.DataFrame:
    """Whether each of a test person's movements is flagged, and for how much of its record."""
    rows = []
    for name, file in MOVEMENTS.items():
        unlikeness = (result := dynamics(raw / file, model=model, network=network)).unlikeness
        rows.append(
            {"movement": name, "warns": bool(result.unlike_gait_s)}
            | {"flagged_share": (unlikeness > 1).mean(), "highest_unlikeness": unlikeness.max()}
        )
    return pd.DataFrame(rows)


def tuned_on_children(sheet: Path, raw: Path, network: Path, held_out: list[str]) -> pd.DataFrame:
    """The scores that `gaitprior train-dynamics` gives the children who are held out."""
    with tempfile.TemporaryDirectory() as out:
        train_dynamics(sheet, out, start=network, hold_out=held_out, files=raw)
        return pd.read_csv(Path(out, SCORES_FILE)).query("role == 'held out'").drop(columns="role")
