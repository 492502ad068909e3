"""The experiment `slopes` against the measured cost by grade. See docs/slopes.md."""


rule slope_cost:
    input:
        f"{RAW}/trends.sha256",
        solutions=solutions(solves.of_experiment.get("slopes", [])),
    output:
        table=f"{OUT}/slope_cost.csv",
        figures=png_and_pdf("slope_cost"),
    params:
        figures=options("figures"),
        code=code_of("slope_cost"),
    log:
        f"{LOGS}/slope_cost.log",
    benchmark:
        f"{BENCHMARKS}/slope_cost.tsv"
    shell:
        step("{output.table} {RAW} {input.solutions} {params.figures}")


EXTRAS += rules.slope_cost.output if "slopes" in study.experiments else []
