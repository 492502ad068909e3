"""Other OpenSim models, imported and made to walk as a user would. See docs/validation.md."""

from typing import Any

import pandas as pd
from pydantic import Field

from gaitprior import assets
from gaitprior.analysis.size import stature_m
from gaitprior.base.settings import Settings
from gaitprior.body.model import Model
from gaitprior.data.references import Reference
from gaitprior.ocp.solution import Solution
from gaitprior.scenario import Scenario
from gaitprior.study.config import overrides
from gaitprior.study.experiment import Experiment
from gaitprior.study.rows import measure_row
from gaitprior.study.solves import SHIPPED
from gaitprior.study.steps.data import import_model


class Options(Settings):
    models: dict[str, str] = Field(  # each one's path in config/files.csv
        {
            "gait2392": "models/gait2392_thelen2003muscle.osim",
            "Rajagopal2016": "models/Rajagopal2016.osim",
            "RajagopalLaiUhlrich2023": "models/RajagopalLaiUhlrich2023.osim",
        }
    )


def plan(experiment: Experiment) -> None:
    """Whatever the method, each model gets the package's defaults and the shipped prior."""
    files, bodies = experiment.options(Options).models, {"runMaD": SHIPPED}
    experiment.data(files.values())
    for name, file in files.items():
        osim = experiment.plan.raw(experiment.name, file)
        bodies[name] = experiment.body(name, import_model, osim=osim)
    scenario = Scenario(speed=1.3).replace(**overrides(experiment.block.scenario))
    walks = {
        name: experiment.solve(f"{experiment.name}/{name}", scenario, body=body, prior=SHIPPED)
        for name, body in bodies.items()
    }
    experiment.table(experiment.name, models_table, walks=walks, references=[assets.REFERENCES])


def models_table(walks: dict[str, Solution], references: list[Reference]) -> pd.DataFrame:
    """Each model's size, the fit of its muscles' paths, and its gait."""
    return pd.DataFrame(
        {"model": name, **_described(walk.model), "speed_mps": walk.speed_mps}
        | measure_row(walk, references)
        for name, walk in walks.items()
    )


def _described(model: Model) -> dict[str, Any]:
    paths = [muscle.path for muscle in model.muscles]
    return {
        "stature_m": stature_m(model),
        "mass_kg": model.mass_kg,
        "coordinates": len(model.coordinates),
        "muscles": len(paths),
        "worst_length_error_mm": 1e3 * max(path.length_error_m for path in paths),
        "worst_moment_arm_error_mm": 1e3 * max(path.moment_arm_error_m for path in paths),
    }
