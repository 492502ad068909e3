"""The jobs of a study: data, bodies, priors and solves, and the results that are added to them."""

import inspect
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from gaitprior import assets
from gaitprior.base.errors import InputError
from gaitprior.base.settings import unknown
from gaitprior.data.sources import SourceFile, load_sources
from gaitprior.study.config import Study
from gaitprior.study.datasets.bovi2011 import bovi2011_references
from gaitprior.study.datasets.captures.sets import people
from gaitprior.study.datasets.captures.steps import solve_person
from gaitprior.study.datasets.fukuchi2017 import fukuchi2017_references
from gaitprior.study.datasets.trends import measured_trends
from gaitprior.study.datasets.walkers import walker_references
from gaitprior.study.files import CONFIG, MARKER_SETS, MODEL_FILE, RAW, SEALED, TRIALS, needed_files
from gaitprior.study.jobs import Job, Needs, Step
from gaitprior.study.provenance import BENCHMARKS, benchmarked_code
from gaitprior.study.solves import GENERIC_BODY, SHIPPED, Solves
from gaitprior.study.steps.data import fetch, held_out_corpus, import_model, preprocess
from gaitprior.study.steps.solve import export_folder, solve
from gaitprior.study.steps.train import train

NO_DATA_NOTE = "The public data were out of reach: this uses the shipped model, prior and bands."
SCORED_SOURCES = "bovi2011", "fukuchi2017"

CanHave = Callable[[str, list[SourceFile]], bool]  # of a part of the public data, and its files


class Target:
    """Results that are asked for together. A step's arguments are given as keywords."""

    def __init__(self, plan: "Plan", results: list[Path], table_rule: str = "{}") -> None:
        self.plan, self.results, self._table_rule = plan, results, table_rule

    def table(self, name: str, step: Step, /, **arguments: Any) -> Path:
        """Save the `DataFrame` that `step` returns as NAME.csv."""
        return self.files(self._table_rule.format(name), step, [f"{name}.csv"], **arguments)[0]

    def figure(self, name: str, step: Step, /, **arguments: Any) -> None:
        """Save the `Figure` that `step` returns as NAME.png and NAME.pdf."""
        self.files(f"plot_{name}", step, [f"{name}.png", f"{name}.pdf"], **arguments)

    def files(self, rule: str, step: Step, names: list[str], /, **arguments: Any) -> list[Path]:
        """Save what `step` returns under any names."""
        self.plan.add(rule, step, names, **arguments)
        paths = [self.plan.out / name for name in names]
        self.results += paths
        return paths


class Plan:
    """Every job by each of its outputs. It starts with those that lead up to the solves.

    If a part of the public data that these read is lacking, and `fall_back` allows it, the plan
    takes the shipped model, prior and bands, and reads no public data at all.
    """

    def __init__(self, study: Study, out: Path, can_have: CanHave, *, fall_back: bool) -> None:
        self.study, self.out, self.solves = study, out, Solves(study)
        self.config = study.model_dump(mode="json", exclude_unset=True)
        self.jobs: dict[Path, Job] = {}
        self.bodies, self.priors = {SHIPPED: assets.MODEL}, {SHIPPED: assets.PRIOR}
        targets = (Target(self, []) for _ in range(4))
        self.default, self.extras, self.sealed, self.on_request = targets
        self.apart: dict[str, list[Path]] = {}  # the results of experiments that no target has

        self.files: dict[str, list[SourceFile]] = {}
        self.lacking: set[str] = set()
        self._sources, self._can_have, self.shipped = load_sources(CONFIG), can_have, False
        for part, paths in needed_files(study).items():
            self.add_data(part, paths)
        if fall_back and self.lacking - {SEALED}:
            self.shipped, self.lacking = True, set(self.files)
        self.usual: dict[str, Any] = {
            "inputs": "shipped" if self.shipped else "rebuilt",
            "notes": [NO_DATA_NOTE] if self.shipped else [],
        }
        self._add_measurements()
        self._add_corpora()
        self._add_priors()
        for name in self.solves:
            self.add_solve(name)

    def add(self, rule: str, step: Step, names: Sequence[str], /, **arguments: Any) -> Path:
        """Add a job whose outputs have these names in the run's folder. Returns the first.

        A step gets what `usual` holds by naming it as a parameter.
        """
        outputs, asked = [self.out / name for name in names], inspect.signature(step).parameters
        arguments = {key: value for key, value in self.usual.items() if key in asked} | arguments
        return self._add(Job(re.sub(r"\W", "_", rule), step, outputs, arguments, self.jobs))

    def maker(self, path: str | Path) -> Job:
        if Path(path) not in self.jobs:
            raise InputError(unknown("result", Path(path).as_posix(), map(str, self.jobs)))
        return self.jobs[Path(path)]

    def code_of(self, table: str) -> str | None:
        """The fingerprint that a table of this name would now record. None if nothing makes it."""
        if job := self.jobs.get(self.out / table):
            return job.code
        return benchmarked_code() if Path(table).stem in BENCHMARKS else None

    def default_if(self, wanted: object) -> Target:
        return self.default if wanted else self.on_request

    def can_make(self, path: Path) -> bool:
        """Whether it needs none of the data that are lacking."""
        unseen, seen = {path}, set()
        while self.lacking and unseen:
            seen |= unseen
            unseen = {p for own in unseen & self.jobs.keys() for p in self.jobs[own].inputs} - seen
        return seen.isdisjoint(map(receipt, self.lacking))

    def add_data(self, part: str, paths: Iterable[str]) -> Needs:
        """Name some of the files of config/files.csv, to be fetched together."""
        files = self.files[part] = [self._sources.file(path) for path in sorted({*paths})]
        self._add(Job("fetch", fetch, [receipt(part)], {"files": files}))
        if self.shipped or not self._can_have(part, files):
            self.lacking.add(part)
        return self.raw(part)

    def raw(self, part: str, file: str = "") -> Needs:
        """The folder of the public data, or a file in it, once this part has been fetched."""
        return Needs(RAW / file, [receipt(part)])

    def bands(self, source: str) -> Path:
        return self.out / f"data/references/{source}.safetensors"

    def add_bands(self, source: str, step: Step, part: str = "", /, **arguments: Any) -> Path:
        """Add a job for the references that `step` reads from a part of the public data."""
        files, raw = [f"data/references/{source}.safetensors"], self.raw(part or source)
        return self.add(f"references_{source}", step, files, raw_folder=raw, **arguments)

    def import_body(self, name: str, part: str, osim: str) -> Path:
        file = self.raw(part, osim)
        return self.add(f"import_{name}", import_model, [f"data/{name}.json"], osim=file)

    def add_solve(self, name: str) -> None:
        own, path = self.solves[name], self.solution(name)
        starts = sorted(assets.GAITS.iterdir()) if own.scenario.start == "shipped" else []
        arguments = {
            "body": self.bodies[own.body],
            "prior": self.priors[own.prior],
            "scenario": Needs(own.scenario, starts),
            "ancestors": self.solutions(self.solves.ancestors(name)),  # as the parent may fail
            "changes": own.changes,
        }
        self._add(Job("solve", solve, [path], arguments))
        self.add("export", export_folder, [f"gaits/{name}"], solution=path)

    def solution(self, name: str) -> Path:
        folder = "extras/solutions" if name in self.solves.of_modules else "solutions"
        return self.out / f"{folder}/{name}.safetensors"

    def solutions(self, names: Iterable[str]) -> list[Path]:
        return list(map(self.solution, names))

    def track(self, name: str, step: Step, /, **arguments: Any) -> Path:
        """Add a job for the `Solution` that `step` returns."""
        return self._add(Job("track", step, [self.reconstruction(name)], arguments))

    def reconstruction(self, name: str) -> Path:
        return self.out / f"reconstructions/{name}.safetensors"

    def corpus_of(self, method: str) -> Path:
        return self.corpus if self.study.methods[method].marker_sets else self._sheet_corpus

    def prior_of(self, solve: str) -> Path:
        return self.priors[self.solves[solve].prior]

    def _add(self, job: Job) -> Path:
        for path in job.outputs:
            if self.jobs.setdefault(path, job) is not job:
                raise InputError(f"{path.name} is the name of another table, figure or file")
        return job.outputs[0]

    def _add_measurements(self) -> None:
        study, pooling = self.study, self.study.references
        model = self.import_body("model", "model", MODEL_FILE)
        self.model = self.bodies[GENERIC_BODY] = assets.MODEL if self.shipped else model
        self.add_bands("bovi2011", bovi2011_references)
        self.add_bands("fukuchi2017", fukuchi2017_references, settings=pooling)
        self.add_bands(SEALED, fukuchi2017_references, settings=pooling, sealed=True)
        self.add_bands(
            "walkers", walker_references, trials_csv=TRIALS, corpus=study.corpus, settings=pooling
        )
        scored = [self.bands(source) for source in SCORED_SOURCES if source not in self.lacking]
        self.usual["references"] = [assets.REFERENCES] if self.shipped else scored
        # Not published, as it restates the figures of other publications.
        raw, files = None if "trends" in self.lacking else self.raw("trends"), ["data/measured.csv"]
        self.usual["measured"] = self.add(
            "measured", measured_trends, files, model=self.model, raw=raw
        )

    def _add_kinematics(self, part: str, *, held_out: bool) -> list[Path]:
        """The marker sets' sheets, one for each person."""
        return [
            self.add(
                "inverse_kinematics",
                solve_person,
                [f"data/kinematics/{person}/trials.csv"],
                person=person,
                files=files,
                raw=self.raw(part),
                model=self.model,
            )
            for person, files in people(self._sources, held_out=held_out).items()
        ]

    def _add_corpora(self) -> None:
        uses_sets = self.study.uses_marker_sets
        self.solved = self._add_kinematics(MARKER_SETS, held_out=False) if uses_sets else []
        settings, has_b3d = self.study.corpus, bool(self.study.corpus.b3d_folder)
        # Under one name, Snakemake would take the sheet's corpus for the folder's.
        stem = "data/b3d_corpus" if has_b3d else "data/corpus"
        files = [f"{stem}.safetensors", "corpus.csv", *([f"{stem}.frames"] if has_b3d else [])]
        raw, table = Needs(RAW, [] if has_b3d else [receipt("corpus")]), str(self.out / files[1])
        given = {"trials": TRIALS, "raw": raw, "settings": settings}
        self.corpus = self._sheet_corpus = self.add(
            "preprocess", preprocess, files, table=table, solved=self.solved, **given
        )
        if uses_sets:
            files = ["data/sheet_corpus.safetensors", "data/sheet_corpus.csv"]
            table = str(self.out / files[1])
            self._sheet_corpus = self.add(
                "preprocess_sheet", preprocess, files, table=table, solved=[], **given
            )
        self.add_data("held_out", chain(*people(self._sources, held_out=True).values()))
        solved = self._add_kinematics("held_out", held_out=True)
        files = ["data/held_out.safetensors", "data/held_out.csv"]
        self.held_out = self.add(
            "held_out", held_out_corpus, files, solved=solved, settings=settings
        )

    def _add_priors(self) -> None:
        has_b3d = bool(self.study.corpus.b3d_folder)
        for name, method in self.study.methods.items():
            if name == self.study.prior_name(name):
                files = [f"priors/{name}.safetensors", f"priors/{name}.csv"]
                own = {"corpus": self.corpus_of(name), "settings": method.prior, "suit": has_b3d}
                trained = self.add("train", train, files, **own)
                self.priors[name] = assets.PRIOR if self.shipped and not has_b3d else trained
            self.priors[name] = self.priors[self.study.prior_name(name)]


def receipt(part: str) -> Path:
    """The output of a fetch. Snakemake would delete the files themselves before a rerun."""
    return RAW / f"{part}.sha256"
