"""The OpenSim Moco baseline: predict our walk with Moco, on one core, and record what it took.

    python benchmarks/moco.py runmad.osim --iterations 5 --out moco.json
    python benchmarks/moco.py runmad.osim --minutes 80 --out moco.json

Moco runs in a child process, whose log is followed. The result is rewritten after each iteration,
so a killed run leaves a true record, with the status `running`. The log, and the solution if
there is one, are saved beside it.
"""

import argparse
import os
import platform
import re
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from importlib import metadata, resources
from pathlib import Path
from typing import Any, NamedTuple

import psutil  # type: ignore[import-untyped]
from moco_task import Task

from gaitprior.base.errors import InputError
from gaitprior.base.storage import require_file, write_json, write_text
from gaitprior.body.model import Model

_ITERATION = re.compile(r"\s*(\d+)r?\s*(-?\d\.\d+e[-+]\d+) (\S+) (\S+) +-?\d+\.\d ")
_SIZES = {
    "variables": "Total number of variables",
    "constraints": "Total number of equality constraints",
    "jacobian_nonzeros": "Number of nonzeros in equality constraint Jacobian",
}
_STATUS = {
    "Optimal Solution Found.": "converged",
    "Solved To Acceptable Level.": "converged",
    "Maximum Number of Iterations Exceeded.": "iteration limit",
    "Maximum CPU time exceeded.": "time limit",
}


class Iteration(NamedTuple):
    number: int
    cpu_seconds: float  # of the child, since it started
    wall_seconds: float
    objective: float
    constraint_violation: float  # in Moco's units, which are N and N·m for the skeleton
    dual_infeasibility: float


@dataclass
class Record:
    """What IPOPT's log has said so far."""

    status: str = "running"
    cpu_seconds: float = 0.0
    wall_seconds: float = 0.0
    sizes: dict[str, int] = field(default_factory=dict)
    history: list[Iteration] = field(default_factory=list)

    def read(self, line: str) -> bool:
        """Take in a line of the log, and say whether it held news."""
        if row := _ITERATION.match(line):
            clocks = self.cpu_seconds, self.wall_seconds
            self.history.append(Iteration(int(row[1]), *clocks, *map(float, row.groups()[1:])))
        elif line.startswith("EXIT: "):
            reason = line.removeprefix("EXIT: ").strip()
            self.status = _STATUS.get(reason, reason)
        elif size := next((key for key, start in _SIZES.items() if line.startswith(start)), None):
            self.sizes[size] = int(line.split()[-1])
        else:
            return False
        return True

    def summary(self) -> dict[str, Any]:
        result: dict[str, Any] = {
            "status": self.status,
            "converged": self.status == "converged",
            "cpu_seconds": self.cpu_seconds,
            "wall_seconds": self.wall_seconds,
            **self.sizes,
        }
        if self.history:
            first, last = self.history[0], self.history[-1]
            spent_s = last.cpu_seconds - first.cpu_seconds
            result |= {
                "iterations": last.number,
                "setup_cpu_seconds": first.cpu_seconds,
                "cpu_seconds_per_iteration": spent_s / last.number if last.number else None,
                "objective": last.objective,
                "constraint_violation": last.constraint_violation,
            }
        return result | {
            "task": asdict(Task()),
            "versions": {name: metadata.version(name) for name in ("opensim", "gaitprior")},
            "platform": f"{platform.platform()}, Python {platform.python_version()}",
            "history": [iteration._asdict() for iteration in self.history],
        }


def run(osim: Path, body: Path, *, iterations: int, minutes: float, out: Path) -> Record:
    require_file(osim)
    Model.load(body)
    script = Path(__file__).resolve().with_name("moco_study.py")
    arguments = [script, osim.resolve(), body.resolve(), iterations, 60 * minutes]
    record, start_s = Record(), time.monotonic()
    write_json(out, record.summary())
    with (
        tempfile.TemporaryDirectory() as folder,  # OpenSim drops files where it runs
        out.with_suffix(".log").open("w", buffering=1, encoding="utf-8") as log,
        psutil.Popen(
            [sys.executable, *map(str, arguments)],
            cwd=folder,
            env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        ) as child,
    ):
        line = ""
        try:
            for line in child.stdout:
                log.write(line)
                record.wall_seconds = round(time.monotonic() - start_s, 2)
                with suppress(psutil.NoSuchProcess):  # its last lines can outlive it
                    record.cpu_seconds = round(sum(child.cpu_times()[:2]), 2)
                if record.read(line):
                    write_json(out, record.summary())
        except BaseException:  # the child is deep in C++, and would run on for an hour
            child.kill()
            raise
        if child.wait() != 0:
            record.status = f"failed with exit status {child.returncode}: {line.strip()}"
        if (solution := Path(folder, "solution.sto")).exists():
            write_text(out.with_suffix(".sto"), solution.read_text(encoding="utf-8"))
    write_json(out, record.summary())
    if child.returncode == 2:
        raise InputError(f"{osim}: {line.strip()}")
    return record


def main() -> int:
    shipped = Path(str(resources.files("gaitprior") / "assets" / "model.json"))
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("osim", type=Path, help="the OpenSim file that the model was imported from")
    parser.add_argument("--model", type=Path, default=shipped, help="default: the shipped runMaD")
    parser.add_argument("--iterations", type=int, default=100_000, help="stop after this many")
    parser.add_argument("--minutes", type=float, default=80, help="stop after this much CPU time")
    parser.add_argument("--out", type=Path, required=True, help="the JSON result")
    given = parser.parse_args()
    if given.iterations < 1 or not given.minutes > 0:
        parser.error("--iterations and --minutes must be positive")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("terminated"))
    try:
        record = run(
            given.osim,
            given.model,
            iterations=given.iterations,
            minutes=given.minutes,
            out=given.out,
        )
    except InputError as error:
        print(error, file=sys.stderr)
        return 2
    print(f"{given.out}: {record.status}, after {record.cpu_seconds:.0f} s of CPU time")
    return int(record.status.startswith("failed"))


if __name__ == "__main__":
    sys.exit(main())
