"""The sheet of trials: all that is particular to one recording is a cell in it, not code."""

import difflib
import logging
import re
import unicodedata
from pathlib import Path, PurePosixPath
from typing import Any, Literal, Self, TypeVar

from pydantic import Field, field_validator, model_validator

from gaitprior.base.channels import ANGLES
from gaitprior.base.errors import InputError
from gaitprior.base.settings import Settings, unknown, validate
from gaitprior.formats.sheet import read_cells
from gaitprior.formats.text import MISSING, TextFile

Span = tuple[float, float]

_OTHER_HEADINGS = {"subject": "person", "speed_m_s": "speed_mps", "mass_kg": "mass_from_grf_kg"}
_BOTH_FEET = "a force_file needs both right_force and left_force"

log = logging.getLogger(__name__)


class Entry(Settings):
    """One row of the sheet. A cell separates items by spaces, and writes a span as `from:to`."""

    dataset: str | None = None
    person: str
    gait: Literal["walk", "run"] | None = None
    speed_mps: float | None = Field(None, gt=0)
    mass_from_grf_kg: float | None = Field(None, gt=0)
    angle_file: str
    knee_flexion_sign: int | None = None
    # The scaled model that gave the angles. Only `train_dynamics` reads it.
    model_file: str | None = None
    force_file: str | None = None
    # Force columns, less their axis. Several plates are summed.
    # The second of two sets of columns with one name is `ground_force_v_2`.
    right_force: tuple[str, ...] = ()
    left_force: tuple[str, ...] = ()
    # The file's axes that serve as x, y and z of the angles' frame.
    force_axes: Literal["xyz", "yzx", "zxy"] = "xyz"
    # Added to the force file's clock, to give the angle file's.
    force_shift_s: float = 0.0
    valid_s: Span | None = None
    # Where the forces are known for less than `valid_s`.
    force_valid_s: Span | None = None
    exclude_s: tuple[Span, ...] = ()
    mask: tuple[str, ...] = ()
    # Why the whole trial is left out.
    drop: str = ""
    # Why spans are excluded or angles masked. It is copied to the report.
    note: str = ""

    @property
    def name(self) -> str:
        return str(PurePosixPath(self.angle_file).with_suffix(""))

    @property
    def files(self) -> list[str]:
        """The trial's files, relative to the raw-data folder."""
        return [file for file in (self.angle_file, self.force_file) if file]

    @field_validator("right_force", "left_force", "mask", "exclude_s", mode="before")
    @classmethod
    def _split_items(cls, cell: Any) -> Any:
        if not isinstance(cell, str):
            return cell
        return [item.split(":") if ":" in item else item for item in cell.split()]

    @field_validator("valid_s", "force_valid_s", mode="before")
    @classmethod
    def _split_span(cls, cell: Any) -> Any:
        return cell.split(":") if isinstance(cell, str) else cell

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.knee_flexion_sign not in (1, -1, None):
            raise ValueError("knee_flexion_sign must be 1 or -1")
        if bool(self.right_force) != bool(self.left_force):
            raise ValueError(_BOTH_FEET)
        if both := {*self.right_force} & {*self.left_force}:
            plate = min(both)
            raise ValueError(f"{plate} is given for both feet; a repeat of its name is {plate}_2")
        for start, end in filter(None, (self.valid_s, self.force_valid_s, *self.exclude_s)):
            if start >= end:
                raise ValueError(f"the span {start:g}:{end:g} does not end after it starts")
        for angle in self.mask:
            if angle not in ANGLES:
                raise ValueError(f"mask: {unknown('angle', angle, ANGLES)}")
        return self


class Trial(Entry):
    """A row that leaves nothing to infer."""

    dataset: str
    gait: Literal["walk", "run"]
    speed_mps: float = Field(gt=0)
    mass_from_grf_kg: float = Field(gt=0)
    knee_flexion_sign: int
    valid_s: Span

    @model_validator(mode="after")
    def _check_feet(self) -> Self:
        if self.force_file and not self.right_force:
            raise ValueError(_BOTH_FEET)
        return self


Row = TypeVar("Row", bound=Entry)


def read_trials(path: Path) -> list[Trial]:
    return list(read_rows(path, Trial).values())


def read_rows(path: Path, schema: type[Row]) -> dict[str, Row]:
    """The rows by their place, for messages. An empty cell takes its default."""
    if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise InputError(f"{path}: save the sheet as CSV")
    file = TextFile(path)
    header, table = read_cells(file, _is_header)
    headings = [_heading(cell) for cell in table.columns]
    for heading in headings:
        if heading in schema.model_fields and headings.count(heading) > 1:
            raise file.error(header, f"the column {heading!r} is given twice")
        if heading not in schema.model_fields and (meant := _misspelt(heading, headings)):
            cause = unknown("column", heading, meant)
            raise file.error(header, f"{cause} If it is a column of your own, rename it")
    if table.empty:
        raise file.error(header, "no trials follow the column names")
    is_known = [heading in schema.model_fields for heading in headings]
    if own := [h for h in headings if h and h not in schema.model_fields]:
        log.info("%s: columns that are not read: %s", path, ", ".join(own))

    rows: dict[str, Row] = {}
    names: set[str] = set()
    spellings: dict[str, str] = {}
    for number, cells in table.set_axis(headings, axis=1).loc[:, is_known].to_dict("index").items():
        given = {str(h): plain for h, cell in cells.items() if (plain := _plain(str(h), cell))}
        # As two people, "Ann" and "ann" could stand on both sides of a split.
        if person := given.get("person"):
            given["person"] = spellings.setdefault(
                unicodedata.normalize("NFC", person.casefold()), person
            )
        place = f"{path}: line {number}"
        rows[place] = row = validate(schema, given, source=place)
        if row.name in names:
            raise InputError(f"{place}: {row.angle_file} is listed twice")
        names.add(row.name)
    return rows


def _heading(cell: str) -> str:
    heading = re.sub(r"[\W_]+", "_", cell.lower()).strip("_")
    return _OTHER_HEADINGS.get(heading, heading)


def _is_header(cells: list[str]) -> bool:
    """As opposed to a title above it."""
    return len(Entry.model_fields.keys() & map(_heading, cells)) > 1


def _misspelt(heading: str, headings: list[str]) -> list[str]:
    """The absent columns that a heading may stand for, whose cells must not be lost in silence."""
    absent = [name for name in (*Entry.model_fields, "mass_kg") if _heading(name) not in headings]
    return [
        name
        for name in absent
        if name != "note"
        and (
            difflib.SequenceMatcher(None, heading, name).ratio() > 0.82
            or sorted(heading) == sorted(name)
            or heading == re.sub(r"_(s|mps|kg)$", "", name)
        )
    ]


def _plain(heading: str, cell: str) -> str:
    """A cell without the habits of a locale or of Windows."""
    if heading != "person" and re.fullmatch(MISSING, cell):  # R writes NA for an empty cell
        return ""
    if heading.endswith(("_mps", "_kg", "_sign", "_s")):
        # A comma before a space separates spans, and one between digits is a decimal comma.
        return re.sub(r",\s", " ", cell).replace(",", ".").replace("\N{MINUS SIGN}", "-")
    if heading.endswith("_file"):
        return cell.replace("\\", "/")
    return cell.lower() if heading in ("gait", "force_axes", "mask") else cell


def require_people(
    people: tuple[str, ...], trials: list[Trial], *, setting: str, source: Path
) -> None:
    """Refuse a misspelt person, who would otherwise silently not be set aside."""
    known = {trial.person for trial in trials}
    for person in people:
        if person not in known:
            raise InputError(f"{source}: {setting}: {unknown('person', person, sorted(known))}")
