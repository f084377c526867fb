"""A Matplotlib backend whose `show` hands the worker SVG pictures."""

import io
import re
from typing import Any

from matplotlib import pyplot, rc_context, ticker, transforms
from matplotlib.backend_bases import FigureManagerBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_mixed import MixedModeRenderer
from matplotlib.backends.backend_svg import RendererSVG

from readleft.guard.plotted import digest
from readleft.guard.worker import shown

_OPTIONS: Any = {"svg.fonttype": "none", "svg.hashsalt": "readleft"}
_UNSIGNED: Any = dict.fromkeys(["Creator", "Date", "Format", "Type"])
_FONTS = re.compile(r"'DejaVu Sans', [^;\"]*sans-serif")  # Matplotlib's default
_PART = re.compile(r'(?ms)^  <g id="part_\d+">$.*?^  </g>$')


class FigureManager(FigureManagerBase):
    def show(self) -> None:
        figure = self.canvas.figure
        dpi, figure.dpi = figure.dpi, 72  # SVG measures in points
        for index, one in enumerate(figure.subfigs):
            one.set_gid(f"part_{index}")
        svg = _FONTS.sub("system-ui, sans-serif", _draw(figure, dpi))
        # One picture for each subfigure, so that they can stack on a phone.
        divisible = figure.subfigs and not figure.texts and not figure.legends
        for part in figure.subfigs if divisible else [figure]:
            shown.append(_crop(svg[svg.index("<svg") :], figure, part))
        figure.dpi = dpi
        pyplot.close(figure)

    @classmethod
    def pyplot_show(cls, *, block: bool | None = None) -> None:
        for number in pyplot.get_fignums():
            pyplot.figure(number).show()


class FigureCanvas(FigureCanvasAgg):
    manager_class = FigureManager


def _draw(figure: Any, dpi: float) -> str:
    """Lay out and draw with one renderer, which then measures a text once."""
    heatmaps = [ax for ax in figure.axes if ax.images]
    for axis in (axis for ax in heatmaps for axis in (ax.xaxis, ax.yaxis)):
        if isinstance(axis.get_major_locator(), ticker.FixedLocator):
            axis.get_tightbbox = _measured_once(axis.get_tightbbox, axis.axes)
    for image in (image for ax in heatmaps for image in ax.images):
        if image.get_interpolation() == "auto" and max(image.get_size()) < 65:
            image.set_interpolation("none")  # the browser enlarges it, sharply
    for ax, label in ((one, x) for one in heatmaps for x in one.texts):
        # A short label inside a cell has no say in the margins.
        short = label.get_ha() == "center" and len(label.get_text()) < 7
        if short and label.get_transform() is ax.transData:
            x, y = label.get_unitless_position()
            label.set_in_layout(not ax.viewLim.contains(x, y))
    svg, (w, h) = io.StringIO(), figure.get_size_inches()
    with rc_context(_OPTIONS):
        vector = RendererSVG(w * 72, h * 72, svg, None, dpi, metadata=_UNSIGNED)
        renderer = MixedModeRenderer(figure, w, h, dpi, vector)
        figure.canvas.get_renderer = lambda: renderer
        figure.draw(renderer)
        vector.finalize()
    del figure.canvas.get_renderer
    return svg.getvalue()


def _measured_once(measure: Any, ax: Any) -> Any:
    """Fixed ticks stick out of their axes as far in each pass of the layout."""
    overhang: list[Any] = []

    def extent(*args: Any, **kwargs: Any) -> Any:
        if not overhang:
            both = ax.bbox.union([ax.bbox, measure(*args, **kwargs) or ax.bbox])
            overhang.append(both.get_points() - ax.bbox.get_points())
        return transforms.Bbox(ax.bbox.get_points() + overhang[0])

    return extent


def _crop(svg: str, figure: Any, part: Any) -> dict[str, Any]:
    left, _, width, height = part.bbox.bounds
    box = f"{left:g} {figure.bbox.y1 - part.bbox.y1:g} {width:g} {height:g}"
    frame = f'width="{width:g}pt" height="{height:g}pt" viewBox="{box}"'
    if part is not figure:  # drop the others, unless they define a shared shape
        own = f'id="{part.get_gid()}"'
        svg = _PART.sub(lambda x: x[0] * (own in x[0] or "<defs" in x[0]), svg)
    titles = [part.get_suptitle(), *(ax.get_title() for ax in part.axes)]
    return {
        "svg": re.sub(r'width=.*?viewBox="[^"]*"', frame, svg, count=1),
        "width": round(width * 4 / 3),  # points to CSS pixels
        "height": round(height * 4 / 3),
        "title": "; ".join(filter(None, titles)),
        "digest": digest(part),
    }
