"""What running a page gave, read from the folder that its process left."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from readleft.guard.page import Block, Page


@dataclass
class Result:
    """One entry in `steps` for each of the page's steps that was reached.

    A block's has `output` and `pictures`, and a number's has `value`. One
    that failed has `error` and `stack` in their place.
    """

    steps: list[dict[str, Any]] = field(default_factory=list)
    inputs: dict[str, str] = field(default_factory=dict)  # file: digest
    variables: list[str] = field(default_factory=list)  # of the environment
    has_children: bool = False  # if so, its inputs are not all known

    @property
    def failed(self) -> bool:
        return any("error" in step for step in self.steps)


def tidy(output: str) -> str:
    """Drop what editors and systems change unseen: spaces and line ends."""
    lines = re.split(r"\r\n?|\n", output)
    return "\n".join(line.rstrip() for line in lines).rstrip()


def read_result(folder: Path, page: Page, max_output: int) -> Result:
    def read(name: str, limit: int = -1) -> bytes:
        if not (folder / name).exists():
            return b""
        with (folder / name).open("rb") as file:
            return file.read(limit)

    events = [json.loads(line) for line in read("events").split(b"\n")[:-1]]
    last = events.pop() if events and "inputs" in events[-1] else {}
    steps = [event for event in events if event["end"] <= max_output]
    uncaught = last.pop("uncaught", None)
    stdout, at = read("stdout", max_output), 0
    blocks = [e for s, e in zip(page.steps, steps) if isinstance(s, Block)]
    for block in blocks:
        # Threads and exit handlers may print after the last block has ended.
        finished = block is blocks[-1] and len(steps) == len(page.steps)
        end = len(stdout) if finished else block["end"]
        block["output"] = tidy(stdout[at:end].decode(errors="replace"))
        at = end
    for event in steps:
        del event["end"]
    verdict = read("verdict").decode()
    if verdict or not last:
        crash = read("crash").decode(errors="replace")
        frames = re.findall(r'File "(.+)", line (\d+)', crash)
        steps[len(page.steps) - 1 :] = []  # a late death is the last step's
        steps.append(
            {
                "error": verdict or "the code ends its own process",
                "stack": [(file, int(line)) for file, line in frames[::-1]],
            }
        )
    elif uncaught:
        index, failure = uncaught
        steps[index:] = [failure]
    return Result(steps, **last)
