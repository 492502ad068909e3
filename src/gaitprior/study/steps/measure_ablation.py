from pathlib import Path
from typing import Annotated, Any

import pandas as pd
from typer import Option

from gaitprior.analysis.modes import is_emergent
from gaitprior.base.storage import write_table
from gaitprior.data.corpus import Corpus
from gaitprior.data.references import load_references
from gaitprior.ocp.solution import Solution
from gaitprior.prior.sampling import split
from gaitprior.prior.settings import PriorSettings
from gaitprior.study.ablation import Draw, commonest_speed_mps, reduced
from gaitprior.study.extra_solves import reductions
from gaitprior.study.extras import BASELINE, Extras, Gap
from gaitprior.study.rows import measure_row


def run(
    table: Path,
    corpus: Path,
    settings: str,
    extras: str,
    solutions: list[Path],
    references: Annotated[list[Path], Option()],
) -> None:
    """Tabulate solutions, each of which lies in a folder named after its prior's corpus."""
    bands = [band for path in references for band in load_references(path)]
    whole, usual = Corpus.load(corpus), PriorSettings.model_validate_json(settings)
    rules = {BASELINE: None, **reductions(Extras.model_validate_json(extras))}
    names = dict.fromkeys(path.parent.name for path in solutions)
    # The baseline has no rule, and comes first: it gets the others' columns, empty.
    blank = {key: None for name in names for key in _fields(rules[name])}
    corpora = {name: blank | _describe(whole, usual, rules[name]) for name in names}
    rows = []
    for path in solutions:
        solution = Solution.load(path)
        rows.append(
            {"corpus": path.parent.name}
            | corpora[path.parent.name]
            | {"speed": solution.scenario.speed, "speed_mps": solution.speed_mps}
            | {"emergent": is_emergent(solution)}
            | measure_row(solution, bands)
        )
    write_table(table, pd.DataFrame(rows))


def _fields(rule: Gap | Draw | None) -> dict[str, Any]:
    if isinstance(rule, Gap):
        return {f"withheld_{key}": value for key, value in rule if key != "speeds"}
    return dict(rule or {})


def _describe(corpus: Corpus, settings: PriorSettings, rule: Gap | Draw | None) -> dict[str, Any]:
    training, validation = split(*(reduced(corpus, settings, rule) if rule else (corpus, settings)))
    trials = training.corpus.trials.assign(recorded=lambda t: t["frames"], weighted=training.chance)
    walks = trials[trials["gait"] == "walk"].groupby("speed_mps")[["recorded", "weighted"]].sum()
    return _fields(rule) | {
        "people": len(training.corpus.people),
        "minutes": training.corpus.minutes,
        "walking_minutes": training.corpus.where(trials["gait"] == "walk").minutes,
        **{f"commonest_{kind}_mps": commonest_speed_mps(walks[kind]) for kind in walks},
        "validation_people": " ".join(validation.corpus.people),
    }
