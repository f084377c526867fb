"""Show an output whose fence says `output table` as a table.

The printed text stays in the page, out of sight, since Run works on that.
docs/assets/tables.js keeps the table in step with it.
"""

import re
from html import escape

from readleft.guard.fences import Fence
from readleft.guard.page import Page, Problem

SEPARATOR = r"(?:^|\s)\|(?=\s|$)"  # Python and JavaScript read this alike
_OUTPUT = re.compile(r'(?s)<pre class="readleft-output".*?</pre>')
# Where a long name may wrap.
_JOINT = re.compile(r"(?<=\w{5}_)|(?<=[a-z]{6})(?=[A-Z])")
_NUMBER = re.compile(r"[-+]?(\d[\d,]*\.?\d*(e[-+]?\d+)?%?|inf|nan)|")


def check(page: Page) -> list[Problem]:
    """Find marks that are mistyped, and rows that do not fit their table."""
    return [
        Problem(page.name, fence.line, fault)
        for fence in _outputs(page)
        if (fault := _fault(fence))
    ]


def add(html: str, page: Page, to_site: str) -> str:
    """The page with a table after each output that is marked as one."""
    tables = [
        _table(_rows(fence)) if _mark(fence) and not _fault(fence) else ""
        for fence in _outputs(page)
    ]
    if not any(tables):
        return html
    waiting = iter(tables)
    html = _OUTPUT.sub(lambda output: output[0] + next(waiting, ""), html)
    source = f"{to_site}/assets/tables.js"
    return f'{html}<script type="module" src="{source}"></script>'


def _outputs(page: Page) -> list[Fence]:
    return [block.output for block in page.blocks if block.output]


def _mark(fence: Fence) -> str:
    return " ".join(fence.header.split()[1:])


def _rows(fence: Fence) -> list[list[str]]:
    lines = filter(str.strip, fence.body)
    return [[x.strip() for x in re.split(SEPARATOR, line)] for line in lines]


def _fault(fence: Fence) -> str:
    if not (mark := _mark(fence)):
        return ""
    if mark != "table":
        return f"an output can be marked `table`, but not `{mark}`"
    head, *body = _rows(fence) or [[]]
    if len(head) < 2:
        return 'a table starts with its columns\' names, with " | " between'
    for row in body:
        if len(row) not in (1, len(head)):
            return (
                f"this table has {len(head)} columns, "
                f'but the row "{row[0]}" has {len(row)}'
            )
    return ""


def _table(rows: list[list[str]]) -> str:
    head, *body = rows
    columns = zip(head, *(row for row in body if len(row) > 1))
    kinds = [
        "number" if all(map(_NUMBER.fullmatch, cells)) else "text"
        for _, *cells in columns
    ]

    def cell(text: str, kind: str, scope: str) -> str:
        html = "<wbr>".join(map(escape, _JOINT.split(text)))
        if scope and text:
            return f'<th class="{kind}" scope="{scope}">{html}</th>'
        return f'<td class="{kind}">{html}</td>'

    def line(row: list[str], scopes: list[str]) -> str:
        if len(row) == 1:
            return f'<tr><td colspan="{len(head)}">{escape(row[0])}</td></tr>'
        return f"<tr>{''.join(map(cell, row, kinds, scopes))}</tr>"

    scopes = ["row"] + [""] * len(head)
    return (
        f'<div class="readleft-table" data-separator="{SEPARATOR}" '
        'tabindex="0"><table class="printed">'
        f"<thead>{line(head, ['col'] * len(head))}</thead>"
        f"<tbody>{''.join(line(row, scopes) for row in body)}</tbody>"
        "</table></div>"
    )
