import pytest

from gaitprior.base.errors import InputError
from gaitprior.base.settings import validate
from gaitprior.scenario import Scenario
from gaitprior.study.blocks import Extras
from gaitprior.study.config import Block
from gaitprior.study.experiment import Experiment


def test_each_variant_is_solved_cold_beside_a_shared_baseline(plan_of):
    extras = {
        "withheld": {"gap": {"from_mps": 1, "to_mps": 2, "speeds": [1, "Free"]}},
        "data_amount": {"shares": [0.5], "seeds": [7], "speeds_mps": [1]},
        "cohort": {"women": 2, "men": 0, "speeds_mps": [3]},
    }
    plan = plan_of(methods={"improved": {"scenario": {"objective": "effort"}}}, extras=extras)
    solves = plan.solves.of_experiment
    assert solves["withheld"] == [
        f"{n}/speed={v}" for n in ("baseline", "gap") for v in (1.0, "free")
    ]
    assert solves["data_amount"] == ["baseline/speed=1.0", "share=0.5+seed=7/speed=1.0"]
    assert solves["cohort"] == ["baseline/speed=3.0", "woman-1/speed=3.0", "woman-2/speed=3.0"]
    scenario = Scenario(speed="free", objective="effort", start="generic")
    assert plan.solves["gap/speed=free"].scenario == scenario
    job = plan.maker(plan.out / "extras/solutions/gap/speed=free.safetensors")
    assert job.inputs == [plan.model, plan.out / "extras/priors/gap.safetensors"]
    job = plan.maker(plan.solution("woman-1/speed=3.0"))
    assert job.inputs == [plan.out / "extras/bodies/woman-1.json", plan.priors["improved"]]


def test_a_block_with_a_module_is_a_whole_experiment(plan_of):
    options = {"held_out": ["liu2008/GIL01_fast5"]}
    plan = plan_of(experiments={"young": {"module": "children", "options": options}})
    assert plan.out / "young.csv" in plan.default.results
    walks = [plan.solves[name] for name in plan.solves.of_experiment["young"]]
    assert len({walk.prior for walk in walks}) == 3
    assert {walk.body for walk in walks} == {"young/liu2008/GIL01"}
    assert plan.solves.of_default_target == []  # the archive holds one body


def test_a_module_names_the_start_of_a_solve(plan_of):
    plan = plan_of()
    experiment = Experiment(plan, "mine", Block())
    first = experiment.solve("mine/first", experiment.scenario)
    second = experiment.solve("mine/second", experiment.scenario, start="mine/first")
    assert plan.maker(second).arguments["ancestors"] == [first]
    with pytest.raises(InputError, match="unknown solve 'mine/frist'; did you mean 'mine/first'"):
        experiment.solve("mine/third", experiment.scenario, start="mine/frist")
    with pytest.raises(InputError, match="mine/first is the name of another solve"):
        experiment.solve("mine/first", experiment.scenario.replace(speed=2))


@pytest.mark.parametrize(
    ("name", "block", "message"),
    [
        ("corpus", {}, "corpus.csv is the name of another"),
        ("speeds", {}, "speeds.csv is the name of another"),
        ("headline", {"question": "contact"}, "headline.png is the name of another"),
        ("mine", {"module": "slops"}, "module: .* has no module 'slops'"),
        ("mine", {"options": {"a": 1}}, "options: nothing in this experiment reads"),
        ("children", {"vary": {"seed": [1, 2]}}, "vary: nothing in this experiment reads"),
        ("children", {"options": {"shet": "a.csv"}}, "options: .*did you mean 'sheet'"),
        ("children", {"options": {"held_out": ["liu2008/GIL01"]}}, "options: .*unknown trial"),
    ],
)
def test_a_mistake_in_a_block_is_refused_with_its_place(plan_of, name, block, message):
    with pytest.raises(InputError, match=f"^experiments.{name}: {message}"):
        plan_of(experiments={name: block})


@pytest.mark.parametrize(
    ("block", "message"),
    [
        ({"withheld": {"baseline": {"to_mps": 1}}}, "'baseline' is the name of the whole corpus"),
        ({"withheld": {"a/b": {"to_mps": 1}}}, "withheld.a/b"),
        ({"withheld": {"gap": {"from_mps": 2, "to_mps": 1}}}, "from_mps, 2, is above to_mps, 1"),
        ({"withheld": {"gap": {"speeds": ["fast"]}}}, "withheld.gap.speeds.0: .* not 'fast'"),
        ({"data_amount": {"shares": [25]}}, "data_amount.shares.0: .* less than 1, not 25"),
        ({"data_amount": {"seeds": [1, 1]}}, "data_amount.seeds: 1 is given twice"),
        ({"cohort": {"speeds_mps": []}}, "cohort.speeds_mps: List should have at least 1 item"),
        ({"cohort": {"women": 1, "men": 0}}, "cohort: a spread needs two people"),
        ({"cohort": {"woman": 3}}, "did you mean 'women'"),
    ],
)
def test_a_bad_block_is_refused(block, message):
    with pytest.raises(InputError, match=message):
        validate(Extras, block, source="config.yaml")
