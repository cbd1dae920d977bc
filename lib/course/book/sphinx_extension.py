"""Give Sphinx each notebook as a finished page, and offer it for download."""

import json
import re
from pathlib import Path
from typing import Any

import nbformat
from PIL import Image
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from lib.challenge import load
from lib.course.book import colab, downloads, pages, quiz, runs
from lib.course.challenge import starter
from lib.course.exercises import master, notebooks
from lib.course.layout import is_chapter


def setup(app: Sphinx) -> dict[str, Any]:
    app.setup_extension("lib.course.book.colab")
    app.setup_extension("lib.course.book.glossary")
    app.setup_extension("lib.course.book.headline")
    app.setup_extension("lib.course.book.descriptions")
    app.setup_extension("lib.course.book.search")
    app.connect("env-get-outdated", _notebooks)
    app.connect("source-read", _substitute_page)
    app.connect("html-page-context", _offer_download, priority=100)
    app.connect("html-page-context", _load_scripts_once)
    app.connect("builder-inited", _add_style)
    app.connect("build-finished", _wrap_downloads)
    app.connect("build-finished", _drop_icon_script)
    app.connect("build-finished", _drop_search_index)
    app.connect("build-finished", _lighten_figures)
    return {"parallel_read_safe": False}


def _notebooks(app: Sphinx, env: BuildEnvironment, *_: set[str]) -> list[str]:
    """Sphinx cannot see what a run rests on, so it must read every notebook again."""
    return [name for name in env.found_docs if _source(app, name).suffix == ".py"]


def _substitute_page(app: Sphinx, name: str, source: list[str]) -> None:
    path = _source(app, name)
    if path.suffix != ".py":
        return
    if is_chapter(path):
        run = runs.current(path)
        chapter = pages.chapter_page(run) if run else pages.unrun_page(path)
        page, offered = quiz.with_quiz(chapter, Path(app.srcdir))
    elif path.parent.name == "challenges":
        page = starter.page(path.stem)
        offered = starter.notebook(load(path.stem))
    else:  # from the master, so that a learner's answers never reach the book
        exercises = master.load(path.stem)
        page, offered = notebooks.page(exercises), notebooks.blank(exercises)
    source[0] = nbformat.writes(page)
    download = _download(app, name)
    download.parent.mkdir(parents=True, exist_ok=True)
    repository = colab.Repository.of(Path(app.srcdir))
    nbformat.write(downloads.standalone(offered, repository), download)


def _offer_download(app: Sphinx, name: str, _: str, context: dict, __: Any) -> None:
    # Or Sphinx would copy the page's .py source over the notebook.
    app.builder.copysource = False  # type: ignore[attr-defined]
    if _download(app, name).is_file():
        context.update(
            sourcename=downloads.file_name(name), page_source_suffix=".ipynb"
        )
    else:
        context["page_source_suffix"] = ""  # hides the button


def _wrap_downloads(app: Sphinx, _: Exception | None) -> None:
    """Put each notebook in a script too, for page.js to save when it has no server."""
    for path in Path(app.outdir).glob("_sources/**/*.ipynb"):
        text = json.dumps(path.read_text("utf-8"))
        script = f"document.currentScript.notebook = {text};\n"
        path.with_suffix(".ipynb.js").write_text(script, "utf-8")


def _load_scripts_once(app: Sphinx, name: str, _: str, context: dict, __: Any) -> None:
    """Sphinx lists some inline scripts twice, and Thebe's fails the second time."""
    scripts = context["script_files"]
    scripts[:] = {js.filename or js.attributes["body"]: js for js in scripts}.values()


def _add_style(app: Sphinx) -> None:
    app.config.html_static_path.append(str(Path(__file__).parent / "static"))
    app.add_css_file("course.css")
    app.add_js_file("interactive.js", loading_method="defer")
    app.add_js_file("pictures.js", loading_method="defer")
    app.add_js_file("page.js", loading_method="defer")


def _drop_icon_script(app: Sphinx, _: Exception | None) -> None:
    """The theme loads 1.5 MB of script to draw icons that its fonts already hold."""
    for script in Path(app.outdir).glob("_static/scripts/fontawesome.js"):
        script.write_text("")


def _drop_search_index(app: Sphinx, _: Exception | None) -> None:
    """The theme loads the index on every page, though only the search page reads it."""
    script = re.compile(r'<script src="(\.\./)*searchindex\.js"></script>')
    for name in app.env.found_docs:
        if (page := Path(app.outdir) / f"{name}.html").is_file():
            page.write_text(script.sub("", page.read_text("utf-8")), "utf-8")


def _lighten_figures(app: Sphinx, _: Exception | None) -> None:
    """A chart needs few colours, and with a palette it takes a third of the bytes."""
    for path in Path(app.outdir).glob("_images/*.png"):
        with Image.open(path) as image:
            if image.mode == "P":  # done by an earlier build
                continue
            light = image.convert("RGB").quantize(method=Image.Quantize.FASTOCTREE)
        light.save(path)


def _source(app: Sphinx, name: str) -> Path:
    return Path(app.env.doc2path(name))


def _download(app: Sphinx, name: str) -> Path:
    return Path(app.outdir) / "_sources" / downloads.file_name(name)
