"""The methods that are compared, and the options of the block."""

from itertools import product
from typing import Any, NamedTuple

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from gaitprior.api.scale_model import Size
from gaitprior.base.settings import Settings
from gaitprior.control.condition import Condition
from gaitprior.control.terrain import Course
from gaitprior.study.blocks import Distinct, Seed, Speed


class Method(NamedTuple):
    label: str
    start: str  # where the first centres come from
    drive: str
    learns: bool


METHODS = {
    "full": Method("fields from the GAN, PPO", "gan", "fields", True),
    "random_start": Method("random fields, PPO", "random", "fields", True),
    "nearest_start": Method("nearest gait's fields, PPO", "nearest", "fields", True),
    "fixed_fields": Method("fields from the GAN, fixed", "gan", "fields", False),
    "ik_pd": Method("inverse kinematics and PD", "nearest", "joints", False),
    "joint_ppo": Method("PPO on joint targets", "nearest", "joints", True),
}
SHIPPED_POLICY = "shipped"
SPEED_TOLERANCE_MPS = 0.15


class Test(Settings):
    trials: PositiveInt  # on each course
    seconds: PositiveFloat


def _course(roughness_m: float, payload_percent: float) -> Course:
    return Course(roughness_m=roughness_m, slope_percent=5, payload_percent=payload_percent)


class Options(Settings):
    # The library is solved for every combination of these three.
    speeds_mps: Distinct[Speed] = Field([0.8, 1.1, 1.4, 1.7])
    trunk_kg: Distinct[NonNegativeFloat] = Field([0, 20])
    shank_kg: Distinct[NonNegativeFloat] = Field([0, 3])
    library_size: PositiveInt = 1000
    gan_steps: PositiveInt = 1500

    seeds: Distinct[Seed] = Field([1, 2, 3])
    steps: PositiveInt = 150_000  # of each training in the comparison
    shipped_steps: PositiveInt = 1_500_000
    hardest: Course = Course(roughness_m=0.07, slope_percent=10, payload_percent=100)
    reward: float = 0.35  # the mean for a step that a body earns once it walks, and at times falls

    courses: Distinct[Course] = Field(
        [
            Course(),
            *(_course(roughness_m, 0) for roughness_m in (0.03, 0.06, 0.1)),
            *(_course(0.03, payload_percent) for payload_percent in (20, 50, 100, 200)),
        ]
    )
    test: Test = Test(trials=10, seconds=10)
    shipped_test: Test = Test(trials=100, seconds=20)

    # Gaits that the shipped policy is trained and tried on, besides the shipped ones
    other_gaits: dict[str, dict[str, Any]] = Field({})
    other_sizes: dict[str, Size] = Field({})
    usual_courses: Distinct[Course] = Field([Course(), _course(0.03, 20)])
    gaits_test: Test = Test(trials=10, seconds=10)

    @property
    def conditions(self) -> list[Condition]:
        return [Condition(*own) for own in product(self.speeds_mps, self.trunk_kg, self.shank_kg)]
