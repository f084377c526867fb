"""What a reader takes away runs in an empty folder beside the CSV."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from support.course import (
    CORE,
    LESSONS,
    PAGES,
    STORE,
    address,
    documented,
    marked,
    require_frameworks,
)

from readleft.guard.result import tidy

pytestmark = pytest.mark.slow
CSV = "greenhouse_token_vectors.csv"
# Importing a name whose entry is None fails, as if it were not installed.
WITHOUT = (
    "import runpy, sys; sys.modules |= dict.fromkeys(sys.argv[2:]); "
    "runpy.run_path(sys.argv[1], run_name='__main__')"
)
OPTIONAL = {"readleft", "pandas", "matplotlib", "torch", "jax", "transformers"}
PASTED = [n for n in LESSONS if n in CORE or not STORE.frameworks(PAGES[n])]
PASTED.append("real/outside")  # one that needs both PyTorch and readleft


def lines(text):
    return [line for line in tidy(text).split("\n") if line]


def download(site, name, suffix, folder):
    shutil.copy(site / "downloads" / CSV, folder)
    [file] = (site / address(name)).glob(f"lesson_*{suffix}")
    return shutil.copy(file, folder)


@pytest.mark.parametrize("name", marked(PASTED))
def test_the_script_prints_the_page_with_what_it_asks_for(name, site, tmp_path):
    require_frameworks(name)
    script = download(site, name, ".py", tmp_path)
    head = re.match(r"(#.*\n)+", Path(script).read_text("utf-8"))[0]
    if CSV not in head:
        (tmp_path / CSV).unlink()
    absent = OPTIONAL - {*re.findall(r"\w+", head)}
    if "readleft" in head:
        assert name not in CORE
        absent -= {"pandas", "matplotlib"}  # installed with it
    how = ["-c", WITHOUT, script, *absent]
    ran = subprocess.run(
        [sys.executable, "-W", "ignore:FigureCanvasAgg", *how],
        cwd=tmp_path,
        env=os.environ | {"MPLBACKEND": "agg", "PYTHONIOENCODING": "utf-8"},
        capture_output=True,
        encoding="utf-8",
    )
    assert (ran.returncode, ran.stderr) == (0, "")
    assert lines(ran.stdout) == lines("\n".join(documented(name)))


@pytest.mark.parametrize("name", LESSONS)
def test_the_notebook_is_valid_and_holds_the_blocks(name, site, tmp_path):
    book = nbformat.read(download(site, name, ".ipynb", tmp_path), 4)
    nbformat.validate(book)
    code = [cell.source for cell in book.cells if cell.cell_type == "code"]
    assert code == [block.code for block in PAGES[name].blocks]
    prose = "".join(c.source for c in book.cells if c.cell_type == "markdown")
    for markup in ("<!--", "--8<--", "??? ", "#figure", ".md)", "```exercise"):
        assert markup not in prose
    assert not re.search(r"\{ (download|[.#])", prose)
    assert "To run this, you need" in book.cells[0].source


def test_the_set_up_notebook_names_the_versions_of_the_build(site, tmp_path):
    text = Path(download(site, "setup", ".ipynb", tmp_path)).read_text("utf-8")
    assert re.search(r"This build used Python 3\.\d+", text)


def test_the_notebook_runs_in_jupyter(site, tmp_path):
    book = nbformat.read(download(site, "core/notebook", ".ipynb", tmp_path), 4)
    NotebookClient(book, resources={"metadata": {"path": tmp_path}}).execute()
    cells = [cell.outputs for cell in book.cells if cell.cell_type == "code"]
    printed = ["".join(x.get("text", "") for x in outputs) for outputs in cells]
    assert [tidy(text) for text in printed] == documented("core/notebook")
    assert any("image/png" in x.get("data", {}) for cell in cells for x in cell)
