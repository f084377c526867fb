"""pytest-torch 1.1.1 behind this project's names, at its default tolerances."""

import torch

GIVES_CAUSES = False


def covered(cases: list) -> list:
    kinds = "check_padding", "check_batch", "check_cache"
    return [c for c in cases if c.library == "torch" and c.check in kinds]


def passes(assertion: str, *args, **keywords) -> bool:
    import pytest_torch

    try:
        getattr(pytest_torch, assertion)(*args, **keywords)
    except AssertionError:
        return False
    return True


def check_padding(fn, example) -> bool:
    """Try both sides, as `check_padding` does; its own default is the right."""

    def model(input_ids, attention_mask):
        return fn(input_ids, attention_mask)

    real = torch.ones(example.shape[:2], dtype=torch.bool)
    inputs = {"input_ids": example, "attention_mask": real}
    return all(
        passes("assert_padding_invariant", model, inputs, side=side)
        for side in ("right", "left")
    )


def check_batch(fn, example) -> bool:
    return passes("assert_batch_invariant", fn, example)


def check_cache(fn, example) -> bool:
    return passes(
        "assert_streaming_equivalent",
        lambda x: fn(x, None)[0],
        fn,
        example,
        init_state=lambda: None,
    )
