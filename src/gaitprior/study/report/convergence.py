"""How each solve of a run went, and which of them the player holds."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from gaitprior.ocp.solution import Record, Solution


@dataclass(frozen=True)
class Solve:
    """What is kept of a solution, since thousands of whole ones would not fit in memory."""

    name: str  # METHOD/TASK
    path: Path
    seed: int
    converged: bool
    record: Record
    is_reconstruction: bool = False

    @classmethod
    def read(cls, name: str, path: Path) -> Self:
        solution = Solution.load(path)
        tracked = bool(solution.tracking)
        seed = solution.scenario.seed
        return cls(name, path, seed, solution.converged, solution.record, tracked)

    @property
    def method(self) -> str:
        return self.name.partition("/")[0] + (", from markers" if self.is_reconstruction else "")

    @property
    def task(self) -> str:
        return self.name.partition("/")[2]

    @property
    def label(self) -> str:
        return f"{self.method}/{self.task}"

    @property
    def iterations(self) -> int:
        return sum(stage.iterations for stage in self.record.stages)


def by_method(solves: Iterable[Solve]) -> dict[str, list[Solve]]:
    groups: dict[str, list[Solve]] = {}
    for solve in solves:
        groups.setdefault(solve.method, []).append(solve)
    return groups


class Playlist(Mapping[str, Solution]):
    """At most `limit` solutions, each read when it is asked for.

    The first two, which the player opens with, are always kept. Then the lowest seeds are, so
    that every method and speed stays in.
    """

    def __init__(self, solves: Sequence[Solve], limit: int) -> None:
        wanted = [*solves[:2], *sorted(solves[2:], key=lambda solve: solve.seed)]
        kept = {solve.path for solve in wanted[:limit]}
        self._paths = {solve.label: solve.path for solve in solves if solve.path in kept}

    def __getitem__(self, label: str) -> Solution:
        solution = Solution.load(self._paths[label])
        # A report is handed on, and must not carry the recording that a reconstruction tracked.
        return replace(solution, nodes=solution.nodes.filter(regex="^(?!measured/)"))

    def __contains__(self, label: object) -> bool:
        return label in self._paths

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)
