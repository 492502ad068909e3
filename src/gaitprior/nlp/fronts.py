"""The plan of a sparse L·D·Lᵀ factorisation: the order of the unknowns, and ldl.c's fronts."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import scipy.sparse as sp

from gaitprior.nlp.cache import Arrays

EARLY, USUAL, LATE = range(3)
_SPARE = 32  # numbers after each array, which a tile may read
# What a number of a front's update costs to hand on, in multiplications. Merging saves that.
_HANDING_ON = 24


@dataclass(eq=False)
class _Front:
    pivots: list[int]
    border: list[int]
    children: list["_Front"] = field(default_factory=list)

    @property
    def work(self) -> float:
        return _work(len(self.pivots), len(self.border))


def analyse(
    rows: np.ndarray, columns: np.ndarray, turns: np.ndarray, is_multiplier: np.ndarray
) -> Arrays:
    """Plan for a symmetric matrix with entries at these places, in either triangle.

    An unknown's turn says whether it is eliminated `EARLY`, `LATE`, or where it fills in least.
    A minimum has a negative pivot for each multiplier. The unknowns eliminated so far can have no
    more than the multipliers that they touch, so most wrong matrices show long before the end.
    """
    size = len(turns)
    graph = sp.csr_array((np.ones(len(rows), bool), (rows, columns)), shape=(size, size))
    graph = graph + graph.T
    order = _order(graph, turns)
    roots = _tree(sp.triu(graph[order][:, order], 1, format="csr"))
    return _laid_out(roots, order, rows, columns, is_multiplier)


def _order(graph: sp.csr_array, turns: np.ndarray) -> np.ndarray:
    """The usual unknowns go by METIS's nested dissection of what the early ones leave."""
    import pymetis  # only a new pattern needs it

    early, usual, late = (np.flatnonzero(turns == turn) for turn in (EARLY, USUAL, LATE))
    through = graph[usual][:, early]
    left = sp.csr_array(graph[usual][:, usual] + through @ through.T)
    left.setdiag(False)
    left.eliminate_zeros()
    if left.nnz:
        adjacency = pymetis.CSRAdjacency(left.indptr.astype(int), left.indices.astype(int))
        best_of_three = pymetis.Options(nseps=3)
        usual = usual[np.asarray(pymetis.nested_dissection(adjacency, options=best_of_three)[0])]
    return np.concatenate([early, usual, late])


def _tree(upper: sp.csr_array) -> list[_Front]:
    """The roots of the elimination tree, with small fronts merged into their parents."""
    starts, later = upper.indptr.tolist(), upper.indices.tolist()
    waiting: list[list[tuple[_Front, set[int]]]] = [[] for _ in starts[1:]]
    roots = []
    for pivot in range(len(waiting)):
        children, waiting[pivot] = sorted(waiting[pivot], key=lambda c: -len(c[1])), []
        sizes = [len(own) for _, own in children]
        border = children[0][1] if children else set()
        added = {*later[starts[pivot] : starts[pivot + 1]]}.union(*(own for _, own in children[1:]))
        added -= border
        border |= added
        border.discard(pivot)
        front = _Front([pivot], [])
        for i, ((child, own), size) in enumerate(zip(children, sizes, strict=True)):
            pivots, more = len(front.pivots), len(child.pivots)
            apart = _work(pivots, len(border)) + _work(more, size)
            if _work(pivots + more, len(border)) <= apart:
                child.pivots += front.pivots
                front.pivots = child.pivots
                front.children += child.children
            else:
                child.border = list(own if i else border - added | {pivot})
                front.children.append(child)
        if border:
            waiting[min(border)].append((front, border))
        else:
            roots.append(front)
    return roots


def _work(pivots: int, border: int) -> float:
    """About how long a front takes, in multiplications."""
    size = pivots + border
    return (size**3 - border**3) / 6 + _HANDING_ON * (size**2 / 2 + 100)


def _laid_out(
    roots: list[_Front],
    order: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    is_multiplier: np.ndarray,
) -> Arrays:
    fronts, parents, updates, work_size = _walk(roots)
    pivots, borders = (np.array([len(getattr(f, n)) for f in fronts]) for n in ("pivots", "border"))
    count, size, steps = len(fronts), len(order), _padded(pivots + borders)
    eliminated = np.concatenate([front.pivots for front in fronts])
    firsts, border_starts, panels = (np.cumsum(n) - n for n in (pivots, borders, pivots * steps))

    # With the front as its leading digit, one sorted list holds every front's border.
    owner = np.repeat(np.arange(count), borders)
    later = np.argsort(eliminated)[[unknown for front in fronts for unknown in front.border]]
    keys = np.sort(owner * size + later)

    def place(front: np.ndarray, unknown: np.ndarray) -> np.ndarray:
        in_border = np.searchsorted(keys, front * size + unknown) - border_starts[front]
        among_pivots = unknown - firsts[front]
        return np.where(among_pivots < pivots[front], among_pivots, pivots[front] + in_border)

    position = np.argsort(order[eliminated])
    column, row = np.sort([position[rows], position[columns]], axis=0)
    sources = np.argsort(column * size + row, kind="stable")
    column, row = column[sources], row[sources]
    home = np.repeat(np.arange(count), pivots)[column]
    entries = np.searchsorted(home, np.arange(count + 1))

    first_touched = np.arange(size)
    np.minimum.at(first_touched, row, column)
    most = np.searchsorted(np.sort(first_touched[position[is_multiplier]]), firsts + pivots)

    child, sibling = np.full(count + 1, -1), np.full(count, -1)
    for i, parent in enumerate(parents):
        sibling[i], child[parent] = child[parent], i
    scaled_size = (pivots * steps).max() + _SPARE  # the work array starts with a panel's L·D
    table = [firsts, pivots, borders, border_starts, panels, scaled_size + updates]
    table += [entries[:-1], entries[1:], most, child[:-1], sibling]
    return {
        "order": order[eliminated],
        "fronts": np.column_stack(table).astype(np.int64),
        "rows": (keys % size).astype(np.intc),
        "places": place(parents[owner], keys % size).astype(np.intc),
        "sources": sources.astype(np.intc),
        "targets": ((column - firsts[home]) * steps[home] + place(home, row)).astype(np.intc),
        "sizes": np.array([(pivots * steps).sum() + _SPARE, scaled_size + work_size + _SPARE]),
    }


def _walk(roots: list[_Front]) -> tuple[list[_Front], np.ndarray, np.ndarray, int]:
    """The fronts, each after its children; their parents; and where their updates go.

    Updates lie on two stacks, by the parity of their depth, so none overlaps its children's.
    """
    visits, pending = [], [(root, -1, 0) for root in roots]
    while pending:
        visits.append(pending.pop())
        front, _, side = visits[-1]
        pending += [(child, len(visits) - 1, 1 - side) for child in front.children]
    fronts, parents, sides = (list(column[::-1]) for column in zip(*visits, strict=True))

    sizes = {front: _padded(len(front.border)) * len(front.border) for front in fronts}
    tops, highest, starts = [0, 0], [0, 0], []
    for front, side in zip(fronts, sides, strict=True):
        starts.append(tops[side])
        tops[side] += sizes[front]
        highest[side] = max(highest[side], tops[side])
        tops[1 - side] -= sum(sizes[child] for child in front.children)
    updates = np.array(starts) + highest[0] * np.array(sides)
    parent_of = np.where(np.less(parents, 0), -1, len(fronts) - 1 - np.array(parents))
    return fronts, parent_of, updates, sum(highest)


def _padded(rows: Any) -> Any:
    return (rows + 7) // 8 * 8
