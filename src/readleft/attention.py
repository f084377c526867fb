"""Attention in NumPy, as the lessons build it."""

import numpy as np


# --8<-- [start:softmax]
def softmax(scores: np.ndarray) -> np.ndarray:
    """Turn each row of scores into weights that sum to 1."""
    exps = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return exps / exps.sum(axis=-1, keepdims=True)
    # --8<-- [end:softmax]


# --8<-- [start:causal_self_attention]
def causal_self_attention(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return (context, weights) when each token reads only left."""
    length, d_k = vectors.shape[-2:]  # vectors is (..., T, d_k)
    vectors = vectors * 1.0  # as floats, since integers can overflow
    scores = vectors @ vectors.swapaxes(-1, -2) / d_k**0.5  # (..., T, T)
    allowed = np.tril(np.ones((length, length), dtype=bool))  # (T, T)
    weights = softmax(np.where(allowed, scores, -np.inf))  # (..., T, T)
    return weights @ vectors, weights
    # --8<-- [end:causal_self_attention]


# --8<-- [start:masked_attention]
def masked_attention(
    q: np.ndarray, k: np.ndarray, v: np.ndarray, allowed: np.ndarray | bool
) -> tuple[np.ndarray, np.ndarray]:
    """Return (context, weights) when queries read only the allowed keys.

    `allowed` is boolean, `True` for *may read*: a plain `True`, or an array
    with a column for each key. Beyond `(queries, keys)`, it needs every axis of
    the scores, with size 1 to share one. A row with no open key gives zeros.
    """
    if k.shape[-2] == 0:
        raise ValueError(f"attention needs at least one key, got k {k.shape}")
    dtype = np.result_type(q, k, v, 1.0)
    wide = np.promote_types(dtype, np.float32)  # 16-bit products overflow
    scores = np.matmul(q, k.swapaxes(-1, -2), dtype=wide) / q.shape[-1] ** 0.5
    allowed = fit_mask(allowed, scores.shape)
    has_key = allowed.any(axis=-1, keepdims=True)  # (..., queries, 1)
    scores = np.where(allowed, scores, -np.inf)
    weights = softmax(np.where(has_key, scores, 0)) * has_key
    return (weights @ v).astype(dtype), weights.astype(dtype)


def fit_mask(allowed: np.ndarray | bool, shape: tuple[int, ...]) -> np.ndarray:
    """Broadcast a mask to the scores' shape, unless that takes a guess."""
    mask = np.asarray(allowed)
    found = f"a {mask.dtype} mask of shape {mask.shape}"
    if mask.dtype != bool:
        raise TypeError(f"scores of shape {shape} need booleans, not {found}")
    misfit = f"{found} does not fit scores {shape}"
    if mask.ndim > 0 and mask.shape[-1] != shape[-1]:
        fix = f"sliding_window(queries, width, keys={shape[-1]})"
        raise ValueError(f"{misfit}: give each key a column, as in {fix}")
    if 2 < mask.ndim < len(shape):
        fix = "allowed[:, None] adds one for the heads"
        raise ValueError(f"{misfit}: give it {len(shape)} axes; {fix}")
    try:
        return np.broadcast_to(mask, shape)
    except ValueError:
        raise ValueError(misfit) from None
    # --8<-- [end:masked_attention]
