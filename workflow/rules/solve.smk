"""Every prediction. A solve saves its solution and no more, so no analysis or figure reruns it."""

add_rule(
    "solve",
    [f"{OUT}/{{name}}.safetensors"],
    names="(extras/)?solutions/.+",
    priority=lambda wildcards: solves.generations(wildcards.name.partition("solutions/")[2]),
)
add_rule("export", [directory(f"{OUT}/gaits/{{name}}")])


def solutions(names):
    return files(plan.solutions(names))
