"""Import of OpenSim models.

The `opensim` and `casadi` wheels each bundle a libcasadi and cannot share a process, so this
package's modules run in a child process. Only `import_model` is for the parent.
"""

import importlib.util
import logging
import subprocess
import sys
import tempfile
from pathlib import Path

from gaitprior.base.errors import InputError
from gaitprior.base.storage import require_file
from gaitprior.body.model import Model
from gaitprior.body.osim.report import Report

log = logging.getLogger(__name__)

MAX_OSIM_BYTES = 50_000_000
# What the child leaves in the folder where it runs: the first two, or else the last.
MODEL_FILE, REPORT_FILE, ERROR_FILE = "model.json", "report.json", "error.txt"


def import_model(path: str | Path) -> Model:
    """Convert an OpenSim model, fitting polynomials to its muscle paths and curved joints.

    Args:
        path: An .osim file. Reading it needs the `opensim` package.

    What it leaves out or cannot match is logged as a warning. The mass and the number of muscles
    are checked against OpenSim's.
    """
    path = Path(path)
    require_file(path, max_bytes=MAX_OSIM_BYTES)
    if importlib.util.find_spec("opensim") is None:
        raise InputError(f"{path}: importing a model needs OpenSim: pip install opensim")
    with tempfile.TemporaryDirectory() as folder:  # OpenSim drops a log file where it runs
        command = [sys.executable, "-m", f"{__name__}.convert", str(path.resolve())]
        child = subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL)
        if (error := Path(folder, ERROR_FILE)).exists():
            raise InputError(f"{path}: {error.read_text(encoding='utf-8')}")
        if child.returncode != 0:
            raise InputError(f"{path}: OpenSim crashed while reading it")
        model = Model.load(Path(folder, MODEL_FILE))
        report = Report.model_validate_json(Path(folder, REPORT_FILE).read_bytes())
    if losses := report.losses(model):
        raise InputError(f"{path}: the converted model is not whole: {'; '.join(losses)}")
    for note in report.notes:
        log.warning("%s", note)
    return model
