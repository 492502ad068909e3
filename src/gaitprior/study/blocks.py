"""The config's `sweep` block with its chains of warm starts, and its `extras` block."""

from collections.abc import Hashable
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, Field, PlainValidator, model_validator

from gaitprior.base.grids import outwards
from gaitprior.base.settings import Settings, unknown, validate
from gaitprior.scenario import SPEED_RANGE_MPS, Scenario

SpeedOrFree = float | Literal["free"]
T = TypeVar("T", bound=Hashable)


def _as_in_a_scenario(speed: object) -> SpeedOrFree:
    return validate(Scenario, {"speed": speed}, source="").speed


def _each_once(values: list[T]) -> list[T]:
    for number, value in enumerate(values):
        if value in values[:number]:
            raise ValueError(f"{value!r} is given twice")
    return values


Distinct = Annotated[list[T], Field(min_length=1), AfterValidator(_each_once)]
Speeds = Distinct[Annotated[SpeedOrFree, PlainValidator(_as_in_a_scenario)]]
# The name of the method's own prior and body, beside those of the reduced corpora and the cohort.
BASELINE = "baseline"


Speed = Annotated[float, Field(ge=SPEED_RANGE_MPS[0], le=SPEED_RANGE_MPS[1])]
Share = Annotated[float, Field(gt=0, lt=1)]
Seed = Annotated[int, Field(ge=0)]


class Chain(Settings):
    """The speeds of one gait, and the one among them that starts from the generic guess."""

    speeds_mps: Speeds
    cold_mps: float

    @model_validator(mode="after")
    def _check_cold_speed(self) -> Self:
        if self.cold_mps not in self.speeds_mps:
            raise ValueError(f"cold_mps: {self.cold_mps:g} is not one of speeds_mps")
        return self


class Transition(Settings):
    """Speeds that some methods solve both as a walk and as a run."""

    methods: Distinct[str]
    speeds_mps: Speeds


class Sweep(Settings):
    """A chain for each method, seed and gait. A gait that is left out has none."""

    methods: Distinct[str]
    # A seed of 0 perturbs nothing.
    seeds: Distinct[Annotated[int, Field(ge=0, strict=True)]] = Field([1, 2, 3])
    walk: Chain | None = None
    run: Chain | None = None
    transition: Transition | None = None
    skip: dict[str, Speeds] = Field({})  # by method

    @model_validator(mode="after")
    def _check_chains(self) -> Self:
        if not self.chains:
            raise ValueError("expected a 'walk' block, a 'run' block or both")
        if self.transition and not (self.walk and self.run):
            raise ValueError("transition: needs both a 'walk' block and a 'run' block")
        for place, part in ("run", self.run), ("transition", self.transition):
            if part and "free" in part.speeds_mps:
                raise ValueError(f"{place}.speeds_mps: only the walk has a free speed")
        return self

    @model_validator(mode="after")
    def _check_exceptions(self) -> Self:
        in_transition = self.transition.methods if self.transition else []
        for place, methods in ("transition.methods", in_transition), ("skip", self.skip):
            for method in methods:
                if method not in self.methods:
                    raise ValueError(f"{place}: {unknown('swept method', method, self.methods)}")
        for method, speeds in self.skip.items():
            for speed in speeds:
                if any(speed == chain.cold_mps for chain in self.chains.values()):
                    raise ValueError(f"skip.{method}: a chain starts at {speed}")
                if all(speed not in self._grid(method, gait) for gait in self.chains):
                    raise ValueError(f"skip.{method}: {speed} is not one of its speeds")
        return self

    @property
    def chains(self) -> dict[str, Chain]:
        return {gait: chain for gait, chain in (("walk", self.walk), ("run", self.run)) if chain}

    def parents(self, method: str, gait: str) -> dict[SpeedOrFree, float | None]:
        """Each speed of a chain, and the one that it starts from. Parents come first."""
        cold_mps = self.chains[gait].cold_mps
        speeds = self._grid(method, gait).difference(self.skip.get(method, ()))
        fixed = sorted(speed for speed in speeds if speed != "free")
        parents: dict[SpeedOrFree, float | None] = {}
        parents.update(outwards(fixed, cold_mps).items())
        if "free" in speeds:
            parents["free"] = cold_mps
        return parents

    def _grid(self, method: str, gait: str) -> set[SpeedOrFree]:
        both = self.transition
        extra = both.speeds_mps if both and method in both.methods else []
        return {*self.chains[gait].speeds_mps, *extra}


class Gap(Settings):
    """A corpus without the recordings between two speeds, ends included."""

    from_mps: float = Field(0, ge=0)
    to_mps: float = Field(100, gt=0)
    gait: Literal["walk", "run"] | None = None  # None withholds both

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.from_mps > self.to_mps:
            raise ValueError(f"from_mps, {self.from_mps:g}, is above to_mps, {self.to_mps:g}")
        return self


class Withheld(Gap):
    speeds: Speeds = Field([1.2, 3.0, "free"])  # that it predicts


class DataAmount(Settings):
    """Corpora of a share of the training people. Each seed draws one of each share."""

    shares: Distinct[Share] = Field([0.1, 0.25, 0.5])
    seeds: Distinct[Seed] = Field([0, 1])
    speeds_mps: Distinct[Speed] = Field([1.2, 3.5])


class Cohort(Settings):
    women: int = Field(4, ge=0, le=500)
    men: int = Field(4, ge=0, le=500)
    seed: Seed = 0
    speeds_mps: Distinct[Speed] = Field([1.2, 3.5])

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        if self.women + self.men < 2:
            raise ValueError("a spread needs two people or more")
        return self


class Extras(Settings):
    method: str = "improved"
    withheld: dict[Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]*$")], Withheld] = Field(
        {
            "no_usual_walking": Withheld(from_mps=1.1, to_mps=1.4),
            "no_middle_running": Withheld(from_mps=2.5, to_mps=3.6),
            "only_slow_walking": Withheld(gait="walk", from_mps=1.1, speeds=["free"]),
            "only_fast_walking": Withheld(gait="walk", to_mps=1.4, speeds=["free"]),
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

    @property
    def experiments(self) -> dict[str, tuple[str, dict[str, Any]]]:
        """The module and the options of each experiment that this block stands for."""
        return {
            "withheld": ("less_data", {"gaps": self.withheld}),
            "data_amount": ("less_data", {"draws": self.data_amount}),
            "cohort": ("cohort", dict(self.cohort)),
            "children": ("children", {}),
            "models": ("models", {}),
        }
