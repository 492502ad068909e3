import json
import os
import shutil
import signal
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

import gaitprior
from gaitprior import assets
from gaitprior.cli.main import main
from gaitprior.nlp import kernels
from gaitprior.ocp.outputs import outputs
from gaitprior.prediction.problem import gait_problem
from gaitprior.prior.density import Prior

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def mirror():
    folder = os.environ.get("GAITPRIOR_DATA_MIRROR")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs the public data: set GAITPRIOR_DATA_MIRROR")
    return Path(folder)


@pytest.fixture(scope="session")
def shipped_walk():
    return gaitprior.Solution.load(assets.nearest_gait("walk", 1.2))


@pytest.fixture(scope="session")
def shipped_run():
    return gaitprior.Solution.load(assets.nearest_gait("run", 3.5))


@pytest.fixture(scope="session", params=["walk", "run"])
def shipped_gait(request):
    return request.getfixturevalue(f"shipped_{request.param}")


@pytest.fixture(scope="session")
def reevaluated():
    """A stored gait's motion, with the energy that the present equations give it."""

    def evaluate(gait):
        problem = gait_problem(gait.scenario, gait.body, Prior.load(assets.PRIOR))
        half = gait.nodes[list(problem.mesh.index)][: problem.mesh.nodes]
        variables = problem.with_true_rate(problem.mesh.pack(dict(half.items())))
        record = gait.record.model_copy(update={"costs": problem.costs(variables)})
        nodes = problem.mesh.motion(variables).join(outputs(gait.body, problem.mesh, variables))
        return replace(gait, record=record, nodes=nodes)

    return evaluate


@pytest.fixture
def edited_model(tmp_path):
    """The shipped model's file, after `edit` has changed its JSON content in place."""

    def write(edit):
        content = json.loads(assets.MODEL.read_text(encoding="utf-8"))
        edit(content)
        path = tmp_path / "edited.json"
        path.write_text(json.dumps(content))
        return path

    return write


@pytest.fixture(scope="module")  # while Playwright runs, no other test could start an event loop
def browser():
    """Headless Chromium, as Playwright's `Browser`."""
    names = "chromium", "chromium-browser", "google-chrome"
    program = next(filter(None, map(shutil.which, names)), None)
    if not program:
        pytest.skip("needs Chromium on the PATH")
    from playwright.sync_api import sync_playwright

    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program,
            chromium_sandbox=not as_root,  # with its sandbox, it refuses to start as root
            args=["--disable-quic", "--enable-unsafe-swiftshader"],  # WebGL without a GPU
        )


# Without a graphics card, a player that plays leaves the page little time for anything else.
PAUSE_AT_ONCE = """addEventListener("click", ({ target }) => {
  const { player } = document.querySelector(".gp-player");
  if (!player || !target.closest("[data-play]")) return;
  window.played = player.playing;
  player.play(false);
})"""


@pytest.fixture
def open_page(browser):
    """Open an HTML file, as Playwright's `Page`, after running the JavaScript `before`.

    With `phone`, the screen is 390 px wide and takes touches.
    The test fails if the page logs an error or asks for any other file. The player starts paused.
    A button that plays a gait sets `window.played`, and leaves it paused.
    """
    pages, problems = [], []

    def open_file(path, before="", *, phone=False):
        size = {"width": 390 if phone else 1000, "height": 700}
        page = browser.new_page(
            viewport=size, offline=True, reduced_motion="reduce", has_touch=phone, is_mobile=phone
        )
        pages.append(page)
        address = Path(path).resolve().as_uri()
        page.on("pageerror", problems.append)
        page.on("console", lambda line: line.type == "error" and problems.append(line.text))
        page.on("request", lambda asked: asked.url != address and problems.append(asked.url))
        page.add_init_script(f"{PAUSE_AT_ONCE};{before}")
        page.goto(address)
        return page

    yield open_file
    for page in pages:
        page.close()
    assert not problems


@pytest.fixture(scope="session")
def assert_derivative():
    """Compare a matrix with a function's central differences, along random directions."""

    def check(function, matrix, x, step=1e-6):
        for direction in np.random.default_rng(1).normal(size=(2, len(x))):
            change = function(x + step * direction) - function(x - step * direction)
            assert np.any(change)
            # Each entry is judged by the size of its own terms, so a small row cannot hide.
            size = abs(matrix) @ abs(direction)
            error = abs(matrix @ direction - change / (2 * step))
            np.testing.assert_array_less(error, 1e-4 * size + 1e-8 * size.max())

    return check


@pytest.fixture
def usual_interrupts():
    """As in a terminal. A shell starts its background jobs with the signal ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.fixture
def command(tmp_path, monkeypatch, capsys, usual_interrupts):
    """Run the command in this process and an empty folder: its status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["gaitprior", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code or 0, *capsys.readouterr()

    return run


@pytest.fixture(scope="session")
def shipped_prior():
    return Prior.load(assets.PRIOR)


@pytest.fixture(scope="session")
def problem_of(shipped_walk, shipped_prior):
    """A scenario's problem, on the shipped body unless another model is given."""

    def build(scenario, model=shipped_walk.model):
        return gait_problem(scenario, scenario.edited(model), shipped_prior)

    return build


@pytest.fixture(scope="session")
def problem(problem_of):
    """The whole body, on a small mesh."""
    return problem_of(gaitprior.Scenario().replace(speed="free", solver={"nodes": 11}))


@pytest.fixture(scope="session")
def point(problem, shipped_walk):
    """Variables near a real walk, but far enough from it to break every equation."""
    noise = np.random.default_rng(0).uniform(0, 0.005, len(problem.mesh))
    return problem.variables(shipped_walk.nodes) + noise


@pytest.fixture
def functions_of(monkeypatch):
    """The functions that building something would derive and compile."""
    derivatives = kernels.derivatives

    def listed(build):
        found = []
        monkeypatch.setattr(kernels, "derivatives", lambda f: found.append(f) or derivatives(f))
        build()
        return found

    return listed
