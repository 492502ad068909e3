# Soles a third as stiff, with twice the damping.
contact:
  shoes:
    both: {stiffness: 0.33, damping: 2}
