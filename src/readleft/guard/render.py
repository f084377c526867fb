"""Turn outputs and pictures into HTML.

The whole site is rendered while the pages still run, with a slot after each
block. The pictures go into the written files once the results are there.
"""

import re
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from readleft.guard.cache import digest
from readleft.guard.fences import NOT_RUN, Fence
from readleft.guard.page import Block, Page, edited
from readleft.guard.result import Result, tidy

_SLOT = re.compile(r"<(?:details\b|/details>|!--pictures:(\d+)-->)")
# The fence that carries our HTML. Quoting hides it from every extension.
HTML_FENCE = {
    "name": "readleft-html",
    "class": "",
    "format": lambda source, *_, **__: unquote(source),
}


def prepare(page: Page) -> str:
    """The Markdown to render: outputs made inert, the guard's markup gone."""
    edits = list(page.markup)
    for index, block in enumerate(page.blocks):
        fence, html = block.output or block.fence, f"<!--pictures:{index}-->"
        start, end = page.span(fence.start, fence.stop)
        if not block.output:
            edits.append((end, end, "\n" + html_fence(fence, html)))
            continue
        text = f"<samp>{escape(tidy(chr(10).join(fence.body)))}</samp>"
        pre = f'<pre class="readleft-output" tabindex="0">{text}</pre>'
        edits.append((start, end, html_fence(fence, pre + html)))
    for fence in page.fences:
        if mark := NOT_RUN.search(fence.header):
            why = escape(mark[1] or "the build has not checked this code")
            note = f"<strong>Not run:</strong> {why}"
            note = html_fence(fence, f'<p class="readleft-not-run">{note}</p>')
            # `pyi` looks the same, without the class of the program's blocks.
            header = NOT_RUN.sub("", fence.header).replace("python", "pyi", 1)
            opening = f"{note}\n{fence.prefix}{fence.marker}{header}"
            edits.append((*page.span(fence.start, fence.line), opening))
    return edited(page.text, edits)


def html_fence(at: Fence, html: str) -> str:
    """Markdown that gives this HTML, as deeply nested as a fence."""
    lines = ["```readleft-html", quote(html), "```"]
    return "\n".join(at.prefix + line for line in lines)


def pictures_by_block(page: Page, result: Result) -> list[list[dict[str, Any]]]:
    """Each block's pictures, with the author's text for them as `alt`."""
    pictures: list[list[dict[str, Any]]] = [[] for _ in page.blocks]
    events = [
        e for s, e in zip(page.steps, result.steps) if isinstance(s, Block)
    ]
    for found, block, event in zip(pictures, page.blocks, events):
        texts = dict(enumerate(alt.text for alt in block.alts))
        for index, picture in enumerate(event.get("pictures", [])):
            found.append(picture | {"alt": texts.get(index, picture["title"])})
    return pictures


def add_pictures(
    html: Path, page: Page, result: Result, site: Path, to_site: str
) -> None:
    """Fill the slots. A picture inside `<details>` goes after it, in view."""
    pictures = pictures_by_block(page, result)
    waiting, depth = "", 0

    def fill(found: re.Match[str]) -> str:
        nonlocal waiting, depth
        text = "" if found[1] else found[0]
        if text:
            depth += 1 if text == "<details" else -1
        elif drawn := pictures[int(found[1])]:
            images = "".join(_save(one, site, to_site) for one in drawn)
            waiting += (
                f'<div class="readleft-pictures" data-block="{found[1]}">'
            )
            waiting += f"{images}</div>"
        if depth <= 0:
            text, waiting = text + waiting, ""
        return text

    if any(pictures):
        html.write_bytes(_SLOT.sub(fill, html.read_bytes().decode()).encode())


def _save(picture: dict[str, Any], site: Path, to_site: str) -> str:
    svg = picture["svg"].encode()
    name = f"assets/figures/{digest(svg)}.svg"
    (site / name).parent.mkdir(parents=True, exist_ok=True)
    (site / name).write_bytes(svg)
    return (
        f'<img src="{to_site}/{name}" alt="{escape(picture["alt"])}" '
        f'width="{picture["width"]}" height="{picture["height"]}">'
    )
