"""Answer the page's requests. Both sides speak JSON."""

from collections.abc import Callable
from json import dumps, loads
from pathlib import Path
from typing import Any

from readleft.browser.session import Report, Session

UPLOAD = Path("/tmp/upload")  # where worker.js puts a reader's file


def answerer(
    folder: str, torch: bool, post: Callable[[str], None]
) -> Callable[[str], str]:
    """A function from a request to its reply. Events go to `post`."""
    session = Session(Path(folder), torch=torch)

    def answer(request: dict[str, Any], report: Report) -> object:
        match request:
            case {"run": blocks}:
                return session.run(blocks, report) is None
            case {"check": name, "answer": code, "blocks": blocks}:
                return session.check(name, code, blocks, report)
        return _explore(request["explore"])

    return lambda text: dumps(answer(loads(text), lambda x: post(dumps(x))))


def _explore(name: str) -> object:
    """The explorer's values for the reader's file, or why there are none."""
    from readleft.browser.explorer import explore  # slow to import

    try:
        values = explore(UPLOAD)
    except ValueError as error:
        return {"refusal": str(error).replace(str(UPLOAD), name)}
    notes = [note.replace(str(UPLOAD), name) for note in values["notes"]]
    return values | {"notes": notes}
