"""Generated sites with the same code, written for each tool."""

import json
import re
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import nbformat

CSV = Path(__file__).parents[1] / "data" / "greenhouse_token_vectors.csv"
HEATMAP = """fig, ax = plt.subplots(figsize=(4, 4), layout="constrained")
ax.imshow({0})
ax.set_xticks(range(6), tokens, rotation=45)
ax.set_yticks(range(6), tokens)
ax.set(title="{0} on page PAGE", xlabel="key", ylabel="query")
plt.show()"""
BLOCKS = [
    f"""import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

table = pd.read_csv("{CSV.name}")
print(table)""",
    """tokens = table["token"].tolist()
vectors = table.drop(columns="token").to_numpy() + PAGE / 100
print(vectors.shape)  # edit 0""",
    "scores = vectors @ vectors.T / 2\nprint(scores.round(2))",
    """def softmax(x):
    exps = np.exp(x - x.max(axis=-1, keepdims=True))
    return exps / exps.sum(axis=-1, keepdims=True)

weights = softmax(scores)
print(pd.DataFrame(weights, tokens, tokens).round(2))""",
    HEATMAP.format("weights"),
    "allowed = np.tri(6, dtype=bool)\nprint(allowed.astype(int))",
    """masked = softmax(np.where(allowed, scores, -np.inf))
print(masked.round(3))""",
    HEATMAP.format("masked"),
    "context = masked @ vectors\nprint(context[2].round(3))",
    "print(pd.Series(np.triu(weights, 1).sum(axis=1), tokens).round(3))",
]
CELL_LABELS = """grid = ax.images[0].get_array()
for (row, key), value in np.ndenumerate(grid):
    ax.text(key, row, f"{value:.2f}", ha="center", va="center")
plt.show()"""
# Other kinds of page, as substitutions in the blocks above.
KINDS = {
    "heatmaps": ("", ""),
    "labelled cells": (r"plt\.show\(\)", CELL_LABELS),
    "line plots": (
        r"imshow(.*\n.*\n).*set_yticks.*",
        r"plot\1ax.legend(tokens)",
    ),
}
PROSE = "Draft 0 of a sentence about the next block, with `code` in it."
# markdown-exec shows no figure; a block has to print it as HTML.
PRINT_SVG = """import io
buffer = io.StringIO()
plt.savefig(buffer, format="svg")
plt.close()
print(buffer.getvalue())"""
PLUGINS = {
    "floor": [],
    "readleft": ["readleft"],
    "markdown-exec": ["markdown-exec"],
    "mkdocs-jupyter": [{"mkdocs-jupyter": {"execute": True}}],
}


@dataclass
class Site:
    tool: str
    root: Path
    edits: int = 0

    def build_command(self, *, dirty: bool) -> list[str]:
        if self.tool == "myst-nb":
            return [sys.executable, "-m", "sphinx", "-q", "docs", "site"]
        # With --dirty, markdown-exec would miss the edit of a snippet.
        dirty &= self.tool != "markdown-exec"
        options = ["-q", "--dirty"] if dirty else ["-q"]
        return [sys.executable, "-m", "mkdocs", "build", *options]

    def forget(self) -> None:
        for name in ("site", ".cache", ".jupyter_cache", "jupyter_execute"):
            shutil.rmtree(self.root / name, ignore_errors=True)

    def edit(self, word: str) -> str:
        """Renumber `Draft` (prose) or `edit` (code) on one page."""
        self.edits += 1
        new = f"{word} {self.edits}"
        for path in self.root.glob("*/p1.*"):
            old = path.read_text()
            if (text := re.sub(rf"{word} \d+", new, old)) != old:
                path.write_text(text)
        return new


def generate(tool: str, pages: int, root: Path, kind: str) -> Site:
    for folder in ("docs", "snippets", "data"):
        (root / folder).mkdir(parents=True)
    # Each tool runs code in a different folder.
    for folder in ("", "data", "docs"):
        shutil.copy(CSV, root / folder)
    (root / "docs" / "index.md").write_text("# Home\n")
    for page in range(pages):
        blocks = [block.replace("PAGE", str(page)) for block in BLOCKS]
        blocks = [re.sub(*KINDS[kind], block) for block in blocks]
        write = (
            _notebook if tool in ("mkdocs-jupyter", "myst-nb") else _markdown
        )
        write(tool, root, f"p{page}", blocks)
    if tool == "myst-nb":
        options = 'extensions = ["myst_nb"]\nnb_execution_mode = "cache"\n'
        (root / "docs" / "conf.py").write_text(options)
        index = "# Home\n\n```{toctree}\n:glob:\np*\n```\n"
        (root / "docs" / "index.md").write_text(index)
    else:
        config = {
            "site_name": "Generated",
            "theme": {"name": "material", "font": False},
            "plugins": ["search", *PLUGINS[tool]],
            "watch": ["snippets"],
            "markdown_extensions": [
                "pymdownx.highlight",
                "pymdownx.snippets",
                "pymdownx.superfences",
            ],
        }
        (root / "mkdocs.yml").write_text(json.dumps(config))
    return Site(tool, root)


def _markdown(tool: str, root: Path, name: str, blocks: list[str]) -> None:
    page, snippet = [f"# Page {name}"], []
    for index, code in enumerate(blocks):
        options = ""
        if tool == "markdown-exec":
            shown = 'html="1"' if "plt.show()" in code else 'result="text"'
            options = f' exec="1" source="above" session="{name}" {shown}'
            code = code.replace("plt.show()", PRINT_SVG)
        snippet.append(
            f"# --8<-- [start:b{index}]\n{code}\n# --8<-- [end:b{index}]"
        )
        include = f'--8<-- "snippets/{name}.py:b{index}"'
        page += [PROSE, f"```python{options}\n{include}\n```"]
    (root / "snippets" / f"{name}.py").write_text("\n".join(snippet) + "\n")
    (root / "docs" / f"{name}.md").write_text("\n\n".join(page) + "\n")


def _notebook(tool: str, root: Path, name: str, blocks: list[str]) -> None:
    new = nbformat.v4
    cells = [new.new_markdown_cell(f"# Page {name}")]
    for code in blocks:
        cells += [new.new_markdown_cell(PROSE), new.new_code_cell(code)]
    kernel = {"name": "python3", "display_name": "Python", "language": "python"}
    book = new.new_notebook(cells=cells, metadata={"kernelspec": kernel})
    nbformat.write(book, root / "docs" / f"{name}.ipynb")
