import pytest

from gaitprior.base.errors import InputError
from gaitprior.base.settings import validate
from gaitprior.scenario import Scenario
from gaitprior.study.extra_solves import ExtraSolves
from gaitprior.study.extras import Extras


def test_each_variant_is_solved_cold_beside_a_shared_baseline():
    extras = Extras(
        withheld={"gap": {"from_mps": 1, "to_mps": 2, "speeds": [1, "Free"]}},
        data_amount={"shares": [0.5], "seeds": [7], "speeds_mps": [1]},
        cohort={"women": 2, "men": 0, "speeds_mps": [3]},
    )
    solves = ExtraSolves(extras, Scenario(objective="effort"))
    assert solves.of_experiment == {
        "withheld": [
            "baseline/speed=1.0",
            "baseline/speed=free",
            "gap/speed=1.0",
            "gap/speed=free",
        ],
        "data_amount": ["baseline/speed=1.0", "share=0.5+seed=7/speed=1.0"],
        "cohort": ["baseline/speed=3.0", "woman-1/speed=3.0", "woman-2/speed=3.0"],
    }
    assert list(solves.reductions) == ["gap", "share=0.5+seed=7"]
    assert solves.scenarios["gap/speed=free"] == Scenario(
        speed="free", objective="effort", start="generic"
    )


@pytest.mark.parametrize(
    ("block", "message"),
    [
        ({"withheld": {"baseline": {"to_mps": 1}}}, "'baseline' is the name of the whole corpus"),
        ({"withheld": {"a/b": {"to_mps": 1}}}, "withheld.a/b"),
        ({"withheld": {"gap": {"from_mps": 2, "to_mps": 1}}}, "from_mps, 2, is above to_mps, 1"),
        ({"withheld": {"gap": {"speeds": ["fast"]}}}, "withheld.gap.speeds.0: .* not 'fast'"),
        ({"data_amount": {"shares": [25]}}, "data_amount.shares.0: .* less than 1, not 25"),
        ({"data_amount": {"seeds": [1, 1]}}, "data_amount.seeds: 1 is given twice"),
        ({"cohort": {"speeds_mps": []}}, "cohort.speeds_mps: expected one value or more"),
        ({"cohort": {"women": 1, "men": 0}}, "cohort: a spread needs two people"),
        ({"cohort": {"woman": 3}}, "did you mean 'women'"),
    ],
)
def test_a_bad_block_is_refused(block, message):
    with pytest.raises(InputError, match=message):
        validate(Extras, block, source="config.yaml")
