"""Each wheel works with no checkout beside it, and declares what it imports."""

import ast
import inspect
import os
import re
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version
from typer.main import get_command

from lib.course import cli, light
from lib.course.book import fingerprints
from lib.course.challenge import cli as challenge_cli
from lib.course.exercises import master

ROOT = Path(__file__).parents[2]
LIGHT = ROOT / "notebook"
NOTEBOOKS = [*ROOT.glob("chapters/*.py"), *ROOT.glob("exercises/solutions/*.py")]
COURSE = "from lib.course.cli import main; main()"


def unpacked(project, folder):
    """A folder with the project's wheel unpacked in it, as pip would leave it."""
    builder = WheelBuilder(str(project))
    (wheel,) = builder.build(directory=str(folder), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder / "site")
    return folder / "site"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return unpacked(ROOT, tmp_path_factory.mktemp("wheel"))


def test_the_wheel_has_all_of_lib_and_no_learners_notebook(site):
    for path in ROOT.glob("lib/**/*.*"):
        if not any(
            p.startswith((".", "__pycache__")) for p in path.relative_to(ROOT).parts
        ):
            assert (site / path.relative_to(ROOT)).exists()
    assert not list(site.rglob("exercises/[0-9]*"))


def licences(folder):
    return {
        path.name: path.read_bytes() for path in (folder / "data/licences").iterdir()
    }


def test_the_licences_travel_with_the_data(site):
    assert licences(site / "lib/_sources") == licences(ROOT)


def test_load_init_and_grade_work_outside_the_checkout(site, tmp_path):
    def python(code, *arguments):
        result = subprocess.run(
            [sys.executable, "-c", code, *arguments],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": str(site)},
            capture_output=True,
            encoding="utf-8",
        )
        assert result.returncode == 0, result.stderr
        return result.stdout

    code = "from lib.data.datasets.market import *; load('apple'); print(BUNDLED)"
    assert Path(python(code).strip()).is_relative_to(site)

    code = "from lib.course.quizzes.showing import *; print(quiz(load('a_first_win')))"
    assert "<details" in python(code)

    python(COURSE, "init", "mine")
    assert "draws with" in python(
        COURSE, "challenge", "score", "mine/challenges/oil.py"
    )
    for quiz in ROOT.glob("quizzes/*"):
        assert (tmp_path / "mine/quizzes" / quiz.name).read_bytes() == quiz.read_bytes()
    assert licences(tmp_path / "mine") == licences(ROOT)
    notebook = tmp_path / "mine/exercises/01_simple_rnn.py"
    exercise = master.load(notebook.stem).exercise(1)
    answered = notebook.read_text("utf-8").replace(exercise.starter, exercise.solution)
    notebook.write_text(answered, "utf-8")
    assert f"{notebook.name}  {exercise.points}/" in python(
        COURSE, "grade", str(notebook)
    )


def test_the_light_wheel_has_the_same_files(site, tmp_path):
    def files(folder):
        found = filter(Path.is_file, folder.glob("lib/**/*"))
        return {f.relative_to(folder) for f in found if "__pycache__" not in f.parts}

    other = unpacked(LIGHT, tmp_path)
    assert files(other) == files(site) and not list(other.rglob("*.pyc"))


def declared(folder):
    """A project's requirements, extras included, by name."""
    project = tomllib.loads((folder / "pyproject.toml").read_text("utf-8"))["project"]
    lines = sum(project["optional-dependencies"].values(), project["dependencies"])
    return {r.name: r.specifier for r in map(Requirement, lines)}


def imported(paths):
    """The distributions that those files import."""
    modules = set()
    for path in paths:
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                modules |= {alias.name.split(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                modules.add(node.module.split(".")[0])
    providers = packages_distributions()
    return {
        canonicalize_name(providers[module][0]).removesuffix("-cpu")
        for module in modules - sys.stdlib_module_names - {"lib"}
    }


def test_whatever_is_imported_is_declared():
    assert imported([*ROOT.glob("lib/**/*.py"), *NOTEBOOKS]) <= set(declared(ROOT))


def test_the_light_install_declares_just_what_notebooks_and_its_commands_import():
    code = [path.read_text("utf-8") for path in NOTEBOOKS]
    for name in set(get_command(cli.app).commands) - set(light.FULL_ONLY):
        source = challenge_cli if name == "challenge" else getattr(cli, name)
        code.append(inspect.getsource(source))
    used = imported([*NOTEBOOKS, *fingerprints.imported(code)])
    used |= {"typer", "tf2onnx"}  # Keras imports the last, to export a model
    assert used == set(declared(LIGHT)) <= set(declared(ROOT))


def test_the_light_install_asks_for_nothing_newer_than_the_full_one():
    def floor(specifiers):
        return max(Version(s.version) for s in specifiers if s.operator != "<")

    full = declared(ROOT)
    for name, specifiers in declared(LIGHT).items():
        assert floor(specifiers) <= floor(full[name]), name


@pytest.mark.parametrize("runtime", ["oldest", "newest"])
def test_the_light_install_accepts_what_colab_has(runtime):
    text = (ROOT / "tests" / "colab" / f"{runtime}.txt").read_text("utf-8")
    has, wanted = dict(re.findall(r"^(\S+)==(\S+)", text, re.M)), declared(LIGHT)
    refused = [n for n in has.keys() & wanted.keys() if has[n] not in wanted[n]]
    assert "tensorflow" in has.keys() & wanted.keys() and not refused


def test_the_light_command_says_what_needs_the_full_install(monkeypatch, capsys):
    def course(*words):
        monkeypatch.setattr(sys, "argv", ["course", *words])
        with pytest.raises(SystemExit) as stop:
            light.main()
        return stop.value.code

    assert course("lab", "--no-browser").startswith("course: lab needs the full")
    assert course("grade", "--help") == 0 and "students" in capsys.readouterr().out
