"""Results without a manifest, as version 0.1.0 wrote them, told from other files by their content.

Each function names the files in a folder that are gaitprior's. In doubt, a file is the user's.
"""

import hashlib
import io
import json
import math
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gaitprior.base.storage import is_intact, table_text
from gaitprior.plots.style import is_own_png

PAGE_FRAME_SHA256 = "d6f87efbe711be13bca91336bc494bd67dc9cb5d3346f0f33ad722084ca1d423"
_OF_THE_GAITS = re.compile(
    r'(?m)^<title>[^<]*</title>$|^<script type="application/json">[^<]*</script>$|<tr.*</tr>\n?'
)
_MOT_HEADER_LINES = 6
_SAME_RUN_S = 2  # as coarse as a file system's clock may be
_COMPARISON = "measure,side,a,b,effect"
_ROBUST = ",prior_x0,prior_x0.5,prior_x2,start_1,start_2,finer_mesh,lowest,highest,flag"
_CORPUS = "trial,dataset,person,gait,speed_mps,kept_s,with_forces_s,dropped_s,why_dropped,masked,"
_CORPUS += "corrections,note"
_TRAINING_HEADINGS = {
    "corpus.csv": (_CORPUS, f"{_CORPUS},inferred,warnings"),
    "scores.csv": ("person,channels,nll,angle_error_deg,force_error_bw,role,prior",),
    "losses.csv": ("epoch,step,training_loss,validation_loss",),
}


def gait_files(folder: Path, texts: Mapping[str, str]) -> Iterator[str]:
    """Those that say the same as `texts`, which the solution in the folder gives today."""
    same: dict[str, Callable[[str, str], bool]]
    same = {".json": _same_summary, ".csv": _same_table, ".mot": _same_motion}
    for name, text in texts.items():
        try:
            if same[Path(name).suffix](_text(folder / name), text):
                yield name
        except (ValueError, LookupError, TypeError, AttributeError):  # some other content
            continue
    if is_own_png(folder / "report.png"):
        yield "report.png"


def comparison_files(folder: Path) -> Iterator[str]:
    if not is_own_png(figure := folder / "comparison.png"):
        return
    yield figure.name
    if is_own_table(folder / "comparison.csv", (_COMPARISON, _COMPARISON + _ROBUST), figure):
        yield "comparison.csv"
    if is_own_png(folder / "robustness.png"):
        yield "robustness.png"
    for variant in _ROBUST.split(",")[1:-3]:
        for name in (f"variants/{variant}/{letter}/solution.safetensors" for letter in "ab"):
            if is_intact(folder / name, "solution"):
                yield name


def training_files(folder: Path) -> Iterator[str]:
    prior = folder / "prior.safetensors"
    if not is_intact(prior, "prior"):  # a training that failed left only this table
        if is_own_table(table := folder / "corpus.csv", _TRAINING_HEADINGS[table.name], table):
            yield table.name
        return
    tables = [n for n, h in _TRAINING_HEADINGS.items() if is_own_table(folder / n, h, prior)]
    if tables:  # a prior by itself is one that the user put there
        yield from (prior.name, *tables)
        if is_own_png(folder / "losses.png"):
            yield "losses.png"


def is_page(path: Path) -> bool:
    """Whether it is the page of `gaitprior view`, in all that does not depend on the gaits."""
    frame = _OF_THE_GAITS.sub("", _text(path))
    return hashlib.sha256(frame.encode()).hexdigest() == PAGE_FRAME_SHA256


def _text(path: Path) -> str:
    return path.read_bytes().decode(errors="replace") if path.is_file() else ""


def is_own_table(path: Path, headings: tuple[str, ...], written_last: Path) -> bool:
    """Its numbers cannot be worked out again, so this goes by its form and its time."""
    text = _text(path)
    if text.partition("\n")[0] not in headings:
        return False
    try:
        cells = pd.read_csv(io.StringIO(text), dtype=str, keep_default_na=False)
    except ValueError:
        return False
    is_as_written = cells.to_csv(index=False, lineterminator="\n") == text
    return is_as_written and path.stat().st_mtime <= written_last.stat().st_mtime + _SAME_RUN_S


def _same_summary(found: str, expected: str) -> bool:
    summary = json.loads(found)
    is_as_written = json.dumps(summary, indent=2) + "\n" == found
    for cost in summary["scenario"]["costs"].values():
        cost["file"] = None  # no longer stored
    return is_as_written and _is_part_of(summary, json.loads(expected))


def _is_part_of(found: Any, expected: Any) -> bool:
    """Today's summary may have more keys, and another machine rounds differently."""
    if isinstance(found, dict):
        return all(_is_part_of(value, expected[key]) for key, value in found.items())
    if isinstance(found, list):
        return len(found) == len(expected) and all(map(_is_part_of, found, expected))
    if isinstance(found, float):
        return math.isclose(found, expected, rel_tol=1e-6, abs_tol=1e-9)
    return bool(found == expected)


def _same_motion(found: str, expected: str) -> bool:
    *header, rows = found.split("\n", _MOT_HEADER_LINES)
    *own_header, own_rows = expected.split("\n", _MOT_HEADER_LINES)
    return header == own_header and _same_numbers(rows, own_rows, "\t")


def _same_table(found: str, expected: str) -> bool:
    is_as_written = table_text(pd.read_csv(io.StringIO(found), dtype=float)) == found
    return is_as_written and _same_numbers(found, expected, ",")


def _same_numbers(found: str, expected: str, separator: str) -> bool:
    old, new = (pd.read_csv(io.StringIO(t), sep=separator, dtype=float) for t in (found, expected))
    return len(old) == len(new) and np.allclose(old, new[old.columns], 2e-5, 1e-8, equal_nan=True)
