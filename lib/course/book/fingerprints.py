"""All that a chapter's run rests on, as one hash. If that changes, it runs again."""

import ast
import hashlib
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib.metadata import distributions
from pathlib import Path

from IPython.core.inputtransformer2 import TransformerManager

import lib
from lib.data.datasets.market import BUNDLED, snapshot_folder

ROOT = Path(lib.__file__).parents[1]


def fingerprint(cells: Sequence[str]) -> str:
    """A hash of the code, the modules of ``lib`` it imports, the data and packages."""
    files = [*imported(cells), *BUNDLED.glob("*.csv"), *BUNDLED.glob("*/*/*")]
    if folder := snapshot_folder():
        files += folder.glob("*.csv")
    hashes = [
        (str(f), hashlib.sha256(f.read_bytes()).hexdigest()) for f in sorted(files)
    ]
    parts = [sys.version, list(cells), hashes, _packages()]
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def imported(cells: Iterable[str]) -> set[Path]:
    """The files of ``lib`` that the cells import, directly or through one another.

    They are read from the source, since a worker process may import a module that the
    chapter's own kernel never loads.
    """
    sources = [TransformerManager().transform_cell(cell) for cell in cells]
    found: set[Path] = set()
    while sources:
        for name in _imports(sources.pop()):
            for file in set(_files(name)) - found:
                found.add(file)
                sources.append(file.read_text("utf-8"))
    return found


@cache
def _imports(source: str) -> list[str]:
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except SyntaxError:  # running it will say where
        return []
    names = []
    for node in nodes:
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [f"{node.module}.{alias.name}" for alias in node.names]
    return [name for name in names if name.split(".")[0] == "lib"]


def _files(name: str) -> Iterator[Path]:
    """What importing ``name`` runs: its module, and each package on the way there."""
    path = ROOT
    for part in name.split("."):
        path /= part
        yield from filter(Path.is_file, [path / "__init__.py", path.with_suffix(".py")])


@cache
def _packages() -> list[str]:
    return sorted({f"{package.name} {package.version}" for package in distributions()})
