import sys
import webbrowser
from pathlib import Path

import pytest

from gaitprior import summarise
from gaitprior.cli.main import main

ODD = "a&b <i>'run'"


@pytest.fixture
def opened(monkeypatch):
    addresses = []
    monkeypatch.setattr(webbrowser, "open", addresses.append)
    return addresses


@pytest.fixture
def view(tmp_path, monkeypatch, capsys, opened, shipped_walk):
    """Run `gaitprior view` beside a folder of results named walk: its status, output and errors."""
    monkeypatch.chdir(tmp_path)
    shipped_walk.save("walk/solution.safetensors")

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["gaitprior", "view", *arguments])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code or 0, *capsys.readouterr()

    return run


def test_the_page_plays_each_run_and_gives_its_figures(view, open_page, shipped_walk, failed_run):
    failed_run.save(f"{ODD}/solution.safetensors")
    assert view("walk", ODD, "./walk", "--out", "new/both.html") == (0, "new/both.html\n", "")
    page = open_page("new/both.html")
    page.wait_for_selector(".gp-failure:has-text('Not converged')")
    assert page.locator("#figures button").all_inner_texts() == ["walk", ODD]
    assert f"{summarise(shipped_walk)['cost_of_transport']:.2f}" in page.inner_text("#figures")
    assert failed_run.record.status in page.inner_text("#convergence .failed")
    page.locator("#convergence button").last.click()
    page.wait_for_selector(".gp-pane:first-child .gp-failure:has-text('Not converged')")
    assert page.locator(".gp-label").all_inner_texts() == [ODD, "walk"]


def test_a_browser_opens_only_from_a_terminal(view, opened, monkeypatch):
    page = Path("walk", "view.html")
    assert view("walk") == (0, f"{page}\n", "")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert view("walk", "--no-open")[0] == 0
    assert not opened
    assert view("walk/solution.safetensors")[0] == 0
    assert opened == [page.resolve().as_uri()]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "Missing argument"),
        (["walk", "absent"], "absent: no such file"),
        (["."], "solution.safetensors: no such file"),
        (["notes.txt"], "not a gaitprior solution file"),
        (["walk", "--out", "walk"], "--out must name the page"),
        (["walk", "--out", "walk/solution.safetensors"], "--out must name the page"),
        (["walk", "--out", "notes.txt/view.html"], "notes.txt is not a folder"),
    ],
)
def test_bad_input_gets_one_line_and_no_page(view, arguments, cause):
    Path("notes.txt").write_text("not a solution")
    status, output, errors = view(*arguments)
    (line,) = errors.splitlines()
    assert (status, output) == (2, "")
    assert cause in line
    assert not list(Path().rglob("*.html"))
