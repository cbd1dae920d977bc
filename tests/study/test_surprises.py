import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from lib.course.forecast import attention, report
from lib.study import study, update
from lib.study.summary import surprises

MONTHS = pd.date_range("2018", periods=60, freq="MS")
QUICK = dict.fromkeys(["LSTM", "GRU", "Trees", "Ridge"])
NAMES = ["North", "South", "East", "West", "<b>Quay"]


@pytest.fixture(scope="module")
def chain():
    noise = np.random.default_rng(0).normal(0, 15, (60, 5))
    return pd.DataFrame(noise, MONTHS, NAMES).add(500 + 20 * MONTHS.month, axis=0)


@pytest.fixture(scope="module")
def first(chain):
    return study(dict(chain[:48].items()), 12, members=QUICK)


def updated(first, chain, months, factors):
    """``factors`` multiply the latest values of the shops that they name."""
    newer = chain[: 48 + months].copy()
    for name, own in factors.items():
        newer.loc[newer.index[-len(own) :], name] *= own
    return update(first.forecaster, dict(newer.items())), newer


@pytest.mark.parametrize(("factor", "side"), [(0.7, "below"), (1.3, "above")])
def test_a_shop_that_left_its_ranges_comes_first(first, chain, factor, side):
    result, newer = updated(first, chain, 3, {"<b>Quay": [factor] * 3})
    actual = newer["<b>Quay"][48:].sum()
    then = first.forecast.query("unique_id == '<b>Quay'")["forecast"][:3].sum()
    assert result.summary[1] == (
        f"<b>Quay came in {abs(actual / then - 1):.0%} {side} the earlier forecast "
        f"from Jan 2022 to Mar 2022 ({round(actual, -1):,.0f} in total, against "
        f"{round(then, -1):,.0f}), and was {side} the 80% range in 3 of 3 months."
    )
    assert list(surprises.found(result)) == ["<b>Quay"]
    name, why = next(iter(attention.reasons(result).items()))
    assert name == "<b>Quay" and why[0] == f"far {side} the earlier forecast"
    page = report.render(result, "a.csv")
    assert page.index("&lt;b&gt;Quay came in") < page.index("<svg")
    assert "<b>Quay" not in page


@pytest.mark.parametrize("months", [0, 1, 3, 12])
def test_an_ordinary_update_names_none(first, chain, months):
    assert not surprises.found(updated(first, chain, months, {})[0])


def test_a_late_fall_is_named_and_a_lone_typo_is_not(first, chain):
    changes = {"East": [0.7] * 3, "West": [10, 1, 1]}
    found = surprises.found(updated(first, chain, 12, changes)[0])
    assert list(found) == ["East"] and found["East"].side == "below"


def test_a_study_names_none_however_its_backtest_went(first):
    backtest = first.backtest.assign(y=first.backtest["y"] / 2)
    assert not surprises.found(replace(first, backtest=backtest))


def test_a_fall_everywhere_names_the_worst_and_lists_the_rest(first, chain):
    falls = {name: [0.7] for name in NAMES} | {"West": [0.2]}
    lines = updated(first, chain, 1, falls)[0].summary[1:6]
    assert re.match(
        r"West came in \d+% below the earlier forecast in Jan 2022", lines[0]
    )
    assert lines[3].startswith("Also far below") and lines[4] == surprises.ADVICE
    assert all(name in " ".join(lines) for name in NAMES)


@pytest.mark.parametrize(("series", "steps"), [(1, 3), (30, 1), (30, 3), (30, 12)])
def test_right_intervals_seldom_raise_an_alarm(first, series, steps):
    rng, zeros = np.random.default_rng(0), np.zeros(steps)
    past = {"forecast": zeros}
    for level in 80, 95:
        low, high = stats.norm.interval(level / 100)
        past |= {
            f"forecast-lo-{level}": zeros + low,
            f"forecast-hi-{level}": zeros + high,
        }

    def alarms(offset):
        shared, own = (rng.normal(size=(200, series, n)) for n in (1, steps))
        errors = offset + 0.3**0.5 * shared + 0.7**0.5 * own
        briefs = (
            [replace(first.briefs[0], past=past | {"y": y}) for y in run]
            for run in errors
        )
        return np.mean(
            [any(surprises.judged(b, 0.3, series) for b in run) for run in briefs]
        )

    assert alarms(0) <= 0.04 and alarms(6) > 0.95
