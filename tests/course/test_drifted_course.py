"""A fault in the course's own files gets the guard's report."""

import shutil

import pytest
from support.course import PROJECT, ROOT
from support.project import Sample

pytestmark = pytest.mark.slow


def test_a_broken_csv_and_exercise_are_reported_together(site, tmp_path):
    course = Sample(tmp_path)
    for name in ("data", "docs", "snippets", "src"):
        shutil.rmtree(tmp_path / name, ignore_errors=True)
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copytree(PROJECT.cache, tmp_path / PROJECT.cache.relative_to(ROOT))
    pages = "exclude_docs: |\n  /real/\n  pytorch.md\n  /reference/\n"
    course.write("mkdocs.yml", (ROOT / "mkdocs.yml").read_text() + pages)
    course.edit("data/greenhouse_token_vectors.csv", "soil,0.7", "soil,wet")
    course.edit("docs/core/mask.md", "exercise\ntriangle", "exercise\nsquare")
    said = course.build(ok=False)
    assert "Traceback" not in said
    assert "could not convert string" in said
    assert "the explorer cannot read its data" in said
    assert "no exercise is named 'square'" in said
