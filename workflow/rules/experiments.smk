"""The experiments' tables, and the claims that they and the sweep bear on."""


rule measure:
    input:
        solutions=lambda wildcards: solutions(solves.of_experiment[wildcards.experiment]),
        references=REFERENCES,
    output:
        f"{OUT}/{{experiment}}.csv",
    wildcard_constraints:
        experiment="|".join(study.experiments) or "(?!)",  # an empty one would match any name
    params:
        roles=lambda wildcards: [f"--role={role}" for role in solves.roles[wildcards.experiment]],
        references=options("references"),
        vary=lambda wildcards: " ".join(study.experiments[wildcards.experiment].varied_keys),
        inputs=INPUTS,
        code=code_of("measure"),
    log:
        f"{LOGS}/measure/{{experiment}}.log",
    benchmark:
        f"{BENCHMARKS}/measure/{{experiment}}.tsv"
    shell:
        step(
            "{output} {input.solutions} {params.roles} {params.references:q}"
            " --vary={params.vary:q} --inputs={params.inputs}"
        )


def tables_of(experiments):
    return expand(rules.measure.output, experiment=experiments)


def by_question(experiments):
    questions = (study.experiments[name].question for name in experiments)
    return [f"--experiment={q}={path}" for q, path in zip(questions, tables_of(experiments))]


BY_PRIOR = [name for name, experiment in study.experiments.items() if experiment.is_by_prior]


rule claims:
    input:
        sweep=[REALISM, *rules.transition.output],
        priors=[prior_of(method) for method in JUDGED],
        experiments=lambda wildcards: tables_of(study.evidence(extras=wildcards.extras)),
        markers=RECONSTRUCTION,
    output:
        f"{OUT}/claims{{extras}}.csv",
    wildcard_constraints:
        extras="(_extras)?",
    params:
        methods=[f"--method={method}={prior_of(method)}" for method in JUDGED],
        experiments=lambda wildcards: by_question(study.evidence(extras=wildcards.extras)),
        markers=[f"--experiment=markers={table}" for table in RECONSTRUCTION],
        code=code_of("claims"),
    log:
        f"{LOGS}/claims{{extras}}.log",
    benchmark:
        f"{BENCHMARKS}/claims{{extras}}.tsv"
    shell:
        step("{output} {input.sweep} {params.methods:q} {params.experiments} {params.markers}")


rule prior_weight:
    input:
        tables_of(BY_PRIOR),
    output:
        f"{OUT}/prior_weight.csv",
    params:
        experiments=by_question(BY_PRIOR),
        code=code_of("prior_weight"),
    log:
        f"{LOGS}/prior_weight.log",
    benchmark:
        f"{BENCHMARKS}/prior_weight.tsv"
    shell:
        step("{output} {params.experiments}")


CLAIMS, CLAIMS_EXTRAS = expand(rules.claims.output, extras=["", "_extras"])
TABLES += tables_of(study.main_experiments) + ([CLAIMS] if JUDGED else [])
EXTRAS += tables_of([name for name in study.experiments if name not in study.main_experiments])
EXTRAS += [CLAIMS_EXTRAS] if JUDGED and study.evidence(extras=True) != study.evidence() else []
EXTRAS += rules.prior_weight.output if BY_PRIOR else []
