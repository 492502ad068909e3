"""Realistic muscle-driven gait prediction with a learned state prior.

The names here are the public surface. Each is imported on first use, because the processes that
run OpenSim import this package too, and must never load CasADi.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gaitprior.analysis.cycle import gait_cycle as gait_cycle
    from gaitprior.analysis.summary import summarise as summarise
    from gaitprior.body.osim import import_model as import_model
    from gaitprior.comparison import compare as compare
    from gaitprior.errors import InputError as InputError
    from gaitprior.formats.read import inspect as inspect
    from gaitprior.ocp.solution import Solution as Solution
    from gaitprior.reconstruction import reconstruct as reconstruct
    from gaitprior.recordings import train as train
    from gaitprior.resizing import scale_model as scale_model
    from gaitprior.results import export as export
    from gaitprior.scenario import Scenario as Scenario
    from gaitprior.simulation import simulate as simulate
    from gaitprior.tracking.result import Reconstruction as Reconstruction

_MODULES = {
    "InputError": "errors",
    "Reconstruction": "tracking.result",
    "Scenario": "scenario",
    "Solution": "ocp.solution",
    "compare": "comparison",
    "export": "results",
    "gait_cycle": "analysis.cycle",
    "import_model": "body.osim",
    "inspect": "formats.read",
    "reconstruct": "reconstruction",
    "scale_model": "resizing",
    "simulate": "simulation",
    "summarise": "analysis.summary",
    "train": "recordings",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
