"""Site builds beside the other tools that run code in docs."""

import compileall
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from statistics import median
from urllib.request import urlopen

from benchmarks.sites import KINDS, Site, generate

ROOT = Path(__file__).parents[1]
NOTEBOOK_TOOLS = ["mkdocs-jupyter", "myst-nb"]
WORK: dict[str, Callable[[Site], object]] = {
    "plain": Site.forget,
    "prose edit": lambda site: site.edit("Draft"),
    "code edit": lambda site: site.edit("edit"),
}
Times = dict[str, dict[str, float]]  # seconds, by work and then by tool


def seconds(command: list[str], folder: Path, **variables: str) -> float:
    start = time.perf_counter()
    done = subprocess.run(
        command, cwd=folder, env=os.environ | variables, capture_output=True
    )
    if done.returncode:
        raise RuntimeError(f"{command}: {done.stderr.decode()}")
    return time.perf_counter() - start


def prepare(
    tools: list[str], pages: int, folder: Path, kind: str = "heatmaps"
) -> list[Site]:
    sites = [generate(tool, pages, folder / tool, kind) for tool in tools]
    # pip has compiled the other tools, but does not for an editable install.
    compileall.compile_dir(ROOT / "src", quiet=1)
    ours = folder / "readleft"
    seconds([sys.executable, "-m", "readleft", "accept"], ours)
    # The floor renders the same text as ours, documented outputs included.
    shutil.copytree(ours / "docs", folder / "floor/docs", dirs_exist_ok=True)
    return sites


def time_builds(sites: list[Site], rounds: int, works: list[str]) -> Times:
    """The tools take turns, so that a slow spell touches them all."""
    taken: dict[str, dict[str, list[float]]] = {work: {} for work in works}
    for turn in range(rounds):
        for work in works:
            for site in sites:
                if turn and work == "plain" and site.tool in NOTEBOOK_TOOLS:
                    continue  # half a minute each
                if work == "prose edit" and site.tool == "markdown-exec":
                    continue  # it runs everything every time
                WORK[work](site)
                command = site.build_command(dirty=work != "plain")
                took = seconds(command, site.root)
                taken[work].setdefault(site.tool, []).append(took)
    return {
        work: {tool: median(times) for tool, times in by_tool.items()}
        for work, by_tool in taken.items()
    }


def time_reload(site: Site, rounds: int) -> float:
    """Seconds from saving a snippet until the server sends the new page."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        host = f"127.0.0.1:{probe.getsockname()[1]}"

    def wait_for(text: str) -> float:
        start = time.perf_counter()
        while time.perf_counter() < start + 600:
            with suppress(OSError), urlopen(f"http://{host}/p1/") as page:
                if text in page.read().decode():
                    return time.perf_counter() - start
            time.sleep(0.02)
        raise TimeoutError(f"{site.tool} never served {text!r}")

    serve = [sys.executable, "-m", "mkdocs", "serve", "-q", "-a", host]
    with subprocess.Popen(serve, cwd=site.root) as server:
        try:
            wait_for("Page p1")
            times = []
            for turn in range(rounds):
                time.sleep(1 + turn / rounds / 2)  # MkDocs polls every 0.5 s
                times.append(wait_for(site.edit("edit")))
            return median(times)
        finally:
            server.send_signal(signal.SIGINT)


def row(
    work: str, times: dict[str, float], peers: list[str], limit: float
) -> dict[str, str]:
    peer = min(peers, key=times.__getitem__)
    ours, theirs = times["readleft"], times[peer]
    return {
        "work": work,
        "result": f"{ours / theirs:.2f} of {peer} "
        f"({ours:.2f} s against {theirs:.2f} s)",
        "target": f"at most {limit:g}",
    }


def measure_size(pages: int, rounds: int) -> tuple[Times, list[dict[str, str]]]:
    notebooks = NOTEBOOK_TOOLS if pages == 12 else []
    peers = ["markdown-exec", *notebooks]
    with tempfile.TemporaryDirectory() as folder:
        sites = prepare(["readleft", "floor", *peers], pages, Path(folder))
        times = time_builds(sites, rounds, list(WORK))
        times["reload"] = {
            site.tool: time_reload(site, rounds)
            for site in sites
            if site.tool in ("readleft", "markdown-exec")
        }
    targets = [
        ("Plain build", "plain", peers[:1], 0.35 if pages == 12 else 0.28),
        *(("Plain build", "plain", [tool], 0.1) for tool in notebooks),
        ("`--dirty` after a code edit", "code edit", peers, 0.37),
        ("`--dirty` after a prose edit", "prose edit", ["floor"], 1.09),
        ("From saving a snippet to the page", "reload", peers[:1], 0.35),
    ]
    return times, [
        row(f"{title}, {pages} pages", times[work], against, limit)
        for title, work, against, limit in targets
    ]


def measure_kind(kind: str) -> dict[str, str]:
    tools = ["readleft", "markdown-exec"]
    with tempfile.TemporaryDirectory() as folder:
        times = time_builds(
            prepare(tools, 12, Path(folder), kind), 5, ["plain"]
        )
    return row(
        f"Plain build, 12 pages of {kind}", times["plain"], tools[1:], 0.4
    )


def measure_course() -> list[dict[str, str]]:
    with tempfile.TemporaryDirectory() as site:
        build = [sys.executable, "-m", "mkdocs", "build", "-q", "-d", site]
        stored = {"READLEFT_RUN_FRAMEWORKS": "false"}
        seconds(build, ROOT)  # fetches the browser's runtime and the models
        times = {
            "every page run": seconds(build, ROOT),
            "framework pages from `results/`": median(
                seconds(build, ROOT, **stored) for _ in range(3)
            ),
        }
    return [
        {
            "work": f"This course, {work}",
            "result": f"{took:.1f} s",
            "target": "none",
        }
        for work, took in times.items()
    ] + [measure_import()]


def measure_import() -> dict[str, str]:
    codes = {"readleft": "import readleft", "NumPy": "import numpy"}
    codes["used"] = "from readleft import check_causal, masked_attention"
    rounds = [
        {
            n: seconds([sys.executable, "-c", code], ROOT)
            for n, code in codes.items()
        }
        for _ in range(15)
    ]
    times = {name: median(one[name] for one in rounds) for name in codes}
    found = row("`import readleft`", times, ["NumPy"], 1.2)
    used = times["used"] / times["NumPy"]
    found["result"] += f"; {used:.2f} with the checker and attention loaded"
    return found


def measure() -> list[dict[str, str]]:
    (small, few), (large, many) = measure_size(12, 5), measure_size(120, 3)
    kinds = [measure_kind(kind) for kind in list(KINDS)[1:]]
    growth = {w: large[w]["readleft"] / small[w]["readleft"] for w in small}
    worst = max(growth, key=growth.__getitem__)
    scaling = {
        "work": "Ten times the pages",
        "result": f"{growth[worst]:.1f} times the time at worst ({worst})",
        "target": "at most 10",
    }
    return [*few, *many, scaling, *kinds]
