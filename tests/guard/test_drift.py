"""Each kind of drift fails a plain build, and the message finds the place."""

import sys

import pytest
from support.project import lesson

PAGE, SNIPPET = "docs/index.md", "snippets/index.py"
PRINT = 'print("total", total)'
CODE = "snippets/index.py:3-7"
AT_PRINT = ["docs/index.md:3", "snippets/index.py:7"]
DIFFERS = ["docs/index.md:7", CODE, "-total 3", "+total 4"]
DRIFTS = {
    "output differs": (
        PAGE,
        "total 3",
        "total 5",
        [":7", CODE, "-total 5", "+total 3"],
    ),
    "output missing": (
        PAGE,
        "```output\ntotal 3\n```",
        "",
        [":3", "missing", "+total 3"],
    ),
    "output not printed": (
        SNIPPET,
        PRINT,
        "pass",
        [":7", "no longer", "-total 3"],
    ),
    "number differs": (
        PAGE,
        "33.3%",
        "33.4%",
        [":11", CODE, "expected: 33.4%", "actual:   33.3%"],
    ),
    "decimal unsourced": (
        PAGE,
        "the total",
        "3.0",
        [":11", "3.0 has no source"],
    ),
    "percentage unsourced": (PAGE, "the total", "100%", ["100% has no source"]),
    "expression fails": (PAGE, "/ total", "/ totl", [":11", "NameError"]),
    "expression changes something": (
        PAGE,
        "values[0]",
        "values.pop(0)",
        [":11", CODE, "changes something"],
    ),
    "csv": ("data/values.csv", "2", "3", [*DIFFERS, "actual:   25.0%"]),
    "region": (SNIPPET, "add(values)", "add(values) + 1", DIFFERS),
    "module": ("snippets/helper.py", "+ 0", "+ 1", DIFFERS),
    "raises": (SNIPPET, PRINT, "1 / 0", [*AT_PRINT, "ZeroDivisionError"]),
    "syntax": (SNIPPET, PRINT, "1 +* 2", [*AT_PRINT, "SyntaxError"]),
    "exits": (
        SNIPPET,
        PRINT,
        f"{PRINT}; import sys; sys.exit(0)",
        [*AT_PRINT, "sys.exit(0)"],
    ),
    "exits hard": (
        SNIPPET,
        PRINT,
        f"{PRINT}; import os; os._exit(0)",
        [":3", CODE, "ends its own"],
    ),
    "killed": (
        SNIPPET,
        PRINT,
        "import os; os.kill(os.getpid(), 9)",
        [":3", CODE, "ends its own"],
    ),
    "input": (SNIPPET, PRINT, "input()", [*AT_PRINT, "waits for input"]),
    "stdin": (
        SNIPPET,
        PRINT,
        f"{PRINT}; import sys; sys.stdin.buffer.read()",
        ["waits for input"],
    ),
    "floods": (
        SNIPPET,
        PRINT,
        "while True: print('x' * 99)",
        [":3", "100,000 bytes"],
    ),
    "prints too much": (
        SNIPPET,
        PRINT,
        "print('x' * 100_001)",
        [":3", "100,000 bytes"],
    ),
    "no file": (PAGE, "index.py", "gone.py", [":4", "snippets/gone.py"]),
    "no region": (PAGE, ":sum", ":gone", [":4", "snippets/index.py:gone"]),
    "open fence": (PAGE, "total 3\n```", "total 3", [":7", "no closing"]),
    "lost picture": (
        PAGE,
        "The first",
        "![A](#figure) A",
        [":11", CODE, "no such picture"],
    ),
}


@pytest.mark.main
@pytest.mark.parametrize("drift", DRIFTS)
def test_drift_is_reported_with_its_place(drift, sample, check):
    name, old, new, expected = DRIFTS[drift]
    assert check() == ""
    sample.edit(name, old, new)
    said = check()
    for part in expected:
        assert (PAGE + part if part[0] == ":" else part) in said


@pytest.mark.main
@pytest.mark.parametrize("drift", ["csv", "module", "raises", "no region"])
def test_drift_fails_a_dirty_build_and_the_next_and_a_plain_one(drift, sample):
    sample.build()
    sample.edit(*DRIFTS[drift][:3])
    for options in ["--dirty"], ["--dirty"], []:
        said = sample.build(*options, ok=False)
        assert DRIFTS[drift][3][-1] in said
        assert "Traceback" not in said


@pytest.mark.main
def test_a_page_past_its_time_limit_is_stopped_at_its_line(sample):
    sample.write(
        "mkdocs.yml", "site_name: S\nplugins: [readleft: {timeout: 1}]"
    )
    sample.edit(SNIPPET, PRINT, "while True: pass")
    said = sample.build(ok=False)
    assert "index.md:3: the page runs past its time limit of 1 s" in said
    if sys.platform != "win32":  # there a process is ended with no last word
        assert "snippets/index.py:7: while True" in said


def test_a_page_can_ask_for_more_time_and_a_long_build_shows_progress(sample):
    sample.write(
        "mkdocs.yml", "site_name: S\nplugins: [readleft: {timeout: 1}]"
    )
    slow = lesson("import time; time.sleep(3.2)")
    sample.write(PAGE, f"---\ntimeout: 60\n---\n{slow}")
    assert "1 still to run; now at docs/index.md" in sample.build()


@pytest.mark.main
def test_one_run_reports_every_failure(sample):
    sample.edit(PAGE, "total 3", "total 5")
    sample.edit(PAGE, "33.3%", "1.5 and 33.4%")
    sample.write("docs/b.md", lesson("print(1)", "2") + lesson("1 / 0"))
    sample.write("docs/c.md", lesson('--8<-- "a.py"') + lesson('--8<-- "b.py"'))
    said = sample.build(ok=False)
    assert "7 problems" in said
    for place in ("index.md:7", "index.md:11", "b.md:7", "b.md:14", "c.md:4"):
        assert f"docs/{place}: " in said


@pytest.mark.parametrize(
    "page",
    [
        "!!! note\n\n    ```python\n    print(1)\n    ```\n",
        '=== "Tab"\n\n    ```py title="a"\n    print(1)\n    ```\n',
        "> ~~~Python\n> print(1)\n> ~~~\n",
        "1. Step\n\n    ````{ .python #id }\n    print(1)\n    ````\n",
    ],
)
def test_a_fence_runs_wherever_it_stands_and_accept_documents_it(
    page, sample, check
):
    boxes = "markdown_extensions: [admonition, pymdownx.tabbed]"
    sample.edit("mkdocs.yml", "plugins", f"{boxes}\nplugins")
    sample.write(PAGE, page)
    assert "missing" in check()
    sample.accept()
    sample.build()
    assert sample.read("site/index.html").count("<samp>1</samp>") == 1


@pytest.mark.parametrize(
    "page",
    [
        "---\n\n```python\nprint(1)\n```\n\n---\n",
        "---\ntitle: A\n...\n\n```python\nprint(1)\n```\n\n---\n",
        "- A\n\n    <!--\n\n    ```python\n    print(1)\n    ```\n\n    -->\n",
        "```a``` is inline.\n\n```python\nprint(1)\n```\n",
    ],
)
def test_a_fence_that_readers_see_is_never_overlooked(page, sample):
    sample.write(PAGE, page)
    assert "+1" in sample.build(ok=False)
    assert 'class="language-python' in sample.read("site/index.html")


def test_a_time_limit_that_is_no_number_is_reported(check):
    assert "index.md:1: `timeout` must be" in check("---\ntimeout: soon\n---\n")


def test_a_fence_that_is_only_quoted_or_commented_out_does_not_run(sample):
    fence = "```python\n1 / 0\n```"
    sample.write(PAGE, f"````text\n{fence}\n````\n\n<!--\n{fence}\n-->\n")
    assert "Running 0 of 0" in sample.build()


@pytest.mark.parametrize("text", ["It is 1.5 long.", "```python\nx = 1\n```"])
def test_included_prose_cannot_smuggle_in_code_or_results(text, sample, check):
    sample.write("part.md", f"Fine.\n\n{text}\n")
    sample.write(PAGE, '--8<-- "part.md"\n')
    assert 'part.md:3: "part.md" holds code or a result' in check()


@pytest.mark.parametrize("text", ["It is 1.5 long.", "```python\nx = 1\n```"])
def test_text_appended_to_every_page_is_checked_and_reported_once(
    text, sample, check
):
    appended = "pymdownx.snippets: {auto_append: [end.md]}"
    option = f"markdown_extensions: [abbr, {appended}]"
    sample.edit("mkdocs.yml", "plugins", f"{option}\nplugins")
    sample.write("docs/b.md", "# Another page")
    assert 'cannot include "end.md"' in check()
    sample.write("end.md", "*[WCAG]: Guidelines 2.1\n\nFine.\n")
    sample.build()
    sample.edit("end.md", "Fine.", text)
    assert '1 problem.\n\nend.md:3: "end.md" holds code' in check()


def test_a_page_that_another_plugin_adds_is_guarded_too(sample):
    hook = """from mkdocs.plugins import event_priority
from mkdocs.structure.files import File

@event_priority(50)
def on_files(files, config):
    files.append(File("more.md", "elsewhere", config.site_dir, True))
    files.get_file_from_path("more.md").generated_by = None"""
    sample.write("hook.py", hook)
    sample.edit("mkdocs.yml", "plugins", "hooks: [hook.py]\nplugins")
    sample.write("elsewhere/more.md", lesson("print(1)", "2"))
    assert "elsewhere/more.md:7" in sample.build(ok=False)
