"""The variables of a study's reconstructions in one small file.

It holds neither the recordings nor their person's model, which are not ours to publish.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Self

import pandas as pd

from gaitprior.base.settings import Settings, validate
from gaitprior.base.storage import load_arrays, save_arrays
from gaitprior.ocp.problem import variables_of
from gaitprior.ocp.solution import TIME, Record, Solution
from gaitprior.ocp.terms.markers import FLOOR
from gaitprior.ocp.terms.prior import HEADING
from gaitprior.ocp.tracked import Notes, StoredTracking, Tracking
from gaitprior.scenario import StoredScenario
from gaitprior.study.packing import from_planes, packed, planes, rounded, unpacked

FORMAT_VERSION = 1
FILE_NAME = "reconstructions.safetensors"
_KIND = "reconstruction-archive"


class Entry(Settings):
    scenario: StoredScenario
    record: Record
    tracking: StoredTracking
    notes: Notes
    columns: tuple[str, ...]


class _Index(Settings):
    entries: dict[str, Entry]


@dataclass(frozen=True, eq=False)
class Reconstructions:
    entries: dict[str, Entry] = field(repr=False)
    variables: dict[str, pd.DataFrame] = field(repr=False)  # a row for each node, with its time

    @classmethod
    def of(cls, results: Mapping[str, Solution]) -> Self:
        entries, variables = {}, {}
        for name, result in results.items():
            solved = (own.name for own in variables_of(result.body, (0, 0)))
            columns = TIME, *solved, HEADING, FLOOR
            entries[name] = Entry(
                scenario=result.scenario.replace(model=None, prior=None),
                record=result.record,
                tracking=result.tracking or Tracking(),
                notes=result.notes,
                columns=columns,
            )
            variables[name] = rounded(result.nodes[list(columns)])
        return cls(entries, variables)

    def save(self, path: Path) -> None:
        parts = {"index": _Index(entries=self.entries).model_dump_json().encode()}
        parts |= {f"variables/{name}": planes(table) for name, table in self.variables.items()}
        arrays = {key: packed(part) for key, part in parts.items()}
        save_arrays(path, arrays, {}, kind=_KIND, version=FORMAT_VERSION)

    @classmethod
    def load(cls, path: Path) -> Self:
        arrays, _ = load_arrays(path, kind=_KIND, version=FORMAT_VERSION)
        entries = validate(_Index, unpacked(path, arrays, "index", json.loads), source=path).entries
        variables = {}
        for name, entry in entries.items():
            parse = partial(from_planes, nodes=entry.record.stages[-1].nodes, columns=entry.columns)
            variables[name] = unpacked(path, arrays, f"variables/{name}", parse)
        return cls(entries, variables)
