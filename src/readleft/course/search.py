"""Cut the built pages into the sections that search can find.

Reading the finished files covers the pages that `--dirty` did not render.
The words are matched in the browser, by docs/assets/search/.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import unescape
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

INDEX = "search/search_index.json"
_ARTICLE = re.compile(r"(?s)<article\b.*</article>")
_BOOST = re.compile(r'data-search-boost="([\d.]+)"')
_MENU_TITLE = re.compile(r'data-search-page="([^"]*)"')
_HEADINGS = "h1", "h2", "h3", "dt"
# Controls, and what repeats other text.
_UNSEARCHED = (
    "script, math, .headerlink, details.setup, .readleft-bar, .readleft-table, "
    ".readleft-downloads, .readleft-exercise, .explorer"
)
# These headings say nothing by themselves, so their text counts as the page's.
_GENERIC = re.compile(r"What to remember|Exercises?|Where to go next")


@dataclass
class Section:
    location: str
    title: str
    page: str
    boost: float
    text: str = ""
    code: str = ""
    output: str = ""
    names: list[str] = field(default_factory=list)  # what else it is called


def write_index(site: Path, pages: dict[str, Path]) -> None:
    """Index these HTML files, which are given by their addresses."""
    sections: dict[str, Section] = {}
    links = []
    for address, path in pages.items():
        found, named = read(path.read_text("utf-8"), address)
        sections |= {section.location: section for section in found}
        links += named
    # The words of a link describe its target.
    for location, name in dict.fromkeys(links):
        if location in sections:
            sections[location].names.append(name)
    docs = [vars(section) for section in sections.values()]
    (site / INDEX).parent.mkdir(exist_ok=True)
    (site / INDEX).write_text(json.dumps({"docs": docs}), "utf-8")


def read(
    html: str, address: str
) -> tuple[list[Section], list[tuple[str, str]]]:
    """A page's sections, and the target and the words of each of its links."""
    boost, page = (
        float(_first(_BOOST, html)),
        unescape(_first(_MENU_TITLE, html)),
    )
    sections, links = [Section(address, page, page, boost)], []
    current, term = sections[0], ""
    for kind, text, target in _parts(_first(_ARTICLE, html)):
        if kind == "h1":
            current.title = text
        elif kind in _HEADINGS and _GENERIC.fullmatch(text):
            current = sections[0]
        elif kind in _HEADINGS:
            current = Section(f"{address}#{target}", text, page, boost)
            sections.append(current)
            term = text if kind == "dt" else ""
        elif kind == "a":  # a definition links to the lesson on its term
            links.append((urljoin(f"/{address}", target)[1:], term or text))
        elif kind == "name":
            current.names.append(text)
        elif kind == "code":
            current.code += text
        elif kind == "output":
            current.output += text
        else:
            current.text += text
    for section in sections:
        section.text = " ".join(section.text.split())
    # An excluded page is found by its name alone.
    return sections if boost else [Section(address, page, page, 1)], links


def _first(pattern: re.Pattern[str], html: str) -> str:
    return pattern.findall(html)[0]


def _parts(article: str) -> Iterator[tuple[str, str, str]]:
    """Each part's kind and text, with a heading's id or a link's target."""
    from bs4 import BeautifulSoup, Comment

    # Highlighting is most of a page's tags, and parsing them is slow.
    plain = re.sub(r"</?span\b[^>]*>", "", article)
    soup = BeautifulSoup(plain, "html.parser")
    for element in soup.select(_UNSEARCHED):
        element.extract()

    def walk(node: Any) -> Iterator[tuple[str, str, str]]:
        if isinstance(node, Comment):
            yield from _phrases(node)
        elif isinstance(node, str):
            yield "text", node, ""
        elif node.name in _HEADINGS and node.get("id"):
            yield node.name, " ".join(node.text.split()), node["id"]
        elif node.name == "pre":
            yield "code" if node.code else "output", f" {node.text} ", ""
        else:
            if node.name == "a" and node.get("href"):
                yield "a", " ".join(node.text.split()), node["href"]
            if node.name == "img":
                yield "text", f" {node.get('alt', '')} ", ""
            for child in node.children:
                yield from walk(child)

    return walk(soup)


def _phrases(comment: Any) -> Iterator[tuple[str, str, str]]:
    """`<!--search: a; b-->` names its section, or a link just before it."""
    if not comment.startswith("search:"):
        return
    before = comment.find_previous_sibling()
    target = before.get("href", "") if before else ""
    for phrase in comment.removeprefix("search:").split(";"):
        yield "a" if target else "name", " ".join(phrase.split()), target
