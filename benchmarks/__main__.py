"""Measure everything, and store it for the performance page.

`python -m benchmarks builds tiled` measures and stores only those parts.
"""

import json
import os
import platform
import sys
from importlib.metadata import version
from pathlib import Path

from benchmarks import browser, builds, checker, explain, scoreboard, tiled
from benchmarks.scoreboard import architectures

FIGURES = Path(__file__).parents[1] / "docs" / "about" / "performance.json"
PARTS = {
    "builds": builds.measure,
    "course": builds.measure_course,
    "browser": browser.measure,
    "explain": explain.measure,
    "tiled": tiled.measure,
    "checker": checker.measure,
    "scoreboard": scoreboard.measure,
    "architectures": architectures.measure,
}
LIBRARIES = "numpy torch mkdocs-material markdown-exec mkdocs-jupyter myst-nb"


def setting() -> str:
    system = f"{platform.system()} on {platform.machine()}"
    libraries = (f"{name} {version(name)}" for name in LIBRARIES.split())
    return (
        f"{system} with {os.cpu_count()} cores, "
        f"Python {platform.python_version()}, {', '.join(libraries)}"
    )


def main(names: list[str]) -> None:
    for name in names or PARTS:
        print(f"\nMeasuring: {name}", flush=True)
        rows = PARTS[name]()
        for row in rows:
            print("{work}: {result} (target: {target})".format(**row))
        figures = json.loads(FIGURES.read_text())
        figures |= {"setting": setting(), name: rows}
        FIGURES.write_text(json.dumps(figures, indent=1) + "\n")


main(sys.argv[1:])
