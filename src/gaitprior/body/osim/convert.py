"""The child process: `python -m gaitprior.body.osim.convert X.osim MODEL.json`."""

import sys
from pathlib import Path

import opensim

from gaitprior.body import anatomy
from gaitprior.body.model import Marker, Model, Muscle
from gaitprior.body.osim.joints import read_segments, unsupported_joints
from gaitprior.body.osim.paths import fit_paths
from gaitprior.body.osim.posing import Poser, as_tuple, read_osim
from gaitprior.errors import InputError
from gaitprior.settings import validate


def convert(path: Path) -> Model:
    source = read_osim(path)
    poser = Poser(source)
    if problems := _unsupported(source):
        raise InputError("not supported: " + "; ".join(problems))

    coordinates = [anatomy.with_gait_limits(c) for c in poser.free_coordinates()]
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
            for sphere in anatomy.foot_spheres(
                side, poser.origin_m(f"toes_{side}", within=f"calcn_{side}")[0]
            )
        ],
        "markers": [_marker(marker) for marker in source.getMarkerSet()],
    }
    return validate(Model, content, source="the converted model")


def _marker(marker: opensim.Marker) -> Marker:
    frame = marker.getParentFrame()
    location = frame.findTransformInBaseFrame().shiftFrameStationToBase(marker.get_location())
    segment = frame.findBaseFrame().getName()
    return Marker(name=marker.getName(), segment=segment, location_m=as_tuple(location))


def _unsupported(source: opensim.Model) -> list[str]:
    problems = unsupported_joints(source)
    feet = [f"{part}_{side}" for part in ("calcn", "toes") for side in "rl"]
    if missing := [name for name in feet if not source.getBodySet().contains(name)]:
        problems.append(f"no body named {', '.join(missing)} to carry the contact spheres")
    gravity = as_tuple(source.getGravity())
    if gravity[0] or gravity[2] or gravity[1] >= 0:
        problems.append(f"gravity {gravity} does not point along -y")
    return problems


if __name__ == "__main__":
    opensim.Logger.setLevelString("off")
    try:
        convert(Path(sys.argv[1])).save(Path(sys.argv[2]))
    except InputError as error:
        sys.exit(str(error))
