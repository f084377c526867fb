"""The one function that draws the course's heatmaps."""

import numpy as np


# --8<-- [start:heatmaps]
def heatmaps(
    panels: dict[str, np.ndarray],
    tokens: list[str] | None = None,
    path: str | None = None,
    axes: tuple[str, str] = ("query", "key"),
) -> None:
    """Draw titled grids side by side, on one colour scale.

    Cells that are exactly 0, or not finite, are hatched. Rows take the last
    tokens when there are fewer queries than keys. With `path`, the picture
    is saved there and not shown.
    """
    import matplotlib.pyplot as plt

    tokens = [] if tokens is None else list(tokens)
    grids = [np.asarray(grid, dtype=float) for grid in panels.values()]
    shown = [np.ma.masked_where(~np.isfinite(g) | (g == 0), g) for g in grids]
    low = min(grid.filled(0).min(initial=0) for grid in shown)
    high = max(grid.filled(0).max(initial=0) for grid in shown)
    high = high if high > low else 1  # no cell has a colour
    height = 1.7 + 2.2 * max(len(g) / max(g.shape) for g in grids)
    size = 3.9 * len(grids), height  # inches
    figure = plt.figure(figsize=size, layout="constrained")
    parts = figure.subfigures(1, len(grids), squeeze=False, wspace=0)[0]
    for part, title, grid in zip(parts, panels, shown):
        ax = part.subplots(subplot_kw={"ylabel": axes[0], "xlabel": axes[1]})
        ax.set_title(title, parse_math=False)
        ax.patch.set(hatch="///", edgecolor="#9aa0a6")
        image = ax.imshow(grid, "viridis", vmin=low, vmax=high)
        image.set_interpolation("none")
        rows, keys = grid.shape
        if rows <= keys <= (20 if tokens else 12):
            names = [*map(str, tokens), *map(str, range(len(tokens), keys))]
            slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
            style = {"parse_math": False} | (slant if tokens else {})
            ax.set_xticks(range(keys), names[:keys], **style)
            ax.set_yticks(range(rows), names[:keys][-rows:], parse_math=False)
        if np.isin(grid.compressed(), 1).all():
            lines: dict = {"colors": "#9aa0a6", "linewidth": 4 / keys}
            ax.hlines(np.arange(rows - 1) + 0.5, -0.5, keys - 0.5, **lines)
            ax.vlines(np.arange(keys - 1) + 0.5, -0.5, rows - 0.5, **lines)
            continue  # a mask: open or hatched says it all
        if keys > 8:
            part.colorbar(image, shrink=0.7)
            continue
        for (row, key), value in np.ma.ndenumerate(grid):
            ink = "#101010" if image.norm(value) > 0.53 else "#fefefe"
            ax.text(key, row, f"{value:.2f}", c=ink, ha="center", va="center")
    if path:
        figure.savefig(path, dpi=150)
    else:
        plt.show()
    plt.close(figure)
    # --8<-- [end:heatmaps]
