"""Sparse nonlinear programs on a mesh of nodes, and their solvers. Nothing here knows gait."""
