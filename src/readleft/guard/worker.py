"""Run one page's steps in this process, which is used for nothing else.

A job is a folder. The runner writes `job.json` there. This process leaves
`stdout`, `stderr`, `crash` (the stack, if it is killed) and `events`: a line
of JSON for each step, and a last line for the whole page.
"""

import atexit
import faulthandler
import io
import json
import linecache
import math
import numbers
import os
import signal
import sys
import tempfile
import threading
import traceback
from contextlib import redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from readleft.guard.watch import Watch

shown: list[dict[str, Any]] = []  # pictures, left here by `figures`


class NoInput(io.TextIOBase):
    def read(self, size: int | None = -1) -> NoReturn:
        raise OSError("the code waits for input, and a build has none")

    readline = read
    buffer = property(lambda self: self)


class Uncaught:
    """Keep the first exception that Python would only print and pass over."""

    def __init__(self) -> None:
        self.block = 0  # the step of the block that started last
        self.first: tuple[int, dict[str, Any]] | None = None
        threading.excepthook = sys.unraisablehook = self._note

    def _note(self, raised: Any) -> None:
        if not self.first and raised.exc_type is not SystemExit:
            self.first = self.block, _describe(raised.exc_value)


def run_job(folder: Path, job: dict[str, Any]) -> None:
    _isolate(folder)
    watch = Watch(Path(job["root"]), Path(job["data"]), folder / "work")
    sys.path += job["import_paths"]
    sys.modules["__main__"] = main = ModuleType("__main__")
    process, uncaught = os.getpid(), Uncaught()
    with (folder / "events").open("w", buffering=1) as events:
        for index, (is_block, code) in enumerate(job["steps"]):
            step = _run_block if is_block else _evaluate
            if is_block:
                uncaught.block = index
            try:
                event = step(code, f"<step {index}>", vars(main))
            except BaseException as error:
                event = _describe(error)
            if os.getpid() != process:  # the code forked, and this is its child
                os._exit(0)
            event["end"] = (folder / "stdout").stat().st_size
            print(json.dumps(event), file=events)
            if is_block and "error" in event:
                break
        # End as a script does: wait for threads, then run exit handlers.
        threading._shutdown()  # type: ignore[attr-defined]
        atexit._run_exitfuncs()
        last = watch.summary() | {"uncaught": uncaught.first}
        print(json.dumps(last), file=events)


def _isolate(folder: Path) -> None:
    for name in ("work", "tmp"):
        (folder / name).mkdir()
    os.chdir(folder / "work")
    tempfile.tempdir = os.environ["TMPDIR"] = str(folder / "tmp")
    # Swapping descriptors catches C code and child processes as well.
    # Standard input is open for writing only, so that reading it fails.
    flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND
    for number, path in enumerate((os.devnull, "../stdout", "../stderr")):
        os.dup2(os.open(path, flags), number)
    sys.stdin, sys.argv = NoInput(), ["page.py"]
    signal.signal(signal.SIGINT, signal.default_int_handler)
    crash = os.open("../crash", flags)
    faulthandler.enable(crash, all_threads=False)
    if sys.platform != "win32":
        os.setsid()
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        faulthandler.register(signal.SIGTERM, crash, False, chain=True)
    del sys.modules["readleft"]  # a page that imports it must be seen to


def _run_block(code: str, name: str, names: dict[str, Any]) -> dict[str, Any]:
    linecache.cache[name] = (len(code), None, code.splitlines(True), name)
    shown.clear()
    exec(compile(code, name, "exec"), names)
    if not sys.stdout.closed:
        sys.stdout.flush()
    return {"pictures": shown.copy()}


def _evaluate(code: str, name: str, names: dict[str, Any]) -> dict[str, Any]:
    # Readers never run an expression, so the blocks must not depend on it.
    first, second = (_value(code, name, names) for _ in range(2))
    if first != second:
        raise ValueError(
            f"it gives {first} and then {second}, so it changes something; "
            "compute it in a block"
        )
    return {"value": first}


def _value(code: str, name: str, names: dict[str, Any]) -> str:
    with redirect_stdout(io.StringIO()):
        value = eval(compile(code, name, "eval"), names.copy())
    if hasattr(value, "item"):  # a NumPy or PyTorch scalar
        value = value.item()
    if isinstance(value, numbers.Integral):
        return str(int(value))
    if isinstance(value, str) or not math.isfinite(value):
        raise ValueError(f"the value is {value!r}, not a finite number")
    return repr(float(value))


def _describe(error: BaseException) -> dict[str, Any]:
    frames = traceback.extract_tb(error.__traceback__)
    stack = [(frame.filename, frame.lineno) for frame in frames]
    text = str(error)
    if isinstance(error, SyntaxError):
        stack.append((error.filename or "", error.lineno))
        text = error.msg
    elif isinstance(error, SystemExit):
        text = f"the code calls sys.exit({error.code!r})"
    message = f"{type(error).__name__}: {text[:2000]}".removesuffix(": ")
    return {"error": message, "stack": stack}
