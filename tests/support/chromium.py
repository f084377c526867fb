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
DESKTOP = {"width": 1280, "height": 720}


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def end_headers(self):
        # The site is built once, so Chromium need not ask for a file again.
        self.send_header("Cache-Control", "max-age=3600")
        super().end_headers()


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


class Tab:
    """A page in a browser context of its own, and the faults seen there."""

    def __init__(self, chromium, site_url, **options):
        self.site_url, self.faults = site_url, []
        context = chromium.new_context(**options)
        context.on("request", self.on_request)
        context.on("response", self.on_response)
        self.page = context.new_page()
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))

    def on_request(self, request):
        if not request.url.startswith((self.site_url, "data:", "blob:")):
            self.faults.append(f"outside the site: {request.url}")

    def on_response(self, response):
        if response.status >= 400:
            self.faults.append(f"{response.status}: {response.url}")

    def take_faults(self):
        faults, self.faults = self.faults, []
        return faults

    def clear(self):
        """Undo what a test did, and keep the warm process and caches."""
        page, context = self.page, self.page.context
        for other in context.pages[1:]:
            other.close()
        page.evaluate("localStorage.clear(), sessionStorage.clear()")
        page.goto("about:blank")
        page.unroute_all()
        context.unroute_all()
        page.mouse.move(0, 0)


@pytest.fixture(scope="session")
def spare_tabs():
    """Cleared tabs, by their context's options. They close with Chromium."""
    return {}


@pytest.fixture
def visit(chromium, site_url, spare_tabs):
    """Open a page by name; further keywords go to Playwright's `new_context`.

    The test fails if the page asks for anything outside the site, gets an
    error status, or throws.

    A new context costs more than most tests do, so tabs are used again. Ask
    for a `fresh` one to start with empty caches, or to add what `Tab.clear`
    cannot remove: an init script or a listener.
    """
    opened = []

    def open_page(
        name,
        *,
        fresh=False,
        viewport=DESKTOP,
        color_scheme="light",
        reduced_motion="no-preference",
        **options,
    ):
        key = None if fresh else repr(options)
        tab = spare_tabs.pop(key, None) or Tab(chromium, site_url, **options)
        opened.append((key, tab))
        tab.page.set_viewport_size(viewport)
        tab.page.emulate_media(
            media="null",
            color_scheme=color_scheme,
            reduced_motion=reduced_motion,
        )
        tab.page.goto(site_url + address(name))
        return tab.page

    yield open_page
    for key, tab in opened:
        if key is None or key in spare_tabs:
            tab.page.context.close()
        else:
            tab.clear()
            spare_tabs[key] = tab
    assert [fault for _, tab in opened for fault in tab.take_faults()] == []
