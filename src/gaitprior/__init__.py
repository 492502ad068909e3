"""Realistic muscle-driven gait prediction with a learned state prior.

The names here are the public surface. Each is imported on first use, because the processes that
run OpenSim import this package too, and must never load CasADi.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gaitprior.analysis.cycle import gait_cycle as gait_cycle
    from gaitprior.analysis.summary import summarise as summarise
    from gaitprior.api.challenge import challenge as challenge
    from gaitprior.api.compare import compare as compare
    from gaitprior.api.dynamics import dynamics as dynamics
    from gaitprior.api.export import export as export
    from gaitprior.api.export_mujoco import export_mujoco as export_mujoco
    from gaitprior.api.fit import fit as fit
    from gaitprior.api.fit_cuff import fit_cuff as fit_cuff
    from gaitprior.api.reconstruct import reconstruct as reconstruct
    from gaitprior.api.scale_model import scale_model as scale_model
    from gaitprior.api.simulate import simulate as simulate
    from gaitprior.api.sweep import sweep as sweep
    from gaitprior.api.train import train as train
    from gaitprior.api.train_dynamics import train_dynamics as train_dynamics
    from gaitprior.base.errors import InputError as InputError
    from gaitprior.body.osim import import_model as import_model
    from gaitprior.formats.read import inspect as inspect
    from gaitprior.ocp.solution import Reconstruction as Reconstruction
    from gaitprior.ocp.solution import Solution as Solution
    from gaitprior.scenario import Scenario as Scenario

_MODULES = {
    "InputError": "base.errors",
    "Reconstruction": "ocp.solution",
    "Scenario": "scenario",
    "Solution": "ocp.solution",
    "challenge": "api.challenge",
    "compare": "api.compare",
    "dynamics": "api.dynamics",
    "export": "api.export",
    "export_mujoco": "api.export_mujoco",
    "fit_cuff": "api.fit_cuff",
    "fit": "api.fit",
    "gait_cycle": "analysis.cycle",
    "import_model": "body.osim",
    "inspect": "formats.read",
    "reconstruct": "api.reconstruct",
    "scale_model": "api.scale_model",
    "simulate": "api.simulate",
    "summarise": "analysis.summary",
    "sweep": "api.sweep",
    "train": "api.train",
    "train_dynamics": "api.train_dynamics",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
