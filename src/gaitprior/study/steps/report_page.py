from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gaitprior.base.storage import write_text
from gaitprior.data.sources import load_sources
from gaitprior.report.contents import contents
from gaitprior.report.convergence import Solve
from gaitprior.report.page import Run, page_html
from gaitprior.study.config import Study

_SOLVES_PER_MESSAGE = 100


def run(
    page: Path,
    config: str,
    sources: Annotated[Path, Argument(help="The folder of sources.yaml.")],
    captions: Annotated[Path, Argument(help="The folder of introduction.rst.")],
    inputs: Annotated[str, Option(help="Where the model, prior and references came from.")],
    solutions: Annotated[list[Path] | None, Argument(help="The two to show first lead.")] = None,
    result: Annotated[list[Path] | None, Option(help="A figure or a table.")] = None,
    prior: Annotated[list[str] | None, Option(help="METHOD=FILE")] = None,
) -> None:
    """Write the report for reviewers."""
    study, paths, solves = Study.model_validate_json(config), solutions or [], []
    for number, path in enumerate(paths, start=1):
        solves.append(Solve.read(path))
        if number % _SOLVES_PER_MESSAGE == 0:
            print(f"read {number} of {len(paths)} solutions", flush=True)
    pairs = (pair.split("=", 1) for pair in prior or [])
    made = Run(
        study=study,
        introduction=captions / "introduction.rst",
        items=contents(result or [], study, captions),
        solves=solves,
        priors={method: Path(file) for method, file in pairs},
        sources=load_sources(sources),
        rebuilt=inputs == "rebuilt",
    )
    write_text(page, page_html(made))
    print(f"{page}: {len(solves)} solves in {page.stat().st_size / 1e6:.1f} MB")
