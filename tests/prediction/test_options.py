"""Every option of a scenario reaches the solver."""

from dataclasses import replace

import numpy as np
import pytest

from gaitprior import Scenario, assets, simulate
from gaitprior.nlp import ipopt
from gaitprior.nlp.program import Exact
from gaitprior.prior.density import Prior

CHOICES = {"objective": "effort", "start": "generic", "energy_model": "umberger"}
CHOICES["body.muscles"] = {"soleus": {"strength": 0.5}}
CHOICES |= {"body.own_muscles": CHOICES["body.muscles"], "body.strength": 1, "body.muscle_mass": 1}
CHOICES |= {"body.basal_w_per_kg": 1, "body.joint_damping_nms_per_rad": 2}
TESTED_APART = ("gait", "seed", "model", "prior", "slope_percent", "solver.full_cycle")
TESTED_APART += ("body.loads", "body.springs", "body.exoskeletons", "contact.shoes")
TESTED_APART += (
    "cadence_spm",
    "step_width_m",
    "body.joints",
    "body.arms",
    "body.spring_between_feet",
    "body.cuffs",
    "person",
    "anchor.curvature",
    "anchor.rhythm",
)
DEFAULTS = Scenario().model_dump() | {"weights": Scenario().cost_weights}
OPTIONS = [
    f"{section}.{key}" if key else section
    for section, value in DEFAULTS.items()
    for key in (value if isinstance(value, dict) else [None])
]


class _Posed(Exception):
    pass


def posed(scenario):
    """What IPOPT is given for the exact problem, if the stages before it take no step."""
    minimise = ipopt.minimise

    def intercept(program, limits, multipliers):
        if not isinstance(program, Exact):
            return minimise(program, limits._replace(iterations=0))
        x = program.start
        numbers = x, program.bounds, program.objective(x), program.constraints(x)
        raise _Posed(limits, *(hash(np.asarray(part).tobytes()) for part in numbers))

    with pytest.MonkeyPatch.context() as patch, pytest.raises(_Posed) as stopped:
        patch.setattr(ipopt, "minimise", intercept)
        simulate(scenario)
    return stopped.value.args


@pytest.fixture(scope="module")
def base(shipped_walk):
    start = assets.nearest_gait("walk", shipped_walk.speed_mps)
    plain = Scenario(anchor={"curvature": 1})  # or an edit would pose its baseline first
    return plain.replace(speed=shipped_walk.speed_mps, start=start, solver={"nodes": 10})


@pytest.fixture(scope="module")
def unchanged(base):
    return posed(base)


def test_one_scenario_poses_one_problem(base, unchanged):
    assert posed(base) == unchanged


@pytest.mark.parametrize("option", [o for o in OPTIONS if o not in TESTED_APART])
def test_an_option_changes_the_problem(base, unchanged, option):
    section, _, key = option.partition(".")
    if section == "weights":
        value = base.cost_weights[key] + 1
    elif option in CHOICES:
        value = CHOICES[option]
    else:
        value = getattr(getattr(base, section), key) if key else getattr(base, section)
        value = value + 1 if isinstance(value, int) else 0.99 * value or 0.01
    assert posed(base.replace(**{section: {key: value} if key else value})) != unchanged


def test_gait_and_seed_change_the_generic_guess(base):
    generic = base.replace(start="generic")
    unchanged = posed(generic)
    assert posed(generic.replace(gait="run")) != unchanged
    assert posed(generic.replace(seed=1)) != unchanged


def test_the_model_changes_the_problem(base, unchanged, edited_model):
    weak = edited_model(lambda model: [m.update(max_force_n=100) for m in model["muscles"]])
    assert posed(base.replace(model=weak)) != unchanged


def test_the_prior_changes_the_problem(base, unchanged, tmp_path):
    prior = Prior.load(assets.PRIOR)
    replace(prior, offset=prior.offset + 0.01).save(tmp_path / "prior.safetensors")
    assert posed(base.replace(prior=tmp_path / "prior.safetensors")) != unchanged
