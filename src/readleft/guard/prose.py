"""Find what a page's prose states, by asking the Markdown parser.

Whatever might matter is tagged in a copy of the page, and the copy is rendered.
Where a tag ends up in the HTML says what the reader sees there.
"""

import re
from html.parser import HTMLParser
from typing import Any

from markdown import Markdown

from readleft.guard.fences import Fence
from readleft.guard.numbers import NUMBER, needs_source, number_ending
from readleft.guard.page import Alt, Edit, Number, edited

_TAG = re.compile("\ue000(\\d+)\ue001")
_MARKER = re.compile(
    r"""(?sx) <!--\s*(?:given\s* | =(?P<code>(?:(?!<!--|\n\s*\n).)*?))-->
    | (?P<broken> <(?:!|--|[–—]) (?P<equals>-*\s*=)? )"""
)
_ALT = re.compile(r"!\[((?:[^\[\]]|\[[^\[\]]*\])*)\]\((#figure(?:-\w*)?)\)")
_VERBATIM = {"code", "pre", "script", "style", "math", "svg"}
_UNSOURCED = """For a result, write {0}<!--= expression -->.
For a threshold or version, write {0}<!--given-->."""
_BROKEN = """Write 1,234.5<!--= expression -->, or a word up to ninety-nine.
Leave a space between a number and any other comment."""


class Prose:
    """What a text states. Its fences, at these spans, have been blanked."""

    def __init__(
        self, text: str, fences: dict[Fence, tuple[int, int]], md: Markdown
    ) -> None:
        self.text = text
        self.numbers: list[Number] = []
        self.alts: list[Alt] = []
        self.faults: list[tuple[int, str, str]] = []  # line, message, detail
        self.markup: list[Edit] = []  # takes out what is not for readers
        markers, alts = list(_MARKER.finditer(text)), list(_ALT.finditer(text))
        decimals = list(filter(needs_source, NUMBER.finditer(text)))
        tags = [(*span, f"{x.prefix}{{}}") for x, span in fences.items()]
        tags += [(*x.span(), "<!--{}-->") for x in markers if not x["broken"]]
        inserted = [*alts, *decimals, *(x for x in markers if x["broken"])]
        tags += [(x.start(), x.start(), "{}") for x in inserted]
        tags = [(a, b, form.format(f"\ue000{a}\ue001")) for a, b, form in tags]
        seen = _Seen(md.reset().convert(edited(text, tags)))

        self.fences = [x for x in fences if fences[x][0] in seen.at_all]
        marked = {
            self._marker(x) for x in markers if x.start() in seen.as_prose
        }
        for found in decimals:
            if found.start() in seen.as_prose and found.end() not in marked:
                detail = _UNSOURCED.format(found[0])
                self._fault(found.start(), f"{found[0]} has no source", detail)
        for alt in (x for x in alts if x.start() in seen.as_prose):
            words = " ".join(_MARKER.sub("", alt[1]).split())
            line = self._line(alt.end())
            self.alts.append(Alt(line, words, alt[2], alt.start(2)))
            self.markup.append((*alt.span(), ""))

    def _marker(self, marker: re.Match[str]) -> int | None:
        """Note what a marker says, and return where its number ends."""
        at = marker.start()
        before = self.text[:at].rstrip().rstrip("*_`")
        written = number_ending(before[-80:])
        start = len(before) - len(written)
        code = re.sub(r"\s*\n\s*", " ", marker["code"] or "").strip()
        touches = written and not self.text[at - 1].isspace()
        if marker["broken"] and not marker["equals"] and not touches:
            return None  # an ordinary comment
        if written and code:
            self.numbers.append(Number(written, start, self._line(start), code))
        elif marker["broken"] or marker["code"] is not None:
            self._fault(at, "this marker is broken", _BROKEN)
        if not marker["broken"]:
            self.markup.append((*marker.span(), ""))
        return len(before)

    def _fault(self, offset: int, message: str, detail: str) -> None:
        self.faults.append((self._line(offset), message, detail))

    def _line(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1


class _Seen(HTMLParser):
    """The tags that a reader sees at all, and those outside code and maths."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.at_all: set[int] = set()
        self.as_prose: set[int] = set()
        self.verbatim: list[str] = []  # the open elements, from code inwards
        # Between the dollar signs of $9.99-$12 is a price, and no formula.
        self.feed(re.sub(r'arithmatex(?=">[^<]*</span>[\d\ue000])', "", html))
        self.close()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, Any]]) -> None:
        is_maths = ("class", "arithmatex") in attrs
        if is_maths or tag in _VERBATIM or tag in self.verbatim:
            self.verbatim.append(tag)
        for name, value in attrs:
            # An abbreviation's definition has no room for a marker.
            if name in ("alt", "title", "aria-label") and tag != "abbr":
                self.handle_data(value or "")

    def handle_endtag(self, tag: str) -> None:
        if self.verbatim[-1:] == [tag]:
            self.verbatim.pop()

    def handle_data(self, data: str) -> None:
        tags = set(map(int, _TAG.findall(data)))
        self.at_all |= tags
        self.as_prose |= set() if self.verbatim else tags
        if not {"code", "pre"} & {*self.verbatim}:  # a marker in a formula
            self.as_prose.update(map(int, re.findall("<!--\ue000(\\d+)", data)))

    def handle_comment(self, data: str) -> None:
        self.as_prose.update(map(int, re.findall("^\ue000(\\d+).$", data)))
