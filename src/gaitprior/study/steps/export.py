from pathlib import Path

from gaitprior.analysis.summary import summarise
from gaitprior.api.export import export
from gaitprior.cli.text import describe_gait
from gaitprior.data.references import load_references
from gaitprior.ocp.solution import Solution


def run(solution: Path, folder: Path, references: list[Path]) -> None:
    """Write the folder that `gaitprior simulate` writes."""
    solved = Solution.load(solution)
    export(solved, folder, references=[r for path in references for r in load_references(path)])
    print(describe_gait(summarise(solved)))
