"""Every requirement has a floor that some run of the tests installs."""

import re
import tomllib

from support.course import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def test_every_dependency_has_a_floor():
    bounded = re.compile(r"[\w-]+>=[\d.]+(,<[\d.]+)?")
    assert [
        r for r in PROJECT["dependencies"] if not bounded.fullmatch(r)
    ] == []


def test_the_floor_of_an_extra_is_its_pin():
    pins = (ROOT / "constraints.txt").read_text().splitlines()
    extras = PROJECT["optional-dependencies"].values()
    floors = {r.replace(">=", "==") for extra in extras for r in extra}
    assert floors - {*pins} == set()
