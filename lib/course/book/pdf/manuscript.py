"""Put the site's pages in a book's order, with all the answers at the back."""

from dataclasses import dataclass, field
from pathlib import Path

from bs4 import BeautifulSoup, Tag
from jinja2 import Environment, PackageLoader, StrictUndefined

from lib.course.book.pdf import articles
from lib.course.book.pdf.articles import Article

FRONT_PAGE = "welcome.html"
FOLIO = '<span class="folio"></span>'  # book.js writes the page number in
TEMPLATES = Environment(
    loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
)


@dataclass
class Entry:
    """A line of the contents, and a bookmark."""

    title: str
    id: str
    children: list["Entry"] = field(default_factory=list)


@dataclass
class Exercise:
    """``help`` holds the drawers that fold away on the site: hints, and a solution."""

    title: str
    id: str
    help: dict[str, list[Tag]]


@dataclass
class Chapter:
    """A page of the site's menu, and those that are listed under it."""

    articles: list[Article]

    @property
    def is_lesson(self) -> bool:
        return self.articles[0].name.startswith("chapters/")

    @property
    def entry(self) -> Entry:
        first, *rest = map(_entry, self.articles)
        return Entry(first.title, first.id, first.children + rest)


@dataclass
class Manuscript:
    html: str
    bookmarks: list[Entry]


def assemble(html: Path) -> Manuscript:
    """The book that is built in the folder ``html``, as one page."""
    front = BeautifulSoup((html / FRONT_PAGE).read_text("utf-8"), "html.parser")
    welcome = articles.read(html, FRONT_PAGE)
    title = welcome.title
    welcome.body.select("h1")[0].string = "Welcome"
    subtitle = welcome.body.select("h1 + p:has(> em:only-child)")
    parts = _parts(html, front, welcome)
    chapters = [chapter for part in parts.values() for chapter in part]
    exercises = [
        (article, _take_help(article))
        for chapter in chapters
        for article in chapter.articles
        if article.name.startswith("exercises/")
    ]
    quizzes = [
        (article, answers)
        for chapter in chapters
        for article in chapter.articles
        for answers in _take_answers(article)
    ]
    entries = {caption: [c.entry for c in part] for caption, part in parts.items()}
    if exercises:
        entries["Help with the exercises"] = [
            Entry(
                kind.capitalize(),
                kind,
                [Entry(a.title.split(":")[0], f"{a.id}-{kind}") for a, _ in exercises],
            )
            for kind in ["hints", "solutions"]
        ]
    if quizzes:
        entries["Help with the quizzes"] = [Entry("Answers to the quizzes", "answers")]
    page = TEMPLATES.get_template("book.html").render(
        title=title,
        subtitle=[line.extract().get_text() for line in subtitle],
        imprint=[p.get_text() for p in front.select(".component-author, .copyright")],
        entries=entries,
        parts=parts,
        exercises=exercises,
        quizzes=quizzes,
    )
    bookmarks = [Entry("Contents", "contents"), *entries.pop("")]
    bookmarks += [Entry(name, part[0].id, part) for name, part in entries.items()]
    return Manuscript(page, bookmarks)


def _parts(html: Path, front: Tag, welcome: Article) -> dict[str, list[Chapter]]:
    """The chapters under each caption of the site's menu; the first has no caption."""
    caption, parts = "", {"": [Chapter([welcome])]}
    for item in front.select("nav.bd-links :is(.caption, .toctree-l1)"):
        names = [str(link["href"]) for link in item.select("a.internal")]
        if item.name == "p":
            caption = item.get_text()
        elif names and names != ["#"]:  # which is the front page itself
            chapter = Chapter([articles.read(html, name) for name in names])
            parts.setdefault(caption, []).append(chapter)
    return parts


def _entry(article: Article) -> Entry:
    sections = [
        Entry(section.find_all("h2", limit=1)[0].get_text(), str(section["id"]))
        for section in article.sections
        # A bookmark needs a link to its place, and a starter's sections have none.
        if not article.name.startswith("challenges/")
    ]
    return Entry(article.title, article.id, sections)


def _take_answers(article: Article) -> list[Tag]:
    """Remove the answers to its quiz, if it has one, and say where they will be."""
    for quiz in article.body.select(".quiz"):
        quiz["id"] = f"{article.id}-quiz"
        link = f'<a href="#{article.id}-answers">Answers: page {FOLIO}</a>'
        line = BeautifulSoup(f'<p class="pointer">{link}</p>', "html.parser")
        quiz.select(".quiz-question")[-1].append(line)
    return [answers.extract() for answers in article.body.select(".quiz-answers")]


def _take_help(article: Article) -> list[Exercise]:
    """Remove each exercise's hints and solution, and say where they will be."""
    exercises = []
    for section in article.sections:
        drawers: dict[str, list[Tag]] = {}
        for drawer in section.select("details.sd-dropdown"):
            is_hint = drawer.select("summary")[0].get_text().strip().startswith("Hint")
            text = drawer.extract().select(".sd-summary-content")[0]
            drawers.setdefault("hints" if is_hint else "solutions", []).append(text)
        if drawers:
            title = section.find_all("h2", limit=1)[0].get_text()
            exercises.append(Exercise(title, str(section["id"]), drawers))
            pointer = TEMPLATES.get_template("pointer.html")
            line = pointer.render(exercise=exercises[-1], here="")
            section.append(BeautifulSoup(line, "html.parser"))
    return exercises
