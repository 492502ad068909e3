"""The prior's view of a body without arms."""

import numpy as np
import pytest

from gaitprior import Scenario
from gaitprior.base.channels import ARM_ANGLES
from gaitprior.body.anatomy import gait_obstacles
from gaitprior.body.model import stem
from gaitprior.ocp.node import Node
from gaitprior.ocp.terms.prior import likelihood
from gaitprior.plots.body import flesh
from gaitprior.prediction.problem import gait_mesh
from gaitprior.prior.density import Evaluation


@pytest.fixture(scope="module")
def armless(problem):
    model, arm = problem.model, ("humerus", "ulna", "radius", "hand")
    parts = {
        "coordinates": [c for c in model.coordinates if stem(c.name) not in ARM_ANGLES],
        "segments": [s for s in model.segments if stem(s.name) not in arm],
        "markers": [],
    }
    return model.model_validate(dict(model) | parts)


def kernel_on(model, prior, gait):
    """The prior's kernel, and its inputs at the nodes of a gait."""
    body = Scenario().edited(model)
    mesh = gait_mesh(Scenario(), body)
    variables = mesh.pack({n: gait.nodes[n].to_numpy()[: len(i)] for n, i in mesh.index.items()})
    kernel = likelihood(Node(body, mesh), prior)[0]
    return kernel, (mesh.stencil @ variables)[kernel.signals]


def test_missing_arms_are_blank_and_are_not_scored(problem, shipped_prior, armless, shipped_walk):
    prior = shipped_prior
    whole, x = kernel_on(problem.model, prior, shipped_walk)
    is_arm = np.array([name.startswith(ARM_ANGLES) for name in prior.channels])
    blanked = np.where(is_arm, prior.offset, whole._views.value(x).reshape(-1, len(prior.channels)))
    shares = Evaluation(prior, blanked).nll / len(prior.channels)
    expected = shares[:, ~is_arm].sum(axis=1).reshape(len(x), -1).mean(axis=1)

    kernel, x = kernel_on(armless, prior, shipped_walk)
    np.testing.assert_allclose(kernel.value(x)[:, 0], expected, atol=1e-12)


def test_the_derivatives_without_arms(shipped_prior, armless, shipped_walk, assert_derivative):
    kernel, x = kernel_on(armless, shipped_prior, shipped_walk)

    def at_first_node(evaluate):
        return lambda first: evaluate(np.vstack([first, x[1:]]))[0]

    upper = np.zeros((x.shape[1],) * 2)
    upper[*kernel.hessian_pattern] = kernel.hessian(x, np.ones((len(x), 1)), convex=False)[0]
    assert_derivative(at_first_node(kernel.value), kernel.jacobian(x)[:1], x[0])
    assert_derivative(at_first_node(kernel.jacobian), upper + np.triu(upper, 1).T, x[0])


def test_a_body_without_arms_may_walk_and_keeps_its_trunk(problem, armless):
    assert gait_obstacles(armless) == []
    own, whole = ([p for p in flesh(model) if not p.side] for model in (armless, problem.model))
    assert len(own) == len(whole)
