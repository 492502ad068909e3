# A passive ankle-foot orthosis on each leg, which narrows the ankle's motion.
body:
  springs:
    ankle_angle: {stiffness_nm_per_rad: 200, neutral_deg: 0}
