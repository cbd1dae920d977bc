"""Intervals against simulations whose spread is known."""

import numpy as np
import pandas as pd
import pytest

from lib.study import study


def dated(values, freq="D"):
    return pd.Series(values, pd.date_range("2012", periods=len(values), freq=freq))


def width(table):
    return (table["forecast-hi-80"] - table["forecast-lo-80"]).to_numpy()


def test_steps_and_totals_hold_over_a_panel_that_moves_together():
    random = np.random.default_rng(0)
    values = (
        500 + random.normal(0, 6, (60, 66)) + random.normal(0, 3, (60, 66)).cumsum(1)
    )
    result = study(
        {n: dated(y[:60], "QS") for n, y in enumerate(values)}, 6, levels=[80, 50]
    )
    outcomes = values[:, 60:]
    for level in 50, 80:
        ends = [f"forecast-{end}-{level}" for end in ("lo", "hi")]
        for table, actual in (
            (result.forecast, outcomes.ravel()),
            (result.totals[:60], outcomes.sum(1)),
        ):
            low, high = table[ends].to_numpy().T
            assert 100 * np.mean((low <= actual) & (actual <= high)) == pytest.approx(
                level, abs=13
            )


@pytest.mark.parametrize(("shared", "least", "most"), [(0, 0.3, 0.55), (1, 0.85, 1.01)])
def test_the_sum_of_series_is_surer_only_if_their_errors_cancel(shared, least, most):
    noise = np.random.default_rng(0).normal(0, 5, (9, 160))
    values = 100 + (noise[0] + noise / 10 if shared else noise)
    result = study({n: dated(y, "W") for n, y in enumerate(values)}, 4)
    own, whole, by_date = result.totals[:9], result.totals[9:10], result.totals[10:]
    assert whole["forecast"].item() == pytest.approx(result.forecast["forecast"].sum())
    assert by_date["forecast"].sum() == pytest.approx(whole["forecast"].item())
    assert least < width(whole).item() / width(own).sum() < most


def test_the_total_of_pure_noise_grows_more_slowly_than_its_steps():
    result = study(dated(100 + np.random.default_rng(0).normal(0, 5, 600)), 16)
    assert width(result.forecast).mean() == pytest.approx(2.56 * 5, rel=0.2)
    assert 0.8 < width(result.totals).item() / (2.56 * 5 * 4) < 1.8


def test_intervals_widen_after_a_storm_and_narrow_after_a_calm():
    moves = np.random.default_rng(0).normal(size=600) * np.repeat([0.005, 0.02], 300)
    stormy, calm = (
        dated(100 * np.exp(m.cumsum())).rename("Close") for m in (moves, moves[::-1])
    )
    shares = [width(study(y, 1).forecast).item() / y.iloc[-1] for y in (stormy, calm)]
    assert shares[0] == pytest.approx(2.56 * 0.02, rel=0.3)
    assert shares[1] < shares[0] / 2


def test_intervals_follow_the_season():
    week = np.resize([100, 100, 100, 100, 100, 400, 400], 490)
    noise = np.random.default_rng(0).lognormal(0, 0.1, 490)
    widths = width(study(dated(week * noise), 7).forecast)
    assert widths[5:].mean() / widths[:5].mean() == pytest.approx(4, rel=0.25)


@pytest.mark.parametrize("rows", [3, 5, 9])
def test_a_short_history_has_width_unless_it_never_moved(rows):
    assert (width(study(dated(50.0 + np.arange(rows) % 3, "MS"), 5).forecast) > 0).all()
    assert not width(study(dated(np.full(40, 7.0), "MS"), 5).forecast).any()


def test_a_series_that_has_stopped_may_return_but_less_so_as_time_passes():
    sales = np.random.default_rng(0).normal(40, 2, 90)
    lately, long_ago = (
        study(dated(np.r_[sales, np.zeros(weeks)], "W"), 4).forecast
        for weeks in (5, 20)
    )
    assert not lately["forecast"].any() and not long_ago["forecast"].any()
    assert (width(lately) > width(long_ago)).all() and (width(long_ago) > 0).all()


def test_only_a_percentage_is_held_under_100_whoever_saved_it():
    y = dated(np.minimum(np.random.default_rng(0).normal(99, 1, 36), 100), "MS")
    other = study(y, 3)
    assert other.forecast["forecast-hi-95"].min() > 100
    y.attrs["percent"] = True  # as a file's % signs would say
    assert other.forecaster.forecast(y)["forecast-hi-95"].max() == 100


def test_a_young_series_total_allows_for_its_unknown_season_and_trend():
    held = []
    for seed in range(45):
        random, rows = np.random.default_rng(seed), 15 + seed % 10
        shape = np.resize(random.lognormal(0, 0.2, 12), rows + 12)
        growth = (1 + random.normal(0, 0.006)) ** np.arange(rows + 12)
        y = 900 * shape * growth * random.lognormal(0, 0.06, rows + 12)
        total = study(dated(y[:rows], "MS"), 12).totals.iloc[0]
        held.append(
            total["forecast-lo-80"] <= y[rows:].sum() <= total["forecast-hi-80"]
        )
    assert 0.68 < np.mean(held) < 0.97
