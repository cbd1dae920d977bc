"""The report of ``course forecast``, in a browser. It needs no built book."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from axe_playwright_python.base import AXE_SCRIPT

from lib.course.forecast import report
from lib.study import study

LONG = "<b>" + "W" * 200
PHONE = {"width": 400, "height": 800}


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    months = pd.date_range("2020", periods=30, freq="MS")
    sales = pd.Series(1000 + np.random.default_rng(0).normal(0, 30, 30), months)
    shops = study({"Middle": 9 * sales, LONG: 20 * sales, "Small": sales}, 3)
    shops = replace(shops, failed={"Broken": "It has no values."})
    one = study(sales.rename(LONG), 12, levels=[50, 80, 95, 99])
    texts = {"one": report.render(one, LONG), "many": report.render(shops, LONG)}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(report, "MOST_SHOWN", 2)
        patch.setattr(report, "MOST_LISTED", 2)
        texts["crowd"] = report.render(shops, LONG)
    folder = tmp_path_factory.mktemp("reports")
    for name, text in texts.items():
        (folder / f"{name}.html").write_text(text, "utf-8")
    return {name: (folder / f"{name}.html").as_uri() for name in texts}


@pytest.mark.parametrize("name", ["one", "many"])
def test_a_report_fits_a_phone_and_passes_axe(new_tab, pages, name):
    with new_tab(viewport=PHONE) as page:
        page.goto(pages[name])
        assert page.locator("html").evaluate("e => e.scrollWidth == e.clientWidth")
        for label in page.locator(".chart").first.locator("text").all():
            box = label.bounding_box()
            assert box["height"] >= 12 and 0 <= box["x"] <= 400 - box["width"]
        page.evaluate(f"{AXE_SCRIPT};0")
        assert page.evaluate("axe.run().then(r => r.violations.map(v => v.id))") == []


def test_a_phone_shows_every_month_of_a_year_above_the_total(new_tab, pages):
    with new_tab(viewport=PHONE) as page:
        page.goto(pages["one"])
        table = page.get_by_role("group", name="The forecast")
        assert table.evaluate("e => e.scrollHeight == e.clientHeight")


def test_the_keyboard_sorts_by_value_with_blanks_last(new_tab, pages):
    with new_tab() as page:
        page.goto(pages["many"])
        for order in (["Small", "Middle", LONG], [LONG, "Middle", "Small"]):
            page.get_by_role("button", name="Forecast").press("Enter")
            assert page.locator(".overview a").all_text_contents() == [*order, "Broken"]


@pytest.mark.usefixtures("emulation")
def test_without_a_script_a_name_still_opens_its_series(new_tab, pages):
    with new_tab(java_script_enabled=False, viewport=PHONE) as page:
        page.goto(pages["crowd"])
        assert not page.locator("section:visible, button").count()
        assert page.locator(".overview a:visible").count() == 2
        page.get_by_label("List every series").check()
        page.get_by_role("link", name="Small").click()
        assert page.locator("section:visible h2").all_text_contents() == ["Small"]
