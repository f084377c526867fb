"""Turn LaTeX into MathML, which browsers draw with no script or font."""

import re
from html import unescape

_MATHS = re.compile(
    r'(?s)<(span|div) class="arithmatex">\\[(\[](.*?)\\[)\]]</\1>'
)


def render(html: str) -> str:
    return _MATHS.sub(_mathml, html)


def _mathml(found: re.Match[str]) -> str:
    from latex2mathml.converter import convert

    display = "block" if found[1] == "div" else "inline"
    return convert(unescape(found[2]).strip(), display=display)
