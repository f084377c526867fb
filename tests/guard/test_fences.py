"""Sessions are compared, and no Python is shown unchecked without a label."""

from textwrap import indent

import pytest
from support.project import lesson

SESSION = """!!! note

    ```pycon
    >>> x + 1  # a comment
    2

    # Now a loop.
    >>> for line in "a", "", "b":
    ...     print(line)
    ...
    a
    <BLANKLINE>
    b
    >>> # nothing
    >>> y = _ * 2
    >>> int("é")
    Traceback (most recent call last):
      File "<stdin>", line 1, in <module>
    ValueError: invalid literal for int() with base 10: 'é'
    ```
"""
PAGE = lesson("x = 1") + SESSION + lesson("print(y)", "4")


@pytest.fixture(autouse=True)
def boxes(sample):
    extensions = "markdown_extensions: [admonition, attr_list]"
    sample.edit("mkdocs.yml", "plugins", f"{extensions}\nplugins")


@pytest.mark.main
@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("    2\n", "    3\n", "index.md:11: `x + 1  # a comment` gives"),
        ("    2\n", "", "+2"),
        ("    b\n", "    c\n", "-c"),
        ("ValueError: invalid", "TypeError: invalid", "+ValueError"),
        ("x + 1", "x / 0", "index.md:11: >>> x / 0"),
    ],
)
def test_a_session_shares_the_pages_names_and_is_compared(
    old, new, said, check
):
    assert check(PAGE) == ""
    assert said in check(PAGE.replace(old, new))


def test_accept_rewrites_only_the_examples_that_differ(sample):
    sample.write("docs/index.md", PAGE.replace("    2\n", "    3\n    4\n"))
    sample.write("docs/b.md", "```python\n>>> 1 + 1\n>>> 'a'\n```\n")
    sample.accept()
    assert sample.read("docs/index.md") == PAGE
    assert (
        sample.read("docs/b.md")
        == "```python\n>>> 1 + 1\n2\n>>> 'a'\n'a'\n```\n"
    )


def test_accept_keeps_text_under_an_example_that_it_cannot_explain(sample):
    page = "```pycon\n>>> x = 1\nNow x is set.\n>>> x\n1\n\nA remark.\n```\n"
    sample.write("docs/index.md", page)
    assert "-Now x is set." in sample.accept(ok=False)
    assert sample.read("docs/index.md") == page


@pytest.mark.parametrize(
    "header",
    [
        *["pyhton", "ipython", "{python}", "{python echo=false}", "Pyton"],
        *["python2", "ipython3", "python-repl", "{code-cell} ipython3"],
        *["pycon", ""],
    ],
)
def test_a_fence_that_looks_like_python_and_would_not_run_fails(header, check):
    said = check(f"# A\n\n```{header}\nimport os\n```\n")
    assert f"index.md:3: ```{header} would not run" in said
    assert 'python not-run="why"' in said


@pytest.mark.parametrize(
    "header", ["text", "cython", "pytb", "json", 'bash title="run.python"']
)
def test_another_language_is_left_alone(header, check):
    assert check(f"```{header}\nimport os\n```\n\n```\nls -l\n```\n") == ""


@pytest.mark.main
def test_a_block_marked_as_not_run_says_so_to_the_reader(sample):
    fence = '```python not-run="needs a <GPU>"\n1 / 0\n```\n'
    page = f"!!! note\n\n{indent(fence, '    ')}"
    sample.write(
        "docs/index.md", page + "\n```{ .python .not-run }\n1 / 0\n```"
    )
    sample.build()
    html = sample.read("site/index.html")
    assert "<strong>Not run:</strong> needs a &lt;GPU&gt;" in html
    assert "<strong>Not run:</strong> the build has not checked" in html
    assert html.count('<span class="o">/</span>') == 2
    assert "language-python" not in html


def test_a_block_that_is_not_run_cannot_document_an_output(check):
    page = lesson("print(1)", "2").replace("python", "python not-run")
    assert "no code runs for this output" in check(page)
