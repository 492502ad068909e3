"""The library's statement of what the benchmark covers, against the benchmark itself."""

from pathlib import Path

from gaitprior.analysis.coverage import COVERED, aspects, outside_benchmark
from gaitprior.scenario import Scenario
from gaitprior.study.experiments.what_if.benchmark import Benchmark

BENCHMARK = Benchmark.load(Path(__file__).parents[3] / "config/what_if.yaml")
SCENARIOS = [Scenario().replace(**c.changes) for case in BENCHMARK.cases() for c in case.conditions]


def gait_of(scenario):
    return "run" if scenario.speed != "free" and scenario.is_fast else "walk"


def test_the_stated_range_is_exactly_the_benchmarks():
    found = {"walk": {}, "run": {}}
    for scenario in SCENARIOS:
        for aspect in aspects(scenario):
            values = found[gait_of(scenario)].setdefault(aspect.key, [])
            # A device is set against none.
            none = 0 if aspect.key.startswith(("spring/", "exoskeleton/")) else aspect.neutral
            values += [value for value in (aspect.value, none) if value is not None]
    ranges = {
        gait: {key: (min(values), max(values)) if values else None for key, values in own.items()}
        for gait, own in found.items()
    }
    assert ranges == COVERED


def test_no_condition_of_the_benchmark_is_outside_it(shipped_walk):
    assert {outside_benchmark(s, shipped_walk.model, gait_of(s)) for s in SCENARIOS} == {None}
