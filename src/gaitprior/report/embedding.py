"""Files as parts of a page: captions, pictures and tables."""

import base64
import mimetypes
from pathlib import Path
from typing import Any

import pandas as pd
from docutils.core import publish_parts
from docutils.utils import SystemMessage
from markupsafe import Markup

from gaitprior.base.errors import InputError
from gaitprior.base.storage import read_text

_MAX_CAPTION_BYTES = 100_000
_TEXT_ONLY = {
    "raw_enabled": False,
    "file_insertion_enabled": False,
    "doctitle_xform": False,
    "halt_level": 2,  # a warning stops it, rather than being printed into the page
    "report_level": 5,
}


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
