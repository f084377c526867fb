"""When a stored result is used, and when it must not be."""

import json
import os
import py_compile
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from support.project import FILES, lesson

STORED = ".cache/readleft/pages/index.json"
UNSEEN = """import os, pathlib, sqlite3, library
root = pathlib.Path({root!r})
print("files", len(list(root.glob("notes/*"))))
print("rows", *sqlite3.connect(root / "db").execute("select count(*) from t"))
print("word", os.getenv("WORD"))
print("library", library.answer)"""


@pytest.mark.main
def test_a_plain_build_sees_what_no_list_of_inputs_would(sample):
    install(sample, "library", "1.0")
    with closing(sqlite3.connect(sample.root / "db")) as db:
        db.execute("create table t (x)")
        printed = "files 0\nrows (0,)\nword None\nlibrary 42"
        code = UNSEEN.format(root=str(sample.root))
        sample.write("docs/b.md", lesson(code, printed))
        assert "Running 2 of 2 pages with code; 0 not run" in sample.build()
        db.execute("insert into t values (1)")
        db.commit()
    sample.write("notes/new.txt", "")
    sample.edit("../site-packages/library.py", "42", "420")
    sample.env["WORD"] = "new"
    said = sample.build(ok=False)
    for line in "+files 1", "+rows (1,)", "+word new", "+library 420":
        assert line in said


@pytest.mark.main
def test_a_dirty_build_runs_and_renders_only_what_changed(sample):
    sample.write("docs/other.md", lesson("print(1)", "1"))
    sample.build()
    assert "2 pages are unchanged, and not run" in sample.build("--dirty")
    sample.edit("docs/index.md", "33.3%", "33%")
    said = sample.build("--dirty")
    assert "Running 0 of 1 pages with code; 1 not run: docs/index.md" in said
    sample.edit("snippets/index.py", "add(values)", "add(values)  # a remark")
    assert "Running 1 of 1" in sample.build("--dirty")
    assert "# a remark" in sample.read("site/index.html")


def test_a_dirty_build_sees_an_include_within_an_include(sample):
    sample.write("outer.md", "--8<--\ninner.md\n--8<--\n")
    sample.write("inner.md", "Hello.")
    sample.write("docs/index.md", '--8<-- "outer.md"\n')
    sample.build()
    sample.write("inner.md", "Goodbye.")
    sample.build("--dirty")
    assert "Goodbye." in sample.read("site/index.html")


def test_a_failure_displaces_the_stored_result(sample):
    sample.write("docs/b.md", lesson("import os; assert not os.getenv('BAD')"))
    sample.build()
    sample.env["BAD"] = "1"
    sample.build(ok=False)
    sample.edit("docs/b.md", "Lesson", "Title")
    assert "AssertionError" in sample.build("--dirty", ok=False)


def test_a_crlf_checkout_with_byte_order_marks_has_the_same_key(sample):
    sample.build()
    for name, text in FILES.items():
        mark = "\ufeff" * name.endswith(("index.md", "index.py"))
        sample.write(name, mark + text.replace("\n", "\r\n"))
    sample.write("data/.DS_Store", "")
    assert "Running 0 of 1" in sample.build("--dirty")
    assert "Running 1 of 1" in sample.build()


def test_a_damaged_result_is_recomputed(sample):
    sample.build()
    text = sample.read(STORED)
    for damaged in text[:40], "[]", text.replace("total 3", "total 7"):
        sample.write(STORED, damaged)
        shutil.rmtree(sample.root / "site")
        assert "Running 1" in sample.build("--dirty")


def test_a_build_needs_no_writable_cache(sample):
    sample.write(".cache", "a file where the folder would be")
    sample.build()


@pytest.mark.main
def test_bytecode_cannot_hide_an_edit_and_none_is_written(sample, check):
    assert check() == ""
    assert not list(sample.root.rglob("__pycache__"))
    helper = sample.root / "snippets/helper.py"
    py_compile.compile(str(helper))
    before = helper.stat()
    sample.edit("snippets/helper.py", "+ 0", "+ 1")
    os.utime(helper, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "+total 4" in check()


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("print(open({root!r} + '/notes.txt').read())", "notes.txt"),
        ("import outer; print(outer.text)", "package/inner.py"),
    ],
)
def test_a_dirty_build_sees_opened_files_and_modules(code, name, sample):
    sample.write("notes.txt", "1,2")
    sample.write("outer.py", "from package.inner import text")
    sample.write("package/inner.py", "text = '1,2'")
    page = lesson(code.format(root=str(sample.root)), "1,2")
    sample.write("docs/index.md", page)
    sample.build()
    sample.edit(name, "1,2", "1,3")
    assert "+1,3" in sample.build("--dirty", ok=False)


def test_a_module_beside_the_snippet_comes_first(sample, check):
    sample.write("part/sums.py", sample.read("snippets/index.py"))
    sample.edit("docs/index.md", "snippets/index.py", "part/sums.py")
    sample.write("part/helper.py", "add = max")
    assert "+total 2" in check()


def install(sample, name, version):
    """Put a stand-in library where the sample's Python finds it first."""
    folder = sample.root.parent / "site-packages"
    shutil.rmtree(folder, ignore_errors=True)
    sample.write(f"../site-packages/{name}.py", "answer = 42")
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
    sample.write(
        f"../site-packages/{name}-{version}.dist-info/METADATA", metadata
    )
    paths = [str(folder), os.environ.get("PYTHONPATH", "")]
    sample.env["PYTHONPATH"] = os.pathsep.join(filter(None, paths))


def test_another_library_version_runs_the_page_again(sample):
    install(sample, "library", "1.0")
    sample.build()
    install(sample, "library", "1.1")
    assert "Running 1" in sample.build("--dirty")


@pytest.fixture
def pinned(sample):
    install(sample, "torch", "2.13.0+cpu")
    sample.write("constraints.txt", "torch==2.13.0\n")
    sample.write("docs/t.md", lesson("import torch\nprint(torch.answer)", "42"))
    return sample


def uninstall_torch(sample):
    install(sample, "other", "1.0")
    hide = "import sys; sys.modules['torch'] = None"
    sample.write("../site-packages/sitecustomize.py", hide)


@pytest.mark.main
def test_a_committed_result_stands_in_for_pytorch_until_the_page_changes(
    pinned,
):
    pinned.build()
    assert not (pinned.root / "results").exists()
    assert "Stored results/t.json" in pinned.accept()
    uninstall_torch(pinned)
    stored = pinned.read("results/t.json")
    pinned.write("results/t.json", stored.replace("\n", "\r\n"))
    assert "1 not run: docs/t.md" in pinned.build()
    pinned.edit("docs/t.md", "42", "43")
    assert "+42" in pinned.build(ok=False)
    pinned.edit("docs/t.md", "answer", "answer + 1")
    for said in (pinned.build(ok=False), pinned.accept(ok=False)):
        assert "docs/t.md:3: the page has changed" in said
        assert "needs PyTorch" in said
        assert "pip install torch==2.13.0" in said


def test_a_framework_page_runs_whenever_its_pinned_version_is_there(pinned):
    pinned.accept()
    pinned.edit("../site-packages/torch.py", "42", "420")
    assert "+420" in pinned.build(ok=False)
    pinned.edit("mkdocs.yml", "readleft", "readleft: {run_frameworks: false}")
    assert "1 not run: docs/t.md" in pinned.build()
    # A page that was corrected by hand still needs its result stored.
    pinned.edit("docs/t.md", "42", "420")
    assert "Stored results/t.json" in pinned.accept()


def test_a_new_data_file_outdates_a_committed_result(pinned):
    pinned.accept()
    uninstall_torch(pinned)
    pinned.write("data/more.txt", "")
    assert "needs PyTorch" in pinned.build(ok=False)


def test_another_version_takes_the_committed_result_and_stores_none(pinned):
    pinned.accept()
    install(pinned, "torch", "2.14.0")
    assert "1 not run" in pinned.build()
    stored = pinned.read("results/t.json")
    pinned.edit("docs/t.md", "answer", "answer + 0")
    assert "torch==2.13.0, which is not installed" in pinned.accept(ok=False)
    assert pinned.read("results/t.json") == stored


def test_accept_migrates_a_project_of_the_first_release(pinned):
    files = json.loads(Path(__file__).with_name("release-1.json").read_bytes())
    for name, text in files.items():
        pinned.write(name, text)
    assert "reread it" in pinned.build(ok=False)
    pinned.accept()
    text, count = re.subn(r"#figure-\w{8}", "#figure", pinned.read("docs/t.md"))
    assert (text, count) == (files["docs/t.md"], 1)
    uninstall_torch(pinned)
    assert "1 not run" in pinned.build()
    assert 'alt="It rises."' in pinned.read("site/t/index.html")
