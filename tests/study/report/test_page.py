import re
import shutil
from contextlib import chdir
from dataclasses import replace
from html import escape, unescape
from pathlib import Path

import pandas as pd
import pytest
import yaml
from PIL import Image

from gaitprior import assets
from gaitprior.base.storage import write_table
from gaitprior.prior.density import Prior
from gaitprior.study.claims import COLUMNS
from gaitprior.study.config import load_study
from gaitprior.study.report import page as report_page
from gaitprior.study.report.page import Playlist, Solve

ROOT = Path(__file__).parents[3]
CONFIG = load_study([ROOT / "config/config.yaml"]).model_dump(mode="json", exclude_unset=True)
HOSTILE = "<img src=x onerror=window.hit=1>&{{7}}"
FAILURE = f"iteration limit reached </script>{HOSTILE}"
TABLES = {
    "claims": pd.DataFrame(
        [
            (4, "faithful", "1.21 m/s", "1.90 m/s", "not reproduced", "2 of 3", 6.25, "within 0.1"),
            (4, "improved", "1.21 m/s", HOSTILE, "not run", "", 6.25, "within 0.1"),
            (11, "faithful", "−5.9 %", "-4.0 %", "partly", "3 of 3", 6.25, "it falls"),
        ],
        columns=list(COLUMNS),
    ),
    "targets": pd.DataFrame(
        [
            ("improved", "r_min", 1.2, 0.971, 0.96, 1, True),
            ("improved", "r_min", 3.5, None, 0.94, 1, False),
            ("improved", "transition_mps", None, 2.41, 1.9, 2.3, False),
        ],
        columns=["method", "target", "speed_mps", "value", "lowest", "highest", "met"],
    ),
    "corpus": pd.DataFrame(
        [
            ("a/1", "lab", "ann", "walk", 1.1, 4.0, 0.5),
            ("a/2", "lab", "ann", "run", 3.0, 2.5, 0.0),
            (HOSTILE, "lab", "bob", "run", 9.0, 0.0, 7.0),
        ],
        columns=["trial", "dataset", "person", "gait", "speed_mps", "kept_s", "dropped_s"],
    ),
}


def build(page, solutions=(), results=(), inputs="rebuilt"):
    named = {f"{path.parent.name}/{path.stem}": path for path in solutions}
    priors = {path.parent.name: assets.PRIOR for path in solutions}
    with chdir(ROOT):
        report_page.report_page(page, CONFIG, list(results), named, priors, inputs)
    return page.read_text(encoding="utf-8")


def words(html, section=None):
    """What a reader sees, in the whole page or in one section."""
    html = re.sub(r"<(script|style).*?</\1>", "", html, flags=re.DOTALL)
    if section:
        html = re.search(f'<section id="{section}">(.*?)</section>', html, re.DOTALL)[1]
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", html)).split())


@pytest.fixture(scope="module")
def solutions(tmp_path_factory, shipped_walk, shipped_run):
    folder = tmp_path_factory.mktemp("solutions")
    record = shipped_run.record
    diagnosis = {
        "max_constraint_violation": 0.25,
        "worst_constraints": {"tendon_balance": 0.25},
        "active_bounds": {"half_cycle_s": 0.4},
    }
    changes = {"status": FAILURE, "diagnosis": record.diagnosis.model_copy(update=diagnosis)}
    failed = replace(
        shipped_run,
        scenario=shipped_run.scenario.replace(seed=2),
        record=record.model_copy(update=changes),
    )
    named = {
        "improved/speed=1.2": shipped_walk,
        "improved/speed=3.5": shipped_run,
        f"faithful/{HOSTILE}": failed,
        "improved/speed=1.2+again": shipped_walk,
    }
    paths = [folder / f"{name}.safetensors" for name in named]
    for path, solution in zip(paths, named.values(), strict=True):
        solution.save(path)
    return paths


@pytest.fixture(scope="module")
def page(tmp_path_factory, solutions):
    folder = tmp_path_factory.mktemp("results")
    for name in (f"{HOSTILE}.png", "trends.png", "headline.png", "animation.gif", "mine.pdf"):
        Image.new("RGB", (40, 20), "grey").save(folder / name)
    for name, table in TABLES.items():
        write_table(folder / f"{name}.csv", table)
    build(folder / "report.html", solutions, sorted(folder.iterdir()))
    return folder / "report.html"


@pytest.fixture(scope="module")
def html(page):
    return page.read_text(encoding="utf-8")


def test_the_headline_comes_first_and_a_figure_needs_no_caption(html):
    shown = re.findall(r'<img src="data:image/png;base64,[^"]+" alt="The figure ([^"]+)"', html)
    assert shown == ["headline", "trends", escape(HOSTILE)]
    assert html.index("Predicted gait against measured gait") < html.index('id="claims"')
    assert "Cadence, duty factor and cost against speed" in words(html, "figures")
    assert 'download="mine.pdf"' in html
    assert "animation.gif" not in html


def test_a_claim_has_its_verdict_in_words_its_criterion_and_the_priors_data(html):
    claims = words(html, "claims")
    assert "4 1.21 m/s Criterion: within 0.1 faithful ✗ not reproduced 1.90 m/s 2 of 3" in claims
    assert "◐ partly -4.0 % 3 of 3 6.2 min" in claims
    assert "Prior’s data paper: 58 h" in claims
    assert "faithful 0 1 1 0 0 improved 0 0 0 0 1" in claims


def test_a_target_without_a_value_is_missed(html):
    targets = words(html, "targets")
    assert "improved meets 1 of 3" in targets
    assert "1.2 ✓ 0.971 0.96 to 1 3.5 ✗ no value 0.94 to 1" in targets
    assert "transition (m/s): ✗ 2.41 1.9 to 2.3" in targets


def test_a_failed_solve_is_counted_at_the_top_and_listed_apart(html, shipped_run):
    assert "3 of 4 solves converged, and 1 failed" in words(html)
    summary, failures, every = re.split("Failed solves|Every solve", words(html, "convergence"))
    assert "improved ✓ 3 of 3" in summary
    assert "faithful ✗ 0 of 1" in summary
    record = shipped_run.record
    iterations = sum(stage.iterations for stage in record.stages)
    row = f"✗ {FAILURE} {record.started_from} {iterations} {record.seconds:.1f} 2.5e-01"
    assert f"{row} tendon_balance 1 half_cycle_s 0.4" in failures
    assert (failures.count("Play "), every.count("Play ")) == (1, 4)


def test_the_data_name_the_priors_people_and_total_what_was_kept(html):
    data, prior = words(html, "data"), Prior.load(assets.PRIOR)
    assert f"improved, faithful {prior.minutes:.1f} {len(prior.trained_on)} people" in data
    assert all(person in data for person in (*prior.trained_on, *prior.validated_on))
    assert "lab walk, run 1 2 1.10 3.00 6.5 7.5" in data
    assert "Hamner & Delp 2013" in data
    assert "were rebuilt from the public data" in words(html)


def test_the_config_is_resolved_and_the_versions_are_the_solves_own(html, shipped_walk):
    config = yaml.safe_load(unescape(re.search("<pre>(.*?)</pre>", html, re.DOTALL)[1]))
    effort = config["methods"]["faithful_effort"]
    assert effort["scenario"]["body"]["max_activation"] == 5  # from the method that it is like
    assert effort["prior"]["epochs"] > 0  # a default
    assert config["experiments"]["energy_models"]["scenario"] == {"speed": "free"}
    assert f"casadi {shipped_walk.record.versions['casadi']} " in words(html, "versions")


def test_names_stay_text_and_nothing_points_outside_the_page(html):
    assert "<img src=x" not in html
    markup = re.sub(r"(<script[^>]*>).*?</script>", r"\1", html, flags=re.DOTALL)
    addresses = re.findall(r'(?:src|href)="([^"]{1,5})', markup)
    assert {address for address in addresses if not address.startswith("#")} == {"data:"}
    assert not re.search(r"url\(|@import", markup)


def test_a_run_that_made_nothing_and_had_no_data_still_gets_a_page(tmp_path):
    text = words(build(tmp_path / "report.html", inputs="shipped"))
    assert "used the shipped model" in text
    assert "This run judges none" in text
    assert "Convergence" not in text


def test_a_large_run_plays_its_lowest_seeds_and_says_so(tmp_path, solutions, monkeypatch):
    monkeypatch.setattr(report_page, "MAX_PLAYED", 3)
    html = build(tmp_path / "report.html", solutions)
    assert "the player holds 3 of the 4 solutions" in words(html, "gaits")
    played = re.findall('<button data-play="([^"]+)"', html)
    assert played == ["improved/speed=1.2", "improved/speed=3.5", "improved/speed=1.2+again"]
    assert FAILURE in words(html, "convergence")


def test_the_playlist_keeps_the_first_two_whatever_their_seed_and_reads_late(tmp_path, solutions):
    walk, _, failed, again = map(Solve.read, ("a/1", "a/2", "b/3", "a/4"), solutions)
    gone = Solve.read("a/gone", Path(shutil.copy(walk.path, tmp_path)))
    gone.path.unlink()
    playlist = Playlist([failed, gone, walk, again], limit=2)
    assert list(playlist) == [failed.label, gone.label]
    assert gone.label in playlist
    assert playlist[failed.label].record.status == FAILURE


def test_in_a_browser_the_button_of_a_failed_solve_plays_it(open_page, page):
    """`open_page` fails the test on any error in the console, or request for another file."""
    tab = open_page(page)
    assert tab.eval_on_selector_all("img", "all => all.map(i => i.naturalWidth)") == [40] * 3
    tab.locator("#failures ~ .wide button").click()
    tab.locator(".gp-failure", has_text=FAILURE).wait_for()
    assert tab.evaluate("window.hit") is None
