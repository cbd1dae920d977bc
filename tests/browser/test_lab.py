"""The learner's path through JupyterLab, started as they would start it."""

import os
import shutil
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from threading import Thread

import nbformat
import psutil
import pytest
from playwright.sync_api import expect

from lib.course.book import quiz, runs
from lib.course.exercises import master, notebooks
from lib.course.quizzes.quizzes import load

NAME = "01_simple_rnn"
ROOT = Path(__file__).parents[2]
SEEN = {"use_inner_text": True}  # leaves out what is not displayed
SMALL = """\
# %%
from lib.course.results import Results

r = Results()

# %%
SIZE = 4

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
r.exact(".0f", share=12 / SIZE)
r.claim(small=12 / SIZE < 5)

# %% [markdown]
# A share is {eval}`r.share`, which is small{eval}`r.small`.
"""


@pytest.fixture
def course(tmp_path):
    root = tmp_path / "course"
    shutil.copytree(ROOT / "chapters", root / "chapters")
    notebooks.hand_out(
        notebooks.blank(master.load(NAME)), root / "exercises" / f"{NAME}.py"
    )
    for name in ("_toc.yml", "jupytext.toml"):
        shutil.copy(ROOT / name, root)
    return root


@pytest.fixture
def lab(new_tab, course, tmp_path):
    # A slow run would meet the timed save, and take its reply for that of `save`.
    settings = tmp_path / "jupyter/lab/user-settings/@jupyterlab/docmanager-extension"
    settings.mkdir(parents=True)
    (settings / "plugin.jupyterlab-settings").write_text('{"autosave": false}')
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = [f"--port={port}", "--no-browser", "--ip=127.0.0.1"]
    private = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"]
    server = psutil.Popen(
        [
            sys.executable,
            "-c",
            "from lib.course.cli import main; main()",
            "lab",
            *options,
        ],
        cwd=course,
        env=os.environ
        | dict.fromkeys(private, str(tmp_path / "jupyter"))
        | {"JUPYTER_TOKEN": "test"},
        stderr=subprocess.PIPE,
        text=True,
    )
    try:
        assert any("is running at" in line for line in server.stderr)
        Thread(target=server.stderr.read, daemon=True).start()  # or the pipe fills up
        page = new_tab(viewport={"width": 1280, "height": 900})
        page.goto(f"http://127.0.0.1:{port}/?token=test")
        expect(page.locator(".jp-Launcher-cwd")).to_have_text("chapters")
        yield page
        page.screenshot(path=tmp_path / "last.png")  # to see after a failure
        page.close()
    finally:
        for process in [*server.children(recursive=True), server]:
            with suppress(psutil.NoSuchProcess):
                process.kill()


def open_notebook(page, name):
    page.locator(".jp-DirListing-item", has_text=name).dblclick()
    expect(page.locator(".jp-Notebook:visible")).to_be_visible()
    expect(page.get_by_text("Python 3 (ipykernel) | Idle")).to_be_visible()


def run_all(page):
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()


def save(page):
    with page.expect_response(
        lambda response: (
            response.request.method == "PUT" and "/api/contents/" in response.url
        )
    ):
        page.keyboard.press("ControlOrMeta+s")


def test_a_chapter_opens_renders_runs_and_saves_without_a_diff(lab, course):
    chapter = course / "chapters" / f"{NAME}.py"
    before, written = chapter.read_bytes(), chapter.stat().st_mtime_ns
    open_notebook(lab, chapter.name)
    expect(lab.locator(".jp-Notebook .katex").first).to_be_visible()

    sentence = lab.locator(".jp-MarkdownCell .myst", has_text="The wave will be at")
    expect(sentence).to_be_attached()
    run_all(lab)
    expect(sentence).to_contain_text("will be at −0.51 there", **SEEN)  # sin(100)
    expect(sentence.locator("aside", has_text="Three mistakes")).to_be_attached()
    expect(sentence).not_to_contain_text(":::")
    claimed = lab.locator(
        ".jp-MarkdownCell .myst", has_text="clearly beats persistence"
    )
    expect(claimed).to_contain_text("beats persistence, with an MAE of 0.0", **SEEN)

    folded = lab.locator(".jp-CodeCell .jp-InputPlaceholder")
    count = before.count(b"source_hidden")
    expect(folded).to_have_count(count)
    folded.first.locator(".jp-Placeholder-content").click()
    expect(folded).to_have_count(count - 1)
    save(lab)
    assert chapter.stat().st_mtime_ns > written and chapter.read_bytes() == before


def test_prose_marks_a_failed_claim_and_what_a_stopped_run_left(lab, course):
    header = (course / "chapters" / f"{NAME}.py").read_text("utf-8").split("# %%")[0]
    (course / "chapters" / "00_small.py").write_text(header + SMALL, "utf-8")
    lab.reload()
    open_notebook(lab, "00_small.py")
    sentence = lab.locator(".jp-MarkdownCell .myst", has_text="A share is")
    marks = sentence.locator("mark:visible")

    def run_with(size):
        lab.locator(".jp-CodeCell .cm-content", has_text="SIZE =").fill(
            f"SIZE = {size}"
        )
        run_all(lab)

    run_with(4)
    expect(sentence).to_have_text("A share is 3, which is small.", **SEEN)
    run_with(0)
    expect(lab.get_by_text("division by zero").first).to_be_attached()
    expect(marks).to_have_text(["[from an earlier run]"] * 2)
    expect(sentence.get_by_text("3")).to_have_css(
        "text-decoration-line", "line-through"
    )
    run_with(2)
    expect(marks).to_have_text(["⚠ [NOT TRUE OF THIS RUN]"])
    expect(marks).to_have_css("background-color", "rgb(179, 38, 30)")
    expect(sentence).to_contain_text("A share is 6, which", **SEEN)


@pytest.mark.parametrize("name", ["a_first_win.py", "download.ipynb"])
def test_a_quiz_is_answered_by_keyboard_without_running_the_chapter(lab, course, name):
    _, download = quiz.with_quiz(runs.read(ROOT / "chapters/a_first_win.py"), ROOT)
    nbformat.write(download, course / "chapters" / "download.ipynb")  # not trusted
    lab.reload()
    open_notebook(lab, name)
    if name.endswith(".py"):
        lab.locator(".jp-CodeCell .jp-InputPrompt:visible").last.click()
        lab.keyboard.press("ControlOrMeta+Enter")
    shown = lab.locator(".quiz")
    expect(shown.locator("img")).to_have_js_property("naturalHeight", 390)
    expect(shown.locator("details p:visible")).to_have_count(0)

    wrong, right = load("a_first_win", ROOT)[0].choices[:2]
    shown.locator("summary").first.focus()
    for key in ["Enter", "Tab", "Space"]:
        lab.keyboard.press(key)
    expect(shown.locator("details p:visible")).to_have_text(
        [f"Wrong. {wrong.why}", f"Right. {right.why}"]
    )


def test_a_learner_is_corrected_takes_a_hint_and_gets_the_points(lab, course):
    lab.locator(".jp-BreadCrumbs-home").click()
    lab.locator(".jp-DirListing-item", has_text="exercises").dblclick()
    expect(lab.locator(".jp-BreadCrumbs")).to_contain_text("exercises")
    open_notebook(lab, f"{NAME}.py")
    answer = lab.locator(".jp-CodeCell .cm-content", has_text="def persistence_mae")
    check = lab.locator(".jp-CodeCell", has_text="exercises.check(1,")
    header = "def persistence_mae(scaled, low, high):\n    return "

    answer.fill(header + "np.abs(np.diff(scaled)).mean()")
    check.locator(".cm-content").fill(
        "passed = exercises.check(1, persistence_mae)\nexercises.hint(1)"
    )
    run_all(lab)
    expect(check).to_contain_text("These errors are still in scaled units.")
    expect(check).to_contain_text("Hint 1 of 2.")
    expect(lab.get_by_text("0 of 11 points")).to_be_attached()

    answer.fill(header + "np.abs(np.diff(scaled)).mean() * (high - low)")
    run_all(lab)
    expect(check).to_contain_text("Correct: 1 of 1 points.")
    expect(lab.get_by_text("1 of 11 points")).to_be_attached()
    expect(lab.get_by_text("Not attempted")).to_have_count(5)
    save(lab)
    assert "* (high - low)" in (course / "exercises" / f"{NAME}.py").read_text("utf-8")
