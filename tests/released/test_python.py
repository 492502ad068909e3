"""The Python names that the manual of 0.1.0 shows. Breaking one needs a line in CHANGELOG.md."""

import ast
import inspect
import json
from functools import reduce
from importlib import import_module
from pathlib import Path

import casadi as ca
import numpy as np
import pandas as pd
import pytest
import yaml

import gaitprior
from gaitprior import InputError, Scenario, Solution

HERE = Path(__file__).parent
STORED = HERE.parent / "stored"
CALLS = """
simulate(scenario, speed=_)
reconstruct(_, model=_, forces=_, standing=_, start_s=_, end_s=_, only=_, scenario=_)
reconstruct(markers=_, model=_)
train(_, _, start=_, hold_out=_, files=_)
compare(a, b, robust=_, out=_)
export(solution, folder)
summarise(solution)
gait_cycle(solution)
import_model(path)
scale_model(height_m=_, mass_kg=_)
scale_model(model, height_m=_, mass_kg=_)
inspect(path)
Scenario.load(path)
Scenario.replace(self, speed=_)
Solution.load(path)
Solution.save(self, path)
Reconstruction.load(path)
data.download:fetch_all(files, folder)
data.sources:load_sources(folder)
data.build:build_corpus(sheet, folder, settings)
data.corpus:Corpus.load(path)
data.settings:CorpusSettings()
data.settings:ReferenceSettings()
prior.density:Prior.load(path)
prior.density:Prior.save(self, path)
prior.settings:PriorSettings()
prior.training:train_prior(corpus, settings)
prior.sizes:compare_sizes(corpus, settings)
plots.style:save_figure(figure, path)
plots.training:plot_losses(losses)
viewer:player_html(gaits)
formats.read:inspect(path)
formats.read:read_table(path)
formats.c3d:read_force_plates(path)
formats.mot:write_mot(path, data, name=_, in_degrees=_)
"""


@pytest.mark.parametrize("call", CALLS.strip().splitlines())
def test_a_call_takes_its_arguments(call):
    module, _, call = call.rpartition(":")
    home = import_module(f"gaitprior.{module}") if module else gaitprior
    function = reduce(getattr, call.partition("(")[0].split("."), home)
    written = ast.parse(call, mode="eval").body
    keywords = {keyword.arg: None for keyword in written.keywords}
    inspect.signature(function).bind(*written.args, **keywords)  # raises if they do not fit


def test_bad_input_is_a_value_error():
    assert issubclass(InputError, ValueError)


def test_every_scenario_key_is_read_as_it_is_written():
    def compare(written, read, place):
        if isinstance(written, dict):
            for key, value in written.items():
                compare(value, read[key] if isinstance(read, dict) else getattr(read, key), key)
        else:
            assert read == (HERE / written if isinstance(read, Path) else written), place

    written = yaml.safe_load((HERE / "scenario.yaml").read_text())
    compare(written, Scenario.load(HERE / "scenario.yaml"), "")
    compare(written["body"], Scenario().replace(**written).body, "body")


@pytest.mark.parametrize(
    ("key", "values"),
    [
        ("objective", "energy effort"),
        ("energy_model", "bhargava bhargava_swapped umberger houdijk lichtwark"),
        ("start", "shipped generic"),
        ("gait", "auto walk run"),
    ],
)
def test_a_scenario_s_choices(key, values):
    for value in values.split():
        assert getattr(Scenario().replace(**{key: value}), key) == value


def test_the_keywords_that_are_settings(tmp_path):
    """Each call gets as far as its missing file, unless a key is unknown."""
    weights = dict.fromkeys(["markers", "forces", "prior", "effort", "roughness", "inertial"], 1)
    tracking = {"model": STORED / "model-2.json", "weights": weights, "rate_hz": 60, "belt_mps": 0}
    config = yaml.safe_load((HERE / "config.yaml").read_text())
    training = config["methods"]["faithful"]["prior"] | {"corpus": config["corpus"], "start": "new"}
    for call, arguments, keywords in [
        (gaitprior.reconstruct, [tmp_path / "absent.trc"], tracking),
        (gaitprior.train, [tmp_path / "absent.csv", tmp_path / "out"], training),
    ]:
        with pytest.raises(InputError, match=r"absent\.\w+: no such file"):
            call(*arguments, **keywords)
        with pytest.raises(InputError, match="misspelt"):
            call(*arguments, **keywords, misspelt=1)


def test_what_a_node_gives_a_cost_term_and_the_names_of_muscle_groups():
    given = []

    def term(node):
        motion = node.motion
        given.extend(of["knee_angle_r"] for of in (motion.position, motion.velocity))
        given.extend([motion.acceleration["knee_angle_r"], node.activation("soleus_r")])
        given.extend([node.ground_force_bw("grf_x_r"), node.torque_nm("arm_flex_r")])
        given.extend([node.exoskeleton_nm("ankle_angle_r"), node.speed_mps, node.half_cycle_s])
        given.append(node.constant(node.model.gravity_mps2))
        raise RuntimeError("seen enough")  # which spares a solve

    groups = """hip_flexors hip_extensors hip_abductors hip_adductors quadriceps hamstrings
        triceps_surae plantarflexors dorsiflexors"""
    muscles = {group: {"strength": 0.9} for group in groups.split()}
    body = {"muscles": muscles, "exoskeletons": {"ankle_angle": {"min_nm": -50}}}
    with pytest.raises(InputError, match="seen enough"):
        gaitprior.simulate(costs={term: 2}, body=body)
    assert [type(value) for value in given] == [ca.SX] * 10


def test_a_scaled_model_is_saved(tmp_path):
    gaitprior.scale_model(height_m=1.55, mass_kg=52).save(str(tmp_path / "small.json"))
    segments = json.loads((tmp_path / "small.json").read_text())["segments"]
    assert sum(segment["mass_kg"] for segment in segments) == pytest.approx(52)


def test_a_written_table_is_read_and_inspected(tmp_path):
    from gaitprior.formats.mot import write_mot
    from gaitprior.formats.read import read_table

    data = pd.DataFrame({"time": [0, 0.1], "knee_angle_r": [0, 90]})
    write_mot(path := tmp_path / "walk.mot", data, name="walk", in_degrees=True)
    table, found = read_table(str(path)), gaitprior.inspect(str(path))
    np.testing.assert_allclose(table.data["knee_angle_r"], [0, np.pi / 2])
    assert (table.units["knee_angle_r"], list(table.warnings)) == ("rad", [])
    assert {"rows", "warnings", "columns"} <= {*found}
    assert {"unit", "min", "max", "missing"} <= {*found["columns"]["knee_angle_r"]}


def test_a_data_set_s_files_are_listed_and_the_variables_say_where_to_look(tmp_path, monkeypatch):
    from gaitprior.data.download import fetch_all
    from gaitprior.data.sources import load_sources

    monkeypatch.setenv("GAITPRIOR_DATA_MIRROR", str(tmp_path / "my_mirror"))
    monkeypatch.setenv("GAITPRIOR_OFFLINE", "1")
    with pytest.raises(InputError, match=r"liu2008.*my_mirror.*GAITPRIOR_OFFLINE"):
        fetch_all(load_sources(HERE.parents[1] / "config").files_of("liu2008"), tmp_path)


def test_the_player_takes_gaits_by_name():
    from gaitprior.viewer import player_html

    walk = Solution.load(STORED / "solution-1.safetensors")
    assert "mine/walk" in player_html({"mine/walk": walk})
