# The left calf made 30 % longer. With --person, that is on top of the person's own length.
body:
  muscles:
    triceps_surae_l: {fibre_length: 1.3}
