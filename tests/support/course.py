"""The course's pages, and the site built from them."""

import os
import subprocess
import sys
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import pytest

from readleft.guard.includes import Includes
from readleft.guard.page import read_page
from readleft.guard.runner import Runner
from readleft.guard.store import Store
from readleft.plugin import open_project

ROOT = Path(__file__).parents[2]
SUB_PATH = "read-left"
PROJECT, _paths = open_project(ROOT / "mkdocs.yml")
PAGES = {
    path.relative_to(ROOT / "docs").with_suffix("").as_posix(): read_page(
        path, PROJECT, Includes(PROJECT)
    )
    for path in _paths
}
STORE = Store(PROJECT)
LESSONS = [name for name, page in PAGES.items() if page.blocks]
CORE = [n for n in LESSONS if n in ("index", "setup") or n.startswith("core/")]


def marked(names):
    """Parameters that carry `frameworks` where the page imports one."""
    return [
        pytest.param(name, marks=pytest.mark.frameworks)
        if STORE.frameworks(PAGES[name])
        else name
        for name in names
    ]


def require_frameworks(name):
    for framework in STORE.frameworks(PAGES[name]):
        if not find_spec(framework):
            pytest.skip(f"{framework} is not installed; `make test` adds it")


def address(name):
    """A page's path within the site."""
    return f"{name}/".removesuffix("index/")


def documented(name):
    """The output that each of a page's blocks is documented to print."""
    return [
        "\n".join(block.output.body) if block.output else ""
        for block in PAGES[name].blocks
    ]


def assert_prints(result, figures):
    """Each figure stands in the output as whole words, however spaced."""
    outputs = [step.get("output", "") for step in result.steps]
    printed = " ".join(["", *" ".join(outputs).split(), ""])
    for figure in figures:
        assert f" {' '.join(figure.split())} " in printed


@pytest.fixture(scope="session")
def run_afresh(tmp_path_factory):
    """Run a page with no stored result, once however often it is asked."""
    runner, results = Runner(), {}
    project = replace(PROJECT, cache=tmp_path_factory.mktemp("cache"))

    def run(name):
        if name not in results:
            require_frameworks(name)
            runner.start(project, [PAGES[name]], fresh=True)
            results[name] = runner.result(PAGES[name])
        return results[name]

    yield run
    runner.close()


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The folder of the built course, as it is published under a sub-path."""
    folder = tmp_path_factory.mktemp("host") / SUB_PATH
    built = subprocess.run(
        [sys.executable, "-m", "mkdocs", "build", "--strict", "-d", folder],
        cwd=ROOT,
        env=os.environ | {"SITE_URL": f"https://example.org/{SUB_PATH}/"},
        capture_output=True,
        text=True,
    )
    assert built.returncode == 0, built.stderr
    return folder
