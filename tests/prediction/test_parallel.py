import subprocess
import sys

import joblib
import pytest

# As a user writes it: with no guard for its main module, and with a cost term of its own.
SCRIPT = """
import os, signal, time
from functools import partial
import gaitprior
from gaitprior.prediction.parallel import on_all_cores

def task(speed):
    def still(node):
        return node.speed_mps * speed
    solver = {"nodes": 10, "max_iterations": 1}
    return os.getpid(), gaitprior.simulate(speed=speed, costs={still: 1}, solver=solver)

results = on_all_cores([partial(task, 1.2), partial(task, 1.3)], "Solving")
print([round(gait.record.costs["still"], 2) for _, gait in results])
print(os.getpid() in {process for process, _ in results})
try:
    on_all_cores([lambda: os.kill(os.getpid(), signal.SIGKILL)] * 2, "Dying")
except MemoryError:
    print("out of memory")
"""


@pytest.mark.skipif(joblib.cpu_count() < 2, reason="needs two cores")
def test_a_plain_script_gets_its_solves_in_order_from_other_processes(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    done = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True)
    assert done.stdout.splitlines() == ["[1.44, 1.69]", "False", "out of memory"], done.stderr
