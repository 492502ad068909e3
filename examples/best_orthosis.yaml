# Which orthosis suits weak calves? The solve chooses its stiffness and its neutral angle.
body:
  muscles:
    triceps_surae: {strength: 0.2}
  springs:
    ankle_angle: {stiffness_nm_per_rad: free, neutral_deg: free}
