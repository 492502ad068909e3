"""The page for reviewers: what a run made, and of which people, software and settings."""

import base64
import mimetypes
import os
import platform
from collections import UserDict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from importlib.metadata import PackageNotFoundError, version
from itertools import starmap
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple, Self

import pandas as pd
import yaml
from docutils.core import publish_parts
from docutils.utils import SystemMessage
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from gaitprior.base.errors import InputError
from gaitprior.base.storage import read_text, write_text
from gaitprior.data.sources import load_sources
from gaitprior.ocp.solution import Record, Solution
from gaitprior.prior.density import Prior
from gaitprior.study.config import Study
from gaitprior.study.files import CONFIG
from gaitprior.study.fingerprint import PACKAGE
from gaitprior.study.jobs import Needs
from gaitprior.study.plan import Plan
from gaitprior.study.report.contents import HEADLINE, contents
from gaitprior.study.solves import method_of
from gaitprior.viewer import player_html

MAX_PLAYED = 400  # about 3 MB
PAPER_HOURS = 58
CAPTIONS = Path("workflow/report")
_SHOWN_TABLES = ("claims", "targets", "corpus")
_PACKAGES = (
    *("gaitprior", "casadi", "numpy", "scipy", "pandas", "matplotlib"),
    *("torch", "lightning", "opensim", "snakemake"),
)
_MAX_CAPTION_BYTES = 100_000
_TEXT_ONLY = {
    "raw_enabled": False,
    "file_insertion_enabled": False,
    "doctitle_xform": False,
    "halt_level": 2,  # a warning stops it, rather than being printed into the page
    "report_level": 5,
}


class Solve(NamedTuple):
    """What is kept of a solution, since thousands of whole ones would not fit in memory."""

    method: str
    task: str
    path: Path
    seed: int
    converged: bool
    record: Record

    @classmethod
    def read(cls, name: str, path: Path) -> Self:
        solution = Solution.load(path)
        method, _, task = name.partition("/")
        method += ", from markers" if solution.tracking else ""
        return cls(method, task, path, solution.scenario.seed, solution.converged, solution.record)

    @property
    def label(self) -> str:
        return f"{self.method}/{self.task}"

    @property
    def iterations(self) -> int:
        return sum(stage.iterations for stage in self.record.stages)


class Playlist(UserDict[str, Any]):
    """At most `limit` solutions, each read when it is asked for.

    The first two, which the player opens with, are always kept. Then the lowest seeds are, so
    that every method and speed stays in.
    """

    def __init__(self, solves: Sequence[Solve], limit: int) -> None:
        wanted = [*solves[:2], *sorted(solves[2:], key=lambda solve: solve.seed)]
        kept = {solve.path for solve in wanted[:limit]}
        super().__init__({solve.label: solve.path for solve in solves if solve.path in kept})

    def __getitem__(self, label: str) -> Solution:
        solution = Solution.load(self.data[label])
        # A report is handed on, and must not carry the recording that a reconstruction tracked.
        return replace(solution, nodes=solution.nodes.filter(regex="^(?!measured/)"))


def add_report(plan: Plan, results: list[Path]) -> Path:
    names, markers = plan.solves.of_default_target, plan.study.reconstruction
    tracked = markers.solves if markers and "markers" not in plan.lacking else {}
    # No import leads to the captions, the templates or the player's script.
    folders = CAPTIONS, PACKAGE / "study/report", PACKAGE / "viewer"
    found = (path for folder in folders for path in folder.rglob("*"))
    parts = [os.path.relpath(p) for p in found if p.suffix in (".rst", ".html", ".css", ".js")]
    solutions = {name: plan.solution(name) for name in names}
    solutions |= {name: plan.reconstruction(name) for name in tracked}
    config = Needs(plan.config, [CONFIG / "sources.yaml", *sorted(map(Path, parts))])
    priors = {method_of(name): plan.prior_of(name) for name in names}
    given = {"config": config, "results": results, "solutions": solutions, "priors": priors}
    return plan.add("report_page", report_page, ["report.html"], **given)


def report_page(
    out: Path,
    config: dict[str, Any],
    results: list[Path],
    solutions: dict[str, Path],
    priors: dict[str, Path],
    inputs: str,
) -> None:
    """Write a page that loads nothing else. Its player opens with the first two solutions."""
    study = Study.model_validate(config)
    items, solves = contents(results, study, CAPTIONS), list(starmap(Solve.read, solutions.items()))
    figures = [item for item in items if not item.is_table]
    tables = {item.path.stem: item for item in items if item.is_table}
    shown = {name: read_table(tables[name].path) for name in _SHOWN_TABLES if name in tables}
    if "corpus" in shown:
        shown["datasets"] = corpus_by_dataset(shown["corpus"])
    playlist, methods = Playlist(solves, MAX_PLAYED), dict.fromkeys(s.method for s in solves)
    template = _environment().get_template("page.html")
    page = template.render(
        study=study,
        introduction=CAPTIONS / "introduction.rst",
        solves=solves,
        sources=load_sources(CONFIG),
        rebuilt=inputs == "rebuilt",
        headline=[item for item in figures if item.section == HEADLINE],
        figures=[item for item in figures if item.section != HEADLINE],
        tables=tables,
        rows={name: records(table) for name, table in shown.items()},
        paper_hours=PAPER_HOURS,
        playlist=playlist,
        player=Markup(player_html(playlist)) if playlist else None,
        methods={m: [s for s in solves if s.method == m] for m in methods},
        priors=priors_in_use(priors),
        versions=versions(solves),
        config=resolved_config(study),
    )
    write_text(out, page)


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("gaitprior.study.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: "" if value is None else value,
    )
    environment.filters |= {
        "caption": caption_html,
        "data_uri": data_uri,
        "media_type": media_type,
        "median": median,
        "number": lambda value, spec=".3g": "" if value is None else format(value, spec),
    }
    return environment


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


def versions(solves: Iterable[Solve]) -> dict[str, tuple[list[str], str]]:
    """Those of the solves, which differ in a run resumed after an upgrade, and today's."""
    recorded = {pair for solve in solves for pair in solve.record.versions.items()}
    installed = {"python": platform.python_version()} | {p: _installed(p) for p in _PACKAGES}
    return {
        name: (sorted(number for own, number in recorded if own == name), now)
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


def caption_html(path: Path) -> Markup:
    """From reStructuredText, which is what Snakemake's report reads."""
    text = read_text(path, max_bytes=_MAX_CAPTION_BYTES)
    try:
        parts = publish_parts(text, str(path), writer="html5", settings_overrides=_TEXT_ONLY)
    except SystemMessage as error:
        raise InputError(str(error).splitlines()[0]) from None  # it names the file and the line
    return Markup(parts["body"])


def media_type(path: Path) -> str:
    return mimetypes.guess_type(path.name)[0] or "application/octet-stream"


def data_uri(path: Path) -> str:
    return f"data:{media_type(path)};base64,{base64.b64encode(path.read_bytes()).decode()}"


def read_table(path: Path) -> pd.DataFrame:
    """Without the apostrophes that keep a spreadsheet from running text as a formula."""
    return pd.read_csv(path).replace(r"^'(?=[-+=@])", "", regex=True)


def records(table: pd.DataFrame) -> list[dict[Any, Any]]:
    """Rows, with None in each empty cell."""
    return table.astype(object).where(table.notna(), None).to_dict("records")
