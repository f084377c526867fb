"""The course's pictures.

A picture is laid out as plain shapes, and then painted: here by Matplotlib,
and after Run by `browser/grids.py`. So the two cannot look different.
"""

import numpy as np

# isort: split
# --8<-- [start:heatmaps]
import textwrap
from types import SimpleNamespace
from typing import Any

# A colour is a position in this list, and a fraction blends two neighbours.
_PALETTE = ["#e3f1f5", "#5bb4c6", "#c8400a", "#000000", "#565c64", "#b0b6be"]
_PALETTE += ["#ffffff"]
_PALE, _DEEP, _LEAK, _INK, _QUIET, _HATCH, _PAPER = range(7)


class _Sketch:
    """One panel's shapes, in pixels from its top left corner."""

    def __init__(self, width: int) -> None:
        self.width, self.height = width, 0.0
        self.areas: list = []  # corners, colour; painted 2 pixels larger
        self.lines: list = []  # points, colour, thickness
        self.texts: list = []  # x, y, text, size, colour, align, bold, angle
        self.images: list = []  # x, y, width, height, colours

    def box(self, x: float, y: float, w: float, h: float, tone: float) -> None:
        self.areas.append((_corners(x + 3, y + 3, w - 6, h - 6), tone))

    def outline(self, x: float, y: float, w: float, h: float) -> None:
        self.lines.append(((_corners(x, y, w, h) * 2)[:6], _INK, 2))

    def hatch(self, x: float, y: float, w: float, h: float) -> None:
        count = max(round(w / 16), 1)
        for i in range(1, 2 * count):
            near, far = min(i / count, 1), max(i / count - 1, 0)
            ends = [(x + near * w, y + far * h), (x + far * w, y + near * h)]
            self.lines.append((ends, _HATCH, 1))

    def write(
        self,
        x: float,
        y: float,
        text: str,
        size: float = 12,
        tone: float = _INK,
        align: str = "center",
        bold: bool = False,
        angle: int = 0,
    ) -> None:
        if text:
            self.texts.append((x, y, text, size, tone, align, bold, angle))


def _corners(x: float, y: float, w: float, h: float) -> list:
    return [(x, y), (x + w, y), (x + w, y + h), (x, y + h)]


def _number(value: float, short: bool) -> str:
    if not 0.005 <= abs(value) < 10:
        huge = f"{value:.0e}" if abs(value) >= 1000 else f"{value:.0f}"
        return "≈0" if abs(value) < 1 else huge.replace("nan", "NaN")
    if short and abs(value) >= 0.995:
        return f"{value:.2g}"
    return f"{value:.2f}".replace("0.", "." if short else "0.")


def _cells(sketch: _Sketch, panel: Any) -> None:
    """Lay a panel out as a grid, with a cell for each value."""
    rows, keys = panel.values.shape
    size = 9 if panel.small else 11 if max(rows, keys) < 15 else 9
    name, word, note = (
        0.62 * size * max(map(len, texts), default=0)  # the widest, roughly
        for texts in (panel.queries, panel.keys, panel.all_notes)
    )
    left = name + 8 if panel.small else max(name + 12, 56)
    right = 1.35 * note + 10 if note else 2
    tall = 154 if panel.small else 300
    cell = min((sketch.width - left - right) / keys, tall / rows, 44)
    numbered = panel.keys == [*map(str, range(keys))]
    slant = word > cell - 2 and not numbered
    if slant:  # the last name leans out to the right
        right = max(right, 4.4 * len(panel.keys[-1]) - 10)
        cell = min((sketch.width - left - right) / keys, cell)
    left += (sketch.width - left - right - keys * cell) / 2
    top = sketch.height + (0.72 * word + 14 if slant else 16)
    top = top if panel.small else max(top, sketch.height + 28)
    sketch.height = top + rows * cell + 4
    across, down = f"{panel.axes[1]} →", f"{panel.axes[0]} ↓"
    if panel.small:
        middle, sketch.height = left + keys * cell / 2, sketch.height + 14
        sketch.write(middle, sketch.height - 7, f"{down}  {across}", 9, _QUIET)
    else:
        sketch.write(left - 4, top - 21, across, 10, _QUIET, "right")
        sketch.write(left - 4, top - 8, down, 10, _QUIET, "right")

    crowded = numbered and cell < word + 5
    every = 2 ** int(np.log2(4 * word / cell + 1)) if crowded else 1
    for k in range(0, keys, every):
        x, text = left + (k + 0.5) * cell, panel.keys[k]
        if slant:
            sketch.write(x - 3, top - 7, text, size, align="left", angle=45)
        else:
            sketch.write(x, top - 9, text, size)
    for q in range(0, rows, every if cell < 11 else 1):
        y, bold = top + (q + 0.5) * cell, q == panel.row
        sketch.write(left - 5, y, panel.queries[q], size, _INK, "right", bold)
    for q, text in enumerate(panel.notes):
        x, y = left + keys * cell + 6, top + (q + 0.5) * cell
        tone = _LEAK if (panel.tones[q] == _LEAK).any() else _INK
        bold = q == panel.row
        sketch.write(x, y, text, size + 2 * bold, tone, "left", bold)

    written = cell >= 19 and not panel.is_mask
    if cell < 9:
        sketch.hatch(left, top, keys * cell, rows * cell)
        sketch.images.append((left, top, keys * cell, rows * cell, panel.tones))
    for q, k in np.ndindex(rows, keys) if cell >= 9 else ():
        x, y, tone = left + k * cell, top + q * cell, panel.tones.item(q, k)
        if tone != tone:  # a blocked cell has no colour
            sketch.hatch(x + 1, y + 1, cell - 2, cell - 2)
            continue
        sketch.box(x, y, cell, cell, tone)
        text = _number(panel.values.item(q, k), short=cell < 33)
        text = text if written else "×" * (tone == _QUIET)
        fits = min(0.4 * cell + 1, 1.45 * cell / max(len(text), 1), size + 1)
        ink = _PAPER if tone > _DEEP else _INK
        x, y = x + cell / 2, y + cell / 2
        sketch.write(x, y, text, fits, ink, bold=tone == _LEAK)
    if panel.row is not None:
        sketch.outline(left, top + panel.row * cell, keys * cell, cell)
    if not (written or panel.is_mask):  # a scale, in place of the values
        x, y = left + keys * cell / 2 - 35, sketch.height + 3
        for step in range(5):
            sketch.box(x + 14 * step, y, 14, 14, step / 4)
        sketch.write(x - 4, y + 7, f"{panel.low:.3g}", size, _QUIET, "right")
        sketch.write(x + 74, y + 7, f"{panel.high:.3g}", size, _QUIET, "left")
        sketch.height += 20


def _names(tokens: Any, count: int, small: bool) -> list[str]:
    """The tokens if they fit, and positions for the rest."""
    names = [] if tokens is None else [*map(str, tokens)][:count]
    if count > 20 or (small and (count > 8 or any(x[4:] for x in names))):
        names = []
    names = [x[:11] + "…" if x[12:] else x for x in names]
    return [*names, *map(str, range(len(names), count))]


def _lay_out(
    panels: dict[str, np.ndarray],
    tokens: Any,
    axes: tuple[str, str],
    *,
    queries: Any = None,
    row: int | None = None,
    leaks: Any = False,
    notes: Any = None,
    small: bool = False,
    layout: Any = _cells,
) -> list[Any]:
    grids = [np.asarray(grid, dtype=float) for grid in panels.values()]
    leaks = leaks if isinstance(leaks, list) else [leaks] * len(grids)
    notes = [[]] * len(grids) if notes is None else notes
    notes = [[*map(str, some)] for some in notes]
    if not 0 < len(grids) == len(leaks) == len(notes):
        raise ValueError("give panels, and an entry for each in any list")
    finite = np.concatenate([[0], *(g[np.isfinite(g)] for g in grids)])
    low, high = finite.min(), finite.max() if finite.any() else 1
    laid = []
    for title, grid, leak, side in zip(map(str, panels), grids, leaks, notes):
        found = f"{title!r} has shape {grid.shape}"
        if grid.ndim != 2 or not grid.size:
            raise ValueError(f"a heatmap needs rows and columns, but {found}")
        rows, keys = grid.shape
        if np.shape(leak) not in ((), (keys,), grid.shape):
            raise ValueError(f"leaks has shape {np.shape(leak)}, but {found}")
        if row not in (None, *range(rows)) or len(side) not in (0, rows):
            raise ValueError(f"`row` or `notes` does not fit: {found}")
        tones = np.where(leak, _LEAK, (grid - low) / (high - low))
        tones[~np.isfinite(grid)] = _QUIET
        tones[(grid == 0) | np.isneginf(grid)] = np.nan
        names = _names(tokens, max(rows, keys), small)
        own = names[-rows:] if queries is None else _names(queries, rows, small)
        panel = SimpleNamespace(title=title, values=grid, tones=tones, row=row)
        panel.keys, panel.queries, panel.small = names[:keys], own, small
        panel.axes, panel.low, panel.high = axes, low, high
        panel.notes, panel.is_mask = side, bool((grid == (grid == 1)).all())
        panel.all_notes = [text for some in notes for text in some]
        panel.sketch = sketch = _Sketch(168 if small else 340)
        for index, part in enumerate(title.split("\n")):  # then a remark
            size = (13 if small else 15) - 2 * bool(index)
            remark = _LEAK if (tones == _LEAK).any() else _QUIET
            for line in textwrap.wrap(part, int(sketch.width / size / 0.6)):
                sketch.height += size + 4
                at = sketch.width / 2, sketch.height - size / 2
                tone = remark if index else _INK
                sketch.write(*at, line, size, tone, bold=not index)
        laid.append(panel)
    top = max(panel.sketch.height for panel in laid) + 4
    for panel in laid:
        panel.sketch.height = top
        layout(panel.sketch, panel)
    height = int(max(panel.sketch.height for panel in laid)) + 2
    for panel in laid:
        panel.sketch.height = height
    return laid


def heatmaps(
    panels: dict[str, np.ndarray],
    tokens: list[str] | None = None,
    path: str | None = None,
    axes: tuple[str, str] = ("query", "key"),
    **options: Any,
) -> None:
    """Draw titled grids side by side, on one colour scale.

    Cells that are exactly 0 or minus infinity are hatched, and NaN is grey.
    Values are written while they fit, up to about 12 keys. A grid of only 0
    and 1 is a mask, and has none.

    Args:
        panels: Each grid under its title. A title's second line is a remark.
        tokens: The keys' names. With fewer rows than keys, the rows take the
            last of them. Above 20, or without them, positions are numbered.
        path: Save the picture there, and do not show it.
        axes: What the rows and the columns are.
        queries (list[str]): The rows' names, if they are other tokens.
        row (int): The row to outline.
        leaks (np.ndarray | list): `True` where a cell leaks unless it is
            blocked, as in `~allowed`. Those get the one warm colour. Give one
            array for all the panels, or a list with one for each.
        notes (list[list[str]]): For each panel, a short text beside each row.
        small (bool): Half the width, for a row of many, or two on a phone.
            Tokens of more than four letters give way to positions.
        layout (Callable): `arrows` draws an arrow for each value, not a cell.
    """
    import matplotlib.pyplot as plt
    from matplotlib import collections, colors

    laid = _lay_out(panels, tokens, axes, **options)
    width, height = laid[0].sketch.width, laid[0].sketch.height
    across = min(len(laid), 1020 // width)
    down = -(-len(laid) // across)
    size = across * width / 96, down * height / 96  # a pixel is 1/96 inch
    figure = plt.figure(figsize=size, facecolor="white", layout="none")
    cmap = colors.LinearSegmentedColormap.from_list("", _PALETTE, 301)
    scale: Any = {"cmap": cmap, "norm": colors.Normalize(_PALE, _PAPER)}
    shapes = scale | {"joinstyle": "round", "capstyle": "round"}
    places = figure.add_gridspec(down, across)
    for index, panel in enumerate(laid):
        ax = figure.add_subfigure(places[index]).add_axes((0, 0, 1, 1))
        ax.set_title(panel.title, y=1, visible=False, parse_math=False)
        if panel.sketch.areas:
            corners, tones = zip(*panel.sketch.areas)
            areas = collections.PolyCollection(corners, array=tones, **shapes)
            ax.add_collection(areas).set(edgecolor="face", linewidth=3)
        if panel.sketch.lines:
            points, tones, thick = zip(*panel.sketch.lines)
            lines = collections.LineCollection(points, array=tones, **shapes)
            ax.add_collection(lines).set(linewidth=0.75 * np.array(thick))
        for x, y, w, h, tones in panel.sketch.images:
            image = ax.imshow(tones, extent=(x, x + w, y + h, y), **scale)
            image.set(interpolation="none", zorder=2.5)
        for x, y, text, px, tone, align, bold, angle in panel.sketch.texts:
            ax.text(x, y, text, ha=align, va="center_baseline").set(
                color=_PALETTE[tone],
                fontsize=0.75 * px,
                fontweight="bold" if bold else "normal",
                rotation=angle,
                rotation_mode="anchor",
                parse_math=False,
            )
        ax.set(xlim=(0, width), ylim=(height, 0))
        ax.set_axis_off()
    if path:
        figure.savefig(path, dpi=192)
    else:
        plt.show()
    plt.close(figure)
    # --8<-- [end:heatmaps]


# --8<-- [start:arrows]
def arrows(sketch: _Sketch, panel: Any) -> None:
    """A layout for `heatmaps`: keys above queries, and an arrow for a value.

    It suits up to about seven short tokens. A larger value is a thicker arrow.
    """
    rows, keys = panel.values.shape
    if rows > keys:
        raise ValueError("arrows needs at least as many keys as queries")
    largest = max(-panel.low, panel.high)
    drawn, top = panel.tones <= _LEAK, sketch.height + 18
    pairs = zip(panel.keys, [""] * (keys - rows) + panel.queries)
    widths = np.array([max(*map(len, pair), 4) + 1.5 for pair in pairs])
    widths *= (sketch.width - 16) / widths.sum()
    starts = 8 + widths.cumsum() - widths / 2  # the middle of each key's card
    ends = starts[-rows:] if rows > 1 else [sketch.width / 2]
    start, end = top + 30 + 16 * (rows == 1), top + 125
    followed = [panel.row in (None, q) for q in range(rows)]

    for q, k in sorted(np.argwhere(drawn), key=lambda at: followed[at[0]]):
        tone = _LEAK if panel.tones[q, k] == _LEAK else _DEEP
        share = 0.3 if panel.is_mask else abs(panel.values[q, k]) / largest
        thick = max(share * (12 if rows == 1 else 8), 1)
        tone, thick = (tone, thick) if followed[q] else (_HATCH, 1)
        along = np.linspace(0, 1, 17)
        x = ends[q] + 26 * (k - (keys - 1) / 2) * (rows == 1)  # side by side
        xs = starts[k] + (x - starts[k]) * along**2 * (3 - 2 * along)
        ys = start + thick / 2 + (end - 18 - start - thick / 2) * along
        points = [*zip(xs.tolist(), ys.tolist()), (x, end - 12)]
        sketch.lines.append((points, tone, thick))
        half = 1.5 + thick * 0.55
        head = [(x - half, end - 12), (x + half, end - 12), (x, end - 4)]
        sketch.areas.append((head, tone))

    for k, name in enumerate(panel.keys):
        tone = _DEEP if drawn[followed, k].any() else _PALE
        sketch.box(starts[k] - widths[k] / 2, top, widths[k], 28, tone)
        sketch.write(starts[k], top + 14, name)
        if rows == 1:
            sketch.write(starts[k], top + 37, f"{panel.values[0, k]:.1%}", 11)
    for q, name in enumerate(panel.queries):
        leak = followed[q] and bool((panel.tones[q] == _LEAK).any())
        tone = _DEEP if followed[q] and drawn[q].any() else _PALE
        width = widths[q - rows] if rows > 1 else 26 * keys + 10
        x = ends[q] - width / 2
        sketch.box(x, end, width, 28, _LEAK if leak else tone)
        sketch.write(ends[q], end + 14, name, 12, _PAPER if leak else _INK)
        if q == panel.row:
            sketch.outline(x, end, width, 28)
        for note in panel.notes[q : q + 1]:
            sketch.write(ends[q], end + 38, note, 11, _LEAK if leak else _INK)
    sketch.height = end + 48 + 16 * bool(panel.notes)
    sketch.write(sketch.width / 2, top - 9, panel.axes[1], 11, _QUIET)
    sketch.write(sketch.width / 2, sketch.height - 9, panel.axes[0], 11, _QUIET)
    # --8<-- [end:arrows]
