"""From public recordings to predicted gaits, tables and figures. See docs/workflow.md."""

from snakemake.utils import min_version

min_version("9.27")


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/prior.smk"
include: "workflow/rules/solve.smk"
include: "workflow/rules/track.smk"
include: "workflow/rules/experiments.smk"
include: "workflow/rules/publish.smk"


rule all:
    """The sweep, and every experiment and figure of the config."""
    default_target: True
    input:
        REPORTED,
        with_published(RESULTS),
        [f"{OUT}/gaits/{name}" for name in solves.of_headline],


rule extras:
    """Slower studies that no headline result needs."""
    input:
        needing_data("extras", lambda: with_published(within_reach(EXTRAS) + RESULTS)),


rule control:
    """Learned control over rough ground. It needs MuJoCo, and no public data."""
    input:
        lambda _: with_published(
            files(plan.apart.get("control") or refuse("control: the config has no such experiment"))
        ),


rule sealed:
    """The final test. No other target reads these runners: ask for it once nothing will change."""
    input:
        needing_data("sealed", with_published(SEALED + RESULTS), "sweep"),
