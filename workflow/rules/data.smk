"""Public files, and the model, corpus and references that are made of them."""


rule fetch:
    """The output is a receipt: Snakemake would delete the files themselves before a rerun."""
    output:
        f"{RAW}/{{part}}.sha256",
    params:
        paths=lambda wildcards: [file.path for file in files[wildcards.part]],
        checksums=lambda wildcards: [file.sha256 for file in files[wildcards.part]],
    log:
        f"{LOGS}/fetch/{{part}}.log",
    benchmark:
        f"{BENCHMARKS}/fetch/{{part}}.tsv"
    shell:
        step("{TRIALS.parent} {output} {params.paths:q}", redirect="> {log}")  # shows progress


# The converter runs as a child process, so no import leads to it.
IMPORTER = code_of("import_model", "gaitprior.body.osim.convert")


rule import_model:
    input:
        f"{RAW}/model.sha256",
    output:
        f"{OUT}/data/model.json",
    params:
        osim=MODEL_FILE,
        code=IMPORTER,
    log:
        f"{LOGS}/import_model.log",
    benchmark:
        f"{BENCHMARKS}/import_model.tsv"
    shell:
        step("{RAW}/{params.osim} {output}").replace("{rule}", "import_model")  # for its heirs too


rule preprocess:
    input:
        f"{RAW}/corpus.sha256",
        trials=TRIALS,
    output:
        corpus=f"{OUT}/data/corpus.safetensors",
        table=f"{OUT}/corpus.csv",
    params:
        settings=study.corpus.model_dump_json(),
        code=code_of("preprocess"),
    log:
        f"{LOGS}/preprocess.log",
    benchmark:
        f"{BENCHMARKS}/preprocess.tsv"
    shell:
        step("{input.trials} {RAW} {params.settings:q} {output.corpus} {output.table}")


rule references:
    input:
        f"{RAW}/{{source}}.sha256",
        trials=TRIALS,
    output:
        f"{OUT}/data/references/{{source}}.safetensors",
    params:
        settings=[study.corpus.model_dump_json(), study.references.model_dump_json()],
        code=code_of("references"),
    log:
        f"{LOGS}/references/{{source}}.log",
    benchmark:
        f"{BENCHMARKS}/references/{{source}}.tsv"
    shell:
        step("{wildcards.source} {input.trials} {RAW} {params.settings:q} {output}")


# Snakemake reruns a job whose inputs are other files, so data that arrive later are taken up.
if HAVE_DATA:
    MODEL = rules.import_model.output[0]
    REFERENCES = expand(rules.references.output, source=SCORED_SOURCES)
else:
    MODEL, REFERENCES = shipped.MODEL, [shipped.REFERENCES]
SEALED = expand(rules.references.output, source="sealed")


rule measured:
    """Not published, as it restates the figures of other publications."""
    input:
        [f"{RAW}/trends.sha256"] if HAVE_DATA else [],
        model=MODEL,
        references=REFERENCES,
    output:
        f"{OUT}/data/measured.csv",
    params:
        raw=[f"--raw={RAW}"] if HAVE_DATA else [],
        code=code_of("measured"),
    log:
        f"{LOGS}/measured.log",
    benchmark:
        f"{BENCHMARKS}/measured.tsv"
    shell:
        step("{output} {input.model:q} {input.references:q} {params.raw}")


MEASURED = rules.measured.output[0]
