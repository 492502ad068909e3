"""The solves that a config asks for, each under a readable name."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple, Self

from gaitprior.scenario import Scenario
from gaitprior.study.config import Experiment, Gaits, Study, overrides
from gaitprior.study.dotted import flatten, nest
from gaitprior.study.sweep import SpeedOrFree, Sweep

_LONGEST_NAME = 190  # with its suffixes, a file's name must stay within 255 bytes


class Role(NamedTuple):
    """What a solve stands for in an experiment. It may be shared with another method's sweep."""

    method: str
    case: str = ""
    refined: bool = False

    def __str__(self) -> str:
        return f"{self.method}/{self.case}" + "/refined" * self.refined

    @classmethod
    def parse(cls, text: str) -> Self:
        method, case, *refined = text.split("/")
        return cls(method, case, bool(refined))


class Solves:
    """A name is `method/speed=1.2+objective=effort`: the speed, and what differs from the method.

    That of a warm start ends with its parent's speed, as in `+from=1.4`. Equal solves have equal
    names, so those that want the same gait share one job. A name has no comma, as Snakemake
    would split it there on the way to a cluster's job.
    """

    def __init__(self, study: Study) -> None:
        self._study = study
        self.scenarios: dict[str, Scenario] = {}
        self._parents: dict[str, str] = {}
        self._children: dict[str, list[str]] = defaultdict(list)
        self.of_sweep = self._sweep(study.sweep) if study.sweep else []
        rows = {name: list(self._expand(e)) for name, e in study.experiments.items()}
        self.of_experiment = {name: [solve for solve, _ in own] for name, own in rows.items()}
        self.roles = {name: [role for _, role in own] for name, own in rows.items()}
        self.of_headline = self._at_speeds(study.headline, shared=self.of_sweep)
        self.of_assets = self._at_speeds(study.assets, shared=[])
        tested = [solve for name in study.main_experiments for solve in self.of_experiment[name]]
        self.of_default_target = list(dict.fromkeys(self.of_headline + self.of_sweep + tested))

    def ancestors(self, solve: str) -> list[str]:
        """From its parent back to its chain's cold start."""
        parent = self._parents.get(solve)
        return [parent, *self.ancestors(parent)] if parent else []

    def generations(self, solve: str) -> int:
        """The length of the longest chain that starts with this solve."""
        return 1 + max(map(self.generations, self._children[solve]), default=0)

    def _sweep(self, sweep: Sweep) -> list[str]:
        solves: list[str] = []
        for method, seed, gait in product(sweep.methods, sweep.seeds, sweep.chains):
            chain: dict[SpeedOrFree, str] = {}
            for speed, parent in sweep.parents(method, gait).items():
                change = {"speed": speed, "gait": gait, "seed": seed}
                scenario = self._scenario(method, change)
                chain[speed] = self._add(method, scenario, f"+from={parent}" if parent else "")
                if parent:
                    self._link(chain[parent], chain[speed])
            solves += [chain[speed] for speed in sorted(chain, key=lambda v: (v == "free", v))]
        return solves

    def _expand(self, experiment: Experiment) -> Iterator[tuple[str, Role]]:
        axes = [[nest(key, value) for value in values] for key, values in experiment.vary.items()]
        swept = defaultdict(list)
        for solve in self.of_sweep if experiment.reuse_sweep else ():
            swept[self._task(method_of(solve), self.scenarios[solve])].append(solve)
        cases = experiment.cases or {"": Scenario()}
        for method, case in product(experiment.methods, cases):
            common = overrides(experiment.scenario), overrides(cases[case])
            for number, changes in enumerate(product(*axes)):
                scenario = self._scenario(method, *common, *changes)
                shared = swept[self._task(method, scenario)]
                solve = shared[0] if len(shared) == 1 else self._add(method, scenario)
                yield solve, Role(method, case)
                if experiment.finer_nodes and number == 0:
                    yield self._refine(solve, experiment.finer_nodes), Role(method, case, True)

    def _task(self, method: str, scenario: Scenario) -> tuple[str, str]:
        """What a solve minimises, and its seed, whichever chain it is in."""
        return self._study.prior_name(method), scenario.model_dump_json(exclude={"gait"})

    def _refine(self, solve: str, nodes: int) -> str:
        name = f"{solve}+refined={nodes}"
        self.scenarios[name] = self.scenarios[solve].replace(solver={"nodes": nodes})
        self._link(solve, name)
        return name

    def _link(self, parent: str, child: str) -> None:
        self._parents[child] = parent
        self._children[parent].append(child)

    def _at_speeds(self, gaits: Gaits | None, *, shared: list[str]) -> list[str]:
        return [self._at(gaits.method, v, shared) for v in gaits.speeds_mps] if gaits else []

    def _at(self, method: str, speed_mps: float, shared: list[str]) -> str:
        """The first shared solve at this speed, unless they differ in gait. Or else a cold one."""
        own = [s for s in shared if method_of(s) == method and self.scenarios[s].speed == speed_mps]
        one_gait = len({self.scenarios[solve].gait for solve in own}) == 1
        cold = self._scenario(method, {"speed": speed_mps})
        return own[0] if one_gait else self._add(method, cold)

    def _scenario(self, method: str, *changes: dict[str, Any]) -> Scenario:
        scenario = self._study.methods[method].scenario.replace(start="generic")
        for change in changes:
            scenario = scenario.replace(**change)
        return scenario

    def _add(self, method: str, scenario: Scenario, suffix: str = "") -> str:
        base = self._scenario(method)
        usual, own = (flatten(each.model_dump(mode="json")) for each in (base, scenario))
        differing = [key for key in own if key == "speed" or own[key] != usual.get(key)]
        task = "+".join(f"{key}={own[key]}" for key in differing)
        if len(task) > _LONGEST_NAME or "/" in task:  # many edits, or a cost term's file
            task = f"speed={own['speed']}+edits={hashlib.sha256(task.encode()).hexdigest()[:12]}"
        name = f"{method}/{task}{suffix}"
        self.scenarios[name] = scenario
        return name


def method_of(solve: str) -> str:
    return solve.partition("/")[0]
