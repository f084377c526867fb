"""Numbers as prose writes them, in digits or in words."""

import re
from decimal import Decimal

NUMBER = re.compile(
    r"""(?x)
    # After a word or a number, a dash is a hyphen or makes a range.
    (?P<sign>(?<![A-Za-zÀ-ÖØ-öø-ԯ0-9%)\]-])(?<!-->)(?:[-−–+]|&minus;))?
    (?<![A-Za-z0-9])(?<!\d\.)
    (?P<digits>(?>(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|(?<!\.)\.\d+))
    (?!\.\d)  # 2.13.0 is a version
    (?P<exponent>[eE][-−+]?\d+)?
    (?P<percent>(?:[^\S\n]|&\w+sp;)?(?:\\?[%％]|&\#37;)|\sper\ ?cent\b)?
    """
)
_SMALL = """zero one two three four five six seven eight nine ten eleven twelve
thirteen fourteen fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = _SMALL.split()  # by value
for tens in _TENS.split():
    _WORDS += [tens, *(f"{tens}-{unit}" for unit in _WORDS[1:10])]
_LAST_WORD = re.compile(r"(?:[A-Za-z]+ty[- ])?([A-Za-z]+)$")
# After one of these, a number is only the tail of a longer one, as in 49,3%.
_HEAD = re.compile(
    r"""(?ix) (?: \d[,_'\u00a0\u2009\u202f] | (?:hundred|thousand)(?:\sand)?\s
    | (?<!\S)[-−][$€£*_]+ )$"""
)
# After one of these, 1.2 numbers a section or a figure.
_TITLE = re.compile(r"(?:(?:^|\n)#+ +|(?<!!)\[)$")
_CAPITAL = re.compile(r"\W*\s(?![KMGT]i?B\b)[^\W\da-z]")  # and no unit
_LABEL = re.compile(
    r"""(?x) (?:§\s* | \b(?:(?:[Ss]ee|[Ii]n)\s|(?=[A-Z]))(?i:section|chapter
    |figure|fig\.|table|listing|equation|eq\.|exercise|lesson|step|appendix)
    s?\s+\(?) (?:[\d.]+(?:,\s|\s(?:and|or|to)\s|[-–]))*$"""
)


def number_ending(text: str) -> str:
    """The whole number that the text ends with, or nothing."""
    endings = [x[0] for x in NUMBER.finditer(text) if x.end() == len(text)]
    if words := _LAST_WORD.search(text):
        endings += [x for x in words.group(0, 1) if _plain(x) in _WORDS]
    written = next(iter(endings), "")
    return "" if _HEAD.search(text.removesuffix(written)) else written


def needs_source(number: re.Match[str]) -> bool:
    """Whether it is a decimal or a percentage, and no part of a name."""
    small = (number["exponent"] or "e0")[1] in "-−"
    if "." not in number["digits"] and not number["percent"] and not small:
        return False
    before = number.string[max(0, number.start() - 200) : number.start()]
    after = number.string[number.end() : number.end() + 6]
    is_title = _TITLE.search(before) and _CAPITAL.match(after)
    is_label = re.fullmatch(r"[1-9]\d?\.\d\d?", number[0])
    is_label = is_label and (is_title or _LABEL.search(before))
    return not is_label and not re.search(r"://[^\s()<>\"]*$", before)


def restate(written: str, value: str) -> str:
    """`written` if it is `value` at its own precision, else its correction."""
    parts = NUMBER.fullmatch(written)
    if not parts:
        return _restate_word(written, float(value))
    percent, sign = parts["percent"] or "", parts["sign"] or ""
    bare = written.removeprefix(sign).removesuffix(percent).replace(",", "")
    stated = Decimal("-" * (sign not in "+") + bare.replace("−", "-"))
    actual = Decimal(value) * (100 if percent else 1)
    half = Decimal(5).scaleb(int(stated.as_tuple().exponent) - 1)
    if abs(stated - actual) <= half:
        return written
    places = len(parts["digits"].partition(".")[2])
    plus = "+" if sign == "+" else ""
    group = "," if "," in written else ""
    style = "e" if parts["exponent"] and actual else "f"
    text = format(actual, f"{plus}z{group}.{places}{style}")
    if "−" in written:
        text = text.replace("-", "−")
    return re.sub("^-", sign.strip("+") or "-", text) + percent


def _restate_word(written: str, value: float) -> str:
    """A word is a count, so it is never rounded."""
    if value not in range(len(_WORDS)):
        return f"{value:,.15g}"
    word = _WORDS[int(value)]
    if word == _plain(written):
        return written
    return word.capitalize() if written[0].isupper() else word


def _plain(word: str) -> str:
    return word.lower().replace(" ", "-")
