# Walking on two lines, 0.3 m apart.
step_width_m: 0.3
