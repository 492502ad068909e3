# A synthetic patient with a short left calf, for the tutorial in docs/fit.md.
speed: 1.2
body:
  muscles:
    triceps_surae_l: {fibre_length: 0.6}
