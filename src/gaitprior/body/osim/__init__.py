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

from gaitprior.body.model import Model
from gaitprior.errors import InputError
from gaitprior.storage import require_file

log = logging.getLogger(__name__)

MAX_OSIM_BYTES = 50_000_000


def import_model(path: str | Path) -> Model:
    """Convert an OpenSim model, fitting polynomials to its muscle paths and curved joints.

    What it leaves out or cannot match is logged as a warning.
    """
    path = Path(path)
    require_file(path, max_bytes=MAX_OSIM_BYTES)
    if importlib.util.find_spec("opensim") is None:
        raise InputError(f"{path}: importing a model needs OpenSim: pip install opensim")
    with tempfile.TemporaryDirectory() as folder:  # OpenSim drops a log file where it runs
        target, notes = Path(folder, "model.json"), Path(folder, "notes.txt")
        child = subprocess.run(
            [sys.executable, "-m", f"{__name__}.convert", path.resolve(), target, notes],
            cwd=folder,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        if child.returncode != 0:
            cause = child.stderr.strip().splitlines() or ["OpenSim crashed while reading it"]
            raise InputError(f"{path}: {cause[-1]}")
        for note in notes.read_text(encoding="utf-8").splitlines():
            log.warning("%s", note)
        return Model.load(target)
