"""A scenario: the task, the body and the objective of one prediction. See docs/scenarios.md."""

import math
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Protocol, Self, runtime_checkable

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    InstanceOf,
    NonNegativeFloat,
    field_serializer,
    field_validator,
    model_validator,
)

from gaitprior.base.settings import MAY_BE_EMPTY, S, Settings, WithDicts, read_yaml, validate
from gaitprior.body.edited import EditedBody
from gaitprior.body.edits import Body, Contact, Shoes, side_of
from gaitprior.body.model import Model

MAX_NODES = 500
SPEED_RANGE_MPS = (0.3, 7.0)
FREE_SPEED_RANGE_MPS = (0.2, 1.8)
AN_OBJECT = Path("<an object given in Python>")  # what a file says of such a `model` or `start`

EnergyModel = Literal[
    "calibrated", "bhargava", "bhargava_swapped", "umberger", "houdijk", "lichtwark"
]
OBJECTIVES = {
    "comfort": {
        "prior": 3.0,
        "energy": 0.5,
        "fatigue": 40.0,
        "haste": 0.6,
        "tripping": 0.3,
        "arm_torque": 1.0,
        "roughness": 0.7,
    },
    "energy": {
        "prior": 3.0,
        "energy": 1.0,
        "recruitment": 5.0,
        "arm_torque": 1.0,
        "roughness": 2.0,
    },
    "effort": {"prior": 3.0, "effort": 1000.0, "arm_torque": 1.0, "roughness": 6.0},
}
# Healthy people keep their habits under a load or a device. Changed muscles may not allow that.
_USUAL_CURVATURE, CURVATURE_WITH_CHANGED_MUSCLES = 0.2, 0.08
# A user's term of any other name replaces a built-in one, so a new term breaks no program.
_RESERVED_TERMS = (
    *("prior", "energy", "effort", "recruitment", "arm_torque", "roughness"),
    *("anchored_prior", "anchored_rhythm"),
)
_WHAT_IF_WEIGHTS = ("hip_joint_force", "knee_joint_force", "ankle_joint_force")


class Weights(Settings):
    """Weights of cost terms, in place of the objective's own."""

    prior: NonNegativeFloat | None = None
    energy: NonNegativeFloat | None = None
    effort: NonNegativeFloat | None = None
    recruitment: NonNegativeFloat | None = None
    fatigue: NonNegativeFloat | None = None
    haste: NonNegativeFloat | None = None
    tripping: NonNegativeFloat | None = None
    arm_torque: NonNegativeFloat | None = None
    roughness: NonNegativeFloat | None = None
    hip_joint_force: NonNegativeFloat | None = None
    knee_joint_force: NonNegativeFloat | None = None
    ankle_joint_force: NonNegativeFloat | None = None


class Anchor(Settings):
    """How firmly the prior holds an edited body to the gait of the unedited one."""

    curvature: float | None = Field(None, ge=0.01, le=1)  # None leaves it to `Scenario.curvature`
    rhythm: float = Field(0.8, ge=0, le=100)  # against a change of cadence, times its weight


class OwnCost(Settings):
    """A user's cost term: a function of a node, or a Python file with one of the term's name."""

    weight: NonNegativeFloat = 1.0
    file: Path | None = None
    function: Callable[..., Any] | None = None

    @field_serializer("function", when_used="json")
    def _store_no_code(self, _: Any) -> None:
        return None


class Solver(Settings):
    nodes: int | None = Field(None, ge=10, le=MAX_NODES)  # None leaves it to `Scenario.nodes`
    tolerance: float = Field(1e-2, gt=0, le=1)
    constraint_tolerance: float = Field(1e-4, gt=0, le=1e-2)
    barrier: float = Field(2e-4, ge=1e-8, le=1e-2)
    max_iterations: int = Field(300, ge=1, le=1_000_000)
    full_cycle: bool = False  # even if nothing tells the sides apart


@runtime_checkable
class Solved(Protocol):
    """A `Solution`, whose own module needs this one."""

    nodes: Any
    record: Any


class Scenario(WithDicts):
    """The task, the body and the objective of one prediction.

    Attributes:
        speed: The mean forward speed in m/s, or "free" to let the objective choose a walk's.
        slope_percent: The rise over the run. Uphill is positive.
        cadence_spm: Steps a minute. By default, the objective chooses.
        step_width_m: The lateral distance between the ankles in stance. By default, the same.
        gait: Whether the shipped or generic start is a walk or a run. "auto" goes by the speed.
        objective: What is minimised beside the prior: "comfort", "energy" or "effort".
        energy_model: The model of the muscles' metabolic rate.
        weights: Weights of built-in cost terms, in place of the objective's own.
        anchor: How far the prior lets an edit move the gait.
        costs: Your own cost terms, as `{function: weight}` or `{name: {"file": ..., "weight":
            ...}}`.
        model: A `Model` or its file. By default, the shipped body.
        person: What `fit` returned, its file or its folder: the body, the gait and the speed that
            the other keys then change.
        prior: A prior's file. By default, the shipped one.
        body: Strength and tendons, and edits: muscles, joints, arms, loads and devices.
        contact: The ground's stiffness and damping, and the shoes.
        start: "shipped", "generic", or a `Solution`, its file or its folder.
        seed: Any but 0 perturbs the generic guess.
        solver: The mesh, the tolerances and the limit on iterations.
    """

    speed: float | Literal["free"] = 1.3
    slope_percent: float = Field(0.0, ge=-40, le=40)
    cadence_spm: float | None = Field(None, ge=40, le=400)
    step_width_m: float | None = Field(None, ge=0, le=0.8)  # as the measure of that name
    gait: Literal["auto", "walk", "run"] = "auto"
    objective: Literal["comfort", "energy", "effort"] = "comfort"
    energy_model: EnergyModel = "calibrated"
    weights: Weights = Weights()
    anchor: Anchor = Anchor()
    costs: Annotated[dict[str, OwnCost], MAY_BE_EMPTY] = Field({})
    model: InstanceOf[Model] | Path | None = None
    person: Annotated[Path | InstanceOf[Solved] | None, Field(union_mode="left_to_right")] = None
    prior: Path | None = None
    body: Body = Body()
    contact: Contact = Contact()
    start: Annotated[
        Literal["shipped", "generic"] | Path | InstanceOf[Solved], Field(union_mode="left_to_right")
    ] = "shipped"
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
        if isinstance(given, Solved):
            return given
        if not isinstance(given, str | Path):
            raise ValueError(f"expected 'shipped', 'generic' or a file's path, not {given!r:.60}")
        return str(given).lower() if str(given).lower() in ("shipped", "generic") else given

    @field_validator("model", mode="before")
    @classmethod
    def _check_model(cls, given: Any) -> Any:
        if not isinstance(given, Model | str | Path | None):
            raise ValueError(f"expected a model or its file's path, not {given!r:.60}")
        return given

    @field_serializer("model", "start", "person")
    def _store_no_object(self, given: Any) -> Any:
        return AN_OBJECT if isinstance(given, Model | Solved) else given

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
            if name in _RESERVED_TERMS:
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
        return self.solver.nodes or (40 if self.is_fast else 25)

    @property
    def full_cycle(self) -> bool:
        """Whether both halves are solved, as they must be when an edit names one side."""
        body, shoes = self.body, self.contact.shoes
        names = *body.muscles, *body.loads, *body.springs, *body.exoskeletons, *body.joints
        names += (*body.cuffs, *body.own_muscles)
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
        named = [self.model, self.prior, self.start, self.person]
        named += [cost.file for cost in self.costs.values()]
        return tuple(path for path in named if isinstance(path, Path) and path != AN_OBJECT)

    def unedited(self) -> Self:
        """The baseline of a what-if: this speed on the level, with nothing edited or imposed."""
        usual = Body(max_activation=max(self.body.max_activation, 1))
        edits = {key: getattr(usual, key) for key in Body.EDITS}
        replaced = {name: 0.0 for name in self.costs if name in Weights.model_fields}
        weights = self.weights.model_copy(update=dict.fromkeys(_WHAT_IF_WEIGHTS) | replaced)
        return self.model_copy(
            update={
                "slope_percent": 0.0,
                "cadence_spm": None,
                "step_width_m": None,
                "costs": {},
                "weights": weights,
                "body": self.body.model_copy(update=edits),
                "contact": self.contact.model_copy(update={"shoes": Shoes()}),
                "solver": self.solver.model_copy(update={"full_cycle": False}),
            }
        )

    @property
    def curvature(self) -> float:
        """The share of its curvature that an anchored prior keeps."""
        usual = CURVATURE_WITH_CHANGED_MUSCLES if self.body.muscles else _USUAL_CURVATURE
        return self.anchor.curvature or usual

    @property
    def is_anchored(self) -> bool:
        """Whether a solve anchors the prior at the gait of `unedited`."""
        if not self.cost_weights["prior"] or self.curvature == 1:
            return False
        unedited = self.unedited()
        return any(value != getattr(unedited, key) for key, value in self if key != "solver")

    def without_code(self) -> Self:
        """A copy whose own cost terms have a name and a weight, and nothing to run."""
        costs = {name: OwnCost(weight=cost.weight) for name, cost in self.costs.items()}
        return self.model_copy(update={"costs": costs})

    def edited(self, model: Model) -> EditedBody:
        """The body that this scenario makes of `model`."""
        return EditedBody.of(model, self.body, self.contact, self.slope_rad, self.energy_model)

    def with_weights(self, weights: Mapping[str, float]) -> Self:
        """A copy that states these weights, of built-in terms and the user's alike."""
        return self.replace(
            weights={name: w for name, w in weights.items() if name not in self.costs},
            costs={name: {"weight": w} for name, w in weights.items() if name in self.costs},
        )

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read and check a scenario.

        Args:
            path: A YAML file. The paths in it are relative to its folder.
        """
        path = Path(path)
        scenario = validate(cls, read_yaml(path), source=path)
        costs = {name: _within(path.parent, cost) for name, cost in scenario.costs.items()}
        return _within(path.parent, scenario).model_copy(update={"costs": costs})

    def replace(self, **changes: Any) -> Self:
        """Make a changed copy, and check it.

        Args:
            **changes: Any of a scenario's keys. A dict changes only the keys that it names, at any
                depth.
        """
        objects = {"model": self.model, "start": self.start, "person": self.person}
        settings = self.model_dump(exclude_unset=True) | objects  # a person fills in the unset
        return validate(type(self), merge(settings, changes), source="")


# What held in a stored scenario that is older than each of these keys.
_BEFORE_THE_KEY = {
    "anchor": {"curvature": 1.0},
    "body": {"joint_damping_nms_per_rad": 1.0, "fibre_damping_s": 0.002, "basal_w_per_kg": 1.0},
}


def _as_it_was(stored: Any) -> Any:
    return merge(_BEFORE_THE_KEY, stored) if isinstance(stored, dict) else stored


# Every stored format holds its scenario as this, with all its keys. No result can name code to run.
StoredScenario = Annotated[
    Scenario, BeforeValidator(_as_it_was), AfterValidator(Scenario.without_code)
]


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
