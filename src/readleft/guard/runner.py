"""Get each page's result: from the store, or from a process of its own."""

import json
import logging
import os
import subprocess
import sys
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from queue import Empty, SimpleQueue
from tempfile import TemporaryDirectory
from threading import Thread

from readleft.guard.page import Block, Page
from readleft.guard.project import Project
from readleft.guard.result import Result, read_result
from readleft.guard.store import (
    FRAMEWORKS,
    Store,
    imports,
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


class Runner:
    """`start` returns at once, so the caller can work while pages run."""

    def __init__(self) -> None:
        self.server: subprocess.Popen[str] | None = None
        self.scratch: TemporaryDirectory[str] | None = None
        self.environment = ""
        self.pending: dict[str, Page] = {}  # by job folder
        self.results: dict[str, Result] = {}  # by page name

    def start(
        self,
        project: Project,
        pages: list[Page],
        *,
        fresh: bool = False,
        stay_warm: bool = False,
    ) -> None:
        self.project, self.store = project, Store(project)
        died = self.server and self.server.poll() is not None
        outdated = self.environment not in ("", self.store.environment)
        if died or outdated or self.pending:
            self.close()
        self.environment = self.store.environment
        self.results = {}
        for page in pages:
            if known := self._without_running(page, fresh):
                self.results[page.name] = known
        waiting = [page for page in pages if page.name not in self.results]
        self.total, self.reported = len(waiting), time.monotonic()
        if waiting:
            log.info(f"Running {len(waiting)} of {len(pages)} pages")
        if waiting or stay_warm:
            self._submit(waiting, stay_warm)

    def result(self, page: Page) -> Result:
        while page.name not in self.results:
            with suppress(Empty):
                self._collect(self.ended.get(timeout=0.5))
            if self.pending and time.monotonic() > self.reported + 2:
                self.reported = time.monotonic()
                done = self.total - len(self.pending)
                oldest = next(iter(self.pending.values())).name
                log.info(f"Ran {done} of {self.total} pages; now at {oldest}")
        return self.results[page.name]

    def close(self) -> None:
        if self.server and self.server.stdin:
            with self.server, suppress(BrokenPipeError):
                self.server.terminate()  # ends a batch
                self.server.stdin.close()  # ends the wait for another
                self.reader.join()
        if self.scratch:
            self.scratch.cleanup()
        self.server, self.scratch, self.pending = None, None, {}

    def _without_running(self, page: Page, fresh: bool) -> Result | None:
        if not page.steps:
            return Result()
        kinds = [True, False] if self.store.is_pinned(page) else [False]
        for committed in [] if fresh else kinds:
            if result := self.store.load(page, committed=committed):
                return result
        pins = self.store.frameworks(page)
        if missing := [name for name in pins if not find_spec(name)]:
            return _not_installed(page, {name: pins[name] for name in missing})
        return None

    def _submit(self, pages: list[Page], stay_warm: bool) -> None:
        if self.scratch:
            self.scratch.cleanup()
        self.scratch = TemporaryDirectory(
            prefix="readleft-", ignore_cleanup_errors=True
        )
        self.jobs = Path(self.scratch.name).resolve()
        used: set[str] = set()
        # Framework pages take longest, so they go first.
        pages = sorted(pages, key=lambda page: not self.store.frameworks(page))
        for index, page in enumerate(pages):
            self.pending[str(index)] = page
            self._write_job(self.jobs / str(index), page)
            used |= page_imports(page)
        # A module that is not known here may import any of the libraries.
        unknown = used - _PRELOADED - {*sys.stdlib_module_names, *FRAMEWORKS}
        wanted = _PRELOADED if unknown or stay_warm else used & _PRELOADED
        batch = {
            "folders": [str(self.jobs / name) for name in self.pending],
            "libraries": sorted(wanted),
            "at_once": _cores(),
        }
        server = self.server or self.launch()
        print(json.dumps(batch), file=server.stdin, flush=True)

    def _write_job(self, folder: Path, page: Page) -> None:
        job = {
            "steps": program(page),
            "root": self.project.root,
            "data": self.project.data,
            "import_paths": page.folders + self.project.import_paths,
            "timeout": page.timeout,
            "max_output": self.project.max_output,
        }
        folder.mkdir()
        (folder / "job.json").write_text(json.dumps(job, default=str))

    def launch(self) -> subprocess.Popen[str]:
        """Start the server ahead of need; it imports nothing until then."""
        self.server = server = subprocess.Popen(
            [sys.executable, "-P", "-m", "readleft.guard.server"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _SAME_EVERYWHERE,
            text=True,
        )
        self.ended: SimpleQueue[str | None] = SimpleQueue()

        def relay() -> None:
            for line in server.stdout or []:
                self.ended.put(line.strip())
            self.ended.put(None)

        self.reader = Thread(target=relay, daemon=True)
        self.reader.start()
        return server

    def _collect(self, name: str | None) -> None:
        if name is None:
            lost = {
                "error": "the process that runs the pages died",
                "stack": [],
            }
            for page in self.pending.values():
                self.results[page.name] = Result([lost])
            self.close()
        elif name in self.pending:
            page = self.pending.pop(name)
            result = read_result(
                self.jobs / name, page, self.project.max_output
            )
            self.results[page.name] = result
            if not result.failed and not result.has_children:
                with suppress(OSError):  # a read-only cache only costs time
                    self.store.save(page, result, committed=False)


def _cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _not_installed(page: Page, pins: dict[str, str]) -> Result:
    names = " and ".join(pins).replace("torch", "PyTorch")
    wanted = " ".join(f"{n}=={pin}".rstrip("=") for n, pin in pins.items())
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    error = (
        f"the page has changed, and running it needs {names}, "
        f"which is not installed. Run: {python} -m pip install {wanted}"
    )
    at = next(
        (
            index
            for index, step in enumerate(page.steps)
            if isinstance(step, Block) and imports(step.code) & pins.keys()
        ),
        0,
    )
    return Result([{}] * at + [{"error": error, "stack": []}])
