"""Which slides a chapter gives. ``tests/browser/test_slides.py`` looks at them."""

import base64
import io

import jupytext
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_output
from PIL import Image

from lib.course.book import pages, runs
from lib.course.layout import Course
from lib.course.slides import decks, publishing

CHAPTER = r"""
# %% [markdown]
# # 1. Tides & <em>moons</em>
#
# The sea rises. Is it the *moon? Or not?* Read on.
#
# We look. By the end you will be able to read a
# table, draw it, and say why. That is all.

# %% [markdown] tags=["slide"]
# ## The model
#
# Earlier words.
#
# Then:
#
# $$a < b$$
#
# $$c = d$$
#
# See [chapter 2](02_other.py) for $x_t$.

# %% tags=["slide-code"]
model = "<b>"

# %% tags=["slide"]
print("printed")

# %% [markdown]
# The scores are close.
#
# $$untagged$$
#
# ## The test

# %%
print("left out")

# %% alt="A \"flat\" line" tags=["hide-input"]
draw()

# %% [markdown]
# It is flat.
#
# ## Takeaways
#
# - Look first.
# - Then fit.
#
# ## Quiz

# %% tags=["remove-input"]
show_quiz("01_tides")

# %% [markdown]
# ## Afterwards
"""
QUESTION = """
[[question]]
ask = "{}"
choice = [
    {{ text = "Wind", why = "Too weak." }},
    {{ text = "Moon", why = "It pulls.", right = true }},
    {{ text = "Rain", why = "Too little." }},
]
"""


@pytest.fixture
def course(tmp_path):
    for folder in ("chapters", "quizzes"):
        (tmp_path / folder).mkdir()
    (tmp_path / "_toc.yml").write_text("- file: chapters/01_tides\n")
    (tmp_path / "chapters/01_tides.py").write_text(CHAPTER)
    quiz = QUESTION.format("What moves it?") + QUESTION.format("A second?")
    (tmp_path / "quizzes/01_tides.toml").write_text(quiz)
    return Course(tmp_path)


def slides_of(course, text=CHAPTER, height=40):
    png = io.BytesIO()
    Image.new("RGB", (100, height)).save(png, "png")
    figure = {"image/png": base64.b64encode(png.getvalue()).decode()}
    outputs = {
        "model": new_output("execute_result", {"text/plain": "not wanted"}),
        '"printed"': new_output("stream", text="1 < 2\n"),
        '"left out"': new_output("stream", text="left out\n"),
        "draw": new_output("display_data", figure),
        "show_quiz": new_output("display_data", {"text/html": "<table>old</table>"}),
    }
    page = jupytext.reads(text, "py:percent")
    for cell in runs.code_cells(page):
        cell.outputs = [own for word, own in outputs.items() if word in cell.source]
    return decks.deck(page, course.root)


def soup(html):
    return BeautifulSoup(html, "html.parser")


def words(html):
    return " ".join(soup(html).get_text().split())


def test_a_deck_tells_the_chapter_in_order(course):
    slides = slides_of(course)
    assert [(words(s.heading), words(s.body)) for s in slides[:6]] == [
        ("1. Tides & moons", "The sea rises. Is it the moon? Or not?"),
        ("By the end you will be able to", "read a tabledraw itsay why"),
        ("The model", r"Then: \[a < b\] \[c = d\]"),
        ("The model", 'model = "<b>"'),
        ("The model", "1 < 2The scores are close."),
        ("The test", ""),
    ]
    assert slides[0].body.endswith("</em></p>")
    assert soup(slides[5].body).img["alt"] == 'A "flat" line'
    assert [s.kind for s in slides[6:]] == ["quiz", "quiz answered", "list"]
    assert words(slides[7].body) == (
        "What moves it? Wind Moon Rain B is right. It pulls."
    )
    assert "Too weak" in slides[7].notes and "pulls" not in slides[6].notes
    assert [li.text for li in soup(slides[8].body)("li")] == [
        "Look first.",
        "Then fit.",
    ]


def test_the_notes_are_the_nearest_prose_in_the_section(course):
    *_, output, figure = slides_of(course)[:6]
    assert words(output.notes).startswith(r"See chapter 2 for \(x_t\).The scores are")
    assert "href" not in output.notes and "Earlier" not in output.notes
    assert words(figure.notes) == "It is flat."


def test_without_tags_the_figures_remain(course):
    text = CHAPTER.replace("slide", "other")
    kinds = ["title", "list", "figure", "quiz", "quiz answered", "list"]
    assert [s.kind for s in slides_of(course, text)] == kinds
    assert slides_of(course, text, height=90)[2].kind == "figure tall"


def test_a_chapter_needs_no_goals_quiz_or_takeaways(course):
    text = (
        "# %% [markdown]\n# # Short\n#\n# No question.\n#\n# ## End\n\n# %%\ndraw()\n"
    )
    title, figure = slides_of(course, text)
    assert (words(title.body), figure.heading) == ("No question.", "End")


def test_a_long_numbered_list_goes_on_counting(course):
    items = "\n".join(f"# {n}. {'word ' * 30}{n}" for n in range(1, 7))
    text = CHAPTER.replace("# - Look first.\n# - Then fit.", items)
    lists = [soup(slide.body).ol for slide in slides_of(course, text)[8:]]
    assert [(own["start"], len(own("li"))) for own in lists] == [("1", 3), ("4", 3)]


def test_a_chapter_that_was_not_run_says_so(course, monkeypatch):
    monkeypatch.setattr(pages, "obstacle", lambda _: "It lacks weights.")
    index = publishing.write(course)
    assert "not run" in words(index.read_text("utf-8"))
    slides = soup(index.with_name("01_tides.html").read_text("utf-8"))("section")
    assert "has not been run. It lacks weights." in slides[0].text
    kinds = ["title", "list", "formula", "code", "quiz", "quiz", "list"]
    assert [slide["class"][1] for slide in slides] == kinds


def test_decks_come_from_the_run_and_go_with_the_next_build(small):
    html = small.root / "_build" / "html"
    small.course("pin")
    small.edit(small.chapter, "# %%\nfrom", '# %% tags=["slide-code"]\nfrom')
    (html / "slides").mkdir(parents=True)
    (html / "slides" / "02_gone.html").touch()
    result = small.course("build", "--slides")
    assert "1 of 1 chapters up to date" in result.stderr  # a tag needs no run
    assert result.stdout.endswith(f"Open {(html / 'slides/index.html').as_uri()}\n")
    names = {path.name for path in (html / "slides").glob("*.html")}
    assert names == {"index.html", "01_small.html"}
    assert 'href="slides/index.html"' in (html / "welcome.html").read_text("utf-8")
    sentence = next(p for p in soup(small.page)("p") if "Persistence scores" in p.text)
    notes = soup((html / "slides/01_small.html").read_text("utf-8")).aside
    assert sentence.text in notes.text

    assert small.course("build").returncode == 0
    assert not (html / "slides").exists()
    assert "slides/" not in (html / "welcome.html").read_text("utf-8")
