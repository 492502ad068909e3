"""Public files, and the model, corpus and references that are made of them."""

import hashlib

from gaitprior.data.addbiomechanics import b3d_files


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


rule import_model:
    input:
        f"{RAW}/model.sha256",
    output:
        f"{OUT}/data/model.json",
    params:
        # The converter runs as a child process, so no import leads to it.
        code=code_of("import_model", "gaitprior.body.osim.convert"),
    log:
        f"{LOGS}/import_model.log",
    benchmark:
        f"{BENCHMARKS}/import_model.tsv"
    shell:
        step("{RAW}/{MODEL_FILE} {output}")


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


def b3d_listing(_):
    """The files are no inputs, as there are thousands. A change of this list reruns the rule."""
    folder = study.corpus.b3d_folder
    if not folder.is_dir():
        refuse(f"corpus.b3d_folder: {folder}: no such folder")
    listing = sorted((str(path), path.stat().st_size) for path in b3d_files(folder))
    return hashlib.sha256(repr(listing).encode()).hexdigest()


rule stream_corpus:
    output:
        corpus=f"{OUT}/data/b3d/corpus.safetensors",
        frames=f"{OUT}/data/b3d/corpus.frames",
        table=f"{OUT}/corpus.csv",
    params:
        folder=str(study.corpus.b3d_folder),
        files=b3d_listing,
        settings=study.corpus.model_dump_json(),
        code=code_of("stream_corpus"),
    log:
        f"{LOGS}/stream_corpus.log",
    benchmark:
        f"{BENCHMARKS}/stream_corpus.tsv"
    shell:
        step("{params.folder:q} {params.settings:q} {output.corpus} {output.table}")


NEEDS_SHEET = "this needs the sheet's corpus, so leave out corpus.b3d_folder"
# Both write corpus.csv, which must describe what the priors are trained on.
if study.corpus.b3d_folder:
    CORPUS = rules.stream_corpus.output.corpus
    if study.extras:
        refuse(f"extras: {NEEDS_SHEET}")

    ruleorder: stream_corpus > preprocess

else:
    CORPUS = rules.preprocess.output.corpus

    ruleorder: preprocess > stream_corpus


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
