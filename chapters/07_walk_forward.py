# ---
# jupyter:
#   description: Backtest an LSTM over decades with walk-forward validation, tune it
#     without spoiling the test, and put a confidence interval on its skill.
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
#   keywords: time-series cross-validation, CV, k-fold, TimeSeriesSplit, rolling origin,
#     expanding window, backtesting, out-of-sample, hyperparameter tuning, grid search,
#     statistical significance, hypothesis test, Diebold-Mariano, DM test, multiple
#     testing, trading strategy, transaction costs
# ---

# %% [markdown]
# # 7. Walk-forward validation: is it skill or luck?
#
# So far we have split each series once, trained one network and judged small
# differences by eye. When a network is ahead by half a percent, how do we know that it
# is not luck?
#
# By the end you will be able to replay decades of forecasts, tune a network without
# spoiling its test, put a confidence interval on its skill, and say how large a gain
# your test could have missed.
#
# *About 35 minutes to read, and about a minute to run.*

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
from lib.course.results import Results

r = Results()

# %%
from functools import partial

import keras
import numpy as np
import pandas as pd

from lib import plots
from lib.baselines import Drift, Persistence, Ridge
from lib.data import load, planted_signal
from lib.evaluation import (
    at_step,
    backtest,
    corrected,
    diebold_mariano,
    folds,
    score,
    tabulate,
    verdict,
)
from lib.evaluation.significance import mean_test
from lib.networks import Network

# %% [markdown] tags=["slide"]
# ## Write down the plan first
#
# We return to the S&P 500 of [chapter 4](04_direct_horizon.py), and forecast each of
# the next few closes. Before we look at any result, we give every year a job.
#
# | Years | Job |
# |---|---|
# | 1980–1989 | The first history to learn from |
# | 1990–1999 | Validation: every choice is made here |
# | 2000–2025 | Test: used once the choices are fixed |
#
# We also fix the question: *over the test years and all the steps, is the network's MAE
# lower than that of the better of persistence and drift?*
#
# Part I has already used many of the test years, so they are [not a fresh
# test](../docs/test-periods.md). The window and the size of the network are chosen on
# the 1990s alone.
#
# The last `HORIZON` days of each period are not origins: their targets lie beyond it.

# %%
HORIZON = 5  # trading days; try 2 to 10
close = load("sp500")["Close"].loc["1980":]
validation = close.loc["1990":"1999"].index[:-HORIZON]
test = close.loc["2000":].index[:-HORIZON]
print(f"{len(validation):,} validation origins and {len(test):,} test origins")

# %% [markdown]
# ## Folds
#
# A **walk-forward backtest** does what a forecaster would have done: fit on the past,
# forecast for a while, then fit again with the days that have arrived since. Each fit,
# with the origins that it serves, is a **fold**. The method also goes by the name of
# [time-series cross-validation](https://otexts.com/fpp3/tscv.html).
#
# An **expanding** history keeps every past day. A **rolling** history keeps only a
# fixed number of the latest. Here are both, with a new fit every `REFIT` origins.

# %% alt="Two panels of folds. In both, the origins of successive folds cover 2000 to 2025 without overlap. The expanding histories all start in 1980 and grow longer. The rolling histories are five years long and move forward."
YEAR = 252  # trading days
REFIT = 1310  # trading days; try 500 to 2000
plans = {
    "Expanding": folds(close.index, test, REFIT),
    "Rolling": folds(close.index, test, REFIT, history=5 * YEAR),
}
plots.diagrams.folds(
    plans, "Every fold learns only from the days up to its first origin"
)

# %% [markdown]
# The origins of one fold become history for the next. Within a fold the weights stay
# fixed, but each forecast still reads the days up to its own origin.
#
# The loop is short. Every forecaster in `lib` has a `fit`, for a history and a horizon,
# and a `predict`, for the series and some origins. `backtest` runs this loop for
# several models, and returns a row for each origin (`cutoff`) and target date (`ds`).

# %% tags=["slide-code"]
by_hand = []
for fold in folds(close.index, validation, REFIT):
    fitted = Drift().fit(close[fold.history], HORIZON)
    by_hand.append(fitted.predict(close, fold.origins))

baselines = {"Persistence": Persistence(), "Drift": Drift()}
in_points = backtest(close, baselines, validation, HORIZON, refit_every=REFIT)
assert np.allclose(in_points["Drift"], np.concatenate(by_hand).ravel())
in_points.set_index(["cutoff", "ds"]).loc[:, "y":].head(HORIZON + 1).round(1)

# %% [markdown]
# The index has grown many times over since then, so errors in points would let the last
# few years decide everything. We turn `y` and the forecasts into percentage changes
# from the origin's price. Persistence then forecasts 0, and an MAE is in percent.


# %%
def replay(prices, models, origins):
    table = backtest(prices, models, origins, HORIZON, refit_every=REFIT)
    values, at_origin = table.loc[:, "y":], prices[table["cutoff"]].to_numpy()
    table[values.columns] = 100 * (values.div(at_origin, axis=0) - 1)
    return table


# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.ran_on(close)
r.spelled(horizon=HORIZON, refit_years=round(REFIT / YEAR))
r.spelled(folds=len(plans["Expanding"]), networks=5 * len(plans["Expanding"]))

# %% [markdown]
# A rolling history forgets a world that has changed, but has less to learn from. We
# take an expanding one, since a network needs many samples, and refit every
# {eval}`r.refit_years` years. Whatever you choose, every model must get the same
# schedule.
#
# ## A network that can be refitted
#
# Each fold needs new windows, a new scaler and a new model. `Network` makes them inside
# its `fit`, from the fold's history alone. It holds out the last tenth for early
# stopping, after a gap for the horizon, and standardises with the rest. Then it trains
# briefly on all the samples, so that the newest are not wasted.
#
# That shuts out three leaks of [chapter 6](06_leaks.py): the shuffled split, the scaler
# that saw the future and the missing gap. It cannot save you from an input column that
# looks ahead, or from choosing on the test.
#
# The model is still ours to write, as a function that returns it compiled.


# %% tags=["slide-code"]
def build(shape, outputs, units):
    model = keras.Sequential(
        [keras.Input(shape), keras.layers.LSTM(units), keras.layers.Dense(outputs)]
    )
    model.compile(optimizer="adam", loss="huber")
    return model


def lstm(window, units):
    sized = partial(build, units=units)
    return Network(window=window, returns=True, build=sized, shuffle=True)


# %% [markdown]
# `Network` trains it as these two lines would, only faster.
#
# ```python
# stop = keras.callbacks.EarlyStopping(patience=3, restore_best_weights=True)
# model.fit(X, y, validation_data=held_out, epochs=20, batch_size=32, callbacks=[stop])
# ```
#
# ## Tune without touching the test
#
# How long should the window be, and how many units should the LSTM have? A setting like
# these, which we choose and training does not, is a **hyperparameter**. We try two
# values of each, and walk all four designs through the validation years. Close scores
# will be mostly noise, so our rule is to take the smallest design whose skill is within
# half a percentage point of the best.

# %% tags=["slide"]
designs = {}
for window in [5, 20]:
    for units in [8, 32]:
        designs[f"Window {window}, {units} units"] = lstm(window, units)

trials = replay(close, baselines | designs, validation)
tuning = score(trials, ["MAE", "skill %"], baseline="Drift")
tuning.round(3)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
tuned = tuning.loc[list(designs), "skill %"]
r.margin(".1f", validation_skill=tuned["Window 5, 8 units"])
r.claim(smallest_will_do=tuned.max() - tuned["Window 5, 8 units"] < 0.5)
r.claim(ahead_in_validation=tuned["Window 5, 8 units"] > 0)

# %% [markdown]
# The rule picks the smallest design, a window of 5 and 8
# units{eval}`r.smallest_will_do`. It is ahead of drift{eval}`r.ahead_in_validation`,
# with a skill of {eval}`r.validation_skill`%, which would be a real achievement on a
# stock index. But that is one seed in one decade, and a score that was used for
# choosing tends to be too good.
#
# ## The test, with five seeds
#
# The seed sets a network's first weights and the order of its samples. One run may be
# lucky, so `seeds` makes five copies. With {eval}`r.folds` folds, that is
# {eval}`r.networks` networks.
#
# Before you look: how much of the skill from the validation years will be left?

# %% tags=["slide"]
network = designs["Window 5, 8 units"]
seeds = network.seeds("LSTM", 5)
table = replay(close, baselines | seeds, test)
scores = score(table, ["MAE", "skill %"], baseline="Drift")
scores.round(3)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
by_seed = scores.loc[list(seeds), "skill %"]
r.margin(".1f", worst_seed=by_seed.min(), best_seed=by_seed.max())
r.claim(
    skill_gone=abs(by_seed.mean()) < tuned["Window 5, 8 units"] / 4,
    not_just_choosing=tuned.mean() > tuned["Window 5, 8 units"] / 2,
    all_beat_persistence=by_seed.min() > scores.loc["Persistence", "skill %"],
)

# %% [markdown]
# Almost none{eval}`r.skill_gone`. The average design had most of that lead too, so it
# came from the 1990s more than from our choice{eval}`r.not_just_choosing`. The seeds
# run from {eval}`r.worst_seed`% to {eval}`r.best_seed`%, and to report the best of them
# would be to choose on the test. We shall average their *errors*, which says what one
# run can be expected to do.
#
# Every seed beats persistence{eval}`r.all_beat_persistence`. But all five were scored
# on the same days, and share the luck of those days, however many more we train. To
# learn whether a lead would hold on other days, we need a statistical test.
#
# ### One origin at a time
#
# Each score is an average over thousands of origins. Here is one, just before the crash
# of 2020, with the first seed's forecast turned back into points.

# %% alt="Twenty closes up to 20 February 2020, then the forecasts. Persistence, drift and the network all stay close to the last close, while the index falls steeply." tags=["hide-input"]
shown = [*baselines, next(iter(seeds))]
past = close.loc[:"2020-02-20"].tail(20)
ahead = past.iloc[-1] * (1 + table.loc[table["cutoff"] == past.index[-1], "y":] / 100)

title, unit = "No forecast saw the fall coming", "S&P 500 (points)"
forecasts = ahead[shown].rename(columns={shown[-1]: "LSTM"})
plots.paths(past, forecasts, title, unit, "Trading days", actual=ahead["y"])

# %% jupyter={"source_hidden": true} tags=["remove-input"]
# Lets the reader move that figure's origin in the web edition; no need to read it.
from lib.course import interactive

in_2020 = table[table["cutoff"].dt.year == 2020]
interactive.backtest(close, in_2020, shown, plans["Expanding"], past.index[-1], unit)

# %% [markdown]
# In the web edition you can drag the origin through 2020. Watch how often the smallest
# error passes from one model to another.
#
# ## Could it be luck?
#
# Start with a simple case, which chapter 4 had too few days to settle:
# {eval}`r.horizon` days ahead, is drift really better than persistence? At each origin
# we take the baseline's absolute error and subtract the model's. Call that the
# **gain**. It is positive when the model was the closer of the two, and its mean is the
# difference between their MAEs.
#
# The **Diebold–Mariano test** asks whether the mean gain is too far from zero to be
# luck. It compares that mean with its standard error, which says how much a mean would
# vary from one period to another. If $n$ gains are independent, so that one says
# nothing about the next, it is their standard deviation over $\sqrt{n}$. Are ours
# independent? `at_step` keeps the {eval}`r.horizon`-day forecasts, and the figure shows
# the autocorrelation of their gains.

# %%
furthest = at_step(table, HORIZON)
gain = furthest.eval("abs(y - Persistence) - abs(y - Drift)")

# %% alt="Bars of the autocorrelation of drift's gain at lags of up to twice the horizon. They fall from lag 1, and are close to zero once the lag reaches the horizon." tags=["hide-input"]
lags = range(1, 2 * HORIZON + 1)
title = "Gains are correlated for as long as their forecasts overlap"
ax = plots.axes(title, "Days between the origins", "Autocorrelation of the gain")
correlations = np.array([gain.autocorr(lag) for lag in lags])
ax.bar(lags, correlations, color=plots.GREY, label="Drift's gain over persistence")
ax.set_xticks(lags)
plots.legend(ax)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
overlapping, apart = np.split(correlations, [HORIZON - 1])
r.claim(overlap_shows=overlapping.min() > 0.08 > np.abs(apart).max())

# %% [markdown]
# The gains are not independent. Two {eval}`r.horizon`-day forecasts made a day apart
# share all but one of their days, so a lucky origin has lucky neighbours, for as long
# as the overlap lasts{eval}`r.overlap_shows`. We have less evidence than the number of
# origins suggests.
#
# Subtract the mean from each gain. Their average square is the *variance*, and the
# average product of two that are $k$ days apart is a *covariance*. To allow for the
# overlap we add each covariance twice, for the neighbour on either side.

# %% tags=["slide-code", "slide"]
n, centred = len(gain), (gain - gain.mean()).to_numpy()
variance = centred @ centred / n
covariances = [centred[k:] @ centred[:-k] / n for k in range(1, HORIZON)]
naive = np.sqrt(variance / n)
error = np.sqrt((variance + 2 * sum(covariances)) / n)

result = diebold_mariano(gain, horizon=HORIZON)
assert np.isclose(result.high - result.mean, 1.96 * error, rtol=0.01)
print(f"Mean gain: {gain.mean():.4f}% of the price")
print(f"Standard error: {error:.4f}, or {naive:.4f} if we ignore the overlap")
print(f"95% interval: {result.low:.4f} to {result.high:.4f}; p = {result.p_value:.3f}")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.exact(".1f", error_ratio=error / naive)
r.exact(".3f", drift_p=result.p_value)
r.claim(drift_is_real=result.low > 0)

# %% [markdown]
# This standard error, of the kind called **Newey–West**, is {eval}`r.error_ratio` times
# the naive one. Drift's lead survives{eval}`r.drift_is_real`, as the last line says in
# two ways.
#
# - The mean gain, give or take $1.96$ standard errors, is a 95% **confidence
#   interval**. In 95 periods out of 100, such a range holds the true long-run mean
#   gain. Ours lies wholly above zero.
# - The **p-value** is the chance of a mean gain this far from zero if the two forecasts
#   were really equally good. Below $0.05$ is called *significant*, which does not mean
#   large. Ours is {eval}`r.drift_p`.
#
# :::{dropdown} For statisticians
# With $\gamma_k$ for the covariance of gains $k$ days apart, and a horizon of $h$,
#
# $$\text{standard error} = \sqrt{\frac{\gamma_0 + 2\,(\gamma_1 + \dots + \gamma_{h-1})}{n}} .$$
#
# [Newey and West's
# version](https://www.statsmodels.org/stable/generated/statsmodels.stats.sandwich_covariance.cov_hac.html)
# gives the longer lags less weight. `diebold_mariano` is two-sided, and adds Harvey,
# Leybourne and Newbold's correction for short samples, as [R's
# `dm.test`](https://rdrr.io/cran/forecast/man/dm.test.html) does. It assumes that the
# mean gain is steady through time.
# :::
#
# ### Testing the test
#
# Overlap is not the only reason why a lucky origin has lucky neighbours. A model that
# suits a rising market stays ahead for as long as that lasts. Does it matter? We can
# find out by simulating gains whose true mean is zero, so that every significant result
# is a **false alarm**. A sound test raises one in 5% of the runs.
#
# Each run has 48 one-step gains, which are either independent or autocorrelated. We try
# three tests. The first is the textbook Diebold–Mariano test, which includes no
# covariances at a horizon of one. The second includes three. The third, `mean_test`,
# includes the same three, and also widens the interval because a standard error from so
# few gains is itself uncertain.

# %% tags=["hide-input"]
origins_only = pd.DataFrame({"unique_id": "a", "cutoff": range(48), "ds": range(1, 49)})
rng, trials = np.random.default_rng(0), []
for kind, carried_over in {"Independent": 0, "Autocorrelated": 0.6}.items():
    for _ in range(1000):
        fake = rng.normal(size=48)
        for day in range(1, 48):
            fake[day] += carried_over * fake[day - 1]
        textbook = diebold_mariano(fake).p_value
        more_lags = diebold_mariano(fake, horizon=4).p_value
        widened = mean_test(origins_only, pd.Series(fake)).p_value
        trials.append([kind, textbook, more_lags, widened])

trials = pd.DataFrame(trials, columns=["Gains", "Textbook", "More lags", "mean_test"])
alarm_rates = 100 * (trials.set_index("Gains") < 0.05).groupby("Gains").mean()
alarm_rates.rename_axis(columns="False alarms %").round()

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.exact(".0f", textbook_alarms=alarm_rates.loc["Autocorrelated", "Textbook"])
r.claim(
    textbook_fails=alarm_rates.loc["Autocorrelated", "Textbook"] > 20,
    lags_not_enough=alarm_rates["More lags"].between(7.5, 15).all(),
    both_needed=alarm_rates["mean_test"].between(3, 7.5).all(),
)

# %% [markdown]
# With autocorrelated gains, the textbook's test finds a difference that is not there in
# {eval}`r.textbook_alarms`% of the runs{eval}`r.textbook_fails`. More lags cure most of
# that, but still raise too many false alarms, even on independent
# gains{eval}`r.lags_not_enough`. Only `mean_test` stays near 5% in both
# rows{eval}`r.both_needed`.
#
# :::{dropdown} The two rules of `mean_test`
# With $n$ origins, it raises $h$, the horizon in the test, to $\sqrt[3]{n}$ if that is
# larger, though not beyond a tenth of $n$. And it replaces $1.96$ with the figure from
# Student's $t$ distribution with $(n - 1) / (2h - 1)$ degrees of freedom, since the
# variance is a sum of $2h - 1$ estimates. On thousands of origins that changes little,
# but on a few dozen it widens the interval.
# :::
#
# ### A verdict
#
# `verdict` runs `mean_test` for us. It picks the baseline with the lowest MAE, averages
# the gains over seeds and steps, and states the interval as a skill. Here is the
# network against persistence alone, and then the answer to the question in our plan.

# %% tags=["slide"]
against_persistence = verdict(table, "LSTM", ["Persistence"])
answer = verdict(table, "LSTM", ["Persistence", "Drift"])
print(against_persistence, answer, sep="\n")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.margin(".1f", skill=answer.skill, skill_low=answer.low, skill_high=answer.high)
r.claim(
    beats_persistence=against_persistence.outcome == "better",
    ties_with_drift=answer.baseline == "Drift" and answer.is_draw,
)

# %% [markdown]
# "An LSTM significantly outperforms the random walk" would be a true
# headline{eval}`r.beats_persistence`. Yet there is no evidence that it differs from
# drift{eval}`r.ties_with_drift`, which knows only that the index usually rises. A test
# is worth no more than its baseline.
#
# "No evidence" does not mean "no difference", so read the interval. Any skill from
# {eval}`r.skill_low`% to {eval}`r.skill_high`% fits these days, which rules out a large
# gain or loss. This book has two names for a result with no evidence:
#
# - It is a **draw** if the whole interval lies within 5% of zero, as this one does.
# - It is **inconclusive** if the interval is wider. The test was then too small to
#   settle the question.
#
# Five percent is a convention. Choose the margin that would matter to you.
#
# ## Many comparisons
#
# Where there is nothing to find, a threshold of $0.05$ still raises a false alarm once
# in twenty tries. To see it happen, we make 100 forecasters that know nothing: each
# takes drift's forecast for the next day and moves it very slightly up or down, on the
# toss of a coin.

# %% tags=["slide"]
daily, rng, coins = at_step(table, 1), np.random.default_rng(42), {}
for number in range(100):
    nudged = daily["Drift"] + rng.choice([-0.001, 0.001], len(daily))
    coins[number] = verdict(daily.assign(Coin=nudged), "Coin", ["Drift"])

alarms = tabulate(coins).query("p < 0.05")[["verdict", "p"]].rename_axis("Coin")
alarms["corrected p"] = tabulate(corrected(coins))["p"]
alarms.round(3)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.exact(".0f", false_alarms=len(alarms))
r.claim(alarms_vanish=len(alarms) > 0 and alarms["corrected p"].min() >= 0.05)

# %% [markdown]
# The test declares {eval}`r.false_alarms` of the coins better or worse than drift.
# Shown alone, any of them would look like a discovery.
#
# The cure is to ask more of each test when there are many. **Holm's correction**
# multiplies the smallest of our 100 p-values by 100, the next by 99, and so on. The
# chance of even one false alarm is then at most 5%, and here none is
# left{eval}`r.alarms_vanish`. It knows only about the tests that you hand to it, so
# include those that you ran and did not report. This is why we fixed one question in
# advance. The correction leaves the intervals as they are. Where an interval excludes
# zero but the corrected p-value is above $0.05$, we call the result *borderline*.
#
# ## Good years and bad
#
# An average over 26 years could hide a model that does well in a crisis and fails the
# rest of the time. A period in which a market behaves in its own way is called a
# **regime**. We shade the dot-com bust, the financial crisis, the pandemic and the long
# fall of 2022. Skill here is over persistence.

# %% alt="Skill over persistence in each year from 2000 to 2025, for drift and for the network. The two lines move together, above zero in most years and below it in 2000 to 2002, 2008 and 2022, which are shaded, as is 2020. They also dip just below zero in 2004." tags=["hide-input"]
years = table.groupby(table["cutoff"].dt.year)
skills = pd.DataFrame({year: score(rows)["skill %"] for year, rows in years}).T
yearly = skills[["Drift"]].assign(LSTM=skills[list(seeds)].mean(axis=1))

title = "The network's good and bad years are those of drift"
ax = plots.axes(title, "Year", "Skill over persistence (%)")
colours = plots.colours(yearly)
for name, style in {"Drift": "o-", "LSTM": "s--"}.items():
    ax.plot(yearly[name], style, color=colours[name], markersize=4, label=name)
for year in (2000, 2001, 2002, 2008, 2020, 2022):
    ax.axvspan(year - 0.5, year + 0.5, color=plots.GREY, alpha=0.2, linewidth=0)
ax.axhline(0, color=plots.ACTUAL, linewidth=1)
plots.legend(ax)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.claim(follows_drift=yearly["LSTM"].corr(yearly["Drift"]) > 0.9)
r.claim(loses_in_falls=(yearly.loc[[2002, 2008, 2022]] < 0).all(axis=None))

# %% [markdown]
# The network rises and falls with drift{eval}`r.follows_drift`. Both forecast a rise,
# so both lose to persistence in the long falls of 2002, 2008 and
# 2022{eval}`r.loses_in_falls`. Drift leads because most years were good. And we named
# these regimes with hindsight: to use one, you would have to recognise it at the
# origin.
#
# ## How much data does it take?
#
# How large a signal could our test miss? To find out, we plant one. In
# `planted_signal`, each day's return is $\rho$ times the day before's, plus noise. A
# perfect forecast leaves only the noise, for a long-run skill of
# $1 - \sqrt{1 - \rho^2}$: about half a percent for a correlation $\rho$ of $0.1$, and
# 2% for $0.2$.
#
# First, can our network and our test find anything at all? We give them the stronger
# signal and sixteen years of test, beside the rule that made the series.

# %%
planted = planted_signal(26 * YEAR, correlation=0.2)
origins = planted.index[10 * YEAR : -HORIZON]
control = at_step(replay(planted, baselines | seeds, origins), 1)
control["True rule"] = 0.2 * 100 * planted.pct_change()[origins].to_numpy()

found = {}
for name in ["LSTM", "True rule"]:
    found[name] = verdict(control, name, list(baselines))
    print(found[name])

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.margin(".1f", planted_skill=found["LSTM"].skill)
r.exact(".1f", true_skill=found["True rule"].skill)
r.claim(signal_found=found["LSTM"].outcome == "better")
r.claim(signal_left=found["LSTM"].skill < found["True rule"].skill)

# %% [markdown]
# They can{eval}`r.signal_found`. Try this whenever a result is negative, since a
# pipeline with a bug also finds nothing. The network's skill is
# {eval}`r.planted_skill`%, short of the {eval}`r.true_skill`% that the true rule
# happens to get on these days{eval}`r.signal_left`. So our verdict on the index is
# about this network, and does not prove that nothing could do better.
#
# The chance that a test finds a signal that is really there is its **power**. To
# estimate it, we plant each signal in 40 different series, fit ridge on ten years of
# each, and count how often it is declared better than persistence. With only 40 series,
# the estimate is rough.
#
# Before you look: with a correlation of $0.1$, how many years of test will it take to
# win four times out of five?

# %%
lengths = [1, 2, 4, 8, 16, 32, 64]  # years of test


def is_found(correlation, seed):
    price = planted_signal(74 * YEAR + 1, correlation, seed=seed)
    origins = price.index[10 * YEAR : -1]
    model = Ridge(window=5, returns=True).fit(price.loc[: origins[0]], horizon=1)
    today, tomorrow = price[origins].to_numpy(), price[origins + 1].to_numpy()
    forecast = model.predict(price, origins)[:, 0]
    gains = (abs(tomorrow - today) - abs(tomorrow - forecast)) / today
    return [diebold_mariano(gains[: length * YEAR]).low > 0 for length in lengths]


# %% alt="The share of 40 series in which ridge is declared better than persistence, against 1 to 64 years of test. With a correlation of 0.2 it nearly always is by 8 years. With 0.1 the share reaches about 80% only after several decades. With 0.05 it stays under half even at 64 years, and with no signal it stays near zero." tags=["hide-input"]
power = pd.DataFrame(index=lengths)
title = "With a weak signal, it takes decades to prove a lower error"
ax = plots.axes(title, "Years of test (log scale)", "Declared better (%)")
for rho, style in {0.2: "o-", 0.1: "s--", 0.05: "^-.", 0: "x:"}.items():
    power[rho] = 100 * np.mean([is_found(rho, seed) for seed in range(40)], axis=0)
    colour = plots.colours(["Ridge"])["Ridge"] if rho else plots.GREY
    ax.plot(power[rho], style, color=colour, label=f"ρ = {rho}")
ax.set_xscale("log", base=2)
ax.set_xticks(lengths, lengths)
plots.legend(ax)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.exact(".0f", weak_in_4=power.loc[4, 0.1], weak_in_32=power.loc[32, 0.1])
r.claim(takes_decades=power.loc[:16, 0.1].max() < 80 <= power.loc[64, 0.1])

# %% [markdown]
# It takes decades{eval}`r.takes_decades`. Ridge is declared better in
# {eval}`r.weak_in_4`% of the series after four years, and in {eval}`r.weak_in_32`%
# after 32. A test of a few years, like the daily ones of Part I, can
# expose a bad model, but will usually miss a slightly good one.
#
# ## Would it have made money?
#
# We try the simplest rule, **long or flat**: hold the index for the next day if the
# forecast is a rise, and otherwise hold cash. Its baseline is **buy and hold**.
#
# We try each seed with no costs, and with a cost of $0.1\%$ of our wealth for each
# trade.


# %%
def wealth(held, cost):
    trades = np.abs(np.diff(held, prepend=0))
    return np.cumprod((1 + held * daily["y"].to_numpy() / 100) * (1 - cost * trades))


rules = {"Buy and hold": np.ones(len(daily))}
for name in seeds:
    rules[name] = (daily[name] > 0).to_numpy(float)

# %% alt="Two panels of wealth from 2000 to 2025, for buy and hold and five seeds. Without costs the seeds end far apart, most of them below buy and hold. With a cost of 0.1% a trade they fan out below it." tags=["hide-input"]
title = "The seed decides the profit, and costs reduce it"
grid = plots.panels(title, rows=2, height=5.2, sharex=True, sharey=True)
for ax, cost in zip(grid, (0, 0.001), strict=True):
    paths = pd.DataFrame({k: wealth(h, cost) for k, h in rules.items()}, daily["ds"])
    drawn = ax.plot(paths[list(seeds)], color=plots.NETWORK, linewidth=0.7, alpha=0.7)
    drawn[0].set_label("Long or flat, five seeds")
    ax.plot(paths["Buy and hold"], color=plots.ACTUAL, label="Buy and hold")
    ax.set(title=f"Cost of {cost:.1%} a trade", ylabel="What 1 grew to")
grid[1].set_xlabel("Date")
plots.legend(grid[0])

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
held = wealth(rules["Buy and hold"], 0)[-1]
free, charged = ([wealth(rules[s], cost)[-1] for s in seeds] for cost in (0, 0.001))
r.exact(".1f", held_wealth=held)
r.claim(
    seed_decides=np.ptp(free) > abs(np.mean(free) - held),
    costs_sink_it=np.mean(charged) < held,
)

# %% [markdown]
# Buy and hold turns 1 into {eval}`r.held_wealth`. Before costs, the choice of seed
# matters more than whether we trade at all{eval}`r.seed_decides`, because a tiny change
# in a forecast near zero moves all our money in or out. Anyone who shows you one such
# curve may have had others to choose from. With costs, the average seed ends behind
# buy and hold{eval}`r.costs_sink_it`.
#
# This account is rough, and is not financial advice. It trades at the very close that
# the forecast has just read, and leaves out taxes, dividends, interest and risk.
#
# Beware, too, of the choice of series. Had we tested on *today's* members of the index,
# we would have picked companies known to have survived, and any rule that buys would
# look good. No split in time removes this **survivorship bias**.
#
# ## Takeaways
#
# - Fix the periods, the baselines and the question first. Tune on validation years, and
#   walk forward through the test once. An idea that the test gives you needs a new one.
# - Report the average and the spread of several seeds. More seeds do not make up for
#   too few days.
# - Test the gain against the strongest baseline, allow for overlap, and give the
#   interval. Count every comparison that you made, and correct for them.
# - With no evidence of a difference, read the interval. A narrow one is a draw, and a
#   wide one is inconclusive.
# - Plant a signal to learn what your test can find. For a weak one, a few years of days
#   are not enough.
# - Judge a trading rule against buy and hold, after costs.
#
# ## Quiz

# %% jupyter={"source_hidden": true} tags=["remove-input"]
# Run this cell to see the quiz. It needs none of the others.
from lib.course.quizzes.showing import show_quiz

show_quiz("07_walk_forward")

# %% [markdown]
# Now try [the exercises](../exercises/07_walk_forward.py).
