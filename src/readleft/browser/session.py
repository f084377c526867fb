"""Run a page's blocks from the top, as a new Python would.

A run reports events. Each has a `block` and one of `text`, `picture`, `error`
or `done`.
"""

import builtins
import io
import linecache
import math
import random
import shutil
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, chdir, contextmanager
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
# Assigning to a name in these, as in `np.tril = np.triu`, ends with the run.
_RESTORED = builtins, math, random, sys, np, np.linalg, grids, plots

Event = dict[str, Any]
Report = Callable[[Event], None]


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


class Session:
    def __init__(self, data: Path, *, torch: bool = False) -> None:
        """Each run works in a copy of the folder `data`."""
        self.data, self.torch = data, torch

    def run(
        self,
        blocks: list[str],
        report: Report,
        then: Callable[[dict[str, Any]], None] | None = None,
    ) -> BaseException | None:
        """Run the blocks, and return the error that stopped them, if any.

        `then` is called with their names, as a part of the last block.
        """
        names: dict[str, Any] = {"__name__": "__main__"}
        output = _Output(report)
        with self._fresh_state():
            sys.stdout = sys.stderr = output
            grids.show, warnings.showwarning = output.show, output.warn
            for index, code in enumerate(blocks):
                output.begin(index)
                file = f"<block {index}>"
                linecache.cache[file] = (0, None, code.splitlines(True), file)
                prepare = compile_swapped if "def heatmaps" in code else compile
                try:
                    exec(prepare(code, file, "exec"), names)
                    if then and index == len(blocks) - 1:
                        then(names)
                except BaseException as error:
                    output.send(error=errors.describe(error, file))
                    return error
                output.send(done=True)
        return None

    def check(
        self, name: str, answer: str, blocks: list[str], report: Report
    ) -> tuple[bool | None, str]:
        """Judge an answer, run after its lesson. `None` is no verdict."""
        from readleft.browser.judge import judge  # Run need not wait for it

        def report_answer(event: Event) -> None:
            if event["block"] == len(blocks) or "error" in event:
                report(event)

        def then(names: dict[str, Any]) -> None:
            verdicts.append(judge(name, names))

        verdicts: list[tuple[bool, str]] = []
        error = self.run([*blocks, answer], report_answer, then)
        if isinstance(error, errors.NotInSubset | ModuleNotFoundError):
            return None, "Not checked: the code uses what the browser lacks."
        if error is not None:
            return False, "Not yet: the code stops at an error."
        return verdicts[0]

    @contextmanager
    def _fresh_state(self) -> Iterator[None]:
        """Undo at the end whatever a run does to files, settings or modules."""
        with ExitStack() as stack:
            enter = stack.enter_context
            folder = enter(TemporaryDirectory(ignore_cleanup_errors=True))
            enter(chdir(shutil.copytree(self.data, Path(folder, "data"))))
            enter(np.printoptions())
            enter(np.errstate())
            enter(warnings.catch_warnings())
            if self.torch:
                from readleft.browser import subset  # one page needs it

                sys.modules.update(subset.modules())
            for module in _RESTORED:
                stack.callback(_restore, module, vars(module).copy())
            random.seed()
            if "numpy.random" in sys.modules:  # it is slow to import
                np.random.seed()
            sys.stdin, plots.heatmaps = io.StringIO(), grids.heatmaps
            yield


def _restore(module: ModuleType, saved: dict[str, Any]) -> None:
    names = module.__dict__
    names.update(saved)
    for name in names.keys() - saved.keys():
        if not isinstance(names[name], ModuleType):  # a lazy import stays
            del names[name]
