"""Public sets of markers and forces, which reach the corpus through our own inverse kinematics."""
