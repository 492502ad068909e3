"""A prior for each set of prior settings."""


rule train:
    input:
        rules.preprocess.output.corpus,
    output:
        prior=f"{OUT}/priors/{{method}}.safetensors",
        losses=f"{OUT}/priors/{{method}}.csv",
    params:
        settings=lambda wildcards: study.methods[wildcards.method].prior.model_dump_json(),
        stored=["--stored"] if B3D else [],
        code=code_of("train"),
    log:
        f"{LOGS}/train/{{method}}.log",
    benchmark:
        f"{BENCHMARKS}/train/{{method}}.tsv"
    priority: URGENT
    shell:
        step("{input} {params.settings:q} {output.prior} {output.losses} {params.stored}")


rule plot_losses:
    input:
        rules.train.output.losses,
    output:
        f"{OUT}/losses_{{method}}.png",
    params:
        code=code_of("plot_losses"),
    log:
        f"{LOGS}/plot_losses/{{method}}.log",
    benchmark:
        f"{BENCHMARKS}/plot_losses/{{method}}.tsv"
    shell:
        step("{input} {output}")


rule prior_sizes:
    input:
        lambda _: refuse(f"prior_sizes: {NEEDS_SHEET}") if B3D else rules.preprocess.output.corpus,
    output:
        f"{OUT}/prior_sizes.csv",
    params:
        code=code_of("prior_sizes"),
    log:
        f"{LOGS}/prior_sizes.log",
    benchmark:
        f"{BENCHMARKS}/prior_sizes.tsv"
    shell:
        step("{input} {output}")


def prior_of(solve):
    name = study.prior_name(method_of(solve))
    return f"{OUT}/priors/{name}.safetensors" if HAVE_DATA or B3D else shipped.PRIOR
