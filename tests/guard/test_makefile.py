"""`make` recovers from a first attempt that could not work."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("make"), reason="needs make")


def make(folder, *arguments):
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy(Path(__file__).parents[2] / name, folder)
    return subprocess.run(
        ["make", "build", *arguments],
        cwd=folder,
        capture_output=True,
        text=True,
    )


def test_an_environment_without_pip_is_made_again(tmp_path):
    (tmp_path / ".venv/bin").mkdir(parents=True)
    (tmp_path / ".venv/bin/python").touch()
    assert "-m venv .venv" in make(tmp_path, "--dry-run").stdout


def test_an_old_python_is_refused_before_it_makes_an_environment(tmp_path):
    old = "import sys; sys.version_info = (3, 9); exec(sys.argv[2])"
    (tmp_path / "old.py").write_text(old)
    ran = make(tmp_path, f'PYTHON="{sys.executable}" old.py')
    assert "needs Python 3.11 or newer" in ran.stderr
    assert not (tmp_path / ".venv").exists()
