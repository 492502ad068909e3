# Calf muscles at a fifth of their strength, on the right only. A side makes it a full cycle.
body:
  muscles:
    triceps_surae_r: {strength: 0.2}
