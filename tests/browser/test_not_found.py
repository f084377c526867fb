"""A wrong address gives a styled page that leads home, under any path."""

import subprocess
import sys

import pytest
from playwright.sync_api import expect
from support.course import ROOT

pytestmark = pytest.mark.browser
WRONG = "core/no/such/page/"


@pytest.fixture
def open_as_missing(chromium, site_url):
    """Serve this page for what is missing, as a static host does."""
    with chromium.new_page() as page:

        def open_page(html):
            failed = []
            page.route(
                "**/such/page/", lambda x: x.fulfill(status=404, path=html)
            )
            page.on("response", lambda x: x.ok or failed.append(x.request))
            page.goto(site_url + WRONG)
            expect(page.locator("header")).not_to_have_css(
                "background-color", "rgba(0, 0, 0, 0)"
            )
            link = page.get_by_role("link", name="home page")
            expect(link).to_have_js_property("href", site_url)
            assert {x.resource_type for x in failed} <= {"document", "fetch"}
            return page

        yield open_page


def test_with_the_address_of_the_site_it_has_search(open_as_missing, site):
    page = open_as_missing(site / "404.html")
    page.get_by_placeholder("Search").fill("teacher forcing")
    page.locator(".md-search [href*='core/training']").first.click()
    expect(page.locator("article h1")).not_to_contain_text("no page")


def test_without_that_address_it_finds_the_home_page(open_as_missing, tmp_path):
    theme = ROOT / "docs/templates/theme"
    (tmp_path / "docs").mkdir()
    (tmp_path / "mkdocs.yml").write_text(
        "site_name: Read Left\nplugins: []\n"
        "theme:\n  name: material\n  logo: assets/logo.svg\n"
        f"  custom_dir: '{theme}'"
    )
    build = [sys.executable, "-m", "mkdocs", "build", "-q"]
    subprocess.run(build, cwd=tmp_path, check=True)
    open_as_missing(tmp_path / "site/404.html")
