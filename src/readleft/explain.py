"""The core lessons' numbers, for any sentence of token vectors."""

import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from readleft.attention import masked_attention
from readleft.masks import causal

_BLOCK = 64  # query rows held at once, so that memory is linear in length


class Reading(NamedTuple):
    """What each token reads, either without or with the mask.

    Attributes:
        context: The outputs, `(T, width)`.
        future_share: The weight that goes to later tokens, `(T,)`.
        row_sums: The sum of each token's weights, `(T,)`.
        top_key: The position that each token reads most, `(T,)`.
        top_weight: The weight that goes to that position, `(T,)`.
    """

    context: np.ndarray
    future_share: np.ndarray
    row_sums: np.ndarray
    top_key: np.ndarray
    top_weight: np.ndarray


def attend(
    vectors: np.ndarray, start: int = 0, stop: int | None = None, *, mask: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Return (context, weights) for the queries `vectors[start:stop]`.

    `vectors` is `(T, width)`, and the weights have all T columns.
    """
    queries = vectors[start:stop]
    allowed: np.ndarray | bool = True
    if mask:
        seen = start + len(queries)
        later = len(vectors) - seen
        allowed = np.pad(causal(len(queries), seen), [(0, 0), (0, later)])
    return masked_attention(queries, vectors, vectors, allowed)


def future_share(weights: np.ndarray, start: int = 0) -> np.ndarray:
    """Return each row's weight on later tokens; row 0 is position `start`."""
    return np.triu(weights, k=start + 1).sum(axis=-1)


def read(vectors: np.ndarray, *, mask: bool) -> Reading:
    """Summarise every token's weights without holding the T by T grid."""
    parts = [
        Reading(
            context,
            future_share(weights, start),
            weights.sum(axis=-1),
            weights.argmax(axis=-1),
            weights.max(axis=-1),
        )
        for start, context, weights in _blocks(vectors, mask)
    ]
    return Reading(*map(np.concatenate, zip(*parts)))


def edit_value(vectors: np.ndarray) -> float:
    """Return 9, as in the lessons, or -9 if the last vector is all 9s."""
    return -9.0 if (vectors[-1] == 9).all() else 9.0


def edit_the_future(
    vectors: np.ndarray, *, mask: bool, before: np.ndarray | None = None
) -> float:
    """Overwrite the last vector; return the largest change in earlier outputs.

    Args:
        vectors: `(T, width)`. A copy is edited, with `edit_value(vectors)`.
        mask: Whether attention is causal.
        before: The unedited context from `read`, to save computing it again.
    """
    if before is None:
        before = read(vectors, mask=mask).context
    edited = vectors.copy()
    edited[-1] = edit_value(vectors)
    after = np.concatenate([context for _, context, _ in _blocks(edited, mask)])
    return float(np.abs(after - before)[:-1].max(initial=0))


def _blocks(
    vectors: np.ndarray, mask: bool
) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
    for start in range(0, len(vectors), _BLOCK):
        yield start, *attend(vectors, start, start + _BLOCK, mask=mask)


# Everything above computes; everything below presents.

MAX_GRID = 12  # tokens whose weights fit across a terminal
MAX_ROWS = 40  # rows of a table that is printed whole
MAX_DRAWN = 256  # tokens whose cells are still visible in a heatmap
_TITLES = {False: "without the mask", True: "with the mask"}


def find_token(
    tokens: list[str], token: str | None, position: int | None = None
) -> int | None:
    """Return the position chosen by name or by number, or None for no choice.

    Raises:
        ValueError: No token fits the choice, or more than one does.
    """
    if position is not None:
        if position not in range(len(tokens)):
            last = len(tokens) - 1
            raise ValueError(f"no position {position}; they run 0 to {last}")
        if token not in (None, tokens[position]):
            found = tokens[position]
            raise ValueError(f"position {position} is {found!r}, not {token!r}")
        return position
    if token is None:
        return None
    places = [i for i, name in enumerate(tokens) if name == token]
    if len(places) == 1:
        return places[0]
    if places:
        raise ValueError(
            f"{token!r} is at positions {_some(places)}; choose with --position"
        )
    plain = token.strip().casefold()
    near = [name for name in tokens if name.strip().casefold() == plain]
    names = _some(list(dict.fromkeys(near or tokens)))
    raise ValueError(f"no token is {token!r}; the file has {names}")


def describe(
    tokens: list[str], vectors: np.ndarray, position: int | None = None
) -> str:
    """Return the text of `readleft explain`, for one position or for all."""
    length, width = vectors.shape
    names = [f"{i} {_label(token)}" for i, token in enumerate(tokens)]
    readings = {mask: read(vectors, mask=mask) for mask in _TITLES}
    sections = [f"Tokens: {length:,}. Features: {width:,}."]
    if position is not None:
        sections += _one_token(names, vectors, position)
    elif length <= MAX_GRID:
        sections += [_grid(names, vectors, mask) for mask in _TITLES]
    else:
        sections += _summary(names, readings)
    sections.append(_edit_test(names, vectors, readings))
    return "\n\n".join(sections)


def draw(tokens: list[str], vectors: np.ndarray, path: str) -> None:
    """Save both heatmaps, cut to the first 256 tokens of a longer sentence."""
    from readleft.plots import heatmaps

    cut = f" (first {MAX_DRAWN})" if len(tokens) > MAX_DRAWN else ""
    panels = {
        title + cut: attend(vectors, 0, MAX_DRAWN, mask=mask)[1][:, :MAX_DRAWN]
        for mask, title in _TITLES.items()
    }
    heatmaps(panels, [_label(token) for token in tokens[:MAX_DRAWN]], path)


def _grid(names: list[str], vectors: np.ndarray, mask: bool) -> str:
    _, weights = attend(vectors, mask=mask)
    rows = [["query", *map(str, range(len(names))), "row sum", "future share"]]
    for name, row, share in zip(names, weights, future_share(weights)):
        cells = [f"{weight:.3f}" for weight in (*row, row.sum())]
        rows.append([name, *cells, f"{share:.1%}"])
    return f"Weights {_TITLES[mask]}; columns are keys\n{_table(rows)}"


def _summary(names: list[str], readings: dict[bool, Reading]) -> list[str]:
    free = readings[False]
    rows = [["query", "future share", "reads most", "with the mask"]]
    shown = range(len(names)) if len(names) <= MAX_ROWS else _ends(len(names))
    for i in shown:
        if i is None:
            rows.append(["...", "", "", ""])
            continue
        tops = [
            f"{names[reading.top_key[i]]} ({reading.top_weight[i]:.3f})"
            for reading in readings.values()
        ]
        rows.append([names[i], f"{free.future_share[i]:.1%}", *tops])
    totals = [["", *_TITLES.values()], ["mean future share"]]
    totals += [["largest future share"], ["row sums"]]
    for _, shares, sums, _, _ in readings.values():
        totals[1].append(f"{shares.mean():.1%}")
        totals[2].append(f"{shares.max():.1%}")
        totals[3].append(f"{sums.min():.3f} to {sums.max():.3f}")
    advice = "For one token's weights, add --token or --position."
    return [_table(rows), _table(totals), advice]


def _ends(length: int) -> list[int | None]:
    return [*range(10), None, *range(length - 10, length)]


def _one_token(
    names: list[str], vectors: np.ndarray, position: int
) -> list[str]:
    results = [attend(vectors, position, position + 1, mask=m) for m in _TITLES]
    weights = np.concatenate([weights for _, weights in results])  # (2, T)
    keys = np.arange(len(names))
    if len(keys) > MAX_ROWS:
        keys = np.unique(np.argsort(-weights, kind="stable")[:, :10])
    columns = [(names[key], weights[:, key]) for key in keys]
    if hidden := len(names) - len(keys):
        rest = np.delete(weights, keys, axis=1).sum(axis=1)
        columns.append((f"{hidden:,} smaller ones", rest))
    columns.append(("row sum", weights.sum(axis=1)))
    rows = [["key", *_TITLES.values()]]
    rows += [[name, *(f"{w:.3f}" for w in pair)] for name, pair in columns]
    shares = [future_share(row, position)[0] for _, row in results]
    rows.append(["future share", *(f"{share:.1%}" for share in shares)])
    contexts = [
        f"Context {title}: "
        + np.array2string(context[0], 200, 3, True, threshold=8)
        for title, (context, _) in zip(_TITLES.values(), results)
    ]
    table = f"Weights of token {names[position]}\n{_table(rows)}"
    return [table, "\n".join(contexts)]


def _edit_test(
    names: list[str], vectors: np.ndarray, readings: dict[bool, Reading]
) -> str:
    if len(names) == 1:
        return "Edit the future: a single token has no future to edit."
    lines = [
        f"Edit the future: every feature of token {names[-1]} becomes "
        f"{edit_value(vectors):g}.",
        "Largest change in any earlier context value",
    ]
    for mask, title in _TITLES.items():
        before = readings[mask].context
        change = edit_the_future(vectors, mask=mask, before=before)
        # Significant digits, so that a faint leak never prints as 0.0.
        lines.append(f"  {title + ':':<17} {float(f'{change:.7g}')}")
    return "\n".join(lines)


def _label(token: str) -> str:
    """Quote a token whose spaces or control characters would not show."""
    if len(token) > 24:
        token = token[:21] + "..."
    plain = token.isprintable() and token == token.strip()
    return token if plain else repr(token)


def _some(items: list[int] | list[str]) -> str:
    return ", ".join(map(repr, items[:10])) + ", ..." * (len(items) > 10)


def _table(rows: list[list[str]]) -> str:
    """Align the first column left and the others right."""
    widths = [max(map(_width, column)) for column in zip(*rows)]
    lines = []
    for row in rows:
        gaps = [" " * (width - _width(c)) for c, width in zip(row, widths)]
        cells = [row[0] + gaps[0], *map(str.__add__, gaps[1:], row[1:])]
        lines.append("  ".join(cells).rstrip())
    return "\n".join(lines)


def _width(text: str) -> int:
    """Count terminal cells: two for a wide character, none for an accent."""
    marks = sum(unicodedata.category(c) in ("Mn", "Me") for c in text)
    wide = sum(unicodedata.east_asian_width(c) in ("W", "F") for c in text)
    return len(text) - marks + wide
