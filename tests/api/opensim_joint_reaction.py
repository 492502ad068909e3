"""OpenSim's joint reaction analysis on the motion.mot, grf.mot and forces.sto of this folder.

It takes the model's path, writes gait_joints_ReactionLoads.sto, and shares no code with gaitprior.
"""

import sys

import opensim
from opensim_inverse_dynamics import write_loads


def prescribe_the_motion(model):
    """The analysis would else accelerate the joints by the passive moments that the file lacks."""
    motion = opensim.Storage("motion.mot")
    model.initSystem()
    model.getSimbodyEngine().convertDegreesToRadians(motion)
    splines = opensim.GCVSplineSet(5, motion)
    for coordinate in model.getCoordinateSet():
        if splines.contains(coordinate.getName()):
            coordinate.setPrescribedFunction(splines.get(coordinate.getName()))
            coordinate.setDefaultIsPrescribed(True)
            coordinate.setDefaultClamped(False)


if __name__ == "__main__":
    opensim.Logger.setLevelString("error")
    write_loads()
    model = opensim.Model(sys.argv[1])
    forces = model.updForceSet()
    for i in reversed(range(forces.getSize())):
        if not opensim.Muscle.safeDownCast(forces.get(i)):
            forces.remove(i)
    prescribe_the_motion(model)
    model.printToXML("prescribed.osim")

    analysis = opensim.JointReaction()
    analysis.setName("joints")
    analysis.setForcesFileName("forces.sto")
    analysis.setOnBody(opensim.ArrayStr("child", 1))
    analysis.setInFrame(opensim.ArrayStr("child", 1))
    tool = opensim.AnalyzeTool()
    tool.setName("gait")
    tool.setModelFilename("prescribed.osim")
    tool.setCoordinatesFileName("motion.mot")
    tool.setExternalLoadsFileName("loads.xml")
    tool.setInitialTime(0)
    tool.setFinalTime(opensim.Storage("motion.mot").getLastTime())
    tool.setResultsDir(".")
    tool.updAnalysisSet().cloneAndAppend(analysis)
    tool.printToXML("setup.xml")
    sys.exit(not opensim.AnalyzeTool("setup.xml").run())
