"""From public recordings to predicted gaits, tables and figures. See docs/workflow.md."""

from snakemake.utils import min_version

min_version("9.27")


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/prior.smk"
include: "workflow/rules/solve.smk"
include: "workflow/rules/results.smk"
include: "workflow/rules/realism.smk"
include: "workflow/rules/reconstruction.smk"
include: "workflow/rules/experiments.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/experiment_figures.smk"
include: "workflow/rules/animation.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/extras.smk"
include: "workflow/rules/reconstruction_extras.smk"
include: "workflow/rules/models.smk"
include: "workflow/rules/children.smk"
include: "workflow/rules/slope.smk"
include: "workflow/rules/assets.smk"
include: "workflow/rules/publish.smk"


# A cluster's nodes may have no network, and a copy is not worth a place in its queue.
localrules:
    fetch,
    publish_file,


rule all:
    """The sweep, and every experiment and figure of the config."""
    default_target: True
    input:
        with_published([*FIGURES, *TABLES, *rules.report_page.output]),
        expand(rules.export.output, solve=solves.of_headline),


rule extras:
    """Slower studies that no headline result needs."""
    input:
        lambda _: require_data("extras", with_published(EXTRAS)),
