"""A chapter's page as sections, each with its prose and what can go on a slide."""

import base64
import html
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from bs4 import BeautifulSoup, Tag
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbformat import NotebookNode
from PIL import Image
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from lib.course.book.downloads import standalone

SHOW, SHOW_CODE = "slide", "slide-code"  # the tags of cells
TALL = 0.64  # height ÷ width, above which the heading goes beside a figure
MARKDOWN = (
    MarkdownIt("commonmark", {"typographer": True})
    .enable(["table", "smartquotes"])
    .use(dollarmath_plugin, renderer=lambda tex, mode: _math(tex, mode["display_mode"]))
)


@dataclass(frozen=True)
class Exhibit:
    """A figure, code, output or formula, as HTML. ``kind`` is its slide's class."""

    kind: str
    html: str


@dataclass
class Section:
    """A heading, and what follows it in order: blocks of prose, and exhibits."""

    heading: str
    parts: list[Tag | Exhibit] = field(default_factory=list)
    has_code: bool = False


def sections(page: NotebookNode) -> list[Section]:
    """The first is the opening, under the chapter's title."""
    found = [Section("")]
    # As in a download, the links to other pages go. Its first cell only installs.
    for cell in standalone(page).cells[1:]:
        tags = cell.metadata.get("tags", [])
        if cell.cell_type == "code" and "remove-cell" not in tags:
            found[-1].has_code = True
            found[-1].parts += _exhibits(cell, tags)
        elif cell.cell_type == "markdown":
            for block in _blocks(MARKDOWN.render(cell.source)):
                if block.name == "h1":
                    found[0].heading = block.decode_contents()
                elif block.name in ("h2", "h3", "h4"):
                    found.append(Section(block.decode_contents()))
                else:
                    _add_prose(found[-1].parts, block, SHOW in tags)
    return found


def python(source: str) -> str:
    """Code in colour, with no more than one blank line in a row."""
    source = re.sub(r"\n{3,}", "\n\n", source)
    lines = highlight(source, PythonLexer(), HtmlFormatter(nowrap=True))
    return f'<pre class="python">{lines}</pre>'


def _add_prose(parts: list[Tag | Exhibit], block: Tag, shown: bool) -> None:
    """Formulas with nothing between them share a slide."""
    if shown and block.name == "table":
        parts.append(Exhibit("output", str(block)))
    elif shown and "math" in block.get_attribute_list("class"):
        above = parts[-1] if parts else None
        if isinstance(above, Exhibit) and above.kind == "formula":
            parts[-1] = Exhibit("formula", above.html + str(block))
        else:
            parts.append(Exhibit("formula", str(block)))
    else:
        parts.append(block)


def _exhibits(cell: NotebookNode, tags: list[str]) -> Iterator[Exhibit]:
    if SHOW_CODE in tags:
        yield Exhibit("code", python(cell.source))
    alt = html.escape(cell.metadata.get("alt", ""))
    printed, tables, figures = "", "", []
    for output in cell.outputs:
        data = output.get("data", {})
        if "image/png" in data:
            figures.append(data["image/png"])
        elif "<table" in data.get("text/html", ""):
            tables += str(BeautifulSoup(data["text/html"], "html.parser").table)
        elif output.get("name") == "stdout":
            printed += output.text
        elif "text/plain" in data:
            printed += data["text/plain"] + "\n"
    if SHOW in tags and (printed or tables):
        lines = "".join(f"<p>{html.escape(n)}</p>" for n in printed.splitlines())
        yield Exhibit("output", f'<div class="printed">{lines}</div>{tables}')
    for png in figures:
        width, height = Image.open(io.BytesIO(base64.b64decode(png))).size
        kind = "figure tall" if height > TALL * width else "figure"
        yield Exhibit(kind, f'<img src="data:image/png;base64,{png}" alt="{alt}">')


def _blocks(markup: str) -> list[Tag]:
    return list(BeautifulSoup(markup, "html.parser").find_all(recursive=False))


def _math(tex: str, displayed: bool) -> str:
    """Between the marks that MathJax looks for."""
    return (r"\[%s\]" if displayed else r"\(%s\)") % html.escape(tex)
