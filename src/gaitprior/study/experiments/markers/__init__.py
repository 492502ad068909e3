"""The experiments on reconstruction from markers. See docs/markers.md."""
