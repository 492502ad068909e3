from pathlib import Path

from gaitprior import assets
from gaitprior.body.model import Model
from gaitprior.body.scaling import scaled
from gaitprior.data.lab_sheet import load_entry
from gaitprior.data.references import save_references
from gaitprior.data.settings import SignalSettings
from gaitprior.data.trials import Entry, read_rows
from gaitprior.formats.read import read_table
from gaitprior.ocp.solution import Solution
from gaitprior.study.children import HELD_OUT, own_stride


def run(sheet: Path, raw: Path, person: str, model: Path, body: Path, stride: Path) -> None:
    """A held-out child's measured stride, and the model at the child's mass and pelvis height."""
    [entry] = (e for e in read_rows(sheet, Entry).values() if e.name == HELD_OUT[person])
    loaded = load_entry(entry, raw, SignalSettings())
    save_references(stride, [own_stride(loaded)])

    generic, walk = Model.load(model), Solution.load(assets.nearest_gait("walk", 1.2))
    height_m = read_table(raw / entry.angle_file).data["pelvis_ty"].mean()
    length = height_m / walk.nodes["position/pelvis_ty"].mean()
    scaled(generic, length=length, mass=loaded.trial.mass_from_grf_kg / generic.mass_kg).save(body)
