from pathlib import Path

from gaitprior.base.storage import copy_file


def run(result: Path, published: Path) -> None:
    """Copy a table or a figure."""
    copy_file(result, published)
