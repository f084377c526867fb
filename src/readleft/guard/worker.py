"""Run one page's steps in this process, which is used for nothing else.

A job is a folder. This process leaves there `stdout`, `stderr`, `crash` (the
stack, if it is killed) and `events`: a line of JSON for each step, and a last
line for the whole page. The blocks run as one file, as if they were pasted.
"""

import ast
import atexit
import codeop
import faulthandler
import io
import json
import math
import os
import shutil
import signal
import sys
import tempfile
import threading
import traceback
from contextlib import redirect_stdout
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from readleft.guard.sessions import NEXT_EXAMPLE, TRACEBACK
from readleft.guard.watch import watch_inputs

shown: list[dict[str, Any]] = []  # pictures, left here by `figures`
_compile: Any = codeop.Compile()  # carries `from __future__` to later blocks


class _NoInput(io.TextIOBase):
    def read(self, size: int | None = -1) -> NoReturn:
        raise OSError("the code waits for input, and a build has none")

    readline = read
    buffer = property(lambda self: self)


def run_job(job: dict[str, Any]) -> None:
    folder = Path(job["folder"])
    _isolate(folder, job)
    inputs = watch_inputs(Path(job["root"]), folder)
    sys.modules["__main__"] = main = ModuleType("__main__")
    main.__spec__ = ModuleSpec("__main__", None)  # or spawning would rerun it
    main.__file__ = sys.argv[0] = str(folder / "readleft_page.py")
    blocks = [code for code, examples in job["steps"] if examples is not None]
    Path(main.__file__).write_bytes("\n".join(blocks).encode())
    process, block, above = os.getpid(), 0, ""
    uncaught = []  # exceptions that Python would only print and pass over

    def note(raised: Any) -> None:
        if raised.exc_type is not SystemExit:
            uncaught.append((block, _describe(raised.exc_value)))

    threading.excepthook = sys.unraisablehook = note
    with (folder / "events").open("w", buffering=1) as events:
        for index, (code, examples) in enumerate(job["steps"]):
            try:
                if examples is None:
                    event = _evaluate(code, vars(main))
                else:
                    block = index
                    event = _run_block(code, examples, above, vars(main))
                    above += "\n" * (code.count("\n") + 1)
            except BaseException as error:
                event = _describe(error)
            if os.getpid() != process:  # the code forked, and this is its child
                os._exit(0)
            event["end"] = (folder / "stdout").stat().st_size
            print(json.dumps(event), file=events)
            if examples is not None and "error" in event:
                break
        # End as a script does: wait for threads, then run exit handlers.
        threading._shutdown()  # type: ignore[attr-defined]
        atexit._run_exitfuncs()
        last = {"inputs": inputs.copy(), "uncaught": uncaught[:1]}
        print(json.dumps(last), file=events)
    os._exit(0)  # unloading the libraries would only take time


def _isolate(folder: Path, job: dict[str, Any]) -> None:
    for name in ("work", "tmp"):
        (folder / name).mkdir()
    os.chdir(folder / "work")
    for name, original in job["data"].items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(original, name)
    tempfile.tempdir = os.environ["TMPDIR"] = str(folder / "tmp")
    # Swapping descriptors catches C code and child processes as well.
    # Standard input is open for writing only, so that reading it fails.
    flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND | getattr(os, "O_BINARY", 0)
    for number, path in enumerate((os.devnull, "../stdout", "../stderr")):
        os.dup2(os.open(path, flags), number)
    sys.stdin, sys.argv[1:] = _NoInput(), []
    sys.path += job["import_paths"]
    signal.signal(signal.SIGINT, signal.default_int_handler)
    crash = os.open("../crash", flags)
    faulthandler.enable(crash, all_threads=False)
    if sys.platform != "win32":
        os.setsid()
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        faulthandler.register(signal.SIGTERM, crash, False, chain=True)


def _run_block(code: str, examples: list, above: str, names: dict) -> dict:
    """Run a block. `above` has a blank line for each line before it."""
    file = names["__file__"]
    shown.clear()
    body: Any = [] if examples else ast.parse(above + code, file).body
    last = body.pop().value if body and isinstance(body[-1], ast.Expr) else None
    exec(_compile(ast.Module(body, []), file, "exec"), names)
    value = last and eval(_compile(ast.Expression(last), file, "eval"), names)
    for start, example, documented in examples:
        print(end=NEXT_EXAMPLE, flush=True)
        try:
            tree = ast.parse(above + "\n" * start + example, file)
            exec(_compile(ast.Interactive(tree.body), file, "single"), names)
        except Exception as error:
            if TRACEBACK not in documented:
                raise
            print(TRACEBACK, "  ...", sep="\n")
            print(traceback.format_exception_only(error)[-1], end="")
    if not sys.stdout.closed:
        sys.stdout.flush()
    return {"pictures": shown.copy(), "has_value": value is not None}


def _evaluate(code: str, names: dict[str, Any]) -> dict[str, Any]:
    # Readers never run an expression, so the blocks must not depend on it.
    with redirect_stdout(io.StringIO()):
        twice = (eval(code, names.copy()) for _ in range(2))
        value, again = (x.item() if hasattr(x, "item") else x for x in twice)
    if isinstance(value, str) or not math.isfinite(value):
        raise ValueError(f"the value is {value!r}, not a finite number")
    if value != again:
        raise ValueError(f"it changes something, giving {value}, then {again}")
    exact = int if isinstance(value, int) else float
    return {"value": str(exact(value))}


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
