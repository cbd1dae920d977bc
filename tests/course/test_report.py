import re
from dataclasses import replace
from html import unescape
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from lib.course.forecast import attention, axes, charts, report
from lib.data import read_series
from lib.study import load_forecaster, study, update

HOSTILE = '"></a></title></script><img src=x onerror=alert(1)>{{ 7 * 7 }}'
MONTHS = pd.date_range("2020-01-31", periods=40, freq="ME")
VERSION_1 = Path(__file__).parents[1] / "study" / "version_1"


@pytest.fixture(scope="module")
def shops():
    steady = pd.Series(500 + np.resize([0.0, 4, -3, 2, -4, 1, 3], 40), MONTHS)
    typo = steady.mask(steady.index == "2023-01-31", 50_000)
    series = {"Steady": steady, HOSTILE: typo, "Shut": steady[:-6], "New": steady[-2:]}
    return replace(study(series, 3), failed={"Broken <i>": "It has <no> values."})


def points(chart, style):
    pairs = re.findall(r"(-?\d+),(\d+)", dict(chart.paths)[style])
    return np.array(pairs, float).T / 10  # in percent, like the ticks


def test_those_that_need_a_look_come_first_with_a_reason(shops):
    reasons = attention.reasons(shops)
    assert list(reasons)[0] == "Broken <i>" and list(reasons)[-1] == "Steady"
    assert reasons["Steady"] == [] and reasons["New"] == ["not tested"]
    assert reasons[HOSTILE][:2] == [
        "recent unusual value",
        "unusual values swell its miss",
    ]
    assert reasons["Shut"] == ["ended early (Oct 2022)"]


def test_a_bad_record_and_a_jump_on_last_year_are_reasons(shops):
    backtest = shops.backtest.copy()
    backtest[backtest.filter(like="forecast").columns] += 100
    history = shops.history.assign(y=shops.history["y"] / 2)
    worse = replace(shops, backtest=backtest, history=history)
    *record, change = attention.reasons(worse)["Steady"]
    assert record == [
        "a simple method did better",
        "forecasts ran too high",
        "ranges too narrow",
    ]
    assert re.fullmatch(r"(99|10\d)% above last year", change)


def test_the_page_and_the_summary_use_no_terms_of_the_trade(shops):
    shift = shops.repairs.assign(kind="shift", unique_id="Steady")
    run = replace(shops, repairs=pd.concat([shops.repairs, shift]))
    for text in str(run), re.sub(r"<[^>]*>|\w+\.csv", "", report.render(run, "a.csv")):
        assert "1 unusual value" in text and "1 sudden change" in text
        assert not re.search("(?i)outlier|level shift|the fit|backtest", text)


def test_names_stay_text_and_every_link_leads_to_its_series(shops):
    run = replace(shops, forecaster=replace(shops.forecaster, column=HOSTILE))
    page = report.render(run, HOSTILE)
    assert not re.search("<(img|i|no)[ >]", page) and page.count("</script>") == 1
    links = re.findall(r'<a href="#(series-\d+)">(.*?)</a>', page)
    assert {unescape(name) for _, name in links} == {*shops.kinds, *shops.failed}
    assert links == re.findall(r'<section id="(.*?)">\s*<h2>(.*?)</h2>', page)
    assert not re.search(r'(src|href)="(?!#|data:)', page)


def test_a_cap_on_charts_is_stated_and_leaves_each_series_its_sentence(
    shops, monkeypatch
):
    assert "only the first" not in report.render(shops, "a.csv")
    monkeypatch.setattr(report, "MOST_DRAWN", 2)
    page = report.render(shops, "a.csv")
    sections = page.split("<section")[1:]
    assert "only the first 2 have charts" in page
    assert ["<svg" in own for own in sections] == [False, True, False, False, False]
    assert all("Expect" in own for own in sections[1:])


def test_the_chart_reads_true_against_its_axes_and_a_typo_does_not_flatten_it(shops):
    steady, brief = shops.briefs[:2]
    brief = replace(brief, ahead=steady.ahead)
    chart = charts.forecast(brief)
    places, labels = zip(*chart.down[::-1], strict=True)
    read = np.interp(
        points(chart, "forecast")[1],
        places,
        [float(n.replace(",", "")) for n in labels],
    )
    assert read == pytest.approx(brief.ahead["forecast"], abs=0.05)
    across, down = points(chart, "aside dots")  # Jan 2023
    assert across == pytest.approx([{b: a for a, b in chart.across}["2023"]], abs=0.1)
    assert down == [0] and dict(chart.paths)["actual"].count("M") == 2


def test_a_typo_is_marked_among_the_past_forecasts_and_in_the_sum(shops):
    for chart in charts.past(shops.briefs[1]), charts.forecast(shops.summed[0]):
        assert points(chart, "aside dots")[1].tolist() == [0]
        assert float(chart.down[-1][1].replace(",", "")) < 25_000


def test_an_update_names_only_the_members_that_ran(shops):
    series = shops.history.dropna()
    result = update(shops.forecaster, series)
    lost = result.weights.sum().idxmax()
    result = replace(result, forecast=result.forecast.assign(**{lost: np.nan}))
    page = report.render(result, "a.csv")
    assert "Not used" in str(shops) and "Not used" not in page
    assert f"</b>: {lost} " not in page and not re.search(
        f"Made of:(.*,)? {re.escape(lost)} [0-9]", page
    )
    assert result.weights.sum(axis=1).tolist() == pytest.approx([1] * 4)


def test_past_forecasts_are_drawn_end_to_end(shops):
    chart = charts.past(shops.briefs[0])
    assert dict(chart.paths)["forecast"].count("M") > 1
    assert (np.diff(points(chart, "forecast")[0]) > 0).all()


def test_any_range_gets_a_few_distinct_ticks():
    rng = np.random.default_rng(0)
    for _ in range(300):
        low = rng.normal() * 10 ** rng.uniform(-4, 11)
        high = low + abs(low) * 10 ** rng.uniform(-4, 2)
        ticks, labels = zip(*axes.values(low, high), strict=True)
        assert ticks[0] <= low and high <= ticks[-1]
        assert 2 <= len(set(labels)) == len(labels) <= 7
        first = int(rng.uniform(-2e9, 2e9))
        last = first + int(10 ** rng.uniform(1, 9.5))
        dates = axes.dates(first, last, "s")
        assert 1 <= len(dates) <= 4 and all(first <= at <= last for at, _ in dates)


@pytest.mark.parametrize(
    ("values", "freq", "horizon"),
    [
        ([0.0] * 30, "D", 3),
        ([7.0] * 30, "W", 1),
        ([-3, 2, -1], "YE", 2),
        (np.arange(20) * 1e13, "QS", 9),
        (1e-7 * np.resize([1, 3, 2], 50), "15min", 1),
    ],
)
def test_an_odd_series_gets_a_whole_page(values, freq, horizon):
    dates = pd.date_range("2020", periods=len(values), freq=freq)
    page = report.render(study(pd.Series(values, dates), horizon), "a.csv")
    assert "Expect the series to" in page and 'class="forecast' in page
    assert not re.search(r"\b(nan|inf|None|unknown|no evidence)\b", page)


def test_a_format_1_forecaster_gets_a_report():
    series = read_series(VERSION_1 / "every_series.csv").series
    saved = load_forecaster(VERSION_1 / "every.zip")
    page = report.render(update(saved, series), "a.csv")
    assert f"<b>100%</b>: {saved.recommended}" in page and "holds no findings" in page
    assert page.count('class="chart"') == 2
