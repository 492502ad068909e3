"""Solution: the optimal control problem of prediction, made to follow measurements."""
