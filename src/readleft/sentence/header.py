"""Find a CSV file's header among its first lines."""

import re
from collections.abc import Sequence
from itertools import pairwise, product

TOKEN_NAMES = ("token", "tokens", "word", "words")
INDEX_NAME = re.compile(r"|index|unnamed: 0(\.\d+)?")
_NUMBER = re.compile(r"[-+−]?[.,]?\d+([.,]\d*)?(e[-+]?\d+)?")


def plain(cell: str) -> str:
    return cell.strip().strip('"').lower()


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(plain(cell)) is not None


def counts(cells: Sequence[str]) -> bool:
    """Say whether the cells count up from 0 or from 1."""
    counted = [str(number) for number in range(len(cells) + 1)]
    return list(cells) in (counted[:-1], counted[1:])


def find_header(lines: list[str]) -> tuple[int, str]:
    """Return the header's index among the lines, and its separator."""
    if not any(line.strip() for line in lines):
        raise ValueError("no rows: the file is empty")
    separators = re.findall(r'(?i)^"?sep=([^\r\n"])', lines[0]) or ",;\t|"
    named, first_data = _naming_tokens(lines, separators)
    unnamed = _above_numbers(lines, separators)
    if named and unnamed:
        # Among the rows under a saved index, word,0,1 is one more row.
        names, above = (_cells(lines[i], sep) for i, sep in (named, unnamed))
        between = any(map(str.strip, lines[unnamed[0] + 1 : named[0]]))
        if between and _is_index(above[0]) and any(map(is_number, names)):
            return unnamed
    if header := named or unnamed:
        return header
    where = f" above the numbers in row {first_data}" if first_data else ""
    raise ValueError(
        f"no header{where}; the first row should name a token column and "
        "the features, like token,x,y"
    )


def _naming_tokens(
    lines: list[str], separators: Sequence[str]
) -> tuple[tuple[int, str] | None, int]:
    """A header with a token column, and the row at which numbers begin."""
    widths: dict[tuple[int, str], int] = {}
    row = row_width = 0
    for (index, line), separator in product(enumerate(lines), separators):
        names = [name for name in _cells(line, separator) if name]
        others = [name for name in names if name not in TOKEN_NAMES]
        numbers = sum(map(is_number, others))
        # pandas names columns 0, 1, 2; other numbers make a row of data.
        is_data = numbers >= max(len(names) - 1, 1) and not counts(others)
        if is_data and numbers > 1:
            row, row_width = index + 1, len(names)
            break
        if not is_data and 0 < len(others) < len(names):
            widths[index, separator] = len(names)
    # A title can mention tokens too, but it seldom has the rows' width.
    ranks = {at: (width == row_width, width) for at, width in widths.items()}
    return max(ranks, key=lambda at: ranks[at], default=None), row


def _above_numbers(
    lines: list[str], separators: Sequence[str]
) -> tuple[int, str] | None:
    """The first line of names that stands right above a row with numbers."""
    filled = [i for i, line in enumerate(lines) if re.search(r"\w", line)]
    for (index, below), separator in product(pairwise(filled), separators):
        names, row = (_cells(lines[i], separator) for i in (index, below))
        if len(names) < 2:
            continue
        numbers = list(filter(is_number, names))
        has_numbers = len(row) > 1 and any(map(is_number, row))
        # the,0,1 may be a row, so numbered columns must follow an index.
        if numbers and not (_is_index(names[0]) and counts(numbers)):
            if has_numbers or len(numbers) > 1:
                return None
        elif has_numbers and any(names[1:]):
            return index, separator
    return None


def _is_index(name: str) -> bool:
    return name == "text" or INDEX_NAME.fullmatch(name) is not None


def _cells(line: str, separator: str) -> list[str]:
    return [plain(cell) for cell in line.split(separator)]
