import re
import sys
from dataclasses import replace

import joblib
import numpy as np
import pandas as pd
import pytest

from gaitprior import InputError, Scenario, Solution, assets, compare, summarise
from gaitprior.analysis.cycle import measured_cycle
from gaitprior.analysis.effects import CHANGES_SIGN, HIDDEN, REVERSED
from gaitprior.analysis.sides import from_own_strike
from gaitprior.api import compare as comparison
from gaitprior.api.compare import named, variations
from gaitprior.cli.main import main
from gaitprior.plots.comparison import plot_comparison
from gaitprior.prior.density import Prior


def bent(solution, **degrees):
    """With angles added to joints on both sides."""
    columns = {f"position/{n}_{s}": np.radians(d) for n, d in degrees.items() for s in "rl"}
    nodes = solution.nodes.assign(**{n: solution.nodes[n] + d for n, d in columns.items()})
    return replace(solution, nodes=nodes)


def as_full_cycle(solution, **columns):
    scenario = solution.scenario.replace(solver={"full_cycle": True})
    return replace(solution, scenario=scenario, nodes=solution.nodes.assign(**columns))


def test_an_effect_is_b_minus_a(shipped_walk):
    table = compare(shipped_walk, bent(shipped_walk, ankle_angle=3)).set_index("measure")
    moved = table["effect"][table["effect"].abs() > 1e-9].to_dict()
    moved = {name: effect for name, effect in moved.items() if "joint_force" not in name}
    assert moved.pop("toe_clearance_mm") > 0
    raised = dict.fromkeys(("dorsiflexion_deg", "contact_dorsiflexion_deg"), 3)
    assert moved.pop("contact_foot_pitch_deg") == pytest.approx(3, abs=0.2)
    assert moved == pytest.approx(raised | {"plantarflexion_deg": -3})
    assert table["a"]["cadence_spm"] == summarise(shipped_walk)["cadence_spm"]


def test_any_number_of_gaits_go_by_their_names(shipped_walk, command, tmp_path):
    for name, degrees in ("usual", 0), ("toes up", 3), ("$down$", -2):
        bent(shipped_walk, ankle_angle=degrees).save(tmp_path / name / "solution.safetensors")
    status, printed, _ = command("compare", "usual", "toes up/", "$down$/solution.safetensors")
    table = pd.read_csv(tmp_path / "$down$/comparison/comparison.csv")
    rows = table.query("measure == 'dorsiflexion_deg'").set_index(["a_name", "b_name"])["effect"]
    assert rows.to_dict() == pytest.approx({("usual", "toes up"): 3, ("usual", "$down$"): -2})
    assert status == 0
    assert printed.split("\n")[0].split() == ["usual", "toes", "up", "change", "$down$", "change"]
    assert re.search(r"Peak dorsiflexion \(°\) +\S+ +\S+ +\+3\.0 +\S+ +-2\.0\n", printed)
    assert list(named([shipped_walk, "usual", "usual"])) == ["A", "usual", "usual (3)"]
    with pytest.raises(InputError, match="two gaits or more"):
        compare({"alone": shipped_walk})


def test_the_figure_has_each_gaits_moments_and_powers(shipped_walk, shipped_run):
    gaits = {"walk": shipped_walk, "run": shipped_run}
    panels = {axes.get_ylabel(): axes.lines for axes in plot_comparison(gaits).axes}
    for number, gait in enumerate(gaits.values()):
        side = summarise(gait)["sides"]["right"]
        moment, power = (
            panels[label][number].get_ydata()
            for label in ("Knee flexion moment (N·m/kg)", "Ankle power (W/kg)")
        )
        assert -moment.min() == pytest.approx(side["knee_extension_moment_nm_per_kg"], rel=0.05)
        assert power.max() == pytest.approx(side["ankle_power_w_per_kg"], rel=0.05)


def test_the_sides_of_a_symmetric_gait_agree(shipped_gait):
    whole = as_full_cycle(shipped_gait)
    sides, cycle = summarise(whole)["sides"], from_own_strike(whole, measured_cycle(whole))
    assert sides["left"] == pytest.approx(sides["right"])
    assert sides["left"]["step_length_m"] == pytest.approx(whole.speed_mps * whole.stride_s / 2)
    np.testing.assert_allclose(cycle["knee_flexion_l"], cycle["knee_flexion_r"], atol=1e-6)


def test_a_foot_set_further_ahead_lengthens_its_own_step(shipped_walk):
    nodes = shipped_walk.nodes
    ahead = {"ground_moment/z_l": nodes["ground_moment/z_l"] + 0.05 * nodes["ground_force/y_l"]}
    table = compare(shipped_walk, as_full_cycle(shipped_walk, **ahead))
    steps = table.query("measure == 'step_length_m'").set_index("side")["effect"]
    assert steps.to_dict() == pytest.approx({"right": -0.05, "left": 0.05})


def test_each_variation_changes_one_thing(shipped_walk):
    found = {
        name: (s.cost_weights["prior"], s.start == "generic" and s.seed, s.nodes)
        for name, s in variations(shipped_walk).items()
    }
    assert found == {
        "prior_x0": (0, False, 25),
        "prior_x0.5": (1.5, False, 25),
        "prior_x2": (6, False, 25),
        "start_1": (3, 1, 25),
        "start_2": (3, 2, 25),
        "finer_mesh": (3, False, 38),
    }


def test_robust_gives_ranges_and_flags_and_records_a_failure(
    shipped_walk, tmp_path, monkeypatch, capsys
):
    record = shipped_walk.record.model_copy(
        update={"prior_digest": Prior.load(assets.PRIOR).digest}
    )
    shipped_walk = replace(shipped_walk, record=record)

    def solve(scenario, model, prior, start):
        """B's ankle and knee depend on the prior, its hip on the start. A fine mesh fails."""
        assert (start is None) == (scenario.start == "generic")
        if scenario.body.strength is None:
            return shipped_walk
        if scenario.nodes > 25:
            failed = shipped_walk.record.model_copy(update={"status": "stalled"})
            return replace(bent(shipped_walk, ankle_angle=-50), record=failed)
        ankle_deg = 8 / (1 + scenario.cost_weights["prior"])
        angles = {"hip_flexion": 1 - scenario.seed, "knee_angle": ankle_deg - 5}
        return bent(shipped_walk, ankle_angle=ankle_deg, **angles)

    weak = shipped_walk.scenario.replace(body={"strength": 1})
    shipped_walk.save(tmp_path / "a" / "solution.safetensors")
    replace(solve(weak.replace(start="generic"), None, None, None), scenario=weak).save(
        tmp_path / "b" / "solution.safetensors"
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(comparison, "solve", solve)
    monkeypatch.setattr(sys, "argv", ["gaitprior", "compare", "a", "b", "--robust"])
    with pytest.raises(SystemExit, match="1"), joblib.parallel_config(backend="sequential"):
        main()

    out, printed = tmp_path / "b" / "comparison", capsys.readouterr().out
    table = pd.read_csv(out / "comparison.csv", index_col="measure").fillna({"flag": ""})
    ankle = table.loc["dorsiflexion_deg"]
    assert list(ankle[["effect", "lowest", "highest"]]) == pytest.approx([2, 8 / 7, 8], abs=1e-4)
    flags = table["flag"][
        ["dorsiflexion_deg", "hip_flexion_deg", "knee_flexion_deg", "cadence_spm"]
    ]
    assert list(flags) == [HIDDEN, CHANGES_SIGN, REVERSED, ""]
    assert table["finer_mesh"].isna().all()
    assert "Did not converge: b (finer_mesh): stalled." in printed
    assert CHANGES_SIGN in printed
    assert {path.name for path in out.glob("*.png")} == {"comparison.png", "robustness.png"}
    assert not Solution.load(out / "variants/finer_mesh/b").converged

    with pytest.raises(InputError, match="an input"):
        compare("a", out / "variants/prior_x0/b", out=out)
    compare("a", "b", out=out)
    assert {path.name for path in out.glob("[!.]*")} == {"comparison.csv", "comparison.png"}


def test_what_cannot_be_solved_again_is_refused_before_any_solve(shipped_walk, monkeypatch):
    monkeypatch.setattr(comparison, "on_all_cores", None)
    scenario = shipped_walk.scenario.replace(costs={"mine": {}})
    record = shipped_walk.record.model_copy(update={"weights": scenario.cost_weights})
    with pytest.raises(InputError, match=r"gait B: costs\.mine: a stored gait holds no code"):
        compare(shipped_walk, replace(shipped_walk, scenario=scenario, record=record), robust=True)
    with pytest.raises(InputError, match="only a robust comparison"):
        compare(shipped_walk, shipped_walk, scenario=Scenario())
