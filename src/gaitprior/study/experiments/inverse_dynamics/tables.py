"""Every method on the test people: by person, and then as the mean over people."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

from gaitprior.analysis.cycle import of_kind
from gaitprior.analysis.tracking import forces_bw
from gaitprior.base.channels import ARM_ANGLES, LUMBAR_ANGLES
from gaitprior.base.errors import InputError
from gaitprior.base.progress import progress
from gaitprior.body.model import stem
from gaitprior.inverse.body import LEG_COORDINATES, Body
from gaitprior.inverse.equations import CUTOFF_HZ
from gaitprior.inverse.estimate import Dynamics, estimate
from gaitprior.inverse.examples import Example, late_people
from gaitprior.inverse.motion import skeleton_for
from gaitprior.inverse.network import Network
from gaitprior.inverse.scores import QUANTITIES, errors, normalised, pooled, truth_of, with_noise
from gaitprior.ocp.solution import Solution
from gaitprior.study.experiments.inverse_dynamics.classical import opensim_moments
from gaitprior.study.experiments.inverse_dynamics.newton import Newton
from gaitprior.study.experiments.inverse_dynamics.recordings import Recordings, measured, model_file
from gaitprior.study.experiments.inverse_dynamics.steps import in_step
from gaitprior.tracking.measurements import interpolated

NETWORK, NEWTON, CLEAN, NOISY = "network", "newton", "as recorded", "2° of noise"
NOISE_DEG, LOW_CUTOFF_HZ = 2.0, 6.0
KEYS = ["trials", "gait", "method", "input"]
MEASURES = [
    *("vertical_bw", "vertical_in_stance_bw", "peak_error_percent"),
    *list(QUANTITIES.values())[1:],
    *("force_coverage", "moment_coverage", "flagged_share"),
]

Estimator = Callable[[Body, pd.DataFrame], Dynamics]


def people_table(
    recordings: Recordings, networks: dict[str, Network], tracks: dict[str, Solution]
) -> pd.DataFrame:
    """A row for each test person, gait, method and input."""
    examples, training = list(measured(recordings, "test")), in_step(recordings, "training")
    for network in networks.values():
        if seen := {e.person for e in examples} & {*network.trained_on, *network.validated_on}:
            raise InputError(f"{min(seen)} tests a network that has seen them")
    late, newtons = late_people(examples), {g: Newton.fitted(g, training) for g in ("walk", "run")}

    found = defaultdict(list)
    for seed, example in enumerate(progress(examples, "Scoring")):
        methods: dict[str, Estimator] = {n: partial(estimate, own) for n, own in networks.items()}
        methods[NEWTON] = newtons[example.gait].estimate
        noisy = with_noise(example.positions, example.body, NOISE_DEG, seed)
        true, classical = truth(example, recordings.raw, noisy)
        scope = "plates out of step" if example.person in late else "all"
        for method, given, own in [*_scored(example, methods, noisy, true), *classical]:
            found[scope, example.gait, method, given, example.person].append(own)
        if example.name in tracks:
            for method, own in _beside_track(example, methods, tracks[example.name], true):
                found[example.name, example.gait, method, CLEAN, example.person].append(own)
    rows = [
        dict(zip([*KEYS, "person"], key, strict=True)) | dict(pooled(trials))
        for key, trials in found.items()
    ]
    table = pd.DataFrame(rows).reindex(columns=[*KEYS, "person", *MEASURES])
    return table.sort_values(KEYS[:2], ascending=[True, False], kind="stable")


def summary_table(people: pd.DataFrame) -> pd.DataFrame:
    groups = people.groupby(KEYS, sort=False)
    counts = groups.agg(people=("person", "size"), people_with_moments=("hip_nm_per_kg", "count"))
    return counts.join(groups[MEASURES].mean()).reset_index()


def truth(
    example: Example, raw: Path, noisy: pd.DataFrame | None = None
) -> tuple[pd.DataFrame, list[tuple[str, str, pd.DataFrame]]]:
    """The plates' forces, with OpenSim's moments if the person's own model is public.

    With them come OpenSim's errors on the `noisy` angles, at two cut-offs.
    """
    true = truth_of(example).drop(columns=list(LEG_COORDINATES))
    if not (file := model_file(example.name, example.person)):
        return true.reindex(columns=[*true.columns, *LEG_COORDINATES]), []
    cases = [] if noisy is None else [(noisy, CUTOFF_HZ), (noisy, LOW_CUTOFF_HZ)]
    moments, *others = opensim_moments(
        example, raw / file, [(example.positions, CUTOFF_HZ), *cases]
    )
    true = true.join(moments.where(example.known, axis=0))
    return true, [
        (f"opensim_with_plates_{cutoff_hz:g}_hz", NOISY, errors(own, true))
        for (_, cutoff_hz), own in zip(cases, others, strict=True)
    ]


def _scored(
    example: Example, methods: Mapping[str, Estimator], noisy: pd.DataFrame, true: pd.DataFrame
) -> Iterator[tuple[str, str, pd.DataFrame]]:
    body, positions = example.body, example.positions
    generic = skeleton_for(positions.reset_index(names="time"), Path(example.name))
    upper_body = [name for name in positions.columns if stem(name) in (*ARM_ANGLES, *LUMBAR_ANGLES)]
    for method, estimator in methods.items():
        inputs = {CLEAN: (body, positions)}
        if method in (NETWORK, NEWTON):
            inputs[NOISY] = body, noisy
        if method == NETWORK:
            inputs["no model"] = replace(body, skeleton=generic), positions
            inputs["no trunk or arms"] = body, positions.drop(columns=upper_body)
        for given, (own_body, own_positions) in inputs.items():
            result = estimator(own_body, own_positions)
            estimated, widths = normalised(result, body.mass_kg)
            if method == NEWTON:
                yield method, given, errors(estimated, true)
                continue
            flagged = result.unlikeness[example.known] > 1
            flags = {"measure": ["flagged_share"], "total": flagged.sum(), "count": len(flagged)}
            yield method, given, pd.concat([errors(estimated, true, widths), pd.DataFrame(flags)])


def _beside_track(
    example: Example, methods: Mapping[str, Estimator], track: Solution, true: pd.DataFrame
) -> Iterator[tuple[str, pd.DataFrame]]:
    """The errors of a reconstruction, and of the others over the span that it covers."""
    own = forces_bw(track)
    moments = of_kind(track.nodes, "moment")[list(LEG_COORDINATES)] / track.model.mass_kg
    tracked = interpolated(own.join(moments.set_axis(own.index)), true.index.to_numpy())
    true = true.where(tracked["grf_y_r"].notna(), axis=0)
    yield (
        "reconstruct" + ("" if track.converged else f" ({track.record.status})"),
        errors(tracked, true),
    )
    for method in NETWORK, NEWTON:
        result = methods[method](example.body, example.positions)
        yield method, errors(normalised(result, example.body.mass_kg)[0], true)
