"""A build in which the guard does not run must not pass for a checked one."""

import pytest

REQUIRED = "markdown_extensions: [readleft]\n"


def test_properdocs_runs_the_guard(sample):
    sample.edit("mkdocs.yml", "plugins", f"{REQUIRED}theme: material\nplugins")
    sample.run("-m", "properdocs", "build", ok=True)
    assert "<samp>total 3</samp>" in sample.read("site/index.html")
    sample.edit("docs/index.md", "total 3", "total 5")
    assert "+total 3" in sample.run("-m", "properdocs", "build", ok=False)


@pytest.mark.parametrize(
    ("builder", "plugins"), [("zensical", "[readleft]"), ("mkdocs", "[]")]
)
def test_one_line_fails_a_build_without_the_guard(builder, plugins, sample):
    sample.write("mkdocs.yml", f"site_name: S\n{REQUIRED}plugins: {plugins}")
    said = sample.run("-m", builder, "build", ok=False)
    assert "`mkdocs build` or `properdocs build`" in said
