"""An experiment's solves, in the groups that a figure tells apart."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, Self

import pandas as pd

from gaitprior.nlp.solver import Status
from gaitprior.plots.style import Style, style_of, style_of_case


class Group(NamedTuple):
    """Solves that differ only in their seed, their mesh and the key along the figure's axis."""

    name: str
    style: Style
    rows: pd.DataFrame

    @property
    def converged(self) -> pd.DataFrame:
        return self.rows[self.rows["status"] == Status.CONVERGED]

    @property
    def starts(self) -> pd.DataFrame:
        """What a mean is taken over. A finer mesh repeats a start, which must not count twice."""
        return self.converged[~self.converged["refined"]]

    def averaged(self, measure: str) -> pd.DataFrame:
        """The starts that count for this measure. A speed at its bound was not chosen."""
        return self.starts[self.starts["emergent"]] if measure == "speed_mps" else self.starts


class Outcomes(NamedTuple):
    """An experiment's table, and the keys that it varies. Curves need a column `solution`."""

    table: pd.DataFrame
    varied: Sequence[str]

    @classmethod
    def of(cls, table: pd.DataFrame, varied: Sequence[str]) -> Self:
        flags = {name: table[name].eq(True) for name in ("refined", "emergent", "plyometric")}
        return cls(table.assign(**flags), [key for key in varied if key in table and key != "seed"])

    def axis(self, name: str) -> str | None:
        """The first varied key that ends in `name`, if it takes several values, all numbers."""
        keys = (key for key in self.varied if key.rpartition(".")[2] == name)
        numeric = (key for key in keys if pd.api.types.is_numeric_dtype(self.table[key]))
        return next((key for key in numeric if self.table[key].nunique() > 1), None)

    def groups(self, along: str | None = None) -> list[Group]:
        names = self._names(without=along)
        methods = set(self.table["method"])
        return [
            Group(str(name), style_of(str(name)) if name in methods else style_of_case(n), rows)
            for n, (name, rows) in enumerate(self.table.groupby(names, sort=False))
        ]

    @property
    def convergence(self) -> str:
        """A sentence that counts the failed solves, and says where they are."""
        failed = self.table["status"] != Status.CONVERGED
        count = f"{failed.sum()} of {len(failed)} solves failed"
        if failed.all() or not failed.any():
            return f"{count}."
        names = self._names() + self.table["refined"].map({True: ", finer mesh", False: ""})
        places = "; ".join(f"{name} ({n})" for name, n in Counter(names[failed]).items())
        return f"{count}: {places}."

    def _names(self, without: str | None = None) -> pd.Series:
        """For each row, what sets it apart from others, or else its method."""
        keys = [key for key in ("method", "case", *self.varied) if key != without]
        differing = [k for k in keys if k in self.table and self.table[k].nunique(dropna=False) > 1]
        rows = self.table[differing or ["method"]].to_dict("records")
        names = [", ".join(_describe(str(k), value) for k, value in row.items()) for row in rows]
        return pd.Series(names, self.table.index)


def _describe(key: str, value: object) -> str:
    if key in ("method", "case"):
        return str(value)
    text = "default" if pd.isna(value) else f"{value:g}" if isinstance(value, float) else value
    return f"{'.'.join(key.split('.')[-2:])} {text}"
