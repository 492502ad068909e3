"""One page on a run of the workflow, for a reviewer without a network. See docs/workflow.md."""
