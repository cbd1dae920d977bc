"""Imports follow the way that data travels, and only the networks load Keras."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

LIB = Path(__file__).parents[1] / "lib"
ORDER = [
    "errors",
    "options",
    "checks",
    "files",
    "parallel",
    "cluster",
    "sources",
    "saving",
    "panels",
    "data",
    "seasons",
    "cleaning",
    "effects",
    "features",
    "windowing",
    "splits",
    "scaling",
    "stacking",
    "forecaster",
    "transforms",
    "framing",
    "samples",
    "windowed",
    "regression",
    "baselines",
    "statistical",
    "boosted",
    "tabular",
    "distributed_lag",
    "hydrology",
    "volatility",
    "ensemble",
    "hierarchy",
    "networks",
    "evaluation",
    "calibration",
    "adjusting",
    "retired",
    "plots",
    "study",
    "challenge",
    "course",
]
DATA_ORDER = ["limits", "datasets", "yahoo", "calendars", "preparing", "reading"]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("part", sorted({p.stem for p in LIB.glob("[a-z]*")}))
def test_a_part_imports_only_earlier_parts(part):
    files = [*LIB.glob(f"{part}.py"), *LIB.glob(f"{part}/**/*.py")]
    names = [name.split(".") for file in files for name in imports(file)]
    used = {name[1] for name in names if name[0] == "lib" and len(name) > 1}
    assert used <= set(ORDER[: ORDER.index(part) + 1])
    # The one exception is imported only by the checks of answers that use Keras.
    if part != "networks":
        others = [file for file in files if not file.match("exercises/training.py")]
        packages = {name.split(".")[0] for file in others for name in imports(file)}
        assert not {"keras", "tensorflow"} & packages


@pytest.mark.parametrize("part", sorted({p.stem for p in LIB.glob("data/[a-z]*")}))
def test_a_part_of_data_imports_only_earlier_parts(part):
    files = [*LIB.glob(f"data/{part}.py"), *LIB.glob(f"data/{part}/*.py")]
    names = [name.split(".") for file in files for name in imports(file)]
    used = {name[2] for name in names if name[:2] == ["lib", "data"]}
    assert used <= set(DATA_ORDER[: DATA_ORDER.index(part) + 1])


def test_no_modules_of_the_study_import_each_other_in_a_circle():
    files = {
        ".".join(path.relative_to(LIB.parent).with_suffix("").parts): path
        for path in LIB.glob("study/**/[a-z]*.py")
    }
    graph = {}
    for name, path in files.items():
        used = {
            own for whole in imports(path) for own in (whole, whole.rpartition(".")[0])
        }
        graph[name] = used & files.keys()
    order = list(TopologicalSorter(graph).static_order())
    assert order.index("lib.study.members") < order.index("lib.study.procedure")


@pytest.mark.parametrize("part", ["windowing", "baselines", "evaluation"])
def test_the_core_loads_no_reader_of_files(part):
    code = f"import sys, lib.{part}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert f"lib.{part}" in loaded and "lib.data" not in loaded
