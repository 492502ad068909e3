"""The child process of moco.py: a half cycle of walking as a Moco study, solved where it runs."""

import sys
import time
from pathlib import Path

import opensim
from moco_guess import HALF_CYCLE_S, fill_guess
from moco_model import build_model
from moco_sparsity import PACER
from moco_task import Task

from gaitprior.base.errors import InputError
from gaitprior.base.storage import write_text
from gaitprior.body.model import Model, opposite

# Bounds that walking stays well inside.
_MAX_SPIN_RADPS = 12.0
_MAX_SWAY_MPS = 1.0
_MAX_SWAY_M = 0.2
_MAX_ACCELERATION = 250.0  # rad/s² and m/s²
_MAX_TENDON_FORCE = 1.8  # in maximal forces
_MAX_TENDON_FORCE_RATE_PER_S = 100.0


def build_study(model: opensim.Model, body: Model, task: Task) -> opensim.MocoStudy:
    study = opensim.MocoStudy()
    problem = study.updProblem()
    problem.setModelAsCopy(model)
    paths = {c.getName(): c.getAbsolutePathString() for c in model.getCoordinateSet()}
    _bound(problem, paths, body, task)
    problem.addGoal(_symmetry(paths, body))

    # Distance is speed × duration. The weight is that of Moco's walking example.
    effort = opensim.MocoControlGoal("effort", 10.0 / task.speed_mps)
    effort.setExponent(3)
    effort.setDivideByDuration(True)
    problem.addGoal(effort)

    solver = study.initCasADiSolver()
    _configure(solver, task)
    guess = solver.createGuess()
    fill_guess(guess, model, body, task)
    solver.setGuess(guess)
    return study


def _bound(problem: opensim.MocoProblem, paths: dict[str, str], body: Model, task: Task) -> None:
    problem.setTimeBounds(-HALF_CYCLE_S, [limit - HALF_CYCLE_S for limit in task.half_cycle_s])
    step_m = [-1.1 * task.speed_mps * task.half_cycle_s[1], 0.1]
    problem.setStateInfo(f"{PACER}/value", step_m, 0)
    problem.setStateInfo(f"{PACER}/speed", [-2 * task.speed_mps, 0], -task.speed_mps)
    for c in body.coordinates:
        value, speed = f"{paths[c.name]}/value", f"{paths[c.name]}/speed"
        if c.name == body.root_translation(0):
            problem.setStateInfo(value, step_m, step_m, 0)
            problem.setStateInfo(speed, [0, 2 * task.speed_mps])
        elif c.kind == "translation":
            problem.setStateInfo(value, [c.default - _MAX_SWAY_M, c.default + _MAX_SWAY_M])
            problem.setStateInfo(speed, [-_MAX_SWAY_MPS, _MAX_SWAY_MPS])
        else:
            problem.setStateInfo(value, list(c.range))
            problem.setStateInfo(speed, [-_MAX_SPIN_RADPS, _MAX_SPIN_RADPS])
    problem.setStateInfoPattern(".*/activation", [0, 1])
    problem.setStateInfoPattern(".*/normalized_tendon_force", [0, _MAX_TENDON_FORCE])


def _symmetry(paths: dict[str, str], body: Model) -> opensim.MocoPeriodicityGoal:
    """The half cycle ends in the mirror image of its start, one step ahead."""
    goal = opensim.MocoPeriodicityGoal("symmetry")

    def pair(first: str, last: str, sign: float = 1.0) -> opensim.MocoPeriodicityGoalPair:
        result = opensim.MocoPeriodicityGoalPair(first, last)
        result.set_negate(sign < 0)
        return result

    # The body ends at zero, and starts as far back as the pacer glides.
    goal.addStatePair(pair(f"{paths[body.root_translation(0)]}/value", f"{PACER}/value"))
    for c in body.coordinates:
        twin = body.coordinate[opposite(c.name)]
        sign = c.mirror_sign(twin)
        for part in ("speed",) if c.name == body.root_translation(0) else ("value", "speed"):
            goal.addStatePair(pair(f"{paths[c.name]}/{part}", f"{paths[twin.name]}/{part}", sign))
        if c.name in body.torque_driven:
            goal.addControlPair(pair(f"/forceset/{c.name}", f"/forceset/{twin.name}", sign))
    for muscle in body.muscles:
        first, last = f"/forceset/{muscle.name}", f"/forceset/{opposite(muscle.name)}"
        goal.addControlPair(pair(first, last))
        for part in ("activation", "normalized_tendon_force"):
            goal.addStatePair(pair(f"{first}/{part}", f"{last}/{part}"))
    return goal


def _configure(solver: opensim.MocoCasADiSolver, task: Task) -> None:
    solver.set_num_mesh_intervals(task.intervals)
    solver.set_transcription_scheme("trapezoidal")
    solver.set_optim_convergence_tolerance(task.convergence_tolerance)
    solver.set_optim_constraint_tolerance(task.constraint_tolerance)
    solver.set_parallel(0)
    solver.set_multibody_dynamics_mode("implicit")
    solver.set_optim_finite_difference_scheme("forward")
    solver.set_optim_sparsity_detection("initial-guess")
    solver.set_scale_variables_using_bounds(True)
    solver.set_implicit_multibody_acceleration_bounds(
        opensim.MocoBounds(-_MAX_ACCELERATION, _MAX_ACCELERATION)
    )
    solver.set_implicit_auxiliary_derivative_bounds(
        opensim.MocoBounds(-_MAX_TENDON_FORCE_RATE_PER_S, _MAX_TENDON_FORCE_RATE_PER_S)
    )
    # Without a small cost, the implicit derivatives are free to zigzag between nodes.
    solver.set_minimize_implicit_multibody_accelerations(True)
    solver.set_implicit_multibody_accelerations_weight(1.0)
    solver.set_minimize_implicit_auxiliary_derivatives(True)
    solver.set_implicit_auxiliary_derivatives_weight(1.0)


def solve(osim: Path, body_file: Path, iterations: int, cpu_limit_s: float) -> None:
    body, task = Model.load(body_file), Task()
    opensim.Logger.setLevelString("off")  # it warns of mesh files, which are not needed
    study = build_study(build_model(osim, body, task), body, task)
    opensim.MocoCasADiSolver.safeDownCast(study.updSolver()).set_optim_max_iterations(iterations)
    # Moco has no setting for a time limit, but IPOPT reads this file.
    write_text(Path("ipopt.opt"), f"max_cpu_time {max(cpu_limit_s - time.process_time(), 1)}\n")
    opensim.Logger.setLevelString("info")
    solution = study.solve()
    solution.unseal()
    solution.write("solution.sto")


if __name__ == "__main__":
    try:
        solve(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]), float(sys.argv[4]))
    except InputError as error:
        print(error)
        sys.exit(2)
