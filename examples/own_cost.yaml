# The function quiet_steps of own_cost.py, as one more term of the objective.
costs:
  quiet_steps: {file: own_cost.py, weight: 2}
