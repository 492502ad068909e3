"""Classical inverse dynamics: OpenSim's, with the plates and the person's own model."""

import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from gaitprior.base.storage import write_text
from gaitprior.formats.mot import mot_text
from gaitprior.formats.read import read_table
from gaitprior.inverse.body import LEG_COORDINATES
from gaitprior.inverse.examples import Example
from gaitprior.inverse.features import frame_times_s, resampled


def opensim_moments(
    example: Example, osim: Path, cases: Sequence[tuple[pd.DataFrame, float]]
) -> list[pd.DataFrame]:
    """In N·m/kg, for each case's coordinates and cut-off. The loads pass the same filter."""
    loads = example.wrenches.assign(origin_x=0.0, origin_y=0.0, origin_z=0.0)
    time_s = pd.Index(frame_times_s(example.positions), name="time")
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch, str(number)) for number in range(len(cases))]
        for folder, (positions, cutoff_hz) in zip(folders, cases, strict=True):
            for name, table in ("motion", positions), ("loads", loads):
                values = resampled(
                    np.array(table.index), np.array(table), np.array(time_s), cutoff_hz
                )
                smooth = pd.DataFrame(values, time_s, table.columns).reset_index()
                write_text(folder / f"{name}.mot", mot_text(smooth, name=name, in_degrees=False))
        tool = [sys.executable, "-P", str(Path(__file__).with_name("opensim_tool.py"))]
        subprocess.run([*tool, osim.resolve()], cwd=scratch, check=True, stdout=subprocess.DEVNULL)
        found = [read_table(folder / "moments.sto").data for folder in folders]
    own_s = example.positions.index
    return [
        pd.DataFrame(
            {n: np.interp(own_s, table["time"], table[f"{n}_moment"]) for n in LEG_COORDINATES},
            own_s,
        )
        / example.body.mass_kg
        for table in found
    ]
