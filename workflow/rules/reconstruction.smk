"""The paper's reconstruction from sparse markers. See docs/markers.md."""

from gaitprior.analysis.claims.markers import HOW_TO_RUN
from gaitprior.data import nitschke2023
from gaitprior.study.markers.settings import MarkerStudy

# Without the block the rules still exist, but no target asks for them.
markers = study.reconstruction or MarkerStudy(methods=["improved"])
marker_cases = markers.solves | markers.gap_solves
MOTIONS = f"{OUT}/reconstructions"


use rule import_model as import_participant with:
    input:
        f"{RAW}/markers.sha256",
    output:
        f"{OUT}/data/participant.json",
    params:
        osim=nitschke2023.MODEL_FILE,
        code=IMPORTER,
    log:
        f"{LOGS}/import_participant.log",
    benchmark:
        f"{BENCHMARKS}/import_participant.tsv"


def method_inputs(wildcards):
    return {"model": rules.import_participant.output[0], "prior": prior_of(f"{wildcards.method}/")}


def scenario_json(wildcards):
    return study.methods[wildcards.method].scenario.model_dump_json()


rule try_weights:
    input:
        unpack(method_inputs),
        sheet=TRIALS,
    output:
        f"{OUT}/data/weights/{{method}}/{{candidate}}.csv",
    params:
        scenario=scenario_json,
        weights=lambda wildcards: markers.candidates[wildcards.candidate].model_dump_json(),
        chosen_on=markers.chosen_on,
        code=code_of("try_weights"),
    log:
        f"{LOGS}/try_weights/{{method}}/{{candidate}}.log",
    benchmark:
        f"{BENCHMARKS}/try_weights/{{method}}/{{candidate}}.tsv"
    shell:
        step(
            "{output} {RAW} {input.sheet} {input.model} {input.prior} {params.scenario:q}"
            " {params.weights:q} {params.chosen_on:q}"
        )


rule choose_weights:
    input:
        expand(rules.try_weights.output, method=markers.methods, candidate=markers.candidates),
    output:
        f"{OUT}/reconstruction_weights.csv",
    params:
        code=code_of("choose_weights"),
    log:
        f"{LOGS}/choose_weights.log",
    benchmark:
        f"{BENCHMARKS}/choose_weights.tsv"
    shell:
        step("{output} {input}")


rule reconstruct:
    input:
        unpack(method_inputs),
        weights=rules.choose_weights.output,
    output:
        f"{MOTIONS}/{{method}}/{{task}}.safetensors",
    params:
        weighted_as=lambda wildcards: markers.variants.get(wildcards.method, wildcards.method),
        scenario=scenario_json,
        case=lambda w: marker_cases[f"{w.method}/{w.task}"].model_dump_json(),
        code=code_of("reconstruct"),
    log:
        f"{LOGS}/reconstruct/{{method}}/{{task}}.log",
    benchmark:
        f"{BENCHMARKS}/reconstruct/{{method}}/{{task}}.tsv"
    shell:
        step(
            "{output} {RAW} {input.model} {input.prior} {input.weights} {params.weighted_as}"
            " {params.scenario:q} {params.case:q}"
        )


def motions(names):
    return [f"{MOTIONS}/{name}.safetensors" for name in names]


rule measure_reconstruction:
    input:
        motions(markers.solves),
    output:
        f"{OUT}/reconstruction.csv",
    params:
        study=markers.model_dump_json(),
        code=code_of("measure_reconstruction"),
    log:
        f"{LOGS}/measure_reconstruction.log",
    benchmark:
        f"{BENCHMARKS}/measure_reconstruction.tsv"
    shell:
        step("{output} {RAW} {MOTIONS} {params.study:q}")


rule plot_reconstruction:
    input:
        table=rules.measure_reconstruction.output,
        motions=motions(markers.solves),
    output:
        multiext(f"{OUT}/reconstruction", ".png", ".pdf"),
    params:
        study=markers.model_dump_json(),
        code=code_of("plot_reconstruction"),
    log:
        f"{LOGS}/plot_reconstruction.log",
    benchmark:
        f"{BENCHMARKS}/plot_reconstruction.tsv"
    shell:
        step("{input.table} {RAW} {MOTIONS} {params.study:q} {output}")


RECONSTRUCTION, RECONSTRUCTED = [], []
if HAVE_MARKERS:
    RECONSTRUCTION, RECONSTRUCTED = rules.measure_reconstruction.output, motions(markers.solves)
    TABLES += [*RECONSTRUCTION, *rules.choose_weights.output]
    FIGURES += rules.plot_reconstruction.output
elif study.reconstruction:
    logger.warning(f"Claims 13 and 14: {HOW_TO_RUN}.")
