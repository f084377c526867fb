"""When a stored result is used, and when it must not be."""

import os
import py_compile
import shutil
import sysconfig

import pytest
from support.project import FILES, lesson

STORED = ".cache/readleft/pages/index.json"
READ_IN_C = """import ctypes, os
print(os.read(ctypes.CDLL(None).open(b"values.csv", 0), 3).decode())"""
IMPORT_IN_A_CHILD = """import subprocess, sys
code = "import outer; print(outer.text)"
subprocess.run([sys.executable, "-B", "-c", code], cwd={root!r})"""
READ_IN_A_POOL = """import multiprocessing, pathlib
with multiprocessing.get_context("METHOD").Pool(1) as pool:
    print(pool.apply(pathlib.Path({root!r}, "notes.txt").read_text))"""
READ_IN_A_LATE_THREAD = """from threading import Timer
Timer(0.2, lambda: print(open({root!r} + "/notes.txt").read())).start()"""


def test_only_changed_pages_run_again(sample):
    sample.write("docs/other.md", lesson("print(1)", "1"))
    assert "Running 2 of 2" in sample.build()
    sample.edit("docs/index.md", "The first", "The very first")
    sample.edit("docs/index.md", "33.3%", "33%")
    sample.edit("snippets/index.py", "A line", "Some line")
    assert "Running" not in sample.build()
    sample.edit("docs/other.md", "print(1)", "print(2 - 1)")
    assert "Running 1 of 2" in sample.build()


def test_a_crlf_checkout_with_byte_order_marks_has_the_same_key(sample):
    sample.build()
    for name, text in FILES.items():
        mark = "\ufeff" * name.endswith(("index.md", "index.py"))
        sample.write(name, mark + text.replace("\n", "\r\n"))
    assert "Running" not in sample.build()
    shutil.rmtree(sample.root / ".cache")
    assert "Running 1" in sample.build()


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: "",
        lambda text: text[:40],
        lambda text: "[]",
        lambda text: text.replace("total 3", "total 7"),
    ],
)
def test_a_damaged_result_is_recomputed(damage, sample):
    sample.build()
    sample.write(STORED, damage(sample.read(STORED)))
    assert "Running 1" in sample.build()
    assert "Running" not in sample.build()


def test_a_build_needs_no_writable_cache(sample):
    sample.write(".cache", "a file where the folder would be")
    sample.build()


def test_bytecode_cannot_hide_an_edit(sample):
    helper = sample.root / "snippets/helper.py"
    py_compile.compile(str(helper))
    sample.build()
    before = helper.stat()
    sample.edit("snippets/helper.py", "+ 0", "+ 1")
    os.utime(helper, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "+total 4" in sample.build(ok=False)


@pytest.mark.parametrize(
    ("code", "name"),
    [
        (READ_IN_C, "data/values.csv"),
        ("import os; os.system('cat values.csv')", "data/values.csv"),
        ("import os; os.system('cat \"' + {root!r} + '\"/n*')", "notes.txt"),
        (IMPORT_IN_A_CHILD, "package/inner.py"),
        (READ_IN_A_POOL.replace("METHOD", "fork"), "notes.txt"),
        (READ_IN_A_POOL.replace("METHOD", "spawn"), "notes.txt"),
        (READ_IN_A_LATE_THREAD, "notes.txt"),
        ("print(open({root!r} + '/notes.txt').read())", "notes.txt"),
        ("import outer; print(outer.text)", "package/inner.py"),
    ],
)
def test_a_file_counts_however_it_is_read(code, name, sample):
    sample.write("notes.txt", "1,2")
    sample.write("outer.py", "from package.inner import text")
    sample.write("package/inner.py", "text = '1,2'")
    page = lesson(code.format(root=str(sample.root)), "1,2")
    sample.write("docs/index.md", page)
    sample.build()
    sample.edit(name, "1,2", "1,3")
    assert "+1,3" in sample.build(ok=False)


@pytest.mark.parametrize(
    "value",
    [
        "os.getenv('WORD')",
        "__import__('settings').word",
        "os.environ['WORD'] if 'WORD' in os.environ else None",
        "os.environb.get(b'WORD', b'None').decode()",
        "os.environ.copy().get('WORD')",
        "os.path.expandvars('$WORD').replace('$WORD', 'None')",
    ],
)
def test_a_variable_counts_however_it_is_read(value, sample):
    sample.write("settings.py", "import os; word = os.getenv('WORD')")
    sample.write("docs/b.md", lesson(f"import os; print({value})", "None"))
    sample.build()
    assert "Running" not in sample.build()
    sample.env["WORD"] = "swordfish"
    assert "+swordfish" in sample.build(ok=False)
    sample.env["WORD"] = "other"
    said = sample.build(ok=False)
    assert "+other" in said
    assert "Running 1 of 2" in said


def test_a_variable_that_the_page_does_not_read_does_not_count(sample):
    sample.env["PYTHONUSERBASE"] = base = str(sample.root.parent / "user")
    folder = sysconfig.get_path("purelib", "posix_user", {"userbase": base})
    sample.write(f"{folder}/library.py", "import os; dict(os.environ)")
    code = f"""import os, sys
sys.path.append({folder!r})
import library
os.getenv("TMPDIR"), os.getenv("COLUMNS")"""
    sample.write("docs/b.md", lesson(code))
    sample.build()
    sample.env["WORD"] = "new"
    assert "Running" not in sample.build()


def test_a_module_beside_the_snippet_is_found_and_hides_another(sample):
    sample.write("part/sums.py", sample.read("snippets/index.py"))
    sample.edit("docs/index.md", "snippets/index.py", "part/sums.py")
    sample.build()
    sample.write("part/unrelated.py", "")
    assert "Running" not in sample.build()
    sample.write("part/helper.py", "add = max")
    assert "+total 2" in sample.build(ok=False)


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
    assert "Running 1" in sample.build()


@pytest.fixture
def pinned(sample):
    install(sample, "torch", "2.13.0+cpu")
    sample.write("constraints.txt", "torch==2.13.0\n")
    sample.write("docs/t.md", lesson("import torch\nprint(torch.answer)", "42"))
    return sample


def test_a_committed_result_stands_in_for_pytorch_until_the_page_changes(
    pinned,
):
    pinned.build()
    assert not (pinned.root / "results").exists()
    assert "Stored results/t.json" in pinned.accept()
    shutil.rmtree(pinned.root / ".cache")
    install(pinned, "other", "1.0")
    hide = "import sys; sys.modules['torch'] = None"
    pinned.write("../site-packages/sitecustomize.py", hide)
    pinned.write(
        "results/t.json", pinned.read("results/t.json").replace("\n", "\r\n")
    )
    pinned.build()
    pinned.edit("docs/t.md", "42", "43")
    assert "+42" in pinned.build(ok=False)
    pinned.edit("docs/t.md", "answer", "answer + 1")
    for said in (pinned.build(ok=False), pinned.accept(ok=False)):
        assert "docs/t.md:3: the page has changed" in said
        assert "needs PyTorch" in said
        assert "pip install torch==2.13.0" in said


def test_a_committed_result_holds_in_another_environment(pinned):
    code = "import os, torch; os.getenv('WORD'); os.system('true')"
    pinned.write("docs/t.md", lesson(code))
    pinned.accept()
    pinned.env["WORD"] = "new"
    assert "Running" not in pinned.build()


def test_accept_stores_nothing_under_a_pin_that_is_not_installed(pinned):
    install(pinned, "torch", "2.14.0")
    assert "torch==2.13.0, and 2.14.0 is installed" in pinned.accept(ok=False)
    assert not (pinned.root / "results").exists()
