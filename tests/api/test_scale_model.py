import numpy as np
import pytest

import gaitprior
from gaitprior import InputError, assets, scale_model
from gaitprior.analysis.size import stature_m
from gaitprior.body.model import Model
from gaitprior.cli.import_model import import_model
from gaitprior.cli.text import describe_model


@pytest.fixture(scope="module")
def shipped():
    return Model.load(assets.MODEL)


def size_of(model):
    return stature_m(model), model.mass_kg


def test_what_is_left_out_stays(shipped):
    height_m, mass_kg = size_of(shipped)
    assert size_of(scale_model(height_m=1.5)) == pytest.approx((1.5, mass_kg))
    assert size_of(scale_model(shipped, mass_kg=50)) == pytest.approx((height_m, 50))
    assert scale_model(str(assets.MODEL)) == shipped


def test_markers_move_with_their_segments(shipped):
    tall = scale_model(height_m=1.2 * stature_m(shipped))
    usual_m, own_m = (np.array([m.location_m for m in body.markers]) for body in (shipped, tall))
    assert usual_m.any()
    assert own_m == pytest.approx(1.2 * usual_m)


def test_a_kneecap_adds_no_height(shipped):
    shank = next(segment for segment in shipped.segments if segment.name == "tibia_r")
    segments = *shipped.segments, shank.model_copy(update={"name": "patella_r"})
    assert stature_m(shipped.model_copy(update={"segments": segments})) == stature_m(shipped)


def test_the_command_scales_the_shipped_body_or_a_model_file(tmp_path, capsys):
    import_model(tmp_path / "small", height=1.5, mass=50)
    assert "50.0 kg, with the legs of a person of 1.50 m" in capsys.readouterr().out
    import_model(tmp_path / "heavy.json", tmp_path / "small", mass=90)
    assert size_of(Model.load(tmp_path / "heavy.json")) == pytest.approx((1.5, 90))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "name an .osim file, or give --height or --mass"),
        ({"height": 175}, "height_m: .* 2.5, not 175"),
        ({"mass": 0}, "mass_kg: .* 10, not 0"),
        ({"mass": np.nan}, "mass_kg: .* finite"),
    ],
)
def test_a_size_that_nobody_has_is_refused(tmp_path, options, cause):
    with pytest.raises(InputError, match=cause):
        import_model(tmp_path / "model.json", **options)
    assert not any(tmp_path.iterdir())


def test_a_poor_fit_and_an_obstacle_are_warned_of(shipped):
    first, *others = shipped.muscles
    path = first.path.model_copy(update={"moment_arm_error_m": 0.0042})
    muscles = first.model_copy(update={"path": path}), *others
    text = describe_model(shipped.model_copy(update={"muscles": muscles, "spheres": ()}))
    assert f"warning: moment arms fit worse than 3 mm: {first.name} 4.2\n" in text
    assert "warning: its gait cannot be predicted: it lacks contact spheres" in text
    assert "warning" not in describe_model(shipped)


def test_a_smaller_body_takes_quicker_steps_at_a_higher_cost(shipped_walk, tmp_path, monkeypatch):
    monkeypatch.setenv("CC", "no-compiler")  # for one solve, compiling costs more than it saves
    scale_model(height_m=1.45, mass_kg=45).save(tmp_path / "small.json")
    walk = gaitprior.simulate(
        model=tmp_path / "small.json", speed=shipped_walk.speed_mps, solver={"nodes": 15}
    )
    own, usual = gaitprior.summarise(walk), gaitprior.summarise(shipped_walk)
    assert walk.converged
    assert own["cadence_spm"] > 1.05 * usual["cadence_spm"]
    assert own["cost_of_transport"] > usual["cost_of_transport"]
