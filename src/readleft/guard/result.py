"""What running a page gave, read from the folder that its process left."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from readleft.guard.page import Block, Page


class Result(NamedTuple):
    """One entry in `steps` for each of the page's steps that was reached.

    A block's has `output` and `pictures`, and a number's has `value`. One that
    failed has `error` and `stack` in their place.
    """

    steps: list[dict[str, Any]]
    inputs: dict[str, str]  # the files that it opened, with their digests

    @property
    def failed(self) -> bool:
        return any("error" in step for step in self.steps)


def failure(message: str, step: int = 0) -> Result:
    return Result([{}] * step + [{"error": message, "stack": []}], {})


def tidy(output: str) -> str:
    """Drop what editors and systems change unseen: spaces and line ends."""
    lines = re.split(r"\r\n?|\n", output)
    return "\n".join(line.rstrip() for line in lines).rstrip()


def read_result(folder: Path, page: Page, verdict: str, limit: int) -> Result:
    """`verdict` says why the process was stopped, if it was."""

    def read(name: str, size: int = -1) -> bytes:
        with (folder / name).open("a+b") as file:  # it may not exist yet
            file.seek(0)
            return file.read(size)

    events = [json.loads(line) for line in read("events").split(b"\n")[:-1]]
    last = events.pop() if events and "inputs" in events[-1] else {}
    steps = [event for event in events if event["end"] <= limit]
    stdout, at = read("stdout", limit), 0
    blocks = [e for s, e in zip(page.steps, steps) if isinstance(s, Block)]
    if blocks and len(steps) == len(page.steps):
        blocks[-1]["end"] = len(stdout)  # threads may print after the block
    for block in blocks:
        text, at = stdout[at : block["end"]], block["end"]
        block["output"] = tidy(text.decode(errors="replace"))
    if verdict or not last:
        crash = read("crash").decode(errors="replace")
        frames = re.findall(r'File "(.+)", line (\d+)', crash)
        stack = [(file, int(line)) for file, line in frames[::-1]]
        error = verdict or "the code ends its own process"
        # If the process dies after the last step, blame that step.
        steps[len(page.steps) - 1 :] = [{"error": error, "stack": stack}]
    for index, event in last.get("uncaught", []):
        steps[index:] = [event]
    for step in steps:
        step.pop("end", None)
    return Result(steps, last.get("inputs", {}))
