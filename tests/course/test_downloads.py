"""What a reader takes away runs in an empty folder beside the CSV."""

import os
import shutil
import subprocess
import sys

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
WITHOUT_THE_PACKAGE = (
    "import runpy, sys; sys.modules['readleft'] = None; "
    "runpy.run_path(sys.argv[1], run_name='__main__')"
)
PASTED = [n for n in LESSONS if n in CORE or not STORE.frameworks(PAGES[n])]


def lines(text):
    return [line for line in tidy(text).split("\n") if line]


def download(site, name, suffix, folder):
    shutil.copy(site / "downloads" / CSV, folder)
    [file] = (site / address(name)).glob(f"lesson_*{suffix}")
    return shutil.copy(file, folder)


@pytest.mark.parametrize("name", marked(PASTED))
def test_the_script_prints_the_page_and_no_warning(name, site, tmp_path):
    require_frameworks(name)
    script = download(site, name, ".py", tmp_path)
    how = ["-c", WITHOUT_THE_PACKAGE] if name in CORE else []
    ran = subprocess.run(
        [sys.executable, "-W", "ignore:FigureCanvasAgg", *how, script],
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


def test_the_notebook_runs_in_jupyter(site, tmp_path):
    book = nbformat.read(download(site, "core/notebook", ".ipynb", tmp_path), 4)
    NotebookClient(book, resources={"metadata": {"path": tmp_path}}).execute()
    cells = [cell.outputs for cell in book.cells if cell.cell_type == "code"]
    printed = ["".join(x.get("text", "") for x in outputs) for outputs in cells]
    assert [tidy(text) for text in printed] == documented("core/notebook")
    assert any("image/png" in x.get("data", {}) for cell in cells for x in cell)
