"""A short pass over a built site in Firefox and WebKit: see .ci/browsers."""

import io
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from shutil import which
from threading import Thread

from PIL import Image
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *args):
        pass


def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = which("firefox-esr") or ""
    service = webdriver.FirefoxService(which("geckodriver"))
    return webdriver.Firefox(options, service)


def webkit():
    service = webdriver.WebKitGTKService(which("WebKitWebDriver"))
    return webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service)


def wait(browser, what, condition):
    return WebDriverWait(browser, 60, 0.1).until(lambda _: condition(), what)


def find(browser, selector):
    look = partial(browser.find_element, "css selector", selector)
    return wait(browser, selector, look)


def centre(browser, selector):
    element = find(browser, selector)
    script = "arguments[0].scrollIntoView({block: 'center'})"
    browser.execute_script(script, element)
    return element


def pictures_follow_the_theme(browser):
    def brightness():
        """Of the picture's background: its commonest grey, from 0 to 255."""
        png = centre(browser, ".readleft-pictures img").screenshot_as_png
        counts = Image.open(io.BytesIO(png)).convert("L").histogram()
        return counts.index(max(counts))

    wait(browser, "a light picture", lambda: brightness() > 200)
    find(browser, "[title='Switch to dark']").click()
    wait(browser, "a dark picture", lambda: brightness() < 60)


def run_prints_the_documented_output(browser):
    block = "article > [data-step]:has(+ .readleft-output)"
    centre(browser, f"{block} [data-do=go]").click()
    status = find(browser, f"{block} .readleft-status")
    wait(browser, "the same output", lambda: "same output" in status.text)


def search_answers(browser):
    find(browser, ".md-search__input").send_keys("my losses are NaNs")
    first_three = ".md-search-result__item:nth-child(-n+3)"
    find(browser, f"{first_three} [href$='#loss-is-nan']")


def main(site):
    handler = partial(QuietHandler, directory=site)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        for start in (firefox, webkit):
            with start() as browser:
                browser.set_window_size(1280, 900)
                browser.get(f"http://127.0.0.1:{server.server_port}/core/mask/")
                for step in (
                    pictures_follow_the_theme,
                    run_prints_the_documented_output,
                    search_answers,
                ):
                    step(browser)
                    print(f"{start.__name__}: {step.__name__}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
