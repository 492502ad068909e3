# Running with an elastic band between the shoes.
speed: 2.7
body:
  spring_between_feet: {stiffness_n_per_m: 120, slack_length_m: 0.23}
