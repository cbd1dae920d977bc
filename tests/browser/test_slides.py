"""Every slide of every deck, opened from disk, and the keys that move through one."""

import io
from pathlib import Path

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from lib.course.layout import Course

COURSE = Course(Path(__file__).parents[2])
FOLDER = COURSE.html / "slides"
FAULTS = Path(__file__).with_name("slides.js").read_text("utf-8").rstrip(";\n")
SMALLEST = 20  # pixels of 720, which is 15 pt on a slide of the usual 7.5 inches
LEAST_SCALE = 0.75  # of a figure, whose 10 pt lettering is 18 px in its file


@pytest.fixture(scope="module")
def tab(new_tab):
    assert FOLDER.is_dir(), "Run `course build --slides` first."
    page = new_tab(viewport={"width": 1024, "height": 768})
    yield page
    page.close()


def opened(tab, name):
    tab.goto((FOLDER / f"{name}.html").as_uri())
    tab.evaluate("MathJax.startup.promise.then(() => null)")
    return tab


@pytest.fixture
def deck(tab):
    tab.goto("about:blank")
    return opened(tab, "01_simple_rnn")


def faults(page):
    return page.evaluate(FAULTS, [SMALLEST, LEAST_SCALE])


@pytest.mark.parametrize("name", [chapter.stem for chapter in COURSE.chapters])
def test_every_slide_is_whole_legible_and_offline(tab, name):
    requests, errors = [], []
    listeners = {
        "request": lambda request: requests.append(request.url),
        "pageerror": lambda error: errors.append(error),
    }
    for pair in listeners.items():
        tab.on(*pair)
    found = faults(opened(tab, name))
    for pair in listeners.items():
        tab.remove_listener(*pair)
    assert found == [] and errors == []
    assert [r for r in requests if not r.startswith((FOLDER.as_uri(), "data:"))] == []
    assert f'href="{name}.html"' in (FOLDER / "index.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("html", "fault"),
    [
        ("<p>line</p>" * 20, "overflows"),
        (f"<pre>{'x' * 100}</pre>", "overflows"),
        ("<p style='font-size: 19px'>word</p>", "small text"),
        ("<img src='data:,' alt='A line'>", "an image is missing, or has no alt text"),
        ("<p class='math'>x</p>", "unrendered markup"),
    ],
)
def test_a_planted_fault_is_found(deck, html, fault):
    deck.locator(".body").nth(1).evaluate("(body, html) => body.innerHTML = html", html)
    assert f"slide 2: {fault}" in faults(deck)


def test_keys_buttons_and_the_address_move_through_a_deck(deck):
    count = deck.locator(".slide").count()
    counter = deck.locator(".slide:visible footer span:last-child")
    keys = "ArrowLeft ArrowRight Space PageDown PageUp ArrowLeft End Space Home"
    numbers = [1, 2, 3, 4, 3, 2, count, count, 1]
    for key, number in zip(keys.split(), numbers, strict=True):
        deck.keyboard.press(key)
        assert counter.inner_text() == f"{number} / {count}"
    deck.get_by_text("Next", exact=True).click()
    deck.get_by_text("Notes (N)").click()
    deck.keyboard.press("Space")
    deck.reload()
    assert counter.inner_text() == f"3 / {count}"


def test_the_notes_open_beside_the_slide(deck):
    notes, slide = deck.locator("aside"), deck.locator(".slide:visible")
    assert not notes.is_visible()
    deck.keyboard.press("n")
    assert "minutes to read" in notes.inner_text()
    deck.evaluate("new Promise(f => requestAnimationFrame(() => setTimeout(f)))")
    box = slide.bounding_box()
    assert box["x"] + box["width"] <= notes.bounding_box()["x"] + 1
    assert box["width"] / box["height"] == pytest.approx(16 / 9, abs=0.01)


def test_the_answer_waits_for_the_next_slide(deck):
    number = deck.locator(".answered").get_attribute("aria-label").split()[1]
    deck.evaluate(f"location.hash = {number}")
    expect(deck.locator(".answered")).to_be_visible()
    assert deck.locator(".reason:visible").count() == 1
    deck.keyboard.press("PageUp")
    assert deck.locator(".ask:visible").count() == 1
    assert deck.locator(".reason:visible").count() == 0


def test_f_fills_the_screen(deck, emulation):
    deck.keyboard.press("f")
    expect(deck.locator(":fullscreen")).to_have_count(1)
    deck.keyboard.press("f")
    expect(deck.locator(":fullscreen")).to_have_count(0)


def test_a_deck_prints_one_slide_to_a_page(deck, emulation):
    count = deck.locator(".slide").count()
    sheets = PdfReader(io.BytesIO(deck.pdf(prefer_css_page_size=True))).pages
    assert len(sheets) == count
    for number, sheet in enumerate(sheets, 1):
        assert f"{number} / {count}" in sheet.extract_text()
        assert sheet.mediabox.width / sheet.mediabox.height == pytest.approx(16 / 9)
