# Edits compose: weak dorsiflexors on the left, and a light orthosis that holds that foot up.
body:
  muscles:
    tib_ant_l: {strength: 0.05}
    ext_dig_l: {strength: 0.05}
    ext_hal_l: {strength: 0.05}
  springs:
    ankle_angle_l: {stiffness_nm_per_rad: 30, neutral_deg: 5}
  loads:
    tibia_l: {mass_kg: 0.4}
