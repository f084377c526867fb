"""Read tokens and their vectors from a CSV file, as people save them."""

import codecs
import csv
import io
import os
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from bs4.dammit import UnicodeDammit

MAX_BYTES = 50_000_000
MAX_TOKENS = 10_000
MAX_VALUE = 1e150  # a score sums products of two values, and must stay finite
MAX_TITLE_LINES = 100

_TOKEN_NAMES = ("token", "tokens", "word", "words")
_INDEX_NAME = re.compile(r"|index|unnamed: 0(\.\d+)?")
# Right of the tokens, these could as well be features.
_LEADING_INDEX_NAME = re.compile(r"level_\d+|unnamed: [\d.]+")
_NUMBER = re.compile(r"[-+]?[.,]?\d+([.,]\d*)?(e[-+]?\d+)?")
_QUOTE_HELP = 'put the token in quotes and double its own: " is written """"'


class _Table(NamedTuple):
    """The cells under the header, and where each came from."""

    tokens: list[str]
    numbers: list[str]  # a row's cells joined by NUL, far smaller than a list
    rows: list[int]  # line numbers
    columns: list[str]  # a label for each feature

    def refuse(self, token: int, feature: int, problem: str) -> ValueError:
        cell = self.numbers[token].split("\0")[feature].strip()
        where = f"row {self.rows[token]}, {self.columns[feature]}"
        found = f"{cell[:40]!r} {problem}" if cell else "the cell is empty"
        return ValueError(f"{where}: {found}")


def read_tokens(
    path: str | os.PathLike[str], *, encoding: str | None = None
) -> tuple[list[str], np.ndarray]:
    """Read a CSV with a column named `token` and a column for each feature.

    Cells may be separated by commas, semicolons, tabs or `|`, and numbers may
    have decimal commas. Blank rows, empty columns, lines above the header and
    a saved pandas index are skipped. Tokens stay exactly as typed, spaces
    included.

    The limits are 50 MB, 10,000 tokens and values within 1e150 of zero.

    Args:
        path: The file. Its token column may also be named `word`, in the
            singular or the plural and in any letter case.
        encoding: Needed only when the file is not UTF-8, UTF-16 with a
            byte-order mark, or Western Windows text: `"cp1251"`, for example.

    Returns:
        The tokens, and their float64 vectors with shape `(T, width)`.

    Raises:
        ValueError: The file is malformed, ambiguous or past a limit. The
            message is one line that names the file, and the row and column
            where there is one. Rows are lines of the file, counted from 1.
        OSError: The file cannot be opened.

    Warns:
        UnicodeWarning: The file is not Unicode, so its encoding was assumed.
        UserWarning: The last row looks like a spreadsheet's totals.
    """
    try:
        lines = io.StringIO(_read_text(Path(path), encoding), newline="")
        head = list(islice(lines, MAX_TITLE_LINES + 1))
        start, separator = _find_header(head)
        rows = _split(chain(head[start:], lines), separator, start)
        table = _collect(rows, separator)
        vectors = _to_vectors(table)
        _refuse_thousands(table, "," if separator == ";" else ".")
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    if _ends_in_totals(table.tokens, vectors):
        note = "looks like a row of totals, but is read as a token"
        warnings.warn(f"{path}: row {table.rows[-1]} {note}", stacklevel=2)
    return table.tokens, vectors


def _read_text(path: Path, encoding: str | None) -> str:
    try:
        asked = [codecs.lookup(encoding).name] if encoding else []
    except LookupError:
        raise ValueError(f"no encoding is named {encoding!r}") from None
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise ValueError(f"larger than the limit of {MAX_BYTES / 1e6:g} MB")
    # A fixed order, since statistical guesses misread files of a few words.
    usual = ["utf-8", "cp1252", "latin-1"]
    decoded = UnicodeDammit(data, asked, user_encodings=usual)
    text, used = decoded.unicode_markup or "", decoded.original_encoding
    if "\0" in text:
        raise ValueError("not a text file; save it as CSV in UTF-8")
    if used and used not in asked and not used.startswith("utf"):
        advice = "if tokens look wrong, name its encoding or save it as UTF-8"
        message = f"{path}: read as {used}; {advice}"
        warnings.warn(message, UnicodeWarning, stacklevel=3)
    return text


def _name(cell: str) -> str:
    return cell.strip().strip('"').lower()


def _find_header(lines: list[str]) -> tuple[int, str]:
    """Return the header's index among the lines, and its separator."""
    if not any(line.strip() for line in lines):
        raise ValueError("no rows: the file is empty")
    separators = re.findall(r'(?i)^"?sep=([^\r\n"])', lines[0]) or ",;\t|"
    widths: dict[tuple[int, str], int] = {}
    row = row_width = 0  # of the first line of numbers
    for (index, line), separator in product(enumerate(lines), separators):
        names = [name for name in map(_name, line.split(separator)) if name]
        others = [name for name in names if name not in _TOKEN_NAMES]
        numbers = sum(1 for name in others if _NUMBER.fullmatch(name))
        # pandas names columns 0, 1, 2; other numbers make a row of data.
        is_data = numbers >= max(len(names) - 1, 1) and not _counts(others)
        if is_data and numbers > 1:
            row, row_width = index + 1, len(names)
            break
        if not is_data and 0 < len(others) < len(names):
            widths[index, separator] = len(names)
    if not widths:
        where = f" above the numbers in row {row}" if row else ""
        raise ValueError(
            f"no header{where}; the first row should name a token column and "
            "the features, like token,x,y"
        )
    # A title can mention tokens too, but it seldom has the rows' width.
    return max(widths, key=lambda at: (widths[at] == row_width, widths[at]))


def _counts(cells: Sequence[str]) -> bool:
    """Say whether the cells count up from 0 or from 1."""
    counted = [str(number) for number in range(len(cells) + 1)]
    return list(cells) in (counted[:-1], counted[1:])


def _split(
    lines: Iterable[str], separator: str, skipped: int
) -> Iterator[tuple[int, list[str]]]:
    """Yield each row that is not blank, with the number of its first line."""
    reader = csv.reader(lines, delimiter=separator, strict=True)
    row = skipped + 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield row, cells
            row = skipped + reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"row {row}: unbalanced quote or overlong cell ({error}); "
            f"{_QUOTE_HELP}"
        ) from None


def _collect(rows: Iterator[tuple[int, list[str]]], separator: str) -> _Table:
    """Sort the cells into tokens and numbers, checking each row's shape."""
    header_row, header = next(rows)
    names = [_name(cell) for cell in header]
    token_at = next((i for i, n in enumerate(names) if n in _TOKEN_NAMES), None)
    if token_at is None:
        raise ValueError(f"row {header_row}: no column is named token")
    features = [
        i
        for i, name in enumerate(names)
        if i != token_at
        and not _INDEX_NAME.fullmatch(name)
        and not (i < token_at and _LEADING_INDEX_NAME.fullmatch(name))
    ]
    if not features:
        raise ValueError(f"row {header_row}: no column of numbers")
    needed = max(i for i, name in enumerate(names) if name) + 1
    unnamed = [i for i in range(token_at, needed) if not names[i]]

    def column(index: int) -> str:
        name = header[index].strip() if index < len(header) else ""
        return f"column {index + 1}" + (f" ({name[:40]!r})" if name else "")

    def refuse(row: int, index: int, problem: str) -> ValueError:
        return ValueError(f"row {row}, {column(index)}: {problem}")

    table = _Table([], [], [], [column(i) for i in features])
    for row, cells in rows:
        if len(table.tokens) == MAX_TOKENS:
            raise ValueError(f"more than the limit of {MAX_TOKENS:,} tokens")
        if len(cells) < needed:
            problem = f"the row ends after {len(cells)} of {needed} cells"
            raise refuse(row, len(cells), problem)
        for index in chain(unnamed, range(needed, len(cells))):
            if cells[index].strip():
                problem = f"{cells[index][:40]!r} has no header above it"
                advice = f"quote any cell that contains {separator!r}"
                raise refuse(row, index, f"{problem}; {advice}")
        token = cells[token_at]
        if not token:
            raise refuse(row, token_at, "the cell is empty")
        # Two bare quote tokens are valid CSV for one cell of several rows.
        if re.search("[\r\n]", token) and token.count(separator) >= needed - 1:
            problem = f"a quote runs on into the next row; {_QUOTE_HELP}"
            raise refuse(row, token_at, problem)
        table.tokens.append(token)
        table.numbers.append("\0".join([cells[i] for i in features]))
        table.rows.append(row)
    if not table.tokens:
        raise ValueError(f"no rows under the header in row {header_row}")
    _refuse_row_numbers(table, sum(i < token_at for i in features))
    return table


def _refuse_row_numbers(table: _Table, leading: int) -> None:
    """Stop at a named column, left of the tokens, that counts the rows."""
    cells = (row.split("\0", leading)[:leading] for row in table.numbers)
    for feature, values in enumerate(zip(*cells)):
        if len(values) > 2 and _counts(values):
            advice = "name the column index, or move it right of the tokens"
            problem = f"may be a row number or a feature; {advice}"
            raise table.refuse(0, feature, problem)


def _to_vectors(table: _Table) -> np.ndarray:
    vectors = np.empty((len(table.tokens), len(table.columns)))
    for token, row in enumerate(table.numbers):
        # float() would take 1_0 for ten, and refuse a typeset minus sign.
        row = row.replace(",", ".").replace("−", "-").replace("_", "?")
        vectors[token] = [_to_float(cell) for cell in row.split("\0")]
    wrong = np.argwhere(~(np.abs(vectors) <= MAX_VALUE))
    if wrong.size:
        token, feature = map(int, wrong[0])
        problem = f"is beyond {MAX_VALUE:g}, so scores could overflow"
        if np.isnan(vectors[token, feature]):
            problem = "is not a number"
        if np.isnan(vectors[:, feature]).all():
            problem += "; if this column is not a feature, delete it"
        raise table.refuse(token, feature, problem)
    return vectors


def _to_float(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return np.nan


def _refuse_thousands(table: _Table, usual_mark: str) -> None:
    """Stop at a number like 1,234 unless the file shows what its mark means."""
    text = "\0".join(table.numbers)
    marks = [mark for mark in ".," if mark in text]
    if marks == [usual_mark]:
        return
    for mark in marks:
        grouped = re.compile(rf"(?<!\d)[1-9]\d{{0,2}}[{mark}]\d{{3}}(?![\deE])")
        first = grouped.search(text)
        if first is None:
            continue
        if len(marks) == 2 or len(grouped.findall(text)) == text.count(mark):
            cell = text.count("\0", 0, first.start())
            token, feature = divmod(cell, len(table.columns))
            advice = f"remove the {mark!r}, or add a 0 if it starts decimals"
            problem = f"may be a decimal or thousands; {advice}"
            raise table.refuse(token, feature, problem)


def _ends_in_totals(tokens: list[str], vectors: np.ndarray) -> bool:
    named = re.search("total|sum|gesamt", tokens[-1].lower()) is not None
    return named and np.allclose(vectors[:-1].sum(axis=0), vectors[-1])
