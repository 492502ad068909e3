"""Whether a gait survives rough ground and a payload. See docs/control.md."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
from pydantic import Field

from gaitprior import assets
from gaitprior.api.export_mujoco import opened, require_extra
from gaitprior.base.errors import InputError
from gaitprior.base.folders import ResultFolder
from gaitprior.base.settings import validate
from gaitprior.base.storage import write_json, write_table, write_text
from gaitprior.control.policy import Policy
from gaitprior.control.terrain import Course
from gaitprior.ocp.solution import Solution

if TYPE_CHECKING:
    from gaitprior.control.plan import Plan

TABLE, SUMMARY, PAGE = "challenge.csv", "challenge.json", "challenge.html"
POLICY, CHECKPOINT = "policy.safetensors", "checkpoint.safetensors"
TORQUES = "The body is driven by torques within human limits, not by muscles."
_STEEP_PERCENT = 1.0  # from which a grade counts as a hill


class _Asked(Course):
    trials: int = Field(ge=1, le=1000)
    seconds: float = Field(ge=1, le=60)
    seed: int = Field(ge=0)
    train_steps: int = Field(ge=0)


def challenge(
    result: Solution | str | Path,
    out: str | Path | None = None,
    *,
    roughness_m: float = 0.0,
    slope_percent: float = 0.0,
    payload_percent: float = 0.0,
    trials: int = 50,
    seconds: float = 20.0,
    seed: int = 0,
    policy: str | Path | None = None,
    train_steps: int = 0,
) -> pd.DataFrame:
    """Walk a gait's body over generated ground in MuJoCo, driven by torques and not by muscles.

    Args:
        result: A predicted gait, its file or its folder.
        out: A folder for the table, a summary and a page that plays some of the walks.
        roughness_m: The height from the lowest trough to the highest bump.
        slope_percent: The grade of the hills, which go up and down.
        payload_percent: A mass at the trunk's mass centre, in percent of the body's own.
        trials: How many walks, each on ground of its own.
        seconds: How long each lasts, unless the body falls.
        seed: Another gives other ground.
        policy: A policy's file. By default, the shipped one.
        train_steps: First train the policy further on this body, for this many actions. It is
            saved in `out`. A training that was stopped goes on if you ask for the same again.

    Returns:
        A row for each trial: whether, when and where the body fell, and how it walked until then.
    """
    require_extra("mujoco", *(["stable_baselines3"] if train_steps else []))
    from gaitprior.control.gait import Gait
    from gaitprior.control.plan import Plan
    from gaitprior.control.trials import run_trials
    from gaitprior.viewer.walks import walks_html

    ground = dict(
        zip(Course.model_fields, (roughness_m, slope_percent, payload_percent), strict=True)
    )
    counts = {"trials": trials, "seconds": seconds, "seed": seed, "train_steps": train_steps}
    asked = validate(_Asked, ground | counts, source="")
    course = Course(**asked.model_dump(include=set(ground)))
    source = Path(policy or assets.POLICY)
    controller = Policy.load(source)
    with opened(result) as solution:
        plan = Plan.of(Gait.of(solution))
    folder = ResultFolder(Path(out), "challenge", [TABLE, SUMMARY, PAGE]) if out else None
    if folder:
        folder.check()
    if asked.train_steps:
        if not folder:
            raise InputError("train_steps: give out, the folder for the trained policy")
        controller = _trained(plan, course, asked, controller, source, folder.path)

    table, walks = run_trials(plan, controller, [course] * asked.trials, asked.seconds, asked.seed)
    if folder:
        summary = asked.model_dump() | outcome(table) | {"planned_speed_mps": plan.gait.speed_mps}
        summary |= {"policy_steps": controller.progress.steps_taken, "driven_by": "torques"}
        page = walks_html(plan.gait.humanoid, table, walks, in_words(table))
        with folder.replacing() as new:
            write_table(new / TABLE, table)
            write_json(new / SUMMARY, summary)
            write_text(new / PAGE, page)
    return table


def _trained(
    plan: "Plan", course: Course, asked: _Asked, start: Policy, source: Path, out: Path
) -> Policy:
    """It is a result of its own, so that a later challenge in the same folder leaves it there."""
    from gaitprior.control.training import train_policy

    folder = ResultFolder(out, "policy", [POLICY], [source])
    folder.check()
    steps, kept = asked.train_steps, out / CHECKPOINT
    policy = train_policy([plan], course, steps, seed=asked.seed, start=start, checkpoint=kept)
    with folder.replacing() as new:
        policy.save(new / POLICY)
    kept.unlink(missing_ok=True)
    return policy


def outcome(table: pd.DataFrame) -> dict[str, Any]:
    falls, upright = table[table["fell"]], table[~table["fell"]]
    grades = falls["fall_grade_percent"]
    places = {"uphill": grades > _STEEP_PERCENT, "downhill": grades < -_STEEP_PERCENT}
    places["on the level"] = grades.abs() <= _STEEP_PERCENT
    return {
        "falls": len(falls),
        "speed_mps": upright["speed_mps"].mean() if len(upright) else None,
        "median_fall_s": falls["seconds"].median() if len(falls) else None,
        "median_fall_m": falls["distance_m"].median() if len(falls) else None,
        "fall_places": {name: int(there.sum()) for name, there in places.items() if there.any()},
        "fall_directions": falls["fall_direction"].value_counts().to_dict(),
    }


def in_words(table: pd.DataFrame) -> list[str]:
    found, course = outcome(table), table.iloc[0]
    lines = [
        f"With {100 * course['roughness_m']:g} cm of roughness, slopes of "
        f"±{course['slope_percent']:g} % and a payload of {course['payload_percent']:g} %, "
        f"it fell in {found['falls']} of {len(table)} trials."
    ]
    if found["falls"]:
        places, ways = (
            ", ".join(f"{count} {name}" for name, count in found[key].items())
            for key in ("fall_places", "fall_directions")
        )
        median = "{median_fall_s:.1f} s and {median_fall_m:.1f} m".format_map(found)
        lines.append(f"The median fall came after {median}. Where: {places}. Which way: {ways}.")
    if found["speed_mps"] is not None:
        seconds = table["seconds"].max()
        lines.append(
            f"When it stayed up, it kept {found['speed_mps']:.2f} m/s for {seconds:.0f} s."
        )
    return [*lines, TORQUES]
