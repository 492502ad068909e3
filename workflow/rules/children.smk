"""The shipped prior, a fine-tuned one and a new one, on children. See docs/recordings.md."""

from gaitprior.data.sources import load_sources
from gaitprior.data.trials import Entry, read_rows
from gaitprior.study import children

CHILDREN = f"{OUT}/extras/children"
ADULTS_PRIOR = prior_of(f"{extras.method}/")
if study.extras:
    sources = load_sources(children.SHEET.parent)
    files["children"] = [sources.file(e.angle_file) for e in read_rows(children.SHEET, Entry).values()]
    EXTRAS.append(f"{OUT}/children.csv")


rule train_children:
    input:
        f"{RAW}/children.sha256",
        sheet=children.SHEET,
        start=lambda w: [ADULTS_PRIOR] if w.training == "tuned" else [],
    output:
        prior=f"{CHILDREN}/{{training,tuned|new}}/prior.safetensors",
        scores=f"{CHILDREN}/{{training,tuned|new}}/scores.csv",
    params:
        start=lambda _, input: [f"--start={path}" for path in input.start],
        code=code_of("train_children"),
    log:
        f"{LOGS}/train_children/{{training}}.log",
    benchmark:
        f"{BENCHMARKS}/train_children/{{training}}.tsv"
    shell:
        step("{input.sheet} {RAW} {CHILDREN}/{wildcards.training} {params.start:q}")


rule child:
    input:
        f"{RAW}/children.sha256",
        sheet=children.SHEET,
        model=MODEL,
    output:
        body=f"{CHILDREN}/{{person}}/body.json",
        stride=f"{CHILDREN}/{{person}}/stride.safetensors",
    params:
        code=code_of("child"),
    log:
        f"{LOGS}/child/{{person}}.log",
    benchmark:
        f"{BENCHMARKS}/child/{{person}}.tsv"
    shell:
        step("{input.sheet} {RAW} {wildcards.person} {input.model:q} {output}")


rule solve_child:
    input:
        body=rules.child.output.body,
        prior=lambda w: (
            ADULTS_PRIOR if w.prior == "shipped" else f"{CHILDREN}/{w.prior}/prior.safetensors"
        ),
        stride=rules.child.output.stride,
    output:
        f"{CHILDREN}/{{person}}/{{prior,shipped|tuned|new}}.safetensors",
    params:
        scenario=extras_method.scenario.model_dump_json(),
        code=code_of("solve_child"),
    log:
        f"{LOGS}/solve_child/{{person}}/{{prior}}.log",
    benchmark:
        f"{BENCHMARKS}/solve_child/{{person}}/{{prior}}.tsv"
    shell:
        step("{input:q} {params.scenario:q} {output}")


rule measure_children:
    input:
        expand(rules.solve_child.output, person=children.HELD_OUT, prior=children.PRIORS),
        expand(rules.child.output.stride, person=children.HELD_OUT),
        expand(rules.train_children.output.scores, training=["tuned", "new"]),
    output:
        f"{OUT}/children.csv",
    params:
        code=code_of("measure_children"),
    log:
        f"{LOGS}/measure_children.log",
    benchmark:
        f"{BENCHMARKS}/measure_children.tsv"
    shell:
        step("{output} {CHILDREN}")
