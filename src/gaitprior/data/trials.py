"""The sheet of trials: all that is particular to one recording is a cell in it, not code."""

import re
from pathlib import Path, PurePosixPath
from typing import Any, Literal, Self, TypeVar

from pydantic import Field, field_validator, model_validator

from gaitprior.data.channels import ANGLES
from gaitprior.errors import InputError
from gaitprior.formats.text import Line, TextFile, separator_of, split
from gaitprior.settings import Settings, unknown, validate

Span = tuple[float, float]

_OTHER_HEADINGS = {"subject": "person", "speed_m_s": "speed_mps", "mass_kg": "mass_from_grf_kg"}
_BOTH_FEET = "a force_file needs both right_force and left_force"


class Entry(Settings):
    """One row of the sheet. A cell separates items by spaces, and writes a span as `from:to`."""

    dataset: str | None = None
    person: str
    gait: Literal["walk", "run"] | None = None
    speed_mps: float | None = Field(None, gt=0)
    mass_from_grf_kg: float | None = Field(None, gt=0)
    angle_file: str
    knee_flexion_sign: int | None = None
    force_file: str | None = None
    # Force columns, less their last letter (the axis). Several plates are summed.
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
    """Read a sheet that leaves nothing to infer."""
    return list(read_rows(path, Trial).values())


def read_rows(path: Path, schema: type[Row]) -> dict[str, Row]:
    """The rows by their place, for messages. An empty cell takes its default."""
    if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise InputError(f"{path}: save the sheet as CSV")
    file = TextFile(path)
    start = next((i for i, line in enumerate(file.lines) if _is_header(line)), 0)
    header, *lines = file.lines[start:]
    headings = _headings(header)
    for heading in filter(None, headings):
        if heading not in schema.model_fields:
            raise file.error(header, unknown("column", heading, schema.model_fields))
        if headings.count(heading) > 1:
            raise file.error(header, f"the column {heading!r} is given twice")
    if not lines:
        raise file.error(header, "no trials follow the column names")

    rows: dict[str, Row] = {}
    names: set[str] = set()
    spellings: dict[str, str] = {}
    for line in lines:
        cells = split(line, separator_of(header))
        # A row that is cut short would silently lose its exclusions.
        if len(cells) != len(headings):
            raise file.error(line, f"{len(cells)} cells for {len(headings)} columns")
        given = {h: _plain(h, cell) for h, cell in zip(headings, cells, strict=True) if cell}
        if "" in given:
            raise file.error(line, f"{given['']!r:.40} is in a column that has no name")
        # As two people, "Ann" and "ann" could stand on both sides of a split.
        if person := given.get("person"):
            given["person"] = spellings.setdefault(person.casefold(), person)
        place = f"{path}: line {line.number}"
        rows[place] = row = validate(schema, given, source=place)
        if row.name in names:
            raise file.error(line, f"{row.angle_file} is listed twice")
        names.add(row.name)
    return rows


def _headings(line: Line) -> list[str]:
    cells = split(line, separator_of(line))
    headings = (re.sub(r"[\W_]+", "_", cell.lower()).strip("_") for cell in cells)
    return [_OTHER_HEADINGS.get(heading, heading) for heading in headings]


def _is_header(line: Line) -> bool:
    """As opposed to a title above it."""
    return separator_of(line) is not None and len(Entry.model_fields.keys() & _headings(line)) > 1


def _plain(heading: str, cell: str) -> str:
    """A cell without the habits of a locale or of Windows."""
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
