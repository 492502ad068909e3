from pathlib import Path

import pytest

from gaitprior.base.errors import InputError
from gaitprior.prior.settings import PriorSettings
from gaitprior.scenario import Scenario
from gaitprior.study.config import load_study
from gaitprior.study.solves import Role, Solves

CONFIG = Path(__file__).parents[2] / "config"


@pytest.fixture
def load(tmp_path):
    def load(text):
        path = tmp_path / "study.yaml"
        path.write_text(f"name: trial\n{text}", encoding="utf-8")
        return load_study([path])

    return load


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("experimens: {}", "unknown key 'experimens'; did you mean 'experiments'?"),
        ("methods: {a: {prior: {latent: 3}}}", "methods.a.prior: unknown key 'latent'; did you"),
        (
            "methods: {a: {scenario: {body: {strenght: 1}}}}",
            "methods.a.scenario.body: unknown key 'strenght'; did you mean 'strength'?",
        ),
        (
            "experiments: {e: {vary: {body.strenght: [1]}}}",
            "experiments.e.vary: body: unknown key 'strenght'; did you mean 'strength'?",
        ),
        ("experiments: {e: {vary: {speed: [1, 40]}}}", "experiments.e.vary: speed: expected"),
        ("experiments: {e: {vary: {speed: [1, 1.0]}}}", "speed: 1.0 is given twice"),
        ("experiments: {e: {vary: {speed: []}}}", "experiments.e.vary.speed: List should have"),
        ("experiments: {e: {vary: {speed: 1.2}}}", "experiments.e.vary.speed: Input should be"),
        ("experiments: {e: {methods: [improve]}}", "method 'improve'; did you mean 'improved'?"),
        ("experiments: {e: {methods: [improved, improved]}}", "'improved' is given twice"),
        ("experiments: {e: {scenario: {start: shipped}}}", "'generic', not 'shipped'"),
        ("experiments: {e: {vary: {start: [generic, shipped]}}}", "'generic', not 'shipped'"),
        ("methods: {a: {scenario: {prior: mine.safetensors}}}", "makes its own prior"),
        ("methods: {best: {}, b: {like: bets}}", "b.like: unknown method 'bets'; did you mean"),
        ("methods: {a: {like: b}, b: {like: a}}", "a.like: 'b' must be listed above 'a'"),
        ("methods: {a: {like: a}}", "a.like: 'a' must be listed above 'a'"),
        ("extras: {method: best}", "extras.method: unknown method 'best'"),
        ("experiments: {../e: {}}", "a name is lower-case letters"),
        ("headline: {method: best, speeds_mps: [1]}", "headline.method: unknown method 'best'"),
    ],
)
def test_a_mistake_is_refused_in_one_line_that_names_file_and_place(load, text, message):
    with pytest.raises(InputError, match=r"study\.yaml: ") as refusal:
        load(text)
    assert message in str(refusal.value)


def test_a_run_cannot_be_named_after_the_published_folder():
    with pytest.raises(InputError, match="results/published has another use"):
        load_study([CONFIG / "quick.yaml"], {"name": "published"})


def test_a_method_inherits_what_it_does_not_change_and_equal_priors_are_one(load):
    study = load("""
methods:
  plain:
  a: {prior: {latents: 3, noise: {angle_deg: 4}}, scenario: {body: {strength: 0.7}, seed: 2}}
  b: {like: a, scenario: {body: {max_activation: 3}, seed: 0}}
  c: {like: b, prior: {noise: {force_bw: 0.5}}}
  twin: {scenario: {seed: 1}}
""")
    a, b, c = (study.methods[name] for name in "abc")
    assert b.scenario == c.scenario == Scenario(body={"strength": 0.7, "max_activation": 3})
    assert c.prior == PriorSettings(latents=3, noise={"angle_deg": 4, "force_bw": 0.5})
    assert a.scenario == Scenario(body={"strength": 0.7}, seed=2)
    assert list(map(study.prior_name, study.methods)) == ["plain", "a", "a", "c", "plain"]


def test_an_experiment_is_the_product_of_its_methods_and_values(load):
    study = load("""
methods:
  improved:
  weak: {scenario: {body: {strength: 0.7, max_activation: 3}, seed: 4}}
experiments:
  e:
    methods: [improved, weak]
    scenario: {seed: 5}
    vary: {speed: [1, free], body.strength: [0.7, 0.9]}
""")
    solves = Solves(study)
    assert len(set(solves.of_experiment["e"])) == 8
    assert solves.of_experiment["e"][4] == "weak/speed=1.0+seed=5"
    assert solves["weak/speed=free+body.strength=0.9+seed=5"].scenario == Scenario().replace(
        speed="free", body={"strength": 0.9, "max_activation": 3}, seed=5, start="generic"
    )


def test_a_varied_section_changes_its_keys_together(load):
    sections = "[{damping_s_per_m: 0.3}, {damping_s_per_m: 0.4, smoothing_m: 0.02}]"
    study = load(f"experiments: {{e: {{vary: {{contact: {sections}}}}}}}")
    assert study.experiments["e"].varied_keys == ["contact.damping_s_per_m", "contact.smoothing_m"]
    contacts = [solve.scenario.contact for solve in Solves(study).values()]
    assert [c.smoothing_m for c in contacts] == [Scenario().contact.smoothing_m, 0.02]


def test_the_default_config_ships_the_defaults_and_solves_no_gait_twice():
    study = load_study([CONFIG / "config.yaml"])
    shipped, solves = study.methods[study.assets.method], Solves(study)
    assert (shipped.prior, shipped.scenario) == (PriorSettings(), Scenario())
    assert {*solves.of_headline} <= {*solves.of_sweep}
    assert {solve.scenario.start for solve in solves.values()} == {"generic"}


def test_the_variants_lack_what_they_are_named_for_and_train_nothing():
    study = load_study([CONFIG / "config.yaml"])
    weights = {name: method.scenario.cost_weights for name, method in study.methods.items()}
    for parent in "improved", "faithful":
        assert weights[f"{parent}_no_prior"] == weights[parent] | {"prior": 0}
    for name, terms in {
        "faithful": ["prior", "energy"],
        "faithful_effort": ["prior", "effort"],
        "faithful_no_task": ["prior"],
    }.items():
        assert [
            t for t in ("prior", "energy", "effort", "recruitment") if weights[name][t]
        ] == terms
    assert set(map(study.prior_name, study.sweep.methods)) <= {"improved", "faithful"}
    assert all(study.sweep.seeds)


def test_the_quick_config_is_one_walk_and_one_run_and_publishes_nothing():
    study = load_study([CONFIG / "quick.yaml"])
    names = ["improved/speed=1.2+gait=walk", "improved/speed=3.5+gait=run"]
    assert list(Solves(study)) == names
    assert not study.publish


def test_cases_come_between_the_scenario_and_the_varied_keys(load):
    study = load("""
experiments:
  e:
    scenario: {speed: 3, objective: effort}
    cases: {slow: {speed: 1, seed: 9}, usual: {}}
    vary: {seed: [1, 2]}
    finer_nodes: 80
""")
    solves = Solves(study)
    roles = [(case, refined) for case in ("slow", "usual") for refined in (False, True, False)]
    assert solves.roles["e"] == [Role("improved", *role) for role in roles]
    first, finer, second = solves.of_experiment["e"][:3]
    assert first == "improved/speed=1.0+objective=effort+seed=1"
    assert solves[finer].scenario == solves[first].scenario.replace(solver={"nodes": 80})
    assert (solves.ancestors(finer), solves.ancestors(second)) == ([first], [])


@pytest.mark.parametrize("reuse", [True, False])
def test_an_experiment_may_reuse_another_methods_sweep(load, reuse):
    study = load(f"""
methods: {{improved: {{}}, lazy: {{scenario: {{objective: effort}}}}}}
sweep: {{methods: [lazy], seeds: [1], walk: {{speeds_mps: [1.0, 1.2], cold_mps: 1.2}}}}
experiments:
  e: {{reuse_sweep: {reuse}, scenario: {{speed: 1, objective: effort}}, vary: {{seed: [1, 2]}}}}
""")
    solves = Solves(study)
    assert [solve in solves.of_sweep for solve in solves.of_experiment["e"]] == [reuse, False]
