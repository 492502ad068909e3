from dataclasses import replace

import pandas as pd
import pytest

from gaitprior import assets
from gaitprior.analysis.cycle import measured_cycle
from gaitprior.analysis.measures import ensemble
from gaitprior.analysis.size import stature_m
from gaitprior.body.model import Model
from gaitprior.data.references import Reference
from gaitprior.study.blocks import Cohort
from gaitprior.study.experiments import cohort as experiment
from gaitprior.study.experiments.cohort import (
    SPREADS,
    Person,
    compare_w2,
    draw_cohort,
    plot_cohort_w2,
)


def cohort_table(**settings):
    return pd.DataFrame(map(dict, draw_cohort(Cohort(**settings)).values()))


@pytest.mark.parametrize("sex", SPREADS)
def test_even_four_people_have_the_published_spread(sex):
    own = cohort_table().query("sex == @sex")
    own["body_mass_index"] = own["mass_kg"] / own["stature_m"] ** 2
    assert len(own) == 4
    for trait, spread in SPREADS[sex]._asdict().items():
        assert own[trait].mean() == pytest.approx(spread.mean, rel=0.002)
        assert own[trait].std() == pytest.approx(spread.stdev, rel=0.05)


def test_a_large_cohort_has_the_masses_that_heinz_measured():
    masses_kg = cohort_table(women=500, men=500).groupby("sex")["mass_kg"]
    assert masses_kg.mean().to_dict() == pytest.approx({"woman": 60.6, "man": 78.1}, rel=0.01)
    assert masses_kg.std().to_dict() == pytest.approx({"woman": 9.6, "man": 10.5}, rel=0.1)


def test_the_seed_decides_and_one_sex_does_not_change_the_other():
    assert cohort_table().equals(cohort_table())
    assert not cohort_table().equals(cohort_table(seed=1))
    assert cohort_table(men=0).equals(cohort_table().head(4))


def test_a_body_has_its_persons_size():
    person = Person(sex="woman", stature_m=1.55, mass_kg=50, strength=0.8)
    generic = Model.load(assets.MODEL)
    body = experiment.scale_body(generic, person)
    assert (stature_m(body), body.mass_kg) == pytest.approx((1.55, 50))
    usual, own = (
        model.muscles[0].max_force_n * model.muscles[0].optimal_length_m / model.mass_kg
        for model in (generic, body)
    )
    assert own == pytest.approx(0.8 * usual)


def bent(solution, angle_rad):
    hip = "position/hip_flexion_r"
    return replace(solution, nodes=solution.nodes.assign(**{hip: solution.nodes[hip] + angle_rad}))


def test_a_cohort_like_the_measured_people_scores_zero_and_their_mean_the_floor(run, failed_run):
    cohort = [bent(run, angle_rad) for angle_rad in (-0.1, 0, 0.1)]
    mean, sd = ensemble([measured_cycle(member) for member in cohort])
    band = Reference(
        name="them",
        gait="run",
        speed_mps=3.5,
        mean=mean,
        sd=sd,
        n_people=3,
        cadence_spm=180,
        duty_factor=0.3,
    )
    table = compare_w2([run], [*cohort, bent(failed_run, 1)], [band]).set_index("bodies")
    floor_deg = 5.72958 / 3**0.5  # 0.1 rad, in one joint of three
    assert table["w2_angle_floor_deg"].tolist() == pytest.approx([floor_deg, floor_deg])
    assert table["w2_angle_deg"].tolist() == pytest.approx([floor_deg, 0], abs=1e-4)
    assert table["spread_angle_deg"].tolist() == pytest.approx([0, floor_deg])
    assert table.loc["cohort", "angle_below_floor"]
    assert table.loc["cohort", ["solves_tried", "solves_converged"]].tolist() == [4, 3]


def test_failed_solves_keep_their_rows_and_block_no_figure(walk, failed_run, shipped_bands):
    own = [walk, failed_run]
    gaits = dict.fromkeys(("baseline", "woman-1", "man-1"), own)
    solves = experiment.cohort_table(gaits, draw_cohort(Cohort()), shipped_bands)
    distances = compare_w2(own, 2 * own, shipped_bands)
    assert solves["sex"].tolist() == ["man", "man", "woman", "woman", "man", "man"]
    assert solves["shape_error_deg"].notna().tolist() == [True, False] * 3
    assert distances["solves_converged"].tolist() == [1, 2, 0, 0]
    assert distances["angle_below_floor"].dropna().tolist() == [False, False]

    figure = plot_cohort_w2(distances)
    assert "0 of 2 bodies" in figure.axes[0].get_xticklabels()[1].get_text()
    assert figure.get_supxlabel() == "The single body did not converge at 3.5 m/s."
