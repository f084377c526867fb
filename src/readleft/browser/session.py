"""Run a page's blocks, always as if from the top in a new Python.

A run starts from a clean state, since most blocks take a millisecond. After a
slow block the state is recorded, and later runs of the same code start there.

A run reports events. Each has a `block` and one of `text`, `picture`, `error`
or `done`.
"""

import ast
import io
import linecache
import os
import random
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import (
    contextmanager,
    nullcontext,
    redirect_stderr,
    redirect_stdout,
    suppress,
)
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from readleft import plots
from readleft.browser import errors, grids, names
from readleft.browser.judge import judge
from readleft.browser.snapshot import Snapshot, Unrecordable

MAX_TEXT = 20_000  # characters a block
MAX_PICTURES = 12  # a block
SLOW = 0.15  # seconds of work that are worth a snapshot

Event = dict[str, Any]
_SWAP = "from readleft.browser.grids import heatmaps"


class _Checkpoint(NamedTuple):
    blocks: list[str]
    events: list[Event]
    state: Snapshot


class _NoInput(io.TextIOBase):
    def read(self, size: int | None = -1) -> NoReturn:
        raise OSError("code on a page cannot ask for input")

    readline = read


class _Output(io.TextIOBase):
    """Passes on a block's text and pictures, up to the limits."""

    def __init__(self, report: Callable[[Event], None]) -> None:
        self.report = report
        self.begin(0)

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

    def warn(self, message: Any, kind: type, *_: object) -> None:
        self.write(f"{kind.__name__}: {message}\n")


class Session:
    def __init__(self, folder: Path, *, torch: bool = False) -> None:
        """`folder` holds the data, and is where the code runs."""
        self.folder, self.torch = folder, torch
        self.names: dict[str, Any] = {"__name__": "__main__"}
        self.checkpoints = [_Checkpoint([], [], Snapshot(self.names, folder))]

    def run(
        self,
        blocks: list[str],
        target: int,
        report: Callable[[Event], None],
        then: Callable[[], None] | None = None,
    ) -> bool:
        """Run all the blocks, and say whether they succeeded.

        Blocks before `target` may be replayed from a checkpoint. `then` is
        called as a part of the last block.
        """
        events: list[Event] = []

        def record(event: Event) -> None:
            events.append(event)
            report(event)

        with self._redirected(_Output(record)) as output:
            start = self._rewind(blocks[:target])
            for event in start.events:
                record(event)
            since = time.monotonic()
            for index in range(len(start.blocks), len(blocks)):
                output.begin(index)
                after = then if index == len(blocks) - 1 else None
                if not self._execute(blocks[index], output, after):
                    return False
                output.send(done=True)
                if time.monotonic() - since > SLOW:
                    self._remember(blocks[: index + 1], events)
                    since = time.monotonic()
        return True

    def check(
        self,
        name: str,
        answer: str,
        blocks: list[str],
        report: Callable[[Event], None],
    ) -> tuple[bool, str]:
        """Judge an answer, after as much of its lesson as it needs."""
        needed = blocks[: names.blocks_needed(answer, blocks)]
        verdicts = [(False, "Not yet: the code stops at an error.")]

        def report_answer(event: Event) -> None:
            if event["block"] == len(needed) or "error" in event:
                report(event)

        def then() -> None:
            verdicts.append(judge(name, self.names))

        self.run([*needed, answer], len(needed), report_answer, then)
        return verdicts[-1]

    def _execute(
        self, code: str, output: _Output, then: Callable[[], None] | None
    ) -> bool:
        file = f"<block {output.block}>"
        linecache.cache[file] = (len(code), None, code.splitlines(True), file)
        try:
            tree = ast.parse(code, file)
            tree.body = [
                ast.parse(_SWAP).body[0] if names.defines_heatmaps(x) else x
                for x in tree.body
            ]
            exec(compile(tree, file, "exec"), self.names)
            if then:
                then()
        except BaseException as error:
            output.send(error=errors.describe(error, file))
            return False
        return True

    def _rewind(self, blocks: list[str]) -> _Checkpoint:
        """Restore the latest checkpoint that these blocks lead to."""
        while True:
            last = self.checkpoints[-1]
            if last.blocks == blocks[: len(last.blocks)]:
                with suppress(ValueError):  # an array was resized or locked
                    last.state.restore()
                    break
            self.checkpoints.pop()
        os.chdir(self.folder)
        if not last.blocks:
            random.seed()
            if generator := sys.modules.get("numpy.random"):
                generator.seed()
        return last

    def _remember(self, blocks: list[str], events: list[Event]) -> None:
        if not self.torch:  # the subset's random state is not recorded
            with suppress(Unrecordable):
                state = Snapshot(self.names, self.folder)
                self.checkpoints.append(_Checkpoint(blocks, events[:], state))

    @contextmanager
    def _redirected(self, output: Any) -> Iterator[_Output]:
        with (
            redirect_stdout(output),
            redirect_stderr(output),
            warnings.catch_warnings(),
            _set(sys, "stdin", _NoInput()),
            _set(grids, "show", output.show),
            _set(plots, "heatmaps", grids.heatmaps),
            _torch_subset() if self.torch else nullcontext(),
        ):
            warnings.showwarning = output.warn
            yield output


@contextmanager
def _torch_subset() -> Iterator[None]:
    from readleft.browser import subset  # one page needs it

    def take_out() -> dict[str, Any]:
        found = [x for x in sys.modules if x.partition(".")[0] == "torch"]
        return {name: sys.modules.pop(name) for name in found}

    real = take_out()  # where tests run this beside PyTorch
    sys.modules.update(subset.modules())
    try:
        yield
    finally:
        take_out()
        sys.modules.update(real)


@contextmanager
def _set(owner: object, name: str, value: object) -> Iterator[None]:
    before = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, before)
