import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaitprior.nlp.mesh import EVERY_NODE, HalfMesh, Layout, OpenMesh, Quantity, Tap

# Each signal is a sum of harmonics of the whole cycle, which lasts two half cycles.
HARMONICS = {
    "right": {1: 1 + 0.5j, 2: 0.3j},
    "left": {1: -1 - 0.5j, 2: 0.3j},  # the right one, half a cycle later
    "sway": {1: 0.7j, 3: 0.1},  # changes sign every step
    "bounce": {0: 0.9, 2: 0.4 - 0.1j},  # repeats every step
}
QUANTITIES = [
    Quantity("right", mirror=("left", 1)),
    Quantity("left", mirror=("right", 1)),
    Quantity("sway", mirror=("sway", -1)),
    Quantity("bounce"),
    Quantity("duration", per_node=False),
]
meshes = st.integers(3, 40).map(lambda nodes: HalfMesh(QUANTITIES, nodes))
seeds = st.integers(0, 2**32 - 1)


def exact(mesh, *, derivative=0, later=0.0):
    phase = np.arange(mesh.nodes) / mesh.nodes + later
    signals = {
        name: sum(
            size * (1j * np.pi * k) ** derivative * np.exp(1j * np.pi * k * phase)
            for k, size in harmonics.items()
        ).real
        for name, harmonics in HARMONICS.items()
    }
    return mesh.pack(signals | {"duration": 0.0 if derivative else 0.55})


def tapped(mesh, variables, tap):
    signals = mesh.stencil @ variables
    result = np.empty(len(mesh))
    for name, places in mesh.index.items():
        result[places] = signals[mesh.signal(name, tap)]
    return result


@pytest.mark.parametrize(("tap", "derivative"), [(Tap.SLOPE, 1), (Tap.CURVATURE, 2)])
def test_differences_are_of_second_order_at_every_node(tap, derivative):
    def error(nodes):
        mesh = HalfMesh(QUANTITIES, nodes)
        return abs(tapped(mesh, exact(mesh), tap) - exact(mesh, derivative=derivative)).max()

    assert error(20) / error(40) == pytest.approx(4, rel=0.05)


@given(meshes)
def test_the_first_node_follows_the_mirror_image_of_the_last(mesh):
    previous = tapped(mesh, exact(mesh), Tap.PREVIOUS)
    np.testing.assert_allclose(previous, exact(mesh, later=-1 / mesh.nodes), atol=1e-12)


@given(meshes)
def test_the_other_half_continues_the_cycle(mesh):
    np.testing.assert_allclose(mesh.other_half(exact(mesh)), exact(mesh, later=1), atol=1e-12)


@given(meshes, seeds)
def test_two_half_cycles_are_a_whole(mesh, seed):
    variables = np.random.default_rng(seed).normal(size=len(mesh))
    np.testing.assert_array_equal(mesh.other_half(mesh.other_half(variables)), variables)


@given(meshes, seeds, st.sampled_from(Tap))
def test_every_tap_commutes_with_the_mirror(mesh, seed, tap):
    variables = np.random.default_rng(seed).normal(size=len(mesh))
    mirrored_first = tapped(mesh, mesh.other_half(variables), tap)
    tapped_first = mesh.other_half(tapped(mesh, variables, tap))
    np.testing.assert_allclose(mirrored_first, tapped_first, atol=1e-9)


def test_the_curvature_sees_a_zigzag_that_the_slope_cannot():
    mesh = HalfMesh(QUANTITIES, 20)
    alternating = mesh.pack({"bounce": (-1.0) ** np.arange(20)})
    assert not tapped(mesh, alternating, Tap.SLOPE).any()
    assert tapped(mesh, alternating, Tap.CURVATURE)[mesh.index["bounce"]].all()


def test_a_layout_holds_a_quantity_of_the_whole_gait_once():
    layout = Layout([Quantity("a", 0, 1), Quantity("b", -2, 2, per_node=False)], nodes=3)
    assert layout.pack({"a": [1, 2, 3], "b": 4}).tolist() == [1, 2, 3, 4]
    assert layout.lower.tolist() == [0, 0, 0, -2]
    assert layout.upper.tolist() == [1, 1, 1, 2]


def test_each_entry_knows_its_node():
    quantities = [Quantity("a"), Quantity("b", per_node=False)]
    assert HalfMesh(quantities, 3).node_of.tolist() == [0, 1, 2, EVERY_NODE]
    assert OpenMesh(quantities, 3, steps=1).node_of.tolist() == [0, 0, 1, 2, 2, EVERY_NODE]
