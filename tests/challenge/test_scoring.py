import itertools
import threading

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mean_pinball_loss

from lib.baselines import Persistence, Ridge
from lib.calibration import Conformal
from lib.challenge import candidates, load, losses, score
from lib.challenge.problem import NAMES, SETTINGS
from lib.challenge.walking import ENTRY, walk
from lib.errors import InputError
from lib.evaluation import backtest
from lib.evaluation.table import model_names

PANELS = [None, ["b", "007", "NA"]]


class Answers:
    def __init__(self, answer):
        self.answer = answer

    def fit(self, history):
        pass

    def predict(self, past, future):
        return self.answer(past, future)


def truth(past, future):
    return 100 + 30 * future["promotion"]


@pytest.mark.parametrize("names", PANELS)
@pytest.mark.parametrize("period", ["practice", "final"])
def test_an_entry_is_handed_the_past_and_the_plan_and_no_more(
    problem_of, names, period
):
    problem, calls = problem_of(names=names), []

    class Spy:
        def fit(self, history):
            calls.append((history.copy(), None))
            history["y"] = 0  # which must spoil nothing

        def predict(self, past, future):
            calls.append((past.copy(), future.copy()))
            past["y"] = future["promotion"] = -1
            return np.zeros(len(future))

    table, _ = walk(problem, Spy(), period)
    rows = pd.read_csv(problem.folder / "data.csv", index_col="ds", parse_dates=True)
    start = pd.Timestamp("2024-02-29" if period == "practice" else "2024-04-30")
    origins = pd.date_range(start, periods=30, freq="2D")
    for (past, future), origin in zip(calls, [start, *origins], strict=True):
        assert past["y"].tolist() == rows["y"][rows.index <= origin].tolist()
        if future is not None:
            days = (rows.index - origin).days
            assert "y" not in future
            assert future["promotion"].equals(rows["promotion"][days.isin([1, 2])])
    assert table["y"].min() > 0
    if period == "practice":
        assert problem.history.equals(calls[0][0])


@pytest.mark.parametrize("names", PANELS)
def test_no_outcome_changes_an_earlier_forecast_even_through_a_gap(problem_of, names):
    def gap(rows, later=1):
        y = rows["y"].mask(rows["ds"].between("2024-03-29", "2024-03-30"))
        return rows.assign(y=y.mask(rows["ds"] > "2024-03-30", later * y))

    greedy = Answers(lambda past, future: np.full(len(future), past["y"].mean()))
    before, after = (
        walk(problem_of(names=names, edit=edit), greedy, "practice")[0]
        for edit in (gap, lambda rows: gap(rows, 9))
    )
    early = before["cutoff"] <= "2024-03-30"
    assert before[ENTRY][early].equals(after[ENTRY][early])
    assert (before[ENTRY][~early] != after[ENTRY][~early]).all()
    assert not before["ds"].between("2024-03-29", "2024-03-30").any()


@pytest.mark.parametrize("names", PANELS)
def test_a_forecaster_of_lib_scores_as_in_a_backtest(problem_of, names):
    problem = problem_of(names=names)
    model = Conformal(Ridge(window=7, known=["promotion"]), levels=(50, 80))
    table, _ = walk(problem, model, "final")
    plain = backtest(problem._frames, {ENTRY: model}, problem.origins("final"), 2)
    pd.testing.assert_frame_equal(table, plain[table.columns].round(2))


def test_a_forecaster_of_lib_is_given_the_calendar_that_it_asks_for(problem_of):
    def weekends(rows):
        return rows.assign(y=100 + 50.0 * (rows["ds"].dt.day_of_week >= 5))

    problem = problem_of(edit=weekends)
    blind, told = (Ridge(window=2, known=known) for known in ([], ["weekend"]))
    assert score(problem, told).ladder["MAE"][ENTRY] < 1
    assert score(problem, blind).ladder["MAE"][ENTRY] > 5


def test_the_scores_agree_with_scikit_learn(problem_of):
    def quantiles(past, future):
        return truth(past, future).to_numpy()[:, None] + [2.56, 0, -2.56]  # crossed

    result = score(problem_of(), Answers(quantiles))
    y, median = result.table["y"], result.table[ENTRY]
    each = [
        mean_pinball_loss(y, median + shift, alpha=alpha)
        for alpha, shift in {0.1: -2.56, 0.5: 0, 0.9: 2.56}.items()
    ]
    assert result.ladder["MAE"][ENTRY] == pytest.approx((y - median).abs().mean())
    assert result.quantile_ladder.iloc[0, 0] == pytest.approx(np.mean(each))
    assert result.coverage == pytest.approx(100 * ((y - median).abs() <= 2.56).mean())
    assert 65 < result.coverage < 95


def test_a_large_series_counts_no_more_than_a_small_one(problem_of):
    def larger(rows):
        return rows.assign(y=rows["y"].mask(rows["unique_id"] == "b", 1000 * rows["y"]))

    plain, scaled = (
        score(problem_of(names=PANELS[1], edit=edit), Persistence()).ladder["MASE"]
        for edit in (lambda rows: rows, larger)
    )
    assert plain[ENTRY] == pytest.approx(scaled[ENTRY]) == pytest.approx(1, abs=0.3)


@pytest.mark.parametrize(
    ("entry", "place", "words"),
    [
        (Answers(truth), 1, "is better than Naive"),
        (Persistence(), 1, "draws with Naive"),
        (Answers(lambda past, future: [0, 0]), 2, "is worse than Naive"),
    ],
)
def test_the_result_says_whether_a_lead_is_real(problem_of, entry, place, words):
    result = score(problem_of(), entry)
    assert result.place == place
    assert words in repr(result).replace("\n", " ")
    result.plot()
    ax = plt.gcf().axes[0]
    [[(left, _), (right, _)]] = [s for s in ax.collections[0].get_segments() if len(s)]
    reaches = left <= result.ladder["MAE"][ENTRY] <= right
    assert reaches == ("draws" in words)
    result.plot_errors()
    plt.close("all")


def test_only_final_scores_are_counted_and_each_problem_has_its_own_count(problem_of):
    problem, other = problem_of(), problem_of(names=PANELS[1])
    assert score(problem, Persistence()).looks == 0
    with pytest.raises(InputError):
        score(problem, Answers(lambda *_: None), final=True)
    assert score(problem, Persistence(), final=True).looks == 1
    again = score(problem_of(), Answers(truth), final=True)  # a copy in another folder
    text = " ".join(repr(again).split())
    assert "at look 2 of" in text and "Only the first of your 2 looks" in text
    assert score(other, Persistence(), final=True).looks == 1


def test_a_fit_leaves_no_trace_in_the_entry(problem_of):
    class Remembers(Answers):
        def fit(self, history):
            assert not hasattr(self, "seen")
            self.seen = history

    entry, problem = Remembers(truth), problem_of()
    score(problem, entry, final=True)
    assert score(problem, entry).place == 1


def test_an_entry_is_stopped_when_its_budget_is_spent(problem_of, monkeypatch):
    problem, ticks = problem_of(seconds=20), itertools.count()
    monkeypatch.setattr("time.process_time", lambda: next(ticks))
    walk(problem, Persistence(), "practice")  # many cores are no fault
    monkeypatch.setattr("time.monotonic", lambda: next(ticks))
    with pytest.raises(InputError, match="budget of 20 s"):
        walk(problem, Persistence(), "practice")


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (Persistence, r"write Persistence\(\)"),
        (truth, "needs the methods"),
        (Answers(threading.Lock()), "build its model in fit"),
        (Answers(lambda *_: None), "must return numbers"),
        (Answers(lambda *_: ["a", "b"]), "must return numbers"),
        (Answers(lambda *_: 5), r"shape \(\), and must return \(2,\), or \(2, 3\)"),
        (Answers(lambda *_: np.zeros((3, 2))), r"shape \(3, 2\)"),
        (Answers(lambda *_: [1, np.nan]), "from 2024-02-29 holds NaN"),
        (Answers(lambda p, f: np.ones((2, 1 + len(p) % 4))), "at some origins"),
        (Conformal(Persistence(), levels=[90]), "scored at 80%"),
    ],
)
def test_a_faulty_entry_is_told_why(problem_of, entry, message):
    with pytest.raises(InputError, match=message):
        score(problem_of(), entry)


@pytest.mark.parametrize("labels", [["ds"], ["unique_id"], ["unique_id", "ds"]])
def test_labelled_forecasts_in_another_order_are_refused(problem_of, labels):
    def labelled(past, future):
        return future.reset_index().set_index(labels)["promotion"]

    problem = problem_of(names=PANELS[1])
    walk(problem, Answers(labelled), "practice")
    with pytest.raises(InputError, match="in another order"):
        walk(problem, Answers(lambda *a: labelled(*a).sort_index()), "practice")


def test_forecasts_may_keep_the_dates_that_they_were_copied_from(problem_of):
    problem = problem_of()
    table, _ = walk(problem, Answers(lambda past, _: past["y"].tail(2)), "practice")
    assert table[ENTRY][:2].tolist() == problem.history["y"].tail(2).tolist()


def test_a_missing_or_damaged_problem_is_named(problem_of):
    with pytest.raises(InputError, match="one of soil, traffic"):
        load("sol")
    folder = problem_of().folder
    rows = pd.read_csv(folder / "data.csv")
    rows.assign(y=rows["y"] + 1).to_csv(folder / "data.csv", index=False)
    with pytest.raises(InputError, match="ladder .* is not for that data.csv"):
        score(load(folder), Persistence())
    (folder / SETTINGS).write_text("horizon = ")
    with pytest.raises(InputError, match="changed or damaged"):
        load(folder)


@pytest.mark.parametrize("name", NAMES)
def test_a_stored_ladder_has_six_rungs_and_its_naive_one_can_be_made_again(name):
    problem = load(name)
    for period in "practice", "final":
        ladder = problem.ladder(period)
        assert len(model_names(ladder)) == 6 and ladder.shape[1] == 4 + 6 * 3
        assert ladder.notna().all(axis=None)
    tables = [
        walk(problem, m, "practice")[0] for m in candidates.naive(problem).values()
    ]
    best = min(
        tables, key=lambda own: losses.means(losses.absolute(problem, own)).min()
    )
    stored = problem.ladder("practice")
    assert best["y"].equals(stored["y"]) and best[ENTRY].equals(stored["Naive"])
    assert stored["ds"].max() < problem.start("final") <= ladder["ds"].min()
