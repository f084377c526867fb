"""The wheel gives the same site as the checkout, from any folder."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest
from support.course import PINNED, PROJECT, ROOT, SUB_PATH
from support.serving import free_port, serving

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def readleft(site, tmp_path_factory):
    """Start the command from an unpacked wheel, with no framework in reach."""
    folder = tmp_path_factory.mktemp("installed") / "site-packages"
    build = [
        sys.executable,
        "-m",
        "build",
        "--no-isolation",
        "-o",
        folder,
        ROOT,
    ]
    subprocess.run(build, check=True, capture_output=True)
    ZipFile(next(folder.glob("*.whl"))).extractall(folder)
    hidden = dict.fromkeys(["jax", "keras", "torch", "transformers"])
    hide = f"import sys; sys.modules.update({hidden})"
    (folder / "sitecustomize.py").write_text(hide)
    shutil.copytree(PROJECT.cache / "vendor", folder.parent / "cache/vendor")
    env = os.environ | {
        "PYTHONPATH": str(folder),
        "SITE_URL": f"https://example.org/{SUB_PATH}/",
        "READLEFT_CACHE": str(folder.parent / "cache"),
    }

    def start(*arguments, cwd, **more):
        return subprocess.Popen(
            [sys.executable, "-m", "readleft", *arguments],
            cwd=cwd,
            env=env | more,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    return start


def contents(folder):
    """Less the date, and pictures, whose bytes depend on where they ran."""
    return {
        path.relative_to(folder): re.sub(
            rb"figures/\w+", b"", path.read_bytes()
        )
        for path in filter(Path.is_file, folder.rglob("*"))
        if "sitemap" not in path.name and path.parent.name != "figures"
    }


def test_build_and_serve_give_the_checkouts_site(readleft, site, tmp_path):
    process = readleft("build", cwd=tmp_path)
    said, _ = process.communicate()
    assert process.returncode == 0, said
    assert f"{len(PINNED)} not run" in said
    ours, theirs = contents(site), contents(tmp_path / "site")
    assert ours.keys() == theirs.keys()
    assert [name for name in ours if ours[name] != theirs[name]] == []

    port = free_port()
    process = readleft("serve", "--port", str(port), cwd=tmp_path, SITE_URL="")
    with serving(process, port) as wait_for:
        assert "would fail" not in wait_for(lambda html: "49.3%" in html)


def test_build_does_not_empty_a_folder_of_other_files(readleft, tmp_path):
    (tmp_path / "thesis.txt").write_text("years of work")
    process = readleft("build", "--site-dir", ".", cwd=tmp_path)
    assert "would delete them" in process.communicate()[0]
    assert process.returncode == 1
    assert (tmp_path / "thesis.txt").read_text() == "years of work"
