"""The child process: `python -m gaitprior.body.osim.convert X.osim`."""

import signal
import sys
from collections.abc import Iterable
from pathlib import Path

import opensim

from gaitprior.base.errors import InputError
from gaitprior.base.settings import validate
from gaitprior.body import anatomy
from gaitprior.body.model import Marker, Model, Muscle
from gaitprior.body.osim import ERROR_FILE, MODEL_FILE, NO_MUSCLES, REPORT_FILE, Report, audit
from gaitprior.body.osim.joints import read_segments
from gaitprior.body.osim.paths import fit_paths
from gaitprior.body.osim.posing import Poser, as_tuple, read_osim
from gaitprior.body.osim.pulls import with_pulls
from gaitprior.body.osim.tree import Tree, named


def convert(path: Path, *, with_muscles: bool = True) -> tuple[Model, Report]:
    """The model, and a report on how it differs from the file."""
    source = read_osim(path)
    _refuse(audit.unsupported_structure(source))
    for muscle in () if with_muscles else named(source, opensim.Muscle).values():
        muscle.set_appliesForce(False)
    poser = Poser(source)
    coordinates = [anatomy.with_gait_limits(c) for c in poser.free_coordinates()]
    _refuse(audit.unsupported(poser, coordinates))

    paths = fit_paths(poser, coordinates)
    muscles = [
        Muscle(
            name=name,
            max_force_n=muscle.getMaxIsometricForce(),
            optimal_length_m=muscle.getOptimalFiberLength(),
            tendon_slack_length_m=muscle.getTendonSlackLength(),
            pennation_rad=muscle.getPennationAngleAtOptimalFiberLength(),
            max_velocity_lopt_per_s=muscle.getMaxContractionVelocity(),
            fast_twitch_share=anatomy.fast_twitch_share(name),
            path=paths[name],
            pulls=(),
        )
        for name, muscle in named(source, opensim.Muscle).items()
        if name in paths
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
        "markers": [_marker(*item, poser.tree) for item in named(source, opensim.Marker).items()],
    }
    model = with_pulls(poser, validate(Model, content, source="the converted model"))
    return model, audit.report(poser, coordinates, paths)


def _refuse(problems: Iterable[str]) -> None:
    if listed := "; ".join(problems):
        raise InputError(f"not supported: {listed}")


def _marker(name: str, marker: opensim.Marker, tree: Tree) -> Marker:
    frame = marker.getParentFrame()
    location = frame.findTransformInBaseFrame().shiftFrameStationToBase(marker.get_location())
    return Marker(name=name, segment=tree.segment_of(frame), location_m=as_tuple(location))


if __name__ == "__main__":
    opensim.Logger.setLevelString("off")
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # the parent answers Ctrl-C
    try:
        converted, report = convert(Path(sys.argv[1]), with_muscles=NO_MUSCLES not in sys.argv)
        converted.save(MODEL_FILE)
        Path(REPORT_FILE).write_text(report.model_dump_json(), encoding="utf-8")
    except Exception as error:  # OpenSim raises many kinds, and each means that this file failed
        Path(ERROR_FILE).write_text(" ".join(str(error).split()), encoding="utf-8")
