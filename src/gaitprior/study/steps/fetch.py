from pathlib import Path

from gaitprior.base.storage import write_text
from gaitprior.data.download import fetch_all
from gaitprior.data.sources import load_sources


def run(config_folder: Path, receipt: Path, paths: list[str]) -> None:
    """Fetch listed files into the folder of `receipt`, which `sha256sum --check` can read."""
    sources = load_sources(config_folder)
    files = [sources.file(path) for path in paths]
    fetch_all(files, receipt.parent)
    write_text(receipt, "".join(f"{file.sha256}  {file.path}\n" for file in files))
    print(f"{len(files)} files, {sum(file.bytes for file in files) / 1e6:.1f} MB")
