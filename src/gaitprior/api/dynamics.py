"""Ground forces and joint moments of a whole recording, from its joint angles alone."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from gaitprior import assets
from gaitprior.base.errors import InputError
from gaitprior.base.folders import ResultFolder
from gaitprior.base.settings import validate
from gaitprior.base.storage import write_text
from gaitprior.body.model import Model
from gaitprior.body.osim import import_skeleton
from gaitprior.body.scaling import Size, leg_length_m
from gaitprior.data.references import LEG_SHARE_OF_STATURE
from gaitprior.formats.mot import mot_header
from gaitprior.formats.read import read_angles
from gaitprior.formats.table import listing
from gaitprior.inverse.body import Body, body_of, standard
from gaitprior.inverse.estimate import Dynamics, estimate
from gaitprior.inverse.motion import SIZES, lacking_note, positions_of, skeleton_for
from gaitprior.inverse.network import Network

FILES = ("grf.mot", "joint_moments.csv", "uncertainty.csv")


def dynamics(
    motion: str | Path | pd.DataFrame,
    *,
    model: Model | str | Path | None = None,
    height_m: float | None = None,
    mass_kg: float | None = None,
    network: str | Path | None = None,
    out: str | Path | None = None,
) -> Dynamics:
    """Estimate both feet's forces and the legs' joint moments, by a learned inverse dynamics.

    Args:
        motion: A .mot or .sto file of inverse kinematics. Or a table of coordinates in radians and
            metres, with the seconds as its index or in a column `time`.
        model: The scaled model that gave the angles: a `Model`, its file or an .osim file.
        height_m: The person's height, if there is no model.
        mass_kg: Their mass, with all that they carry. By default, the model's.
        network: A file from `train_dynamics`. By default, the shipped network.
        out: A folder for grf.mot, joint_moments.csv and uncertainty.csv.

    Bad input raises `InputError`. Motion that is unlike gait is estimated too, with a warning.

    >>> dynamics("walk_ik.mot", height_m=1.72, mass_kg=68).forces_bw  # doctest: +SKIP
    """
    size = validate(Size, {"height_m": height_m, "mass_kg": mass_kg}, source="")
    if model is None and not (size.height_m and size.mass_kg):
        raise InputError("give the person's scaled model, or else their height and their mass")
    if model is not None and size.height_m:
        raise InputError("give a model or a height, not both")
    inputs = [Path(given) for given in (motion, model, network) if isinstance(given, str | Path)]
    folder = ResultFolder(Path(out), "dynamics", FILES, inputs) if out is not None else None
    if folder:
        folder.check()
    trained = Network.load(network or assets.DYNAMICS)
    table, source, warnings = _read(motion)
    if model is None:
        length = LEG_SHARE_OF_STATURE * (size.height_m or 0) / leg_length_m(standard())
        body = Body(skeleton_for(table, source), length, 0.0)
    else:
        body = load_body(model)
    body = replace(body, mass_kg=size.mass_kg or body.mass_kg)
    positions = positions_of(table, body.skeleton, source)

    result = estimate(trained, body, positions)
    warnings += lacking_note(positions, body.skeleton, source)
    if spans := [f"{start:g} to {end:g} s" for start, end in result.unlike_gait_s]:
        warnings.append(
            f"{source}: the motion is unlike the gaits that the network knows, so trust neither "
            f"the estimate nor its uncertainty, from {listing(spans)}"
        )
    if folder:
        with folder.replacing() as new:
            for name, text in zip(FILES, _texts(result), strict=True):
                write_text(new / name, text)
    return replace(result, warnings=tuple(warnings))


def load_body(given: Model | str | Path) -> Body:
    if isinstance(given, Model):
        model, name = given, given.name
    else:
        is_osim = Path(given).suffix.lower() == ".osim"
        model, name = (import_skeleton if is_osim else Model.load)(Path(given)), str(given)
    try:
        body = body_of(model)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    if not SIZES[0] < body.size < SIZES[1]:
        raise InputError(
            f"{name}: thigh and shank are {leg_length_m(model):.3g} m, as no one's are"
        )
    return body


def _read(motion: str | Path | pd.DataFrame) -> tuple[pd.DataFrame, Path, list[str]]:
    """The table, its name in messages, and the reader's warnings."""
    if isinstance(motion, pd.DataFrame):
        table = motion if "time" in motion else motion.reset_index(names="time")
        return table, Path("motion"), []
    read = read_angles(Path(motion))
    return read.data, Path(motion), list(read.warnings)


def _texts(result: Dynamics) -> list[str]:
    loads = result.ground_loads
    return [
        mot_header(loads.reset_index(), name="grf", in_degrees=False) + _rows(loads, 4, "\t"),
        _rows(result.moments_nm, 2, ","),
        _rows(result.uncertainty.join(result.unlikeness), 2, ","),
    ]


def _rows(table: pd.DataFrame, decimals: int, separator: str) -> str:
    """Times in full, so that they match the input. pandas would take as long as the estimate."""
    row = separator.join(["%r", *[f"%.{decimals}f"] * table.shape[1]]) + "\n"
    values = table.reset_index().to_numpy().ravel().tolist()
    return separator.join(["time", *table.columns]) + "\n" + (row * len(table)) % tuple(values)
