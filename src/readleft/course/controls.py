"""Put Run, Edit and Reset under each block of a rendered page."""

import re
from html import escape, unescape

from readleft.course.plan import Step

_BLOCK = re.compile(
    r'(?s)(<div class="[^"]*\blanguage-py[^"]*")'
    r"(.*?<code[^>]*>(.*?)</code></pre>)"
)


class NotShown(Exception):
    """A block is missing from the HTML, so Run would run another program."""

    def __init__(self, index: int) -> None:
        self.index = index


def add(html: str, blocks: list[str], steps: list[Step], off: str) -> str:
    """The page with its controls, or with the note `off` in their place."""
    waiting = list(enumerate(zip(blocks, steps)))

    def equip(found: re.Match[str]) -> str:
        shown = unescape(re.sub("<[^>]*>", "", found[3]))
        if not waiting or shown.split() != waiting[0][1][0].split():
            return found[0]  # an example in a docstring, say
        index, (_, step) = waiting.pop(0)
        marks = f' data-step="{index}"'
        if step.stand_in is None:
            under = bar("Run", step.note, off)
        else:
            marks += f' data-stand-in="{escape(step.stand_in)}"'
            under = _bar("", step.note)
        return found[1] + marks + found[2] + under

    equipped = _BLOCK.sub(equip, html)
    if waiting:
        raise NotShown(waiting[0][0])
    return equipped


def bar(action: str, note: str, off: str) -> str:
    """The controls under one piece of code."""
    if off:
        return _bar("", off)
    names = {"go": action, "edit": "Edit", "reset": "Reset"}
    hidden = {"undo": "Undo", "stop": "Stop"}  # until they have work to do
    buttons = "".join(
        f'<button type="button" data-do="{job}"{" hidden" * (job in hidden)}>'
        f"{name}</button>"
        for job, name in (names | hidden).items()
    )
    return _bar(buttons, note)


def _bar(buttons: str, note: str) -> str:
    return (
        f'<div class="readleft-bar">{buttons}'
        f'<span class="readleft-status" role="status">{note}</span></div>'
    )
