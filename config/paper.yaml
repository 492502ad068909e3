# The paper's full grid, on its mesh and from ten starts. See docs/workflow.md.

name: paper

# To train on the paper's 58 hours too, download AddBiomechanics. See docs/training.md.
# corpus: {b3d_folder: addbiomechanics}

# As in config.yaml, but for the nodes.
methods:
  faithful:
    marker_sets: false
    prior:
      sees: [angles, rates, unsigned_forces]
      centre_people: false
      variance_weight: 1
    scenario:
      objective: energy
      energy_model: bhargava_swapped
      anchor: {curvature: 1}
      body:
        basal_w_per_kg: 1
        joint_damping_nms_per_rad: 1
        fibre_damping_s: 0.002
        strength: 1
        muscle_mass: 1
        tendon_strain: 0.04
        max_activation: 5
        subtalar_stiffness_nm_per_rad: 0
        toe_stiffness_nm_per_rad: 0
      contact:
        stiffness_n_per_m15: 84327
        damping_s_per_m: 2
        smoothing_m: 0.001
        slip_transition_mps: 0.2
        toe_reach: 1
        heel_drop_m: 0
      weights:
        prior: 1
        recruitment: 0
      solver:
        nodes: 50
        tolerance: 0.1  # about the paper's 1e-3, as we scale the objective by 100 or more
  faithful_effort:
    like: faithful
    scenario: {objective: effort, weights: {prior: 3}}
  faithful_no_prior:
    like: faithful
    scenario: {weights: {prior: 0}}
  faithful_no_task:  # the prior, with only the terms for arm torque and roughness
    like: faithful
    scenario: {weights: {energy: 0}}

sweep:
  methods: &methods [faithful, faithful_effort, faithful_no_prior, faithful_no_task]
  seeds: &seeds [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
  walk:
    speeds_mps: [0.73, 0.83, 0.93, 1.03, 1.13, 1.23, 1.33, 1.43, 1.53, 1.63, 1.73, free]
    cold_mps: 1.23
  transition:
    methods: *methods
    speeds_mps: [1.83, 1.93, 2.03, 2.13, 2.23, 2.33, 2.43]
  run:
    speeds_mps: [2.53, 2.63, 2.73, 2.83, 2.93, 3.03, 3.13, 3.23, 3.33, 3.43, 3.53,
                 3.73, 3.93, 4.13, 4.33, 4.53, 4.73, 4.93, 5.13, 5.33, 5.53]
    cold_mps: 2.53

experiments:
  objectives:
    question: objectives
    methods: [faithful]
    reuse_sweep: true
    cases:
      energy: {}
      effort: {objective: effort, weights: {prior: 3}}
    vary:
      speed: [0.73, 0.83, 0.93, 1.03, 1.13, 1.23, 1.33, 1.43, 1.53, 1.63, 1.73,
              1.83, 1.93, 2.03, 2.13, 2.23, 2.33, 2.43,
              2.53, 2.63, 2.73, 2.83, 2.93, 3.03, 3.13, 3.23, 3.33, 3.43, 3.53,
              3.73, 3.93, 4.13, 4.33, 4.53, 4.73, 4.93, 5.13, 5.33, 5.53]
      seed: *seeds
  energy_models:
    question: energy_models
    methods: [faithful]
    scenario: {speed: free}
    cases:
      houdijk: {energy_model: houdijk}
      bhargava: {energy_model: bhargava}
      bhargava_swapped: {energy_model: bhargava_swapped}
      lichtwark: {energy_model: lichtwark}
      umberger: {energy_model: umberger}
    vary:
      seed: *seeds
  weakness:
    question: weakness
    methods: [faithful]
    scenario: {speed: free, body: {max_activation: 1}}
    vary:
      body.muscles.hip_abductors.strength: [1, 0.75, 0.5, 0.3, 0.25, 0.2, 0.15, 0.1, 0.05]
      seed: *seeds
  contact:
    question: contact
    methods: [faithful]
    scenario: {speed: 4.5, objective: effort, weights: {prior: 3, roughness: 1}, solver: {nodes: 50}}
    cases:
      nominal: {}
      stiff: {contact: {stiffness_n_per_m15: 337308}}
      undamped: {contact: {damping_s_per_m: 0}}
      nominal_fast: {speed: 6}
      undamped_fast: {speed: 6, contact: {damping_s_per_m: 0}}
    vary:
      seed: *seeds
    finer_nodes: 100

reconstruction:
  methods: [faithful]
  extras_method: faithful

headline:
  method: faithful
  speeds_mps: [1.23, 3.53]
