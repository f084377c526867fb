"""`pip install ./checks` gives the checks with NumPy, and not the course."""

import subprocess
import sys
import tomllib
from importlib.metadata import Distribution
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
from support.course import ROOT

pytestmark = pytest.mark.slow

WHOLE = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A folder with the unpacked wheel and NumPy, and nothing else."""
    folder = tmp_path_factory.mktemp("small")
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation"]
    subprocess.run([*build, "-o", folder, ROOT / "checks"], check=True)
    with ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder)
    (folder / "numpy").symlink_to(Path(np.__file__).parent)
    return folder


def python(folder, *arguments):
    """Run Python with no site-packages and no PYTHONPATH."""
    command = [sys.executable, "-B", "-E", "-S", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_it_replaces_the_course_and_requires_only_numpy(installed):
    small = Distribution.at(next(installed.glob("*.dist-info")))
    assert small.name == WHOLE["name"]
    assert small.version == WHOLE["version"] + "+checks"
    assert small.metadata["Requires-Python"] == WHOLE["requires-python"]
    assert small.requires == [r for r in WHOLE["dependencies"] if "numpy" in r]
    assert {e.name: e.value for e in small.entry_points} == WHOLE["scripts"]


def test_it_carries_the_licence_and_every_file_of_the_checks(installed):
    def sources(package):
        files = (package / "checks").rglob("*.py")
        return {path.relative_to(package): path.read_bytes() for path in files}

    package = installed / "readleft"
    assert sources(package) == sources(ROOT / "src/readleft") != {}
    assert (package / "LICENSE").read_text() == (ROOT / "LICENSE").read_text()


def test_every_exported_name_loads_and_a_check_runs(installed):
    code = """
import numpy as np
from readleft import *
x = np.random.default_rng(0).normal(size=(6, 4))
print(bool(check_causal(lambda x: tiled_causal_attention(x, x, x), x)))
print(bool(check_causal(lambda x: masked_attention(x, x, x, True)[0], x)))
"""
    done = python(installed, "-c", code)
    assert done.stdout.split() == ["True", "False"], done.stderr


def test_read_tokens_says_what_to_install(installed):
    done = python(installed, "-c", "from readleft import read_tokens")
    last = done.stderr.splitlines()[-1]
    assert last.startswith("ImportError: read_tokens needs the whole course")
    assert "`pip install .`" in last


@pytest.mark.parametrize("command", ["serve", "build", "accept", "explain a"])
def test_a_command_of_the_course_says_what_to_install(installed, command):
    done = python(installed, "-m", "readleft", *command.split())
    [line] = done.stderr.splitlines()
    assert "`pip install .`" in line
    assert done.returncode == 1
