# docs/workflow.md gives the same steps without make.

PYTHON ?= python3
VENV ?= .venv
CORES ?= all
TORCH_INDEX ?= https://download.pytorch.org/whl/cpu
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --no-compile --constraint constraints.txt
# Snakemake asks no host while it plans, so it is told when the public data are out of reach.
SNAKEMAKE = $(BIN)/python -m gaitprior.study reach_data; \
	[ $$? != 3 ] || export GAITPRIOR_OFFLINE=1; $(BIN)/snakemake --cores $(CORES)

.PHONY: quick full verify test bench fuzz install pins

quick: install  # one walk and one run, from the recordings to the figure
	$(SNAKEMAKE) --configfile config/quick.yaml

full: install
	$(SNAKEMAKE)

verify: install  # the published results, without a network; ARGS="--seed 7" passes options
	$(BIN)/python -m gaitprior.verification verify $(ARGS)

test: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports --no-logo
	$(BIN)/mypy
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

bench: install
	$(BIN)/python benchmarks/run.py
	$(BIN)/python benchmarks/dynamics.py
	$(BIN)/python benchmarks/corpus.py

fuzz: install  # damaged files through every reader; ARGS="--seconds 600" passes options
	$(BIN)/python benchmarks/fuzz.py $(ARGS)

# The environment keeps a copy of its pins. Dates would not do, as a checkout changes them.
# On Linux, PyPI's torch brings 3 GB of CUDA that nothing here uses. pip compiles on one core.
install:
	@cmp -s constraints.txt $(VENV)/constraints.txt || { \
		$(PYTHON) -m venv $(VENV) && \
		{ $(PIP) --index-url $(TORCH_INDEX) --retries 0 --timeout 10 --no-deps torch || \
			echo "PyTorch's CPU build is out of reach: taking the ordinary one."; } && \
		$(PIP) --editable ".[dev]" && \
		{ $(BIN)/python -m compileall -qq -j 0 $(VENV)/lib || true; } && \
		cp constraints.txt $(VENV)/constraints.txt; }

pins:  # after a change to the dependencies; needs uv, and keeps the pins that still fit
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 --no-annotate \
		--custom-compile-command "make pins" --quiet --output-file constraints.txt
