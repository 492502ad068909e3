"""A body in MuJoCo, driven by torques, and a learned controller for it. See docs/control.md."""
