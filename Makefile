# docs/workflow.md gives the same steps without make.

PYTHON ?= python3
VENV ?= .venv
CORES ?= all
BIN := $(VENV)/bin

.PHONY: quick full verify test bench fuzz install pins

quick: install  # one walk and one run, from the recordings to the figure
	$(BIN)/snakemake --cores $(CORES) --configfile config/quick.yaml

full: install
	$(BIN)/snakemake --cores $(CORES)

verify: install  # the published results, without a network; ARGS="--seed 7" passes options
	$(BIN)/python -m gaitprior.verification verify $(ARGS)

test: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

bench: install
	$(BIN)/python benchmarks/run.py

fuzz: install  # damaged files through every reader; ARGS="--seconds 600" passes options
	$(BIN)/python benchmarks/fuzz.py $(ARGS)

# The environment keeps a copy of its pins. Dates would not do, as a checkout changes them.
install:
	@cmp -s constraints.txt $(VENV)/constraints.txt || { \
		$(PYTHON) -m venv $(VENV) && \
		$(BIN)/python -m pip install --constraint constraints.txt --editable ".[dev]" && \
		cp constraints.txt $(VENV)/constraints.txt; }

pins:  # after a change to the dependencies; needs uv, and keeps the pins that still fit
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 --no-annotate \
		--custom-compile-command "make pins" --quiet --output-file constraints.txt
