"""The child process: `python -m gaitprior.body.osim.convert X.osim MODEL.json NOTES.txt`."""

import sys
from pathlib import Path

import opensim

from gaitprior.body import anatomy
from gaitprior.body.model import Marker, Model, Muscle
from gaitprior.body.osim.audit import differences, unsupported
from gaitprior.body.osim.joints import read_segments
from gaitprior.body.osim.paths import fit_paths
from gaitprior.body.osim.posing import Poser, as_tuple, read_osim
from gaitprior.errors import InputError
from gaitprior.settings import validate


def convert(path: Path) -> tuple[Model, list[str]]:
    """The model, and notes on how it differs from the file."""
    source = read_osim(path)
    poser = Poser(source)
    coordinates = [anatomy.with_gait_limits(c) for c in poser.free_coordinates()]
    if problems := "; ".join(unsupported(poser, coordinates)):
        raise InputError(f"not supported: {problems}")

    paths = fit_paths(poser, coordinates)
    muscles = [
        Muscle(
            name=muscle.getName(),
            max_force_n=muscle.getMaxIsometricForce(),
            optimal_length_m=muscle.getOptimalFiberLength(),
            tendon_slack_length_m=muscle.getTendonSlackLength(),
            pennation_rad=muscle.getPennationAngleAtOptimalFiberLength(),
            max_velocity_lopt_per_s=muscle.getMaxContractionVelocity(),
            fast_twitch_share=anatomy.fast_twitch_share(muscle.getName()),
            path=paths[muscle.getName()],
        )
        for muscle in source.getMuscles()
        if muscle.getName() in paths
    ]
    content = {
        "name": source.getName(),
        "credits": " ".join(source.get_credits().split()),
        "gravity_mps2": -as_tuple(source.getGravity())[1],
        "coordinates": coordinates,
        "segments": read_segments(poser, coordinates),
        "muscles": muscles,
        "spheres": [
            sphere
            for side in "rl"
            for sphere in anatomy.foot_spheres(side, poser.toe_joint_m(side)[0])
        ],
        "markers": [_marker(marker) for marker in source.getMarkerSet()],
    }
    model = validate(Model, content, source="the converted model")
    return model, differences(poser, coordinates, paths)


def _marker(marker: opensim.Marker) -> Marker:
    frame = marker.getParentFrame()
    location = frame.findTransformInBaseFrame().shiftFrameStationToBase(marker.get_location())
    segment = frame.findBaseFrame().getName()
    return Marker(name=marker.getName(), segment=segment, location_m=as_tuple(location))


if __name__ == "__main__":
    opensim.Logger.setLevelString("off")
    osim_file, model_file, notes_file = map(Path, sys.argv[1:])
    try:
        converted, notes = convert(osim_file)
    except InputError as error:
        sys.exit(str(error))
    converted.save(model_file)
    notes_file.write_text("\n".join(notes), encoding="utf-8")
