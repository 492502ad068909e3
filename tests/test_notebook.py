"""The shipped notebook, run by IPython on a coarse mesh."""

import json
import sys
from pathlib import Path

import joblib
import pytest
from IPython.core.interactiveshell import InteractiveShell

from gaitprior import Scenario

NOTEBOOK = Path(__file__).parents[1] / "examples" / "study.ipynb"


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    """The notebook's variables, and the HTML that each of its cells shows."""
    cells = json.loads(NOTEBOOK.read_text(encoding="utf-8"))["cells"]
    folder = tmp_path_factory.mktemp("notebook")
    with pytest.MonkeyPatch.context() as patch, joblib.parallel_config(backend="sequential"):
        patch.chdir(folder)
        patch.setenv("IPYTHONDIR", str(folder))
        patch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # the shell takes its place
        patch.setattr(Scenario, "nodes", property(lambda self: self.solver.nodes or 15))
        shell, shown = InteractiveShell(), []
        shell.display_formatter.active_types = ["text/html"]
        for cell in cells:
            if cell["cell_type"] == "code":
                outcome = shell.run_cell("".join(cell["source"]))
                outcome.raise_error()
                shown.append(shell.display_formatter.format(outcome.result)[0]["text/html"])
    return shell.user_ns, shown


def test_it_finds_that_a_heavier_pack_costs_more_and_loads_the_hip(ran):
    variables, (_, figure_and_table, comparison) = ran
    table = variables["packs"].table
    assert {*table["status"]} == {"converged"}
    assert (table[["net_cost_of_transport", "hip_joint_force_bw"]].diff()[1:] > 0).all(axis=None)
    assert "<img" in figure_and_table and "<table" in figure_and_table
    assert "mass_kg=20" in comparison


def test_a_solution_shows_a_player_that_runs_and_its_report(ran, open_page, tmp_path):
    (tmp_path / "cell.html").write_text(f"<meta charset=utf-8>{ran[1][0]}", encoding="utf-8")
    page = open_page(tmp_path / "cell.html")
    page.frame_locator("iframe").locator(".gp-view canvas").first.wait_for()
    assert page.locator("img").evaluate("image => image.naturalWidth") > 1000
