"""Answer the page's requests. Both sides speak JSON."""

from collections.abc import Callable
from json import dumps, loads
from pathlib import Path

from readleft.browser.session import run


def answer(text: str, data: str, post: Callable[[str], None]) -> str:
    """The reply to a request. A run's events go to `post`."""
    request = loads(text)
    if "blocks" in request:
        return dumps(run(lambda x: post(dumps(x)), Path(data), **request))
    from readleft.browser.explorer import explore  # slow to import

    try:
        return dumps(explore(Path(request["explore"])))
    except ValueError as error:
        return dumps({"refusal": str(error)})
