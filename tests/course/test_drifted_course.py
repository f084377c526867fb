"""A fault in the course's own files gets the guard's report."""

import shutil

import pytest
from support.course import PROJECT, ROOT
from support.project import Sample

pytestmark = pytest.mark.slow
SESSION = """
```pycon
>>> late = len(tokens)
>>> late
6
```

```python
print(late)
```

```output
6
```
"""


@pytest.fixture
def course(site, tmp_path):
    """A copy of the course that builds only its first lessons."""
    course = Sample(tmp_path)
    for name in ("data", "docs", "snippets", "src"):
        shutil.rmtree(tmp_path / name, ignore_errors=True)
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copy(ROOT / "LICENSE", tmp_path)
    shutil.copytree(
        PROJECT.cache / "vendor", tmp_path / ".cache/readleft/vendor"
    )
    course.write("mkdocs.yml", (ROOT / "mkdocs.yml").read_text("utf-8"))
    pages = [
        "/real/",
        "/stack/",
        "/reference/",
        "/tools/",
        "pytorch.md",
        "notebook.md",
    ]
    excluded = "\n  ".join(["exclude_docs: |", *pages])
    course.edit("mkdocs.yml", "exclude_docs: |", excluded)
    return course


def test_a_broken_csv_and_exercise_are_reported_together(course):
    course.edit("data/greenhouse_token_vectors.csv", "soil,0.7", "soil,wet")
    course.edit("docs/core/mask.md", "exercise\ntriangle", "exercise\nsquare")
    said = course.build(ok=False)
    assert "Traceback" not in said
    assert "could not convert string" in said
    assert "the explorer cannot read its data" in said
    assert "no exercise is named 'square'" in said


def test_swapped_panels_and_lost_controls_fail_under_properdocs(course):
    panels = '": weights, "With the mask": masked'
    swapped = '": masked, "With the mask": weights'
    course.edit("snippets/core/mask.py", panels, swapped)
    course.edit("docs/core/proof.md", "```python", "```python odd=1")
    course.edit("docs/core/leak.md", "\n## Why", f"{SESSION}\n## Why")
    said = course.run("-m", "properdocs", "build", ok=False)
    assert said.count("not written for this picture") == 2
    assert "this block is not rendered as code that can have Run" in said
    # A session is no fault, and the download does what it shows.
    assert "docs/core/leak.md:" not in said
    script = course.read("site/core/leak/lesson_leak.py")
    assert "late = len(tokens)\nsys.displayhook(late)\n" in script
    assert "A session has no Run." in course.read("site/core/leak/index.html")


def test_zensical_refuses_the_course(course):
    said = course.run("-m", "zensical", "build", ok=False)
    assert "`mkdocs build` or `properdocs build`" in said
