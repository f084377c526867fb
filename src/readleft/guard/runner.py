"""Get each page's result: from a process of its own, or from the store."""

import json
import logging
import os
import shutil
import sys
from pathlib import Path
from subprocess import PIPE, Popen
from tempfile import mkdtemp
from typing import Any

from readleft.guard.page import Page
from readleft.guard.result import Result, failure, read_result
from readleft.guard.store import FRAMEWORKS, Store, imports

log = logging.getLogger("mkdocs.plugins.readleft")

_PRELOADED = {"matplotlib", "numpy", "pandas"}
_IMPORTED_FROM = "", "snippets", "src", "data"
_SAME_EVERYWHERE = {
    "COLUMNS": "80",
    "LINES": "24",
    "MPLBACKEND": "module://readleft.guard.figures",
    "PYTHONHASHSEED": "0",
    "PYTHONIOENCODING": "utf-8",
    "PYTHONOPTIMIZE": "",
    "PYTHONUNBUFFERED": "1",
    # The pages already share the cores between them.
    **{f"{name}_NUM_THREADS": "1" for name in ("MKL", "OMP", "OPENBLAS")},
}


class Runner:
    """`start` returns at once, so the caller can work while pages run."""

    def __init__(self, *, stay_warm: bool = False) -> None:
        self.stay_warm = stay_warm
        self.server: Any = None
        self.jobs = Path()  # a temporary folder, while there is a server
        self.store: Any = None
        self.pending: dict[str, Page] = {}  # by job folder

    def launch(self) -> None:
        """Start the server ahead of need; it imports nothing until then."""
        self.jobs = Path(mkdtemp(prefix="readleft-")).resolve()
        command = [sys.executable, "-P", "-m", "readleft.guard.server"]
        pipes: Any = {"stdin": PIPE, "stdout": PIPE, "text": True}
        self.server = Popen(command, env=os.environ | _SAME_EVERYWHERE, **pipes)

    def start(self, store: Store, pages: list[Page]) -> None:
        outdated = self.store and self.store.environment != store.environment
        died = self.server and self.server.poll() is not None
        if outdated or died or self.pending:
            self.close()
        self.store, pages = store, [page for page in pages if page.steps]
        known = {page.name: store.without_running(page) for page in pages}
        self.results = {name: found for name, found in known.items() if found}
        waiting = [page for page in pages if not known[page.name]]
        names = f": {', '.join(self.results)}" * (0 < len(self.results) < 10)
        running = f"Running {len(waiting)} of {len(pages)} pages with code"
        log.info(f"{running}; {len(self.results)} not run{names}")
        if waiting or self.stay_warm:
            # Framework pages take longest, so they go first.
            waiting.sort(key=lambda page: not store.frameworks(page))
            self.submit(waiting, imports_of=waiting)

    def result(self, page: Page) -> Result:
        while page.steps and page.name not in self.results:
            line = self.server.stdout.readline()
            name, _, verdict = line.strip().partition(" ")
            if not line:
                lost = failure("the process that runs the pages died")
                self.results |= {x.name: lost for x in self.pending.values()}
                self.close()
            elif ended := self.pending.pop(name, None):
                folder, limit = self.jobs / name, self.store.project.max_output
                result = read_result(folder, ended, verdict, limit)
                self.results[ended.name] = result
                self.store.save(ended, result)
                shutil.rmtree(folder, ignore_errors=True)
            elif name == "busy":
                oldest = next(iter(self.pending.values())).name
                log.info(f"{len(self.pending)} still to run; now at {oldest}")
        return self.results.get(page.name, Result([], {}))

    def close(self) -> None:
        if self.server:
            (self.jobs / "stop").touch()  # Windows has no signal to ask with
            self.server.communicate()
            shutil.rmtree(self.jobs, ignore_errors=True)
        self.server, self.pending = None, {}

    def submit(self, pages: list[Page], imports_of: list[Page]) -> None:
        if not self.server:
            self.launch()
        used = {name for page in imports_of for name in imports(*page.code)}
        # A module that is not known here may import any of the libraries.
        unknown = used - _PRELOADED - {*sys.stdlib_module_names, *FRAMEWORKS}
        wanted = _PRELOADED if unknown or self.stay_warm else used & _PRELOADED
        jobs, stop = list(map(self._job, pages)), self.jobs / "stop"
        batch = json.dumps([sorted(wanted), jobs, stop], default=str)
        print(batch, file=self.server.stdin, flush=True)

    def _job(self, page: Page) -> dict[str, object]:
        folder, project = Path(mkdtemp(dir=self.jobs)), self.store.project
        self.pending[folder.name] = page
        files = {line.path: 0 for block in page.blocks for line in block.source}
        beside = [file.parent for file in files if file != page.path]
        return {
            "folder": folder,
            "steps": page.program,
            "root": project.root,
            "data": {name: project.data / name for name in self.store.data},
            "import_paths": beside + [project.root / x for x in _IMPORTED_FROM],
            "timeout": page.timeout,
            "max_output": project.max_output,
        }
