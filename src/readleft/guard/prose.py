"""Find the numbers in prose, and the expressions that they name."""

import math
import re
from dataclasses import dataclass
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
_OTHER_NOTATION = re.compile(r"(?<=\d[,_'\u00a0\u2009\u202f])\d++(?!\.\d)")
_INLINE = r"(?:[^\n]|\n(?![ \t]*\n))"  # any character of the same paragraph
_CODE_OR_COMMENT = re.compile(
    rf"(?<![\\`])(`+)(?!`){_INLINE}+?(?<!`)\1(?!`)|<!--(?P<comment>.*?)-->",
    re.DOTALL,
)
_BRACKETS = r"\[(?:[^\[\]]|\[[^\[\]]*\])*\]"
_TARGET = r"\((?:[^()\n]|\([^()\n]*\))*\)"
_EXEMPT = re.compile(
    rf"""(?xms)
    <(code|pre|script|style|math|svg)\b.*?</\1> | <a\s[^<>]*href{_INLINE}*?</a>
    | (?P<tag></?[A-Za-z][\w-]*(?:\s+[\w:-]+(?:=(?:"[^"]*"|'[^']*'|[^\s>]+))?)*
        \s*/?>)
    | \$\${_INLINE}+?\$\$ | \\\({_INLINE}+?\\\) | ^\s*\\\[{_INLINE}+?\\\]
    | ^\s*\\begin\{{{_INLINE}+\\end\{{
    | (?<!\\)\$(?!\s)[^$\n]+(?<!\s)\$
    | (?<!!)(?!\[!){_BRACKETS}(?:{_TARGET}|\[[^\[\]^]*\])  # a link
    | (?<=\]){_TARGET}  # an image's address, but not its alternative text
    | ^[ ]*\[[^\]^]+\]:[^\n]* | \bhttps?://\S+
    | \{{:?\s*(?:[.\#][A-Za-z]|[\w-]+=)[^{{}}\n]*\}}  # an attribute list
    """
)
_ALT = re.compile(r"""\b(?:alt|title|aria-label)=("[^"]*"|'[^']*')""")
_CONTAINER = re.compile(r"\s*(?:(?:[-*+:]|\d+\.)\s+|!!!|\?\?\?|===|\[\^\S+)")


@dataclass(frozen=True)
class Number:
    written: str
    offset: int  # in the page's text
    line: int
    expression: str = ""


@dataclass(frozen=True)
class Prose:
    sourced: list[Number]
    unsourced: list[Number]
    stray: list[Number]  # expressions with no number before them
    comments: list[tuple[int, int]]  # the spans that are not for readers


def scan(text: str) -> Prose:
    """Sort the numbers of a page whose fences have been blanked out."""

    def number(written: str, offset: int, expression: str = "") -> Number:
        line = text.count("\n", 0, offset) + 1
        return Number(written, offset, line, expression)

    text = _without_indented_code(text)
    by_end = {found.end(): found for found in NUMBER.finditer(text)}
    prose = Prose([], [], [], [])
    for found in _CODE_OR_COMMENT.finditer(text):
        comment = re.sub(r"\s*\n\s*", " ", found["comment"] or "").strip()
        if comment != "given" and not comment.startswith("="):
            continue
        prose.comments.append(found.span())
        end = len(text[: found.start()].rstrip().rstrip("*_`"))
        before = by_end.pop(end, None)
        expression = comment[1:].strip()
        if comment == "given":
            continue
        # In 49,3% the 3% is only a number's tail.
        whole = before and not _OTHER_NOTATION.match(text, before.start())
        if before and whole and expression:
            prose.sourced.append(number(before[0], before.start(), expression))
        else:
            prose.stray.append(number("", found.start(), expression))
    if results := [found for found in by_end.values() if _is_result(found)]:
        read = _EXEMPT.sub(_hide, _CODE_OR_COMMENT.sub(_hide, text))
        prose.unsourced.extend(
            number(found[0], found.start())
            for found in results
            if read[found.start("digits")] != "\0"
        )
    return prose


def restate(written: str, value: str) -> str:
    """`written` if it is `value` at its own precision, else its correction."""
    parts = NUMBER.fullmatch(written)
    assert parts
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


def _is_result(found: re.Match[str]) -> bool:
    small = (found["exponent"] or "e0")[1] in "-−"
    return bool("." in found["digits"] or found["percent"] or small)


def _hide(found: re.Match[str]) -> str:
    hidden = list(re.sub(r"[^\n]", "\0", found[0]))
    if found.groupdict().get("tag"):
        for alt in _ALT.finditer(found[0]):
            hidden[slice(*alt.span())] = alt[0]
    return "".join(hidden)


def _without_indented_code(text: str) -> str:
    """Blank what is indented further than the lists and boxes around it."""
    lines = text.split("\n")
    margin: float = 0  # of prose, in steps of four spaces
    after_gap = in_code = False
    for index, line in enumerate(lines):
        content = line.lstrip(" \t")
        level = len(line.removesuffix(content).expandtabs(4)) // 4
        if not content.strip():
            after_gap = True
            continue
        was_code, in_code = in_code, (after_gap or in_code) and level > margin
        if in_code:
            lines[index] = " " * len(line)
        else:
            if after_gap and (margin < math.inf or content == line):
                margin = level
            opening = _CONTAINER.match(content)
            is_odd = opening and (
                (was_code and not after_gap)
                or _CONTAINER.match(content, opening.end())
            )
            # After HTML or an odd nesting, any indented text may be prose.
            if is_odd or content.startswith("<"):
                margin = math.inf
            margin = max(margin, level + bool(opening))
        after_gap = False
    return "\n".join(lines)
