"""The parent of all page processes: it imports libraries once, then forks.

Each line of standard input is a batch of jobs. When a job's process has ended,
a line of standard output gives its folder, and why it was stopped if it was.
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

# macOS has fork, but its system libraries do not survive it.
_FORKS = sys.platform == "linux"
_START: Any = multiprocessing.get_context("fork" if _FORKS else "spawn")
_MAX_STDERR = 50_000_000
# Signals are noted, not raised: an exception in a finaliser would be lost.
_stop_signals: list[int] = []


class Job:
    def __init__(self, job: dict[str, Any]) -> None:
        self.folder, self.limits = Path(job["folder"]), job
        self.folder.mkdir()
        self.process = _START.Process(target=run_job, args=(self.folder, job))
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


def run_batch(jobs: list[dict[str, Any]], stop_file: Path) -> None:
    running: list[Job] = []
    spoke = time.monotonic()
    try:
        while (jobs or running) and not (_stop_signals or stop_file.exists()):
            while jobs and len(running) < cores():
                running.append(Job(jobs.pop(0)))
            wait([job.process.sentinel for job in running], timeout=0.05)
            for job in running.copy():
                if (verdict := job.verdict()) is not None:
                    job.stop()
                    running.remove(job)
                    print(job.folder.name, verdict)
            if running and time.monotonic() > spoke + 3:
                spoke = time.monotonic()
                print("busy")
    finally:
        for job in running:
            job.stop()


def cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def preload(libraries: list[str], warm: bool) -> None:
    gc.disable()
    for library in sorted(set(libraries) - sys.modules.keys()):
        with suppress(ImportError):  # the page that needs it will say so
            import_module(library)
            if library == "matplotlib" and warm:
                import_module("readleft.guard.figures").warm_up()
    gc.freeze()  # or each child's collector would copy the parent's memory
    gc.enable()


def main() -> None:
    hangup = getattr(signal, "SIGHUP", signal.SIGTERM)  # a closed terminal
    for number in (signal.SIGINT, signal.SIGTERM, hangup):
        signal.signal(number, lambda number, _: _stop_signals.append(number))
    with suppress(BrokenPipeError):
        for line in sys.stdin:
            libraries, jobs, stop_file = json.loads(line)
            if _FORKS:
                preload(libraries, warm=len(jobs) != 1)  # one page gains none
            run_batch(jobs, Path(stop_file))
            if _stop_signals:
                break


if __name__ == "__main__":
    main()
    os._exit(0)  # unloading the libraries would only take time
