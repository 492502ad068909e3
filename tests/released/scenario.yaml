# Every key that the manual of 0.1.0 shows, each with a value that was not its default.
speed: free
slope_percent: 5
objective: effort
energy_model: bhargava_swapped
weights: {prior: 1, energy: 2, effort: 3, arm_torque: 4, recruitment: 5, roughness: 7}
costs:
  quiet_steps: {file: own_cost.py, weight: 2}
model: model.json
prior: prior.safetensors
start: generic
gait: run
seed: 3
body:
  strength: 1.2
  muscle_mass: 1.3
  tendon_strain: 0.04
  max_activation: 5
  subtalar_stiffness_nm_per_rad: 1
  toe_stiffness_nm_per_rad: 2
  muscles:
    triceps_surae_r: {strength: 0.2, mass: 0.5, fibre_length: 0.6, tendon_stiffness: 3}
  loads:
    torso: {mass_kg: 20, forward_m: -0.15, up_m: 0.1}
  springs:
    ankle_angle: {stiffness_nm_per_rad: 200, neutral_deg: 5}
  exoskeletons:
    ankle_angle_l: {min_nm: -50, max_nm: 10}
contact:
  stiffness_n_per_m15: 84327
  damping_s_per_m: 2
  smoothing_m: 0.001
  slip_transition_mps: 0.2
  toe_reach: 1
  heel_drop_m: 0
  shoes:
    both: {stiffness: 0.33, damping: 2}
    right: {stiffness: 2, damping: 3}
    left: {stiffness: 4, damping: 5}
solver:
  nodes: 30
  constraint_tolerance: 0.001
  tolerance: 0.1
  barrier: 0.001
  max_iterations: 50
  full_cycle: true
