"""Run an exercise's check, and the comparisons that checks share.

docs/about/authoring.md says how an exercise is written.
"""

import copy
import dis
from collections.abc import Callable
from functools import partial
from importlib import import_module
from inspect import iscode, isfunction, ismodule, signature
from typing import Any

import numpy as np

Answer = Callable[..., Any]
_close = partial(np.isclose, atol=1e-6, equal_nan=True)  # allows for float32
_last: dict[str, Any] = {}  # the last call's "args" and "result"


class Mistake(Exception):
    """An answer is wrong. The message names the mistake, in lower case."""


def judge(name: str, names: dict[str, Any]) -> tuple[bool, str]:
    """Whether the reader's function is right, and what to tell them."""
    exercise = import_module(f"readleft.exercises.{name}")
    if not callable(answer := names.get(name)):
        return False, f"Not yet: keep the function's name, {name}."
    _last.clear()
    with np.errstate(all="ignore"):
        try:
            return True, f"Right. {exercise.check(answer)}"
        except Exception as error:
            if _last:
                _print_last_call(answer, exercise.solution)
            if not isinstance(error, Mistake):
                raise
            return False, f"Not yet: {error}."


def _print_last_call(answer: Answer, solution: Answer) -> None:
    inputs = zip(signature(solution).parameters, _last["args"])
    shown = {f"Input {name}": value for name, value in inputs}
    for name, value in borrowed(answer).items():
        shown[f"Read from outside the function, {name}"] = value
    shown["Expected"] = solution(*copy.deepcopy(_last["args"]))
    if "result" in _last:
        shown["Yours"] = _last["result"]
    with np.printoptions(precision=4, suppress=True, threshold=200):
        for label, value in shown.items():
            print(f"{label}:", value, sep="\n" if "\n" in str(value) else " ")


def borrowed(answer: Answer) -> dict[str, Any]:
    """The data that a function reads from the page, and not from its input."""
    if not isfunction(answer):
        return {}
    page, codes, data = answer.__globals__, [answer.__code__], {}
    for code in codes:  # this grows by inner functions and the reader's helpers
        codes += filter(iscode, code.co_consts)
        for step in dis.get_instructions(code):
            value = page.get(step.argval) if "GLOBAL" in step.opname else None
            if isfunction(value) and value.__globals__ is page:
                codes += {value.__code__}.difference(codes)
            elif not (value is None or callable(value) or ismodule(value)):
                data[step.argval] = value
    return data


def sample(*shape: int, seed: int = 0) -> np.ndarray:
    """Seeded normal numbers, short enough for a refusal to show exactly."""
    return np.random.default_rng(seed).standard_normal(shape).round(2)


def call(answer: Answer, *args: Any) -> Any:
    """The answer's result for copies of the arguments, which it may change."""
    _last.clear()
    _last["args"] = args
    result = _last["result"] = answer(*copy.deepcopy(args))
    if result is None:
        raise Mistake("for this input, the function returns nothing")
    return result


def array(answer: Answer, *args: Any, shape: tuple[int, ...]) -> np.ndarray:
    """Like `call`, for a result that is one array of this shape."""
    result = call(answer, *args)
    try:
        found = np.asarray(result)
    except ValueError:  # its parts differ in shape
        found = np.asarray(None)
    if isinstance(result, tuple) and found.shape != shape:
        raise Mistake("return one array, not several")
    if found.dtype.kind not in "biuf":
        raise Mistake("return an array of numbers")
    if found.shape != shape:
        raise Mistake(f"the result has shape {found.shape}, not {shape}")
    return found


def same(one: np.ndarray, other: np.ndarray) -> bool:
    return one.shape == other.shape and bool(_close(one, other).all())


def compare(
    found: np.ndarray, right: np.ndarray, slips: dict[str, np.ndarray]
) -> None:
    """Insist on `right`, naming the first of the slips that `found` equals."""
    if right.dtype == bool and found.dtype != bool:
        raise Mistake(f"a mask holds booleans, and yours holds {found.dtype}")
    if same(found, right):
        return
    at = tuple(np.argwhere(~_close(found, right))[0].tolist())
    fact, usual = "", {}
    place = f"entry {list(at)} is {found[at]:.6g}, not {right[at]:.6g}"
    if np.isnan(found[at]):
        place += "; look for 0 times infinity, 0 over 0 or an overflow"
    if right.dtype == bool and at:  # a mask: speak of the first wrong row
        row = f"row {', '.join(map(str, at[:-1]))}".strip()
        keys, wanted = (np.flatnonzero(x[at[:-1]]) for x in (found, right))
        fact = f"{row} reads {len(keys)} key{'s' * (len(keys) != 1)}: "
        place = f"{row} reads keys {keys}, and should read {wanted}"
        usual["True means may read, and yours is inverted"] = ~right
        usual["nothing is blocked"] = right | True
    for message, result in (slips | usual).items():
        if same(found, result):
            raise Mistake(fact + message)
    if any(np.array_equal(found, x) for x in _last["args"]):
        raise Mistake("the input comes back untouched")
    raise Mistake(place)
