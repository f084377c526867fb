"""The browser's `heatmaps`: the same shapes, painted without Matplotlib."""

import struct
import zlib
from base64 import b64encode
from collections.abc import Callable
from functools import lru_cache
from html import escape
from typing import Any

import numpy as np

from readleft.plots import _PALETTE, _lay_out

MAX_TABLE = 24  # cells a side; a larger grid has no table for screen readers
_ANCHORS = {"left": "start", "center": "middle", "right": "end"}
_CHANNELS = np.array([[*bytes.fromhex(colour[1:])] for colour in _PALETTE]).T

Picture = dict[str, Any]
show: Callable[[Picture], None] = print  # a session puts its own here


def heatmaps(
    panels: dict[str, np.ndarray],
    tokens: list[str] | None = None,
    path: str | None = None,
    axes: tuple[str, str] = ("query", "key"),
    **options: Any,
) -> None:
    """Like `readleft.plots.heatmaps`, but `path` is ignored."""
    for panel in _lay_out(panels, tokens, axes, **options):
        rows, keys = panel.values.shape
        title = panel.title.replace("\n", ": ")
        show(
            {
                "alt": f"{title}. {rows} queries by {keys} keys.",
                "svg": _svg(panel.sketch),
                "width": panel.sketch.width,
                "height": panel.sketch.height,
                "table": _table(panel) if max(rows, keys) <= MAX_TABLE else [],
            }
        )


def _table(panel: Any) -> list[list[str]]:
    return [[panel.axes[0], *panel.keys]] + [
        [query, *[f"{value:.3g}" for value in values]]
        for query, values in zip(panel.queries, panel.values.tolist())
    ]


def _svg(sketch: Any) -> str:
    parts = [
        '<svg xmlns="http://www.w3.org/2000/svg" '
        f'viewBox="0 0 {sketch.width} {sketch.height}" '
        'stroke-linejoin="round" stroke-linecap="round" stroke-width="4" '
        'font-family="system-ui, sans-serif" style="white-space: pre">'
        '<rect width="100%" height="100%" fill="#fff"/>'
    ]
    parts += [
        f'<path d="{_path(*corners)}z" fill="{_hex(x)}" stroke="{_hex(x)}"/>'
        for corners, x in sketch.areas
    ]
    parts += [
        f'<path d="{_path(*points)}" fill="none" stroke="{_hex(tone)}" '
        f'stroke-width="{thickness}"/>'
        for points, tone, thickness in sketch.lines
    ]
    parts += [
        f'<image x="{x}" y="{y}" width="{w}" height="{h}" href="{_png(tones)}" '
        'preserveAspectRatio="none" style="image-rendering: pixelated"/>'
        for x, y, w, h, tones in sketch.images
    ]
    parts += [
        f'<text transform="translate({x:.1f} {y:.1f}) rotate({-angle})" '
        f'y=".38em" font-size="{size:.1f}" font-weight="{400 + 300 * bold}" '
        f'fill="{_hex(tone)}" text-anchor="{_ANCHORS[align]}">'
        f"{_printable(text)}</text>"
        for x, y, text, size, tone, align, bold, angle in sketch.texts
    ]
    return "".join(parts) + "</svg>"


def _printable(text: str) -> str:
    """SVG has no way to hold a control character."""
    return escape(text if text.isprintable() else repr(text)[1:-1])


@lru_cache(maxsize=1024)  # each Run draws the same cells again
def _path(*points: tuple[float, float]) -> str:
    return "M" + " ".join([f"{x:.1f} {y:.1f}" for x, y in points])


def _rgb(tones: Any) -> np.ndarray:
    stops = range(len(_PALETTE))
    mixed = [np.interp(tones, stops, channel) for channel in _CHANNELS]
    return np.stack(mixed, axis=-1).round().astype(np.uint8)


@lru_cache(maxsize=1024)
def _hex(tone: float) -> str:
    return f"#{_rgb(tone).tobytes().hex()}"


def _png(tones: np.ndarray) -> str:
    """The address of an image with a pixel for each cell, clear if blocked."""
    opacity = np.where(np.isnan(tones), 0, 255).astype(np.uint8)
    pixels = np.dstack([_rgb(np.nan_to_num(tones)), opacity])
    chunks = [
        b"IHDR" + struct.pack(">2I5B", *tones.shape[::-1], 8, 6, 0, 0, 0),
        b"IDAT" + zlib.compress(b"".join(b"\0" + x.tobytes() for x in pixels)),
        b"IEND",
    ]
    png = b"\x89PNG\r\n\x1a\n" + b"".join(
        (len(x) - 4).to_bytes(4) + x + zlib.crc32(x).to_bytes(4) for x in chunks
    )
    return f"data:image/png;base64,{b64encode(png).decode()}"
