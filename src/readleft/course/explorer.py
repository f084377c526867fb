"""The explorer's HTML, with the values for the teaching data in it."""

import json
from pathlib import Path
from string import Template

from readleft.guard.project import Project

MARK = "<!--explorer-->"


def html(project: Project, to_site: str, off: str) -> str:
    """The explorer. The note `off` takes the place of the file picker."""
    values = _values(project)
    groups: dict[str, str] = {}
    for index, rule in enumerate(json.loads(values)["rules"]):
        groups[rule["kind"]] = groups.get(rule["kind"], "") + (
            f'<label><input type="radio" name="rule" value="{index}">'
            f"<span>{rule['name']}</span></label>"
        )
    picker = (
        '<label class="explorer-file"><input type="file" name="file" '
        'accept=".csv,.tsv,.txt"><span>Open your own CSV</span></label>'
    )
    template = Path(__file__).with_name("explorer.html").read_text("utf-8")
    return Template(template).substitute(
        groups,
        assets=f"{to_site}/assets/browser",
        picker="" if off else picker,
        note=off or "The file never leaves your browser.",
        values=values.replace("<", "\\u003c"),
    )


def _values(project: Project) -> str:
    # NumPy is slow to import, and only one page needs it.
    from readleft.browser.explorer import explore

    values = explore(project.data / "greenhouse_token_vectors.csv")
    return json.dumps(values, separators=(",", ":"))
