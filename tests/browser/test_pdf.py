"""The PDF, read back and held against the pages that it was printed from."""

import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from pypdf import PdfReader
from pypdf.generic import ArrayObject

from lib.course.book.pdf import printing
from lib.course.exercises import master
from lib.errors import InputError

ROOT = Path(__file__).parents[2]
HTML = ROOT / "_build" / "html"
NAMES = re.findall(r"file: (\S+)", (ROOT / "_toc.yml").read_text("utf-8"))
MM = 72 / 25.4
LEFT, RIGHT, FOOT = 25 * MM, 185 * MM, 20 * MM


def squeezed(text):
    """Lines break elsewhere on paper, so text is compared without its spaces."""
    return re.sub(r"\s", "", text)


class Printed:
    """A PDF's text, in lists that are indexed by page number."""

    def __init__(self, path):
        self.path, self.reader = path, PdfReader(path)
        self.text, self.feet, self.outside = [""], [""], []
        for page in self.reader.pages:
            self.text.append("")
            self.feet.append("")
            page.extract_text(visitor_text=self.read)
        self.squeezed = [*map(squeezed, self.text)]

    def read(self, text, page, line, *_):
        x, y = (line[4 + i] * page[3 * i] + page[4 + i] for i in (0, 1))
        if text.strip() and not LEFT - 1 < x < RIGHT:
            self.outside.append(text)
        (self.feet if y < FOOT and text.strip() else self.text)[-1] += text

    def bookmarks(self, outline=None, depth=0):
        for item in outline or self.reader.outline:
            if isinstance(item, list):
                yield from self.bookmarks(item, depth + 1)
            else:
                page = self.reader.get_destination_page_number(item) + 1
                yield depth, item.title, page

    def start(self, title):
        return next(page for _, name, page in self.bookmarks() if name == title)


@pytest.fixture(scope="module", autouse=True)
def only_in_chromium(browser):
    if browser.browser_type.name != "chromium":
        pytest.skip("the PDF is printed by Chromium")


@pytest.fixture(scope="module")
def pdf(browser, book, tmp_path_factory):
    path = tmp_path_factory.mktemp("pdf") / "book.pdf"
    printing.write(browser, HTML, path)
    return Printed(path)


@pytest.fixture(scope="module")
def site(book):
    """Each page's article, in the order of _toc.yml."""
    found = {}
    for name in NAMES:
        text = (HTML / f"{name}.html").read_text("utf-8")
        article = text[text.index("<article") : text.index("</article>")]
        found[name] = BeautifulSoup(article, "html.parser")
    return found


def title(article):
    return article.h1.get_text().removesuffix("#")


def test_pages_are_numbered_and_the_contents_and_bookmarks_are_true(pdf, site):
    assert "Beat the Baseline" in pdf.text[1] and not pdf.feet[1]
    for number, foot in enumerate(pdf.feet[2:], 2):
        assert foot.startswith(str(number))
    marks = [*pdf.bookmarks()]
    contents = "".join(pdf.squeezed[2 : pdf.start("Welcome")])
    for depth, name, page in marks:
        if depth:
            assert squeezed(name) in pdf.squeezed[page]
            if pdf.squeezed[page].endswith(squeezed(name)):  # as a line of code may
                last_line = squeezed(pdf.text[page].strip().splitlines()[-1])
                assert not squeezed(name).endswith(last_line), "stranded"
        if depth in (1, 2):
            assert f"{squeezed(name)}{page}" in contents
    first = {name: (page, depth) for depth, name, page in reversed(marks)}
    listed = [first[title(site[n])] for n in NAMES if re.match("chapters|exercises", n)]
    assert listed == sorted(listed)
    first_win, chapter_and_exercises, challenge = [1], [1, 2], [1]
    depths = first_win + chapter_and_exercises * len(master.names()) + challenge
    assert [depth for _, depth in listed] == depths
    assert {*map(title, site.values())} <= {name for d, name, _ in marks if d}


def test_no_table_code_figure_or_formula_is_lost(pdf, site):
    whole = re.sub(r"\(p\.\d+\)", "", "".join(pdf.squeezed))  # added after a link
    for name, article in site.items():
        lines = [n for pre in article("pre") for n in pre.get_text().splitlines()]
        rows = [row.get_text() for row in article("tr") if not row.find(class_="math")]
        lost = [text for text in lines + rows if squeezed(text) not in whole]
        assert not lost, name
    assert not pdf.outside
    assert not re.search(r"\\frac|\\hat|\\text", whole)
    drawn = sum(
        image.get_object().get("/Width", 0) > 1
        for page in pdf.reader.pages
        for image in page["/Resources"].get("/XObject", {}).values()
    )
    assert drawn >= sum(len(article.find_all("img")) for article in site.values())


def test_what_is_folded_in_a_chapter_is_printed(pdf, site):
    whole = re.sub(r"\(p\.\d+\)", "", "".join(pdf.squeezed))
    chapters = [article for name, article in site.items() if "chapters/" in name]
    pieces = [
        squeezed(text)
        for article in chapters
        for paragraph in article.select("details p:not(summary p)")
        for text in paragraph.find_all(string=True, recursive=False)
    ]
    assert len(pieces) > 3 and [p for p in pieces if p not in whole] == []


def children(tag):
    held = tag.get("/K", ArrayObject()).get_object()
    return [part.get_object() for part in (held if isinstance(held, list) else [held])]


def tags_within(tag):
    for child in children(tag):
        if isinstance(child, dict) and "/S" in child:
            assert child["/P"] is tag
            yield child
            yield from tags_within(child)


def test_headings_and_tables_are_tagged_and_figures_and_formulas_described(pdf, site):
    root = pdf.reader.root_object
    assert root["/MarkInfo"]["/Marked"] and root["/Lang"] == "en"
    tags = [*tags_within(root["/StructTreeRoot"])]
    kinds = Counter(tag["/S"] for tag in tags)
    for kind in ["H1", "H2", "Table"]:
        assert kinds[f"/{kind}"] >= sum(len(a(kind.lower())) for a in site.values())
    described = {squeezed(tag["/Alt"]) for tag in tags if tag["/S"] == "/Figure"}
    for name, article in site.items():
        figures = [image["alt"] for image in article("img")]
        formulas = [f"Formula:{m.text.strip()[2:-2]}" for m in article(class_="math")]
        assert {*map(squeezed, figures + formulas)} <= described, name


def test_each_marked_piece_of_a_page_and_its_tag_lead_to_one_another(pdf):
    tree, owners = pdf.reader.root_object["/StructTreeRoot"], {}
    for tag in tags_within(tree):
        for child in children(tag):
            if isinstance(child, int):
                owners[tag["/Pg"]["/StructParents"], child] = tag
            elif "/MCID" in child:
                owners[child["/Pg"]["/StructParents"], child["/MCID"]] = tag
    numbers = tree["/ParentTree"]["/Nums"]
    listed = dict(zip(numbers[::2], numbers[1::2], strict=True))
    for page in pdf.reader.pages:
        key = page["/StructParents"]
        marked = re.findall(rb"/MCID (\d+)", page.get_contents().get_data())
        assert marked
        for number in map(int, marked):
            assert owners[key, number] is listed[key].get_object()[number].get_object()


def test_hints_and_solutions_are_at_the_back_and_point_both_ways(pdf, site):
    hints, solutions = pdf.start("Hints"), pdf.start("Solutions")
    assert pdf.start(title(site[NAMES[-1]])) < hints < solutions
    for name in master.names():
        article = site[f"exercises/{name}"]
        page = pdf.start(title(article))
        headings = [h2.get_text().removesuffix("#") for h2 in article.find_all("h2")]
        for heading, exercise in zip(
            map(squeezed, headings), master.load(name).exercises, strict=True
        ):
            page = next(n for n in range(page, hints) if heading in pdf.squeezed[n])
            task = "".join(pdf.squeezed[page:hints]).partition(heading)[2]
            pointer = re.search(r"Hints:page(\d{3})Solution:page(\d{3})", task)
            hint, solution = map(int, pointer.groups())
            back = f"{heading}Exercise:page{page}"
            assert hints <= hint < solutions <= solution
            assert f"{back}Solution:page{solution}Hint1." in pdf.squeezed[hint]
            answer = "".join(pdf.squeezed[solution : solution + 2])
            _, found, answer = answer.partition(f"{back}Hints:page{hint}")
            code = [] if exercise.continues else exercise.solution.splitlines()
            assert found and all(squeezed(line) in answer for line in code)
            assert "Hint1" not in task


def test_a_link_to_another_page_of_the_manual_gives_its_page_number(pdf):
    welcome = "".join(pdf.squeezed[pdf.start("Welcome") :][:3])
    assert f"Installing(p.{pdf.start('Installing')})" in welcome


def test_links_stay_inside_or_go_to_the_web_and_the_file_is_modest(pdf):
    links = [a for page in pdf.reader.pages for a in page.get("/Annots", ())]
    links = [link.get_object() for link in links]
    inside = {link["/Dest"] for link in links if "/Dest" in link}
    assert len(inside) > len(NAMES) and inside <= set(pdf.reader.named_destinations)
    addresses = [link["/A"]["/URI"] for link in links if "/Dest" not in link]
    assert addresses
    for address in addresses:
        assert re.match(r"https?://(?!localhost|127\.|book\.invalid)", address)
    assert str(ROOT) not in "".join([*pdf.text, str(pdf.reader.metadata)])
    assert pdf.path.stat().st_size < 34_000 * len(pdf.reader.pages)


@pytest.fixture
def tiny(tmp_path):
    """A course with no chapters, and a page that is too wide for paper."""
    shutil.copy(ROOT / "_config.yml", tmp_path)
    (tmp_path / "chapters").mkdir()
    toc = "format: jb-book\nroot: welcome\nchapters:\n- file: wide\n"
    (tmp_path / "_toc.yml").write_text(toc)
    (tmp_path / "welcome.md").write_text("# Tiny\n\n[Lab](http://localhost:8888)\n")
    row = "".join(f"|{number}" for number in range(17960, 17980))
    (tmp_path / "wide.md").write_text(f"# Wide\n\n{row}|\n{'|-' * 20}|\n{row}|\n")
    return tmp_path


def build(root, *options, **variables):
    return subprocess.run(
        [sys.executable, "-c", "from lib.course.cli import main; main()", "build"]
        + [*options],
        cwd=root,
        env=os.environ | variables,
        capture_output=True,
        encoding="utf-8",
    )


def test_the_site_offers_the_pdf_only_while_it_is_current(browser, tiny):
    path = tiny / "_build" / "html" / "beat-the-baseline.pdf"

    def offered():
        return f'href="{path.name}"' in path.with_name("welcome.html").read_text(
            "utf-8"
        )

    result = build(tiny, "--pdf")
    assert path.as_uri() in result.stdout and offered(), result.stderr
    printed, before = Printed(path), path.read_bytes()
    assert "17979" in printed.text[printed.start("Wide")] and not printed.outside
    assert b"localhost" not in before

    path.with_name("wide.html").write_text(
        '<article><h1>Wide</h1><img src="gone.png"></article>'
    )
    with pytest.raises(InputError, match="The PDF needs gone.png"):
        printing.write(browser, path.parent, path)
    assert path.read_bytes() == before

    assert build(tiny).returncode == 0
    assert not path.exists() and not offered()


def test_without_a_browser_nothing_is_run(tiny):
    (tiny / "chapters" / "01_slow.py").write_text("# %%\n1 / 0\n")
    result = build(tiny, "--pdf", CHROMIUM=str(tiny / "nothing"))
    assert result.returncode == 1 and result.stderr.count("\n") == 1
    assert "did not start as a browser" in result.stderr
    assert not (tiny / "_build").exists()
