"""Show a glossary definition on hover, where a lesson first uses its term."""

import re
from html import escape

from markdown.extensions.toc import slugify

PAGE = "reference/glossary.md"
_ENTRY = re.compile(r"(?m)^(\S.*)\n: +(.*(?:\n +\S.*)*)")
_NOT_PROSE = (
    "h[1-6]|a|abbr|button|code|dt|label|math|pre|script|summary|textarea"
)
_MARKUP = rf"<!--.*?-->|<({_NOT_PROSE})\b.*?</\1>|<[^>]*>"


def definitions(glossary: str) -> dict[str, str]:
    """Each spelling of a term, in lower case, with its first sentence."""
    return {
        spelling.lower(): re.split(r"(?<=\.) ", " ".join(text.split()))[0]
        for term, text in _ENTRY.findall(glossary)
        if ".no-hover" not in term
        for spelling in term.split(", ")
    }


def add_anchors(glossary: str) -> str:
    """Give each term an address, from its first spelling."""

    def anchor(entry: re.Match[str]) -> str:
        term, _, classes = entry[1].removesuffix("}").partition(" {")
        address = slugify(term.partition(",")[0], "-")
        return f"{term} {{ #{address} {classes} }}\n:   {entry[2]}"

    return _ENTRY.sub(anchor, glossary)


def add_hovers(html: str, meanings: dict[str, str]) -> str:
    """Wrap the first use of each term in `<abbr>`, in running text only."""
    if not meanings:
        return html
    longest_first = sorted(meanings, key=len, reverse=True)
    terms = "|".join(re.escape(x).replace(r"\ ", r"\s+") for x in longest_first)
    pattern = rf"(?is){_MARKUP}|(?<![\w-])(?P<term>{terms})(?:e?s)?(?![\w-])"
    seen: set[str] = set()

    def mark(found: re.Match[str]) -> str:
        if not found["term"]:
            return found[0]
        meaning = meanings[" ".join(found["term"].lower().split())]
        # A lesson defines a term by setting it in bold, and needs no help then.
        is_defined_here = html.endswith("<strong>", 0, found.start())
        is_known = meaning in seen or is_defined_here
        seen.add(meaning)
        if is_known:
            return found[0]
        return f'<abbr title="{escape(meaning)}">{found[0]}</abbr>'

    return re.sub(pattern, mark, html)
