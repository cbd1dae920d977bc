import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from lib.data.calendars.exchanges import sessions
from lib.study import study, update
from lib.study.summary import accuracy, phrases
from lib.study.summary.series import measure

MONTHS = pd.date_range("2019", periods=60, freq="MS")


def sales():
    noise = np.random.default_rng(0).normal(0, 30, 60)
    return pd.Series(1000 + 50 * MONTHS.month + noise, MONTHS, name="Sales")


@pytest.fixture(scope="module")
def shop():
    return study(sales(), 3)


def numbers(sentence):
    """Its figures, apart from percentages and dates."""
    plain = re.sub(r"[\d.]+%|(\d+ )?[A-Z][a-z]{2} \d{4}|the \d+ \w+", "", sentence)
    return [float(n.replace(",", "")) for n in re.findall(r"-?\d[\d,]*\.?\d*", plain)]


def renamed(run, column):
    return replace(run, forecaster=replace(run.forecaster, column=column))


def test_sales_open_with_their_total_its_own_range_and_last_year(shop):
    first, total = shop.summary[0], shop.totals.iloc[0]
    assert "to total about" in first and "from Jan 2024 to Mar 2024" in first
    expected = [*total[["forecast", "forecast-lo-80", "forecast-hi-80"]]]
    before = sales()["2023-01":"2023-03"].sum()
    assert numbers(first) == pytest.approx([*expected, before], abs=5)


def test_a_stock_gets_its_last_value_and_an_unknown_its_average_then_total(shop):
    last, rows = shop.forecast.iloc[-1], shop.forecast["forecast"]
    stock = replace(shop, quantities={"Sales": "level"}).summary[0]
    assert "in Mar 2024" in stock and "total" not in stock
    expected = [*last.iloc[1:4], sales()["2023-03-01"]]
    assert numbers(stock) == pytest.approx(expected, abs=5)
    average, _, _, total, _ = numbers(study(sales().rename("Widgets"), 3).summary[0])
    assert [average, total] == pytest.approx([rows.mean(), rows.sum()], abs=5)


@pytest.mark.parametrize(
    ("kind", "treated", "negative", "expected"),
    [
        ("price", "ordinary", False, "last"),
        ("level", "intermittent", False, "last"),
        ("running-total", "ordinary", False, "last"),
        ("average", "ordinary", False, "average"),
        ("flow", "ordinary", True, "total"),
        ("flow", "percent", False, "average"),
        (None, "ordinary", True, "average"),
        (None, "price", False, "last"),
        (None, "intermittent", False, "total"),
        (None, "ordinary", False, "either"),
    ],
)
def test_what_adds_up(kind, treated, negative, expected):
    assert measure(kind, treated, negative) == expected


def test_last_year_needs_the_whole_period(shop):
    gap = shop.history.assign(y=shop.history["y"].mask(MONTHS == "2023-02-01"))
    for history in gap, shop.history[-11:]:
        assert "last year" not in replace(shop, history=history).summary[0]


def test_days_are_compared_with_the_same_weekdays():
    days = pd.date_range("2022-01-03", periods=53 * 7 + 5)  # ends on a Friday
    calls = pd.Series(np.where(days.dayofweek < 5, 100.0, 20), days, name="Calls")
    first = study(calls, 2).summary[0]
    assert "from 14 Jan 2023 to 15 Jan 2023" in first and numbers(first)[-1] == 40


def test_a_typo_is_named_and_is_not_last_years_sales():
    typo = sales()
    typo["2023-02-01"] *= 20
    first, aside, *_ = summary = study(typo, 3).summary
    assert numbers(first)[-1] == pytest.approx(3300, rel=0.05) and "set aside" in first
    assert "1 unusual value, in Feb 2023" in aside
    assert " ".join(summary).count("as_is=True") == 1


def test_many_outliers_are_counted_and_the_latest_named(shop):
    repairs = pd.DataFrame({"unique_id": "Sales", "ds": MONTHS[:9], "kind": "outlier"})
    line = replace(shop, repairs=repairs.assign(was=9.0, now=1.0)).summary[1]
    assert re.findall(r"(\w+) 2019", line) == ["Sep", "Aug", "Jul"]
    assert "9 unusual values" in line and line.endswith("and 6 more.")


@pytest.mark.parametrize("rows", [3, 14])
def test_a_short_history_is_not_tested(rows):
    text = str(study(sales()[:rows], 3))
    assert "not tested" in text and "no evidence" not in text.lower()


@pytest.mark.parametrize(
    ("ours", "theirs", "said"),
    [(20, 10, "100% larger than.*a loss"), (10, 20, "50% smaller than.*a gain")],
)
def test_a_loss_is_as_plain_as_a_win(shop, ours, theirs, said):
    days, wobble = pd.date_range("2020", periods=101), np.resize([0.9, 1, 1.1, 1], 100)
    table = pd.DataFrame({"unique_id": "Sales", "ds": days[1:], "cutoff": days[:-1]})
    table[["y", "Persistence", "forecast-lo-80", "forecast-hi-80"]] = 100, 0, 0, 99
    table["Drift"] = 100 - theirs * wobble
    table["forecast"] = table["LSTM"] = 100 + ours * wobble
    worth = pd.Series({"Promo": 40.0, "Rain": -5, "Fair": np.nan})
    lines = replace(shop, backtest=table, worth=worth).judged()
    assert f"missed by {ours} " in lines[0] and f"{theirs} for Drift" in lines[0]
    assert re.search(said, lines[1]) and re.search(f"network.*{said}", "\n".join(lines))
    text = " ".join(lines)
    assert f"too high, by {ours} " in text and "80% range 0% of the time, so" in text
    assert re.search("Promo.*40% larger.*Rain.*hurt.*Fair.*not tested.*weather", text)


@pytest.mark.parametrize(
    ("origins", "said"),
    [(1, "smaller misses in 11 of 12 series; one period"), (5, "too steady")],
)
def test_a_gain_in_one_period_is_not_called_steady(shop, origins, said):
    name, origin = np.indices((12, origins)).reshape(2, -1)
    table = pd.DataFrame(
        {"unique_id": name, "ds": origin + 1, "cutoff": origin, "y": 0}
    )
    table["Drift"] = 10
    table["forecast"] = np.where(name == 0, 11, 5 + (name + origin) % 3)
    lead = replace(shop, backtest=table).lead
    assert said in accuracy._judged(lead, lead.skill)


def test_an_update_scores_the_ranges_that_the_earlier_forecast_had():
    first = study(sales()[:-3], 3)
    result = update(first.forecaster, sales(), levels=[60])
    assert "60% likely" in result.summary[0] and "the 80% range" in str(result)
    assert result.accuracy["coverage %"].isna().all()
    assert result.forecaster.findings == tuple(first.findings)


def test_a_new_shop_is_not_growth_and_prices_are_not_added_up():
    both = study({"Old": sales(), "New": sales()[-5:]}, 3)
    assert "for the 1 with the history to compare" in both.summary[0]
    assert "across all 2 series" in renamed(both, "Sales").summary[0]
    prices = replace(both, quantities=dict.fromkeys(both.kinds, "price"))
    assert prices.summary[0].startswith("Each of 2 series has its own")


def test_rounding_keeps_a_range_apart_and_stays_well_inside_it():
    rng = np.random.default_rng(0)
    for value, share in 10 ** rng.uniform([-3, -4], [5.5, 0.3], (500, 2)):
        width = value * share
        places = phrases.precision(value, width)
        low, middle, high = (
            float(phrases.number(value + side * width / 2, places).replace(",", ""))
            for side in (-1, 0, 1)
        )
        assert low < high and abs(middle - value) <= width / 4
        assert 10.0**-places >= width / 100


def random_backtest(rng, names):
    """Some simple methods start late, or never, as they do for a young series."""
    tables = []
    for name in names:
        rows, level = rng.integers(1, 30), 10 ** rng.uniform(1, 4)
        y = level * rng.uniform(0.5, 1.5, rows)
        table = pd.DataFrame({"unique_id": name, "ds": MONTHS[1 : rows + 1]})
        table = table.assign(cutoff=MONTHS[:rows], y=y)
        for model in "forecast", "Persistence", "Drift", "Seasonal naive (12)":
            table[model] = y + level * rng.normal(0, rng.uniform(0.05, 0.3), rows)
        for model in "Drift", "Seasonal naive (12)":
            table.loc[table.index < rng.choice([0, 0, 1, rows]), model] = np.nan
        tables.append(table.assign(**{"forecast-lo-80": 0, "forecast-hi-80": level}))
    return pd.concat(tables, ignore_index=True)


@pytest.mark.parametrize("count", [1, 2, 7])
def test_the_two_misses_and_their_comparison_share_a_rival_and_rows(count):
    panel = {
        f"s{n}": (n + 1) * sales()[:30] + n % 3 * MONTHS.day_of_week[:30]
        for n in range(count)
    }
    first = study(panel, 1, members={"LSTM": None, "Trees": None, "Ridge": None})
    later, rng = update(first.forecaster, panel), np.random.default_rng(count)
    for _ in range(30):
        table = random_backtest(rng, panel)
        misses, compared, *_ = replace(first, backtest=table).judged()
        pattern = r"missed by ([\d,.]+).*?against ([\d,.]+)%? for (.*?), the best"
        *quoted, rival = re.search(pattern, misses).groups()
        own, other = (float(text.replace(",", "")) for text in quoted)

        rows = table.groupby("unique_id").filter(lambda t, r=rival: t[r].notna().all())
        errors = rows[["forecast", rival]].sub(rows["y"], axis=0).abs()
        means = errors.assign(y=rows["y"]).groupby(rows["unique_id"]).mean()
        if count > 1:
            means = 100 * means.div(means["y"], axis=0)
        assert [own, other] == pytest.approx([*means.median()[:2]], rel=0.006)

        said = {"about the same": 1, "over three times": max(own / other, 3)}
        if match := re.search(r"(\d+)% (smaller|larger)", compared):
            said = {
                match[0]: 1 + int(match[1]) / (100 if match[2] == "larger" else -100)
            }
        [ratio] = [ratio for words, ratio in said.items() if words in compared]
        assert own / other == pytest.approx(ratio, abs=0.01 + 0.01 * ratio)
        assert not re.search(
            "smaller than.*, a (clear )?loss|larger than.*, a (clear )?gain", compared
        )
        assert misses.removeprefix("Trial forecasts") in " ".join(
            replace(later, backtest=table).findings
        )


def test_a_low_last_value_is_set_aside_and_still_scored():
    low = sales()
    low.iloc[-1] *= 0.3
    text = str(study(low, 3))
    assert (
        "latest value was set aside" in text
        and "incomplete" in text
        and "fall is real" in text
    )
    result = update(study(low[:-3], 3).forecaster, low)
    assert result.backtest["y"].tolist() == low[-3:].tolist()
    rest = (result.backtest["forecast"] - result.backtest["y"])[:-1].abs().mean()
    line = next(s for s in result.findings if "the value in Dec 2023, which was" in s)
    assert numbers(line)[0] == pytest.approx(rest, rel=0.01)


def test_no_change_is_said_and_only_a_price_is_called_one(walk):
    days = sessions("XNYS", pd.Timestamp("2025-09-02"), pd.Timestamp("2025-11-21"))
    prices = walk(len(days)).set_axis(days).rename("Close")
    text = str(study(prices, 5))
    assert "“no change”: it repeats the latest price" in text and "exchange=" in text
    assert "exchange=" not in str(study(prices, 5, exchange="XNYS"))
    depth = walk(90).set_axis(pd.date_range("2025", periods=90)).rename("Depth")
    result = study(depth, 5)
    assert result.kinds == {"Depth": "price"} and "“no change”" in str(result)
    assert "price" not in str(result) and "market" not in str(result)


def test_the_findings_say_what_the_trials_could_not_try():
    months = pd.date_range("2021", periods=120, freq="MS")
    y = pd.Series(np.random.default_rng(0).normal(500, 20, 120), months)
    young, old = study(y[:14], 12), study(y, 12)
    reach = young.backtest.groupby("cutoff").size().max()
    assert f"only {reach} of the 12 months" in str(young)
    assert "ETS" not in young.backtest and "trials lacked ETS" in str(young)
    assert "trials l" not in str(old)
