"""The page for reviewers: what a run made, and of which people, software and settings."""

import base64
import hashlib
import mimetypes
import os
import platform
import re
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

from gaitprior.analysis.words import capitalised
from gaitprior.base.errors import InputError
from gaitprior.base.storage import read_text, write_text
from gaitprior.data.sources import Dataset, load_sources
from gaitprior.nlp.solver import Status
from gaitprior.ocp.solution import Record, Solution
from gaitprior.prior.density import Prior
from gaitprior.study.config import Study
from gaitprior.study.files import CONFIG, PUBLISHED
from gaitprior.study.fingerprint import PACKAGE
from gaitprior.study.jobs import Job, Needs
from gaitprior.study.plan import Plan
from gaitprior.study.provenance import outdated
from gaitprior.study.report.contents import CLAIMS, HEADLINE, Declaration, Item, contents
from gaitprior.study.report.tables import Table, read_table, records
from gaitprior.study.report.verdicts import verdicts
from gaitprior.study.solves import method_of
from gaitprior.viewer import player_html

MAX_PLAYED = 400  # about 3 MB
PAPER_HOURS = 58
CAPTIONS = Path("workflow/report")
FILE_NAME = "report.html"
_CORPUS = "corpus.csv"  # shown with the data
_PARTS = ".rst", ".yaml", ".html", ".css", ".js"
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

    name: str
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
        seed = solution.scenario.seed
        return cls(name, method, task, path, seed, solution.converged, solution.record)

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


def add_report(plan: Plan, made: list[Path]) -> Job:
    """Of the results that this run makes, and of any others that an earlier one left."""
    names, markers = plan.solves.of_default_target, plan.study.reconstruction
    tracked = markers.solves if markers and "markers" not in plan.lacking else {}
    # No import leads to the captions, the templates or the player's script.
    folders = CAPTIONS, PACKAGE / "study/report", PACKAGE / "viewer"
    found = (path for folder in folders for path in folder.rglob("*"))
    parts = [os.path.relpath(path) for path in found if path.suffix in _PARTS]
    solutions = {name: plan.solution(name) for name in names}
    solutions |= {name: plan.reconstruction(name) for name in tracked}
    earlier = _left_by_earlier_runs(plan, made)
    path = plan.add(
        "report_page",
        report_page,
        [FILE_NAME],
        config=Needs(plan.config, [CONFIG / "sources.yaml", *sorted(map(Path, parts))]),
        results=made,
        solutions=solutions,
        priors={method_of(name): plan.prior_of(name) for name in names},
        # As inputs, Snakemake would make them again. Their checksums renew the page instead.
        earlier={p.as_posix(): hashlib.sha256(p.read_bytes()).hexdigest() for p in earlier},
        codes={p.name: plan.code_of(p.name) for p in earlier if p.suffix == ".csv"},
    )
    return plan.maker(path)


def _left_by_earlier_runs(plan: Plan, made: list[Path]) -> list[Path]:
    """The run's own folder counts before the published one."""
    published = sorted(PUBLISHED.glob("*")) if plan.study.publish and not plan.shipped else []
    own = filter(Path.is_file, plan.extras.results + plan.sealed.results)
    by_name = {path.name: path for path in (*published, *own) if path.suffix in (".csv", ".png")}
    return [by_name[name] for name in sorted(by_name.keys() - {path.name for path in made})]


def report_page(
    out: Path,
    config: dict[str, Any],
    results: list[Path],
    solutions: dict[str, Path],
    priors: dict[str, Path],
    inputs: str,
    earlier: dict[str, str],
    codes: dict[str, str | None],
) -> None:
    """Write a page that loads nothing else. Its player opens with the first two solutions.

    `earlier` names the results of other runs, and `codes` has the present fingerprint of each table
    among them.
    """
    study, declaration = Study.model_validate(config), Declaration.load(CAPTIONS)
    items = contents([*results, *earlier], study, CAPTIONS)
    tables = {i.path.stem: _table(i, declaration, codes) for i in items if i.is_table}
    solves, claims = list(starmap(Solve.read, solutions.items())), verdicts(study, tables)
    # The one count of solves and failures, to which every part of the page refers.
    statuses = {name: status for row in claims for name, status in row["behind"].items()}
    statuses |= {solve.name: solve.record.status for solve in solves}
    failed = (name for name, status in statuses.items() if status != Status.CONVERGED)
    sections: dict[str, list[Item]] = {}
    for item in items:
        if item.section not in (HEADLINE, CLAIMS) and item.path.name != _CORPUS:
            sections.setdefault(item.section, []).append(item)
    playlist, methods = Playlist(solves, MAX_PLAYED), dict.fromkeys(s.method for s in solves)
    corpus = tables.get(Path(_CORPUS).stem)
    template = _environment().get_template("page.html")
    page = template.render(
        study=study,
        declaration=declaration,
        introduction=CAPTIONS / "introduction.rst",
        rebuilt=inputs == "rebuilt",
        items=items,
        headline=[item for item in items if item.section == HEADLINE],
        sections=sections,
        earlier=list(map(Path, earlier)),
        tables=tables,
        claims=claims,
        paper_hours=PAPER_HOURS,
        solves={solve.name: solve for solve in solves},
        statuses=statuses,
        failures={name: number for number, name in enumerate(failed, 1)},
        played={solve.name: solve.label for solve in solves if solve.label in playlist},
        player=Markup(player_html(playlist)) if playlist else None,
        methods={m: [s for s in solves if s.method == m] for m in methods},
        datasets=records(corpus_by_dataset(corpus.cells)) if corpus else [],
        sources=load_sources(CONFIG),
        priors=priors_in_use(priors),
        versions=versions(solves),
        config=resolved_config(study),
    )
    write_text(out, page)


def _table(item: Item, declaration: Declaration, codes: dict[str, str | None]) -> Table:
    cells, name = read_table(item.path), item.path.name
    return Table(item, cells, declaration, outdated(cells, codes[name]) if name in codes else "")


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
        "anchor": anchor_of,
        "capitalised": capitalised,
        "caption": caption_html,
        "host": host_of,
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


def anchor_of(title: str) -> str:
    return re.sub(r"\W+", "-", title.lower())


def media_type(path: Path) -> str:
    return mimetypes.guess_type(path.name)[0] or "application/octet-stream"


def data_uri(path: Path) -> str:
    return f"data:{media_type(path)};base64,{base64.b64encode(path.read_bytes()).decode()}"


def host_of(dataset: Dataset) -> str:
    """The page of the repository that serves its first file, or else that file's address."""
    pinned = r"https://(?:raw|media)\.githubusercontent\.com/(?:media/)?([^/]+/[^/]+)/(\w+)/.*"
    return re.sub(pinned, r"https://github.com/\1/tree/\2", dataset.files[0].url)
