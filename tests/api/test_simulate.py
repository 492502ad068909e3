from dataclasses import replace

import pytest

import gaitprior
from gaitprior import InputError, Scenario, Solution, assets, simulate, summarise
from gaitprior.api import predicting
from gaitprior.body.model import Model
from gaitprior.body.scaling import scaled
from gaitprior.data.references import load_references
from gaitprior.prediction import solver
from gaitprior.prediction.plan import Planned
from gaitprior.prior.density import Prior


@pytest.fixture
def start_of(monkeypatch, shipped_walk):
    """The solution that `simulate` would start from."""
    starts = []

    def solve(scenario, model, prior, start):
        starts.append(start)
        return shipped_walk

    def start_of(*scenario, **changes):
        simulate(*scenario, **changes)
        return starts.pop()

    monkeypatch.setattr(predicting, "solve", solve)
    return start_of


def test_the_shipped_assets_are_small_and_fit_together():
    files = [path for path in assets.FOLDER.rglob("*.*") if "__pycache__" not in path.parts]
    assert sum(path.stat().st_size for path in files) < 8e6
    references = load_references(assets.REFERENCES)
    assert {reference.gait for reference in references} == {"walk", "run"}
    prior = Prior.load(assets.PRIOR)
    assert not {p for r in references for p in r.people} & {*prior.trained_on, *prior.validated_on}


@pytest.mark.parametrize("path", sorted(assets.GAITS.iterdir()), ids=lambda path: path.stem)
def test_a_shipped_gait_is_what_its_name_says(path):
    solution = Solution.load(path)
    assert solution.converged
    assert solution.model == Model.load(assets.MODEL), "made with another model: make it again"
    assert path.name == assets.gait_name(summarise(solution)["gait"], solution.speed_mps)
    assert assets.nearest_gait(summarise(solution)["gait"], solution.speed_mps + 0.01) == path


def test_the_start_is_the_nearest_shipped_gait(start_of, shipped_gait):
    assert start_of(speed=shipped_gait.speed_mps + 0.01).record == shipped_gait.record


def test_only_another_skeleton_has_to_borrow_its_start(start_of, edited_model):
    weak = edited_model(lambda model: [m.update(max_force_n=100) for m in model["muscles"]])
    assert start_of(model=weak).model == Model.load(weak)
    heavy = edited_model(lambda model: model["segments"][0].update(mass_kg=30))
    assert start_of(model=heavy).model == Model.load(assets.MODEL)
    assert start_of(start="generic") is None


def test_rounding_makes_no_other_skeleton(start_of, edited_model):
    def round_differently(model):
        for move in (move for segment in model["segments"] for move in segment["joint"]):
            move["polynomial"] = [term * (1 + 1e-9) for term in move["polynomial"]]

    rounded = edited_model(round_differently)
    assert start_of(model=rounded).model == Model.load(rounded)


def test_a_scaled_body_starts_from_the_similar_gait(start_of, shipped_walk, tmp_path):
    small, walk = tmp_path / "small.json", tmp_path / "walk.safetensors"
    scaled(shipped_walk.model, length=0.64, mass=0.3).save(small)
    shipped_walk.save(walk)
    for given in "shipped", walk:
        start = start_of(model=small, speed=0.8 * shipped_walk.speed_mps, start=given)
        assert start.record.costs == shipped_walk.record.costs
        factors = start.nodes.iloc[0] / shipped_walk.nodes.iloc[0]
        names = ["speed_mps", "half_cycle_s", "position/pelvis_ty", "position/knee_angle_r"]
        assert factors[names].tolist() == pytest.approx([0.8, 0.8, 0.64, 1])


def test_a_scenario_may_be_a_file_that_keywords_change(start_of, shipped_run, tmp_path):
    shipped_run.save(tmp_path / "earlier" / "solution.safetensors")
    (tmp_path / "scenario.yaml").write_text("speed: 1\nstart: earlier\n")
    assert start_of(str(tmp_path / "scenario.yaml")).record == shipped_run.record
    assert start_of(Scenario.load(tmp_path / "scenario.yaml"), start="generic") is None


def test_a_start_with_other_muscles_is_refused(shipped_walk, tmp_path):
    model = shipped_walk.model.model_copy(update={"muscles": shipped_walk.model.muscles[1:]})
    replace(shipped_walk, model=model).save(tmp_path / "other.safetensors")
    with pytest.raises(InputError, match=r"other\.safetensors: .* other joints or muscles"):
        simulate(start=tmp_path / "other.safetensors")


def lone_coordinate(model):
    model["coordinates"].append(model["coordinates"][-1] | {"name": "tail_r"})


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lone_coordinate, r"edited\.json: .* counterparts on the other side for tail_r"),
        (lambda m: m["muscles"][0].update(max_force_n=-1), r"edited\.json: muscles\.0\.max_force"),
        (lambda m: m["muscles"][0].update(optimal_length_m=1e-300), r": tendon/.* not finite"),
        (lambda m: [s.update(centre_m=[0, 5, 0]) for s in m["spheres"]], "below the pelvis"),
    ],
    ids=["one-sided", "negative force", "overflow", "feet in the air"],
)
def test_a_model_with_odd_values_is_refused(edited_model, edit, cause):
    with pytest.raises(InputError, match=cause):
        simulate(model=edited_model(edit))


@pytest.mark.parametrize(
    "edit",
    [
        lambda m: m["muscles"][0].update(max_force_n=100),
        lambda m: m["segments"][1].update(mass_kg=20),
        lambda m: m["coordinates"][9].update(range=[-0.5, 0.1]),
    ],
    ids=["weak side", "heavy side", "stiff knee"],
)
def test_an_asymmetric_model_is_solved_over_a_full_cycle(edited_model, edit, monkeypatch):
    monkeypatch.setattr(solver, "plan", lambda scenario, start: [Planned(scenario)])
    solution = simulate(model=edited_model(edit), solver={"nodes": 10, "max_iterations": 1})
    assert solution.scenario.full_cycle
    assert len(solution.nodes) == 20


@pytest.mark.parametrize("given", [1.3, {"speed": 1.3}])
def test_settings_in_place_of_a_scenario_are_refused(given):
    with pytest.raises(InputError, match=r"as keywords, such as speed=1\.3"):
        simulate(given)


def test_every_public_name_resolves():
    assert {getattr(gaitprior, n).__name__ for n in dir(gaitprior)} | {"Reconstruction"} == {
        *dir(gaitprior)
    }
    assert not hasattr(gaitprior, "simulat")


def test_a_model_and_a_start_may_be_objects(start_of, shipped_walk):
    small = scaled(shipped_walk.model, length=0.64, mass=0.3)
    start = start_of(Scenario(model=small).replace(speed=1), start=shipped_walk)
    assert (start.model, start.record.costs) == (small, shipped_walk.record.costs)
    assert start.stride_s == pytest.approx(0.8 * shipped_walk.stride_s)
    with pytest.raises(InputError, match="model: expected a model or its file's path, not 3"):
        simulate(model=3)


def test_a_stored_solution_of_an_object_asks_the_same_question(shipped_walk, tmp_path):
    small = scaled(shipped_walk.model, length=0.9, mass=0.8)
    briefly = {"nodes": 10, "max_iterations": 1}
    simulate(model=small, start=shipped_walk, solver=briefly).save(tmp_path / "small.safetensors")
    scenario = Solution.load(tmp_path / "small.safetensors").scenario
    assert scenario.model == small
    with pytest.raises(InputError, match="an object given in Python"):
        simulate(scenario)
