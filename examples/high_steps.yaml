# The function high_steps of high_steps.py, as one more term of the objective.
costs:
  high_steps: {file: high_steps.py, weight: 1}
