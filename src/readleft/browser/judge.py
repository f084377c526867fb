"""Run an exercise's check, and the comparisons that checks share."""

import copy
from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

Answer = Callable[..., Any]


class Mistake(Exception):
    """An answer is wrong. The message names the mistake, in lower case."""


def judge(name: str, names: dict[str, Any]) -> tuple[bool, str]:
    """Whether the reader's function is right, and what to tell them."""
    exercise = import_module(f"readleft.exercises.{name}")
    try:
        if not callable(names.get(name)):
            raise Mistake(f"keep the function's name, {name}")
        with np.errstate(all="ignore"):
            return True, f"Right. {exercise.check(names[name])}"
    except Mistake as mistake:
        return False, f"Not yet: {mistake}."


def sample(*shape: int, seed: int = 0) -> np.ndarray:
    return np.random.default_rng(seed).standard_normal(shape)


def call(answer: Answer, *args: Any) -> Any:
    """The answer's result for copies of the arguments."""
    given = copy.deepcopy(args)
    result = answer(*given)
    if result is None:
        raise Mistake("the function returns nothing")
    for before, after in zip(args, given):
        if isinstance(before, np.ndarray) and not np.array_equal(before, after):
            raise Mistake("the function overwrites its input; work on a copy")
    return result


def array(answer: Answer, *args: Any, shape: tuple[int, ...]) -> np.ndarray:
    """Like `call`, for a result that is a new array of this shape."""
    result = call(answer, *args)
    if isinstance(result, tuple):
        raise Mistake("return one array, not several")
    try:
        found = np.asarray(result)
        found.astype(float)
    except (TypeError, ValueError):
        raise Mistake("return an array of numbers") from None
    if any(isinstance(x, np.ndarray) and same(found, x) for x in args):
        raise Mistake("the input comes back untouched")
    if found.shape != shape:
        raise Mistake(f"the result has shape {found.shape}, not {shape}")
    return found


def same(one: np.ndarray, other: np.ndarray) -> bool:
    return one.shape == other.shape and np.allclose(
        one, other, atol=1e-6, equal_nan=True
    )


def compare(
    found: np.ndarray, right: np.ndarray, slips: dict[str, np.ndarray]
) -> None:
    """Insist on `right`. `slips` names the results of likely mistakes."""
    if same(found, right):
        return
    for message, result in slips.items():
        if same(found, result):
            raise Mistake(message)
    at = tuple(np.argwhere(~np.isclose(found, right, atol=1e-6))[0].tolist())
    raise Mistake(
        f"on a test input, entry {list(at)} is {float(found[at]):.4g} "
        f"where it should be {float(right[at]):.4g}"
    )


def compare_masks(
    found: np.ndarray, right: np.ndarray, slips: dict[str, np.ndarray]
) -> None:
    """Like `compare`, naming the first wrong row and then the mistake."""
    if found.dtype != bool:
        raise Mistake(f"a mask holds booleans, and yours holds {found.dtype}")
    if same(found, right):
        return
    row = int((found != right).any(axis=1).argmax())
    count = int(found[row].sum())
    fact = f"row {row} reads {count} key{'s' * (count != 1)}"
    usual = {
        "True means may read, and yours is inverted": ~right,
        "nothing is blocked": right | True,
    }
    for message, result in (slips | usual).items():
        if same(found, result):
            raise Mistake(f"{fact}: {message}")
    keys, wanted = (np.flatnonzero(x[row]).tolist() for x in (found, right))
    raise Mistake(f"row {row} reads keys {keys}, and should read {wanted}")
