"""The parent of all page processes: it imports libraries once, then forks.

Each line of standard input is a batch of job folders. A folder's name goes to
standard output when its process has ended and `verdict` has been written.
"""

import gc
import json
import multiprocessing
import os
import signal
import sys
import time
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any

from readleft.guard.worker import run_job

_START: Any = multiprocessing.get_context(
    # macOS has fork, but its system libraries do not survive it.
    "fork" if sys.platform == "linux" else "spawn"
)
_MAX_STDERR = 50_000_000
# Signals are noted, not raised: an exception in a finaliser would be lost.
_stop_signals: list[int] = []


class Job:
    def __init__(self, folder: Path) -> None:
        job = json.loads((folder / "job.json").read_bytes())
        self.folder, self.limits = folder, job
        self.process = _START.Process(target=run_job, args=(folder, job))
        self.process.start()
        self.deadline = time.monotonic() + job["timeout"]

    def verdict(self) -> str | None:
        """None while it may run on; then why it was stopped, if it was."""
        code = self.process.exitcode
        limits = {"stdout": self.limits["max_output"], "stderr": _MAX_STDERR}
        for name, limit in limits.items():
            path = self.folder / name
            if path.exists() and path.stat().st_size > limit:
                return f"the page prints more than {limit:,} bytes to {name}"
        if code:
            how = f"signal {-code}" if code < 0 else f"status {code}"
            return f"the code ends its own process ({how})"
        if code is None and time.monotonic() > self.deadline:
            seconds = self.limits["timeout"]
            return f"the page runs past its time limit of {seconds:g} s"
        return None if code is None else ""

    def stop(self) -> None:
        self.process.terminate()  # makes it write its stack to `crash`
        self.process.join(0.5)
        self.process.kill()
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.join()


def run_batch(folders: list[str], at_once: int) -> None:
    running: list[Job] = []
    try:
        while (folders or running) and not _stop_signals:
            while folders and len(running) < at_once:
                running.append(Job(Path(folders.pop(0))))
            wait([job.process.sentinel for job in running], timeout=0.05)
            for job in running.copy():
                if (verdict := job.verdict()) is not None:
                    job.stop()
                    running.remove(job)
                    (job.folder / "verdict").write_text(verdict)
                    print(job.folder.name)
    finally:
        for job in running:
            job.stop()


def preload(libraries: list[str], warm: bool) -> None:
    for library in sorted(set(libraries) - sys.modules.keys()):
        with suppress(ImportError):  # the page that needs it will say so
            import_module(library)
            if library == "matplotlib" and warm:
                import_module("matplotlib.pyplot")
                import_module("readleft.guard.figures").warm_up()
    gc.freeze()  # or each child's collector would copy the parent's memory


def main() -> None:
    hangup = getattr(signal, "SIGHUP", signal.SIGTERM)  # a closed terminal
    for number in (signal.SIGINT, signal.SIGTERM, hangup):
        signal.signal(number, lambda number, _: _stop_signals.append(number))
    with suppress(BrokenPipeError):
        for line in sys.stdin:
            batch = json.loads(line)
            if _START.get_start_method() == "fork":
                gc.disable()
                # A warm-up is wasted on a single page.
                preload(batch["libraries"], len(batch["folders"]) != 1)
                gc.enable()
            run_batch(batch["folders"], batch["at_once"])


if __name__ == "__main__":
    main()
    os._exit(0)  # unloading the libraries would only take time
