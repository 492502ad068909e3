"""A seeded cohort, and whether its spread brings W2 below the floor of a single body.

docs/results.md gives the source of each figure.
"""

from collections.abc import Sequence
from statistics import NormalDist
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from gaitprior.analysis.cycle import measured_cycle
from gaitprior.analysis.measures import ensemble, w2
from gaitprior.analysis.size import reference_for, stature_m
from gaitprior.base.channels import SCORED_ANGLES, SCORED_FORCES
from gaitprior.base.settings import Settings
from gaitprior.body.model import Model
from gaitprior.body.scaling import scaled
from gaitprior.data.references import Reference
from gaitprior.ocp.solution import Solution
from gaitprior.plots.style import PALETTE
from gaitprior.prior.density import require_disjoint
from gaitprior.study.blocks import BASELINE, Cohort
from gaitprior.study.experiment import Experiment
from gaitprior.study.figures.style import LABELS, page
from gaitprior.study.rows import measure_row
from gaitprior.study.solves import GENERIC_BODY

Sex = Literal["woman", "man"]
# Fixed, so that the table has the same columns even if every solve fails.
_COLUMNS = (
    *("speed_mps", "bodies", "solves_tried", "solves_converged", "reference"),
    *("w2_angle_deg", "w2_angle_floor_deg", "spread_angle_deg", "angle_below_floor"),
    *("w2_force_bw", "w2_force_floor_bw", "spread_force_bw", "force_below_floor"),
)
_PANELS = ("angle", "deg"), ("force", "bw")
_BAR = 0.35


class Spread(NamedTuple):
    stature_m: NormalDist
    body_mass_index: NormalDist  # in kg/m². Unlike mass, it hardly correlates with stature
    strength: NormalDist  # muscle per kilogram of body, over the generic man's


# Sizes from Heinz et al. (2003), and the ratio of the sexes' muscle from Janssen et al. (2000).
_WOMENS_STRENGTH = 30.6 / 38.4
_STRENGTH_VARIATION = 0.15  # assumed
SPREADS: dict[Sex, Spread] = {
    "woman": Spread(
        NormalDist(1.649, 0.065),
        NormalDist(22.3, 3.2),
        NormalDist(1, _STRENGTH_VARIATION) * _WOMENS_STRENGTH,
    ),
    "man": Spread(
        NormalDist(1.777, 0.072), NormalDist(24.7, 2.8), NormalDist(1, _STRENGTH_VARIATION)
    ),
}


class Person(Settings):
    sex: Sex
    stature_m: float
    mass_kg: float
    strength: float


def plan(experiment: Experiment) -> None:
    cohort, study, name = experiment.options(Cohort), experiment.plan, experiment.name
    people, bodies = draw_cohort(cohort), {BASELINE: GENERIC_BODY}
    for body, person in people.items():
        bodies[body] = experiment.body(body, scale_body, model=study.model, person=person)
    gaits = {
        who: [
            experiment.solve(f"{who}/speed={v}", experiment.scenario.replace(speed=v), body=body)
            for v in cohort.speeds_mps
        ]
        for who, body in bodies.items()
    }
    members = [gait for who in people for gait in gaits[who]]
    experiment.table(name, cohort_table, gaits=gaits, people=people)
    table = experiment.table(f"{name}_w2", compare_w2, singles=gaits[BASELINE], cohort=members)
    experiment.figure(f"{name}_w2", plot_cohort_w2, table=table)


def scale_body(model: Model, person: Person) -> Model:
    length, mass = person.stature_m / stature_m(model), person.mass_kg / model.mass_kg
    return scaled(model, length=length, mass=mass, strength=person.strength)


def cohort_table(
    gaits: dict[str, list[Solution]], people: dict[str, Person], references: list[Reference]
) -> pd.DataFrame:
    """A row for each body and speed. The one who is not among `people` is the generic man."""
    model = gaits[BASELINE][0].model
    generic = Person(sex="man", stature_m=stature_m(model), mass_kg=model.mass_kg, strength=1)
    return pd.DataFrame(
        {"person": name, **dict(people.get(name, generic)), "speed_mps": gait.speed_mps}
        | measure_row(gait, references)
        for name, own in gaits.items()
        for gait in own
    )


def draw_cohort(cohort: Cohort) -> dict[str, Person]:
    """A Latin hypercube for each sex: even quantiles of each trait, paired at random.

    Four independent draws could lie anywhere, and the question is about their spread.
    """
    counts: dict[Sex, int] = {"woman": cohort.women, "man": cohort.men}
    people = {}
    for stream, (sex, count) in enumerate(counts.items()):
        random = np.random.default_rng([cohort.seed, stream])
        levels = (np.arange(count) + 0.5) / max(count, 1)
        traits = [map(trait.inv_cdf, random.permutation(levels)) for trait in SPREADS[sex]]
        for number, (height_m, index, strength) in enumerate(zip(*traits, strict=True), 1):
            people[f"{sex}-{number}"] = Person(
                sex=sex,
                stature_m=round(height_m, 3),
                mass_kg=round(index * height_m**2, 1),
                strength=round(strength, 3),
            )
    return people


def compare_w2(
    singles: Sequence[Solution], cohort: Sequence[Solution], references: Sequence[Reference]
) -> pd.DataFrame:
    """A row for each of the single body's gaits, and one for the cohort at that speed.

    Both meet the single body's reference, so that they have the same floor.
    """
    rows = []
    for single in singles:
        reference = reference_for(single, references)
        members = [each for each in cohort if each.scenario.speed == single.scenario.speed]
        for bodies, tried in ("single", [single]), ("cohort", members):
            solved = [solution for solution in tried if solution.converged]
            row = {"speed_mps": single.scenario.speed, "bodies": bodies}
            row |= {"solves_tried": len(tried), "solves_converged": len(solved)}
            rows.append(row | (_scores(solved, reference) if solved and reference else {}))
    return pd.DataFrame(rows, columns=list(_COLUMNS))


def _scores(solutions: Sequence[Solution], reference: Reference) -> dict[str, Any]:
    for solution in solutions:
        require_disjoint(solution.record.prior_people, reference.people)
    mean, sd = ensemble([measured_cycle(solution) for solution in solutions])
    scores: dict[str, Any] = {"reference": reference.name, **w2(mean, sd, reference)}
    for kind, unit, names in ("angle", "deg", SCORED_ANGLES), ("force", "bw", SCORED_FORCES):
        distance, floor = scores[f"w2_{kind}_{unit}"], scores[f"w2_{kind}_floor_{unit}"]
        scores[f"spread_{kind}_{unit}"] = (sd[list(names)].to_numpy() ** 2).mean() ** 0.5
        scores[f"{kind}_below_floor"] = distance < floor
    return scores


def plot_cohort_w2(table: pd.DataFrame) -> Figure:
    """Draw the table of `compare_w2`."""
    single, cohort = (table[table["bodies"] == bodies] for bodies in ("single", "cohort"))
    places = np.arange(len(cohort))
    ticks = [
        f"{row.speed_mps:g} m/s\n{row.solves_converged} of {row.solves_tried} bodies converged"
        for row in cohort.itertuples()
    ]
    failed = ", ".join(f"{v:g}" for v in single["speed_mps"][single["solves_converged"] == 0])
    note = f"The single body did not converge at {failed} m/s." if failed else ""
    with page(3.8, note) as figure:
        for axes, (kind, unit) in zip(figure.subplots(1, 2), _PANELS, strict=True):
            w2, left, right = f"w2_{kind}_{unit}", places - _BAR / 2, places + _BAR / 2
            floor = table.groupby("speed_mps", sort=False)[f"w2_{kind}_floor_{unit}"].first()
            axes.bar(left, single[w2], _BAR, color=PALETTE[7], hatch="//", label="single body")
            axes.bar(right, cohort[w2], _BAR, color=PALETTE[9], label="cohort")
            axes.plot(right, cohort[f"spread_{kind}_{unit}"], "kD", label="the cohort's SD")
            ends = places - 1.2 * _BAR, places + 1.2 * _BAR
            axes.hlines(floor, *ends, colors="k", linestyles="--", label="floor: the measured SD")
            axes.set_xticks(places, ticks)
            axes.set(ylabel=LABELS[w2], xlim=(-0.5, len(places) - 0.5), ylim=(0, None))
    return figure
