"""Run and page weight in Chromium."""

import gzip
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median
from threading import Thread

from playwright.sync_api import Browser, Locator, Page, sync_playwright

from readleft.plugin import open_project

ROOT = Path(__file__).parents[1]
ROUNDS = 11
SCREENS = (1280, 720), (375, 700), (1280, 2400)

# Pyodide and NumPy from this folder, with none of the course's code.
BARE = """async (runtime) => {
    const code = `
        const wheel = fetch("${runtime}numpy/numpy.zip");
        const { loadPyodide } = await import("${runtime}pyodide/pyodide.mjs");
        const python = await loadPyodide();
        python.unpackArchive(await (await wheel).arrayBuffer(), "zip");
        python.runPython("import numpy");
        postMessage("ready");`;
    const blob = new Blob([code], { type: "text/javascript" });
    const start = performance.now();
    const worker = new Worker(URL.createObjectURL(blob), { type: "module" });
    await new Promise((onmessage, onerror) =>
        Object.assign(worker, { onmessage, onerror }));
    return performance.now() - start;
}"""
RUN = """async (block) => {
    const start = performance.now();
    block.querySelector("[data-do=go]").click();
    await new Promise((done) => new MutationObserver(done)
        .observe(block, { attributeFilter: ["data-busy"] }));
    const status = block.querySelector(".readleft-status").textContent;
    if (!status.startsWith("Done")) throw new Error(status);
    return performance.now() - start;
}"""
SHIFT = """async () => {
    await new Promise((done) => setTimeout(done, 200));
    const watch = new PerformanceObserver(() => {});
    watch.observe({ type: "layout-shift", buffered: true });
    return watch.takeRecords().reduce((sum, shift) => sum + shift.value, 0);
}"""


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *args: object) -> None:
        pass


@contextmanager
def chromium_and_server(site: Path) -> Iterator[tuple[Browser, str]]:
    found = map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))
    path = os.environ.get("CHROMIUM") or next(filter(None, found), None)
    handler = partial(QuietHandler, directory=site)
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), handler) as server,
        sync_playwright() as playwright,
    ):
        Thread(target=server.serve_forever, daemon=True).start()
        browser = playwright.chromium.launch(executable_path=path)
        try:
            yield browser, f"http://127.0.0.1:{server.server_port}/"
        finally:
            browser.close()
            server.shutdown()


def first_load(
    browser: Browser, url: str, screen: tuple[int, int]
) -> tuple[int, float]:
    """A page's gzipped bytes, and its layout shift."""
    size = dict(zip(("width", "height"), screen))
    with browser.new_page(viewport=size) as page:
        urls = set()
        page.context.on("request", lambda request: urls.add(request.url))
        # Scripts come after the first paint, as they do on a slow line.
        page.route(
            "**/*.js",
            lambda route: (page.wait_for_timeout(50), route.continue_()),
        )
        page.goto(url)
        shift = page.evaluate(SHIFT)
        bodies = [
            page.request.get(address).body()
            for address in urls
            if address.startswith("http")
        ]
    return sum(len(gzip.compress(body, 6)) for body in bodies), shift


def block_with(page: Page, code: str) -> Locator:
    return page.locator(".language-python", has_text=code).last


def run_rows(browser: Browser, url: str) -> Iterator[tuple[str, str, str]]:
    def again(block: Locator, rounds: int) -> str:
        return f"{median(block.evaluate(RUN) for _ in range(rounds)):,.0f} ms"

    bare, compiled, first = [], [], []
    for _ in range(ROUNDS):  # each new page has an empty cache
        for times, folder in (bare, "fetched"), (compiled, "assets/runtime"):
            with browser.new_page() as page:
                page.goto(f"{url}core/mask/")
                times.append(page.evaluate(BARE, f"{url}{folder}/"))
        with browser.new_page() as page:
            page.goto(f"{url}core/mask/")
            first.append(block_with(page, "row sums").evaluate(RUN))
            small = again(block_with(page, "row sums"), 9)
    floor, ours = median(bare) / 1000, median(first) / 1000
    yield "A bare Pyodide start with NumPy", f"{floor:.2f} s", "none"
    work = "The same, on this site's bytecode"
    yield work, f"{median(compiled) / 1000:.2f} s", "none"
    result = f"{ours:.2f} s, {ours / floor:.2f} of a bare start"
    yield "The first Run", result, "at most 1.05 of a bare start"
    yield "A repeated Run of a core block", small, "at most 50 ms"
    with browser.new_page() as page:
        page.goto(f"{url}core/mistakes/")
        last = page.locator(".language-python:has([data-do=go])").last
        last.evaluate(RUN)
        work = "A repeated Run of the longest core lesson's last block"
        yield work, again(last, 9), "at most 50 ms"
        page.goto(f"{url}real/cheat/")
        training = block_with(page, "def train")
        training.evaluate(RUN)
        yield (
            "A repeated Run that trains two models",
            again(training, 3),
            "none",
        )


def load_rows(
    browser: Browser, url: str, site: Path
) -> Iterator[tuple[str, str, str]]:
    folders = {path.parent for path in site.rglob("lesson_*.py")}
    lessons = [
        f"{path.relative_to(site).as_posix()}/".removeprefix("./")
        for path in sorted(folders)
    ]
    loads = {
        (lesson, screen): first_load(browser, url + lesson, screen)
        for lesson in lessons
        for screen in SCREENS
    }
    heaviest, _ = max(loads, key=lambda key: loads[key][0])
    weight = f"{max(size for size, _ in loads.values()) / 1000:.0f} KB"
    work = f"The heaviest of {len(lessons)} lessons' first loads, gzipped"
    yield work, f"{weight} ({heaviest or 'home'})", "at most 200 KB"
    shift = max(shift for _, shift in loads.values())
    yield "The largest layout shift, on three screens", f"{shift:.3f}", "0"


def measure() -> list[dict[str, str]]:
    """Build the course, and return rows of work, result and target."""
    with tempfile.TemporaryDirectory() as folder:
        site = Path(folder)
        build = [sys.executable, "-m", "mkdocs", "build", "-q", "-d", folder]
        subprocess.run(build, cwd=ROOT, check=True)
        cache = open_project(ROOT / "mkdocs.yml")[0].cache
        for name in "pyodide", "numpy":
            shutil.copytree(cache / "vendor" / name, site / "fetched" / name)
        with chromium_and_server(site) as (browser, url):
            rows = [*run_rows(browser, url), *load_rows(browser, url, site)]
    return [dict(zip(("work", "result", "target"), row)) for row in rows]
