"""Talk to a development server that a test has started."""

import signal
import socket
import sys
import time
from contextlib import contextmanager, suppress
from urllib.request import ProxyHandler, build_opener


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def serving(process, port):
    """Yield a function that waits until the home page passes a test."""

    def wait_for(test):
        html, deadline = "", time.monotonic() + 180
        while time.monotonic() < deadline and process.poll() is None:
            with suppress(OSError):
                opener = build_opener(ProxyHandler({}))
                with opener.open(
                    f"http://127.0.0.1:{port}/", timeout=30
                ) as page:
                    html = page.read().decode()
                if test(html):
                    return html
            time.sleep(0.1)
        raise AssertionError(html)

    try:
        yield wait_for
    finally:
        windows = (
            sys.platform == "win32"
        )  # it cannot send Ctrl-C to one process
        process.send_signal(signal.SIGTERM if windows else signal.SIGINT)
        process.communicate(timeout=60)
