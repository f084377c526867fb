"""`make` recovers from a first attempt that could not work."""

import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
pytestmark = [
    pytest.mark.posix,
    pytest.mark.skipif(not shutil.which("make"), reason="needs make"),
]


def make(folder, *arguments):
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, folder)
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


@pytest.mark.parametrize("version", ["3.9.20", "3.10.14"])
def test_an_old_python_is_refused_before_it_makes_an_environment(
    version, tmp_path
):
    numbers = version.replace(".", ", ")
    old = f"import sys; sys.version_info = ({numbers}); exec(sys.argv[2])"
    (tmp_path / "old.py").write_text(old)
    ran = make(tmp_path, f'PYTHON="{sys.executable}" old.py')
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    oldest = project["requires-python"].removeprefix(">=")
    assert f"needs Python {oldest} or newer, not {version}." in ran.stderr
    assert not (tmp_path / ".venv").exists()
