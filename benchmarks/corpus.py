"""Time and memory of reading .b3d files and training on them, as the corpus grows.

    python benchmarks/corpus.py [--frames N ...] [--max-read N] [--scratch DIR]

The files are generated from the shipped gaits, and deleted afterwards. See docs/validation.md.
"""

import argparse
import math
import shutil
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gaitprior.base.channels import ANGLES, FORCES, PELVIS_ANGLES
from gaitprior.base.storage import write_table
from gaitprior.data.corpus import RATE_HZ, Corpus, frames_path
from gaitprior.study.provenance import benchmarked_code, stamp

# The default corpus, ten times that, and about the paper's 58 hours.
FRAMES = (46_000, 460_000, 20_000_000)
# Reading is the slow part, so past this many frames each trial is read once and stored repeatedly.
MAX_READ_FRAMES = 500_000
TRIAL_FRAMES = 2000  # AddBiomechanics' longest
MAX_PEOPLE = 273  # as in AddBiomechanics
DISK_BYTES_PER_FRAME = 550
MASS_KG = 70.0
_PLACE = ("pelvis_tx", "pelvis_ty", "pelvis_tz")
_COORDINATES = (*_PLACE, *PELVIS_ANGLES, *ANGLES)


def generate(folder: Path, frames: int) -> None:
    """A file for each person, who does the shipped gaits in turn, with offsets and noise."""
    from gaitprior import assets
    from gaitprior.analysis.cycle import measured_cycle
    from gaitprior.formats.b3d import message_class
    from gaitprior.ocp.solution import Solution

    solutions = [Solution.load(path) for path in sorted(assets.GAITS.iterdir())]
    gaits = [_repeated(measured_cycle(s), s.stride_s, s.speed_mps) for s in solutions]
    names = (name.replace("knee_flexion", "knee_angle") for name in _COORDINATES)
    osim = "<Model>" + "".join(f'<Coordinate name="{name}"/>' for name in names) + "</Model>"
    random, trials = np.random.default_rng(0), np.arange(math.ceil(frames / TRIAL_FRAMES))
    people = np.array_split(trials, min(MAX_PEOPLE, len(trials) // 2))
    frame, trial = message_class("Frame"), {"frames": TRIAL_FRAMES, "step_s": 1 / RATE_HZ}
    trial |= {"missing_force": [0] * TRIAL_FRAMES, "passes": [{"type": 1}]}
    for person, own in enumerate(people):
        offset, packed = np.radians(random.normal(0, 2, len(_COORDINATES))), {}
        for gait in {*(own % len(gaits))}:
            positions, forces = gaits[gait]
            positions = positions + offset + np.radians(random.normal(0, 0.1, positions.shape))
            packed[gait] = b"".join(
                frame(positions=q.tobytes(), forces=f.tobytes()).SerializeToString()
                for q, f in zip(positions, forces, strict=True)
            )
        header = message_class("Header")(
            version=4,
            dofs=len(_COORDINATES),
            pass_bytes=len(packed[gait]) // TRIAL_FRAMES,
            passes=[{"type": 1, "osim": osim.encode()}],
            contact_bodies=["calcn_r", "calcn_l"],
            mass_kg=MASS_KG,
            trials=[trial] * len(own),
        ).SerializeToString()
        with (folder / f"person{person}.b3d").open("wb") as file:
            file.write(len(header).to_bytes(8, "little") + header)
            file.writelines(packed[number % len(gaits)] for number in own)


def _repeated(cycle: pd.DataFrame, stride_s: float, speed_mps: float) -> list[np.ndarray]:
    """Positions and forces of a whole trial."""
    time_s, phase_s = np.arange(TRIAL_FRAMES) / RATE_HZ, stride_s * cycle.index / len(cycle)
    curves = cycle.apply(lambda curve: np.interp(time_s, phase_s, curve, period=stride_s))
    angles = np.radians(curves[list(_COORDINATES[3:])])
    place = np.outer(time_s, [speed_mps, 0, 0])
    return [np.hstack([place, angles]), MASS_KG * 9.81 * curves[list(FORCES)].to_numpy()]


def read(folder: Path, copies: int) -> dict[str, Any]:
    from gaitprior.data.addbiomechanics import b3d_outcomes
    from gaitprior.data.build import Outcome, store_corpus
    from gaitprior.data.settings import CorpusSettings

    index = folder / "corpus.safetensors"
    outcomes = b3d_outcomes(folder, CorpusSettings())
    if copies > 1:
        repeated = enumerate(outcome for outcome in outcomes for _ in range(copies))
        outcomes = (Outcome(s, row | {"person": str(n % MAX_PEOPLE)}) for n, (s, row) in repeated)
    report = store_corpus(outcomes, index, mirror=True)
    return {
        "people": report["person"].nunique(),
        "kept_hours": report["kept_s"].sum() / 3600,
        "stored_mb": frames_path(index).stat().st_size / 1e6,
    }


def train(folder: Path) -> dict[str, Any]:
    from gaitprior.prior.fitting import suited
    from gaitprior.prior.settings import PriorSettings
    from gaitprior.prior.training import train_prior

    corpus = Corpus.load(folder / "corpus.safetensors")
    losses = train_prior(corpus, suited(PriorSettings(), corpus))[1]
    return {"validation_loss": losses["validation_loss"].min()}


def _measured(stage: Callable[..., dict[str, Any]], *arguments: Any) -> dict[str, Any]:
    """With the imports, as a user pays for them too."""
    from common import timed
    from timed_calls import peak_memory_mb

    found, seconds = timed(lambda: stage(*arguments))
    return found | {f"{stage.__name__}_s": seconds, f"{stage.__name__}_peak_mb": peak_memory_mb()}


def run(frames: int, max_read: int, scratch: Path) -> dict[str, Any]:
    if shutil.disk_usage(scratch).free < (needed := DISK_BYTES_PER_FRAME * frames):
        raise SystemExit(f"{scratch}: {frames} frames need {needed / 1e9:.1f} GB of free disk")
    copies = math.ceil(frames / max_read)
    row = {"frames": frames, "frames_read": frames // copies}
    with tempfile.TemporaryDirectory(dir=scratch) as name:
        generate(folder := Path(name), row["frames_read"])
        for stage in (read, folder, copies), (train, folder):
            with ProcessPoolExecutor(1, get_context("spawn")) as fresh:  # for its peak memory
                row |= fresh.submit(_measured, *stage).result()
            print(row, flush=True)
    return row


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--frames", type=int, nargs="+", default=FRAMES)
    parser.add_argument("--max-read", type=int, default=MAX_READ_FRAMES)
    parser.add_argument("--scratch", type=Path, default=Path(tempfile.gettempdir()))
    parser.add_argument("--out", type=Path, default=Path("results/published/speed_corpus.csv"))
    given = parser.parse_args()
    rows = [run(frames, given.max_read, given.scratch) for frames in given.frames]
    write_table(given.out, pd.DataFrame(rows))
    stamp(given.out, benchmarked_code())
