"""What a run was made of: people, software and settings."""

import platform
from collections.abc import Iterable
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import yaml

from gaitprior.prior.density import Prior
from gaitprior.report.convergence import Solve
from gaitprior.study.config import Study

_PACKAGES = (
    *("gaitprior", "casadi", "numpy", "scipy", "pandas", "matplotlib", "seaborn"),
    *("torch", "lightning", "opensim", "snakemake"),
)


class Versions(NamedTuple):
    of_solves: list[str]  # more than one if the run was resumed after an upgrade
    installed: str


def priors_in_use(files: dict[str, Path]) -> list[tuple[list[str], Prior]]:
    """From each method's file: the methods that share a prior, and that prior."""
    return [
        ([method for method in files if files[method] == path], Prior.load(path))
        for path in dict.fromkeys(files.values())
    ]


def corpus_by_dataset(corpus: pd.DataFrame) -> pd.DataFrame:
    """Totals of corpus.csv. A person or trial counts only if some of it was kept."""
    kept = corpus[corpus["kept_s"] > 0]
    totals = kept.groupby("dataset", sort=False).agg(
        gait=("gait", lambda gaits: ", ".join(gaits.unique())),
        people=("person", "nunique"),
        trials=("trial", "size"),
        slowest_mps=("speed_mps", "min"),
        fastest_mps=("speed_mps", "max"),
        kept_s=("kept_s", "sum"),
    )
    return totals.join(corpus.groupby("dataset")["dropped_s"].sum()).reset_index()


def versions(solves: Iterable[Solve]) -> dict[str, Versions]:
    recorded = {pair for solve in solves for pair in solve.record.versions.items()}
    installed = {"python": platform.python_version()} | {p: _installed(p) for p in _PACKAGES}
    return {
        name: Versions(sorted(number for own, number in recorded if own == name), now)
        for name, now in installed.items()
    }


def resolved_config(study: Study) -> str:
    """As YAML, with the defaults filled in. An experiment holds only its changes to a method."""
    config = study.model_dump(mode="json")
    for name, method in study.methods.items():
        scenario = method.scenario.replace(start="generic").with_weights(
            method.scenario.cost_weights
        )
        config["methods"][name]["scenario"] = scenario.model_dump(mode="json")
    for name, experiment in study.experiments.items():
        config["experiments"][name] = experiment.model_dump(mode="json", exclude_unset=True)
    return yaml.safe_dump(config, sort_keys=False, allow_unicode=True, default_flow_style=None)


def _installed(package: str) -> str:
    try:
        return version(package)
    except PackageNotFoundError:
        return "not installed"
