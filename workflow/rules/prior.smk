"""Every prior: those of the methods, and those that experiments add."""

add_rule(
    "train",
    [f"{OUT}/{{name}}.safetensors", f"{OUT}/{{name}}.csv"],
    names="(extras/)?priors/.+",
    priority=URGENT,
)
