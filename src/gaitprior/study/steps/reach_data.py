"""Whether the public data can be had, which `make` asks before it starts Snakemake."""

import typer

from gaitprior.data.download import is_available
from gaitprior.data.sources import load_sources
from gaitprior.study.config import Study
from gaitprior.study.files import CONFIG, RAW, SEALED, needed_files


def run() -> None:
    """Exit with 0 if the files are on disk, in the mirror or on a host that answers, else 3."""
    sources, parts = load_sources(CONFIG), needed_files(Study(name="any"))
    files = [sources.file(path) for part in parts.keys() - {SEALED} for path in parts[part]]
    raise typer.Exit(0 if is_available(files, RAW) else 3)
