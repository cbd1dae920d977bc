"""Make the learner's notebook and the book's page from a master."""

import hashlib
import re
from pathlib import Path
from textwrap import indent

import jupytext
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from lib.course.exercises.master import Exercise, Master
from lib.files import replacing

# A hash of the notebook as it was handed out, by which an untouched one is known.
EDITION = re.compile(r"(?<=# edition )\w+")
# Ends the name of the book's download, which would otherwise be the chapter's.
DOWNLOAD_SUFFIX = "_exercises"
INSTRUCTIONS = """\
Write each answer in the cell provided, keeping the names that it uses, and run the
check below it. If you are stuck, run `exercises.hint(1)` in a new cell, with the number
of the exercise; run it again for the next hint. `exercises.solution(1)` shows a worked
solution. Unless a task says that you may use `lib`, write the answer without it.

If you open this notebook and find many cells merged into one, a triple quote near the
top of that cell was saved without its closing quotes. Nothing is lost: close it, save,
and choose *File > Reload Notebook from Disk*."""
HANDING_IN = """\
## Handing in

1. Choose *Kernel > Restart Kernel and Run All Cells*, and read your score above.
2. Save the notebook.
3. Hand in this file, and not the chapter. In a copy of the course it is
   `exercises/{name}.py`. Add any file of your own that it imports or reads.

If you are asked for an `.ipynb` file, choose *File > Save Notebook As* in JupyterLab,
and change the name's ending from `.py` to `.ipynb`. In Colab, choose
*File > Download > Download .ipynb*. Both formats get the same marks.

Marking runs the same checks, but no shell line such as `!pip install`."""


def blank(master: Master) -> NotebookNode:
    """The notebook that a learner starts from."""
    setup = (
        "from lib.course.exercises import Exercises\n\n"
        f'exercises = Exercises("{master.name}")  # edition 0'
    )
    title, *given = master.opening
    cells = [title, new_markdown_cell(INSTRUCTIONS), new_code_cell(setup), *given]
    for exercise in master.exercises:
        cells += [*_task(exercise), new_code_cell(check_cell(exercise))]
    cells += [new_markdown_cell("## Your score"), new_code_cell("exercises.total()")]
    cells.append(new_markdown_cell(HANDING_IN.format(name=master.name)))
    return new_notebook(
        cells=cells, metadata={"kernelspec": master.metadata.kernelspec}
    )


def as_text(notebook: NotebookNode) -> str:
    """As a percent script, with its edition filled in."""
    notebook.metadata.jupytext = {"notebook_metadata_filter": "kernelspec,-jupytext"}
    text = jupytext.writes(notebook, "py:percent")
    return EDITION.sub(_edition(text), text)


def blank_text(master: Master) -> str:
    return as_text(blank(master))


def hand_out(notebook: NotebookNode, path: Path) -> str:
    """Write a blank notebook, unless ``path`` holds someone's work. Says which."""
    new = as_text(notebook)
    if path.exists():
        old = path.read_text("utf-8", errors="replace")
        if old == new:
            return "up to date"
        if EDITION.findall(old) != [_edition(old)]:
            return "kept, because it has been edited; rename it to get a fresh copy"
    with replacing(path) as draft:
        draft.write_text(new, "utf-8", newline="\n")
    return "written"


def page(master: Master) -> NotebookNode:
    """The book's page, with hints and solutions folded away."""
    title, *given = master.opening
    note = (
        "To have your answers checked, run `make lab` or `course lab` and open "
        f"`exercises/{master.name}.py`. Unless a task says that you may use `lib`, "
        "write the answer without it."
    )
    cells = [title, new_markdown_cell(note), *given]
    for exercise in master.exercises:
        folded = {f"Hint {n}": hint for n, hint in enumerate(exercise.hints, 1)}
        code = "" if exercise.continues else f"```python\n{exercise.solution}\n```\n\n"
        folded["Solution"] = code + exercise.reasoning
        drawers = [
            f"::::{{dropdown}} {name}\n{text}\n::::" for name, text in folded.items()
        ]
        cells += [*_task(exercise), new_markdown_cell("\n\n".join(drawers))]
    metadata = {
        "kernelspec": master.metadata.kernelspec,
        "language_info": {"name": "python"},
    }
    return new_notebook(cells=cells, metadata=metadata)


def _task(exercise: Exercise) -> list[NotebookNode]:
    """The text, and a cell for the answer unless an earlier exercise holds it."""
    text = new_markdown_cell(exercise.text)
    return [text] if exercise.continues else [text, new_code_cell(exercise.starter)]


def check_cell(exercise: Exercise) -> str:
    """The check, and the demonstration if there is one.

    That is a function, so that its names cannot replace those that an answer uses.
    """
    names = ", ".join(exercise.names)
    parts = [f"passed = exercises.check({exercise.number}, {names})"]
    if exercise.demo:
        body = indent("\n\n".join(exercise.demo).replace("\n\n\n", "\n\n"), "    ")
        parts.append(f"def demonstration({names}):\n{body}")
        parts.append(f"if passed:\n    exercises.demonstrate(demonstration, {names})")
    return "\n\n\n".join(parts)


def _edition(text: str) -> str:
    return hashlib.sha256(EDITION.sub("0", text).encode()).hexdigest()[:8]
