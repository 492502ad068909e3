"""The config's `extras` block. See docs/extras.md."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from gaitprior.base.settings import Settings
from gaitprior.scenario import SPEED_RANGE_MPS, Scenario

# The name of the method's own prior and body, beside those of the reduced corpora and the cohort.
BASELINE = "baseline"


def _no_repeats(values: tuple[Any, ...]) -> tuple[Any, ...]:
    if not values:
        raise ValueError("expected one value or more")
    for number, value in enumerate(values):
        if value in values[:number]:
            raise ValueError(f"{value!r} is given twice")
    return values


def _as_in_a_scenario(speed: Any) -> float | str:
    return Scenario().replace(speed=speed).speed


Distinct = AfterValidator(_no_repeats)
Speed = Annotated[float, Field(ge=SPEED_RANGE_MPS[0], le=SPEED_RANGE_MPS[1])]
SpeedOrFree = Annotated[float | Literal["free"], BeforeValidator(_as_in_a_scenario)]
Share = Annotated[float, Field(gt=0, lt=1)]
Seed = Annotated[int, Field(ge=0)]


class Gap(Settings):
    """A corpus without the recordings between two speeds, ends included, and what it predicts."""

    from_mps: float = Field(0, ge=0)
    to_mps: float = Field(100, gt=0)
    gait: Literal["walk", "run"] | None = None  # None withholds both
    speeds: Annotated[tuple[SpeedOrFree, ...], Distinct] = (1.2, 3.0, "free")

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.from_mps > self.to_mps:
            raise ValueError(f"from_mps, {self.from_mps:g}, is above to_mps, {self.to_mps:g}")
        return self


class DataAmount(Settings):
    """Corpora of a share of the training people. Each seed draws one of each share."""

    shares: Annotated[tuple[Share, ...], Distinct] = (0.1, 0.25, 0.5)
    seeds: Annotated[tuple[Seed, ...], Distinct] = (0, 1)
    speeds_mps: Annotated[tuple[Speed, ...], Distinct] = (1.2, 3.5)


class Cohort(Settings):
    women: int = Field(4, ge=0, le=500)
    men: int = Field(4, ge=0, le=500)
    seed: Seed = 0
    speeds_mps: Annotated[tuple[Speed, ...], Distinct] = (1.2, 3.5)

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        if self.women + self.men < 2:
            raise ValueError("a spread needs two people or more")
        return self


class Extras(Settings):
    method: str = "improved"
    withheld: dict[Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]*$")], Gap] = Field(
        {
            "no_usual_walking": Gap(from_mps=1.1, to_mps=1.4),
            "no_middle_running": Gap(from_mps=2.5, to_mps=3.6),
            "only_slow_walking": Gap(gait="walk", from_mps=1.1, speeds=("free",)),
            "only_fast_walking": Gap(gait="walk", to_mps=1.4, speeds=("free",)),
        },
        min_length=1,
    )
    data_amount: DataAmount = DataAmount()
    cohort: Cohort = Cohort()

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        if BASELINE in self.withheld:
            raise ValueError(f"withheld: {BASELINE!r} is the name of the whole corpus")
        return self
