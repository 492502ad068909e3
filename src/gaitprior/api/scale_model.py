"""A body of a person's height and mass."""

from pathlib import Path

from gaitprior import assets
from gaitprior.analysis.size import stature_m
from gaitprior.base.errors import InputError
from gaitprior.base.settings import validate
from gaitprior.body.model import Model
from gaitprior.body.scaling import Size, scaled


def scale_model(
    model: Model | str | Path | None = None,
    /,
    *,
    height_m: float | None = None,
    mass_kg: float | None = None,
) -> Model:
    """Scale a body to a height and mass: its inertias, muscles, contact spheres and markers.

    Args:
        model: A `Model` or its file. By default, the shipped body.
        height_m: The height of a person with the new model's legs. None keeps every length.
        mass_kg: The whole body's mass. None keeps it.

    >>> scale_model(height_m=1.55, mass_kg=52).save("small.json")  # doctest: +SKIP
    """
    size = validate(Size, {"height_m": height_m, "mass_kg": mass_kg}, source="")
    if not isinstance(model, Model | str | Path | None):
        raise InputError(f"expected a model or its file, not {model!r:.60}; try height_m=1.7")
    body = model if isinstance(model, Model) else Model.load(model or assets.MODEL)
    if size.height_m and not stature_m(body):
        raise InputError(f"{body.name}: has no knee_angle_r or ankle_angle_r to tell its height by")
    return scaled(
        body,
        length=size.height_m / stature_m(body) if size.height_m else 1.0,
        mass=size.mass_kg / body.mass_kg if size.mass_kg else 1.0,
    )
