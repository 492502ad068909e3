"""Predicting a gait: where a solve starts, and the steps that lead from there."""
