"""The paper's experiments and our own: the config, and the jobs that follow from it.

`workflow.plan_study` lists the jobs. Snakemake runs them, and so does `make verify`.
"""
