"""The menu, the search, the folds and the download, used as a reader would use them."""

import re

import nbformat
import pytest
from playwright.sync_api import expect

CHAPTER = "04_direct_horizon"


@pytest.fixture(params=[(400, "dark"), (1280, "light")], ids=["phone", "desktop"])
def read(visit, request):
    return lambda name: visit(name, *request.param)


def test_the_menu_leads_to_a_chapter_that_downloads_as_a_notebook(read):
    page = read("index.html")
    page.wait_for_url("**/welcome.html")
    link = page.locator(f".bd-docs-nav a[href$='chapters/{CHAPTER}.html']")
    if page.viewport_size["width"] == 400:
        expect(link).not_to_be_in_viewport()
        page.locator(".primary-toggle:visible").click()
    link.click()
    page.wait_for_url(f"**/chapters/{CHAPTER}.html")

    page.get_by_label("Download this page").click()
    with page.expect_download() as download:
        page.get_by_role("link", name=".ipynb").click()
    assert download.value.suggested_filename == f"{CHAPTER}.ipynb"
    notebook = nbformat.read(download.value.path(), as_version=4)
    prose = "".join(c.source for c in notebook.cells if c.cell_type == "markdown")
    assert "several days ahead" in prose
    assert "{eval}" not in prose and "<script" not in prose


def test_search_finds_a_chapter(read):
    page = read("welcome.html")
    page.get_by_role("button", name="Search").click()
    page.locator("input[type=search]:visible").fill("residuals")
    page.keyboard.press("Enter")
    page.wait_for_url("**/search.html?q=residuals")
    page.locator(f"#search-results a[href*='chapters/{CHAPTER}']").first.click()
    expect(page.locator("article h1")).to_contain_text("several days ahead")


def test_a_solution_unfolds_by_pointer_and_folds_by_keyboard(read):
    page = read(f"exercises/{CHAPTER}.html")
    title = page.locator("summary", has_text=re.compile(r"^\s*Solution"))
    solution = page.locator("details", has=title).first
    expect(solution.locator("pre")).to_be_hidden()
    title.first.click()
    expect(solution.locator("pre")).to_be_visible()
    page.keyboard.press("Enter")
    expect(solution.locator("pre")).to_be_hidden()


def test_checks_that_passed_show_only_when_asked_for(read):
    page = read(f"chapters/{CHAPTER}.html")
    claim = page.locator("article .claim").first
    mark = "claim => getComputedStyle(claim, '::after').content"
    assert claim.evaluate(mark) == "none"
    page.get_by_label("Show the checks").check()
    assert "✓" in claim.evaluate(mark)
