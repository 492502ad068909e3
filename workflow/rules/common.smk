"""The validated config, where results go, and whether the public data can be had."""

import os
import sys
from pathlib import Path

from filelock import FileLock, Timeout

from gaitprior import assets as shipped
from gaitprior.data.download import MIRROR_VARIABLE, is_available
from gaitprior.base.errors import InputError
from gaitprior.study.config import load_study
from gaitprior.study.files import MODEL_FILE, needed_files
from gaitprior.study.fingerprint import fingerprint
from gaitprior.study.solves import Solves, method_of


def refuse(message):
    """Stop with one line, where Snakemake would print a traceback."""
    print(f"error: {message}", file=sys.stderr)
    sys.exit(2)


PYTHON = sys.executable
TRIALS = Path("config/trials.csv")

# There is no `configfile:` line, as Snakemake would merge its experiments into any other config.
try:
    study = load_study(
        workflow.overwrite_configfiles or [Path("config/config.yaml")],
        workflow.config_settings.config,
    )
    solves = Solves(study)
    files = needed_files(study, TRIALS)
except InputError as error:
    refuse(error)

RAW, PUBLISHED, OUT = "results/raw", "results/published", f"results/{study.name}"
LOGS, BENCHMARKS = f"{OUT}/logs", f"{OUT}/benchmarks"
URGENT = 1000  # a priority above that of any solve

# The parts of the data that the rest of a run can do without.
OPTIONAL = "sealed", "markers", "recordings", "other_models"
SCORED_SOURCES = ["bovi2011", "fukuchi2017"]
# A cluster's jobs parse this file again, perhaps with no network, so they inherit the answer.
if workflow.is_main_process:
    needed = [file for part in files if part not in OPTIONAL for file in files[part]]
    os.environ["GAITPRIOR_INPUTS"] = "rebuilt" if is_available(needed, Path(RAW)) else "shipped"
    have_markers = "markers" in files and is_available(files["markers"], Path(RAW))
    os.environ["GAITPRIOR_MARKERS"] = "yes" if have_markers else "no"
INPUTS = os.environ["GAITPRIOR_INPUTS"]
HAVE_DATA = INPUTS == "rebuilt"
HAVE_MARKERS = HAVE_DATA and os.environ.get("GAITPRIOR_MARKERS") == "yes"
NO_DATA_NOTE = "The public data were out of reach: this uses the shipped model, prior and bands."


def step(arguments, redirect="> {log} 2>&1", name="{rule}"):
    """The command that runs a module of gaitprior.study.steps, by default the rule's namesake."""
    return f"{{PYTHON:q}} -m gaitprior.study {name} {arguments} {redirect}"


def code_of(name, *other_modules):
    return fingerprint(f"gaitprior.study.steps.{name}", *other_modules)


def options(name):
    """A parameter that repeats `--name` before each of the inputs or outputs of that name."""
    return lambda _, input, output: [
        f"--{name}={path}" for path in input.get(name) or output.get(name)
    ]


def require_data(target, inputs):
    if not HAVE_DATA:
        refuse(f"{target}: needs the public data; connect, or set {MIRROR_VARIABLE}")
    return inputs


def say_if_no_data():
    if not HAVE_DATA:
        logger.warning(f"{NO_DATA_NOTE} To rebuild them, connect or set {MIRROR_VARIABLE}.")


say_if_no_data()

# In place of Snakemake's own lock, which outlives a killed run. This one dies with its process.
run_lock = FileLock(".snakemake/run.lock", blocking=False)


onstart:
    try:
        run_lock.acquire()
    except Timeout:
        refuse(f"{run_lock.lock_file}: another run is at work in this folder")
    # The limit on submissions is for clusters. Under it, each finished job leaves a timer that
    # wakes the scheduler every second, which takes half a core after a hundred jobs.
    if workflow.local_exec:
        workflow.scheduler.job_rate_limiter = None


onsuccess:
    say_if_no_data()
    logger.info(f"Results are in {OUT}")
