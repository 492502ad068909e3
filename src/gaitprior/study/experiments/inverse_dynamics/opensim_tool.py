"""OpenSim's inverse dynamics for a model, of the motion.mot and loads.mot in each subfolder.

It is run by its path, in a process of its own, since OpenSim and CasADi cannot share one.
"""

import sys
from contextlib import chdir
from pathlib import Path

import opensim


def solve(model: opensim.Model) -> bool:
    loads = opensim.ExternalLoads()
    loads.setDataFileName("loads.mot")
    for side in "rl":
        force = opensim.ExternalForce()
        force.setName(side)
        force.set_applied_to_body(f"calcn_{side}")
        force.set_force_identifier(f"force_{side}_")
        force.set_point_identifier("origin_")
        force.set_torque_identifier(f"moment_{side}_")
        loads.cloneAndAppend(force)
    loads.printToXML("loads.xml")

    tool, motion = opensim.InverseDynamicsTool(), opensim.Storage("motion.mot")
    model.initSystem()
    tool.setModel(model)
    tool.setCoordinatesFileName("motion.mot")
    tool.setExternalLoadsFileName("loads.xml")
    tool.setStartTime(motion.getFirstTime())
    tool.setEndTime(motion.getLastTime())
    tool.setResultsDir(".")
    tool.setOutputGenForceFileName("moments.sto")
    return bool(tool.run())


if __name__ == "__main__":
    opensim.Logger.setLevelString("error")
    bones = opensim.Model(sys.argv[1])
    bones.updForceSet().clearAndDestroy()
    for folder in list(filter(Path.is_dir, Path().iterdir())):
        with chdir(folder):
            if not solve(bones.clone()):
                sys.exit(1)
