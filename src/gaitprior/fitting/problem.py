"""The problem of a person's gait: an edited body's prediction, and terms that follow a cycle."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

import casadi as ca
import pandas as pd

from gaitprior.body.edited import EditedBody
from gaitprior.nlp.mesh import FullMesh
from gaitprior.ocp.fitted import Person
from gaitprior.ocp.node import Node
from gaitprior.ocp.problem import Problem
from gaitprior.ocp.solution import Solution
from gaitprior.ocp.terms import Term
from gaitprior.ocp.terms.angles import angles
from gaitprior.ocp.terms.emg import emg, gains, modelled_envelopes
from gaitprior.ocp.terms.forces import forces
from gaitprior.prediction.problem import anchored_weights, gait_mesh, task_conditions, task_terms
from gaitprior.prior.density import Prior
from gaitprior.scenario import Scenario


class Targets(NamedTuple):
    """What a gait is drawn towards."""

    cycle: pd.DataFrame  # a row for each node, and the columns position/…, force/… and emg/…
    stride_s: float
    typical: Solution  # the gait of the unimpaired body, at which the prior is anchored


def person_problem(
    scenario: Scenario, body: EditedBody, prior: Prior, person: Person, targets: Targets
) -> Problem:
    envelopes = columns_of(targets.cycle, "emg")
    terms: dict[str, Term] = {
        **task_terms(scenario, prior, targets.typical),
        "angles": partial(
            angles, measured=columns_of(targets.cycle, "position"), trust=person.trust
        ),
        "forces": partial(forces, measured_bw=columns_of(targets.cycle, "force")),
        "emg": partial(emg, envelopes=envelopes, muscles=person.muscles),
        "stride": partial(_stride, stride_s=targets.stride_s),
    }
    forward, _, sideways = (f"position/{name}" for name in body.model.root_translations)
    quantities = [*gait_mesh(scenario, body).quantities.values(), *gains(envelopes.columns)]
    pinned = [forward, sideways] if scenario.step_width_m is None else [forward]
    mesh = FullMesh(quantities, scenario.nodes, pinned)
    return Problem(
        body, mesh, terms, idle=("prior",), conditions=partial(task_conditions, scenario)
    )


def task_weights(scenario: Scenario) -> dict[str, float]:
    """Those of an edited body's prediction. `stride` takes the place of its rhythm."""
    weights = anchored_weights(scenario, scenario.cost_weights)
    return {name: weight for name, weight in weights.items() if name != "anchored_rhythm"}


def following_weights(person: Person, cycle: pd.DataFrame) -> dict[str, float]:
    """The terms are means over their channels, and the settings are for one channel."""
    given, counts = person.following, cycle.columns.str.partition("/").get_level_values(0)
    return {
        "angles": given.angles * int((counts == "position").sum()),
        "forces": given.forces * int((counts == "force").sum()),
        "emg": given.emg * int((counts == "emg").sum()),
        "stride": given.stride,
    }


def holding_weights(person: Person, cycle: pd.DataFrame) -> dict[str, float]:
    """For a cycle whose angles and forces are the body's own, and so can be followed firmly."""
    weights = following_weights(person, cycle)
    return weights | {
        name: person.following.holding * weights[name] for name in ("angles", "forces")
    }


def modelled(nodes: pd.DataFrame, person: Person, columns: pd.Index) -> pd.DataFrame:
    """What a gait has in place of these measured columns."""
    return nodes.join(modelled_envelopes(nodes, person.muscles).add_prefix("emg/"))[columns]


def scaled(weights: Mapping[str, float], factor: float) -> dict[str, float]:
    return {name: factor * weight for name, weight in weights.items()}


def columns_of(table: pd.DataFrame, kind: str) -> pd.DataFrame:
    """The columns `kind/name`, as `name`."""
    return table.filter(regex=f"^{kind}/").rename(columns=lambda n: n.removeprefix(f"{kind}/"))


def _stride(node: Node, stride_s: float) -> ca.SX:
    return ca.log(2 * node.half_cycle_s / node.constant(stride_s)) ** 2
