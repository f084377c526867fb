"""Causal attention masks: the functions that the course teaches."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from readleft import masks as masks
    from readleft.attention import (
        causal_self_attention as causal_self_attention,
    )
    from readleft.attention import masked_attention as masked_attention
    from readleft.checks.batch import assert_batch as assert_batch
    from readleft.checks.batch import assert_prefix as assert_prefix
    from readleft.checks.batch import check_batch as check_batch
    from readleft.checks.batch import check_prefix as check_prefix
    from readleft.checks.blame import find_leaky_module as find_leaky_module
    from readleft.checks.cache import assert_cache as assert_cache
    from readleft.checks.cache import check_cache as check_cache
    from readleft.checks.errors import CannotJudge as CannotJudge
    from readleft.checks.errors import NotApplicable as NotApplicable
    from readleft.checks.mask import assert_causal as assert_causal
    from readleft.checks.mask import assert_mask as assert_mask
    from readleft.checks.mask import check_causal as check_causal
    from readleft.checks.mask import check_mask as check_mask
    from readleft.checks.packing import assert_packing as assert_packing
    from readleft.checks.packing import check_packing as check_packing
    from readleft.checks.padding import assert_padding as assert_padding
    from readleft.checks.padding import check_padding as check_padding
    from readleft.checks.report import Comparison as Comparison
    from readleft.checks.report import Report as Report
    from readleft.sentence.tokens import read_tokens as read_tokens
    from readleft.tiled import tiled_causal_attention as tiled_causal_attention

# Names load on first use, so that a docs build does not wait for NumPy.
_HOMES = {
    "check_causal": "checks.mask",
    "check_mask": "checks.mask",
    "assert_causal": "checks.mask",
    "assert_mask": "checks.mask",
    "check_padding": "checks.padding",
    "assert_padding": "checks.padding",
    "check_packing": "checks.packing",
    "assert_packing": "checks.packing",
    "check_cache": "checks.cache",
    "assert_cache": "checks.cache",
    "check_batch": "checks.batch",
    "check_prefix": "checks.batch",
    "assert_batch": "checks.batch",
    "assert_prefix": "checks.batch",
    "find_leaky_module": "checks.blame",
    "CannotJudge": "checks.errors",
    "NotApplicable": "checks.errors",
    "Comparison": "checks.report",
    "Report": "checks.report",
    "causal_self_attention": "attention",
    "masked_attention": "attention",
    "masks": "masks",
    "read_tokens": "sentence.tokens",
    "tiled_causal_attention": "tiled",
}

# The small install, from checks/, leaves out the course.
_HAS_COURSE = find_spec("readleft.course") is not None
__all__ = [name for name in _HOMES if _HAS_COURSE or name != "read_tokens"]


def _needs_course(name: str) -> str:
    return (
        f"{name} needs the whole course, and only the checks are installed: "
        "run `pip install .` in the root of Read Left's repository"
    )


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'readleft' has no attribute {name!r}")
    if name not in __all__:
        raise ImportError(_needs_course(name))
    module = import_module(f"readleft.{_HOMES[name]}")
    return module if name == _HOMES[name] else getattr(module, name)


def __dir__() -> list[str]:
    return [*globals(), *__all__]
