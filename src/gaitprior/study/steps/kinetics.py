from pathlib import Path

from gaitprior.analysis.kinetics import kinetics_table
from gaitprior.base.storage import write_table
from gaitprior.data.bovi2011_kinetics import bovi2011_kinetics
from gaitprior.study.sweep_files import load_sweep


def run(table: Path, raw: Path, solutions: list[Path]) -> None:
    """Tabulate the sweep's moments, powers and activations against those of bovi2011."""
    write_table(table, kinetics_table(load_sweep(solutions), bovi2011_kinetics(raw)))
