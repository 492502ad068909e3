# Calves that contract when they are stretched, on tendons that are 3 % short.
body:
  muscles:
    triceps_surae: {reflex_gain_s: 0.3, reflex_threshold_per_s: 0.1, tendon_slack_length: 0.97}
