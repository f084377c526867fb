"""A lesson as a Python script and as a Jupyter notebook."""

import ast
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from textwrap import dedent, indent
from typing import Any

from readleft.course import inserts, names
from readleft.guard.page import Block, Page, edited
from readleft.guard.project import Project
from readleft.guard.render import pictures
from readleft.guard.result import Result, tidy
from readleft.guard.sessions import TRACEBACK
from readleft.guard.store import imports

_CUT = "\0cut\0"
_TITLE = re.compile(r"(?m)^# (.*)")
_BOX = re.compile(r'(?m)^ *(?:!!!|\?\?\?\+?|===) *(?:[\w -]+)?(?:"(.*)")? *$')
_SITE_LINK = re.compile(r"\[([^\[\]]*)\]\((?!https?:)[^()]*\)(\{[^{}]*\})?")
_SITE_ONLY = re.compile(r"(?ms)<!--.*?-->|\{[ :]*[.#][^{}]*\}|^</?div[^\n]*>$")


def write(
    page: Page, result: Result, project: Project, folder: Path
) -> tuple[Path, Path]:
    # The prefix keeps a page named after a library from shadowing it.
    name = f"lesson_{page.path.stem.replace('-', '_')}"
    folder.mkdir(parents=True, exist_ok=True)
    py, ipynb = folder / f"{name}.py", folder / f"{name}.ipynb"
    py.write_bytes(script(page, project).encode())
    ipynb.write_bytes(notebook(page, result, project).encode())
    return py, ipynb


def links(page: Page, py: Path, ipynb: Path, data: Path, to_site: str) -> str:
    labels = {py.name: "script (.py)", ipynb.name: "notebook (.ipynb)"}
    for name in _data_files(page, data):
        labels[f"{to_site}/downloads/{name}"] = "data (.csv)"
    anchors = (f'<a href="{url}" download>{x}</a>' for url, x in labels.items())
    return (
        f'<p class="readleft-downloads">Take this page: {" ".join(anchors)}</p>'
    )


def needs(page: Page, project: Project) -> str:
    """What a reader must have to run the page, in plain Markdown."""
    imported = imports(*page.code) - sys.stdlib_module_names
    items = ["Python 3.11 or newer"]
    if libraries := sorted(imported - {"readleft"}):
        items.append(f"`pip install {' '.join(libraries)}`")
    if "readleft" in imported:
        items.append(
            "readleft, which is not on PyPI: `pip install .` in a clone of "
            "Read Left"
        )
    items += [
        f"`{name}`, from the foot of the lesson, in this folder"
        for name in _data_files(page, project.data)
    ]
    if any("from_pretrained(" in code for code in page.code):
        items.append("a connection, to download models from Hugging Face")
    return "To run this, you need:\n\n" + "\n".join(f"- {x}" for x in items)


def _data_files(page: Page, data: Path) -> list[str]:
    names = sorted(path.name for path in data.glob("*.csv"))
    return [name for name in names if any(name in code for code in page.code)]


def script(page: Page, project: Project) -> str:
    title = _TITLE.search(_SITE_ONLY.sub("", page.text))
    head = f"{title[1] if title else ''}\n\n{needs(page, project)}"
    comment = tidy(indent(head, "# ", lambda _: True))
    blocks = "\n\n\n".join(map(as_script, page.blocks))
    return f"{comment}\n\n{blocks}\n"


def as_script(block: Block) -> str:
    """A block's code. A session's prints its values, and leaves errors out."""
    lines = []
    for example in (x for x in block.examples if TRACEBACK not in x.documented):
        match names.parse(example.code):
            case [ast.Expr(value)] if example.documented:
                lines.append(f"sys.displayhook({ast.unparse(value)})")
            case _:
                lines.append(example.code)
    return "\n".join(["import sys", *lines]) if block.examples else block.code


def notebook(page: Page, result: Result, project: Project) -> str:
    """The page's prose and blocks as cells, with their outputs in place."""
    cells = [
        {"id": f"cell-{index}", "metadata": {}, **cell}
        for index, cell in enumerate(_cells(page, result, project))
    ]
    kernel = {
        "name": "python3",
        "display_name": "Python 3",
        "language": "python",
    }
    metadata = {"kernelspec": kernel, "language_info": {"name": "python"}}
    # Plain JSON: importing nbformat would double the time of a warm build.
    book = {"nbformat": 4, "nbformat_minor": 5, "metadata": metadata}
    return json.dumps(book | {"cells": cells}, indent=1) + "\n"


def _cells(
    page: Page, result: Result, project: Project
) -> Iterator[dict[str, Any]]:
    for index, prose in enumerate(_prose_between_blocks(page, project)):
        if prose:
            yield {"cell_type": "markdown", "source": prose}
        if index == len(page.blocks):
            break
        block, outputs = page.blocks[index], []
        if block.output:
            text = tidy("\n".join(block.output.body)) + "\n"
            outputs.append(
                {"output_type": "stream", "name": "stdout", "text": text}
            )
        outputs += map(_display, pictures(page, result, index))
        yield {
            "cell_type": "code",
            "source": as_script(block),
            "execution_count": index + 1,
            "outputs": outputs,
        }


def _display(picture: dict[str, Any]) -> dict[str, Any]:
    size = {name: picture[name] for name in ("width", "height")}
    return {
        "output_type": "display_data",
        "data": {"image/svg+xml": picture["svg"], "text/plain": picture["alt"]},
        "metadata": {"image/svg+xml": size},
    }


def _prose_between_blocks(page: Page, project: Project) -> list[str]:
    """The text before, between and after the blocks, as plain Markdown."""
    starts = {block.fence.start for block in page.blocks}
    edits = [*page.markup] + [
        (*page.span(f.start, f.stop), _CUT * (f.start in starts))
        for f in page.fences
        if f.start in starts or f.language in ("output", "exercise")
    ]
    text, _ = project.split_front_matter(edited(page.text, edits))
    text = re.sub(r"(?ms)^## Exercises?$.*?(?=^## |\Z)", "", text)
    text = inserts.fill(text, project.root / "docs")
    text = _TITLE.sub(lambda x: f"{x[0]}\n\n{needs(page, project)}", text, 1)
    text = _SITE_ONLY.sub("", _SITE_LINK.sub(r"\1", text))
    text = _BOX.sub(lambda box: f"**{box[1]}**" if box[1] else "", text)
    return [
        "\n\n".join(dedent(p) for p in re.split(r"\n\s*\n", part)).strip()
        for part in text.split(_CUT)
    ]
