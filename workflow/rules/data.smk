"""Public files, and the model, corpus and references that are made of them."""

import hashlib

from gaitprior.data.addbiomechanics import b3d_files

B3D = study.corpus.b3d_folder
# Under one name, Snakemake would take the sheet's corpus for the folder's.
CORPUS = f"{OUT}/data/b3d_corpus" if B3D else f"{OUT}/data/corpus"
NEEDS_SHEET = "this needs the sheet's corpus, so leave out corpus.b3d_folder"
if B3D and study.extras:
    refuse(f"extras: {NEEDS_SHEET}")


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
        step("{RAW}/{params.osim} {output}", name="import_model")  # for its heirs too


def b3d_listing(_):
    """The files are no inputs, as there are thousands. A change of their list reruns the rule."""
    if not B3D.is_dir():
        refuse(f"corpus.b3d_folder: {B3D}: no such folder")
    listing = [(str(path), path.stat().st_size) for path in b3d_files(B3D)]
    return hashlib.sha256(repr(listing).encode()).hexdigest()


rule preprocess:
    input:
        [] if B3D else f"{RAW}/corpus.sha256",
        trials=TRIALS,
    output:
        [f"{CORPUS}.frames"] if B3D else [],
        corpus=f"{CORPUS}.safetensors",
        table=f"{OUT}/corpus.csv",
    params:
        settings=study.corpus.model_dump_json(),
        b3d_files=b3d_listing if B3D else "",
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
