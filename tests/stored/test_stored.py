"""A file of each format and version, as the release wrote it. Never write one of them again.

Signals are sinusoids, and the body is the shipped one with four of its muscles. The solves were cut
off after a few iterations. When a format changes, raise its version, give its loader a migration,
and add a file of the new version here.
"""

import hashlib
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from safetensors import safe_open

from gaitprior import Reconstruction, Scenario, Solution, assets, summarise
from gaitprior.api.resolving import solvable
from gaitprior.base.storage import save_arrays
from gaitprior.body.model import Model
from gaitprior.control.policy import Policy
from gaitprior.data.corpus import Corpus
from gaitprior.data.references import load_references
from gaitprior.inverse.features import FEATURES
from gaitprior.inverse.network import Network
from gaitprior.ocp.joint_forces import joint_forces_bw
from gaitprior.prior.density import Prior
from gaitprior.scenario import OBJECTIVES
from gaitprior.study.archive import Archive
from gaitprior.study.reconstructions import Reconstructions

HERE = Path(__file__).parent
MODEL = json.loads((HERE / "model-2.json").read_text(encoding="utf-8"))
PEOPLE = ("lab/ann", "lab/bjørn")
# Dotted keys that these files lack, each with the value that their solves in effect had.
# Those that were in effect off, empty or zero need no entry.
LATER_SETTINGS = {
    "weights.angles": 0.3,
    "weights.emg": 10.0,
    "anchor.curvature": 1.0,
    "anchor.rhythm": 0.8,  # which acts only with a curvature below 1
    "body.basal_w_per_kg": 1.0,
    "body.joint_damping_nms_per_rad": 1.0,
    "body.fibre_damping_s": 0.002,
    "weights.recruitment": 0.0,
    "body.arms": "swinging",
    "body.springs.ankle_angle.clutch": "none",
    "body.springs.ankle_angle.acts": "both_ways",
}


def raw(name):
    """The arrays and metadata, as any reader of safetensors finds them."""
    with safe_open(HERE / name, framework="numpy") as file:
        arrays = {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118
        return arrays, json.loads(file.metadata()["gaitprior"])["meta"]


def dotted(content):
    return pd.json_normalize(content).iloc[0].to_dict()


def in_use(weights):
    """A cost term that is added later has no weight in an old file."""
    return {name: weight for name, weight in weights.items() if weight}


def assert_same_settings(loaded, stored):
    """A key that is added later must not change what an old file means."""
    now, then = dotted(loaded.model_dump(mode="json")), dotted(stored)
    stated = {key: value for key, value in then.items() if value is not None}
    stated |= {key: None for key in stated if key.startswith("costs.") and key.endswith(".file")}
    assert {key: now[key] for key in stated} == stated  # but for the path of code to run
    later = {key: now[key] for key in now.keys() - then.keys() if now[key]}
    assert later.items() <= LATER_SETTINGS.items()


def assert_holds(now, then):
    """Every value of `then` is in its place. `now` may have more keys."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert_holds(now[key], value)
    elif isinstance(then, list):
        for pair in zip(now, then, strict=True):
            assert_holds(*pair)
    else:
        assert now == then


def assert_is_the_model(model):
    parts = {key: value for key, value in MODEL.items() if key not in ("format", "version")}
    assert_holds(model.model_dump(mode="json"), parts)


def sinusoids():
    """Two trials of five frames. One value is unknown."""
    phases = np.arange(5)[:, None] / 10 + np.arange(55)
    values = np.vstack([0.3 * np.sin(phases + trial) for trial in (0, 1)])
    values[5, 0] = np.nan
    return values


def test_model_2():
    model = Model.load(HERE / "model-2.json")
    assert_is_the_model(model)
    assert (model.mass_kg, len(model.muscles)) == (pytest.approx(75.1646), 4)


def test_model_3_has_the_pulls_that_model_2_gets():
    assert '"pulls": [{"joint": ' in (HERE / "model-3.json").read_text(encoding="utf-8")
    assert Model.load(HERE / "model-3.json") == Model.load(HERE / "model-2.json")


def test_model_1_had_no_markers(tmp_path):
    content = {key: value for key, value in MODEL.items() if key != "markers"} | {"version": 1}
    (tmp_path / "old.json").write_text(json.dumps(content))
    expected = Model.load(HERE / "model-2.json").model_copy(update={"markers": ()})
    assert Model.load(tmp_path / "old.json") == expected


def test_references_2():
    (band,) = load_references(HERE / "references-2.safetensors")
    assert (band.name, band.gait, band.people, band.n_people) == ("lab", "walk", PEOPLE, 2)
    assert (band.speed_mps, band.cadence_spm, band.duty_factor) == (1.25, 110, 0.62)
    assert (band.leg_length_m, band.offsets_deg) == (0.85, {"knee_flexion_r": -2})
    ramps, channels = np.outer(np.arange(100), [0.5, 0.01]), ["knee_flexion_r", "grf_y_r"]
    np.testing.assert_allclose(band.mean[channels], ramps)
    np.testing.assert_allclose(band.sd[channels], ramps / 10)


def test_corpus_1():
    corpus = Corpus.load(HERE / "corpus-1.safetensors")
    columns = raw("corpus-1.safetensors")[1]["columns"]
    np.testing.assert_allclose(corpus.signals[columns], sinusoids(), atol=1e-7)
    labels = ["dataset", "person", "trial", "speed_mps", "gait", "mirrored", "time_s"]
    assert corpus.frames[labels].iloc[[1, 9]].to_numpy().tolist() == [
        ["lab", "lab/ann", "walk.mot", 1.25, "walk", False, 0.01],
        ["lab", "lab/bjørn", "run.mot", 3.5, "run", True, 0.04],
    ]


def test_stored_corpus_1():
    whole = Corpus.load(HERE / "stored-corpus-1.safetensors")
    corpus = whole.recorded
    columns = raw("corpus-1.safetensors")[1]["columns"]  # the file itself does not name them
    assert (whole.people, list(whole.trials["mirrored"])) == (PEOPLE, [False, True, False, True])
    assert corpus.trials[["gait", "speed_mps"]].to_numpy().tolist() == [
        ["walk", 1.25],
        ["run", 3.5],
    ]
    np.testing.assert_allclose(corpus.signals[columns], sinusoids(), atol=1e-7)
    np.testing.assert_allclose(corpus.sums[columns].sum(), np.nansum(sinusoids(), 0), atol=1e-6)
    assert corpus.counts[columns[0]].tolist() == [5, 4]


def test_prior_1():
    prior, (_, meta) = Prior.load(HERE / "prior-1.safetensors"), raw("prior-1.safetensors")
    assert (*prior.trained_on, *prior.validated_on) == PEOPLE
    assert list(prior.channels) == meta["channels"]
    assert_same_settings(prior.settings, meta["settings"])
    x = prior.offset[None] + 0.1
    mean, sd = prior.reconstruct(x)
    found = prior.value(x)[0], prior.gradient(x)[0, 1], prior.hessian(x)[0, 0, 1]
    assert found == pytest.approx((0.33728313, 0.06150539, 0.04658008), rel=1e-5)
    found = mean[0, 0], sd[0, 0], prior.surprise(0.0)
    assert found == pytest.approx((0.00512793, 0.08762481, -32.557505), rel=1e-5)


@pytest.mark.parametrize(
    ("kind", "name", "figures"),
    [
        (Solution, "solution-1", {"cadence_spm": 111.6728, "cost_of_transport": 1.358786}),
        (Reconstruction, "reconstruction-1", {"marker_error_mm": 0.967760, "end_s": 0.5}),
    ],
)
def test_solution_1_and_reconstruction_1(kind, name, figures, tmp_path):
    arrays, meta = raw(f"{name}.safetensors")
    loaded = kind.load(HERE / f"{name}.safetensors")
    loaded.save(tmp_path / "again.safetensors")
    for result in loaded, kind.load(tmp_path / "again.safetensors"):
        np.testing.assert_array_equal(result.nodes[meta["columns"]], arrays["nodes"])
        assert_is_the_model(result.model)
        assert_same_settings(result.scenario, meta["scenario"])
        assert_holds(result.record.model_dump(mode="json"), meta["record"])
        assert not result.converged
        assert {key: summarise(result)[key] for key in figures} == pytest.approx(figures, rel=1e-5)
        if name.startswith("reconstruction"):
            assert_same_settings(result.tracking, meta["tracking"])
            assert_holds(result.notes.model_dump(mode="json"), meta["notes"])


@pytest.mark.parametrize("kind", ["solution", "reconstruction"])
def test_versions_1_and_2_of_a_solution_give_the_same_joint_forces(kind):
    old, new = (Solution.load(HERE / f"{kind}-{version}.safetensors") for version in (1, 2))
    assert (new.model, new.scenario, new.record) == (old.model, old.scenario, old.record)
    pd.testing.assert_frame_equal(joint_forces_bw(old), joint_forces_bw(new))
    assert joint_forces_bw(old)["joint_force/ankle_r"].max() > 0.1
    assert not summarise(old)["joint_forces_approximate"]


def test_a_solution_of_the_release_is_solved_again_with_the_prior_that_it_had():
    stored = Solution.load(HERE / "solution-1.safetensors")
    solution, prior = solvable(
        replace(stored, scenario=stored.scenario.model_copy(update={"costs": {}})), ()
    )
    assert prior.digest == Prior.load(assets.PRIOR_OF_0_1_0).digest
    assert not solution.scenario.is_anchored


def test_a_term_of_a_user_survives_a_built_in_one_of_its_name(tmp_path):
    arrays, meta = raw("solution-1.safetensors")
    meta["scenario"]["costs"]["fatigue"] = {"weight": 2.0, "file": "terms.py", "function": None}
    meta["record"]["costs"]["fatigue"], meta["record"]["weights"]["fatigue"] = 0.5, 2.0
    save_arrays(tmp_path / "gait", arrays, meta, kind="solution", version=1)
    loaded = Solution.load(tmp_path / "gait")
    assert loaded.scenario.costs["fatigue"].weight == 2
    assert summarise(loaded)["cost_terms"]["fatigue"] == {"value": 0.5, "weight": 2}


def test_solution_2_keeps_its_baseline(tmp_path):
    arrays, meta = raw("solution-2-anchored.safetensors")
    loaded = Solution.load(HERE / "solution-2-anchored.safetensors")
    loaded.save(tmp_path / "again.safetensors")
    for gait in loaded, Solution.load(tmp_path / "again.safetensors"):
        for own, name, stored in (
            (gait, "nodes", meta),
            (gait.baseline, "baseline", meta["baseline"]),
        ):
            np.testing.assert_array_equal(own.nodes[stored["columns"]], arrays[name])
            assert_same_settings(own.scenario, stored["scenario"])
            assert_holds(own.record.model_dump(mode="json"), stored["record"])
            assert own.scenario.cost_weights["prior"] == 3
        assert (gait.scenario.slope_percent, gait.baseline.scenario.slope_percent) == (5, 0)
        assert gait.scenario.anchor.curvature == 0.2


def test_archive_3():
    old, new = (Archive.load(HERE / f"archive-{version}.safetensors") for version in (1, 3))
    assert (new.model, new.solves) == (old.model, old.only(["own/walk"]).solves)
    pd.testing.assert_frame_equal(new.variables["own/walk"], old.variables["own/walk"])


def test_archive_4():
    old, new = (Archive.load(HERE / f"archive-{version}.safetensors") for version in (3, 4))
    baseline = new["own/climb"].baseline
    assert (new["own/climb"].scenario.slope_percent, [*new.baselines]) == (5, [baseline])
    assert new[baseline].scenario == old["own/walk"].scenario.replace(anchor={"curvature": 0.2})
    pd.testing.assert_frame_equal(new.variables[baseline], old.variables["own/walk"])


@pytest.fixture
def other_defaults(monkeypatch, tmp_path):
    """Those that a stored scenario leaves unstated: weights, mesh, model and prior."""
    monkeypatch.setitem(OBJECTIVES, "energy", {"prior": 9.0, "energy": 1.0, "effort": 7.0})
    monkeypatch.setattr(Scenario, "nodes", property(lambda self: self.solver.nodes or 31))
    monkeypatch.setattr(assets, "PRIOR", HERE / "prior-1.safetensors")
    monkeypatch.setattr(assets, "MODEL", tmp_path / "gone.json")


def test_a_solution_keeps_its_settings_when_the_defaults_change(other_defaults):
    scenario = Solution.load(HERE / "solution-1.safetensors").scenario
    solved_with = raw("solution-1.safetensors")[1]["record"]["weights"]
    assert in_use(scenario.cost_weights) == in_use(solved_with)
    assert (scenario.nodes, Scenario().nodes) == (25, 31)


def test_archive_1_whatever_is_shipped(other_defaults, tmp_path):
    loaded = Archive.load(HERE / "archive-1.safetensors")
    loaded.save(tmp_path / "again.safetensors")
    for archive in loaded, Archive.load(tmp_path / "again.safetensors"):
        assert archive.study == {"name": "small"}
        assert_is_the_model(archive.model)
        for name, parent, nodes, stride_s, knee_rad, prior_sha256 in [
            ("shipped/walk", None, 25, 1.08083226, -0.43708289, "37a6ca097a2fd4c6"),
            ("own/walk", "shipped/walk", 10, 1.03005377, -0.43702195, "49e197801338eb7d"),
        ]:
            solve, variables = archive.solves[name], archive.variables[name]
            assert (solve.parent, solve.scenario.nodes, len(variables)) == (parent, nodes, nodes)
            assert in_use(solve.scenario.cost_weights) == in_use(solve.record.weights)
            assert 2 * variables["half_cycle_s"].iloc[0] == pytest.approx(stride_s)
            knees = variables[["position/knee_angle_r", "position/knee_angle_l"]]
            assert knees.to_numpy().mean() == pytest.approx(knee_rad)
            prior = archive.save_prior(name, tmp_path / name).read_bytes()
            assert hashlib.sha256(prior).hexdigest().startswith(prior_sha256)


def test_reconstruction_archive_1():
    archive = Reconstructions.load(HERE / "reconstruction-archive-1.safetensors")
    original = Solution.load(HERE / "reconstruction-1.safetensors")
    entry, variables = archive.entries["own/trial"], archive.variables["own/trial"]
    assert (entry.record, entry.tracking) == (original.record, original.tracking)
    np.testing.assert_allclose(variables, original.nodes[list(entry.columns)], atol=1e-6)


def test_a_policy_keeps_its_actions_and_its_training():
    """Its layers have two units each."""
    policy = Policy.load(HERE / "policy-1.safetensors")
    assert (policy.progress.drive, policy.progress.steps_taken) == ("fields", 96)
    assert policy(np.ones(66)) == pytest.approx(np.full(23, np.tanh(np.tanh(0.76) + 0.1) + 0.1))


def test_a_network_of_dynamics_keeps_its_estimates():
    """It is 4 wide, and was trained for two steps."""
    network = Network.load(HERE / "dynamics-1.safetensors")
    features = np.sin(np.arange(10 * len(FEATURES), dtype="f4")).reshape(10, -1)
    legs = network(features)
    assert network.trained_on == PEOPLE
    found = legs.force[1, 4, 1], legs.joint_moments[0, 4, 3], network.unlikeness(features)[0]
    assert found == pytest.approx((0.0245465, 0.0477894, 0.999234), rel=1e-3)


def test_person_2():
    person = Solution.load(HERE / "person-2.safetensors")
    arrays, meta = raw("person-2.safetensors")
    assert_holds(person.person.model_dump(mode="json"), meta["person"])
    assert person.person.estimates["triceps_surae_r.strength"].value == 0.5
    assert person.scenario.body.own_muscles["triceps_surae_r"].strength == 0.5
    np.testing.assert_array_equal(person.nodes, arrays["nodes"])
    np.testing.assert_array_equal(person.baseline.nodes, arrays["baseline"])
    assert summarise(person)["angle_error_deg"] == pytest.approx(np.degrees(0.01))
