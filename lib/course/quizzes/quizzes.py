"""Read a chapter's questions from ``quizzes/NAME.toml``, and draw their plots."""

import io
import tomllib
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from lib.course.layout import Course
from lib.errors import InputError
from lib.plots.style import ACTUAL, BASELINES, NETWORK, WIDTH
from lib.sources import SOURCES

CODE_LINES, CODE_WIDTH = 8, 60  # so that it fits a slide
COLOURS = [ACTUAL, NETWORK, BASELINES["persistence"], BASELINES["drift"]]


@dataclass(frozen=True)
class Choice:
    """An answer to choose, and why it is right or wrong, both in inline Markdown."""

    text: str
    why: str
    right: bool = False


@dataclass(frozen=True)
class Question:
    """``code`` is shown and never run; ``plot`` is the reverse. Either may be empty."""

    ask: str
    code: str
    plot: str
    alt: str
    choices: tuple[Choice, ...]


def load(name: str, root: Path | None = None) -> list[Question]:
    """The questions of the chapter ``name``, such as ``"07_walk_forward"``.

    They come from the copy of the course that ``root``, or else the working folder,
    lies in. If there is none, or it lacks this quiz, they come with ``lib``.
    """
    path = _locate(name, root)
    try:
        table = tomllib.loads(path.read_text("utf-8-sig"))
        entries = _fields(table, {"question": list}, {})["question"]
    except ValueError as error:
        raise InputError(f"{path} is not a quiz: {error}.") from error
    questions = []
    for number, entry in enumerate(entries, 1):
        try:
            questions.append(_question(entry))
        except ValueError as error:
            raise InputError(f"{path}, question {number}: {error}.") from error
    return questions


def picture(question: Question) -> bytes:
    """The question's plot as a PNG file, which is the same each time."""
    figure = Figure(figsize=(WIDTH, 3))
    ax = figure.subplots()
    ax.set_prop_cycle(color=COLOURS)
    names = {"ax": ax, "np": np, "pd": pd, "random": np.random.default_rng(0)}
    file = io.BytesIO()
    try:
        exec(question.plot, names)
        figure.savefig(file, format="png")
    except Exception as error:  # an author's code may raise anything
        raise InputError(
            f"The plot of the question “{question.ask}” stopped with "
            f"{type(error).__name__}: {error}"
        ) from error
    return file.getvalue()


def _locate(name: str, root: Path | None) -> Path:
    try:
        roots = [Course.find(root).root, SOURCES]
    except InputError:  # as for a downloaded notebook
        roots = [SOURCES]
    paths = [folder / "quizzes" / f"{name}.toml" for folder in roots]
    for path in filter(Path.is_file, paths):
        return path
    raise InputError(f"There is no quiz named {name!r}; it would be {paths[0]}.")


def _question(entry: Any) -> Question:
    optional = {"code": "", "plot": "", "alt": ""}
    fields = _fields(entry, {"ask": str, "choice": list}, optional)
    code, plot = (dedent(fields[key]).strip() for key in ("code", "plot"))
    choices = tuple(map(_choice, fields["choice"]))
    if len(choices) not in (3, 4):
        raise ValueError(f"it needs three or four choices, and has {len(choices)}")
    if (right := sum(choice.right for choice in choices)) != 1:
        raise ValueError(f"exactly one choice must have `right = true`, not {right}")
    if len({choice.text for choice in choices}) < len(choices):
        raise ValueError("two choices are the same")
    if bool(plot) != bool(fields["alt"].strip()):
        raise ValueError("`plot` and `alt` go together, and it has only one of them")
    lines = code.splitlines()
    if len(lines) > CODE_LINES or any(len(line) > CODE_WIDTH for line in lines):
        raise ValueError(
            f"`code` may have up to {CODE_LINES} lines of {CODE_WIDTH} characters"
        )
    return Question(_line(fields["ask"]), code, plot, _line(fields["alt"]), choices)


def _choice(entry: Any) -> Choice:
    fields = _fields(entry, {"text": str, "why": str}, {"right": False})
    return Choice(_line(fields["text"]), _line(fields["why"]), fields["right"])


def _fields(
    table: Any, required: dict[str, type], optional: dict[str, Any]
) -> dict[str, Any]:
    """The table with its defaults, if it has the right keys and kinds of value."""
    kinds = required | {key: type(default) for key, default in optional.items()}
    forms = {str: "text in quotes", bool: "true or false", list: "in double brackets"}
    if not isinstance(table, dict):
        raise ValueError(f"{table!r} should be a table with {', '.join(required)}")
    for key, value in table.items():
        if key not in kinds:
            raise ValueError(f"`{key}` is not one of {', '.join(kinds)}")
        if not isinstance(value, kinds[key]):
            raise ValueError(f"`{key}` must be {forms[kinds[key]]}")
    for key in required:
        if not table.get(key) or str(table[key]).isspace():
            raise ValueError(f"`{key}` is missing or empty")
    return optional | table


def _line(text: str) -> str:
    return " ".join(text.split())
