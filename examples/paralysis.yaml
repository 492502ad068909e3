# Flaccid dorsiflexors, toe flexors that are gone, and hip abductors that can be driven only a little.
body:
  muscles:
    dorsiflexors: {max_activation: 0}
    flex_dig: {strength: 0}
    hip_abductors: {max_activation: 0.2}
