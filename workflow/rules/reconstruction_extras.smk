"""The gap between measurement and simulation, and recordings outside the prior."""

from gaitprior.study.markers import outside

MARKER_PRIOR = prior_of(f"{markers.extras_method}/")


rule measure_gap:
    input:
        motions(markers.gap_solves),
        model=rules.import_participant.output,
    output:
        f"{OUT}/residuals.csv",
    params:
        study=markers.model_dump_json(),
        code=code_of("measure_gap"),
    log:
        f"{LOGS}/measure_gap.log",
    benchmark:
        f"{BENCHMARKS}/measure_gap.tsv"
    shell:
        step("{output} {RAW} {input.model} {MOTIONS} {params.study:q}")


rule plot_gap:
    input:
        rules.measure_gap.output,
    output:
        multiext(f"{OUT}/residuals", ".png", ".pdf"),
    params:
        code=code_of("plot_gap"),
    log:
        f"{LOGS}/plot_gap.log",
    benchmark:
        f"{BENCHMARKS}/plot_gap.tsv"
    shell:
        step("{input} {output}")


use rule import_model as import_runner with:
    input:
        f"{RAW}/recordings.sha256",
    output:
        f"{OUT}/data/runner.json",
    params:
        osim=outside.RUNNER_MODEL,
        code=IMPORTER,
    log:
        f"{LOGS}/import_runner.log",
    benchmark:
        f"{BENCHMARKS}/import_runner.tsv"


rule reconstruct_runner:
    input:
        model=rules.import_runner.output,
        prior=MARKER_PRIOR,
    output:
        f"{OUT}/extras/runner/{{case}}.safetensors",
    params:
        code=code_of("reconstruct_runner"),
    log:
        f"{LOGS}/reconstruct_runner/{{case}}.log",
    benchmark:
        f"{BENCHMARKS}/reconstruct_runner/{{case}}.tsv"
    shell:
        step("{output} {RAW} {input.model} {input.prior}")


rule estimated_forces:
    input:
        expand(rules.reconstruct_runner.output, case=["prior", "no_prior"]),
    output:
        multiext(f"{OUT}/estimated_forces", ".csv", ".png"),
    params:
        code=code_of("estimated_forces"),
    log:
        f"{LOGS}/estimated_forces.log",
    benchmark:
        f"{BENCHMARKS}/estimated_forces.tsv"
    shell:
        step("{output} {RAW} {input}")


rule judge_movement:
    input:
        f"{RAW}/recordings.sha256",
        model=rules.import_participant.output,
        prior=MARKER_PRIOR,
    output:
        f"{OUT}/extras/movements/{{movement}}.csv",
    params:
        code=code_of("judge_movement"),
    log:
        f"{LOGS}/judge_movement/{{movement}}.log",
    benchmark:
        f"{BENCHMARKS}/judge_movement/{{movement}}.tsv"
    shell:
        step("{output} {RAW} {input.model} {input.prior}")


rule unlike_gait:
    input:
        expand(rules.judge_movement.output, movement=outside.MOVEMENTS),
    output:
        f"{OUT}/unlike_gait.csv",
    params:
        code=code_of("unlike_gait"),
    log:
        f"{LOGS}/unlike_gait.log",
    benchmark:
        f"{BENCHMARKS}/unlike_gait.tsv"
    shell:
        step("{output} {input}")


if HAVE_MARKERS:
    EXTRAS += [*rules.measure_gap.output, *rules.plot_gap.output]
    EXTRAS += [*rules.estimated_forces.output, *rules.unlike_gait.output]
