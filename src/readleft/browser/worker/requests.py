"""Answer the page's requests. Both sides speak JSON."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from readleft.browser.worker.session import Event, Session


def answerer(
    folder: str, torch: bool, post: Callable[[str], None]
) -> Callable[[str], str]:
    """A function from a request to its reply. Events go to `post`."""
    session = Session(Path(folder), torch=torch)

    def report(event: Event) -> None:
        post(json.dumps(event))

    def answer(request: dict[str, Any]) -> object:
        match request:
            case {"run": blocks, "target": target}:
                return session.run(blocks, target, report)
        raise ValueError(f"unknown request: {list(request)}")

    return lambda text: json.dumps(answer(json.loads(text)))
