"""What tells the gaits of a library apart."""

from typing import Any, NamedTuple, Self

from gaitprior.ocp.solution import Solution


class Condition(NamedTuple):
    speed_mps: float
    trunk_kg: float = 0.0  # added to the body
    shank_kg: float = 0.0  # added to each

    @classmethod
    def of(cls, solution: Solution) -> Self:
        added_kg = {load.segment: load.mass_kg for load in solution.body.loads}
        speed_mps = round(solution.speed_mps, 6)
        return cls(speed_mps, added_kg.get("torso", 0.0), added_kg.get("tibia_r", 0.0))

    @property
    def changes(self) -> dict[str, Any]:
        """To a scenario."""
        added_kg = {"torso": self.trunk_kg, "tibia": self.shank_kg}
        loads = {segment: {"mass_kg": kg} for segment, kg in added_kg.items() if kg}
        return {"speed": self.speed_mps, "body": {"loads": loads}}
