"""What a gait was solved with, in words, so that the player can say how two differ."""

from collections.abc import Iterator, Mapping
from typing import Any

from gaitprior.analysis.words import capitalised, part_in_words, words_and_unit
from gaitprior.ocp.solution import Solution

_EDITS = {
    "muscles": "{}",
    "loads": "load on the {}",
    "springs": "spring at the {}",
    "exoskeletons": "motor at the {}",
    "cuffs": "cuff at the {}",
    "joints": "limit at the {}",
}
_TOLD_OTHERWISE = {"weights", "anchor", "costs", "model", "prior", "start", "gait"}


def edits_of(solution: Solution) -> dict[str, str]:
    """The slope and each edit of a named part, as "Load on the trunk": "mass 20 kg"."""
    scenario, chosen = solution.scenario, solution.chosen
    edits = {"Slope": f"{scenario.slope_percent:g} %"} if scenario.slope_percent else {}

    def add(title: str, path: str, edit: Any) -> None:
        given = edit.model_dump(exclude_defaults=True) if edit else {}
        keys = (" ".join(_stated(k, chosen.get(f"{path}.{k}", v))) for k, v in given.items())
        if text := ", ".join(keys):
            edits[capitalised(title)] = text

    for section, title in _EDITS.items():
        for name, edit in getattr(scenario.body, section).items():
            add(title.format(part_in_words(name)), f"body.{section}.{name}", edit)
    add("spring between the feet", "body.spring_between_feet", scenario.body.spring_between_feet)
    for side, shoe in scenario.contact.shoes:
        add("shoes" if side == "both" else f"{side} shoe", "", shoe)
    return edits


def settings_of(solution: Solution) -> dict[str, str]:
    """All else that can tell two solves apart. It names no file, since a page is handed on."""
    model, record = solution.model, solution.record
    edits = {"body": {*_EDITS, "spring_between_feet"}, "contact": {"shoes"}, "slope_percent": True}
    left_out: dict[str, Any] = dict.fromkeys(_TOLD_OTHERWISE, True) | edits
    scenario = solution.scenario.model_dump(exclude=left_out, exclude_none=True)
    scenario["solver"]["nodes"] = record.stages[-1].nodes
    scenario["speed_mps"] = scenario.pop("speed")
    weights = solution.scenario.cost_weights if solution.baseline else record.weights
    scenario["weight of"] = {name: weight for name, weight in weights.items() if weight}
    scenario["model"] = {"name": model.name, "mass_kg": model.mass_kg}
    scenario["prior"] = {"checksum": (record.prior_digest or "unknown")[:8]}
    scenario["kind"] = "reconstruction" if solution.tracking else "prediction"
    stated = (_stated(key, value) for key, value in _leaves(scenario))
    return {capitalised(words): text for words, text in stated}


def _leaves(section: Mapping[str, Any], path: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in section.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{path}{key}.")
        elif isinstance(value, str | int | float):
            yield path + key, value


def _stated(key: str, value: Any) -> tuple[str, str]:
    words, unit = words_and_unit(key)
    if isinstance(value, bool):
        return words, "yes" if value else "no"
    if isinstance(value, str):
        return words, value.replace("_", " ")
    number = f"{value:g}" if isinstance(value, float) else str(value)
    return words, f"{number}{'' if unit == '°' else ' '}{unit}".strip()
