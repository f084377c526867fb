"""The explorer's HTML, with the values for the teaching data in it."""

import json
from html import escape
from pathlib import Path
from string import Template

from readleft.guard.project import Project

MARK = "<!--explorer-->"
# The label and the note of each rule in browser/explorer.py.
MASKS = {
    "none": ("None", "Every token reads every token."),
    "causal": ("Causal", "Each token reads itself and earlier ones."),
    "window": ("Window", "Each token reads itself and the two before it."),
    "sinks": (
        "Window + sink",
        "The same window, and every token also reads the first: an attention "
        "sink.",
    ),
    "prefix": (
        "Prefix",
        "The first half is a prompt, read in both directions on purpose. The "
        "rest is causal.",
    ),
    "blocks": (
        "Block-causal",
        "Tokens come in blocks of two. Each reads its whole block on purpose, "
        "and earlier blocks.",
    ),
    "packed": (
        "Packed",
        "Each half is a document of its own. Neither reads the other.",
    ),
}
MISTAKES = {
    "upper": (
        "Upper triangle",
        "triu in place of tril keeps the future and hides the past.",
    ),
    "late": (
        "After softmax",
        "A perfect triangle, but softmax has already counted the future. See "
        "the row's sum, and the edit.",
    ),
    "no-diagonal": (
        "No diagonal",
        "No token reads itself, so the first has nothing to read.",
    ),
    "inverted": (
        "Inverted",
        "True is taken for blocked, so tokens read only the future.",
    ),
    "empty-row": (
        "Empty row",
        "The first token is a padding token, which leaves its row no open key.",
    ),
    "padding-only": (
        "Padding only",
        "The last third is hidden as padding. Nothing hides the future.",
    ),
}
_PICKER = (
    '<label class="explorer-file"><input type="file" name="file" '
    'accept=".csv,.tsv,.txt" aria-describedby="explorer-wants">'
    "<span>Open your own CSV</span></label>"
    '<span id="explorer-wants">It needs a header such as '
    "<code>token,x,y</code>, then a row for each token with its numbers "
    '(<a href="{to_site}/tools/own-data/#the-file">the format</a>). '
    "It never leaves your browser.</span>"
)


def html(project: Project, to_site: str, off: str) -> str:
    """The explorer. The note `off` takes the place of the file picker."""
    template = Path(__file__).with_name("explorer.html").read_text("utf-8")
    return Template(template).substitute(
        masks=_chips(MASKS),
        mistakes=_chips(MISTAKES),
        assets=f"{to_site}/assets/browser",
        picker=f"<span>{off}</span>"
        if off
        else _PICKER.format(to_site=to_site),
        values=_values(project).replace("<", "\\u003c"),
    )


def _chips(rules: dict[str, tuple[str, str]]) -> str:
    return "".join(
        f'<label><input type="radio" name="rule" value="{name}" '
        f'data-note="{escape(note)}"><span>{label}</span></label>'
        for name, (label, note) in rules.items()
    )


def _values(project: Project) -> str:
    # NumPy is slow to import, and only one page needs it.
    from readleft.browser.explorer import explore

    values = explore(project.data / "greenhouse_token_vectors.csv")
    return json.dumps(values, separators=(",", ":"))
