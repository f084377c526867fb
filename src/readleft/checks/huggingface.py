"""Turn a transformers model into the function that each check calls.

Each function calls the model as `generate` or `DataCollatorWithFlattening`
would, so that a difference is the model's and not the call's.
"""

import inspect
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

from readleft.checks.errors import NotApplicable

# The argument and the field of the output have the same name.
CACHE_NAMES = (
    "cache",
    "past_key_values",
    "cache_params",
    "state",
    "mems",
    "past_buckets_states",
)


class Past(NamedTuple):
    """The model's cache, and its length, which a recurrent state forgets."""

    cache: Any
    tokens: int


def is_model(fn: object) -> bool:
    """Say whether `fn` is a transformers model, or a known wrapper of one."""
    library = sys.modules.get("transformers.modeling_utils")
    return library is not None and isinstance(
        _unwrap(fn), library.PreTrainedModel
    )


def plain(model: Any) -> Callable[..., Any]:
    """Return `fn(x)`, for ids (batch, T) or embeddings (batch, T, width)."""
    if _unwrap(model).config.is_encoder_decoder:
        raise NotApplicable("an encoder-decoder reads two texts, not one")
    names = _arguments(model)
    defaults = {
        name: value
        for name, value in {"use_cache": False, "return_dict": True}.items()
        if name in names or "**" in names
    }

    def run(x: Any, **keywords: Any) -> Any:
        name = "inputs_embeds" if x.is_floating_point() else "input_ids"
        if name not in names:
            raise NotApplicable(f"the model takes no {name}")
        keywords[name] = x
        return model(**defaults | keywords)

    return run


def padded(model: Any) -> Callable[[Any, Any], Any]:
    """Return `fn(x, real)`, in which positions count only real tokens."""
    run, names, first = plain(model), _arguments(model), _first_position(model)
    if "attention_mask" not in names:
        raise NotApplicable("the model takes no attention_mask")

    def run_padded(x: Any, real: Any) -> Any:
        keywords = {"attention_mask": real.long()}
        if "position_ids" in names:
            counted = real.long().cumsum(-1) - 1
            keywords["position_ids"] = first + counted.masked_fill(~real, 0)
        return run(x, **keywords)

    return run_padded


def packed(model: Any) -> Callable[[Any, Any], Any]:
    """Return `fn(x, documents)`, in which positions restart at each document.

    transformers looks for the restarts only with no cache and no 2-D mask.
    """
    import torch

    run, first = plain(model), _first_position(model)
    if "position_ids" not in _arguments(model):
        raise NotApplicable("the model takes no position_ids to mark documents")

    def run_packed(x: Any, documents: Any) -> Any:
        index = torch.arange(documents.shape[1], device=documents.device)
        is_start = documents != documents.roll(1, dims=1)
        start = (index * is_start).cummax(dim=1).values  # (batch, T)
        return run(x, position_ids=first + index - start)

    return run_packed


def cached(model: Any) -> Callable[[Any, Past | None], tuple[Any, Past]]:
    """Return `fn(chunk, past)`, which gives the output and the next `past`."""
    import torch

    run, names, first = plain(model), _arguments(model), _first_position(model)
    name = next((name for name in CACHE_NAMES if name in names), None)
    if name is None:
        raise NotApplicable("the model takes no cache")

    def run_cached(chunk: Any, past: Past | None) -> tuple[Any, Past]:
        cache, seen = past or Past(_empty_cache(model), 0)
        batch, length = chunk.shape[:2]
        keywords = {name: cache}
        if "use_cache" in names or "**" in names:
            keywords["use_cache"] = True
        if "position_ids" in names:
            index = torch.arange(length, device=chunk.device)
            keywords["position_ids"] = (first + seen + index).repeat(batch, 1)
        output = run(chunk, **keywords)
        # Some models fill the cache that they were given, and return none.
        if getattr(output, name, None) is not None:
            cache = getattr(output, name)
        if cache is None:
            raise NotApplicable("the model returns no cache")
        return output, Past(cache, seen + length)

    return run_cached


def _unwrap(fn: Any) -> Any:
    """Look inside torch.compile's wrapper and PEFT's."""
    fn = getattr(fn, "_orig_mod", fn)
    if hasattr(type(fn), "get_base_model"):
        fn = fn.get_base_model()
    return getattr(fn, "_orig_mod", fn)


def _arguments(model: Any) -> set[str]:
    """Return the names that `forward` takes, with "**" if it takes any.

    A subclass that takes `**kwargs` is assumed to hand them to its parent.
    """
    names: set[str] = set()
    for cls in type(_unwrap(model)).__mro__:
        if "forward" in vars(cls):
            signature = inspect.signature(vars(cls)["forward"])
            names |= set(signature.parameters)
            kinds = [each.kind for each in signature.parameters.values()]
            if inspect.Parameter.VAR_KEYWORD not in kinds:
                break
            names.add("**")
    return names


def _first_position(model: Any) -> int:
    """Return 0, or for RoBERTa's family the row after the one kept for pads."""
    for name, module in _unwrap(model).named_modules():
        padding = getattr(module, "padding_idx", None)
        if name.endswith("position_embeddings") and padding is not None:
            return padding + 1
    return 0


def _empty_cache(model: Any) -> Any:
    """Return the cache that `generate` starts with, if it makes one."""
    from transformers import DynamicCache

    inner = _unwrap(model)
    if getattr(inner, "_supports_default_dynamic_cache", lambda: False)():
        return DynamicCache(config=inner.config.get_text_config(decoder=True))
    return None
