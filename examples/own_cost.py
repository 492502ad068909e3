"""A cost term of your own. Run this file, or own_cost.yaml, which names it."""

import gaitprior


def quiet_steps(node):
    """High peaks of vertical force cost more than low ones."""
    return node.ground_force_bw("grf_y_r") ** 4 + node.ground_force_bw("grf_y_l") ** 4


if __name__ == "__main__":
    usual = gaitprior.simulate(speed=1.3)
    quiet = gaitprior.simulate(speed=1.3, costs={quiet_steps: 2})
    print(gaitprior.compare(usual, quiet).round(2))
