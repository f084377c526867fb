"""Hover definitions come from the glossary, and keep out of the way."""

import re

import pytest
from markdown import markdown
from support.course import LESSONS, PAGES, address

from readleft.course.glossary import add_anchors, add_hovers, definitions

GLOSSARY = """# Words

Padding, pad
:   Filler that evens out
    a "batch". See [Padding](padding.md).

Padding mask
:   It hides the filler.

Value { .no-hover }
:   What a token hands over.
"""
MEANINGS = definitions(GLOSSARY)


def marked(html):
    return re.findall(r"<abbr [^>]*>([^<]*)", add_hovers(html, MEANINGS))


def test_a_definition_is_the_first_sentence_under_each_spelling():
    assert MEANINGS == {
        "padding": 'Filler that evens out a "batch".',
        "pad": 'Filler that evens out a "batch".',
        "padding mask": "It hides the filler.",
    }


def test_each_term_gets_an_address_and_keeps_its_class():
    html = markdown(add_anchors(GLOSSARY), extensions=["def_list", "attr_list"])
    assert re.findall("<dt (.*)</dt>", html) == [
        'id="padding">Padding, pad',
        'id="padding-mask">Padding mask',
        'class="no-hover" id="value">Value',
    ]


def test_only_the_first_use_is_marked_in_any_spelling():
    assert add_hovers("<p>Pads are padding, as is a pad.</p>", MEANINGS) == (
        '<p><abbr title="Filler that evens out a &quot;batch&quot;.">Pads'
        "</abbr> are padding, as is a pad.</p>"
    )


def test_the_longest_term_wins_even_across_lines():
    assert marked("A padding\nmask hides a pad.") == ["padding\nmask", "pad"]


@pytest.mark.parametrize(
    "html",
    [
        '<h2 id="pad">A <em>pad</em></h2>',
        "<code>pad</code>",
        "<pre><samp>a\npad</samp></pre>",
        '<a href="x">pad</a>',
        '<img alt="a pad">',
        "<!-- a > pad -->",
        "<script>pad</script>",
        "<textarea>pad</textarea>",
        "<summary>pad</summary>",
        "<p>notepad, paddle, left-pad</p>",
    ],
)
def test_what_is_not_the_word_in_running_text_is_passed_over(html):
    assert add_hovers(html, MEANINGS) == html
    assert marked(f"{html} <p>PAD</p>") == ["PAD"]


def test_a_term_that_the_page_defines_in_bold_needs_no_hover():
    assert marked("These are <strong>pads</strong>. A pad is filler.") == []


def test_every_hover_in_the_course_is_a_short_plain_sentence():
    meanings = definitions(PAGES["reference/glossary"].text)
    assert {"softmax", "kv cache", "causal mask"} <= meanings.keys()
    for meaning in meanings.values():
        assert re.fullmatch(r"[^\[`*$<]{20,120}\.", meaning)


@pytest.mark.slow
def test_no_lesson_shows_a_definition_twice(site):
    shown = set()
    for name in LESSONS:
        html = (site / address(name) / "index.html").read_text("utf-8")
        titles = re.findall(r'<abbr title="([^"]*)"', html)
        assert len(titles) == len(set(titles)), name
        shown |= set(titles)
    assert len(shown) > 20
