"""Which section and caption each figure and table has, in this report and in Snakemake's."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from gaitprior.study.config import Study

HEADLINE, OTHER = "Headline", "Other results"
# In the order of the page. A topic names a caption, in figures/ or tables/.
_TOPICS = {
    HEADLINE: ("headline",),
    "Claims": ("claims", "targets"),
    "Gait across speeds": (
        *("poses", "curves", "posture", "kinetics", "trends", "errors"),
        *("realism", "transition", "speeds"),
    ),
    "Experiments": ("objectives", "energy_models", "weakness", "contact", "experiment"),
    "Reconstruction from markers": ("reconstruction", "reconstruction_weights"),
    "Data and priors": ("corpus", "losses"),
}
_SECTIONS = {topic: section for section, topics in _TOPICS.items() for topic in topics}
_RANKS = {topic: rank for rank, topic in enumerate(_SECTIONS)}
_LEFT_OUT = "animation.gif"  # the player shows the same


class Item(NamedTuple):
    path: Path
    section: str
    caption: Path | None

    @property
    def is_table(self) -> bool:
        return self.path.suffix == ".csv"


def contents(results: Iterable[str | Path], study: Study, captions: Path) -> list[Item]:
    """The results in reading order, less each PDF that has a twin which a browser can show."""
    paths = dict.fromkeys(map(Path, results))
    twinned = {path.with_suffix(".pdf") for path in paths if path.suffix in (".png", ".svg")}
    topics = {p: _topic(p, study) for p in paths if p.name != _LEFT_OUT and p not in twinned}
    return [
        Item(path, _SECTIONS.get(topic, OTHER), _caption(path, topic, captions))
        for path, topic in sorted(topics.items(), key=lambda p: _RANKS.get(p[1], len(_RANKS)))
    ]


def _topic(path: Path, study: Study) -> str:
    if experiment := study.experiments.get(path.stem):
        return (
            experiment.question if experiment.question and path.suffix != ".csv" else "experiment"
        )
    return "losses" if path.stem in {f"losses_{name}" for name in study.methods} else path.stem


def _caption(path: Path, topic: str, captions: Path) -> Path | None:
    folder = captions / ("tables" if path.suffix == ".csv" else "figures")
    return next(filter(Path.is_file, (folder / f"{n}.rst" for n in (path.stem, topic))), None)
