"""The declaration of what the report shows, and each result's place and caption by it."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, Self

from pydantic import Field

from gaitprior.analysis.words import heading
from gaitprior.base.settings import Settings, read_yaml, validate
from gaitprior.study.config import Study

FILE_NAME = "contents.yaml"
HEADLINE, CLAIMS, OTHER = "Headline", "Claims", "Other results"
_LEFT_OUT = "animation.gif"  # the player shows the same


class Entry(Settings):
    """Of the figure and the table of one name. The declaration's own comments explain the keys."""

    title: str
    about: str = ""
    claims: tuple[int, ...] = ()
    columns: tuple[str, ...] = ()
    sealed: bool = False
    tally_by: tuple[str, ...] = ()
    on_top: dict[str, str] = Field({})
    misses: dict[str, str] = Field({})
    source: str = ""


class Declaration(Settings):
    methods: dict[str, str] = Field({})
    labels: dict[str, str] = Field({})
    sections: dict[str, dict[str, Entry]]

    @classmethod
    def load(cls, folder: Path) -> Self:
        return validate(cls, read_yaml(folder / FILE_NAME), source=folder / FILE_NAME)

    def label(self, name: str) -> str:
        return self.labels.get(name) or heading(name)


class Item(NamedTuple):
    path: Path
    section: str
    caption: Path | None
    entry: Entry

    @property
    def is_table(self) -> bool:
        return self.path.suffix == ".csv"


def contents(results: Iterable[str | Path], study: Study, folder: Path) -> list[Item]:
    """The results in reading order, less each PDF that has a twin which a browser can show.

    `folder` holds the declaration and the captions.
    """
    sections = Declaration.load(folder).sections
    declared = {name: (title, own[name]) for title, own in sections.items() for name in own}
    ranks = {name: rank for rank, name in enumerate(declared)}
    paths = dict.fromkeys(map(Path, results))
    twinned = {path.with_suffix(".pdf") for path in paths if path.suffix in (".png", ".svg")}
    found = []
    for path in (path for path in paths if path.name != _LEFT_OUT and path not in twinned):
        names = _names(path, study)
        name = next((name for name in names if name in declared), path.stem)
        section, entry = declared.get(name, (OTHER, Entry(title=heading(path.stem))))
        if name != path.stem:
            entry = entry.model_copy(update={"title": f"{entry.title}: {path.stem}"})
        item = Item(path, section, _caption(path, names, folder), entry)
        found.append(((ranks.get(name, len(ranks)), item.is_table), item))
    return [item for _, item in sorted(found, key=lambda pair: pair[0])]


def _names(path: Path, study: Study) -> list[str]:
    """Its own, and then those that it shares with results of its kind."""
    if experiment := study.experiments.get(path.stem):
        is_grid = path.suffix == ".csv" and (experiment.cases or experiment.vary)
        return [*filter(None, (path.stem, experiment.question, "experiment" if is_grid else None))]
    is_losses = path.stem in {f"losses_{name}" for name in study.methods}
    return [path.stem, "losses"] if is_losses else [path.stem]


def _caption(path: Path, names: list[str], folder: Path) -> Path | None:
    own = folder / ("tables" if path.suffix == ".csv" else "figures")
    return next(filter(Path.is_file, (own / f"{name}.rst" for name in names)), None)
