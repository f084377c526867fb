"""Run a page's blocks from the top, as a new Python would.

A run reports events. Each has a `block` and one of `text`, `picture`, `error`
or `done`.
"""

import io
import linecache
import re
import shutil
import sys
import warnings
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any

import numpy as np

from readleft import plots
from readleft.browser import errors, grids
from readleft.browser.swap import compile_swapped

MAX_TEXT = 20_000  # characters a block
MAX_PICTURES = 12  # a block
# These parts of the standard library have no settings for a run to change.
_PLAIN = "collections contextlib copy dataclasses functools io itertools math"
_PLAIN += " pathlib re shlex textwrap time types typing"
_NOT_CHECKED = "Not checked: the code uses what the browser lacks."

Report = Callable[[dict[str, Any]], None]


class _Output(io.TextIOBase):
    """Passes on a block's text and pictures, up to the limits."""

    def __init__(self, report: Report) -> None:
        self.report = report

    def begin(self, block: int) -> None:
        self.block, self.room, self.pictures = block, MAX_TEXT, 0

    def send(self, **event: object) -> None:
        self.report({"block": self.block} | event)

    def write(self, text: str) -> int:
        if text and self.room >= 0:
            cut = f"\n[Output cut at {MAX_TEXT:,} characters.]"
            self.send(text=text[: self.room] + cut * (len(text) > self.room))
            self.room -= len(text)
        return len(text)

    def show(self, picture: grids.Picture) -> None:
        self.pictures += 1
        if self.pictures <= MAX_PICTURES:
            self.send(picture=picture)
        elif self.pictures == MAX_PICTURES + 1:
            self.write(f"[Only the first {MAX_PICTURES} pictures are drawn.]\n")

    def warn(self, message: Any, category: type, *_: Any, **__: Any) -> None:
        self.write(f"{category.__name__}: {message}\n")


def run(
    report: Report,
    data: Path,
    blocks: list[str],
    torch: bool = False,
    exercise: str = "",
) -> tuple[bool | None, str]:
    """Run the blocks, in a copy of the folder `data`.

    With an `exercise`, the last block answers it. The result then says whether
    the answer is right, if that is known, and what to tell the reader.
    """
    output = _Output(report)
    names = _new_program(output, torch)
    with (
        TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        chdir(shutil.copytree(data, Path(folder, "data"))),
        np.printoptions(),
        np.errstate(),
        warnings.catch_warnings(),
    ):
        warnings.showwarning = output.warn
        for index, code in enumerate(blocks):
            output.begin(index)
            file = f"<block {index}>"
            linecache.cache[file] = (0, None, code.splitlines(True), file)
            prepare = compile_swapped if "def heatmaps" in code else compile
            try:
                exec(prepare(code, file, "exec"), names)
                if exercise and index == len(blocks) - 1:
                    from readleft.browser.judge import judge  # not for Run

                    return judge(exercise, names)
            except BaseException as error:
                output.send(error=errors.describe(error, file))
                if isinstance(error, errors.NotInSubset | ModuleNotFoundError):
                    return None, _NOT_CHECKED
                return False, "Not yet: the code stops at an error."
            output.send(done=True)
    return None, ""


def may_leave_traces(program: str) -> bool:
    """Whether the next run needs a new Python. If in doubt, it does."""
    lines = [line for line in program.splitlines() if "import" in line]
    imported = set(re.findall(r"\w+", " ".join(lines)))
    assigned = re.findall(r"\b(\w+)\.[\w.]+ *[-+*/]?=[^=]", program)
    unknown = imported & sys.stdlib_module_names - {*_PLAIN.split()}
    return bool(unknown or imported & {*assigned} or "setattr" in program)


def _new_program(output: _Output, torch: bool) -> dict[str, Any]:
    """Set Python up for a run, and return the program's names."""
    sys.stdin, sys.stdout, sys.stderr = io.StringIO(), output, output
    grids.show, plots.heatmaps = output.show, grids.heatmaps
    if torch:
        from readleft.browser import subset  # one page needs it

        sys.modules.update(subset.modules())
    if "numpy.random" in sys.modules:  # it is slow to import
        np.random.seed()
    sys.modules["__main__"] = ModuleType("__main__")
    return vars(sys.modules["__main__"])
