"""Describe an error by the reader's own lines."""

import linecache
import traceback

_SHOWN = 4  # lines of a long chain of calls


class NotInSubset(BaseException):
    """Not an `Exception`, which code could catch and take for PyTorch's."""


def describe(error: BaseException, current: str) -> str:
    """The error and the calls that led to it; `current` names the block."""
    frames = traceback.extract_tb(error.__traceback__)
    places = [(frame.filename, frame.lineno) for frame in frames]
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno))
    lines = [
        f"{'Line' if file == current else 'In a block above, line'} {number}: "
        + linecache.getline(file, number or 0).strip()
        for file, number in dict.fromkeys(places)
        if file.startswith("<block ")
    ]
    if len(lines) > _SHOWN:
        lines[1 : 1 - _SHOWN] = ["..."]
    return "\n".join([*lines, _message(error)[:2000]])


def _message(error: BaseException) -> str:
    match error:
        case SyntaxError():  # its place is shown already
            return f"{type(error).__name__}: {error.msg}"
        case NotInSubset(args=(what, *more)):
            return " ".join([f"{what} is not in the browser subset.", *more])
        case ModuleNotFoundError(name=str(name)) if name.startswith("torch."):
            return _message(NotInSubset(name))
        case ModuleNotFoundError(name=str(name)):
            has = "It has NumPy, readleft and the standard library."
            return f"ModuleNotFoundError: the browser has no {name}. {has}"
    # Only this way in has the frames that "Did you mean" needs.
    summary = traceback.TracebackException.from_exception(error)
    return "".join(summary.format_exception_only()).rstrip()
