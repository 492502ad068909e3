# Achilles tendons three times as stiff, which store less energy.
body:
  muscles:
    triceps_surae: {tendon_stiffness: 3}
