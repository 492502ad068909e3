"""OpenSim's inverse dynamics tool on the motion.mot and grf.mot of the current folder.

It takes the model's path, writes inverse_dynamics.sto, and shares no code with gaitprior.
"""

import sys

import opensim


def write_loads():
    loads = opensim.ExternalLoads()
    loads.setDataFileName("grf.mot")
    for side in "rl":
        force = opensim.ExternalForce()
        force.setName(side)
        force.set_applied_to_body(f"calcn_{side}")
        force.set_force_identifier(f"ground_force_{side}_v")
        force.set_point_identifier(f"ground_force_{side}_p")
        force.set_torque_identifier(f"ground_torque_{side}_")
        loads.cloneAndAppend(force)
    loads.printToXML("loads.xml")


if __name__ == "__main__":
    opensim.Logger.setLevelString("error")
    write_loads()
    model = opensim.Model(sys.argv[1])
    model.updForceSet().clearAndDestroy()
    model.initSystem()
    tool = opensim.InverseDynamicsTool()
    tool.setModel(model)
    tool.setCoordinatesFileName("motion.mot")
    tool.setExternalLoadsFileName("loads.xml")
    tool.setStartTime(0)
    tool.setEndTime(opensim.Storage("motion.mot").getLastTime())
    tool.setResultsDir(".")
    tool.setOutputGenForceFileName("inverse_dynamics.sto")
    sys.exit(not tool.run())
