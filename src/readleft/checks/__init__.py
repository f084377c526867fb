"""Checks for a reader's own model, which need only NumPy.

Every mask bug breaks one of two sentences.

    An output reads only what the mask allows:
        mask, with scenes, search and blame
    Two ways of running the same text agree:
        padding, packing, cache and batch, on ways

`judge` tells a real difference from rounding for both. `model` makes the calls,
through one adapter for each framework: pytorch, jax and huggingface. They use a
framework only if the reader's program has imported it.
"""
