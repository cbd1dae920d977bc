"""A quiz as HTML, for a notebook and for the book alike.

Each choice is a ``<details>`` element that opens on its reason. That needs no script,
so it also works in a notebook that Jupyter does not trust.
"""

import base64
import html
import re
from collections.abc import Sequence

from IPython.display import display
from jinja2 import Environment, PackageLoader, StrictUndefined

from lib.course.quizzes.quizzes import Question, load, picture

TEMPLATES = Environment(
    loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined
)
MARKED = re.compile(r"`([^`]+)`|(\*{1,2})(?=[^\s*])((?:`[^`]+`|[^`])+?)(?<!\s)\2")


def show_quiz(name: str) -> None:
    """Show the quiz of the chapter ``name`` under the cell."""
    display(output(load(name)), raw=True)


def output(questions: Sequence[Question]) -> dict[str, str]:
    """What a notebook keeps as the output of the cell."""
    return {
        "text/html": quiz(questions),
        "text/plain": "A quiz, which needs a browser.",
    }


def quiz(questions: Sequence[Question]) -> str:
    """The questions, with their own style sheet and plots."""
    plots = [base64.b64encode(picture(q)).decode() if q.plot else "" for q in questions]
    template = TEMPLATES.get_template("quiz.html")
    return template.render(questions=questions, plots=plots, inline=inline)


def answers(questions: Sequence[Question]) -> str:
    """The right letters and all the reasons, for paper."""
    template = TEMPLATES.get_template("answers.html")
    return template.render(questions=questions, inline=inline)


def inline(text: str) -> str:
    """HTML for Markdown's code and emphasis. All else stays text.

    Examples
    --------
    >>> inline("Is `a * b < c * d` *always* true?")
    'Is <code>a * b &lt; c * d</code> <em>always</em> true?'
    """
    return MARKED.sub(_element, html.escape(text, quote=False))


def _element(marked: re.Match[str]) -> str:
    code, stars, words = marked.groups()
    if code:
        return f"<code>{code}</code>"
    tag = "em" if stars == "*" else "strong"
    return f"<{tag}>{MARKED.sub(_element, words)}</{tag}>"
