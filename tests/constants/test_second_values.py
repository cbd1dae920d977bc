"""Run each chapter with other constants, as a learner would: `make test-constants`.

Claims may then fail, and are marked. But the chapter must reach its end, and neither
its prose nor the words in its figures and tables may go on stating the old values.
"""

import re
from pathlib import Path

import pytest

from lib.course.book import pages, runs
from lib.course.layout import Course

COURSE = Course(Path(__file__).parents[2])

# For each chapter: the new values, what must no longer be said, and what must be said.
CHANGES = {
    "00": (
        {"HORIZON": 3},
        r"run twelve months|twelve months beyond",
        ["run three months beyond"],
    ),
    "01": (
        {"WINDOW": 6, "NOISE": 0.3},
        r"\bten\b|eleven|deviation \$0\.1",
        ["the last six rows", "ridge has seven"],
    ),
    "02": (
        {"WINDOW": 24, "HORIZON": 3},
        r"twelve|\bsix(th)?\b|a year of",
        ["three months later", "its 24 months"],
    ),
    "03": ({"WINDOW": 20}, r"50 (days|steps)|250 numbers", ["boils 100 numbers"]),
    "04": (
        {"WINDOW": 20, "HORIZON": 12},
        r"five.day|fifth day|five steps|t\+5|50 (closes|steps)|a week",
        ["all twelve steps", "twenty closes"],
    ),
    "05": (
        {"WINDOW": 20, "HORIZON": 4},
        r"\bten(th)?\b(?! known)|\bnine\b|step 10|two weeks|fortnight",
        ["four trading days later", "gap of three samples"],
    ),
    "06": (
        {"WINDOW": 5, "TEST_START": 850, "HORIZON": 12},
        r"(twenty|20) (days|steps)|nineteen|\b[28]00 (days|forecasts)|before 800",
        ["Two scalers, 12 days", "first eleven of the 150 forecasts"],
    ),
    "07": (
        {"HORIZON": 3, "REFIT": 2000},
        r"five.(day|closes|steps|folds)|every (five|5) years|1,310|25 networks",
        ["three-day forecasts", "every eight years", "twenty networks"],
    ),
    "08": (
        {"HORIZON": 4},
        r"(?<!horizon is )\b(ten|10).(day|steps|trading)|50 outputs",
        ["At 4 days ahead, both bands", "twenty outputs"],
    ),
    "09": (
        {"WINDOW": 36, "UNITS": 8, "SEEDS": [1, 2]},
        r"\b60 (steps|numbers)|step 60|sixty|\b59\b|16 (units|biases)|three seeds",
        ["becomes three steps", "8 biases", "two seeds"],
    ),
    "10": (
        {"HORIZON": 12, "WINDOW": 72},
        r"\b48 (rows|hours)|(all|next|last|add|tomorrow's) 24|24 hires|two steps",
        ["72 hours become three steps", "3 days, correcting", "add twelve rows"],
    ),
    "11": (
        {"HORIZON": 10, "WINDOW": 21},
        r"fortnight|fourteen|14 (days|daily)|two weeks pass",
        ["The ten days pass", "10 daily 80% intervals"],
    ),
    "12": (
        {"WINDOW": 12, "RECENT": 120},
        r"24 seasonal|\b96\b",
        ["reads twelve *seasonal"],
    ),
    "13": (
        {"HORIZON": 5, "PAIRS": 3},
        r"(two|2) days ahead|We keep two|\b2 pairs",
        ["five days ahead", "We keep three"],
    ),
    "14": ({"SEEDS": 2}, r"three seeds", ["over two seeds"]),
    "15": (
        {"CONTEXT": 336, "EVERY": 5},
        r"\b672\b|four weeks",
        ["336 hours"],
    ),
    "16": (
        {"SHORTAGE": 0.9, "COVER": 6},
        r"0\.80 quantile|Ours is 0\.80|short of\s+80%|for\s+(four|4)\s+weeks",
        ["Ours is 0.90", "six weeks"],
    ),
    "17": (
        {"WINDOW": 60, "HORIZON": 5},
        r"\b90 days|first 30 days|last seven",
        ["read 60 days again", "first twenty days", "last five outputs"],
    ),
    "18": (
        {"WINDOW": 10, "HORIZON": 3},
        r"over four weeks|in 4 weeks|periods of four",
        ["over three weeks", "Units in 3 weeks"],
    ),
    "19": ({"UNITS": 2}, r"\b(four|4) units", []),
    "20": ({"WINDOW": 30}, r"\b60 steps|sixty", []),
    "21": (
        {"HORIZON": 4, "TRIALS": 4},
        r"seven days|eight trials",
        ["each of four days", "of the four trials"],
    ),
}

# An extra first cell, which prints the words of each figure as it is drawn.
READ_FIGURES = """\
# %%
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.text import Text


def _draw(canvas, *arguments, _original=FigureCanvasBase.print_figure, **options):
    print("Figure:", *(t.get_text() for t in canvas.figure.findobj(Text)), sep=" | ")
    return _original(canvas, *arguments, **options)


FigureCanvasBase.print_figure = _draw

"""


def words(page):
    for cell in page.cells:
        yield cell.source if cell.cell_type == "markdown" else ""
        yield cell.metadata.get("alt", "")
        for output in cell.get("outputs", []):
            yield output.get("text") or output["data"].get("text/plain", "")


NUMBERED = [chapter for chapter in COURSE.chapters if chapter.stem[0].isdigit()]


@pytest.mark.parametrize("chapter", NUMBERED, ids=lambda path: path.stem)
def test_a_chapter_follows_its_constants(chapter, tmp_path):
    if why := runs.obstacle(chapter):
        pytest.skip(why)
    values, stale, fresh = CHANGES[chapter.stem[:2]]
    source = chapter.read_text("utf-8")
    for name, value in values.items():
        line = rf"^{name} = .*try .*$"
        source, count = re.subn(line, f"{name} = {value}", source, flags=re.M)
        assert count == 1, f"{name} needs a line of its own, with a range to try"
    copy = tmp_path / "chapters" / chapter.name
    copy.parent.mkdir()
    copy.write_text(source.replace("# %%", READ_FIGURES + "# %%", 1), "utf-8")
    (tmp_path / "_toc.yml").touch()

    run = runs.execute(copy)

    assert pages.faults(run) == []
    text = " ".join(" ".join(words(pages.chapter_page(run))).split())
    left = re.finditer(stale, text, flags=re.I)
    assert [text[max(m.start() - 40, 0) : m.end() + 20] for m in left] == []
    assert [phrase for phrase in [*fresh, "Figure: |"] if phrase not in text] == []
