"""Publish the licence of the site, and of everything that it redistributes."""

import re
from importlib.metadata import distribution
from pathlib import Path
from zipfile import ZipFile

from readleft.guard.cache import write_whole
from readleft.guard.project import Project

# Each text's name, then the installed package and the file that hold it.
_INSTALLED = {
    "mkdocs-material": ("mkdocs-material", "LICENSE"),
    "mkdocstrings-python": ("mkdocstrings-python", "LICENSE"),
    # The icons' own notice only links to this licence. MkDocs needs packaging.
    "apache-2.0": ("packaging", "LICENSE.APACHE"),
}
_ICONS = {
    "material-design-icons": "material/LICENSE",
    "font-awesome": "fontawesome/LICENSE.txt",
    "octicons": "octicons/LICENSE",
}
# Pyodide's package holds neither text. These pins, by the same makers, do.
_BORROWED = {"pyodide": "micropip", "cpython": "typing_extensions"}
_FILE = re.compile(r"licen[cs]e|copying", re.IGNORECASE)
_LINK = re.compile(r"\[([^]]+)\]\(\.\./(licences/[^)]+)\)")


def assets(
    project: Project, packages: dict[str, dict[str, Path]]
) -> dict[str, Path]:
    """One text for each component, by its address on the site."""
    texts = _installed() | _fetched(packages)
    files = {"licences/readleft.txt": project.root / "LICENSE"}
    for name, text in texts.items():
        address = f"licences/{name}.txt"
        path = files[address] = project.cache / address
        # The mark tells a browser the encoding where the server does not.
        content = text.encode("utf-8-sig")
        if not path.is_file() or path.read_bytes() != content:
            write_whole(path, content)
    return files


def unlink_missing(markdown: str, published: dict[str, Path]) -> str:
    """Unlink the texts that a build with Run off could not fetch."""

    def keep(found: re.Match[str]) -> str:
        missing = f"{found[1]} (text not fetched)"
        return found[0] if found[2] in published else missing

    return _LINK.sub(keep, markdown)


def _installed() -> dict[str, str]:
    texts = {}
    for name, (package, file) in _INSTALLED.items():
        found = distribution(package)
        text = found.read_text(f"licenses/{file}") or found.read_text(file)
        if not text:
            raise ValueError(f"{package} is installed without its {file}")
        texts[name] = text
    theme = distribution("mkdocs-material")
    for name, file in _ICONS.items():
        path = theme.locate_file(f"material/templates/.icons/{file}")
        texts[name] = Path(str(path)).read_text("utf-8")
    return texts


def _fetched(packages: dict[str, dict[str, Path]]) -> dict[str, str]:
    if not packages:
        return {}
    sources = {name: name for name in packages if name != "micropip"}
    return {
        name: _text(source, packages[source])
        for name, source in (sources | _BORROWED).items()
    }


def _text(package: str, files: dict[str, Path]) -> str:
    """A package's licence. If it has several, each stands under its name."""
    if archive := files.get(f"{package}.zip"):
        with ZipFile(archive) as wheel:
            names = [n for n in wheel.namelist() if ".dist-info/" in n]
            found = {n: wheel.read(n) for n in names if _FILE.search(n)}
    else:
        found = {n: files[n].read_bytes() for n in files if _FILE.search(n)}
    if not found:
        raise ValueError(f"pins.toml keeps no licence file of {package}")
    heading = "==> {} <==\n\n" if len(found) > 1 else ""
    return "\n\n".join(
        heading.format(name) + text.decode() for name, text in found.items()
    )
