"""Over a periodic gait, the mean force along the ground equals what gravity and the air take.

The equations of motion imply it, but only as far as differences resolve the motion. On a steep
slope a solve would shake from node to node, and be carried uphill by the error.
"""

import casadi as ca
import numpy as np

from gaitprior.body.contact import DRAG_NS2_PER_M2
from gaitprior.data.channels import SIDES
from gaitprior.ocp.devices import load_kg
from gaitprior.ocp.mesh import Quantity
from gaitprior.ocp.node import Node
from gaitprior.scenario import Scenario

# In body weights. A smooth gait lies well within it, so the row binds only one that shakes.
ROW = Quantity("impulse", -0.002, 0.002, per_node=False)


def excess_force_bw(node: Node, scenario: Scenario) -> ca.SX:
    model = node.model
    weight_bw = 1 + load_kg(model, scenario.body) / model.mass_kg
    downhill_bw = node.constant(weight_bw * np.sin(scenario.slope_rad))
    drag_bw = node.constant(DRAG_NS2_PER_M2 / model.weight_n) * node.speed_mps**2
    return sum(node.ground_force_bw(f"grf_x_{side}") for side in SIDES) - downhill_bw - drag_bw
