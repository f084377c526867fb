"""`readleft explain` from start to exit, on small and large files."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from readleft.sentence.tokens import MAX_BYTES, MAX_TOKENS

TEACHING = Path(__file__).parents[1] / "data" / "greenhouse_token_vectors.csv"
COMMAND = "import sys, readleft.cli; sys.exit(readleft.cli.main())"


def seconds(code: str, *args: object, status: int = 0) -> float:
    """Return the best of three runs, or the first if it is a long one."""
    command = [sys.executable, "-c", code, *map(str, args)]
    times: list[float] = []
    while len(times) < 3 and sum(times) < 3:
        start = time.perf_counter()
        done = subprocess.run(command, capture_output=True, text=True)
        times.append(time.perf_counter() - start)
        if done.returncode != status:
            raise RuntimeError(f"status {done.returncode}: {done.stderr}")
    return min(times)


def sentence(folder: Path, length: int, width: int) -> Path:
    path = folder / f"{length}x{width}.csv"
    vectors = np.random.default_rng(0).standard_normal((length, width))
    header = ",".join(["token", *(f"f{i}" for i in range(width))])
    table = np.column_stack([np.arange(length), vectors])
    np.savetxt(path, table, "%.5g", ",", header=header, comments="")
    return path


def measure() -> list[dict[str, str]]:
    """Return rows of work, result and target."""
    floor = seconds("import numpy")
    rows = [("Python starting and importing NumPy", f"{floor:.2f} s", "none")]

    def add(work: str, *args: object, refused: bool = False) -> None:
        taken = seconds(COMMAND, "explain", *args, status=int(refused))
        target = "an immediate refusal" if refused else "none"
        rows.append((f"Explain {work}", f"{taken:.2f} s", target))

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        add("the teaching CSV", TEACHING)
        add("it with heatmaps", TEACHING, "--heatmaps", folder / "maps.png")
        for length, width in (512, 768), (2048, 64), (MAX_TOKENS, 64):
            path = sentence(folder, length, width)
            add(f"{length:,} tokens of width {width}", path)
        path = sentence(folder, 10 * MAX_TOKENS, 4)
        add(f"{10 * MAX_TOKENS:,} tokens", path, refused=True)
        path.write_bytes(b"a,1\n" * (MAX_BYTES // 2))
        add(f"a file of {2 * MAX_BYTES / 1e6:g} MB", path, refused=True)
    return [dict(zip(("work", "result", "target"), row)) for row in rows]
