from dataclasses import replace

import pytest

from gaitprior import Scenario, scale_model, summarise
from gaitprior.analysis.coverage import outside_benchmark
from gaitprior.cli.text import describe_gait

BY_SIGN = ", as such edits are checked only for their textbook sign"


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"speed": 0.6}, "a speed of 0.6 m/s (it covers 1 to 1.48)"),
        ({"slope_percent": 15}, "a slope of 15 % (it covers -15.84 to 10.51)"),
        (
            {"body": {"cuffs": {"ankle_angle": {"stiffness_nm_per_rad": 500}}}},
            "a soft cuff at the ankle",
        ),
        ({"cadence_spm": 100}, "an imposed cadence"),
        ({"contact": {"shoes": {"left": {"stiffness": 0.5}}}}, "softer or stiffer shoes"),
        ({"body": {"strength": 0.2}}, "a strength of 0.2 for the whole body"),
        ({"body": {"loads": {"femur_r": {"mass_kg": 2}}}}, "a load of 2 kg on the right thigh"),
        (
            {
                "body": {
                    "loads": {"torso": {"mass_kg": 50}},
                    "joints": {"knee_angle": {"max_deg": -9}},
                }
            },
            "a load of 50 kg on the trunk (it covers 0 to 38) and a limit on the knee",
        ),
        (
            {"body": {"exoskeletons": {"hip_flexion": {"max_nm": 30}}}},
            "an exoskeleton of 30 N·m at the hip flexion",
        ),
        (
            {"body": {"springs": {"knee_angle": {"stiffness_nm_per_rad": "free"}}}},
            "a spring at the knee",
        ),
        (
            {"body": {"muscles": {"dorsiflexors_l": {"strength": 0}}}},
            f"a strength of 0 for the left dorsiflexors{BY_SIGN}",
        ),
        (
            {"step_width_m": 0.5, "body": {"muscles": {"hamstrings": {"fibre_length": 0.6}}}},
            "a step width of 0.5 m (it covers 0 to 0.414); "
            f"and a fibre length of 0.6 for the hamstrings{BY_SIGN}",
        ),
    ],
)
def test_one_sentence_names_what_is_outside(shipped_walk, changes, named):
    found = outside_benchmark(Scenario().replace(**changes), shipped_walk.model, "walk")
    assert found == f"Outside what the benchmark covers for a walk: {named}."


def test_covered_edits_and_those_that_change_nothing_are_not_named(shipped_walk):
    body = {
        "loads": {"torso": {"mass_kg": 10}, "femur": {}},
        "muscles": {"triceps_surae_r": {"strength": 0.5}, "hamstrings": {"fibre_length": 1}},
        "springs": {"knee_angle": {}},
        "exoskeletons": {"knee_angle": {}},
        "joints": {"hip_flexion": {}},
    }
    assert outside_benchmark(Scenario().replace(body=body), shipped_walk.model, "walk") is None


def test_each_gait_has_its_own_range(shipped_walk):
    steep = Scenario(speed=3, slope_percent=15)
    assert outside_benchmark(steep, shipped_walk.model, "run") is None
    assert "a slope of 15 %" in outside_benchmark(steep, shipped_walk.model, "walk")


@pytest.mark.parametrize("size", [{"height_m": 1.25}, {"mass_kg": 100}])
def test_another_size_is_outside(size):
    assert "a body of " in outside_benchmark(Scenario(), scale_model(**size), "walk")


def test_it_is_in_the_summary_and_printed(shipped_walk):
    inside = summarise(shipped_walk)
    assert inside["outside_benchmark"] is None
    assert "Outside" not in describe_gait(inside)
    outside = summarise(replace(shipped_walk, scenario=Scenario(cadence_spm=100)))
    assert outside["outside_benchmark"].endswith("an imposed cadence.")
    assert outside["outside_benchmark"] in describe_gait(outside).splitlines()
