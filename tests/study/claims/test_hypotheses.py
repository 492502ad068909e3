import numpy as np
import pandas as pd
import pytest

from gaitprior.study.claims.findings import Evidence, NotRunError
from gaitprior.study.claims.hypotheses import CLAIMS, STRENGTH
from gaitprior.study.experiments.prior_weight import effects_table

QUESTIONS = {7: "objectives", 8: "objectives", 9: "energy_models", 10: "weakness"}
QUESTIONS |= {11: "contact", 12: "contact"}
EFFORT, WEAK = "case == 'effort'", f"`{STRENGTH}` == 0.05"


def table(columns, *rows):
    once = pd.DataFrame(rows, columns=columns.split())
    common = {"method": "ours", "status": "converged", "gait": "walk", "emergent": True}
    return pd.concat([once.assign(seed=1), once.assign(seed=2)], ignore_index=True).assign(
        **common, refined=False
    )


@pytest.fixture
def tables():
    """What the paper found."""
    speeds = 0.83, 1.2, 2.5, 4.5
    return {
        "objectives": table(
            "case speed_mps shape_error_deg force_error_bw push_off_bw measured_push_off_bw "
            "triceps_surae_peak positive_power_w_per_kg iterations",
            *(("energy", v, 3.0, 0.1, 0.2, 0.2, 1.0, 1.0, 230) for v in speeds),
            *(("effort", v, 3.0, 0.12 - v / 200, 0.1, 0.2, 0.47, 1.092, 100) for v in speeds),
        ),
        "energy_models": table(
            "case speed_mps",
            *[("houdijk", 1.14), ("bhargava_swapped", 1.21), ("lichtwark", 1.2)],
            *[("umberger", 1.29), ("bhargava", 1.5)],
        ),
        "weakness": table(
            f"case {STRENGTH} trunk_lean_deg pelvic_drop_deg cost_umberger speed_mps step_width_m "
            "abductor_saturation",
            (np.nan, 1, 1.0, 2.0, 3.5, 1.2, 0.1, 0.0),
            (np.nan, 0.05, 6.2, 3.7, 4.51, 1.3, 0.05, 0.8),
        ),
        "contact": table(
            "case peak_force_bw cost_umberger plyometric prior_value",
            *[("nominal", 2.5, 4.0, False, 0.0), ("stiff", 2.7, 3.764, False, 0.0)],
            *[("undamped", 3.0, 3.7, False, 0.0), ("nominal_fast", 3.0, 5.0, False, 0.5)],
            ("undamped_fast", 5.8, 4.0, True, 1.0),
        ),
    }


def judged(tables, claim, method="ours"):
    return CLAIMS[claim].judge(Evidence(method, tables))


def test_the_papers_own_figures_reproduce_its_claims(tables):
    assert {judged(tables, claim).verdict for claim in QUESTIONS} == {"reproduced"}
    assert "peak -53 ± 0 %, positive joint power +9.2 ± 0.0 %" in judged(tables, 8).ours
    assert "cost -5.9 ± 0.0 %" in judged(tables, 11).ours
    assert judged(tables, 11).solves == "6 of 6 converged"


@pytest.mark.parametrize(
    ("claim", "rows", "changes", "verdict"),
    [
        (7, EFFORT, {"force_error_bw": 0.2}, "partly"),
        (7, EFFORT, {"push_off_bw": 0.3}, "partly"),
        (7, EFFORT, {"push_off_bw": 0.3, "force_error_bw": 0.05}, "not reproduced"),
        (8, EFFORT, {"triceps_surae_peak": 0.8}, "partly"),
        (8, EFFORT, {"positive_power_w_per_kg": 1.0, "iterations": 200}, "partly"),
        (9, "case == 'lichtwark'", {"speed_mps": 1.0}, "partly"),
        (9, "case == 'lichtwark'", {"emergent": False}, "partly"),
        (9, "case != 'bhargava'", {"speed_mps": 1.2}, "not reproduced"),
        (10, WEAK, {"step_width_m": 0.2}, "partly"),
        (10, WEAK, {"abductor_saturation": 0.0}, "partly"),
        (10, WEAK, {"trunk_lean_deg": 3.0}, "not reproduced"),
        (11, "case == 'stiff'", {"cost_umberger": 3.95}, "partly"),
        (11, "case == 'nominal'", {"cost_umberger": 3.0, "peak_force_bw": 2.8}, "not reproduced"),
        (12, "case == 'undamped_fast'", {"prior_value": 0.1}, "partly"),
        (12, "case == 'undamped_fast'", {"plyometric": False}, "not reproduced"),
        # The control does the same, or differs by as much between its seeds.
        (
            12,
            "case == 'nominal_fast'",
            {"peak_force_bw": 5.8, "plyometric": True},
            "not reproduced",
        ),
        (12, "case == 'undamped_fast'", {"peak_force_bw": 4.1}, "partly"),
        (12, "case == 'nominal_fast'", {"peak_force_bw": np.nan}, "not comparable"),
        (11, "case == 'nominal' and seed == 1", {"peak_force_bw": 2.8}, "partly"),
        (10, f"not {WEAK} and seed == 1", {"step_width_m": 0.04}, "partly"),
        (9, "case == 'lichtwark' and seed == 1", {"speed_mps": 1.37}, "not reproduced"),
        (7, f"{EFFORT} and seed == 1", {"push_off_bw": 0.21}, "partly"),
    ],
)
def test_each_finding_moves_its_verdict(tables, claim, rows, changes, verdict):
    own = tables[QUESTIONS[claim]]
    own.loc[own.eval(rows), list(changes)] = list(changes.values())
    assert judged(tables, claim).verdict == verdict
    assert judged(tables, claim).missed or verdict == "not comparable"


@pytest.mark.parametrize(
    ("sparse_mm", "verdicts"),
    [(40, ["reproduced", "reproduced"]), (59.9, ["not reproduced", "not comparable"])],
)
def test_a_prior_that_does_nothing_meets_neither_claim_on_markers(sparse_mm, verdicts):
    rows = [("full", False, 5), ("full", True, 5)]
    rows += [(s, p, sparse_mm if p else 60) for s in ("leg", "distal") for p in (False, True)]
    tables = {"markers": table("markers prior mpjpe_mm", *rows)}
    assert [judged(tables, claim).verdict for claim in (13, 14)] == verdicts


@pytest.mark.parametrize("claim", QUESTIONS)
def test_failed_solves_count_against_a_claim_and_missing_ones_do_not(tables, claim):
    own = tables[QUESTIONS[claim]]
    kept = {"method", "case", "speed_mps", STRENGTH, "seed", "refined", "iterations"}
    failed = own.assign(**dict.fromkeys({*own} - kept, np.nan)).assign(emergent=False)
    finding = judged({QUESTIONS[claim]: failed}, claim)
    assert finding.verdict == "not reproduced" and finding.solves.startswith("0 of")
    with pytest.raises(NotRunError):
        judged(tables, claim, method="another")


def test_a_solve_at_a_bound_gives_no_effect():
    rows = [("nominal", 1, 2.0), ("nominal", 3, 2.0), ("undamped", 1, 3.0), ("undamped", 3, 2.25)]
    solves = table("case weights.prior peak_force_bw", *rows)
    effects = effects_table({"contact": solves.assign(emergent=solves["peak_force_bw"] != 2.25)})
    assert effects.set_index("prior_weight")["effect"].dropna().to_dict() == {1: 1}


def test_an_effect_is_a_share_of_that_under_the_lightest_prior():
    rows = [("nominal", 3, 2.0), ("nominal", 1, 2.0), ("undamped", 3, 2.25), ("undamped", 1, 3.0)]
    effects = effects_table({"contact": table("case weights.prior peak_force_bw", *rows)})
    assert effects[["prior_weight", "effect", "share"]].to_numpy().tolist() == [
        [1, 1, 1],
        [3, 0.25, 0.25],
    ]
