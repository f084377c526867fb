"""The built site carries a licence for everything that it serves."""

import json
import re
from dataclasses import replace

import pytest
from support.course import PROJECT, ROOT

from readleft.course import licences


@pytest.fixture
def texts(site):
    return {
        path.stem: " ".join(path.read_text("utf-8-sig").split())
        for path in (site / "licences").iterdir()
    }


@pytest.mark.slow
def test_the_page_links_every_text(site, texts):
    html = (site / "about/licences/index.html").read_text("utf-8")
    assert {*re.findall(r'/licences/([^"/]+)\.txt"', html)} == {*texts}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("readleft", "Copyright (c) 2027 the Read Left authors"),
        ("pyodide", "Mozilla Public License Version 2.0"),
        ("cpython", "PYTHON SOFTWARE FOUNDATION LICENSE VERSION 2"),
        ("mkdocs-material", "Martin Donath"),
        ("apache-2.0", "Apache License Version 2.0"),
        ("numpy", "NumPy Developers"),
        ("numpy", "pocketfft"),
    ],
)
def test_a_text_is_the_right_one(name, words, texts):
    assert words in texts[name]


@pytest.mark.slow
def test_whatever_the_site_serves_has_a_text(site, texts):
    served = {path.name for path in (site / "assets/runtime").iterdir()}
    for path in site.rglob("*.map"):  # these name what the theme bundles
        sources = " ".join(json.loads(path.read_bytes())["sources"])
        served |= {*re.findall(r"node_modules/([^/]+)", sources)}
    assert {"pyodide", "rxjs"} <= served
    assert served - {*texts} == {"course"}


@pytest.mark.slow
def test_the_search_of_the_theme_is_not_served(site):
    """It is under licences of its own, and this site never loads it."""
    assert not (site / "assets/javascripts/lunr").exists()
    assert not (site / "assets/javascripts/workers").exists()


def test_a_package_without_a_licence_is_an_error(tmp_path):
    with pytest.raises(ValueError, match="no licence file of toy"):
        licences.assets(
            replace(PROJECT, root=ROOT, cache=tmp_path),
            {"toy": {"a.js": tmp_path}},
        )


def test_a_text_that_was_not_fetched_is_not_linked(tmp_path):
    published = licences.assets(replace(PROJECT, root=ROOT, cache=tmp_path), {})
    kept = "[MIT](../licences/mkdocs-material.txt)"
    page = f"{kept} [MPL](../licences/pyodide.txt)"
    shown = licences.unlink_missing(page, published)
    assert shown == f"{kept} MPL (text not fetched)"
