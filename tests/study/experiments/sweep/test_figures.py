METHODS = {
    "mine": {},
    "lazy": {"like": "mine", "scenario": {"objective": "effort"}},
    "blind": {"like": "mine", "scenario": {"weights": {"prior": 0}}},
    "other": {},
    "orphan": {"like": "other"},
}
SWEEP = {
    "methods": ["mine", "lazy", "orphan", "blind"],
    "seeds": [1],
    "walk": {"speeds_mps": [1.13, 1.23, "free"], "cold_mps": 1.23},
    "run": {"speeds_mps": [3.0], "cold_mps": 3.0},
}


def test_methods_are_found_by_their_settings_and_speeds_by_nearness(plan_of):
    plan = plan_of(methods=METHODS, sweep=SWEEP)
    [(speed_mps, tried)] = plan.maker(plan.out / "curves.png").arguments["speeds"]
    assert (speed_mps, list(tried)) == (1.23, ["mine", "blind", "orphan"])
    assert tried["blind"] == [plan.solution("blind/speed=1.23+gait=walk+seed=1")]
    [(_, tried)] = plan.maker(plan.out / "poses.png").arguments["speeds"]
    assert list(tried) == ["mine", "orphan"]
    assert plan.out / "curves.png" in plan.default.results


def test_the_quick_config_draws_only_the_headline(plan_of):
    drawn = [path.name for path in plan_of("quick").default.results if path.suffix == ".pdf"]
    assert drawn == ["headline.pdf"]
