"""Attention masks that combine with `&` and `|`.

Every mask is a boolean array. Rows are queries, columns are keys, and `True`
means *may read*. All but `padding` include the causal rule, which `prefix` and
`block_causal` relax on purpose. `reach` follows a mask through several layers.

A mask lines up with the scores from the right. So when scores are
`(batch, heads, T, T)`, a mask that differs between batch rows needs an axis
for the heads: write `padding(real[:, None])` and `packed(documents[:, None])`.
`masked_attention` refuses a mask without that axis. NumPy's `&` and other
libraries do not, and put the batch on the heads: add the axis to each such mask
before you combine them or pass them on.
"""

import numpy as np


# --8<-- [start:causal]
def causal(queries: int, keys: int | None = None) -> np.ndarray:
    """Let each token read itself and earlier ones; shape (queries, keys).

    With a cache, the queries are the last of the keys, so the triangle ends
    in the bottom right corner. `causal(2, 4)` is:

        1 1 1 0
        1 1 1 1
    """
    keys = queries if keys is None else keys
    if not 0 <= queries <= keys:
        raise ValueError(f"need 0 <= queries <= keys, got {queries} and {keys}")
    return np.tril(np.ones((queries, keys), dtype=bool), k=keys - queries)
    # --8<-- [end:causal]


# --8<-- [start:padding]
def padding(real: np.ndarray) -> np.ndarray:
    """Hide the padding's columns; (..., keys) becomes (..., 1, keys).

    `real` is `True` or 1 for a token and `False` or 0 for padding. If the
    scores have a heads axis, pass `real[:, None]` to get (batch, 1, 1, keys).
    `causal(3) & padding([1, 1, 0])` is:

        1 0 0
        1 1 0
        1 1 0
    """
    real = np.asarray(real)
    if real.ndim == 0 or not np.isin(real, (0, 1)).all():
        raise ValueError("real needs a 1 for each token and a 0 for padding")
    return real[..., None, :] == 1  # one row, shared by every query
    # --8<-- [end:padding]


# --8<-- [start:sliding_window]
def sliding_window(
    queries: int, width: int, *, keys: int | None = None
) -> np.ndarray:
    """Let each token read the last `width` tokens, counting itself.

    The shape is that of `causal(queries, keys)`. `sliding_window(3, 2)` is:

        1 0 0
        1 1 0
        0 1 1
    """
    if width < 1 or width % 1:
        raise ValueError(f"width must be a whole number from 1, got {width}")
    allowed = causal(queries, keys)
    cached = allowed.shape[1] - queries
    return np.triu(allowed, k=cached - (width - 1))
    # --8<-- [end:sliding_window]


# --8<-- [start:prefix]
def prefix(queries: int, size: int, *, keys: int | None = None) -> np.ndarray:
    """Let every token read the first `size` tokens, and otherwise only left.

    The shape is that of `causal(queries, keys)`. `prefix(3, 2)` is:

        1 1 0
        1 1 0
        1 1 1
    """
    allowed = causal(queries, keys)
    keys = allowed.shape[1]
    if size not in range(keys + 1):
        raise ValueError(f"size must be a whole number 0 to {keys}, got {size}")
    return allowed | (np.arange(keys) < size)
    # --8<-- [end:prefix]


# --8<-- [start:packed]
def packed(documents: np.ndarray) -> np.ndarray:
    """Let each token read left within its own document; shape (..., T, T).

    `documents` is (..., T) and gives each token its document's number. If the
    scores have a heads axis, pass `documents[:, None]`. `packed([0, 0, 1])` is:

        1 0 0
        1 1 0
        0 0 1
    """
    documents = np.asarray(documents)
    if documents.ndim == 0 or documents.dtype.kind not in "iu":
        raise ValueError("documents needs one integer for each token")
    same = documents[..., :, None] == documents[..., None, :]
    return same & causal(documents.shape[-1])
    # --8<-- [end:packed]


# --8<-- [start:sinks]
def sinks(queries: int, count: int, *, keys: int | None = None) -> np.ndarray:
    """Let each token read the first `count` tokens, unless they come later.

    The shape is that of `causal(queries, keys)`. Add it to a window with `|`.
    `sinks(4, 1) | sliding_window(4, 2)` is:

        1 0 0 0
        1 1 0 0
        1 1 1 0
        1 0 1 1
    """
    if count < 0 or count % 1:
        raise ValueError(f"count must be a whole number from 0, got {count}")
    allowed = causal(queries, keys)
    return allowed & (np.arange(allowed.shape[1]) < count)
    # --8<-- [end:sinks]


# --8<-- [start:block_causal]
def block_causal(blocks: np.ndarray) -> np.ndarray:
    """Let each token read all of its own block and the earlier blocks.

    `blocks` is (..., T) and gives each token its block's number, counting up.
    The result is (..., T, T). `block_causal([0, 1, 1])` is:

        1 0 0
        1 1 1
        1 1 1
    """
    blocks = np.asarray(blocks)
    if blocks.ndim == 0 or blocks.dtype.kind not in "iu":
        raise ValueError("blocks needs one integer for each token")
    if (blocks[..., 1:] < blocks[..., :-1]).any():
        raise ValueError("the numbers in blocks must never go down")
    return blocks[..., :, None] >= blocks[..., None, :]
    # --8<-- [end:block_causal]


# --8<-- [start:tree]
def tree(parents: list[int]) -> np.ndarray:
    """Let each token read itself and its ancestors; shape (T, T).

    `parents[i]` is the earlier token that token `i` follows, or -1 for none.
    `tree([-1, 0, 0])` is:

        1 0 0
        1 1 0
        1 0 1
    """
    allowed = np.eye(len(parents), dtype=bool)
    for token, parent in enumerate(parents):
        if not -1 <= parent < token:
            raise ValueError(f"token {token} cannot follow token {parent}")
        if parent >= 0:
            allowed[token] |= allowed[parent]
    return allowed
    # --8<-- [end:tree]


# --8<-- [start:reach]
def reach(allowed: np.ndarray, layers: int) -> np.ndarray:
    """Return which inputs each output can depend on after `layers` layers.

    `allowed` is (..., T, T), and so is the result. Every layer uses that mask
    and has a residual connection, so a token always reaches itself.
    `reach(sliding_window(4, 2), 2)` is:

        1 0 0 0
        1 1 0 0
        1 1 1 0
        0 1 1 1
    """
    allowed = np.asarray(allowed)
    if allowed.dtype != bool:
        raise TypeError(f"allowed must be boolean, not {allowed.dtype}")
    if allowed.ndim < 2 or allowed.shape[-2] != allowed.shape[-1]:
        raise ValueError(f"allowed must be (..., T, T), not {allowed.shape}")
    if layers < 1 or layers % 1:
        raise ValueError(f"layers must be a whole number from 1, got {layers}")
    if layers == 1:
        return allowed | np.eye(allowed.shape[-1], dtype=bool)
    half = reach(allowed, layers // 2)
    both = _through(half, half)
    return _through(reach(allowed, 1), both) if layers % 2 else both


def _through(later: np.ndarray, earlier: np.ndarray) -> np.ndarray:
    """Give each row of `later` the union of the rows of `earlier` it reads."""
    bits = np.packbits(earlier, axis=-1)  # eight cells a byte, for speed
    union = np.empty_like(bits)
    for row in np.ndindex(later.shape[:-1]):  # (..., query)
        union[row] = np.bitwise_or.reduce(bits[row[:-1]][later[row]])
    return np.unpackbits(union, axis=-1, count=earlier.shape[-1]) == 1
    # --8<-- [end:reach]
