"""Decide which of a page's blocks can run in the browser."""

import ast
import sys
from collections.abc import Callable
from dataclasses import dataclass

from readleft.browser.swap import swapped
from readleft.course import names
from readleft.guard.store import imports

_PRESENT = {*sys.stdlib_module_names, "numpy", "readleft"}
_PRESENT -= {"multiprocessing", "subprocess", "threading"}
_TITLES = {
    "jax": "JAX",
    "keras": "Keras",
    "matplotlib": "Matplotlib",
    "torch": "PyTorch",
}
_DATA = {"tokens", "vectors"}


@dataclass(frozen=True)
class Step:
    """What the browser does with one block."""

    note: str = ""
    stand_in: str | None = None  # runs in place of a block that cannot


def plan(
    blocks: list[str], *, load: Callable[[], str], torch: bool
) -> list[Step]:
    """One step for each block.

    A statement cannot run if it imports what the browser lacks, or reads a
    name from a statement that cannot. Its block's other statements still run,
    unseen, for the blocks below.

    Args:
        blocks: The page's program.
        load: Gives the NumPy code that stands in for loading with pandas.
        torch: Whether the page runs on the subset of PyTorch.
    """
    present = _PRESENT | ({"torch"} if torch else set())
    lost: dict[str, set[str]] = {}  # the libraries that each name lacks
    modules: set[str] = set()  # `np.save(...)` does not change `np`
    steps = []
    for code in blocks:
        statements = names.parse(code)
        lacking: set[str] = set()
        rest = []
        for statement in statements:
            needs: set[str] = set()
            if "import" in code:  # walking trees is slow
                needs |= imports(ast.unparse(swapped(statement))) - present
            if isinstance(statement, ast.Import | ast.ImportFrom):
                modules |= names.binds(statement)
            if needs or lost:
                needs.update(*(lost.get(n, ()) for n in names.reads(statement)))
                changed = names.changes(statement) - modules
                lost |= dict.fromkeys(names.binds(statement) | changed, needs)
            lacking |= needs
            if not needs:
                rest.append(statement)
        if not lacking:
            steps.append(Step(_remark(statements, torch)))
            continue
        *others, last = sorted(_TITLES.get(name, name) for name in lacking)
        titles = f"{', '.join(others)} and {last}" if others else last
        note = f"Needs {titles}, so it does not run here."
        stand_in = "\n".join(map(ast.unparse, rest))
        if all(lost.get(name) == {"pandas"} for name in _DATA):
            lost |= {name: set() for name in _DATA}
            note += " The browser loads the same data with NumPy."
            stand_in += f"\n{load()}"
        steps.append(Step(note, stand_in))
    return steps


def _remark(statements: list[ast.stmt], torch: bool) -> str:
    if any(swapped(x) is not x for x in statements):
        return "The browser swaps in a heatmaps function of its own."
    return "Runs on a small subset of PyTorch, built on NumPy." if torch else ""
