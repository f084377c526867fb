"""Split an interactive session into its examples."""

import re
from itertools import pairwise
from typing import NamedTuple

TRACEBACK = "Traceback (most recent call last):"
NEXT_EXAMPLE = "\0>>>"  # the worker prints this to keep their outputs apart


class Example(NamedTuple):
    start: int  # index of the line with the prompt
    code: str
    documented: list[str]  # the lines of output under it


def find_examples(session: str) -> tuple[Example, ...]:
    lines = session.split("\n")
    prompts = [i for i, line in enumerate(lines) if re.match(">>>( |$)", line)]
    examples = []
    for start, stop in pairwise([*prompts, len(lines)]):
        # A comment after a blank line is about the next example.
        text = re.sub(r"\n\s*\n(#.*\s*)+$", "", "\n".join(lines[start:stop]))
        code, *rest = text.rstrip().split("\n")
        code = code[4:]
        while rest and re.match(r"\.\.\.( |$)", rest[0]):
            code += "\n" + rest.pop(0)[4:]
        examples.append(Example(start, code, rest))
    return tuple(examples)


def comparable(output: str) -> str:
    """An example's output, less what doctest too would pass over."""
    output = re.sub(r"(?m)^<BLANKLINE>$", "", output).rstrip()
    return re.sub(rf"(?<={re.escape(TRACEBACK)}\n)(?:[ .].*\n)+", "", output)
