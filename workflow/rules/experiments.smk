"""A rule for each table and figure of the plan. A rule of your own adds to the lists below."""

from gaitprior.study.claims.hypotheses import HOW_TO_RUN

add_rules(plan.jobs.values())


def within_reach(results):
    """Without those that need public data which cannot be had."""
    lacking = [path for path in results if not plan.can_make(Path(path))]
    if names := ", ".join(Path(path).name for path in lacking):
        logger.warning(f"Left out for lack of data: {names}. To get them, {HOW_TO_GET_DATA}.")
    return files(path for path in results if path not in lacking)


RESULTS = within_reach(plan.default.results)
TABLES = [path for path in RESULTS if path.endswith(".csv")]
FIGURES = [path for path in RESULTS if path not in TABLES]
EXTRAS, SEALED = files(plan.extras.results), files(plan.sealed.results)

if "markers" in plan.lacking:
    logger.warning(f"Claims 13 and 14: {HOW_TO_RUN}.")
