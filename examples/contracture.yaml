# Short calf fibres on both sides, which limit dorsiflexion.
body:
  muscles:
    triceps_surae: {fibre_length: 0.6}
