"""Speed and memory of `gaitprior dynamics`. It writes results/published/speed_dynamics.csv."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from common import timed
from threadpoolctl import threadpool_limits
from versions import ROOT

import gaitprior
from gaitprior import assets
from gaitprior.analysis.cycle import coordinates, sampled
from gaitprior.base.storage import write_table, write_text
from gaitprior.formats.mot import mot_text
from gaitprior.formats.read import read_table
from gaitprior.study.provenance import benchmarked_code, stamp

RATE_HZ = 100
MINUTES = (1, 10)
# The command, which then prints its own processor time and peak memory.
_MEASURED = """
import atexit, time
from timed_calls import peak_memory_mb
atexit.register(lambda: print(time.process_time(), peak_memory_mb()))
from gaitprior.cli.main import main
main()
"""


def write_walk(path: Path, minutes: float) -> None:
    """The shipped walk on a treadmill, with all 33 coordinates, as OpenSim would write it."""
    walk = gaitprior.Solution.load(assets.nearest_gait("walk", 1.2))
    cycle, time_s = coordinates(walk, sampled(walk)), np.arange(60 * minutes * RATE_HZ) / RATE_HZ
    cycle["pelvis_tx"] -= walk.speed_mps * cycle.index
    table = {n: np.interp(time_s, cycle.index, cycle[n], period=walk.stride_s) for n in cycle}
    motion = pd.DataFrame({"time": time_s} | table).round(8)
    write_text(path, mot_text(motion, name="Coordinates", in_degrees=True))


def measure(minutes: float, folder: Path) -> dict[str, float]:
    write_walk(path := folder / "walk.mot", minutes)
    arguments = "dynamics", path, "--height", "1.7", "--mass", "75", "--out", folder / "out"
    command = [sys.executable, "-c", _MEASURED, *map(str, arguments)]
    printed = subprocess.check_output(command, cwd=Path(__file__).parent, text=True)
    command_s, memory_mb = map(float, printed.splitlines()[-1].split())
    table, function = read_table(path).data, gaitprior.dynamics
    function_s = timed(lambda: function(table, height_m=1.7, mass_kg=75))[1]
    return {
        "minutes": minutes,
        "command_s": command_s,
        "command_times_real_time": 60 * minutes / command_s,
        "function_s": function_s,
        "function_times_real_time": 60 * minutes / function_s,
        "peak_memory_mb": memory_mb,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=ROOT / "results" / "published")
    out = parser.parse_args().out / "speed_dynamics.csv"
    os.environ |= dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        rows = pd.DataFrame(measure(minutes, Path(scratch)) for minutes in MINUTES)
    write_table(out, rows)
    stamp(out, benchmarked_code())
    print(rows.to_string(index=False, float_format="%.3g"))
