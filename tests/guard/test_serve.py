import signal
import time

import pytest
from support.serving import free_port, serving

FAILS = "would fail its build"


def test_every_edit_reloads_and_an_error_does_not_stop_the_server(sample):
    sample.write("top.py", "ZERO = 0\n")
    sample.edit("snippets/helper.py", "+ 0", "+ __import__('top').ZERO")
    sample.edit("docs/index.md", "total 3", "total <b>")
    port = free_port()
    address = f"127.0.0.1:{port}"
    process = sample.start("-m", "mkdocs", "serve", "-a", address)
    with serving(process, port) as wait_for:
        wait_for(lambda html: FAILS in html and "-total &lt;b&gt;" in html)
        sample.edit("docs/index.md", "total <b>", "total 3")
        wait_for(lambda html: FAILS not in html)
        for name, old, new, shown in [
            ("data/values.csv", "2", "3", "+total 4"),
            ("snippets/index.py", "add(values)", "1 / 0", "ZeroDivisionError"),
            ("snippets/index.py", "start:sum", "start:x", "cannot include"),
            ("top.py", "0", "(", "SyntaxError"),
            ("top.py", "0", "5", "+total 8"),
        ]:
            for before, after in ((old, new), (new, old)):
                time.sleep(0.1)
                sample.edit(name, before, after)
                broken = after == new
                wait_for(
                    lambda h, s=shown, b=broken: s in h if b else FAILS not in h
                )


@pytest.mark.posix
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_server_that_is_ended_leaves_no_folder(name, sample, tmp_path):
    ending = signal.Signals[name]
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    sample.env["TMPDIR"] = str(scratch)
    port = free_port()
    command = f"""import contextlib, signal, readleft.course.source as source
signal.signal({ending:d}, signal.SIG_DFL)
source.config_file = lambda: contextlib.nullcontext("mkdocs.yml")
from readleft.cli import main
main(["serve", "--port", "{port}"])"""
    process = sample.start("-c", command)
    with serving(process, port) as wait_for:
        wait_for(lambda html: "total 3" in html)
        assert list(scratch.iterdir())
        process.send_signal(ending)
        process.wait(timeout=60)
    assert list(scratch.iterdir()) == []
