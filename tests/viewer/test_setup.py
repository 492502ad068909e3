from dataclasses import replace
from pathlib import Path

import pytest

from gaitprior import Scenario
from gaitprior.analysis.words import heading, part_in_words
from gaitprior.viewer.gear import gear
from gaitprior.viewer.setup import edits_of, settings_of

EXAMPLES = sorted(Path(__file__).parents[2].glob("examples/*.yaml"))


def told(gait):
    return edits_of(gait) | settings_of(gait)


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_every_example_is_told_apart_from_the_default(path, shipped_walk):
    def solved_with(scenario):
        record = shipped_walk.record.model_copy(update={"weights": scenario.cost_weights})
        return replace(shipped_walk, scenario=scenario, record=record)

    example = solved_with(Scenario.load(path))
    assert told(example) != told(solved_with(Scenario()))
    body = example.scenario.body
    assert bool(list(gear(example.body))) == bool(body.loads or body.wears_devices)
    assert str(path.parent) not in str(told(example))


def test_each_device_has_its_kind_and_side(shipped_walk):
    body = {
        "springs": {"ankle_angle_l": {"stiffness_nm_per_rad": 100}},
        "exoskeletons": {"hip_flexion_r": {"max_nm": 20}},
        "joints": {"knee_angle_r": {"min_deg": -40, "max_deg": -5}},
    }
    drawn = list(gear(Scenario().replace(body=body).edited(shipped_walk.model)))
    assert [(g.name, g.hulls[0][0].segment, g.hulls[0][0].centre_m[2] > 0) for g in drawn] == [
        ("Spring at the left ankle", "talus_l", False),
        ("Motor at the right hip flexion", "femur_r", True),
        ("Brace at the right knee", "tibia_r", True),
    ]


def test_names_become_words(shipped_walk):
    assert part_in_words("glmed2_r") == "right gluteus medius, part 2"
    assert part_in_words("novel_thing_l") == "left novel thing"
    assert heading("knee_moment_nm_per_kg") == "Knee moment (N·m/kg)"
    words = {part_in_words(muscle.name) for muscle in shipped_walk.model.muscles}
    assert len(words) == len(shipped_walk.model.muscles)
