"""The cache of derivatives and of our C library, and doing without a compiler."""

import hashlib
import os
import shlex
import subprocess
import sys

import casadi as ca
import numpy as np
import pytest

import gaitprior
from gaitprior.nlp import native
from gaitprior.nlp.cache import cache_folder
from gaitprior.nlp.kernels import Kernel
from gaitprior.ocp.node import SPEED, Node

needs_compiler = pytest.mark.skipif(not native.library(), reason="needs a C compiler")

BUILD = """
import logging, casadi as ca, numpy as np
from gaitprior.nlp.derivatives import derivatives
logging.basicConfig(level="INFO")
x, p = ca.SX.sym("x"), ca.SX.sym("p")
hessian = derivatives(ca.Function("value", [x, p], [p * x**3]).serialize()).hessian
print(hessian.over(1)(*np.array([[2.0], [5.0], [1.0]]))[0, 0])
"""


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GAITPRIOR_CACHE", str(tmp_path / "cache"))
    return cache_folder()


def start_build(before="", **environment):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    command = [sys.executable, "-c", before + BUILD]
    return subprocess.Popen(command, env=os.environ | environment, **pipes)


def messages_of(process):
    answer, messages = process.communicate()
    assert (process.returncode, answer.strip()) == (0, "60.0"), messages
    return messages


def had_to_derive(process):
    return "Deriving" in messages_of(process)


@needs_compiler
def test_without_a_compiler_a_solve_warns_and_agrees(monkeypatch, caplog):
    compiled = gaitprior.simulate(speed=1.2)
    assert "slower" not in caplog.text
    monkeypatch.setenv("CC", "no-compiler-for-a-solve")
    interpreted = gaitprior.simulate(speed=1.2)
    assert "slower" in caplog.text
    assert compiled.converged and interpreted.converged
    assert compiled.record.compiled and not interpreted.record.compiled
    assert interpreted.record.costs == pytest.approx(compiled.record.costs, rel=1e-3)
    angles = [each.nodes.filter(like="position/") for each in (compiled, interpreted)]
    np.testing.assert_allclose(*angles, atol=1e-3)


def test_a_changed_equation_gives_a_new_kernel_and_a_changed_constant_does_not(problem, cache):
    def build(function, constant):
        node = Node(problem.body, problem.mesh)
        kernel = Kernel(node.trace({"y": node.constant(constant) * function(node.variable(SPEED))}))
        value = kernel.value(np.ones(kernel.signals.shape))[0, 0]
        return value, len([*cache.glob("*.tapes"), *cache.glob("*.functions")])

    assert build(ca.sin, 2) == (pytest.approx(2 * np.sin(1)), 1)
    assert build(ca.sin, 3) == (pytest.approx(3 * np.sin(1)), 1)
    assert build(ca.erf, 3) == (pytest.approx(3 * 0.8427008), 2)  # one that tape.c lacks


@needs_compiler
def test_processes_build_once_and_again_only_what_is_damaged_or_foreign(cache):
    assert sorted(map(had_to_derive, [start_build(), start_build()])) == [False, True]
    (library,), (tapes,) = cache.glob("*.so"), cache.glob("*.tapes")
    whole = library.stat().st_size
    for path in library, tapes:
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 3])
    assert had_to_derive(start_build())
    assert library.stat().st_size == whole

    library.write_bytes(b"foreign")
    library.with_suffix(".so.sha256").write_bytes(hashlib.sha256(b"foreign").digest())
    assert messages_of(start_build()) == ""
    assert library.stat().st_size == whole

    messages_of(start_build(CC="cc -O1 -DANOTHER"))
    messages_of(start_build("import platform; platform.libc_ver = lambda: ('musl', '1')"))
    assert len(list(cache.glob("*.so"))) == 3


def test_a_cache_that_cannot_be_written_to_only_costs_time(tmp_path):
    (tmp_path / "file").touch()
    process = start_build(GAITPRIOR_CACHE=str(tmp_path / "file"), TMPDIR=str(tmp_path), CC="none")
    assert "set GAITPRIOR_CACHE" in messages_of(process)


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("sys.exit('out of memory')", "out of memory"),
        ("'-o' in sys.argv and open(sys.argv[-2], 'w').write('foreign')", "No working C compiler"),
    ],
    ids=["fails", "will_not_load"],
)
def test_a_compiler_that_gives_no_library_leaves_none_in_the_cache(script, message, cache):
    command = shlex.join([sys.executable, "-c", f"import sys; {script}"])
    assert message in messages_of(start_build(CC=command))
    assert not list(cache.glob("*.so"))
