# A spring beside each calf. It resists only dorsiflexion, and only while the foot bears a load.
body:
  springs:
    ankle_angle: {stiffness_nm_per_rad: 150, damping_nms_per_rad: 0.5, acts: above, clutch: stance}
