"""Offer the decks on the site, for as long as they match the site."""

import shutil
from importlib.resources import files
from pathlib import Path

from lib.course.book import pages, runs
from lib.course.book.pdf.edition import TITLE
from lib.course.book.pdf.manuscript import FRONT_PAGE
from lib.course.layout import Course
from lib.course.slides.decks import TEMPLATES, deck

FOLDER = "slides"
# The book's MathJax, in the form that needs no other file.
MATHJAX = files("sphinx-mathjax-offline") / "static/mathjax/tex-svg-full.js"
# The PDF leaves out a paragraph of this class.
OFFER = (
    f'\n<p class="pdf-offer"><a href="{FOLDER}/index.html">Slides for teachers</a></p>'
)


def publish(course: Course) -> Path:
    """Write the decks into the built book, and link to them from its front page."""
    index, front = write(course), course.html / FRONT_PAGE
    # Each build writes the page afresh, so the link lasts until the next one.
    text = TITLE.sub(lambda title: title[0] + OFFER, front.read_text("utf-8"), count=1)
    front.write_text(text, "utf-8")
    return index


def write(course: Course) -> Path:
    """Write a deck from each chapter's stored run, and return their index."""
    withdraw(course)
    folder = course.html / FOLDER
    folder.mkdir(parents=True)
    (folder / "mathjax.js").write_bytes(MATHJAX.read_bytes())
    contents = (course.root / "_toc.yml").read_text("utf-8")
    listed = []
    for chapter in sorted(course.chapters, key=lambda c: contents.find(f"/{c.stem}")):
        run = runs.stored(chapter)
        page = pages.chapter_page(run) if run else pages.unrun_page(chapter)
        name, slides = f"{chapter.stem}.html", deck(page, course.root)
        text = TEMPLATES.get_template("deck.html").render(slides=slides)
        (folder / name).write_text(text, "utf-8")
        listed.append((name, slides, bool(run)))
    index = folder / "index.html"
    index.write_text(TEMPLATES.get_template("index.html").render(decks=listed), "utf-8")
    return index


def withdraw(course: Course) -> None:
    if (course.html / FOLDER).exists():
        shutil.rmtree(course.html / FOLDER)
