"""Time some calls of gaitprior, and print a JSON list of rows. Any version can run this.

The argument is a JSON list of each call's keywords. With `markers` it is a reconstruction, and a
`start` of "previous" is the call before.
"""

import json
import re
import resource
import sys
import time
from pathlib import Path
from typing import Any

import gaitprior

_KEYS = (
    *("status", "gait", "contacts_per_cycle", "iterations", "max_constraint_violation"),
    *("cadence_spm", "duty_factor", "cost_of_transport", "marker_error_mm"),
)


def rows(calls: list[dict[str, Any]]) -> list[dict[str, Any]]:
    simulate, found, solution = gaitprior.simulate, [], None
    for given in calls:
        if given.get("start") == "previous":
            given["start"] = Path(f"start-{time.time_ns()}.safetensors")
            solution.save(given["start"])
        function = gaitprior.reconstruct if "markers" in given else simulate
        started = time.process_time()
        solution = function(**given)
        seconds = time.process_time() - started
        last, summary = solution.record.stages[-1], gaitprior.summarise(solution)
        found.append(
            {
                "seconds": seconds,
                "iteration_s": last.seconds / last.iterations,
                "peak_memory_mb": peak_memory_mb(),
                **{key: summary.get(key) for key in _KEYS},
                "objective_value": summary["objective"],
            }
        )
    return found


def peak_memory_mb() -> float:
    # On Linux, ru_maxrss would include the peak of the process that started this one.
    if (status := Path("/proc/self/status")).exists():
        return int(re.findall(r"VmHWM:\s*(\d+)", status.read_text())[0]) / 1e3
    unit_bytes = 1 if sys.platform == "darwin" else 1e3
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit_bytes / 1e6


if __name__ == "__main__":
    print(json.dumps(rows(json.loads(sys.argv[1]))))
