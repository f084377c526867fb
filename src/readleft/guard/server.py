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
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any

from readleft.guard.worker import run_job

# macOS has fork, but its system libraries do not survive it.
_FORKS = sys.platform == "linux"
_START: Any = multiprocessing.get_context("fork" if _FORKS else "spawn")
CORES = len(os.sched_getaffinity(0)) if _FORKS else os.cpu_count() or 1
# A first use loads fonts and modules, which every page would load again.
_FIRST_USE = {
    "matplotlib": "from matplotlib import pyplot as p; p.figure(layout="
    "'constrained'); p.imshow([[0]]); p.xticks([0], 'a'); p.title(0); p.show()",
    "pandas": "str(pandas.DataFrame([['a', 0.5]]))",
}
# Signals are noted, not raised: an exception in a finaliser would be lost.
_stop_signals: list[int] = []


def _verdict(process: Any, job: dict[str, Any]) -> str | None:
    """None while it may run on; then why it was stopped, if it was."""
    code = process.exitcode
    for name, limit in ("stdout", job["max_output"]), ("stderr", 50_000_000):
        path = Path(job["folder"], name)
        if path.exists() and path.stat().st_size > limit:
            return f"the page prints more than {limit:,} bytes to {name}"
    if code:
        how = f"signal {-code}" if code < 0 else f"status {code}"
        return f"the code ends its own process ({how})"
    if code is None and time.monotonic() > job["started"] + job["timeout"]:
        return f"the page runs past its time limit of {job['timeout']:g} s"
    return None if code is None else ""


def _stop(process: Any) -> None:
    process.terminate()  # makes it write its stack to `crash`
    process.join(0.5)
    process.kill()
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.join()


def _run_batch(jobs: list[dict[str, Any]], stop_file: Path) -> None:
    running: dict[Any, dict[str, Any]] = {}
    spoke = time.monotonic()
    try:
        while (jobs or running) and not (_stop_signals or stop_file.exists()):
            while jobs and len(running) < CORES:
                process = _START.Process(target=run_job, args=(jobs[0],))
                process.start()
                running[process] = jobs.pop(0) | {"started": time.monotonic()}
            wait([process.sentinel for process in running], timeout=0.05)
            for process, job in running.copy().items():
                if (verdict := _verdict(process, job)) is not None:
                    _stop(process)
                    print(Path(running.pop(process)["folder"]).name, verdict)
            if running and time.monotonic() > spoke + 3:
                spoke = time.monotonic()
                print("busy")
    finally:
        for process in running:
            _stop(process)


def _preload(libraries: list[str]) -> None:
    gc.disable()
    for name in (name for name in libraries if name not in sys.modules):
        with suppress(ImportError):  # the page that needs it will say so
            exec(f"import {name}; {_FIRST_USE.get(name, '')}", {})
    gc.freeze()  # or each child's collector would copy the parent's memory
    gc.set_threshold(50_000)  # a page is too short to gain from collections
    gc.enable()


if __name__ == "__main__":
    hangup = getattr(signal, "SIGHUP", signal.SIGTERM)  # a closed terminal
    for number in (signal.SIGINT, signal.SIGTERM, hangup):
        signal.signal(number, lambda number, _: _stop_signals.append(number))
    with suppress(BrokenPipeError):
        while not _stop_signals and (line := sys.stdin.readline()):
            libraries, jobs, stop_file = json.loads(line)
            _preload(libraries if _FORKS else [])
            _run_batch(jobs, Path(stop_file))
    os._exit(0)  # unloading the libraries would only take time
