import lzma
import shutil
import struct
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.constants import g

from gaitprior.data.build import build_corpus
from gaitprior.data.settings import CorpusSettings

MASS_KG = 70.0


class Lab:
    """Writes the files and the sheet of a gait with a stride of 1 s, whose curves are known."""

    def __init__(self, folder):
        self.folder, self.sheet, self.rows = folder, folder / "trials.csv", []

    @staticmethod
    def leg(time_s, duty=0.6):
        """Degrees and body weights of a right leg that touches down at every whole second."""
        phase = np.asarray(time_s) % 1
        stance = np.pi * np.minimum(phase / duty, 1)
        curves = {
            "hip_flexion": 10 + 20 * np.cos(2 * np.pi * phase),
            "hip_adduction": 5 * np.sin(2 * np.pi * phase),
            "hip_rotation": 3 * np.cos(2 * np.pi * phase),
            "knee_flexion": 32 - 28 * np.sin(2 * np.pi * phase),
            "ankle_angle": 10 * np.sin(4 * np.pi * phase),
            "grf_x": -0.2 * np.sin(2 * stance),
            "grf_y": np.pi / (4 * duty) * np.sin(stance),
            "grf_z": -0.05 * np.sin(stance),
        }
        return pd.DataFrame(curves, index=time_s)

    def record(self, duty=0.6):
        """An angle table and a force table, as a laboratory would export them."""
        time_s = np.arange(301) / 100
        right, left = self.leg(time_s, duty), self.leg(time_s + 0.5, duty).set_axis(time_s)
        left["grf_z"] *= -1
        both = right.add_suffix("_r").join(left.add_suffix("_l"))
        angles = both.filter(regex="^(?!grf)").assign(
            pelvis_tilt=-3.0, pelvis_list=0.0, pelvis_rotation=0.0
        )
        angles["lumbar_extension"] = -5 + 2 * np.sin(4 * np.pi * time_s)
        angles = angles.rename(columns=lambda name: name.replace("knee_flexion", "knee_angle"))
        forces = both.filter(like="grf") * MASS_KG * g
        return angles, forces.rename(columns=lambda name: f"{name[-1]}_force_v{name[4]}")

    def add(self, angles, forces, **cells):
        stem = f"lab/trial{len(self.rows)}"
        self.write(f"{stem}.mot", angles)
        self.write(f"{stem}_grf.mot", forces)
        row = {
            "dataset": "lab",
            "person": "lab/ann",
            "gait": "walk",
            "speed_mps": 1.2,
            "mass_from_grf_kg": MASS_KG,
            "angle_file": f"{stem}.mot",
            "knee_flexion_sign": 1,
            "force_file": f"{stem}_grf.mot",
            "right_force": "r_force_v",
            "left_force": "l_force_v",
            "valid_s": "0:3",
        }
        self.rows.append(row | cells)
        pd.DataFrame(self.rows).to_csv(self.sheet, index=False)

    def write(self, name, table):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        rows = table.to_csv(sep="\t", index_label="time", float_format="%.8f", lineterminator="\n")
        path.write_text(f"trial\nversion=1\ninDegrees=yes\nendheader\n{rows}")

    def build(self, **settings):
        chosen = CorpusSettings(**{"reference_people": (), "mirror": False} | settings)
        return build_corpus(self.sheet, self.folder, chosen)


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _message(*fields):
    """Protocol buffers' wire format, written without the reader's schema."""
    content = b""
    for number, value in fields:
        if isinstance(value, float):
            content += _varint(number << 3 | 1) + struct.pack("<d", value)
        elif isinstance(value, int):
            content += _varint(number << 3) + _varint(value)
        else:
            raw = value.encode() if isinstance(value, str) else bytes(value)
            content += _varint(number << 3 | 2) + _varint(len(raw)) + raw
    return content


def _write_b3d(path, *trials, age=0, version=4, model=None, markers=()):
    """Each trial is a dict of `angles` and `forces`, as `Lab.record` gives them, and options.

    Only its last pass holds them; earlier ones hold zeros. `markers` says which were seen.
    """
    names = list(trials[0]["angles"])
    listed = "".join(f'<Coordinate name="{n}"/>' for n in (names[0], "knee_r_beta", *names[1:]))
    seen = [[1.0 if is_seen else np.nan] * 3 for is_seen in dict(markers).values()]
    sensor, headers, frames = _message((2, np.array(seen))), [], []
    for number, trial in enumerate(trials):
        angles, passes = trial["angles"], trial.get("passes", (0, 2, 1))
        positions = np.where(angles.columns.str.match("pelvis_t.$"), angles, np.radians(angles))
        centres = trial.get("centres", np.zeros((len(angles), 0)))
        for row in zip(positions, trial["forces"].to_numpy(), centres, strict=True):
            last, early = (
                _message(*zip((1, 8, 16), (scale * part for part in row), strict=True))
                for scale in (1, 0)
            )
            frames.append(sensor + early * (len(passes) - 1) + last)
        missing = [5 * (row in trial.get("missing", ())) for row in range(len(angles))]
        observed = [name not in trial.get("unobserved", ()) for name in names]
        own = [(5, _message((1, kind), (2, observed))) for kind in passes]
        headers.append(_message((1, f"t{number}"), (2, missing), (3, len(angles)), (4, 0.01), *own))
    header = _message(
        *((1, len(names)), (3, len(sensor)), (4, len(last)), (10, version)),
        (5, _message((2, f"<Model><A::B/>{model or listed}</Model>"))),
        *((17, name) for name in markers),
        *((6, "calcn_r"), (6, "calcn_l"), (15, MASS_KG), (16, age)),
        *((9, trial) for trial in headers),
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(struct.pack("<q", len(header)) + header + b"".join(frames))
    return path


@pytest.fixture(scope="session")
def write_b3d():
    return _write_b3d


@pytest.fixture(scope="session")
def overground():
    """`Lab.record`, under way at 1.2 m/s, as a dict."""

    def record(duty=0.6):
        angles, forces = Lab(Path()).record(duty)
        place = {"pelvis_tx": 1.2 * angles.index, "pelvis_ty": 0.9, "pelvis_tz": 0.0}
        return {"angles": angles.assign(**place), "forces": forces}

    return record


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path)


@pytest.fixture(scope="session")
def project_sheet():
    return Path(__file__).parents[2] / "config" / "trials.csv"


@pytest.fixture
def unpack(mirror, tmp_path):
    """Put some of the mirror's files into a raw-data folder, and return that folder."""

    def unpack(files):
        for file in files:
            target = tmp_path / "raw" / file
            target.parent.mkdir(parents=True, exist_ok=True)
            if (mirror / file).is_file():
                shutil.copyfile(mirror / file, target)
            else:
                target.write_bytes(lzma.decompress((mirror / f"{file}.xz").read_bytes()))
        return tmp_path / "raw"

    return unpack
