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
from readleft.guard.fences import Fence
from readleft.guard.page import Block, Page
from readleft.guard.result import Result, tidy

_SLOT = re.compile(r"<(?:details\b|/details>|!--pictures:(\d+)-->)")


def prepare(page: Page) -> str:
    """The Markdown to render: outputs made inert, the guard's markup gone."""
    edits = page.unshown.copy()
    for index, block in enumerate(page.blocks):
        if fence := block.output:
            start, end = page.span(fence.start, fence.stop)
            text = tidy("\n".join(fence.body))
        else:
            fence = block.fence
            start = end = page.span(fence.start, fence.stop)[1]
            text = ""
        gap = "\n" * (start == end)
        edits.append((start, end, gap + _output_fence(fence, index, text)))
    return page.edited(edits)


def _output_fence(at: Fence, index: int, text: str) -> str:
    # Quoting hides the text from every Markdown extension, includes too.
    lines = ["```output", f"{index} {quote(text)}", "```"]
    return "\n".join(at.prefix + line for line in lines)


def format_output(source: str, *_: object, **__: object) -> str:
    """The superfences formatter for what `prepare` wrote."""
    found = re.fullmatch(r"(\d+) ?(\S*)", source)
    slot = f"<!--pictures:{found[1]}-->" if found else ""
    text = escape(unquote(found[2]) if found else source)
    if not text:
        return slot
    pre = f'<pre class="readleft-output" tabindex="0"><samp>{text}</samp></pre>'
    return pre + slot


def pictures_by_block(page: Page, result: Result) -> list[list[dict[str, Any]]]:
    """Each block's pictures, with the author's text for them as `alt`."""
    drawn = {
        id(step): event.get("pictures", [])
        for step, event in zip(page.steps, result.steps)
    }
    return [
        _described(block, drawn.get(id(block), [])) for block in page.blocks
    ]


def _described(block: Block, pictures: list[dict[str, Any]]) -> list[dict]:
    alts = dict(enumerate(text for _, text in block.alts))
    return [
        picture | {"alt": alts.get(index, picture["title"])}
        for index, picture in enumerate(pictures)
    ]


def add_pictures(
    html: Path, page: Page, result: Result, site: Path, to_site: str
) -> None:
    """Fill the slots. A picture inside `<details>` goes after it, in view."""
    pictures = pictures_by_block(page, result)
    waiting: list[str] = []
    depth = 0

    def fill(found: re.Match[str]) -> str:
        nonlocal depth
        if found[1] is None:
            depth += 1 if found[0] == "<details" else -1
        elif images := [
            _save(p, site, to_site) for p in pictures[int(found[1])]
        ]:
            waiting.append(
                f'<div class="readleft-pictures" data-block="{found[1]}">'
                f"{''.join(images)}</div>"
            )
        text = "" if found[1] else found[0]
        if depth <= 0:
            text += "".join(waiting)
            waiting.clear()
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


def problem_box(text: str) -> str:
    return (
        '<div class="admonition failure" role="alert">'
        '<p class="admonition-title">This site would fail its build</p>'
        f'<pre style="white-space: pre-wrap"><samp>{escape(text)}</samp></pre>'
        "</div>"
    )
