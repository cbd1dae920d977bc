import pytest
from nbformat import v4

from lib.course.book import pages
from lib.course.results import METADATA_KEY


def run(prose, *outputs, data="made-up data"):
    records = [
        {"name": "data", "kind": "text", "value": data, "text": data},
        {"name": "mae", "kind": "exact", "value": "1.25", "text": "1.25"},
        {"name": "wins", "kind": "claim", "value": True, "text": ""},
    ]
    recorded = [
        v4.new_output("display_data", metadata={METADATA_KEY: r}) for r in records
    ]
    code = v4.new_code_cell("plot()", outputs=[*recorded, *outputs])
    return v4.new_notebook(cells=[code, v4.new_markdown_cell(prose)])


SOUND = "With noise $0.1$ it scores {eval}`r.mae` and wins{eval}`r.wins`."


@pytest.mark.parametrize(
    ("notebook", "faults"),
    [
        (run(SOUND), []),
        (run(SOUND + " {eval}`r.rmse`"), ["rmse: quoted, but never recorded"]),
        (run("It wins."), ["wins: a claim that no sentence cites"]),
        (
            run("It wins\n{eval}`r.wins`."),
            ["wins: a claim shows nothing, so put no space before it"],
        ),
        (run(SOUND + " Ridge scores 1.31."), ["1.31: typed into the prose"]),
        (
            run(SOUND, v4.new_output("stream", name="stderr", text="careful\n")),
            ["a cell warns: careful"],
        ),
        (
            run(SOUND, v4.new_output("display_data", {"image/png": ""})),
            ["a figure has no alt text: plot()"],
        ),
    ],
)
def test_faults(notebook, faults):
    assert pages.faults(notebook) == faults


def test_a_result_must_be_recorded_above_the_prose_that_quotes_it():
    notebook = run(SOUND)
    notebook.cells.insert(0, v4.new_markdown_cell("It will score {eval}`r.mae`."))
    assert pages.faults(notebook) == ["mae: quoted before it is recorded"]


def test_a_page_has_its_figures_filled_in_and_text_stays_text():
    code, prose, note = pages.chapter_page(run(SOUND, data="<b>.csv")).cells
    assert "it scores 1.25 and wins<span" in prose.source
    assert "&lt;b&gt;.csv" in note.source
    assert code.outputs == []
