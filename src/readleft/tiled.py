"""Causal attention that never computes most of the hidden triangle."""

import numpy as np


# --8<-- [start:tiled_causal_attention]
def tiled_causal_attention(
    q: np.ndarray, k: np.ndarray, v: np.ndarray, block: int = 128
) -> np.ndarray:
    """Return causal attention's context, `block` queries at a time.

    Each block scores only the keys up to its own end, so memory is linear in
    length. Leading axes broadcast, and the dtype is kept. With fewer queries
    than keys, the queries are the last tokens, as with a cache.

    Softmax's division comes last, which costs range: in float32, values
    above 1e20 in size can overflow, and those below 1e-24 can round to 0.
    """
    queries, keys = q.shape[-2], k.shape[-2]
    if not queries <= keys == v.shape[-2] or q.shape[-1] != k.shape[-1]:
        raise ValueError(f"q {q.shape}, k {k.shape}, v {v.shape} do not fit")
    if block < 1:
        raise ValueError(f"block must be at least 1, got {block}")
    dtype = np.result_type(q, k, v, 1.0)
    wide = np.promote_types(dtype, np.float32)  # 16-bit products overflow
    q, k, v = (x.astype(wide, copy=False) for x in (q, k, v))
    q = q / q.shape[-1] ** 0.5

    # No score exceeds |query| * |key|. Below 30, exp stays in range unshifted.
    q_size, k_size = (np.einsum("...i,...i", x, x) ** 0.5 for x in (q, k))
    longest = np.maximum.accumulate(k_size, axis=-1)[..., keys - queries :]
    safe = (longest < 30 / (q_size + 1e-9))[..., None]  # (..., queries, 1)

    leading = np.broadcast_shapes(safe.shape[:-2], v.shape[:-2])
    context = np.empty((*leading, queries, v.shape[-1]), dtype)
    for start in range(0, queries, block):
        size = min(block, queries - start)
        rows, seen = slice(start, start + size), keys - queries + start + size
        scores = q[..., rows, :] @ k[..., :seen, :].mT  # (..., size, seen)
        np.copyto(scores[..., -size:], -np.inf, where=~np.tri(size, dtype=bool))
        if not safe[..., rows, :].all():
            scores -= scores.max(axis=-1, keepdims=True) * ~safe[..., rows, :]
        exps = np.exp(scores, out=scores)
        totals = exps @ np.ones((seen, 1), wide)  # quicker than sum
        context[..., rows, :] = exps @ v[..., :seen, :] / totals
    return context
    # --8<-- [end:tiled_causal_attention]
