"""A module for each experiment with a table or figure of its own. See docs/add-an-experiment.md."""
