"""Which code made a table. Each records its fingerprint in a last column."""

from pathlib import Path

import pandas as pd

from gaitprior.base.storage import write_text
from gaitprior.study.fingerprint import fingerprint

CODE = "code_fingerprint"
# `make bench` publishes these tables, which time these functions.
BENCHMARKS = "speed", "speed_corpus", "speed_dynamics", "speed_growth", "speed_suite"
_TIMED = [f"gaitprior.api.{name}" for name in ("simulate", "reconstruct", "train", "dynamics")]


def benchmarked_code() -> str:
    return fingerprint(*_TIMED)


def stamp(path: Path, code: str) -> None:
    """Record the fingerprint in each row of a table, and leave its other cells as they are."""
    if path.read_bytes().strip():
        table = pd.read_csv(path, dtype=str, keep_default_na=False, skip_blank_lines=False)
        write_text(path, table.assign(**{CODE: code}).to_csv(index=False, lineterminator="\n"))


def unstamped(table: pd.DataFrame) -> pd.DataFrame:
    return table.drop(columns=CODE, errors="ignore")


def outdated(table: pd.DataFrame, code: str | None) -> str:
    """Why a table cannot be taken for the work of this code. Empty if it can."""
    if code is None:
        return "the config has no job for it"
    if CODE not in table:
        return "it records no code"
    others = sorted({*table[CODE].astype(str)} - {code})
    return f"made by the code {', '.join(others)}, which is now {code}" if others else ""
