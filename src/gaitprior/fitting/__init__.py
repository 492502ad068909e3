"""From a measured gait to a person, and from a person to a prediction. See docs/fit.md."""
