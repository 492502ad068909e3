"""The report, the published copies and the package's assets. It comes after every other file."""

from functools import cache

from gaitprior.base.storage import copy_file
from gaitprior.study.jobs import Job
from gaitprior.study.report.contents import contents
from gaitprior.study.report.page import CAPTIONS, FILE_NAME as REPORT, add_report
from gaitprior.study.steps.publish import add_packing, install_assets, require_size


report: "../report/introduction.rst"


ITEMS = contents(FIGURES + TABLES, study, CAPTIONS)
RESULTS = [*FIGURES, *TABLES, f"{OUT}/{REPORT}"]
ARCHIVES = files(add_packing(plan))
RESULTS += ARCHIVES if study.publish and not plan.shipped else []
add_rule("pack_assets", [directory(f"{OUT}/assets")], priority=URGENT)
add_rules(plan.jobs.values())


@cache
def reporting():
    """The report waits for the results of every target that is asked for."""
    more = within_reach(EXTRAS) if is_asked("extras") else []
    more += SEALED if is_asked("sealed") else []
    more += files(path for name, own in plan.apart.items() if is_asked(name) for path in own)
    return add_report(plan, [Path(path) for path in FIGURES + TABLES + more])


add_rule("report_page", [f"{OUT}/{REPORT}"], job_of=lambda _: reporting())


def marked(path, section, caption, _):
    return report(path.as_posix(), caption=caption and str(caption.resolve()), category=section)


# Snakemake's own report takes the mark from an input too, so no figure's rule needs one.
REPORTED = [marked(*item) for item in ITEMS]


def copying(wildcards):
    paths = {"source": Path(OUT, wildcards.name), "target": str(PUBLISHED / wildcards.name)}
    return Job("publish_file", copy_file, [], paths)


add_rule("publish_file", files([PUBLISHED / "{name}"]), job_of=copying, local=True, code="")


def with_published(results):
    """Results made of the shipped files never replace the published ones."""
    copies = files(PUBLISHED / Path(result).name for result in results)
    return [*results, *(copies if study.publish and not plan.shipped else [])]


def needing_data(target, inputs, block=None):
    """The inputs of a target that is refused without the public data, or a key of the config."""

    def checked(_):
        if block and not getattr(study, block):
            refuse(f"{target}: the config does not set '{block}'")
        if plan.shipped:
            refuse(f"{target}: needs the public data; {HOW_TO_GET_DATA}")
        return inputs() if callable(inputs) else inputs

    return checked


rule publish:
    """Update results/published, and check its size. It has no output, so it always runs."""
    input:
        needing_data("publish", with_published(RESULTS), "publish"),
    params:
        **params_of(lambda _: Job("publish", require_size, [], {"folder": PUBLISHED})),
    log:
        f"{LOGS}/publish.log",
    shell:
        RUN


use rule publish as assets with:
    input:
        needing_data("assets", f"{OUT}/assets", "assets"),
    output:
        temp(touch(INSTALLED)),
    priority: URGENT
    params:
        **params_of(lambda _: Job("assets", install_assets, [], {"packed": f"{OUT}/assets"})),
    log:
        f"{LOGS}/assets.log",
