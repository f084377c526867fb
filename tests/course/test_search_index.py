"""Built pages are cut into the sections that search can find."""

import json

import pytest

from readleft.course import search

PAGE = """<div data-search-page="Q &amp; A" data-search-boost="{}"></div>
<article><h1 id="t">Title<a class="headerlink" href="#t">¶</a></h1>
<p>Top. <img alt="A grid."></p>
<details class="setup"><pre><code>repeated</code></pre></details>
<h2 id="one">One</h2><!--search: first name; second
name--><p>A <a href="../b/#one">link's words</a><!--search: more-->.</p>
<pre><span></span><code><span>a</span> &amp; b</code></pre>
<pre><samp>printed</samp></pre>
<dl><dt id="term">Term</dt><dd>See <a href="../b/">a lesson</a>.</dd></dl>
<h2 id="end">What to remember</h2><p>End.</p></article>"""


@pytest.fixture
def index(tmp_path):
    def build(**boosts):
        for name, boost in boosts.items():
            (tmp_path / name).write_text(PAGE.format(boost), "utf-8")
        search.write_index(tmp_path, {f"{x}/": tmp_path / x for x in boosts})
        docs = json.loads((tmp_path / search.INDEX).read_bytes())["docs"]
        return {section.pop("location"): section for section in docs}

    return build


def test_a_heading_or_a_term_starts_a_section(index):
    found = index(a=0.5)
    assert list(found) == ["a/", "a/#one", "a/#term"]
    assert found["a/#one"] == {
        "title": "One",
        "page": "Q & A",
        "boost": 0.5,
        "text": "A link's words.",
        "output": " printed ",
        "code": " a & b ",
        "names": ["first name", "second name"],
    }


def test_the_top_of_a_page_has_its_summary_and_not_its_set_up(index):
    top = index(a=1)["a/"]
    assert (top["title"], top["code"]) == ("Title", "")
    assert top["text"] == "Top. A grid. End."


def test_a_link_names_its_target_once_and_a_definition_by_its_term(index):
    found = index(a=1, b=1)
    assert found["b/#one"]["names"][2:] == ["link's words", "more"]
    assert found["b/"]["names"] == ["Term"]


def test_an_excluded_page_has_only_its_name_but_its_links_count(index):
    found = index(a=0, b=1)
    assert [x for x in found if x.startswith("a/")] == ["a/"]
    assert (found["a/"]["title"], found["a/"]["text"]) == ("Q & A", "")
    assert found["b/"]["names"] == ["Term"]
