"""The experiments on reconstruction from markers. See docs/results.md."""
