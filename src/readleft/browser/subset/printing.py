"""Write an array as PyTorch prints a tensor, at its default options."""

import numpy as np

from readleft.browser.errors import NotInSubset

_LINE, _START = 80, len("tensor(")


def text(array: np.ndarray) -> str:
    if not 0 < array.size <= 1000:
        raise NotInSubset(f"Printing {array.size} numbers", "Use .numpy().")
    measured, style = array.ravel(), "{}"  # `measured` sets a cell's width
    if array.dtype.kind == "f":
        measured = array[np.isfinite(array) & (array != 0)].astype(float)
        style = "{:.4f}" if (measured % 1).any() else "{:#.0f}"
        low, high = np.sort(abs(measured))[[0, -1]] if measured.size else (1, 1)
        if float(high) / float(low) > 1000 or high > 1e8 or low < 1e-4:
            style = "{:.4e}"
    width = max((len(style.format(x)) for x in measured.tolist()), default=1)

    def nested(part: object, indent: int) -> str:
        if not isinstance(part, list):
            return style.format(part).rjust(width)
        items = [nested(item, indent + 1) for item in part]
        depth = array.ndim - (indent - _START)
        if depth == 1:
            count = max(1, (_LINE - indent) // (width + 2))
            starts = range(0, len(items), count)
            items = [", ".join(items[i : i + count]) for i in starts]
        gap = "," + "\n" * max(1, depth - 1) + " " * (indent + 1)
        return f"[{gap.join(items)}]"

    body = f"tensor({nested(array.tolist(), _START)}"
    if array.dtype.name in ("int32", "float64"):
        suffix = f"dtype=torch.{array.dtype}"
        fits = len(body.rpartition("\n")[2] + suffix) + 4 <= _LINE
        body += (", " if fits else ",\n" + " " * _START) + suffix
    return body + ")"
