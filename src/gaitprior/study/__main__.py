"""`python -m gaitprior.study` runs one step, and imports no other.

`MODULE:FUNCTION` runs a job of the plan, which it reads from standard input. `NAME ARGUMENTS` runs
the function `run` of a module in gaitprior.study.steps.
"""

import json
import pkgutil
import sys
from importlib import import_module

import typer

from gaitprior.cli.main import main
from gaitprior.study import jobs, steps

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
name = sys.argv.pop(1) if sys.argv[1:] else ""
modules = [module.name for module in pkgutil.iter_modules(steps.__path__)]
if ":" in name:
    app.command()(lambda: jobs.run(pkgutil.resolve_name(name), **json.load(sys.stdin)))
elif name in modules and hasattr(step := import_module(f"{steps.__name__}.{name}"), "run"):
    app.command()(step.run)
else:
    sys.exit(__doc__)
main(app)
