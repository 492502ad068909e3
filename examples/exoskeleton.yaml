# Up to 50 N·m of plantarflexion at each ankle. The solve chooses when.
body:
  exoskeletons:
    ankle_angle: {min_nm: -50}
