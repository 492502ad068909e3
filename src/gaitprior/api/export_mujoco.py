"""A result's body and gait, for work of your own in MuJoCo. See docs/control.md."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from gaitprior.base.errors import InputError
from gaitprior.base.folders import ResultFolder
from gaitprior.base.storage import table_text, write_text
from gaitprior.ocp.solution import Solution

MODEL_FILE, GAIT_FILE = "humanoid.xml", "gait.csv"


def export_mujoco(result: Solution | str | Path, folder: str | Path) -> None:
    """Write a gait's body as a MuJoCo model that torques drive, and the gait as a table.

    Args:
        result: A predicted gait, its file or its folder.
        folder: It gets `humanoid.xml` and `gait.csv`. It may be the result's own.
    """
    require_extra("mujoco")
    from gaitprior.control.gait import Gait

    with opened(result) as solution:
        gait = Gait.of(solution)
        xml, table = gait.humanoid.xml(gait.positions[0], gait.velocities[0]), gait.table()
    with ResultFolder(Path(folder), "mujoco", [MODEL_FILE, GAIT_FILE]).replacing() as new:
        write_text(new / MODEL_FILE, xml)
        write_text(new / GAIT_FILE, table_text(table))


def require_extra(*modules: str) -> None:
    if lacking := [name for name in modules if not find_spec(name)]:
        raise InputError(
            f'this needs {lacking[0]}; in the project\'s folder: pip install ".[control]"'
        )


@contextmanager
def opened(result: Solution | str | Path) -> Iterator[Solution]:
    """The solution. A refusal of it inside the block names its file."""
    solution = result if isinstance(result, Solution) else Solution.load(result)
    try:
        yield solution
    except InputError as error:
        raise (error if result is solution else InputError(f"{result}: {error}")) from None
