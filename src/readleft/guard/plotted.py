"""A short digest of the values and labels that a Matplotlib figure shows.

Nothing that the layout decides goes into it, so fonts and sizes do not count.
Values differ in their last digits between machines, and a hash would magnify
that. So each byte is a weighted sum of them, which rounding moves by one step
at most, plus a byte of the labels' hash.
"""

from collections.abc import Iterator
from hashlib import sha256
from typing import Any

import numpy as np
from matplotlib import category, collections, patches, table, text, ticker
from matplotlib.axes import Axes
from matplotlib.path import Path
from matplotlib.transforms import IdentityTransform

_STEP = 1e-3  # of an axis or a colour scale: about a pixel
_CHOSEN_TICKS = ticker.FixedLocator, category.StrCategoryLocator

Facts = Iterator[Any]  # arrays of values on one scale, and exact labels


def digest(figure: Any) -> str:
    labels, values = sha256(), [np.zeros(0)]
    for fact in _facts(figure):
        if isinstance(fact, np.ndarray):
            finite = np.isfinite(fact)
            labels.update(finite.tobytes())
            values.append(_scaled(fact[finite]))
        else:
            labels.update(str(fact).encode() + b"\0")
    scaled = np.concatenate(values)
    weights = np.random.RandomState(0)  # NumPy promises to keep this stream
    sums: Any = [weights.randn(len(scaled)) @ scaled / _STEP for _ in range(4)]
    pairs = zip(sums, labels.digest())
    return bytes((round(total) + byte) % 256 for total, byte in pairs).hex()


def _scaled(values: np.ndarray) -> np.ndarray:
    """The values from 0 to 1, then where that range starts and its size."""
    low, high = (values.min(), values.max()) if values.size else (0, 0)
    size = max(high - low, 1e-6 * abs(high)) or 1
    return np.append((values - low) / size, [low / size, np.log(size)])


def _facts(artist: Any) -> Facts:
    if isinstance(artist, Axes):
        yield from _axes(artist)
    elif isinstance(artist, text.Text):
        yield from filter(None, [artist.get_text()])
    elif isinstance(artist, table.Cell):
        yield artist.get_text().get_text()
    else:  # a figure, a legend, a table
        for child in _visible(artist.get_children()):
            yield from _facts(child)


def _axes(ax: Any) -> Facts:
    yield from map(ax.get_title, ("left", "center", "right"))
    yield ax.get_xlabel(), ax.get_ylabel(), getattr(ax, "get_zlabel", str)()
    if ax.get_label() == "<colorbar>":  # it repeats its image's values
        yield from (*_axis(ax.xaxis, [], True), *_axis(ax.yaxis, [], True))
        return
    yield _floats(getattr(ax, "get_w_lims", tuple)())  # 3-D points are scaled
    if cell := ax.get_subplotspec():
        yield cell.get_topmost_subplotspec().get_geometry()
    boxes = [*ax.tables, *ax.artists, *ax.child_axes, ax.get_legend()]
    for artist in _visible([*ax.texts, *boxes]):
        yield from _facts(artist)
    drawn = _visible([*ax.lines, *ax.images, *ax.collections, *ax.patches])
    points = [_floats(_points(x, ax)) for x in drawn + _visible(ax.texts)]
    yield [len(some) for some in points]
    yield [bool(patch.get_hatch()) for patch in (ax.patch, *ax.patches)]
    xs, ys = np.concatenate([[], *points]).reshape(-1, 2).T
    yield from _axis(ax.xaxis, xs, ax.get_autoscalex_on())
    yield from _axis(ax.yaxis, ys, ax.get_autoscaley_on())
    for artist in drawn:
        yield from _other_values(artist)


def _axis(axis: Any, values: Any, is_automatic: bool) -> Facts:
    """An axis with its values, and the limits and ticks that were chosen."""
    yield axis.get_scale(), bool(axis.get_inverted())
    chosen = [] if is_automatic else [*axis.get_view_interval()]
    for kind in axis.major, axis.minor:
        if isinstance(kind.locator, _CHOSEN_TICKS):
            chosen += [*kind.locator()]
            if not isinstance(kind.formatter, ticker.ScalarFormatter):
                yield from kind.formatter.format_ticks(kind.locator())
        yield [getattr(kind.formatter, x, "") for x in ("seq", "fmt", "xmax")]
    yield axis.get_transform().transform(np.append(values, chosen))


def _points(artist: Any, ax: Any) -> Any:
    """Where an artist stands, in the coordinates of the data."""
    if isinstance(artist, text.Annotation):
        x, y = artist.xy if artist.xycoords == "data" else (np.nan, np.nan)
        return ax.convert_xunits(x), ax.convert_yunits(y)
    if isinstance(artist, text.Text):
        in_data = artist.get_transform() is ax.transData
        return artist.get_unitless_position() if in_data else []
    if isinstance(artist, patches.FancyArrowPatch):  # its outline is in points
        return vars(artist)["_posA_posB"] or []
    if isinstance(artist, collections.QuadMesh):
        return artist.get_coordinates()
    if hasattr(artist, "get_extent"):
        return np.reshape(artist.get_extent(), (2, 2)).T
    offsets = getattr(artist, "get_offset_transform", IdentityTransform)()
    if not isinstance(offsets, IdentityTransform):  # markers, sized in points
        return artist.get_offsets()
    paths = getattr(artist, "get_paths", lambda: [artist.get_path()])()
    xy = [x.vertices[x.codes != Path.CLOSEPOLY].reshape(-1, 2) for x in paths]
    to_data = artist.get_transform() - ax.transData
    return to_data.transform(np.concatenate([np.zeros((0, 2)), *xy]))


def _other_values(artist: Any) -> Facts:
    """What an artist shows as colours, as sizes or as arrows."""
    if (array := getattr(artist, "get_array", lambda: None)()) is not None:
        yield array.shape
        yield _floats(artist.get_clim())
        shades = artist.norm(np.ma.clip(array, *artist.get_clim()))
        yield np.append(_floats(shades), [0, 1])
    if len(sizes := getattr(artist, "get_sizes", str)()) > 1:
        yield _floats(sizes)
    if hasattr(artist, "U"):
        yield _floats([artist.U, artist.V])


def _visible(artists: list[Any]) -> list[Any]:
    return [x for x in artists if x is not None and x.get_visible()]


def _floats(values: Any) -> np.ndarray:
    return np.ma.asarray(values, dtype=float).filled(np.nan).ravel()
