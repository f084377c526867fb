"""Chromium, pointed at the built course on a local server."""

import os
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from playwright.sync_api import sync_playwright
from support.course import SUB_PATH, address

NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *args):
        pass


@pytest.fixture(scope="session")
def chromium():
    found = filter(None, map(shutil.which, NAMES))
    path = os.environ.get("CHROMIUM") or next(found, None)
    if not path:
        pytest.skip(
            "no Chromium: install it (on Debian, `apt-get install chromium`) "
            "or set CHROMIUM to the path of Chrome or Edge"
        )
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()


@pytest.fixture(scope="session")
def site_url(site):
    handler = partial(QuietHandler, directory=site.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{SUB_PATH}/"
        server.shutdown()


@pytest.fixture
def visit(chromium, site_url):
    """Open a page by name; keywords go to Playwright's `new_context`.

    The test fails if the page asks for anything outside the site, gets an
    error status, or throws.
    """
    contexts, faults = [], []

    def on_request(request):
        if not request.url.startswith((site_url, "data:", "blob:")):
            faults.append(f"outside the site: {request.url}")

    def on_response(response):
        if response.status >= 400:
            faults.append(f"{response.status}: {response.url}")

    def open_page(name, **options):
        contexts.append(chromium.new_context(**options))
        contexts[-1].on("request", on_request)
        contexts[-1].on("response", on_response)
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.goto(site_url + address(name))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
