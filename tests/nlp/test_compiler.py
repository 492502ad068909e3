import hashlib
import os
import shlex
import subprocess
import sys

import casadi as ca
import numpy as np
import pytest

from gaitprior.nlp.compiler import cache_folder, compiler
from gaitprior.nlp.kernels import Kernel
from gaitprior.ocp import muscles
from gaitprior.ocp.node import SPEED, Node

needs_compiler = pytest.mark.skipif(not compiler(), reason="needs a C compiler")

BUILD = """
import logging, casadi as ca
from gaitprior.nlp.compiler import derivatives
logging.basicConfig(level="INFO")
x, p = ca.SX.sym("x"), ca.SX.sym("p")
print(derivatives(ca.Function("value", [x, p], [p * x**3])).hessian(2, 5, 1))
"""
# A compiler so slow that two builds which start together overlap.
SLOW_COMPILER = (
    "import subprocess, sys, time; time.sleep(1); sys.exit(subprocess.call(sys.argv[1:]))"
)


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GAITPRIOR_CACHE", str(tmp_path / "cache"))


def start_build(before="", **environment):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    command = [sys.executable, "-c", before + BUILD]
    return subprocess.Popen(command, env=os.environ | environment, **pipes)


def had_to_build(process):
    answer, messages = process.communicate()
    assert (process.returncode, answer.strip()) == (0, "60"), messages
    return "Building" in messages


@needs_compiler
@pytest.mark.parametrize(
    "command",
    ["no-such-compiler", shlex.join([sys.executable, "-c", "raise SystemExit(1)"])],
    ids=["missing", "failing"],
)
def test_without_a_compiler_kernels_give_the_same_values_and_warn(
    problem, point, monkeypatch, caplog, command
):
    traces = muscles.muscle_traces(problem.body, problem.mesh)
    trace = min(traces, key=lambda trace: trace.function.n_instructions())
    x = (problem.mesh.stencil @ point)[trace.signals]
    multipliers = np.random.default_rng(0).normal(size=(len(x), len(trace.outputs)))

    def evaluate():
        kernel = Kernel(trace)
        return kernel.value(x), kernel.jacobian(x), kernel.hessian(x, multipliers, convex=False)

    compiled = evaluate()
    assert "slower" not in caplog.text
    assert len(list(cache_folder().glob("*.so"))) == 1
    monkeypatch.setenv("CC", command)
    interpreted = evaluate()
    assert "slower" in caplog.text
    assert len(list(cache_folder().glob("*.hessian"))) == 1
    for first, second in zip(compiled, interpreted, strict=True):
        np.testing.assert_allclose(first, second, rtol=1e-12, atol=1e-12)


def test_a_changed_equation_gives_a_new_kernel_and_a_changed_constant_does_not(problem):
    def build(function, constant):
        node = Node(problem.body, problem.mesh)
        kernel = Kernel(node.trace({"y": node.constant(constant) * function(node.variable(SPEED))}))
        value = kernel.value(np.ones(kernel.signals.shape))[0, 0]
        return value, len({path.name.partition(".")[0] for path in cache_folder().iterdir()})

    assert build(ca.sin, 2) == (pytest.approx(2 * np.sin(1)), 1)
    assert build(ca.sin, 3) == (pytest.approx(3 * np.sin(1)), 1)
    assert build(ca.cos, 3) == (pytest.approx(3 * np.cos(1)), 2)


@needs_compiler
def test_of_two_processes_that_need_a_kernel_at_once_only_one_builds_it():
    command = shlex.join([sys.executable, "-c", SLOW_COMPILER, *compiler()])
    processes = [start_build(CC=command), start_build(CC=command)]
    assert sorted(map(had_to_build, processes)) == [False, True]


@pytest.mark.parametrize(
    ("environment", "suffix"),
    [pytest.param({}, ".so", marks=needs_compiler), ({"CC": "no-such-compiler"}, ".hessian")],
    ids=["compiled", "interpreted"],
)
def test_a_damaged_kernel_is_built_again(environment, suffix):
    assert had_to_build(start_build(**environment))
    (path,) = cache_folder().glob(f"*{suffix}")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 3])
    assert had_to_build(start_build(**environment))
    assert not had_to_build(start_build(**environment))


def test_a_cache_that_cannot_be_written_to_only_costs_time(tmp_path):
    (tmp_path / "file").touch()
    process = start_build(GAITPRIOR_CACHE=str(tmp_path / "file"), TMPDIR=str(tmp_path))
    answer, messages = process.communicate()
    assert answer.strip() == "60"
    assert "set GAITPRIOR_CACHE" in messages


def compiler_that(fault, *, when):
    """The real compiler, but for sources that contain `when`."""
    script = f"""
import subprocess, sys
source = sys.stdin.read()
if {when!r} in source:
    {fault}
else:
    subprocess.run(sys.argv[1:], input=source, text=True, check=True)
"""
    return shlex.join([sys.executable, "-c", script, *compiler()])


@needs_compiler
@pytest.mark.parametrize(
    ("fault", "when", "message"),
    [
        ("sys.exit('out of memory')", "hessian", "slower: out of memory"),
        ("open(sys.argv[-2], 'w').write('foreign')", "hessian", "its library does not load"),
        ("open(sys.argv[-2], 'w').write('foreign')", "math.h", "No working C compiler"),
    ],
    ids=["fails", "one_will_not_load", "none_will_load"],
)
def test_a_kernel_without_a_library_runs_interpreted_and_leaves_none(fault, when, message):
    process = start_build(CC=compiler_that(fault, when=when))
    answer, messages = process.communicate()
    assert (process.returncode, answer.strip()) == (0, "60"), messages
    assert message in messages
    assert not list(cache_folder().glob("*.so*"))


@needs_compiler
def test_a_whole_library_that_will_not_load_is_built_again():
    assert had_to_build(start_build())
    (library,) = cache_folder().glob("*.so")
    library.write_bytes(b"foreign")
    library.with_suffix(".so.sha256").write_text(hashlib.sha256(b"foreign").hexdigest())
    assert had_to_build(start_build())
    assert not had_to_build(start_build())


@needs_compiler
def test_each_compiler_and_platform_has_its_own_library():
    assert had_to_build(start_build())
    assert had_to_build(start_build(CC=shlex.join([*compiler(), "-g"])))
    other_libc = "import platform; platform.libc_ver = lambda: ('musl', '1')"
    assert had_to_build(start_build(other_libc))
    assert len(list(cache_folder().glob("*.so"))) == 3
