"""Turn outputs and pictures into HTML, while the pages still run.

A slot follows each block, and gets its pictures once the results are there.
"""

import re
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

from readleft.guard.cache import digest
from readleft.guard.fences import NOT_RUN, Fence
from readleft.guard.page import Page, edited
from readleft.guard.result import Result, tidy

_SLOT = re.compile(r"(<details\b|</details>|<!--pictures:\d+-->)")
# Only some browsers tell an image about the theme, so the page darkens it.
_DARK = """<style>@media screen{[data-md-color-scheme=slate] .readleft-pictures
img{filter:invert(1) hue-rotate(180deg);mix-blend-mode:screen}}</style>"""


def prepare(page: Page) -> str:
    """The Markdown to render: outputs made inert, the guard's markup gone."""
    edits = list(page.markup)
    for index, block in enumerate(page.blocks):
        fence, html = block.output or block.fence, f"<!--pictures:{index}-->"
        start, end = page.span(fence.start, fence.stop)
        if not block.output:
            edits.append((end, end, "\n" + _html_fence(fence, html)))
            continue
        text = f"<samp>{escape(tidy(chr(10).join(fence.body)))}</samp>"
        pre = f'<pre class="readleft-output" tabindex="0">{text}</pre>'
        edits.append((start, end, _html_fence(fence, pre + html)))
    for fence in page.fences:
        if mark := NOT_RUN.search(fence.header):
            why = escape(mark["why"] or "the build has not checked this code")
            note = f"<strong>Not run:</strong> {why}"
            note = _html_fence(fence, f'<p class="readleft-not-run">{note}</p>')
            # `pyi` looks the same, without the class of the program's blocks.
            header = NOT_RUN.sub("", fence.header).replace("python", "pyi", 1)
            opening = f"{note}\n{fence.prefix}{fence.marker}{header}"
            edits.append((*page.span(fence.start, fence.line), opening))
    return edited(page.text, edits)


def _html_fence(at: Fence, html: str) -> str:
    """HTML in the place of a fence. Quoting hides it from every extension."""
    lines = ["```readleft-html", quote(html), "```"]
    return "\n".join(at.prefix + line for line in lines)


def pictures(page: Page, result: Result, index: int) -> list[dict[str, Any]]:
    """A block's pictures, with the author's text for them as `alt`."""
    block = page.blocks[index]
    events = (e for s, e in zip(page.steps, result.steps) if s is block)
    alts = (alt.text for alt in block.alts)
    drawn = next(events, {}).get("pictures", [])
    return [one | {"alt": next(alts, one["title"])} for one in drawn]


def add_pictures(
    html: Path, page: Page, result: Result, site: Path, to_site: str
) -> None:
    """Fill the slots. A picture inside `<details>` goes after it, in view."""
    parts, waiting, depth = [], "", 0
    text = html.read_bytes().decode().replace("</head>", f"{_DARK}</head>", 1)
    for part in _SLOT.split(text):
        depth += (part == "<details") - (part == "</details>")
        if slot := re.fullmatch(r"<!--pictures:(\d+)-->", part):
            drawn = pictures(page, result, int(slot[1]))
            images = "".join(_save(one, site, to_site) for one in drawn)
            box = f'<div class="readleft-pictures" data-block="{slot[1]}">'
            part, waiting = "", waiting + f"{box}{images}</div>" * bool(images)
        if depth <= 0:
            part, waiting = part + waiting, ""
        parts.append(part)
    html.write_bytes("".join(parts).encode())


def _save(picture: dict[str, Any], site: Path, to_site: str) -> str:
    name = f"assets/figures/{digest(svg := picture['svg'].encode())}.svg"
    (site / name).parent.mkdir(parents=True, exist_ok=True)
    (site / name).write_bytes(svg)
    size = f'width="{picture["width"]}" height="{picture["height"]}"'
    return f'<img src="{to_site}/{name}" alt="{escape(picture["alt"])}" {size}>'
