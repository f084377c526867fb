"""A small MkDocs project that uses the guard alone."""

import os
import subprocess
import sys
from contextlib import closing

import pytest

from readleft.guard.compare import compare, report
from readleft.guard.reader import Reader
from readleft.guard.runner import Runner
from readleft.guard.store import Reuse, Store
from readleft.plugin import open_project

PAGE = """# Sums

```python
--8<-- "snippets/index.py:sum"
```

```output
total 3
```

The first is 33.3%<!--= values[0] / total --> of the total.
"""
SNIPPET = """# A line outside the region.
# --8<-- [start:sum]
from helper import add

values = [int(cell) for cell in open("values.csv").read().split(",")]
total = add(values)
print("total", total)
# --8<-- [end:sum]
"""
FILES = {
    "mkdocs.yml": "site_name: Sums\nplugins: [readleft]\n",
    "docs/index.md": PAGE,
    "snippets/index.py": SNIPPET,
    "snippets/helper.py": "def add(values):\n    return sum(values) + 0\n",
    "data/values.csv": "1,2\n",
}


def lesson(code, output=None, prose=""):
    """A page with one inline block."""
    documented = "" if output is None else f"\n```output\n{output}\n```\n"
    return f"# Lesson\n\n```python\n{code}\n```\n{documented}\n{prose}\n"


class Sample:
    def __init__(self, root):
        self.root = root
        self.env = os.environ | {"PYTHONIOENCODING": "utf-8"}
        for name, text in FILES.items():
            self.write(name, text)

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_bytes(text.encode())

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def edit(self, name, old, new):
        assert old in self.read(name)
        self.write(name, self.read(name).replace(old, new))

    def start(self, *command):
        return subprocess.Popen(
            [sys.executable, "-P", *command],
            cwd=self.root,
            env=self.env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )

    def run(self, *command, ok):
        process = self.start(*command)
        said, _ = process.communicate(timeout=120)
        assert process.returncode == (0 if ok else 1), said
        return said

    def build(self, *options, ok=True):
        return self.run("-m", "mkdocs", "build", *options, ok=ok)

    def check(self, runner):
        """What a plain build would report, found without rendering a site."""
        project, paths = open_project(self.root / "mkdocs.yml")
        pages = list(map(Reader(project).read, paths))
        runner.start(Store(project, Reuse.NONE), pages)
        found = [
            x for p in pages for x in compare(p, runner.result(p), project)
        ]
        return report(found) if found else ""

    def accept(self, *options, ok=True):
        return self.run("-m", "readleft", "accept", *options, ok=ok)


@pytest.fixture(scope="session")
def runner():
    with closing(Runner()) as runner:
        yield runner


@pytest.fixture
def check(sample, runner):
    """Report on the sample, with this text as its page if one is given."""

    def check(text=None):
        if text is not None:
            sample.write("docs/index.md", text)
        return sample.check(runner)

    return check


@pytest.fixture
def sample(tmp_path):
    return Sample(tmp_path / "a project with spaces")
