"""A Matplotlib backend whose `show` hands the worker SVG pictures."""

import io
import re
from typing import Any

import matplotlib
from matplotlib._pylab_helpers import Gcf
from matplotlib.backend_bases import FigureManagerBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure, SubFigure

from readleft.guard.plotted import digest
from readleft.guard.worker import shown

_OPTIONS: Any = {"svg.fonttype": "none", "svg.hashsalt": "readleft"}
# Paper and ink swap together, so the picture is legible under either scheme.
_DARK = """@media (prefers-color-scheme: dark) {
text:not([style*="fill"]), g[id^="text"] { fill: #e2e4e9 }
[style*="fill: #ffffff"], rect[fill="#ffffff"] { fill: #1e2129 !important }
[style*="stroke: #000000"] { stroke: #9aa0a6 !important }
}</style>"""


class FigureManager(FigureManagerBase):
    def show(self) -> None:
        shown.extend(pictures(self.canvas.figure))
        Gcf.destroy(self)

    @classmethod
    def pyplot_show(cls, *, block: bool | None = None) -> None:
        for manager in sorted(Gcf.get_all_fig_managers(), key=lambda m: m.num):
            manager.show()


class FigureCanvas(FigureCanvasAgg):
    manager_class = FigureManager


def pictures(figure: Figure) -> list[dict[str, Any]]:
    """One picture for each subfigure, so that they can stack on a phone."""
    buffer = io.StringIO()
    unsigned = dict.fromkeys(["Creator", "Date", "Format", "Type"])
    canvas, dpi = figure.canvas, figure.dpi
    with matplotlib.rc_context(_OPTIONS):
        # `savefig` would draw twice, the first time only for the layout.
        FigureCanvasSVG(figure).print_svg(buffer, metadata=unsigned)
    figure.set_canvas(canvas)
    figure.set_dpi(dpi)
    svg = buffer.getvalue().replace("</style>", _DARK, 1)
    svg = svg[svg.index("<svg") :]
    divisible = figure.subfigs and not figure.texts and not figure.legends
    parts: list[Any] = figure.subfigs if divisible else [figure]
    return [_crop(svg, figure, part) for part in parts]


def _crop(svg: str, figure: Figure, part: Figure | SubFigure) -> dict[str, Any]:
    left, bottom, width, height = (
        x * 72 / figure.dpi for x in part.bbox.bounds
    )
    top = figure.get_figheight() * 72 - bottom - height
    frame = (
        f'width="{width:g}pt" height="{height:g}pt" '
        f'viewBox="{left:g} {top:g} {width:g} {height:g}"'
    )
    titles = [part.get_suptitle(), *(ax.get_title() for ax in part.axes)]
    return {
        "svg": re.sub(r'width=.*?viewBox="[^"]*"', frame, svg, count=1),
        "width": round(width * 4 / 3),  # points to CSS pixels
        "height": round(height * 4 / 3),
        "title": "; ".join(filter(None, titles)),
        "digest": digest(part),
    }


def warm_up() -> None:
    """Load fonts and writers once, before the pages fork."""
    from matplotlib import pyplot

    pyplot.subplots(layout="constrained")[1].imshow([[0, 1]])
    pyplot.show()
