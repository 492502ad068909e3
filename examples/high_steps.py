"""A cost term that reads the place of a point of the body. high_steps.yaml names it."""

import casadi as ca


def high_steps(node):
    """As in long grass: a foot that moves costs more the lower its toes are."""
    cost = 0
    for side in "rl":
        height_m = node.point_m(f"toes_{side}", (0.05, 0, 0))[1]
        unloaded = ca.exp(-5 * node.ground_force_bw(f"grf_y_{side}"))
        cost += unloaded * ca.exp(-height_m / 0.05)
    return cost
