"""Read tokens and their vectors from a CSV file, as people save them."""

import csv
import io
import os
import re
import warnings
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from bs4.dammit import UnicodeDammit

from readleft.sentence import columns
from readleft.sentence.header import counts, find_header, plain

MAX_BYTES = 50_000_000
MAX_TOKENS = 10_000
MAX_VALUE = 1e150  # a score sums products of two values, and must stay finite
MAX_TITLE_LINES = 100
MAX_LISTED = 8  # columns named in one message

_SAMPLE_ROWS = 20  # enough to see which column holds text
_QUOTE_HELP = 'put the token in quotes and double its own: " is written """"'


class Sentence(NamedTuple):
    """What a file holds, and how it was read."""

    tokens: list[str]
    vectors: np.ndarray
    used: str  # says which columns gave the tokens and the features
    notes: list[Warning]


class _Table(NamedTuple):
    """The cells under the header, and where each came from."""

    tokens: list[str]
    numbers: list[str]  # a row's cells joined by NUL, far smaller than a list
    rows: list[int]  # line numbers
    header: list[str]
    token_at: int
    places: list[int]  # the column of each of a row's numbers

    def column(self, feature: int) -> str:
        return _column(self.header, self.places[feature])

    def refuse(self, token: int, feature: int, problem: str) -> ValueError:
        cell = self.numbers[token].split("\0")[feature].strip()
        where = f"row {self.rows[token]}, {self.column(feature)}"
        found = f"{cell[:40]!r} {problem}" if cell else "the cell is empty"
        return ValueError(f"{where}: {found}")


def read_tokens(
    path: str | os.PathLike[str], *, encoding: str | None = None
) -> tuple[list[str], np.ndarray]:
    """Read a CSV with a column named `token` and a column for each feature.

    Cells may be separated by commas, semicolons, tabs or `|`, and numbers may
    have decimal commas. Blank rows, empty columns, lines above the header and
    a saved pandas index are skipped. So are columns such as `token_id` and
    `position`, with a warning. Tokens stay exactly as typed, spaces included.

    The limits are 50 MB, 10,000 tokens and values within 1e150 of zero.

    Args:
        path: The file. Its token column may also be named `word`, in the
            singular or the plural and in any letter case. With no such name,
            the first column of text holds the tokens.
        encoding: Needed only when the file is not UTF-8, UTF-16 with a
            byte-order mark, or Western Windows text: `"cp1251"`, for example.
            A file that is not valid in the named encoding is refused.

    Returns:
        The tokens, and their float64 vectors with shape `(T, features)`.

    Raises:
        ValueError: The file is malformed, ambiguous or past a limit. The
            message is one line that names the file, and the row and column
            where there is one. Rows are lines of the file, counted from 1.
        OSError: The file cannot be opened.

    Warns:
        UnicodeWarning: The file is not Unicode, so its encoding was assumed.
        UserWarning: A column of ids or positions is left out, a feature looks
            like one, or the last row looks like a spreadsheet's totals.
    """
    sentence = read_sentence(path, encoding=encoding)
    for note in sentence.notes:
        warnings.warn(note, stacklevel=2)
    return sentence.tokens, sentence.vectors


def read_sentence(
    path: str | os.PathLike[str], *, encoding: str | None = None
) -> Sentence:
    """Like `read_tokens`, but return the warnings and the columns used too."""
    try:
        text, notes = _read_text(Path(path), encoding)
        lines = io.StringIO(text, newline="")
        head = list(islice(lines, MAX_TITLE_LINES + 1))
        start, separator = find_header(head)
        rows = _split(chain(head[start:], lines), separator, start)
        table = _collect(rows, separator)
        numbers = _to_vectors(table)
        _refuse_thousands(table, "," if separator == ";" else ".")
        features, remarks = _choose_features(table, numbers)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    vectors = numbers.take(features, axis=1)
    if _ends_in_totals(table.tokens, vectors):
        remark = "looks like a row of totals, but is read as a token"
        remarks.append(f"row {table.rows[-1]} {remark}")
    notes += map(UserWarning, remarks)
    names = [repr(table.header[table.places[i]].strip()[:40]) for i in features]
    used = (
        f"The tokens are {_column(table.header, table.token_at)}. "
        f"The features are {_listed(names)}."
    )
    named_notes = [type(note)(f"{path}: {note}") for note in notes]
    return Sentence(table.tokens, vectors, used, named_notes)


def _read_text(path: Path, encoding: str | None) -> tuple[str, list[Warning]]:
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise ValueError(f"larger than the limit of {MAX_BYTES / 1e6:g} MB")
    if encoding:
        text, used = _decode(data, encoding), None
    else:
        # A fixed order, since statistical guesses misread files of a few words.
        usual = ["utf-8", "cp1252", "latin-1"]
        decoded = UnicodeDammit(data, user_encodings=usual)
        text, used = decoded.unicode_markup or "", decoded.original_encoding
    if "\0" in text:
        raise ValueError("not a text file; save it as CSV in UTF-8")
    if not used or used.startswith("utf"):
        return text, []
    advice = "if tokens look wrong, name its encoding or save it as UTF-8"
    return text, [UnicodeWarning(f"read as {used}; {advice}")]


def _decode(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise ValueError(f"no encoding is named {encoding!r}") from None
    except UnicodeDecodeError as error:
        row = error.object[: error.start].count(b"\n") + 1
        byte = error.object[error.start]
        raise ValueError(
            f"row {row}: byte {byte:#04x} is not valid {encoding}; name the "
            "encoding that the file was saved in"
        ) from None


def _column(header: list[str], index: int) -> str:
    name = header[index].strip() if index < len(header) else ""
    return f"column {index + 1}" + (f" ({name[:40]!r})" if name else "")


def _listed(names: list[str]) -> str:
    if len(names) > MAX_LISTED:
        names = [*names[: MAX_LISTED - 2], "...", names[-1]]
    return ", ".join(names)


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
    names = [plain(cell) for cell in header]
    sample = list(islice(rows, _SAMPLE_ROWS))
    if not sample:
        raise ValueError(f"no rows under the header in row {header_row}")
    token_at = columns.token_column(names, [cells for _, cells in sample])
    if token_at is None:
        problem = "no column is named token, and none holds text"
        advice = "add the tokens, or name their column token"
        raise ValueError(f"row {header_row}: {problem}; {advice}")
    places = columns.number_columns(names, token_at)
    if not places:
        raise ValueError(f"row {header_row}: no column of numbers")
    needed = max(i for i, name in enumerate(names) if name or i == token_at) + 1
    unnamed = [i for i in range(token_at + 1, needed) if not names[i]]

    def refuse(row: int, index: int, problem: str) -> ValueError:
        return ValueError(f"row {row}, {_column(header, index)}: {problem}")

    table = _Table([], [], [], header, token_at, places)
    for row, cells in chain(sample, rows):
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
        table.numbers.append("\0".join([cells[i] for i in places]))
        table.rows.append(row)
    return table


def _choose_features(
    table: _Table, numbers: np.ndarray
) -> tuple[list[int], list[str]]:
    """Return which of a row's numbers are features, and remarks on that."""
    names = [plain(table.header[place]) for place in table.places]
    left_out = columns.bookkeeping(names, numbers)
    remarks = [
        f"{table.column(i)} holds {kind}, so it is not used as a feature"
        for i, kind in left_out.items()
    ]
    features = [i for i in range(len(names)) if i not in left_out]
    if not features:
        raise ValueError(f"no column of features: {remarks[0]}")
    _refuse_row_numbers(table, features)
    doubts = columns.doubtful(
        [names[i] for i in features], numbers[:, features]
    )
    return features, remarks + [
        f"{table.column(features[i])} is used as a feature; if it holds "
        f"{kind}, name it id to leave it out"
        for i, kind in islice(doubts.items(), MAX_LISTED)
    ]


def _refuse_row_numbers(table: _Table, features: list[int]) -> None:
    """Stop at a feature, left of the tokens, that counts the rows."""
    leading = sum(place < table.token_at for place in table.places)
    cells = (row.split("\0", leading)[:leading] for row in table.numbers)
    for feature, values in enumerate(zip(*cells)):
        if feature in features and len(values) > 2 and counts(values):
            advice = "name the column index, or move it right of the tokens"
            problem = f"may be a row number or a feature; {advice}"
            raise table.refuse(0, feature, problem)


def _to_vectors(table: _Table) -> np.ndarray:
    vectors = np.empty((len(table.tokens), len(table.places)))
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
            token, feature = divmod(cell, len(table.places))
            advice = f"remove the {mark!r}, or add a 0 if it starts decimals"
            problem = f"may be a decimal or thousands; {advice}"
            raise table.refuse(token, feature, problem)


def _ends_in_totals(tokens: list[str], vectors: np.ndarray) -> bool:
    named = re.search("total|sum|gesamt", tokens[-1].lower()) is not None
    return named and np.allclose(vectors[:-1].sum(axis=0), vectors[-1])
