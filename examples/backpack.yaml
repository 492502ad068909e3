# 20 kg, 15 cm behind the trunk's mass centre.
body:
  loads:
    torso: {mass_kg: 20, forward_m: -0.15}
