"""The text and the picture of `readleft explain`."""

import unicodedata

import numpy as np

from readleft.sentence.reading import (
    Reading,
    attend,
    edit_the_future,
    edit_value,
    future_share,
    read,
)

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
    length, features = vectors.shape
    names = [f"{i} {_label(token)}" for i, token in enumerate(tokens)]
    readings = {mask: read(vectors, mask=mask) for mask in _TITLES}
    sections = [f"Tokens: {length:,}. Features: {features:,}."]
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
    panels = {}
    for mask, title in _TITLES.items():
        weights = attend(vectors, 0, MAX_DRAWN, mask=mask)[1][:, :MAX_DRAWN]
        # A weight that underflows to 0 would be drawn as a blocked cell.
        weights = np.maximum(weights, np.finfo(weights.dtype).tiny)
        panels[title + cut] = np.tril(weights) if mask else weights
    labels = [_label(token) for token in tokens[:MAX_DRAWN]]
    heatmaps(panels, labels, path, leaks=~np.tri(len(labels), dtype=bool))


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
    changes = {
        title: edit_the_future(vectors, mask=m, before=readings[m].context)
        for m, title in _TITLES.items()
    }
    for title, change in changes.items():
        # Significant digits, so that a faint leak never prints as 0.0.
        lines.append(f"  {title + ':':<17} {float(f'{change:.7g}')}")
    if not any(changes.values()):
        lines.append(
            "This edit shows nothing: even without the mask, the last token's "
            "weight is\nlost in rounding. Try vectors with smaller values."
        )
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
