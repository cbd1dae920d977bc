"""Every page of the built book: on a phone, a desktop and paper, in light and dark."""

import re
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urldefrag, urlsplit

import nbformat
import pytest
from axe_playwright_python.base import AXE_SCRIPT

ROOT = Path(__file__).parents[2]
HTML = ROOT / "_build" / "html"
PAGES = sorted(
    name
    for name in (path.relative_to(HTML).as_posix() for path in HTML.rglob("*.html"))
    if not name.startswith(("_", "slides/"))  # which have tests of their own
    and name != "index.html"  # which only redirects
)
INSPECT = Path(__file__).with_name("inspect.js").read_text("utf-8")

VIEWS = [(1280, "light"), (1280, "dark"), (400, "dark"), (400, "light")]
PAPER = 680  # pixels between the margins of A4, which is narrower than Letter
MOST_BYTES = 3_000_000  # uncompressed, with all that the page loads and an empty cache
MARKUP = re.compile(r"\{[a-z][\w:-]*\}|:::|```|\*\*|\]\(|\$[^\s\d]|\\[a-z(\[]")
WARNING = re.compile(r"\wWarning\b|WARNING|Traceback|\b[IWE]\d{4} \d\d:")
MACHINE_PATH = re.compile(
    rf"(?<![\w+/.])(?:{re.escape(str(ROOT))}|/home|/root|/Users|/tmp)/[\w./-]+"
    r"|[A-Z]:\\+Users|site-packages"
)


@cache
def source(path):
    return path.read_text("utf-8")


@contextmanager
def listening(page, *events):
    """Collects what the page emits, in a list for each event."""
    heard = {event: [] for event in events}
    listeners = {e: lambda item, e=e: heard[e].append(item) for e in events}
    for pair in listeners.items():
        page.on(*pair)
    try:
        yield heard.values()
    finally:
        for pair in listeners.items():
            page.remove_listener(*pair)


def faults(visit, tab, site, folder, name):
    """Load a page once, and list what is wrong with it as (check, detail)."""
    in_firefox = tab.context.browser.browser_type.name == "firefox"
    view, look = (VIEWS[-1], glance) if in_firefox else (VIEWS[0], looks)
    with listening(tab, "request", "response", "pageerror") as heard:
        page = visit(site + name, *view)
        page.evaluate(f"{INSPECT};0")
        checks = content(page, site, folder, name) | look(page)
        checks |= loading(site, folder, *heard)
    return [(check, detail) for check, found in checks.items() for detail in found]


def loading(site, folder, requests, responses, errors):
    own = (site, "blob:", "data:")
    # From the disk, because a reply from the cache may not give its size.
    paths = {urlsplit(r.url).path for r in responses if r.url.startswith(site)}
    files = [folder / unquote(path[1:]) for path in paths]
    size = sum(file.stat().st_size for file in files if file.is_file())
    return {
        "remote request": [r.url for r in requests if not r.url.startswith(own)],
        "missing file": [r.url for r in responses if r.status >= 400],
        "script error": [e.message for e in errors],
        "too heavy": [f"{size:,} bytes"] if size > MOST_BYTES else [],
    }


def content(page, site, folder, name):
    seen = page.evaluate("inspect.read()")
    own = {url.removeprefix(site) for url in seen["links"] if url.startswith(site)}
    broken = {link for link in own if not leads_somewhere(folder, link)}
    downloads = [source(folder / f) for f in own - broken if f.endswith(".ipynb")]
    for download in downloads:
        nbformat.validate(nbformat.reads(download, as_version=4))
    is_notebook = re.match(r"(chapters|exercises)/\d", name)
    texts = "\n".join([source(folder / name), *downloads])
    return {
        "broken link": broken,
        "no download": [name] if is_notebook and not downloads else [],
        "unrendered": [*seen["unrendered"], *filter(MARKUP.search, seen["prose"])],
        "warning": [*seen["warnings"], *filter(WARNING.search, seen["outputs"])],
        "machine path": MACHINE_PATH.findall(texts),
        "unfolded": [s for s in seen["unfolded"] if s.startswith(("Hint", "Solution"))],
        # Where there is no alt text, Sphinx puts the file's name.
        "no alt text": [src for src, alt in seen["images"] if " " not in alt.strip()],
    }


def glance(page):
    """Firefox gets the one view in which a layout is most likely to break."""
    return {"sideways at 400 in light": page.evaluate("inspect.sideways()")}


def on_paper(page):
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.set_viewport_size({"width": PAPER, "height": 900})
    page.emulate_media(media="print")
    cut = page.evaluate("inspect.cut()")
    page.emulate_media(media="null")
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    return cut


def looks(page):
    page.evaluate(f"{AXE_SCRIPT};0")
    checks = {"cut in print": on_paper(page)}
    for width, theme in VIEWS:
        page.set_viewport_size({"width": width, "height": 900})
        page.emulate_media(color_scheme=theme)
        page.wait_for_function(f"document.documentElement.dataset.theme == '{theme}'")
        checks[f"sideways at {width} in {theme}"] = page.evaluate("inspect.sideways()")
        if width == 1280:  # where no text is scrolled out of axe's sight
            checks[f"contrast in {theme}"] = page.evaluate("inspect.contrast()")
    # The other rules run once, on a phone, where most has to scroll.
    return checks | {"axe": page.evaluate("inspect.axe()")}


def leads_somewhere(folder, link):
    file, anchor = map(unquote, urldefrag(link))
    path = folder / file.partition("?")[0]
    return path.is_file() and (not anchor or f'id="{anchor}"' in source(path))


@pytest.mark.parametrize("name", PAGES or ["welcome.html"])
def test_page(visit, shared_tab, book, name):
    found = faults(visit, shared_tab, book, HTML, name)
    assert not found, "\n".join(f"{check}: {detail}" for check, detail in found)


BAD_PAGE = r"""<!doctype html>
<html lang="en" data-theme="light">
<title>A bad page</title>
<style>
  [data-theme=dark] body { background: #111; color: #eee }
</style>
<script>
  matchMedia("(prefers-color-scheme: dark)").onchange = (event) =>
    (document.documentElement.dataset.theme = event.matches ? "dark" : "light");
  undefinedFunction();
</script>
<script src="ELSEWHERE/library.js"></script>
<script src="../gone.js"></script>
<script src="../heavy.js"></script>
<article>
  <a href="nowhere.html">No page</a> <a href="#nothing">No anchor</a>
  <p>An MAE of {eval}<code>r.mae</code></p>
  <p>A gap of $h - 1$</p>
  <span class="math">\(x\)</span>
  <div class="cell_output"><pre>FutureWarning: in /home/ada/model.py</pre></div>
  <details open><summary>Solution</summary>It shows.</details>
  <img src="data:," alt="_images/plot.png">
  <button></button>
  <p style="color: #ccc">Pale</p>
  <p style="color: #333">Dim</p>
  <p style="width: 600px">Wider than a phone</p>
  <pre style="overflow: auto; font-size: 48px">A line too long for keys to reach</pre>
</article>
"""


def test_every_check_can_fail(visit, shared_tab, serve, tmp_path, engine):
    site, elsewhere = serve(tmp_path), serve(tmp_path)
    (tmp_path / "heavy.js").write_text(" " * MOST_BYTES)
    (tmp_path / "chapters").mkdir()
    bad = BAD_PAGE.replace("ELSEWHERE/", elsewhere)
    (tmp_path / "chapters" / "01_bad.html").write_text(bad)
    found = faults(visit, shared_tab, site, tmp_path, "chapters/01_bad.html")

    planted = [
        ("remote request", "library.js"),
        ("missing file", "gone.js"),
        ("script error", "undefinedFunction"),
        ("broken link", "nowhere.html"),
        ("broken link", "#nothing"),
        ("unrendered", "{eval}"),
        ("unrendered", "$h - 1$"),
        ("unrendered", 'class="math"'),
        ("warning", "FutureWarning"),
        ("unfolded", "Solution"),
        ("no alt text", "data:,"),
        ("machine path", "/home/ada"),
        ("no download", "01_bad"),
        ("sideways at 400 in light", "article"),
        ("too heavy", "bytes"),
    ]
    if engine == "chromium":
        planted += [
            ("axe", "button-name"),
            ("axe", "scrollable-region-focusable"),
            ("contrast in light", "Pale"),
            ("contrast in dark", "Dim"),
            ("sideways at 400 in dark", "article"),
            ("cut in print", "A line too long"),
        ]
    for check, sign in planted:
        assert any(c == check and sign in detail for c, detail in found), (check, sign)
    assert {check for check, _ in found} == {check for check, _ in planted}
