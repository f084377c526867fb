"""Causal attention masks: the functions that the course teaches."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from readleft import masks as masks
    from readleft.attention import (
        causal_self_attention as causal_self_attention,
    )
    from readleft.attention import masked_attention as masked_attention
    from readleft.causality import CannotJudge as CannotJudge
    from readleft.causality import Report as Report
    from readleft.causality import assert_causal as assert_causal
    from readleft.causality import check_causal as check_causal
    from readleft.causality import find_leaky_module as find_leaky_module
    from readleft.sentence.tokens import read_tokens as read_tokens
    from readleft.tiled import tiled_causal_attention as tiled_causal_attention

# Names load on first use, so that a docs build does not wait for NumPy.
_HOMES = {
    "CannotJudge": "causality",
    "Report": "causality",
    "assert_causal": "causality",
    "causal_self_attention": "attention",
    "check_causal": "causality",
    "find_leaky_module": "causality",
    "masked_attention": "attention",
    "masks": "masks",
    "read_tokens": "sentence.tokens",
    "tiled_causal_attention": "tiled",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'readleft' has no attribute {name!r}")
    module = import_module(f"readleft.{_HOMES[name]}")
    return module if name == _HOMES[name] else getattr(module, name)


def __dir__() -> list[str]:
    return [*globals(), *__all__]
