"""Answer the page's requests. Both sides speak JSON."""

from collections.abc import Callable
from json import dumps, loads
from pathlib import Path

from readleft.browser.session import may_leave_traces, run


def answer(text: str, data: str, post: Callable[[str], None]) -> str:
    """The reply to a request. A run's events go to `post`."""
    request = loads(text)
    if "blocks" in request:
        verdict = run(lambda x: post(dumps(x)), Path(data), **request)
        spent = may_leave_traces("\n".join(request["blocks"]))
        return dumps({"verdict": verdict, "spent": spent})
    from readleft.browser.explorer import explore  # slow to import

    try:
        return dumps(explore(Path(request["explore"])))
    except ValueError as error:
        return dumps({"refusal": str(error)})
