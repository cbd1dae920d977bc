"""Put a chapter's quiz on its page and in its download.

It is read afresh at each build, and whatever a stored run showed is thrown away. So
editing a quiz needs no run, and a page never has an old one.
"""

import re
from copy import deepcopy
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_output

from lib.course.book.reading import UNREAD
from lib.course.quizzes import quizzes, showing

CALL = re.compile(r"""^show_quiz\(["']([^"']+)["']\)""", re.M)


def with_quiz(chapter: NotebookNode, root: Path) -> tuple[NotebookNode, NotebookNode]:
    """The page, which ends with the answers for paper, and the notebook to download."""
    page, download = deepcopy(chapter), deepcopy(chapter)
    for index, cell in enumerate(download.cells):
        if cell.cell_type == "code" and (call := CALL.search(cell.source)):
            questions = quizzes.load(call[1], root)
            shown = showing.output(questions)
            cell.outputs = [new_output("display_data", shown)]
            page.cells[index] = _raw(shown["text/html"])
            page.cells.append(_raw(showing.answers(questions)))
    return page, download


def _raw(html: str) -> NotebookNode:
    return new_markdown_cell(f"~~~~~~{{raw}} html\n:class: {UNREAD}\n\n{html}\n~~~~~~")
