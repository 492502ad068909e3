"""The public verbs, each in a file of its own name."""
