"""Fetching the runtime, with a script of our own in the place of npm."""

import io
import os
import shutil
import subprocess
import sys
import tarfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from hashlib import sha256
from zipfile import ZipFile

import pytest
from support.course import PROJECT, ROOT

from readleft.course import runtime, vendor

if os.name == "nt":
    NPM, SCRIPT = "npm.cmd", '@echo.>> "{calls}"\n@copy /b "{archive}" .\n'
else:
    NPM, SCRIPT = "npm", "#!/bin/sh\necho >> '{calls}'\n/bin/cp '{archive}' .\n"


@pytest.fixture
def npm(tmp_path, monkeypatch):
    """Pin one small package. Returns a function that counts the fetches."""
    archive, calls = tmp_path / "toy.tgz", tmp_path / "calls"
    with tarfile.open(archive, "w:gz") as tar:
        for name in ("dist/main.js", "README.md"):
            entry = tarfile.TarInfo(f"package/{name}")
            entry.size = 4
            tar.addfile(entry, io.BytesIO(b"code"))
    calls.touch()
    script = tmp_path / NPM
    script.write_text(SCRIPT.format(archive=archive, calls=calls))
    script.chmod(0o755)
    pin = {"client": "npm", "version": "1", "files": ["dist/*"]}
    pin["sha256"] = sha256(archive.read_bytes()).hexdigest()
    monkeypatch.setattr(vendor, "PINS", {"toy": pin})
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv(runtime.REQUIRE, raising=False)
    return lambda: len(calls.read_text())


def contents(cache):
    files = vendor.package("toy", cache)
    return {name: path.read_bytes() for name, path in files.items()}


def test_a_package_is_fetched_once(npm, tmp_path):
    assert contents(tmp_path) == contents(tmp_path) == {"main.js": b"code"}
    assert npm() == 1


@pytest.mark.parametrize("name", ["main.js", "entry.json"])
@pytest.mark.parametrize("damage", [None, b"", b"c0de", b"[1, 2]", b"\xff"])
def test_a_damaged_cache_is_fetched_again(name, damage, npm, tmp_path):
    contents(tmp_path)
    path = tmp_path / "vendor" / "toy" / name
    path.unlink() if damage is None else path.write_bytes(damage)
    assert contents(tmp_path) == {"main.js": b"code"}
    assert npm() == 2


def test_a_new_pin_is_fetched_again(npm, tmp_path):
    contents(tmp_path)
    vendor.PINS["toy"]["files"] = ["README.md"]
    assert contents(tmp_path) == {"README.md": b"code"}


@pytest.mark.posix  # Windows cannot replace a file that is open
def test_builds_at_the_same_time_all_get_whole_files(npm, tmp_path):
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(contents, [tmp_path] * 16))
    assert results == [{"main.js": b"code"}] * 16


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda folder: (folder / NPM).unlink(), "npm is not installed"),
        (lambda folder: (folder / "toy.tgz").unlink(), "could not fetch toy"),
        (lambda folder: (folder / "toy.tgz").write_text("x"), "pinned hash"),
    ],
)
def test_a_failed_fetch_turns_run_off_unless_it_is_required(
    spoil, reason, npm, tmp_path, monkeypatch
):
    spoil(tmp_path)
    project = replace(PROJECT, root=ROOT, cache=tmp_path / "cache")
    found = runtime.gather(project)
    assert reason in found.off and found.files == {}
    assert not (project.cache / "vendor").exists()
    monkeypatch.setenv(runtime.REQUIRE, "1")
    with pytest.raises(ValueError, match=reason):
        runtime.gather(project)


@pytest.mark.parametrize("key", ["files", "without"])
def test_a_pattern_that_matches_nothing_is_an_error(key, npm, tmp_path):
    contents(tmp_path)  # a stored copy must not hide it
    vendor.PINS["toy"].setdefault(key, []).append("LICENSE")
    with pytest.raises(ValueError, match='"LICENSE" matches nothing in toy'):
        runtime.gather(replace(PROJECT, root=ROOT, cache=tmp_path))


@pytest.mark.slow
def test_without_npm_the_site_builds_and_says_that_run_is_off(site, tmp_path):
    cache = tmp_path / "cache"
    shutil.copytree(
        PROJECT.cache, cache, ignore=shutil.ignore_patterns("vendor", ".*")
    )

    def build(require):
        settings = {"PATH": "", "READLEFT_CACHE": str(cache)}
        settings["READLEFT_RUN_FRAMEWORKS"] = "false"
        return subprocess.run(
            [sys.executable, "-m", "mkdocs", "build", "-sd", tmp_path / "site"],
            cwd=ROOT,
            env=os.environ | settings | {runtime.REQUIRE: require},
            capture_output=True,
            text=True,
        )

    built = build("")
    assert built.returncode == 0, built.stderr
    assert "Run is off on this site: npm is not installed" in built.stderr
    lesson = (tmp_path / "site/core/mask/index.html").read_text("utf-8")
    assert "Run is off" in lesson and "data-do" not in lesson
    listed = (tmp_path / "site/about/licences/index.html").read_text("utf-8")
    assert "licences/mkdocs-material.txt" in listed
    assert "licences/pyodide.txt" not in listed
    refused = build("1")
    assert refused.returncode and "npm is not installed" in refused.stderr


@pytest.mark.browser
def test_without_a_node_that_runs_pyodide_the_source_is_served(
    site, tmp_path, monkeypatch
):
    ignore = shutil.ignore_patterns("bytecode", ".*")
    shutil.copytree(
        PROJECT.cache / "vendor", tmp_path / "vendor", ignore=ignore
    )
    monkeypatch.setenv("PATH", "")
    found = runtime.gather(replace(PROJECT, cache=tmp_path))
    assert not found.off
    with ZipFile(found.files["assets/runtime/numpy/numpy.zip"]) as archive:
        assert "numpy/__init__.py" in archive.namelist()


def test_publishing_requires_run():
    workflow = (ROOT / ".github/workflows/site.yml").read_text()
    assert f'{runtime.REQUIRE}: "1"' in workflow.partition("publish:")[2]


def test_a_wheel_may_need_a_newer_python_than_the_builds(tmp_path, monkeypatch):
    wheel = tmp_path / "new-1-py3-none-any.whl"
    with ZipFile(wheel, "w") as archive:
        about = "Metadata-Version: 2.1\nName: new\nVersion: 1\n"
        about += "Requires-Python: >=99\n"
        archive.writestr("new-1.dist-info/METADATA", about)
        archive.writestr("new-1.dist-info/WHEEL", "Wheel-Version: 1.0\n")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", tmp_path.as_uri())
    pin = {"client": "pip", "version": "1"}
    assert vendor._download("new", pin) == wheel.read_bytes()
