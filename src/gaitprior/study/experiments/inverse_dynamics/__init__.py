"""The learned inverse dynamics: its training, ablations and baselines."""
