"""The published tables and claims, made again by the workflow's own steps."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from gaitprior.analysis.claims.markers import CLAIMS as MARKER_CLAIMS
from gaitprior.base.storage import write_text
from gaitprior.study.config import Study
from gaitprior.study.solves import Solves, method_of
from gaitprior.study.steps import claims, kinetics, measure, realism, speeds, targets, transition
from gaitprior.verification.archive import Archive
from gaitprior.verification.checks import Check
from gaitprior.verification.comparison import differences, read_table, row_differences
from gaitprior.verification.measurements import WALKING, Data, Measurements
from gaitprior.verification.solutions import solution_path

_INPUTS = "rebuilt"  # a run without the public data publishes nothing
_KEYS = {
    "speeds": ["method", "solve"],
    "realism": ["method", "speed_mps"],
    "transition": ["method", "seed"],
    "kinetics": ["method", "speed_mps", "quantity"],
    "targets": ["target", "speed_mps"],
    "claims": ["claim", "method"],
}


def read(folder: Path, name: str) -> pd.DataFrame:
    return read_table(folder / f"{name}.csv", _KEYS.get(name, ["solve"]))


def table_names(study: Study, data: Data) -> list[str]:
    """Those that are compared with the published ones."""
    names = ["speeds", "transition", "realism"] if study.sweep else []
    names += study.main_experiments
    names += ["kinetics"] if _has_kinetics(study) and WALKING not in data.lacking else []
    names += ["targets"] if "improved" in study.judged_methods else []
    return names + (["claims"] if study.judged_methods else [])


def _has_kinetics(study: Study) -> bool:
    return bool(study.sweep and study.sweep.walk)


@dataclass(frozen=True)
class Tables:
    """`own` gets what follows from the solutions and the data at hand, and from nothing else.

    `scratch` gets the same, with the published cells in place of those that need a download.
    """

    study: Study
    data: Data
    published: Path
    own: Path
    scratch: Path

    def jobs(self, solutions: Path, measured: Measurements) -> dict[str, Callable[[], None]]:
        """By table, the step that makes it from solutions. None of them needs another."""
        study, solves, bands = self.study, Solves(self.study), measured.references
        sweep = [solution_path(solutions, name) for name in solves.of_sweep]
        jobs: dict[str, Callable[[], None]] = {}
        if study.sweep:
            jobs["speeds"] = partial(speeds.run, self.own / "speeds.csv", sweep, bands, _INPUTS)
            jobs["realism"] = partial(
                realism.run,
                *(self.own / "realism.csv", measured.trends, sweep, bands, _INPUTS),
                regression=measured.regression,
                raw=self.data.folder_of("predsim"),
            )
        if "kinetics" in table_names(study, self.data):
            jobs["kinetics"] = partial(
                kinetics.run, self.own / "kinetics.csv", self.data.raw, sweep
            )
        for name in study.main_experiments:
            jobs[name] = partial(
                measure.run,
                self.own / f"{name}.csv",
                [solution_path(solutions, solve) for solve in solves.of_experiment[name]],
                role=list(map(str, solves.roles[name])),
                references=bands,
                inputs=_INPUTS,
                vary=" ".join(study.experiments[name].varied_keys),
            )
        return jobs

    def checks(self, archive: Archive) -> Iterator[Check]:
        """Once the `jobs` are done."""
        if self.study.sweep:
            transition.run(self.own / "speeds.csv", self.own / "transition.csv")
        for name in table_names(self.study, self.data):
            if name == "claims":
                yield from self._claims(archive)
            elif name == "targets":
                yield self._targets()
            else:
                yield from self._table(name)
        if _has_kinetics(self.study) and WALKING in self.data.lacking:
            yield Check("kinetics.csv", "needs a download", None, f"scored against {WALKING}")

    def _table(self, name: str) -> Iterator[Check]:
        own, published = read(self.own, name), read(self.published, name)
        whole = self._completed(name, own, published)
        write_text(self.scratch / f"{name}.csv", whole.to_csv(index=False))
        found = list(differences(whole, published))
        own_cells, cells = ((table != "").to_numpy().sum() for table in (own, whole))
        yield Check(f"{name}.csv", "recomputed", not found, _first(found) or f"{own_cells} cells")
        if cells > own_cells:
            detail = f"{cells - own_cells} more cells, which compare with measurements"
            yield Check(f"{name}.csv", "needs a download", None, detail)

    def _completed(self, name: str, own: pd.DataFrame, published: pd.DataFrame) -> pd.DataFrame:
        if name == "realism" and self.data.lacking:  # which lacks whole rows too
            own = own.reindex(published.index.union(own.index, sort=False), fill_value="")
            unscored = own == ""
        elif "gait" in own and WALKING in self.data.lacking:
            unscored = (own == "").mul(own["gait"] == "walk", axis="index")
        else:
            return own
        return own.mask(unscored, published.reindex_like(own).fillna(""))

    def _targets(self) -> Check:
        targets.run(self.scratch / "targets.csv", *_sweep_tables(self.scratch), "improved")
        found = list(differences(read(self.scratch, "targets"), read(self.published, "targets")))
        if self.data.lacking:
            return _borrowing("targets.csv", found)
        return Check("targets.csv", "recomputed", not found, _first(found))

    def _claims(self, archive: Archive) -> Iterator[Check]:
        """A claim needs a download if the published cells make a difference to it."""
        own, whole = (self._judged(folder, archive) for folder in (self.own, self.scratch))
        published = read(self.published, "claims")
        common = whole.index.intersection(published.index, sort=False)
        if found := list(differences(whole.drop(common), published.drop(common))):
            yield Check("claims.csv", "recomputed", False, _first(found))
        alone, helped, theirs = (table.to_dict("index") for table in (own, whole, published))
        for key in common:
            subject = "claim {}, {}".format(*key)
            found = list(row_differences(helped[key], theirs[key]))
            if int(key[0]) in MARKER_CLAIMS and alone[key]["verdict"] != "not run":
                detail = _first(found) or "it follows from reconstruction.csv"
                yield Check(subject, "not archived", False if found else None, detail)
            elif alone[key] == helped[key]:
                yield Check(
                    subject, "recomputed", not found, _first(found) or alone[key]["verdict"]
                )
            else:
                yield _borrowing(subject, found)

    def _judged(self, folder: Path, archive: Archive) -> pd.DataFrame:
        methods = []
        for method in self.study.judged_methods:
            solve = next(name for name in archive.solves if method_of(name) == method)
            methods.append(f"{method}={archive.save_prior(solve, self.scratch / method)}")
        questions = {name: self.study.experiments[name].question for name in self.study.evidence()}
        tables = [f"{question}={folder / name}.csv" for name, question in questions.items()]
        if (markers := self.published / "reconstruction.csv").is_file():
            tables.append(f"markers={markers}")
        claims.run(folder / "claims.csv", *_sweep_tables(folder), methods, tables)
        return read(folder, "claims")


def _sweep_tables(folder: Path) -> tuple[Path, Path]:
    return folder / "realism.csv", folder / "transition.csv"


def _borrowing(subject: str, found: list[str]) -> Check:
    """What rests on published cells cannot be confirmed, but it can contradict them."""
    detail = _first(found) or "it follows from the published scores"
    return Check(subject, "needs a download", False if found else None, detail)


def _first(found: list[str]) -> str:
    return "".join(found[:1]) + (f"; and {len(found) - 1} more" if found[1:] else "")
