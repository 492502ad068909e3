# Achilles tendons three times as stiff, which store less energy for the push-off.
body:
  muscles:
    triceps_surae: {tendon_stiffness: 3}
