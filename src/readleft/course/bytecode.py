"""Compile, ahead of time, the modules that the browser loads as it starts.

Most of a start from source is spent compiling. Bytecode suits one version of
Python only, so Pyodide itself makes it, in Node. Other modules stay as source,
which is the smaller download.
"""

import json
from pathlib import Path

from readleft.course import vendor

_ARCHIVES = "pyodide/python_stdlib.zip", "numpy/numpy.zip"
_PYTHON = """
import gzip, html, urllib.parse  # for `np.loadtxt`, and for pictures
import importlib.util, json, marshal, re, sys
sys.path[0] = "/course"
import numpy.random

header = importlib.util.MAGIC_NUMBER + (1).to_bytes(12, "little")  # no source
json.dumps({
    re.sub("^/course/|.*[.]zip/", "", spec.origin):
        (header + marshal.dumps(spec.loader.get_code(spec.name))).hex()
    for module in [*sys.modules.values()]
    if (spec := module.__spec__) and str(spec.origin).endswith(".py")
})
"""
_SCRIPT = f"""
import {{ readFileSync }} from "node:fs";
import {{ loadPyodide }} from "./pyodide/pyodide.mjs";
const python = await loadPyodide({{ env: {{ PYTHONHASHSEED: "0" }} }});
const numpy = new Uint8Array(readFileSync("numpy/numpy.zip"));
python.unpackArchive(numpy, "zip", {{ extractDir: "/course" }});
process.stdout.write(python.runPython({json.dumps(_PYTHON)}));
"""


def archives(cache_folder: Path) -> dict[str, Path]:
    """Copies of the fetched archives, with those modules as bytecode."""
    fetched = cache_folder / "vendor"

    def make() -> dict[str, bytes]:
        command = ["node", "--input-type=module"]
        failure = "node could not run Pyodide"
        codes = json.loads(vendor.run(command, fetched, failure, _SCRIPT))
        return {x: _replaced(fetched / x, codes) for x in _ARCHIVES}

    key = vendor.PINS["pyodide"], vendor.PINS["numpy"], _SCRIPT
    return vendor.kept(fetched / "bytecode", key, make)


def _replaced(archive: Path, codes: dict[str, str]) -> bytes:
    files = vendor.unzipped(archive.read_bytes())
    for name in sorted(files.keys() & codes):
        del files[name]
        files[f"{name}c"] = bytes.fromhex(codes[name])
    return vendor.zipped(files)
