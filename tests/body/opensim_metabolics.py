"""OpenSim's metabolic probes on the muscle and the states of question.json, to answer.json."""

import json
from pathlib import Path

import opensim
from opensim import Vec3


def bhargava(muscle, terms, *, decay=1.0, floor=False):
    switches = [term in terms for term in ("activation", "maintenance", "moving", "basal", "work")]
    probe = opensim.Bhargava2004MuscleMetabolicsProbe(*switches)
    probe.set_use_force_dependent_shortening_prop_constant(True)
    probe.set_forbid_negative_total_power(floor)
    slow = 1 - muscle["fast_twitch_share"]
    return probe, (slow, decay * 40, decay * 133, 74, 111, muscle["mass_kg"])


def umberger(muscle, terms, *, all_slow=False):
    switches = [term in terms for term in ("holding", "moving", "basal", "work")]
    probe = opensim.Umberger2010MuscleMetabolicsProbe(*switches)
    probe.set_use_Bhargava_recruitment_model(False)
    probe.set_forbid_negative_total_power(False)
    return probe, (1 if all_slow else 1 - muscle["fast_twitch_share"], muscle["mass_kg"])


def probes_for(muscle):
    """By name, a probe and the muscle's parameters in it."""
    terms = "activation", "maintenance", "moving", "work"
    probes = {f"bhargava_{term}": bhargava(muscle, [term]) for term in terms}
    probes["bhargava"] = bhargava(muscle, terms, decay=0.2, floor=True)
    for term in "holding", "moving", "work":
        probes[f"umberger_{term}"] = umberger(muscle, [term])
        probes[f"all_slow_{term}"] = umberger(muscle, [term], all_slow=True)
    return probes


def rig(given):
    """A slider and one muscle, with a rigid tendon and no passive force."""
    model, block = opensim.Model(), opensim.Body("block", 1, Vec3(0), opensim.Inertia(1))
    model.addBody(block)
    model.addJoint(opensim.SliderJoint("slider", model.getGround(), block))
    muscle = opensim.DeGrooteFregly2016Muscle()
    muscle.setName("muscle")
    muscle.set_max_isometric_force(given["max_force_n"])
    muscle.set_optimal_fiber_length(given["optimal_length_m"])
    muscle.set_tendon_slack_length(given["tendon_slack_length_m"])
    muscle.set_max_contraction_velocity(given["max_velocity_lopt_per_s"])
    muscle.set_ignore_tendon_compliance(True)
    muscle.set_ignore_passive_fiber_force(True)
    muscle.addNewPathPoint("origin", model.getGround(), Vec3(-given["tendon_slack_length_m"], 0, 0))
    muscle.addNewPathPoint("insertion", block, Vec3(0))
    model.addForce(muscle)
    for name, (probe, parameters) in probes_for(given).items():
        probe.setName(name)
        probe.setOperation("value")
        probe.set_enforce_minimum_heat_rate_per_muscle(False)
        probe.set_include_negative_mechanical_work(False)
        model.addProbe(probe)
        probe.addMuscle("muscle", *parameters)
    return model, muscle


def measure(model, muscle, state, activation, length, velocity_per_s, excitation):
    slider, unit_m = model.getCoordinateSet().get(0), muscle.getOptimalFiberLength()
    slider.setValue(state, length * unit_m)
    slider.setSpeedValue(state, velocity_per_s * unit_m)
    muscle.setActivation(state, activation)
    model.realizeVelocity(state)
    model.setControls(state, opensim.Vector(1, excitation))
    model.realizeReport(state)
    return {
        probe.getName(): probe.getProbeOutputs(state).get(0) for probe in model.getProbeSet()
    } | {
        "force_length": muscle.getActiveForceLengthMultiplier(state),
        "force_velocity": muscle.getForceVelocityMultiplier(state),
    }


if __name__ == "__main__":
    opensim.Logger.setLevelString("off")
    question = json.loads(Path("question.json").read_text())
    model, muscle = rig(question["muscle"])
    state = model.initSystem()
    answer = [measure(model, muscle, state, **fibre) for fibre in question["fibres"]]
    Path("answer.json").write_text(json.dumps(answer))
