import numpy as np
import pytest

from gaitprior.base.channels import mirror_source
from gaitprior.body.model import opposite
from gaitprior.ocp.diagnosis import diagnose
from gaitprior.ocp.node import METABOLIC_RATE


def mirrored_row(model, name):
    """The row whose value this one takes half a cycle later, and the sign."""
    kind, _, part = name.partition("/")
    if kind == "balance":
        sign = model.coordinate[part].mirror_sign(model.coordinate[opposite(part)])
    elif kind == "contact":
        _, sign = mirror_source(part)
    else:
        sign = 1
    return opposite(name), sign


def test_half_a_cycle_later_the_rows_are_their_mirror_images(problem, point):
    now, index = problem.assembly.values(point), problem.rows.index
    later = problem.assembly.values(problem.mesh.other_half(point))
    for name, places in index.items():
        twin, sign = mirrored_row(problem.model, name)
        np.testing.assert_allclose(later[places], sign * now[index[twin]], atol=1e-6, err_msg=name)


def test_the_rows_do_not_depend_on_where_the_body_is_along_the_ground(problem, point):
    moved = point + problem.mesh.pack({f"position/{problem.model.root_translation(0)}": 0.7})
    values = problem.assembly.values
    np.testing.assert_allclose(values(moved), values(point), atol=1e-8)


def test_variables_survive_the_trip_through_a_whole_cycle(problem, shipped_walk):
    variables = problem.variables(shipped_walk.nodes)
    cycle = problem.mesh.table(variables)
    assert len(cycle) == 2 * problem.mesh.nodes
    np.testing.assert_allclose(problem.variables(cycle), variables, atol=1e-12)


def test_a_start_has_the_metabolic_rate_of_its_muscles(problem, shipped_walk):
    variables = problem.variables(shipped_walk.nodes.assign(**{METABOLIC_RATE: 100.0}))
    excess = problem.assembly.values(variables)[problem.rows.index[METABOLIC_RATE][0]]
    assert excess == pytest.approx(0, abs=1e-9)


def test_the_diagnosis_names_what_was_broken(problem, shipped_walk):
    mesh, variables = problem.mesh, problem.variables(shipped_walk.nodes)
    before = diagnose(problem.assembly, variables)
    limit_rad = problem.model.coordinate["pro_sup_r"].range[1]
    variables[mesh.index["force/grf_z_r"][3]] += 1000
    variables[mesh.index["position/pro_sup_r"][3]] = limit_rad
    variables[mesh.index["activation/pect_r"]] = problem.body.max_activation

    found = diagnose(problem.assembly, variables)
    assert next(iter(found.worst_constraints)) == "contact/grf_z_r"
    assert found.max_constraint_violation == pytest.approx(1000, abs=1)
    assert "position/pro_sup_r" not in before.active_bounds
    assert found.active_bounds["position/pro_sup_r"] == limit_rad
    assert "pect_r" not in before.saturated_muscles
    assert found.saturated_muscles["pect_r"] == found.saturated_muscles["pect_l"] == 0.5
