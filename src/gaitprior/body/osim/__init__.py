"""Import of OpenSim models.

The `opensim` and `casadi` wheels each bundle a libcasadi and cannot share a process, so this
package's modules run in a child process. Only this one is for the parent.
"""

import importlib.util
import logging
import math
import subprocess
import sys
import tempfile
from pathlib import Path

from gaitprior.base.errors import InputError
from gaitprior.base.settings import Settings
from gaitprior.base.storage import require_file
from gaitprior.body.model import Model

log = logging.getLogger(__name__)

MAX_OSIM_BYTES = 50_000_000
# What the child leaves in the folder where it runs: the first two, or else the last.
MODEL_FILE, REPORT_FILE, ERROR_FILE = "model.json", "report.json", "error.txt"
NO_MUSCLES = "--no-muscles"


class Report(Settings):
    """OpenSim's own totals, and a sentence for each way in which the model is not OpenSim's."""

    mass_kg: float
    muscles: int
    muscles_left_out: int  # the notes name each of them
    notes: tuple[str, ...]

    def losses(self, model: Model) -> list[str]:
        """What the converted model lacks, though no note says so."""
        losses = []
        if not math.isclose(model.mass_kg, self.mass_kg, rel_tol=1e-9):
            losses.append(f"it weighs {model.mass_kg:.9g} kg, and {self.mass_kg:.9g} kg in OpenSim")
        if (found := len(model.muscles) + self.muscles_left_out) != self.muscles:
            losses.append(f"it accounts for {found} of OpenSim's {self.muscles} muscles")
        return losses


def import_model(path: str | Path) -> Model:
    """Convert an OpenSim model, fitting polynomials to its muscle paths and curved joints.

    Args:
        path: An .osim file. Reading it needs the `opensim` package.

    What it leaves out or cannot match is logged as a warning. The mass and the number of muscles
    are checked against OpenSim's.
    """
    model, notes = _converted(Path(path))
    for note in notes:
        log.warning("%s", note)
    return model


def import_skeleton(path: Path) -> Model:
    """An OpenSim model without its muscles, whose paths take most of an import's time."""
    return _converted(path, NO_MUSCLES)[0]


def _converted(path: Path, *options: str) -> tuple[Model, tuple[str, ...]]:
    require_file(path, max_bytes=MAX_OSIM_BYTES)
    if importlib.util.find_spec("opensim") is None:
        raise InputError(f"{path}: importing a model needs OpenSim: pip install opensim")
    with tempfile.TemporaryDirectory() as folder:  # OpenSim drops a log file where it runs
        command = [sys.executable, "-m", f"{__name__}.convert", str(path.resolve()), *options]
        child = subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL)
        if (error := Path(folder, ERROR_FILE)).exists():
            raise InputError(f"{path}: {error.read_text(encoding='utf-8')}")
        if child.returncode != 0:
            raise InputError(f"{path}: OpenSim crashed while reading it")
        model = Model.load(Path(folder, MODEL_FILE))
        report = Report.model_validate_json(Path(folder, REPORT_FILE).read_bytes())
    if losses := report.losses(model):
        raise InputError(f"{path}: the converted model is not whole: {'; '.join(losses)}")
    return model, report.notes
