# Every key that the manual of 0.1.0 shows.
name: mine
publish: true
corpus: {angle_cutoff_hz: 10, force_cutoff_hz: 25, max_posterior_tilt_deg: 6, max_speed_mps: 5, mirror: true}
references: {walk_band_edges_mps: [1.0, 1.4]}
methods:
  improved: {}
  improved_no_prior: {like: improved, scenario: {weights: {prior: 0}}}
  improved_no_pelvis:
    like: improved
    prior: {sees: [angles, rates, signed_forces, speed]}
  faithful:
    prior:
      sees: [angles, rates, unsigned_forces, pelvis]
      without: [lumbar_bending]
      centre_people: false
      variance_weight: 1
      encoder_widths: [512, 512, 512]
      decoder_widths: [512, 512]
      latents: 12
      beta: 0.4
      epochs: 10
      steps_per_epoch: 10
      batch_size: 64
      learning_rate: 0.001
      seed: 1
      noise: {angle_deg: 1, rate_deg_per_s: 10, force_bw: 0.01, speed_mps: 0.1}
      hide_arms_probability: 0.1
      person_cap_s: 5
      validation_people: [stanford2013/subject02]
    scenario: {body: {strength: 1}}
sweep:
  methods: [improved, improved_no_prior, faithful]
  seeds: [2]
  walk: {speeds_mps: [1.2, 1.4, free], cold_mps: 1.2}
  run: {speeds_mps: [3.5, 5.5], cold_mps: 3.5}
  transition: {methods: [improved], speeds_mps: [2.0]}
  skip: {improved_no_prior: [5.5, free]}
experiments:
  calves:
    methods: [improved]
    scenario: {speed: 1.2, seed: 1}
    vary:
      body.muscles.triceps_surae.strength: [1, 0.4]
  objectives:
    question: objectives
    reuse_sweep: true
    cases: {energy: {}, effort: {objective: effort}}
    vary: {speed: [1.2]}
    finer_nodes: 50
  slopes:
    extra: true
    vary: {weights.prior: [3], slope_percent: [0, 5]}
headline: {method: improved, speeds_mps: [1.2, 3.5]}
assets: {method: improved, speeds_mps: [1.2, 3.5]}
extras:
  method: improved
  withheld:
    no_jogging: {from_mps: 1.9, to_mps: 2.5, gait: run, speeds: [2.5, free]}
  data_amount: {shares: [0.5], seeds: [0], speeds_mps: [1.2]}
  cohort: {women: 2, men: 2, seed: 0, speeds_mps: [1.2]}
reconstruction:
  methods: [faithful, improved]
  variants: {improved_no_pelvis: improved}
  trials: [straight, curved, vcut]
  prior_weights: [0.3]
  effort_weights: [1]
  chosen_on: [hamner2013/subject02/Run_3_ik.mot]
  extras_method: improved
