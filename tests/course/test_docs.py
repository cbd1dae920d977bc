"""The reference pages keep up with the code."""

import re
from pathlib import Path

import jupytext
import pytest
from typer.main import get_command

from lib.course.cli import app

ROOT = Path(__file__).parents[2]
COMMANDS = get_command(app).commands


def read(name):
    return (ROOT / "docs" / f"{name}.md").read_text("utf-8")


def command_sections():
    parts = re.split(r"^## `course (\S+)`$", read("commands"), flags=re.M)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def test_every_command_has_a_section():
    assert set(command_sections()) == set(COMMANDS)


@pytest.mark.parametrize("name", COMMANDS)
def test_a_section_names_exactly_its_commands_options(name):
    commands = getattr(COMMANDS[name], "commands", {name: COMMANDS[name]}).values()
    options = {o for c in commands for p in c.params for o in p.opts if o[:2] == "--"}
    assert set(re.findall(r"`(--[\w-]+)", command_sections()[name])) == options


def test_the_troubleshooting_code_runs_and_prints_what_the_page_shows(capsys):
    page = read("troubleshooting")
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, flags=re.S)), {})
    printed = capsys.readouterr().out
    for shown in re.findall(r"```text\n(.*?)```", page, flags=re.S):
        assert shown in printed


def test_the_route_through_the_source_names_what_is_there():
    page = read("source")
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, flags=re.S)), {})
    rows = re.findall(r"(?m)^\| (.*?) \| (`\S+\.py`.*?) \|", page)
    assert len(rows) > 15
    for names, files in rows:
        first, *others = re.findall(r"`(\S+\.py)`", files)
        path = ROOT / first if first.startswith("lib/") else ROOT / "lib/study" / first
        paths = [path, *(ROOT / n if "/" in n else path.with_name(n) for n in others)]
        source = "".join(own.read_text("utf-8") for own in paths)
        for name in ".".join(re.findall(r"`(\S+)`", names)).split("."):
            assert not name or re.search(rf"(?m)(def |class |^){name}\b", source)


def minutes_to_read(notebook):
    """At the rates that docs/contributing.md gives."""
    minutes = 0
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            minutes += len(re.sub(r"\]\([^)]*\)", "", cell.source).split()) / 150
        elif not {"remove-cell", "remove-input", "hide-input"} & set(
            cell.metadata.get("tags", [])
        ):
            minutes += len(re.findall(r"(?m)^(?!import |from ).*\S", cell.source)) / 10
        minutes += 0.5 * ("alt" in cell.metadata)
    return round(minutes)


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("chapters/*.py")), ids=lambda p: p.stem
)
def test_a_chapter_says_truly_how_long_it_takes_to_read(path):
    stated = int(re.search(r"About (\d+) minutes to read", path.read_text("utf-8"))[1])
    assert minutes_to_read(jupytext.read(path)) <= stated <= 35

    unnumbered = {"a_first_win": "First win", "the_challenge": "Challenge"}
    label = unnumbered.get(path.stem) or int(path.stem[:2])
    assert re.search(rf"(?m)^\| {label} \|[^|]+\| {stated} \|", read("teaching"))
