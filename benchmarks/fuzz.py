"""Damage valid files at random, and check that each is read soundly or refused in one line.

    python benchmarks/fuzz.py --seconds 60 [--seed 0] [--only .trc] [MORE_SAMPLES...]

A finding is any other exception, a warning, an unsound result or a slow read. The first file of
each kind of finding is kept, and the exit status is then 1.
"""

import argparse
import json
import random
import re
import sys
import tempfile
import time
import traceback
import warnings
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import ezc3d
import numpy as np
import pandas as pd
import yaml

from gaitprior import InputError, Scenario, assets
from gaitprior.body.model import Model
from gaitprior.data.trials import read_trials
from gaitprior.formats.mot import write_mot
from gaitprior.formats.read import inspect

ROOT = Path(__file__).parents[1]
SLOW_S = 5.0
NUMBER = re.compile(rb"-?\d+\.?\d*")
WORD = re.compile(rb"[A-Za-z_]\w*")
NUMBERS = "0 -0 -1 1e308 -1e308 1e29 1e-320 nan NaN inf 1,5 1,500 010 1:30 1e ² ٣".split()  # noqa: SIM905
NUMBERS += ["", "9" * 400, "9" * 5000, "null", "true", "[]", "{}", '""']
MARKS = [*"\t\n\r\0 ,;.:=\"'-/\\#&*!|>?%[]{}\x1a\x85\xa0\ufeff\u2028", "\n  ", "\n- ", ": "]
MARKS += ["endheader\n", "inDegrees=no\n", "&a ", "*a", "<<: ", "!!set ", "!!binary ", "---\n"]


def check_recording(path: Path) -> None:
    summary = json.loads(json.dumps(inspect(path), allow_nan=False))
    assert summary["rows"] > 0 and summary["columns"]["time"]["missing"] == 0


def check_scenario(path: Path) -> None:
    try:
        scenario = Scenario.load(path)
    except InputError as error:
        assert re.search(r": line \d+: |the file is empty", str(error)), f"no line in: {error}"
        raise
    assert scenario.replace() == scenario


def check_model(path: Path) -> None:
    assert 0 < Model.load(path).mass_kg < np.inf


def check_sheet(path: Path) -> None:
    assert read_trials(path)


CHECKS: dict[str, Callable[[Path], None]] = {
    **dict.fromkeys((".mot", ".sto", ".trc", ".c3d"), check_recording),
    ".yaml": check_scenario,
    ".json": check_model,
    ".csv": check_sheet,
}


def write_samples(folder: Path) -> list[Path]:
    """A small valid file of each kind."""
    time_s = np.arange(12) / 12
    knee, rate = 0.6 + 0.5 * np.sin(2 * np.pi * time_s), np.pi * np.cos(2 * np.pi * time_s)
    angles = dict.fromkeys(["knee_angle_r", "knee_angle_r_beta", "arm_add_r"], np.degrees(knee))
    plate = {"ground_force_vy": 700 * knee, "ground_force_px": np.where(rate > 0, 0.3, np.nan)}
    states = {"/j/p/pelvis_rotation/value": knee, "/j/k/knee_angle_r/value": knee}
    for name, columns in (
        ("angles.mot", angles | plate),
        ("states.sto", states | {"/j/k/knee_angle_r/speed": rate}),
        ("speeds.sto", {"knee_angle_r_u": rate}),
    ):
        data = pd.DataFrame({"time": time_s} | columns).round(5)
        write_mot(folder / name, data, name="walk", in_degrees=name == "angles.mot")
    texts = {
        "markers.trc": "PathFileType\t4\nDataRate\tNumFrames\tNumMarkers\tUnits\n10\t12\t2\tmm\n"
        "Frame#\tTime\tHEAD\t\t\tHEEL\n\t\tX1\tY1\tZ1\tX2\tY2\tZ2\n"
        + "".join(f"{i}\t{i / 10}\t1.5\t1700.5\t3.5\t4.5\t50.5\t6.5\n" for i in range(12)),
        "full.yaml": yaml.safe_dump(Scenario().model_dump(mode="json")),
        "typed.yaml": "Speed = 1,3\nbody:\n\tmuscles:\n\t\tsoleus: {strength: 0.5}  # weak\n",
        "model.json": assets.MODEL.read_text(encoding="utf-8"),
        "trials.csv": "\n".join((ROOT / "config/trials.csv").read_text("utf-8").split("\n")[:8]),
    }
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    _write_c3d(folder / "plate.c3d")
    return sorted(folder.iterdir())


def _write_c3d(path: Path) -> None:
    c3d = ezc3d.c3d()
    point, analog, plate = (c3d["parameters"][key] for key in ("POINT", "ANALOG", "FORCE_PLATFORM"))
    point["RATE"]["value"], point["UNITS"]["value"] = [100], ["mm"]
    point["LABELS"]["value"] = ["HEAD", "HEEL"]
    c3d["data"]["points"] = np.array([[1.0, 2], [3, 4], [1700, 50], [1, 1]])[..., None].repeat(4, 2)
    analog["RATE"]["value"], analog["LABELS"]["value"] = [200], list("abcdef")
    c3d["data"]["analogs"] = np.full((1, 6, 8), 700.0)
    plate["USED"]["value"], plate["TYPE"]["value"] = np.array([1]), np.array([2])
    plate["CHANNEL"]["value"], plate["ORIGIN"]["value"] = np.arange(1, 7)[:, None], np.zeros((3, 1))
    plate["CORNERS"]["value"] = np.array([[600.0, 0, 0, 600], [400, 400, 0, 0], [0] * 4])[..., None]
    c3d.write(str(path))


def damage_text(raw: bytes, rng: random.Random) -> bytes:
    at, lines = rng.randrange(len(raw) + 1), raw.splitlines(keepends=True) or [b""]
    match rng.randrange(9):
        case 0:
            return raw[:at]
        case 1 | 2:
            return raw[:at] + rng.choice(MARKS).encode() + raw[at + rng.choice((0, 1, 9)) :]
        case 3 | 4 if number := NUMBER.search(raw, at):
            return raw[: number.start()] + rng.choice(NUMBERS).encode() + raw[number.end() :]
        case 5 if word := WORD.search(raw, at):
            other = WORD.search(raw, rng.randrange(len(raw))) or word
            return raw[: word.start()] + other[0] + raw[word.end() :]
        case 6:
            return raw.replace(raw[at : at + 1] or b"\n", rng.choice(MARKS).encode())
        case 7:
            lines.insert(rng.randrange(len(lines)), rng.choice(lines))
        case _:
            del lines[rng.randrange(len(lines))]
    return b"".join(lines)


def damage_c3d(raw: bytes, rng: random.Random) -> bytes:
    """Change a byte of the header or the parameters, which say how to read the rest."""
    used = [i for i, byte in enumerate(raw[:8192]) if i < 24 or (byte and i >= 512)]
    at = rng.choice(used)
    return raw[:at] + bytes([rng.choice((0, 1, 127, 128, 255, rng.randrange(256)))]) + raw[at + 1 :]


def outcome(path: Path) -> tuple[str, str]:
    """`read`, `refused` or the kind of finding, and its details."""
    started_s = time.process_time()
    try:
        with warnings.catch_warnings(action="error"):
            CHECKS[path.suffix](path)
        kind, details = "read", ""
    except InputError as error:
        is_clear = str(error).startswith(f"{path}: ") and len(str(error)) < 600
        kind, details = "refused" if is_clear else "unclear message", str(error)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if "site-packages" not in frame.filename][-1]
        kind, details = f"{type(error).__name__} in {own.name}:{own.lineno}", str(error)
    return "slow" if time.process_time() - started_s > SLOW_S else kind, details


def fuzz(samples: list[Path], seconds: float, rng: random.Random, out: Path) -> Counter[str]:
    """Count the outcomes for samples of one suffix, and keep the first file of each finding."""
    suffix, counts = samples[0].suffix.lower(), Counter[str]()
    damage = damage_c3d if suffix == ".c3d" else damage_text
    originals = [sample.read_bytes() for sample in samples]
    path, end_s = out / f"current{suffix}", time.monotonic() + seconds
    while time.monotonic() < end_s:
        raw = rng.choice(originals)
        for _ in range(rng.choice((1, 1, 2, 4))):
            raw = damage(raw, rng)
        path.write_bytes(raw)
        kind, details = outcome(path)
        counts[kind] += 1
        if kind not in ("read", "refused") and counts[kind] == 1:
            kept = path.replace(out / f"finding_{counts.total()}{suffix}")
            print(f"{kept}: {kind}: {details:.300}", flush=True)
    path.unlink(missing_ok=True)
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("samples", nargs="*", type=Path, help="small valid files of your own")
    parser.add_argument("--seconds", type=float, default=60, help="in all (default: 60)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", choices=CHECKS, action="append", help="this kind; may repeat")
    parser.add_argument("--out", type=Path, default=ROOT / "results/fuzz", help="for findings")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    suffixes, findings = options.only or list(CHECKS), 0
    with tempfile.TemporaryDirectory() as folder:
        samples = [*write_samples(Path(folder)), *options.samples]
        for sample in samples:
            if sample.suffix not in CHECKS or (found := outcome(sample))[0] != "read":
                cause = found[1] if sample.suffix in CHECKS else f"expected {', '.join(CHECKS)}"
                parser.error(f"{sample} is not a valid sample: {cause}")
        for suffix in suffixes:
            own = [sample for sample in samples if sample.suffix == suffix]
            rng = random.Random(options.seed)
            counts = fuzz(own, options.seconds / len(suffixes), rng, options.out)
            read, refused = counts.pop("read", 0), counts.pop("refused", 0)
            print(f"{suffix}: {read} read, {refused} refused, {counts.total()} faulty", flush=True)
            findings += counts.total()
    return int(findings > 0)


if __name__ == "__main__":
    sys.exit(main())
