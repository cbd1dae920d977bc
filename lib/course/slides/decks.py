"""Tell a chapter in slides: opening, exhibits, a quiz question and takeaways."""

import base64
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import dropwhile, takewhile
from pathlib import Path

from bs4 import BeautifulSoup, Tag
from jinja2 import Environment, PackageLoader, StrictUndefined
from nbformat import NotebookNode

from lib.course.book.quiz import CALL
from lib.course.book.runs import code_cells
from lib.course.quizzes import quizzes
from lib.course.quizzes.showing import inline
from lib.course.slides.outline import Exhibit, Section, python, sections

TEMPLATES = Environment(
    loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined
)
GOALS = re.compile(r"(By the end you will be able to) (.+?)\.(?: |</p>)")
CHARACTERS = 500  # of takeaways on one slide, roughly


@dataclass(frozen=True)
class Slide:
    """``kind`` is its class in the style sheet. The other fields are HTML."""

    kind: str
    heading: str
    body: str
    notes: str = ""


def deck(page: NotebookNode, root: Path) -> list[Slide]:
    """The slides of a page from ``lib.course.book.pages``, in the course ``root``."""
    opening, *lesson = takewhile(lambda s: s.heading != "Quiz", sections(page))
    # Whatever its heading, a last section that is all prose holds the takeaways.
    closing = lesson.pop() if lesson and not lesson[-1].has_code else Section("")
    slides = [*_opening(opening)]
    for section in [opening, *lesson]:
        slides += _exhibits(section)
    for cell in code_cells(page):
        if call := CALL.search(cell.source):
            slides += _quiz(quizzes.load(call[1], root)[0])
    return [*slides, *_takeaways(closing)]


def _opening(section: Section) -> Iterator[Slide]:
    prose = _prose(section.parts)
    warnings = [p for p in prose if "failed" in p.get_attribute_list("class")]
    first = _html(p for p in prose[:1] if not p.has_attr("class"))
    # Up to its last question mark. The parser closes any tag that this leaves open.
    question = BeautifulSoup(first[: first.rfind("?") + 1] or first, "html.parser")
    notes = _html(prose)
    yield Slide("title", section.heading, _html([question, *warnings]), notes)
    if sentence := GOALS.search(" ".join(notes.split())):
        goals = re.split(", (?:and )?", sentence[2])
        items = "".join(f"<li>{goal}</li>" for goal in goals)
        yield Slide("list", sentence[1], f"<ul>{items}</ul>", notes)


def _exhibits(section: Section) -> Iterator[Slide]:
    """The notes are the nearest prose: what leads up to each, and what follows it."""
    for place, part in enumerate(section.parts):
        if isinstance(part, Exhibit):
            before = _nearest(reversed(section.parts[:place]))[::-1]
            after = _nearest(section.parts[place:])
            # Code is explained beforehand, and anything else afterwards.
            notes = before + after[:1] if part.kind == "code" else before[-1:] + after
            body = part.html
            if part.kind == "formula":
                body = _caption(section.parts[:place][-1:]) + body
            elif part.kind == "output" and "<table" not in body:
                body += _caption(section.parts[place + 1 :][:1])
            yield Slide(part.kind, section.heading, body, _html(notes))


def _caption(beside: list[Tag | Exhibit]) -> str:
    """An adjoining paragraph, for an exhibit that says little by itself."""
    text = _html(part for part in _prose(beside) if part.name == "p")
    return f'<div class="caption">{text}</div>' if text else ""


def _quiz(question: quizzes.Question) -> Iterator[Slide]:
    """The question, and then the same with its answer."""
    plot = base64.b64encode(quizzes.picture(question)).decode() if question.plot else ""
    body = TEMPLATES.get_template("question.html").render(
        question=question, plot=plot, inline=inline, python=python
    )
    reasons = "".join(
        f"<p><strong>{letter}.</strong> {inline(choice.why)}</p>"
        for letter, choice in zip("ABCD", question.choices, strict=False)
    )
    yield Slide("quiz", "Quiz", body, "<p>The next slide gives the answer.</p>")
    yield Slide("quiz answered", "Quiz: the answer", body, reasons)


def _takeaways(section: Section) -> Iterator[Slide]:
    """Its list, or else its paragraphs, shared evenly among enough slides."""
    prose = _prose(section.parts)
    listed = next((p for p in prose if p.name in ("ul", "ol")), None)
    items = list(listed.find_all("li", recursive=False)) if listed else prose
    if not items:
        return
    count = math.ceil(sum(len(item.get_text()) for item in items) / CHARACTERS)
    each = math.ceil(len(items) / max(count, 1))
    for start in range(0, len(items), each):
        body, notes = _html(items[start : start + each]), ""
        if listed:
            first = f' start="{start + 1}"' if listed.name == "ol" else ""
            body = f"<{listed.name}{first}>{body}</{listed.name}>"
            notes = _html(p for p in prose if p is not listed)
        yield Slide("list", section.heading, body, notes)


def _nearest(parts: Iterable[Tag | Exhibit]) -> list[Tag]:
    """The first unbroken stretch of prose."""
    rest = dropwhile(lambda part: isinstance(part, Exhibit), parts)
    return _prose(takewhile(lambda part: isinstance(part, Tag), rest))


def _prose(parts: Iterable[Tag | Exhibit]) -> list[Tag]:
    return [part for part in parts if isinstance(part, Tag)]


def _html(blocks: Iterable[Tag]) -> str:
    return "".join(map(str, blocks))
