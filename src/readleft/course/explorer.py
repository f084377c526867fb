"""The explorer's HTML, with the values for the teaching data in it."""

import json
from pathlib import Path
from string import Template

MARK = "<!--explorer-->"


def html(data: Path, to_site: str, off: str) -> str:
    """The explorer. The note `off` takes the place of the file picker."""
    from readleft.browser.explorer import explore  # NumPy is slow to import

    values = explore(data / "greenhouse_token_vectors.csv")
    template = Path(__file__).with_name("explorer.html").read_text("utf-8")
    return Template(template).substitute(
        to_site=to_site,
        off=off,
        hidden_if_off="hidden" if off else "",
        values=json.dumps(values, separators=(",", ":")).replace(
            "<", "\\u003c"
        ),
    )
