# The orthosis again, on straps and soft tissue that give, so that less of its stiffness arrives.
body:
  springs:
    ankle_angle: {stiffness_nm_per_rad: 200}
  cuffs:
    ankle_angle: {stiffness_nm_per_rad: 400, damping_nms_per_rad: 8}
