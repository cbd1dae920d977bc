"""A quiz in a book of one page, opened from disk. test_lab.py has it in notebooks."""

import re
import shutil
import subprocess
import sys
from io import BytesIO
from pathlib import Path
from unicodedata import normalize

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from pypdf import PdfReader

from lib.course.book.pdf import printing
from lib.course.layout import Course
from lib.course.quizzes.quizzes import load

ROOT = Path(__file__).parents[2]
QUESTIONS = load("a_first_win", ROOT)
CHOICES = [choice for question in QUESTIONS for choice in question.choices]
CHAPTER = """\
# %% [markdown]
# # A small chapter
#
# ## Quiz

# %%
from lib.course.quizzes.showing import show_quiz
from lib.course.results import Results

Results().ran_on("nothing")
show_quiz("a_first_win")

# %% [markdown]
# Now try the exercises.
"""


@pytest.fixture(scope="module")
def html(browser, tmp_path_factory):
    root = tmp_path_factory.mktemp("quiz")
    shutil.copy(ROOT / "_config.yml", root)
    toc = "format: jb-book\nroot: welcome\nchapters:\n- file: chapters/01_small\n"
    (root / "_toc.yml").write_text(toc)
    (root / "welcome.md").write_text("# Welcome\n")
    (root / "chapters").mkdir()
    (root / "chapters" / "01_small.py").write_text(CHAPTER)
    command = [sys.executable, "-c", "from lib.course.cli import main; main()", "build"]
    subprocess.run(command, cwd=root, check=True)
    return Course(root).html


@pytest.fixture
def opened(new_tab, html):
    tabs = []

    def open_page(**options):
        tabs.append(new_tab(**options))
        tabs[-1].goto((html / "chapters" / "01_small.html").as_uri())
        return tabs[-1]

    yield open_page
    for tab in tabs:
        tab.close()


def letters(text):
    return re.sub(r"[\W_]", "", normalize("NFKC", text))


def reason(choice):
    return letters(("Right" if choice.right else "Wrong") + choice.why)


def reasons_in(text):
    return [choice for choice in CHOICES if reason(choice) in letters(text)]


def test_nothing_is_given_away_until_the_keyboard_chooses(opened):
    page = opened()
    article, choices = page.locator("article"), page.locator(".quiz details")
    assert not reasons_in(article.inner_text())
    assert not re.search(r"Right\.|Wrong\.|The answer is", article.aria_snapshot())
    looks = "all => all.map(e => getComputedStyle(e)).map(s => s.border + s.background)"
    assert len(set(choices.evaluate_all(looks))) == 1

    page.get_by_role("button", name="Enlarge figure").focus()
    for count, key in enumerate(["Enter", "Space", "Enter"], 1):
        page.keyboard.press("Tab")
        page.keyboard.press(key)
        assert reasons_in(article.inner_text()) == CHOICES[:count]
    heard = re.findall(r"Right\.|Wrong\.", article.aria_snapshot())
    assert heard == ["Wrong.", "Right.", "Wrong."]
    assert len(set(choices.evaluate_all(looks))) == 3


def test_a_phone_without_scripts_answers_by_touch(emulation, opened):
    phone = {"viewport": {"width": 320, "height": 700}, "has_touch": True}
    page = opened(**phone, java_script_enabled=False)
    for choice in page.locator(".quiz summary").all():
        assert choice.bounding_box()["height"] >= 44
        choice.tap()
    assert reasons_in(page.locator("article").inner_text()) == CHOICES
    too_wide = "all => all.filter(e => e.scrollWidth > e.clientWidth + 1).length"
    assert page.locator("html, .quiz :is(pre, details)").evaluate_all(too_wide) == 0


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_axe_finds_no_fault_with_every_choice_open(emulation, opened, theme):
    page = opened(color_scheme=theme)
    expect(page.locator("html")).to_have_attribute("data-theme", theme)
    page.locator(".quiz details").evaluate_all("all => all.map(e => e.open = true)")
    results = Axe().run(page, context=".quiz")
    assert results.violations_count == 0, results.generate_report()


def check_paper(sheets):
    """Lettered choices come first, and the answers begin on a later sheet."""
    texts = [sheet.extract_text() for sheet in sheets]
    start = next(n for n, text in enumerate(texts) if "The answer is" in text)
    front, back = ("".join(part) for part in (texts[:start], texts[start:]))
    assert "Now try the exercises" in front
    assert not reasons_in(front) and reasons_in(back) == CHOICES
    for number, question in enumerate(QUESTIONS, 1):
        for letter, choice in zip("ABCD", question.choices, strict=False):
            assert letters(letter + choice.text) in letters(front)
            assert (f"{number}Theansweris{letter}" in letters(back)) == choice.right
    return texts, start


@pytest.fixture
def chromium(browser):
    if browser.browser_type.name != "chromium":
        pytest.skip("the tests of paper are for Chromium")
    return browser


@pytest.mark.parametrize("scripts", [True, False])
def test_a_printed_chapter_has_the_answers_at_the_back(chromium, opened, scripts):
    page = opened(java_script_enabled=scripts)
    page.locator(".quiz summary").nth(1).click()
    check_paper(PdfReader(BytesIO(page.pdf(format="A4"))).pages)
    assert reasons_in(page.locator("article").inner_text()) == [CHOICES[1]]


def test_the_pdf_has_them_at_the_back_and_points_both_ways(chromium, html, tmp_path):
    printing.write(chromium, html, tmp_path / "book.pdf")
    texts, start = check_paper(PdfReader(tmp_path / "book.pdf").pages)
    asked = next(n for n, t in enumerate(texts) if "A river" in t)
    assert f"Answerspage{start + 1}" in letters("".join(texts[asked:start]))
    assert f"Quizpage{asked + 1}" in letters(texts[start])
    assert f"Answerstothequizzes{start + 1}" in letters(texts[1])  # the contents
