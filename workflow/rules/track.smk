"""Every reconstruction from measurements. See docs/results.md."""

add_rule("track", [f"{OUT}/reconstructions/{{name}}.safetensors"])
