"""A scenario: the task, the body and the objective of one prediction. See docs/scenarios.md."""

import math
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    NonNegativeFloat,
    field_serializer,
    field_validator,
    model_validator,
)

from gaitprior.edits import Exoskeleton, Load, MuscleChange, Shoe, Spring, side_of
from gaitprior.settings import S, Settings, read_yaml, validate

MAX_NODES = 500
SPEED_RANGE_MPS = (0.3, 7.0)
FREE_SPEED_RANGE_MPS = (0.2, 1.8)
# A YAML section whose lines are all commented out reads as None.
_MAY_BE_EMPTY = BeforeValidator(lambda given: {} if given is None else given)

EnergyModel = Literal["bhargava", "bhargava_swapped", "umberger", "houdijk", "lichtwark"]
OBJECTIVES = {
    "energy": {
        "prior": 3.0,
        "energy": 1.0,
        "recruitment": 5.0,
        "arm_torque": 1.0,
        "roughness": 2.0,
    },
    "effort": {"prior": 3.0, "effort": 1000.0, "arm_torque": 1.0, "roughness": 6.0},
}


class Weights(Settings):
    """Weights of cost terms, in place of the objective's own."""

    prior: NonNegativeFloat | None = None
    energy: NonNegativeFloat | None = None
    effort: NonNegativeFloat | None = None
    recruitment: NonNegativeFloat | None = None
    arm_torque: NonNegativeFloat | None = None
    roughness: NonNegativeFloat | None = None


class OwnCost(Settings):
    """A user's cost term: a function of a node, or a Python file with one of the term's name."""

    weight: NonNegativeFloat = 1.0
    file: Path | None = None
    function: Callable[..., Any] | None = None

    @field_serializer("function", when_used="json")
    def _store_no_code(self, _: Any) -> None:
        return None


class _WithDicts(Settings):
    def __hash__(self) -> int:  # pydantic's own would fail on a dict
        return hash(tuple(frozenset(v.items()) if isinstance(v, dict) else v for _, v in self))


class Body(_WithDicts):
    strength: float = Field(2.0, gt=0, le=10)  # times each muscle's maximal force in the model
    muscle_mass: float = Field(2.0, gt=0, le=10)  # the same for its mass, which sets only its heat
    max_activation: float = Field(1.0, ge=0.1, le=5)
    tendon_strain: float = Field(0.15, ge=0.01, le=0.2)  # at the maximal force, `strength` included
    # The prior does not see these two joints. Left loose, they drift to their end stops.
    subtalar_stiffness_nm_per_rad: float = Field(25.0, ge=0, le=1000)
    toe_stiffness_nm_per_rad: float = Field(20.0, ge=0, le=1000)
    muscles: Annotated[dict[str, MuscleChange], _MAY_BE_EMPTY] = Field({})  # by muscle or group
    loads: Annotated[dict[str, Load], _MAY_BE_EMPTY] = Field({})  # by segment
    springs: Annotated[dict[str, Spring], _MAY_BE_EMPTY] = Field({})  # by coordinate
    exoskeletons: Annotated[dict[str, Exoskeleton], _MAY_BE_EMPTY] = Field({})


class Shoes(Settings):
    both: Shoe = Shoe()
    right: Shoe | None = None
    left: Shoe | None = None

    def worn(self, side: str) -> list[Shoe]:
        return [self.both, (self.right if side == "r" else self.left) or Shoe()]


class Contact(Settings):
    stiffness_n_per_m15: float = Field(150_000.0, ge=1e3, le=1e8)
    damping_s_per_m: float = Field(1.5, ge=0, le=20)
    smoothing_m: float = Field(0.005, ge=1e-5, le=0.05)
    slip_transition_mps: float = Field(0.5, ge=0.01, le=5)
    toe_reach: float = Field(0.85, ge=0, le=2)  # times the toe spheres' distance from their joint
    heel_drop_m: float = Field(0.008, ge=-0.05, le=0.05)  # how much thicker the sole is at the heel
    shoes: Shoes = Shoes()


class Solver(Settings):
    nodes: int | None = Field(None, ge=10, le=MAX_NODES)  # None leaves it to `Scenario.nodes`
    tolerance: float = Field(1e-2, gt=0, le=1)
    constraint_tolerance: float = Field(1e-4, gt=0, le=1e-2)
    barrier: float = Field(2e-4, ge=1e-8, le=1e-2)
    max_iterations: int = Field(300, ge=1, le=1_000_000)
    full_cycle: bool = False  # even if nothing tells the sides apart


class Scenario(_WithDicts):
    speed: float | Literal["free"] = 1.3
    slope_percent: float = Field(0.0, ge=-40, le=40)  # rise over run; uphill is positive
    gait: Literal["auto", "walk", "run"] = "auto"  # of the start; it does not bind the solution
    objective: Literal["energy", "effort"] = "energy"
    energy_model: EnergyModel = "bhargava"
    weights: Weights = Weights()
    costs: Annotated[dict[str, OwnCost], _MAY_BE_EMPTY] = Field({})
    model: Path | None = None  # None is the shipped one
    prior: Path | None = None
    body: Body = Body()
    contact: Contact = Contact()
    start: Annotated[Literal["shipped", "generic"] | Path, Field(union_mode="left_to_right")] = (
        "shipped"
    )
    seed: int = Field(0, ge=0)
    solver: Solver = Solver()

    @field_validator("speed", mode="before")
    @classmethod
    def _check_speed(cls, given: Any) -> float | str:
        text = str(given).strip().lower()
        if text == "free":
            return text
        low, high = SPEED_RANGE_MPS
        try:
            if low <= (speed_mps := float(text.replace(",", "."))) <= high:
                return speed_mps
        except ValueError:
            pass
        raise ValueError(f"expected {low:g} to {high:g} (m/s) or 'free', not {given!r:.60}")

    @field_validator("gait", "objective", "energy_model", mode="before")
    @classmethod
    def _ignore_case(cls, given: Any) -> Any:
        return given.strip().lower() if isinstance(given, str) else given

    @field_validator("start", mode="before")
    @classmethod
    def _check_start(cls, given: Any) -> Any:
        if not isinstance(given, str | Path):
            raise ValueError(f"expected 'shipped', 'generic' or a file's path, not {given!r:.60}")
        return str(given).lower() if str(given).lower() in ("shipped", "generic") else given

    @field_validator("costs", mode="before")
    @classmethod
    def _name_functions(cls, given: Any) -> Any:
        """In Python, `{function: weight}` stands for a term of that function's name."""
        if not isinstance(given, dict):
            return given
        costs = {}
        for key, value in given.items():
            name = getattr(key, "__name__", key)
            if not isinstance(name, str) or not name.isidentifier():
                raise ValueError(f"a term needs the name of a function, not {name!r:.60}")
            if name in Weights.model_fields:
                raise ValueError(f"{name!r} is a built-in term, whose weight is under 'weights'")
            costs[name] = {"function": key, "weight": value} if callable(key) else value
        return costs

    @model_validator(mode="after")
    def _check_weights(self) -> Self:
        if not any(self.cost_weights.values()):
            raise ValueError("weights: all are zero, so there is nothing to minimise")
        return self

    @property
    def nodes(self) -> int:
        """The nodes in half a cycle. Unless given, a fast gait's sharper landing gets more."""
        return self.solver.nodes or (35 if self.is_fast else 25)

    @property
    def full_cycle(self) -> bool:
        """Whether both halves are solved, as they must be when an edit names one side."""
        body, shoes = self.body, self.contact.shoes
        names = *body.muscles, *body.loads, *body.springs, *body.exoskeletons
        return any((self.solver.full_cycle, shoes.right, shoes.left, *map(side_of, names)))

    @property
    def slope_rad(self) -> float:
        return math.atan(self.slope_percent / 100)

    @property
    def is_fast(self) -> bool:
        return self.speed_range_mps[1] >= 2

    @property
    def speed_range_mps(self) -> tuple[float, float]:
        return FREE_SPEED_RANGE_MPS if self.speed == "free" else (self.speed, self.speed)

    @property
    def cost_weights(self) -> dict[str, float]:
        given = self.weights.model_dump(exclude_none=True)
        given |= {name: cost.weight for name, cost in self.costs.items()}
        return dict.fromkeys(Weights.model_fields, 0.0) | OBJECTIVES[self.objective] | given

    @property
    def files(self) -> tuple[Path, ...]:
        """The files and folders that it names."""
        named = self.model, self.prior, self.start, *(cost.file for cost in self.costs.values())
        return tuple(path for path in named if isinstance(path, Path))

    def without_code(self) -> Self:
        """A copy whose own cost terms have a name and a weight, and nothing to run."""
        costs = {name: OwnCost(weight=cost.weight) for name, cost in self.costs.items()}
        return self.model_copy(update={"costs": costs})

    def with_weights(self, weights: Mapping[str, float]) -> Self:
        """A copy that states these weights, of built-in terms and the user's alike."""
        return self.replace(
            weights={name: w for name, w in weights.items() if name not in self.costs},
            costs={name: {"weight": w} for name, w in weights.items() if name in self.costs},
        )

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a YAML scenario. The paths in it are relative to its folder."""
        path = Path(path)
        scenario = validate(cls, read_yaml(path), source=path)
        costs = {name: _within(path.parent, cost) for name, cost in scenario.costs.items()}
        return _within(path.parent, scenario).model_copy(update={"costs": costs})

    def replace(self, **changes: Any) -> Self:
        """A validated copy. A dict changes only the keys that it names, at any depth."""
        return validate(type(self), merge(self.model_dump(), changes), source="")


# Every stored format holds its scenario as this, so that no result can name code to run.
StoredScenario = Annotated[Scenario, AfterValidator(Scenario.without_code)]


def _within(folder: Path, settings: S) -> S:
    paths = {
        # Path.expanduser raises for a name such as ~model.json.
        key: folder / os.path.expanduser(value)  # noqa: PTH111
        for key, value in settings
        if isinstance(value, Path)
    }
    return settings.model_copy(update=paths)


def merge(settings: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """A section of `changes` replaces only the keys that it names."""
    merged = dict(settings)
    for key, value in changes.items():
        both_sections = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = merge(merged[key], value) if both_sections else value
    return merged
