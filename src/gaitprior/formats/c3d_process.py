"""Run ezc3d in a process of its own, as a damaged file can make it crash or never return.

The parent calls `decode`. The child runs this file as a script, and imports nothing of gaitprior.
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

TIMEOUT_S = 120.0
MODEL_OUTPUTS = ("ANGLES", "FORCES", "MOMENTS", "POWERS", "SCALARS", "REACTIONS")


class Decoded(NamedTuple):
    """The content of a .c3d file, in the file's units. Text is held in arrays of strings."""

    first_frame: np.ndarray
    frame_rate_hz: np.ndarray
    points: np.ndarray  # (frame, point, axis)
    point_unit: np.ndarray
    labels: np.ndarray
    model_outputs: np.ndarray  # the labels of points that are not markers
    forces: np.ndarray  # (plate, sample, axis)
    centres: np.ndarray  # (plate, sample, axis)
    plate_units: np.ndarray  # (plate, force and position)
    plate_fault: np.ndarray  # why the plates could not be read, if so


def decode(path: Path, *, plates: bool = True) -> Decoded:
    """Raises ValueError with ezc3d's complaint."""
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "decoded.npz"
        command = [sys.executable, "-P", __file__, str(path), str(output), str(int(plates))]
        try:
            child = subprocess.run(command, capture_output=True, timeout=TIMEOUT_S)
        except subprocess.TimeoutExpired:
            raise ValueError(f"ezc3d did not finish in {TIMEOUT_S:g} s") from None
        if child.returncode:
            complaint = child.stderr.decode(errors="replace").strip().splitlines()
            if plates and not complaint:  # as when the count of plates is left empty
                return decode(path, plates=False)._replace(plate_fault=np.array("ezc3d crashed"))
            raise ValueError(complaint[-1] if complaint else "ezc3d crashed on it")
        with np.load(output) as arrays:
            return Decoded(**arrays)


def _decode_here(path: str, with_plates: bool) -> Decoded:
    import ezc3d

    plate_fault = ""
    try:
        c3d = ezc3d.c3d(path, extract_forceplat_data=with_plates)
    except (RuntimeError, ValueError, IndexError) as error:
        c3d, plate_fault = ezc3d.c3d(path), str(error)
    header, point = c3d["header"]["points"], c3d["parameters"]["POINT"]
    plates = c3d["data"].get("platform", ())

    def texts(prefixes: tuple[str, ...]) -> np.ndarray:
        # A list of over 255 entries goes on in LABELS2, LABELS3, ...
        keys = sorted((key for key in point if key.rstrip("0123456789") in prefixes), key=len)
        return np.array([text for key in keys for text in point[key]["value"]], dtype=str)

    return Decoded(
        first_frame=np.array(header["first_frame"]),
        frame_rate_hz=np.array(header["frame_rate"]),
        points=c3d["data"]["points"][:3].T,
        point_unit=np.array("".join(texts(("UNITS",))[:1])),
        labels=texts(("LABELS",)),
        model_outputs=texts(MODEL_OUTPUTS),
        forces=np.array([plate["force"].T for plate in plates]),
        centres=np.array([plate["center_of_pressure"].T for plate in plates]),
        plate_units=np.array([[plate["unit_force"], plate["unit_position"]] for plate in plates]),
        plate_fault=np.array(plate_fault),
    )


if __name__ == "__main__":
    np.savez(sys.argv[2], **_decode_here(sys.argv[1], sys.argv[3] == "1")._asdict())
