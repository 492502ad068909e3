"""Other OpenSim models, imported and made to walk as a user would. See docs/body.md."""

from gaitprior.scenario import Scenario
from gaitprior.study.files import OTHER_MODELS


use rule import_model as import_other_model with:
    input:
        f"{RAW}/other_models.sha256",
    output:
        f"{OUT}/extras/models/{{model}}.json",
    params:
        osim=lambda w: OTHER_MODELS[w.model],
        code=IMPORTER,
    log:
        f"{LOGS}/import_other_model/{{model}}.log",
    benchmark:
        f"{BENCHMARKS}/import_other_model/{{model}}.tsv"


rule solve_model:
    input:
        model=lambda w: (
            rules.import_other_model.output[0] if w.model in OTHER_MODELS else shipped.MODEL
        ),
        prior=shipped.PRIOR,
        gaits=sorted(shipped.GAITS.iterdir()),
    output:
        f"{OUT}/extras/models/{{model}}.safetensors",
    params:
        scenario=Scenario(speed=1.3).model_dump_json(),
        code=code_of("solve"),
    log:
        f"{LOGS}/solve_model/{{model}}.log",
    benchmark:
        f"{BENCHMARKS}/solve_model/{{model}}.tsv"
    shell:
        step("{input.model:q} {input.prior:q} {params.scenario:q} {output}", name="solve")


rule measure_models:
    input:
        solutions=expand(rules.solve_model.output, model=["runMaD", *OTHER_MODELS]),
        references=shipped.REFERENCES,
    output:
        f"{OUT}/models.csv",
    params:
        code=code_of("measure_models"),
    log:
        f"{LOGS}/measure_models.log",
    benchmark:
        f"{BENCHMARKS}/measure_models.tsv"
    shell:
        step("{output} {input.references:q} {input.solutions}")


if study.extras:
    EXTRAS += rules.measure_models.output
