"""The public data sets: who measured them, on what terms, and where each file is."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from gaitprior.base.errors import InputError
from gaitprior.base.settings import Settings, read_yaml, unknown, validate
from gaitprior.formats.sheet import read_cells
from gaitprior.formats.text import TextFile


class SourceFile(Settings):
    """One row of files.csv. `path` is relative to the raw-data folder, and to a mirror."""

    dataset: str
    path: str
    bytes: int = Field(gt=0)
    sha256: str = Field(pattern=r"^[0-9a-f]{64}$")
    url: str = Field(pattern=r"^https?://[^\s/]+/\S+$")

    @model_validator(mode="after")
    def _check_path(self) -> Self:
        top, *below = self.path.split("/")
        escapes = {"", ".", ".."} & {top, *below} or {"\\", ":"} & set(self.path)
        if top != self.dataset or not below or escapes:
            raise ValueError(f"path: {self.path!r} must lie under {self.dataset}/")
        return self


class Dataset(Settings):
    """One block of sources.yaml, with its rows of files.csv."""

    role: Literal["training", "development", "other"]
    content: str
    credit: str = Field(min_length=1)
    doi: str | None = Field(None, pattern=r"^10\.\d+/\S+$")  # of the publication
    licence: str = Field(min_length=1)
    files: tuple[SourceFile, ...]


class Sources(Settings):
    """All data sets, by name."""

    datasets: dict[str, Dataset]

    @property
    def files(self) -> list[SourceFile]:
        return [file for dataset in self.datasets.values() for file in dataset.files]

    def files_of(self, *datasets: str) -> list[SourceFile]:
        for name in datasets:
            if name not in self.datasets:
                raise InputError(f"sources.yaml: {unknown('data set', name, self.datasets)}")
        return [file for name in datasets for file in self.datasets[name].files]

    def file(self, path: str) -> SourceFile:
        by_path = {file.path: file for file in self.files}
        if path not in by_path:
            raise InputError(f"files.csv: {unknown('file', path, by_path)}")
        return by_path[path]


def load_sources(config_folder: Path) -> Sources:
    """Read the list of public data sets and their files.

    Args:
        config_folder: The folder of sources.yaml and files.csv, which must name the same sets.
    """
    path = config_folder / "sources.yaml"
    blocks = {str(name): block for name, block in read_yaml(path).items()}
    files = _read_files(config_folder / "files.csv", list(blocks))
    datasets = {}
    for name, block in blocks.items():
        own = [file for file in files if file.dataset == name]
        if not isinstance(block, dict) or "files" in block:
            raise InputError(f"{path}: {name}: expected role, content, credit and licence")
        if not own:
            raise InputError(f"{path}: {name}: files.csv lists no file of this data set")
        datasets[name] = validate(Dataset, block | {"files": own}, source=f"{path}: {name}")
    return Sources(datasets=datasets)


def _read_files(path: Path, datasets: list[str]) -> list[SourceFile]:
    _, table = read_cells(TextFile(path), lambda cells: "sha256" in map(str.strip, cells))
    files: dict[str, SourceFile] = {}
    for number, cells in table.iterrows():
        place = f"{path}: line {number}"
        file = validate(SourceFile, dict(cells), source=place)
        if file.dataset not in datasets:
            raise InputError(f"{place}: {unknown('data set', file.dataset, datasets)}")
        # Windows and macOS would store two spellings as one file
        if files.setdefault(file.path.lower(), file) is not file:
            raise InputError(f"{place}: {file.path} is listed twice")
    return list(files.values())
