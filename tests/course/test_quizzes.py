import io
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from bs4 import BeautifulSoup
from PIL import Image
from scipy.stats import binomtest

from lib.course.book import quiz
from lib.course.layout import Course
from lib.course.quizzes import showing
from lib.course.quizzes.quizzes import Choice, Question, load, picture
from lib.errors import InputError

ROOT = Path(__file__).parents[2]
CHAPTERS = Course(ROOT).chapters
SOUND = '''\
[[question]]
ask = """Which is
the largest?"""
code = """
for n in numbers:
    print(n)
"""
plot = "ax.plot(random.normal(size=9))"
alt = "Nine values."
choice = [
    { text = "One", why = "Too small." },
    { text = "Three", why = "No other is larger.", right = true },
    { text = "Two", why = "Nearly." },
]
'''


@pytest.fixture
def written(tmp_path):
    """Loads a quiz from a copy of the course that has only that."""
    (tmp_path / "_toc.yml").touch()
    for folder in ("chapters", "quizzes"):
        (tmp_path / folder).mkdir()

    def write(text, name="mine"):
        (tmp_path / "quizzes" / f"{name}.toml").write_text(text, "utf-8")
        return load(name, tmp_path)

    return write


def test_a_file_is_read_as_it_was_written(written):
    choices = (
        Choice("One", "Too small.", False),
        Choice("Three", "No other is larger.", True),
        Choice("Two", "Nearly.", False),
    )
    code, plot = "for n in numbers:\n    print(n)", "ax.plot(random.normal(size=9))"
    question = Question("Which is the largest?", code, plot, "Nine values.", choices)
    assert written(SOUND) == [question]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"Nine values."', "Nine values.", r"is not a quiz: .*line 24"),
        ("[[question]]", "[[questions]]", "`questions` is not one of question"),
        ("alt =", "alternative =", "question 2: `alternative` is not one of ask,"),
        ('alt = "Nine values."', "", "question 2: `plot` and `alt` go together"),
        (', why = "Nearly."', "", "question 2: `why` is missing"),
        ('"Nearly."', '" "', "`why` is missing or empty"),
        ('"One"', "1", "`text` must be text in quotes"),
        ("true", '"yes"', "`right` must be true or false"),
        ("true", "false", "exactly one choice .* not 0"),
        ('"Nearly."', '"Nearly.", right = true', "exactly one choice .* not 2"),
        ('{ text = "Two", why = "Nearly." },', "", "four choices, and has 2"),
        ('{ text = "Two", why = "Nearly." }', '"Two"', "'Two' should be a table"),
        ('"Two"', '"One"', "two choices are the same"),
        ("print(n)", "n" * 57, "up to 8 lines of 60 characters"),
        ("print(n)", "n\n" * 8, "up to 8 lines of 60 characters"),
    ],
)
def test_a_bad_file_gets_one_sentence_with_the_place(written, old, new, cause):
    with pytest.raises(InputError, match=rf"^[^\n]*mine\.toml[^\n]*{cause}[^\n]*\.$"):
        written(SOUND + "\n" + SOUND.replace(old, new))


def test_a_copys_own_quiz_comes_first_and_lib_has_the_rest(
    written, tmp_path, monkeypatch
):
    ours, mine = load("00_look_first", ROOT), written(SOUND, "00_look_first")
    monkeypatch.chdir(tmp_path / "chapters")
    assert load("00_look_first") == mine != ours
    assert load("a_first_win") == load("a_first_win", ROOT)
    monkeypatch.chdir(tmp_path.parent)  # as a downloaded notebook is in no copy
    assert load("00_look_first") == ours
    with pytest.raises(InputError, match="no quiz named 'nothing'"):
        load("nothing")


def test_a_plot_is_the_same_each_time_and_a_broken_one_names_its_question(written):
    (question,) = written(SOUND)
    assert Image.open(io.BytesIO(picture(question))).format == "PNG"
    assert picture(question) == picture(question)
    assert picture(question) != picture(replace(question, plot="ax.plot([1, 2])"))
    with pytest.raises(InputError, match="Which is the largest.*NameError"):
        picture(replace(question, plot="plt.plot([1, 2])"))


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("**Not** `y[t]`", "<strong>Not</strong> <code>y[t]</code>"),
        ("*in `a*b` too*", "<em>in <code>a*b</code> too</em>"),
        ("`*a*` and 2 * 3 * 4", "<code>*a*</code> and 2 * 3 * 4"),
        ("<b>R&D</b>", "&lt;b&gt;R&amp;D&lt;/b&gt;"),
    ],
)
def test_code_and_emphasis_are_marked_up_and_the_rest_is_text(text, html):
    assert showing.inline(text) == html


def test_an_edit_reaches_the_page_and_the_download_without_a_run(small):
    with small.chapter.open("a") as chapter:
        chapter.write("\n# %%\nfrom lib.course.quizzes.showing import show_quiz\n")
        chapter.write('\nshow_quiz("mine")\n')
    (small.root / "quizzes").mkdir()
    (small.root / "quizzes/mine.toml").write_text(SOUND)
    assert small.course("pin").returncode == 0

    small.edit("quizzes/mine.toml", "Nearly.", "So close.")
    assert "up to date" in small.course("build").stderr
    html = small.root / "_build/html"
    download = (html / "_sources/chapters/01_small.ipynb").read_text("utf-8")
    for text in small.page, download:
        assert "So close." in text and "Nearly." not in text
    assert "show_quiz" in download and "The answer is" not in download
    index = (html / "searchindex.js").read_text("utf-8")
    assert "Persistence scores" in index
    assert not re.search("So close|is larger|The answer is", index)


@pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda path: path.stem)
def test_a_chapter_shows_its_own_quiz_of_four_or_five_questions(chapter):
    assert quiz.CALL.findall(chapter.read_text("utf-8")) == [chapter.stem]
    questions = load(chapter.stem, ROOT)
    assert len(questions) in (4, 5)
    page = BeautifulSoup(showing.quiz(questions), "html.parser")  # draws the plots
    for verbatim in page.select("style, pre, code"):
        verbatim.extract()
    assert not re.findall(r"`|\*\S|\]\(|\$[^\s\d]", page.text), "unrendered Markdown"


def test_every_quiz_has_a_chapter():
    names = {path.stem for path in ROOT.glob("quizzes/*")}
    assert names <= {chapter.stem for chapter in CHAPTERS}


def clues(questions):
    """The ways of guessing whose score chance would give less than once in fifty.

    A way that is too seldom right counts too, since it rules a choice out.
    """
    hits, chances = {}, {}
    for question in questions:
        right = np.array([choice.right for choice in question.choices])
        lengths = np.array([len(choice.text) for choice in question.choices])
        places = np.arange(len(lengths))
        guesses = {
            "first": places == 0,
            "second": places == 1,
            "third": places == 2,
            "last": places == places[-1],
            "longest": lengths == lengths.max(),
            "shortest": lengths == lengths.min(),
            "middling": (lengths.min() < lengths) & (lengths < lengths.max()),
        }
        for name, picked in guesses.items():
            hits[name] = hits.get(name, 0) + int(right[picked].sum())
            chances[name] = chances.get(name, 0) + picked.mean()
    count = len(questions)
    return {
        name: f"right {hits[name]} times, where chance gives {expected:.0f}"
        for name, expected in chances.items()
        if binomtest(hits[name], count, expected / count).pvalue < 0.02
    }


def test_the_right_answer_cannot_be_guessed_from_its_place_or_length():
    questions = [q for chapter in CHAPTERS for q in load(chapter.stem, ROOT)]
    assert clues(questions) == {}


def made_up(place, rank):
    """A question whose right choice has that place, and that rank by length."""
    choices = [Choice("x" * (1 + n), "Why.") for n in range(4) if n != rank]
    choices.insert(place, Choice("x" * (1 + rank), "Why.", right=True))
    return Question("Which?", "", "", "", tuple(choices))


@pytest.mark.parametrize(
    ("places", "ranks", "clue"),
    [
        ([0, 0, 0, 1, 2, 3], [0, 1, 2, 3], "first"),
        ([0, 1, 1, 1, 2, 3], [0, 1, 2, 3], "second"),
        ([0, 1, 2, 2, 2, 3], [0, 1, 2, 3], "third"),
        ([0, 1, 2], [0, 1, 2, 3], "last"),
        ([0, 1, 2, 3], [0, 1, 2, 3, 3, 3], "longest"),
        ([0, 1, 2, 3], [0, 0, 0, 1, 2, 3], "shortest"),
        ([0, 1, 2, 3], [0, 1, 1, 1, 2, 2, 2, 3], "middling"),
    ],
)
def test_a_biased_set_is_caught_and_an_even_one_passes(places, ranks, clue):
    def book(places, ranks):
        return [*map(made_up, np.resize(places, 96), np.resize(ranks, 96))]

    assert clue in clues(book(places, ranks))
    assert clues(book([0, 1, 2, 3], [3, 2, 1, 0])) == {}
