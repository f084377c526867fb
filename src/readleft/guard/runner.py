"""Get each page's result: from a process of its own, or from the store."""

import json
import logging
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from enum import IntEnum
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from readleft.guard.page import Page
from readleft.guard.project import Project
from readleft.guard.result import Result, failure, read_result
from readleft.guard.store import (
    FRAMEWORKS,
    Store,
    imports,
    installed,
    page_imports,
    program,
)

log = logging.getLogger("mkdocs.plugins.readleft")

_PRELOADED = {"matplotlib", "numpy", "pandas"}
_SAME_EVERYWHERE = {
    "COLUMNS": "80",
    "LINES": "24",
    "MPLBACKEND": "module://readleft.guard.figures",
    "PYTHONHASHSEED": "0",
    "PYTHONIOENCODING": "utf-8",
    "PYTHONOPTIMIZE": "",
    "PYTHONUNBUFFERED": "1",
    # The pages already share the cores between them.
    "MKL_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}


class Reuse(IntEnum):
    """Which pages take a stored result, if they have a current one."""

    NONE = 0
    MISSING_FRAMEWORKS = 1  # those whose pinned frameworks are not installed
    FRAMEWORKS = 2
    ALL = 3


class Runner:
    """`start` returns at once, so the caller can work while pages run."""

    def __init__(self, *, stay_warm: bool = False) -> None:
        self.stay_warm, self.environment = stay_warm, ""
        self.server: Any = None
        self.jobs: Any = None  # a temporary folder
        self.pending: dict[str, Page] = {}  # by job folder

    def start(self, project: Project, pages: list[Page], reuse: Reuse) -> None:
        self.project, self.store = project, Store(project)
        died = self.server and self.server.poll() is not None
        outdated = self.environment not in ("", self.store.environment)
        if died or outdated or self.pending:
            self.close()
        self.environment = self.store.environment
        self.results = {x.name: Result([], {}) for x in pages if not x.steps}
        pages = [page for page in pages if page.steps]
        for page in pages:
            if known := self._without_running(page, reuse):
                self.results[page.name] = known
        waiting = [page for page in pages if page.name not in self.results]
        said = f"Running {len(waiting)} of {len(pages)} pages with code; "
        skipped = [page.name for page in pages if page.name in self.results]
        named = f" ({', '.join(skipped)})" * (0 < len(skipped) <= 10)
        log.info(f"{said}{len(skipped)} not run{named}")
        if waiting or self.stay_warm:
            self._submit(waiting)

    def result(self, page: Page) -> Result:
        while page.name not in self.results:
            self._collect()
        return self.results[page.name]

    def launch(self) -> Any:
        """Start the server ahead of need; it imports nothing until then."""
        self.server = subprocess.Popen(
            [sys.executable, "-P", "-m", "readleft.guard.server"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _SAME_EVERYWHERE,
            text=True,
        )
        return self.server

    def close(self) -> None:
        if self.jobs:
            (self.jobs / "stop").touch()  # Windows has no signal to ask with
        if self.server:
            self.server.communicate()
        if self.jobs:
            shutil.rmtree(self.jobs, ignore_errors=True)
        self.server, self.jobs, self.pending = None, None, {}

    def _without_running(self, page: Page, reuse: Reuse) -> Result | None:
        if reuse == Reuse.ALL and (r := self.store.load(page, committed=False)):
            return r
        unmet = self.store.unmet_pins(page)
        least = Reuse.MISSING_FRAMEWORKS if unmet else Reuse.FRAMEWORKS
        may_stand_in = reuse >= least and self.store.is_pinned(page)
        if may_stand_in and (r := self.store.load(page, committed=True)):
            return r
        missing = {name: unmet[name] for name in unmet if not installed(name)}
        return _not_installed(page, missing) if missing else None

    def _submit(self, pages: list[Page]) -> None:
        if self.jobs:
            shutil.rmtree(self.jobs, ignore_errors=True)
        self.jobs = Path(mkdtemp(prefix="readleft-")).resolve()
        # Framework pages take longest, so they go first.
        pages = sorted(pages, key=lambda page: not self.store.frameworks(page))
        self.pending = {str(index): page for index, page in enumerate(pages)}
        used = {name for page in pages for name in page_imports(page)}
        # A module that is not known here may import any of the libraries.
        unknown = used - _PRELOADED - {*sys.stdlib_module_names, *FRAMEWORKS}
        wanted = _PRELOADED if unknown or self.stay_warm else used & _PRELOADED
        jobs = [self._job(name, page) for name, page in self.pending.items()]
        batch = json.dumps([[*wanted], jobs, self.jobs / "stop"], default=str)
        print(batch, file=(self.server or self.launch()).stdin, flush=True)

    def _job(self, folder: str, page: Page) -> dict[str, object]:
        files = {line.path: 0 for block in page.blocks for line in block.source}
        beside = [file.parent for file in files if file != page.path]
        return {
            "folder": self.jobs / folder,
            "steps": program(page),
            "root": self.project.root,
            "data": self.project.data,
            "data_files": list(self.store.data),
            "import_paths": beside + self.project.import_paths,
            "timeout": page.timeout,
            "max_output": self.project.max_output,
        }

    def _collect(self) -> None:
        line = self.server.stdout.readline()
        name, _, verdict = line.strip().partition(" ")
        if not line:
            lost = failure("the process that runs the pages died")
            self.results |= {page.name: lost for page in self.pending.values()}
            self.close()
        elif page := self.pending.pop(name, None):
            limit = self.project.max_output
            result = read_result(self.jobs / name, page, verdict, limit)
            self.results[page.name] = result
            with suppress(OSError):  # a read-only cache only costs time
                self.store.save(page, result, committed=False)
        elif name == "busy":
            oldest = next(iter(self.pending.values())).name
            log.info(f"{len(self.pending)} still to run; now at {oldest}")


def _not_installed(page: Page, pins: dict[str, str]) -> Result:
    names = " and ".join(pins).replace("torch", "PyTorch")
    wanted = " ".join(f"{n}=={pin}".rstrip("=") for n, pin in pins.items())
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    uses = [bool(imports(step.code) & pins.keys()) for step in page.steps]
    return failure(
        f"the page has no current result, and running it needs {names}, "
        f"which is not installed. Run: {python} -m pip install {wanted}",
        uses.index(max(uses)),
    )
