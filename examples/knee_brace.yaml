# A brace that locks the right knee almost straight. In the shipped model, flexion is negative.
body:
  joints:
    knee_angle_r: {locked_deg: -5}
