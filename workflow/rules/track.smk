"""Every reconstruction from measurements. See docs/markers.md."""

add_rule("track", [f"{OUT}/reconstructions/{{name}}.safetensors"])
