"""Kinks rounded over a width, so that Newton's method can cross them. Width 0 is exact."""

import casadi as ca


def positive(x: ca.SX, width: ca.SX | float) -> ca.SX:
    return (x + ca.sqrt(x**2 + width**2)) / 2


def taut(x: ca.SX, width: float) -> ca.SX:
    """As `positive`, but it falls with the cube of a negative x, as a slack spring should."""
    return positive(x, width) ** 2 / ca.sqrt(x**2 + width**2)


def maximum(x: ca.SX, y: ca.SX | float, width: ca.SX | float) -> ca.SX:
    return y + positive(x - y, width)


def minimum(x: ca.SX, y: ca.SX | float, width: ca.SX | float) -> ca.SX:
    return x - positive(x - y, width)


def step(x: ca.SX, width: float) -> ca.SX:
    """From 0 where x is negative to 1 where it is positive."""
    return (1 + ca.tanh(2 * x / width)) / 2 if width else x > 0


def power(x: ca.SX, exponent: float, width: float) -> ca.SX:
    """For an exponent below 1. It still passes through zero, but at a finite slope."""
    return x * (x**2 + width**2) ** ((exponent - 1) / 2) if width else ca.fmax(x, 0) ** exponent
