# One walk and one run, from the recordings to the figure. See docs/workflow.md.

name: quick

methods:
  improved:
    marker_sets: false  # their inverse kinematics would double the time

sweep:
  methods: [improved]
  seeds: [0]  # the generic guess as it is
  walk: {speeds_mps: [1.2], cold_mps: 1.2}
  run: {speeds_mps: [3.5], cold_mps: 3.5}

headline:
  method: improved
  speeds_mps: [1.2, 3.5]
