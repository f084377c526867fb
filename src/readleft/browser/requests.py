"""Answer the page's requests. Both sides speak JSON."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from readleft.browser.session import Event, Session

UPLOAD = Path("/tmp/upload")  # where worker.js puts a reader's file


def answerer(
    folder: str, torch: bool, post: Callable[[str], None]
) -> Callable[[str], str]:
    """A function from a request to its reply. Events go to `post`."""
    session = Session(Path(folder), torch=torch)

    def report(event: Event) -> None:
        post(json.dumps(event))

    def answer(request: dict[str, Any]) -> object:
        match request:
            case {"run": blocks}:
                return session.run(blocks, report) is None
            case {"check": name, "answer": code, "blocks": blocks}:
                return session.check(name, code, blocks, report)
        return _explore(request["explore"])

    return lambda text: json.dumps(answer(json.loads(text)))


def _explore(name: str) -> object:
    """The explorer's values for the reader's file, or why there are none."""
    from readleft.browser.explorer import explore  # slow to import

    try:
        values = explore(UPLOAD)
    except ValueError as error:
        return {"refusal": str(error).replace(str(UPLOAD), name)}
    notes = [note.replace(str(UPLOAD), name) for note in values["notes"]]
    return values | {"notes": notes}
