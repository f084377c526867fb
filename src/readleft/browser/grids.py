"""The browser's `heatmaps`: it hands its grids to the page to draw."""

from collections.abc import Callable
from typing import Any

import numpy as np

MAX_SIDE = 256  # a larger grid is thinned to this many cells a side

Picture = dict[str, Any]
show: Callable[[Picture], None] = print  # a session puts its own here


def heatmaps(
    panels: dict[str, np.ndarray],
    tokens: list[str] | None = None,
    path: str | None = None,
    axes: tuple[str, str] = ("query", "key"),
) -> None:
    """Like `readleft.plots.heatmaps`, but `path` is ignored."""
    grids = {
        str(title): np.asarray(grid, dtype=float)
        for title, grid in panels.items()
    }
    for title, grid in grids.items():
        if grid.ndim != 2 or not grid.size:
            found = f"{title!r} has shape {grid.shape}"
            raise ValueError(f"a heatmap needs rows and columns, but {found}")
    finite = np.concatenate([g[np.isfinite(g)] for g in grids.values()])
    scale = {
        "low": float(finite.min(initial=0)),
        "high": float(finite.max(initial=0)) if finite.any() else 1,
    }
    for title, grid in grids.items():
        rows, keys = grid.shape
        given = range(keys) if tokens is None or not len(tokens) else tokens
        names = [str(name) for name in given][:keys]
        names += map(str, range(len(names), keys))
        queries = names[-rows:] if rows <= keys else map(str, range(rows))
        step = -(-max(rows, keys) // MAX_SIDE)
        show(
            scale
            | {
                "title": title + f" (one cell in {step} each way)" * (step > 1),
                "down": str(axes[0]),
                "across": str(axes[1]),
                "queries": list(queries)[::step],
                "keys": names[::step],
                "values": listed(grid[::step, ::step], 6),
            }
        )


def listed(array: np.ndarray, digits: int) -> Any:
    """Nested lists for JSON, with `None` for each value that is not finite.

    Rounding is to significant digits, so that only zero becomes zero.
    """
    if np.ndim(array):
        return [listed(part, digits) for part in array]
    return float(f"{array:.{digits}g}") or 0 if np.isfinite(array) else None
