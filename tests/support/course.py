"""The course's pages, and the site built from them."""

import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from filelock import FileLock

from readleft.guard.reader import Reader
from readleft.guard.runner import Runner
from readleft.guard.store import Reuse, Store
from readleft.plugin import open_project

ROOT = Path(__file__).parents[2]
SUB_PATH = "read-left"
PROJECT, _paths = open_project(ROOT / "mkdocs.yml")
READER = Reader(PROJECT)
PAGES = {
    page.name.removeprefix("docs/").removesuffix(".md"): page
    for page in map(READER.read, _paths)
}
STORE = Store(PROJECT, Reuse.NONE)
LESSONS = [name for name, page in PAGES.items() if page.blocks]
PINNED = [name for name in LESSONS if STORE.frameworks(PAGES[name])]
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
def run_afresh(request):
    """A page's result from this test run, never from an earlier one."""
    runner, results = Runner(), {}

    def run(name):
        require_frameworks(name)
        if STORE.frameworks(PAGES[name]):
            if STORE.unmet_pins(PAGES[name]):
                pytest.skip("a framework is not at its pinned version")
            request.getfixturevalue("site")  # a plain build, which ran it
            return STORE.load(PAGES[name])
        if name not in results:
            runner.start(STORE, [PAGES[name]])
            results[name] = runner.result(PAGES[name])
        return results[name]

    yield run
    runner.close()


@pytest.fixture(scope="session")
def site(tmp_path_factory, worker_id):
    """The built course, under a sub-path. All the workers share one build."""
    base = tmp_path_factory.getbasetemp()
    host = (base if worker_id == "master" else base.parent) / "host"
    host.mkdir(exist_ok=True)
    folder, failure = host / SUB_PATH, host / "failure"
    with FileLock(host / "lock"):
        if not failure.exists():
            built = subprocess.run(
                [sys.executable, "-m", "mkdocs", "build", "-sd", folder],
                cwd=ROOT,
                env=os.environ
                | {"SITE_URL": f"https://example.org/{SUB_PATH}/"},
                capture_output=True,
            )
            failure.write_bytes(built.stderr if built.returncode else b"")
    assert not failure.read_bytes(), failure.read_bytes().decode()
    return folder
