"""The checks of the published results. See docs/workflow.md."""
