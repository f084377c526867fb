"""Have mkdocs-jupyter render a notebook, and fit its HTML to the site.

Its own styles and scripts weigh more than the rest of the page together and
name other hosts, so they go. The cells take the classes of ordinary blocks.
"""

import base64
import json
from importlib.metadata import version
from pathlib import Path
from typing import Any

from readleft.guard import cache


def render(path: Path, cache_folder: Path) -> str:
    key = [*map(cache.digest_file, (path, Path(__file__)))]
    key += [version("nbconvert"), version("mkdocs-jupyter")]
    entry = cache_folder / f"{path.stem}.json"
    if stored := cache.load(entry, key, cache_folder):
        return stored[0]
    html = _convert(path)
    cache.save(entry, key, html, {})
    return html


def _convert(path: Path) -> str:
    # These take a second to import, and most builds find the stored HTML.
    from bs4 import BeautifulSoup
    from mkdocs_jupyter.convert import nb2html

    soup: Any = BeautifulSoup(nb2html(str(path), execute=False), "html.parser")
    book = soup.select_one(".jupyter-wrapper")
    unwanted = ".zeroclipboard-container, .clipboard-copy-txt, .jp-Collapser"
    for element in book.select(f"{unwanted}, .jp-OutputPrompt, .anchor-link"):
        element.decompose()
    for element in book.select("div[tabindex], div[id]"):
        del element["tabindex"], element["id"]
    for block in book.select(".highlight-ipynb"):
        block["class"] = "language-python highlight"
        block.pre.wrap(soup.new_tag("pre")).pre.name = "code"
    for output in book.select(".jp-RenderedText pre"):
        output.attrs = {"class": "readleft-output", "tabindex": "0"}
    cells = json.loads(path.read_bytes())["cells"]
    outputs = [
        x for cell in cells for x in cell.get("outputs", []) if "data" in x
    ]
    for holder, output in zip(
        book.select(".jp-RenderedSVG"), outputs, strict=True
    ):
        svg = base64.b64encode(
            output["data"]["image/svg+xml"].encode()
        ).decode()
        attributes = output["metadata"]["image/svg+xml"] | {
            "src": f"data:image/svg+xml;base64,{svg}",
            "alt": output["data"]["text/plain"],
        }
        holder.find_parent(class_="jp-OutputArea-child").replace_with(
            soup.new_tag("img", attrs=attributes)
        )
    for area in book.select(".jp-OutputArea:has(> img)"):
        row = soup.new_tag("div", attrs={"class": "readleft-pictures"})
        row.extend(area.select(":scope > img"))
        area.append(row)
    return str(book)
