"""The page for reviewers, and what `snakemake --report` shows. See docs/report.md.

Include this after every file that adds to FIGURES or TABLES.
"""

from gaitprior.report.contents import contents

CAPTIONS = Path("workflow/report")
REPORTED_PRIORS = {method_of(solve): prior_of(solve) for solve in solves.of_default_target}


report: "../report/introduction.rst"


def marked_for_report(item):
    """Snakemake takes the mark from an input too, so no figure's own rule needs one."""
    caption = item.caption and str(item.caption.resolve())
    return report(item.path.as_posix(), caption=caption, category=item.section)


def page_parts():
    """The page's files that no import leads to: captions, templates and the player's script."""
    package = Path(shipped.__file__).parents[1]
    folders = CAPTIONS, package / "report", package / "viewer"
    suffixes = ".rst", ".html", ".css", ".js"
    found = (path for folder in folders for path in folder.rglob("*") if path.suffix in suffixes)
    return sorted(map(os.path.relpath, found))


rule report_page:
    input:
        page_parts(),
        TRIALS.with_name("sources.yaml"),
        sorted({*REPORTED_PRIORS.values()}),
        result=[marked_for_report(item) for item in contents(FIGURES + TABLES, study, CAPTIONS)],
        solutions=solutions(solves.of_default_target) + RECONSTRUCTED,
    output:
        f"{OUT}/report.html",
    params:
        config=study.model_dump_json(exclude_unset=True),
        results=lambda _, input: [f"--result={path}" for path in input.result],
        priors=[f"--prior={method}={path}" for method, path in REPORTED_PRIORS.items()],
        inputs=INPUTS,
        code=code_of("report_page"),
    log:
        f"{LOGS}/report_page.log",
    benchmark:
        f"{BENCHMARKS}/report_page.tsv"
    shell:
        step(
            "{output} {params.config:q} {TRIALS.parent} {CAPTIONS} {input.solutions:q}"
            " {params.results:q} {params.priors:q} --inputs={params.inputs}"
        )
