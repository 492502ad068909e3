"""`gaitprior import-model`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import gaitprior
from gaitprior import assets
from gaitprior.base.errors import InputError
from gaitprior.base.settings import validate
from gaitprior.base.storage import (
    is_sealed,
    require_file,
    require_folder,
    require_no_input,
    require_replaceable,
)
from gaitprior.body.model import Model
from gaitprior.cli.text import describe_model


def import_model(
    out: Annotated[Path, typer.Option(metavar="MODEL", help="The model file to write.")],
    source: Annotated[
        Path | None,
        typer.Argument(
            metavar="X.osim", help="Or a model file. Without it, the shipped body is scaled."
        ),
    ] = None,
    height: Annotated[float | None, typer.Option(metavar="M", help="Scale it, in metres.")] = None,
    mass: Annotated[float | None, typer.Option(metavar="KG", help="Scale it, in kg.")] = None,
) -> None:
    """Convert an OpenSim model, or scale a body."""
    from gaitprior.api.scale_model import Size, scale_model  # slow, and only needed here

    size = validate(Size, {"height_m": height, "mass_kg": mass}, source="")
    if source is None and size == Size():
        raise InputError("name an .osim file, or give --height or --mass for the shipped body")
    if out.is_dir() or out.suffix.lower() == ".osim":
        raise InputError(f"{out}: --out must name the new model file, such as model.json")
    require_folder(out.parent)
    require_no_input(out, [source or assets.MODEL])
    require_replaceable(out, _may_be_own)
    model = _read(source or assets.MODEL)
    if size != Size():
        model = scale_model(model, **dict(size))
    model.save(out)
    print(describe_model(model), f"The model is in {out}", sep="\n")


def _may_be_own(path: Path) -> bool:
    """A model without a seal passes here. Saving replaces it only by the same model."""
    try:
        Model.load(path)
    except InputError:
        return False
    return is_sealed(path, "model") or b'"seal"' not in path.read_bytes()


def _read(path: Path) -> Model:
    require_file(path)
    with path.open("rb") as file:  # a model file may have any name
        if file.read(100).lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{"):
            return Model.load(path)
    print(f"Fitting the muscle paths of {path}.", file=sys.stderr)
    return gaitprior.import_model(path)
