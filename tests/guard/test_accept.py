"""`readleft accept` rewrites results and nothing else."""

import os
import signal
import time
from pathlib import Path

import pytest
from support.project import PAGE, lesson

from readleft.guard.cache import write_whole

INDEX = "docs/index.md"
RANDOM = "It is 5<!--= int.from_bytes(x) -->."
ODD = PAGE.replace("# Sums\n", "# Sums  \n\t\n<!-- é 3 -->\n").rstrip()


@pytest.mark.main
@pytest.mark.parametrize(
    "saved",
    [
        PAGE,
        ODD,
        "\ufeff" + ODD.replace("\n", "\r\n"),
        PAGE.replace("\n", "\r\n", 2),
    ],
)
def test_only_the_results_change_and_the_change_is_shown(saved, sample, check):
    sample.write(INDEX, saved)
    sample.write("data/values.csv", "1,3")
    said = sample.accept()
    assert sample.read(INDEX) == saved.replace("total 3", "total 4").replace(
        "33.3%", "25.0%"
    )
    assert "-total 3\n+total 4" in said
    assert "+The first is 25.0%" in said
    assert check() == ""


@pytest.mark.main
def test_an_output_fence_is_added(sample):
    sample.write(INDEX, lesson("print('a\\nb')", prose="End."))
    sample.accept()
    assert sample.read(INDEX) == lesson("print('a\\nb')", "a\nb", "End.")


def test_a_value_that_is_not_printed_keeps_its_fence_and_gets_a_hint(sample):
    page = lesson("[0, 1, 2] * 2", "[0 2 4]")
    page += lesson("print('b')\n1 + 1", "a\n2")
    sample.write(INDEX, page)
    assert sample.accept(ok=False).count("Add print()") == 2
    assert sample.read(INDEX) == page


def test_output_that_does_not_repeat_is_refused(sample):
    pages = {
        "docs/a.md": lesson("import random; print(random.random())"),
        # NumPy seeds itself on import, before the pages fork.
        "docs/b.md": lesson("import pandas, numpy; print(numpy.random.rand())"),
        "docs/c.md": lesson("import os; x = os.urandom(6)", None, RANDOM),
    }
    for name, text in pages.items():
        sample.write(name, text)
    sample.edit(INDEX, "total 3", "total 5")
    said = sample.accept(ok=False)
    for name, text in pages.items():
        assert f"{name}:1: its results do not repeat" in said
        assert sample.read(name) == text
    assert sample.read(INDEX) == PAGE


def test_a_correction_that_would_break_the_page_is_refused(sample):
    page = lesson("x = -2", prose="From 3-5<!--= x -->.")
    sample.write(INDEX, page)
    assert "would break the page" in sample.accept(ok=False)
    assert sample.read(INDEX) == page


@pytest.mark.parametrize(
    "rest",
    [
        lesson("1 / 0"),
        lesson("import os; os._exit(0)"),
        lesson('--8<-- "gone.py"'),
        "It is 1<!--= float('nan') -->.",
    ],
)
def test_nothing_is_taken_from_a_page_that_failed(rest, sample):
    broken = lesson("print(1)", "2") + rest
    sample.write("docs/broken.md", broken)
    sample.edit(INDEX, "total 3", "total 5")
    assert "not accepted" in sample.accept(ok=False)
    assert sample.read("docs/broken.md") == broken
    assert sample.read(INDEX) == PAGE


def test_the_output_of_another_language_is_not_overwritten(sample):
    page = lesson("x = 1", prose="```sh\nls\n```\n\n```output\na.txt\n```")
    sample.write(INDEX, page)
    assert "no code runs for this output" in sample.accept(ok=False)
    assert sample.read(INDEX) == page


def test_a_page_edited_during_the_run_keeps_the_edit(sample):
    path = str(sample.root / INDEX)
    page = lesson(f"with open({path!r}, 'a') as f: print(f.write('Mine.'))")
    sample.write(INDEX, page)
    assert "edited while it ran" in sample.accept(ok=False)
    assert sample.read(INDEX) == page + "Mine." * 2  # it ran twice


@pytest.mark.posix
@pytest.mark.parametrize("stop", ["SIGINT", "SIGHUP"])
def test_an_interrupted_run_changes_nothing_and_leaves_no_process(stop, sample):
    beat = sample.root / "beat"
    code = (
        f"import time\nwhile True: open({str(beat)!r}, 'w'); time.sleep(0.01)"
    )
    sample.write("docs/slow.md", lesson(code))
    sample.edit(INDEX, "total 3", "total 5")
    # A terminal signals the whole group of processes that it started.
    command = "import os, readleft.cli as c; os.setsid(); c.main(['accept'])"
    process = sample.start("-c", command)
    while not beat.exists():
        assert process.poll() is None
        time.sleep(0.02)
    os.killpg(process.pid, signal.Signals[stop])
    assert "Traceback" not in process.communicate(timeout=30)[0]
    assert sample.read(INDEX) == PAGE.replace("total 3", "total 5")
    beat.unlink()
    time.sleep(0.2)
    assert not beat.exists()


def test_an_interrupted_write_leaves_the_old_file(tmp_path, monkeypatch):
    def half(path, content):
        path.write_text("ne")
        raise KeyboardInterrupt

    page = tmp_path / "page.md"
    page.write_text("old")
    monkeypatch.setattr(Path, "write_bytes", half)
    with pytest.raises(KeyboardInterrupt):
        write_whole(page, b"new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_outside_a_guarded_project_accept_says_what_is_missing(sample):
    sample.write("mkdocs.yml", "site_name: S")
    assert "add `readleft` to `plugins`" in sample.accept(ok=False)
    (sample.root / "mkdocs.yml").unlink()
    assert "mkdocs.yml' does not exist" in sample.accept(ok=False)
