# ---
# jupyter:
#   description: Six common data leaks in time-series forecasting, how each fakes skill
#     on a random walk, and a test that finds leaks without reading the code.
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
#   keywords: look-ahead bias, target leakage, future information, peeking, data snooping,
#     too good to be true, shuffled split, scaling before splitting, pitfalls, common
#     mistakes, KNN
# ---

# %% [markdown]
# # 6. Data leakage: six ways to fake skill, and a detector
#
# A model beats the baseline by a wide margin, on a test period that it never trained
# on. How do you know that it has not seen the answers?
#
# By the end you will be able to recognise six common leaks, say how each fakes skill,
# and test a pipeline for leaks without reading its code.
#
# *About 35 minutes to read, and about a minute to run.*

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
from lib.course.results import Results

r = Results()

# %%
import warnings
from functools import partial

import keras
import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.linear_model import Ridge
from statsmodels.tsa.seasonal import seasonal_decompose

from lib import plots
from lib.data import load
from lib.errors import RangeWarning
from lib.evaluation import backtest, check_leaks, score
from lib.evaluation.metrics import skill
from lib.networks import Network, Recurrent
from lib.splits import split_at
from lib.windowing import make_windows

# %% [markdown]
# ## A series that nobody can forecast
#
# A **leak** is any route by which information from after an origin reaches the forecast
# made at that origin. It can hide anywhere in the **pipeline**, by which we mean every
# step from raw data to forecasts: cleaning, making features, splitting, scaling,
# fitting and choosing. It raises no error.
#
# On real data it is hard to tell a leak from a discovery, so we use random walks. Each
# step of a walk is drawn afresh, as likely up as down, and no forecast can beat
# persistence on average. A model may be lucky on one walk. If it shows skill on walk
# after walk, it is cheating.
#
# We make a hundred walks of a thousand days, with no drift. The column `y` is the one
# to forecast. The column `other` stands for a related market: on any one day the two
# tend to step the same way, with a correlation of $0.8$. The days
# from `TEST_START` on are the test.

# %%
WINDOW = 10  # days; try 3 to 20
TEST_START = 800  # try 700 to 850
TEST_DAYS = 1000 - TEST_START


def make_walk(seed):
    own, extra = np.random.RandomState(seed).normal(size=(2, 1000))
    return pd.DataFrame({"y": own, "other": 0.8 * own + 0.6 * extra}).cumsum()


walks = [make_walk(seed) for seed in range(100)]
walk = walks[0]

# %% alt="Five random walks over a thousand days. Some climb or fall for hundreds of days as if they had a trend. The last stretch is shaded as the test." tags=["hide-input"]
ax = plots.axes("Pure chance draws convincing trends", "Day", "Level")
ax.plot(np.column_stack([w["y"] for w in walks[1:5]]), color=plots.GREY, linewidth=0.7)
ax.plot(walk["y"], color=plots.ACTUAL, label="The first walk")
ax.axvspan(TEST_START, 999, color=plots.style.PARTS["test"], alpha=0.5, label="Test")
plots.legend(ax)

# %% [markdown]
# ## A network that is too good
#
# Our first pipeline follows the advice of the earlier chapters. It forecasts tomorrow's
# change from a window of daily changes and of one more feature, and it splits in time.
# The model is passed in as `learn`, a function that trains on `X` and `y` and returns
# its forecasts for `X_new`. The folded `as_table` lays those out for `score`.


# %% tags=["hide-input"]
def as_table(data, test, forecast):
    y, origins = data["y"].to_numpy(), test.origins
    days = test.inputs.index[test.target_rows[:, 0]]  # the days being forecast
    table = {"unique_id": "y", "cutoff": origins, "ds": days, "y": y[days]}
    return pd.DataFrame(table).assign(Persistence=y[origins], Model=forecast)


# %%
def with_feature(data, feature, learn):
    inputs = pd.DataFrame({"change": data["y"].diff(), "feature": feature}).dropna()
    samples = make_windows(inputs, inputs["change"], window=WINDOW)
    train, test = split_at(samples, TEST_START)
    change = learn(train.X, train.y, test.X)
    return as_table(data, test, data["y"].to_numpy()[test.origins] + change)


# %% [markdown]
# Our first `learn` is a small LSTM, trained for a fixed number of epochs.


# %%
def lstm(X, y, X_new):
    keras.utils.set_random_seed(42)
    model = keras.Sequential(
        [keras.Input(X.shape[1:]), keras.layers.LSTM(16), keras.layers.Dense(1)]
    )
    model.compile(optimizer="adam", loss="mse", steps_per_execution=25)
    model.fit(X, y, epochs=20, batch_size=32, verbose=0)
    return model.predict_on_batch(X_new).ravel()


# %% [markdown]
# For the feature we take something harmless-looking: how far the five-day moving
# average lies above the level. A moving average lags behind its series, and pandas has
# an option, `center=True`, that removes the lag by averaging two days on each side. We
# train one network with it and one without. Before you look: what skill do you expect
# from each?


# %% tags=["slide-code", "slide"]
def gap_to_average(data, centred):
    return data["y"].rolling(5, center=centred).mean() - data["y"]


tables = {
    "Centred average": with_feature(walk, gap_to_average(walk, True), lstm),
    "Trailing average": with_feature(walk, gap_to_average(walk, False), lstm),
}
lstm_scores = pd.DataFrame()
for name, table in tables.items():
    lstm_scores[name] = score(table).loc["Model"]
lstm_scores.T.round(2)

# %% alt="Two scatter plots of forecast change against actual change. With the centred average the points lie along the diagonal. With the trailing average they form a flat band around zero." tags=["hide-input"]
title = "One option in one feature lets an LSTM forecast pure noise"
grid = plots.panels(title, columns=2, sharex=True, sharey=True)
for ax, (name, table) in zip(grid, tables.items(), strict=True):
    moves = table[["y", "Model"]].sub(table["Persistence"], axis=0)
    ax.scatter(moves["y"], moves["Model"], s=10, color=plots.NETWORK, label="LSTM")
    ax.axline((0, 0), slope=1, color=plots.GREY, linestyle="--", label="Perfect")
    ax.set(title=name, xlabel="Actual change")
grid[0].set_ylabel("Forecast change")
plots.legend(grid[0])

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
centred_skill, trailing_skill = lstm_scores.loc["skill %"]
r.margin(".0f", centred_skill=centred_skill)
leaky = tables["Centred average"]
follows = (leaky["y"] - leaky["Persistence"]).corr(
    leaky["Model"] - leaky["Persistence"]
)
r.claim(lstm_fooled=follows > 0.9, lstm_repaired=trailing_skill < 0)

# %% [markdown]
# With the centred average the network has a skill of {eval}`r.centred_skill`%, and its
# forecasts follow the diagonal{eval}`r.lstm_fooled`. With the trailing one it loses to
# persistence{eval}`r.lstm_repaired`. The split was sound in both. The future came in
# through the feature, which is as leaky in the test as in training, so holding data out
# could not expose it.
#
# ## The gallery
#
# We now look at six leaks, each on all hundred walks. That takes thousands of fits, so
# we mostly use two quick models in place of a network. Ridge, the linear model of
# [chapter 1](01_simple_rnn.py), is too simple to memorise its training data. **Nearest
# neighbours** does nothing but memorise: it finds the two training windows most like
# the new one, and averages their targets.


# %%
def flat(X):
    return X.reshape(len(X), -1)


def ridge(X, y, X_new):
    return Ridge(alpha=0.001).fit(flat(X), y.ravel()).predict(flat(X_new))


def neighbours(X, y, X_new):
    distances = cdist(flat(X_new), flat(X))  # from each new window to each old one
    two_nearest = distances.argpartition(2, axis=1)[:, :2]
    return y.ravel()[two_nearest].mean(axis=1)


# %% [markdown]
# Each pipeline takes a walk and a switch, `leak`, that turns the mistake on. `trial`
# runs both versions on every walk, and stores the pipeline in `gallery`. It reports the
# **median skill**, that of a typical walk, and the **wins**, the share of walks on
# which the model beat persistence.

# %% tags=["hide-cell"]
gallery, skills = {}, {}  # kept for the end of the chapter


def trial(pipelines):
    rows = {}
    for name, pipeline in pipelines.items():
        leaky = [skill(pipeline(w, leak=True), "Model") for w in walks]
        repaired = [skill(pipeline(w, leak=False), "Model") for w in walks]
        found = pd.DataFrame({"Leaky": leaky, "Repaired": repaired})
        gallery[name], skills[name] = pipeline, found
        summary = {"Median skill %": found.median(), "Wins %": 100 * (found > 0).mean()}
        rows[name] = pd.concat(summary)
    return pd.DataFrame(rows).T.round(1)


# %% [markdown]
# ### 1. Centred smoothing and decomposition
#
# If today is day 10, the centred average stored at day 9 covers days 7 to 11. The model
# knows the first four of those, so it can solve for day 11.
#
# The same leak is better hidden in a **decomposition**, which splits a series into a
# trend, a seasonal part and a remainder. By default, statsmodels'
# [`seasonal_decompose`](https://statsmodels.org/stable/generated/statsmodels.tsa.seasonal.seasonal_decompose.html)
# finds its trend with a centred average, here of 21 days. We give each feature to
# ridge.


# %% tags=["slide"]
def smoothed(data, leak):
    return with_feature(data, gap_to_average(data, centred=leak), ridge)


def decomposed(data, leak):
    trend = seasonal_decompose(data["y"], period=21, two_sided=leak).trend
    return with_feature(data, trend - data["y"], ridge)


trial({"Centred average": smoothed, "Decomposition": decomposed})


# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
def median(name, version="Leaky"):
    return skills[name][version].median()


def wins(name, version="Leaky"):
    return 100 * (skills[name][version] > 0).mean()


r.exact(".0f", decomposed_skill=median("Decomposition"))
r.claim(
    ridge_exact=skills["Centred average"]["Leaky"].min() > 99,
    trend_always_wins=wins("Decomposition") == 100,
    honest_below_zero=all(-2 < median(name, "Repaired") < 0 for name in skills),
    wins_by_luck=all(0 < wins(name, "Repaired") < 50 for name in skills),
)

# %% [markdown]
# Ridge does solve for tomorrow, and is almost perfect{eval}`r.ridge_exact`. The longer
# average mixes tomorrow with nine more unknown days, yet still gives a skill of
# {eval}`r.decomposed_skill`% and wins on every walk{eval}`r.trend_always_wins`.
#
# The "Repaired" columns show what honesty looks like on a random walk. The skill is a
# little below zero{eval}`r.honest_below_zero`, because the model fits some noise, and
# luck brings a win on a minority of the walks{eval}`r.wins_by_luck`.
#
# Suspect any step that takes in a whole series and hands back a cleaner one, such as a
# filter, a denoiser or interpolation across gaps. Use a version that looks only
# backwards, or run it afresh at each origin on the data up to there.
#
# ### 2. A feature from the target's own day
#
# A table with a row for each date invites you to explain one column by the others in
# the same row: the day's close by the day's high, its volume or another index. But
# those become known along with the target, not a day before it. Here `shift(-1)` makes
# that mistake, by putting tomorrow's step of the other market in today's row.


# %% tags=["slide-code", "slide"]
def same_day(data, leak):
    other = data["other"].diff()
    return with_feature(data, other.shift(-1) if leak else other, ridge)


trial({"Same-day feature": same_day})

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.exact(".0f", same_day_skill=median("Same-day feature"))
r.claim(other_useless=median("Same-day feature", "Repaired") < 0)

# %% [markdown]
# The skill is {eval}`r.same_day_skill`%. The two markets really do move together, but
# that is of no use a day ahead{eval}`r.other_useless`.
#
# For each input, ask at what *time* you could have read it, and not what date it bears.
# New York's close comes hours after Tokyo's of the same date, and a figure for March
# may be published in April.
#
# ### 3. A shuffled split
#
# scikit-learn's `train_test_split` shuffles unless told not to. The test days are then
# scattered among the training days, so the model has seen what came just before each of
# them *and just after*. It only has to fill in a gap. Our `shuffled_split` does the
# same.


# %% alt="Forty days of a walk. Most days are grey training points. The few test days, orange diamonds, are scattered among them, each with training days on both sides." tags=["hide-input"]
def shuffled_split(samples):
    in_test = np.random.RandomState(0).permutation(len(samples)) < TEST_DAYS
    return samples[~in_test], samples[in_test]


train, test = shuffled_split(make_windows(walk["y"], window=WINDOW))
ax = plots.axes("After a shuffle, a test day lies between known days", "Day", "Level")
ax.plot(walk["y"].loc[100:139], "o-", color=plots.GREY, label="Training targets")
days = np.intersect1d(test.target_rows, range(100, 140))
ax.plot(walk["y"][days], "D", color=plots.NETWORK, markersize=8, label="Test targets")
plots.legend(ax)

# %% [markdown]
# To use this, a model must find the days on either side, and a date among the features
# lets it. We forecast tomorrow's level from a window of levels: by neighbours with the
# day's number, by neighbours without it, and by ridge with it. Which will beat
# persistence? (`partial` copies a function with some arguments filled in.)


# %% tags=["slide"]
def shuffled(data, leak, learn, columns):
    inputs = data.assign(day=data.index)[columns]
    samples = make_windows(inputs, data["y"], window=WINDOW)
    train, test = shuffled_split(samples) if leak else split_at(samples, TEST_START)
    return as_table(data, test, learn(train.X, train.y, test.X))


dated = partial(shuffled, columns=["y", "day"])
trial(
    {
        "Shuffled, neighbours, day": partial(dated, learn=neighbours),
        "Shuffled, neighbours": partial(shuffled, learn=neighbours, columns=["y"]),
        "Shuffled, ridge, day": partial(dated, learn=ridge),
    }
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
by_day, no_day = "Shuffled, neighbours, day", "Shuffled, neighbours"
r.exact(".0f", day_wins=wins(by_day))
r.exact(".1f", day_skill=median(by_day), near_shuffled=median(no_day))
r.exact(".1f", near_in_time=median(no_day, "Repaired"))
r.claim(
    shuffle_fakes=median(by_day) > 0,
    in_time_loses=wins(by_day, "Repaired") == 0,
    others_lose=median(no_day) < 0 and median("Shuffled, ridge, day") < 0,
    shuffle_flatters=median(no_day) > median(no_day, "Repaired"),
)

# %% [markdown]
# Nearest neighbours with the day's number beats persistence{eval}`r.shuffle_fakes`,
# with a skill of {eval}`r.day_skill`% and wins on {eval}`r.day_wins`% of the walks. The
# day's number, unscaled, dominates the distance, so the nearest samples are those on
# either side, and the model averages a value from before the target with one from after
# it. Split in time, it never wins{eval}`r.in_time_loses`: it repeats its last training
# days while the walk wanders off, which gives the huge negative skill.
#
# Without the day's number, or with a model too simple to memorise, the shuffle makes no
# winner{eval}`r.others_lose`. It can still make a loser look
# better{eval}`r.shuffle_flatters`. In the second row it lifts the skill from
# {eval}`r.near_in_time`% to {eval}`r.near_shuffled`%, because a scattered test hardly
# ever leaves the range of the training data. That hides the very failure that ruined
# the network of [chapter 2](02_univariate_monthly.py).
#
# ### 4. A scaler that saw the future
#
# A min-max scaler should learn its lowest and highest levels from the training data.
# One mistake is to fit a single scaler on the whole series. Another is to call
# `fit_transform` on the training data and *again* on the test, which then has a scaler
# of its own.


# %%
def scaled(data, leak, horizon=1, twice=False):
    samples = make_windows(data["y"], window=WINDOW, horizon=horizon)
    train, test = split_at(samples, TEST_START)
    # The values that the training scaler is fitted on, and those for the test's.
    for_train = for_test = np.append(train.X, train.y)
    if leak and twice:
        for_test = np.append(test.X, test.y)
    elif leak:
        for_train = for_test = data["y"].to_numpy()
    low, span = for_train.min(), np.ptp(for_train)  # ptp is max minus min
    X, y = (train.X - low) / span, (train.y - low) / span
    low, span = for_test.min(), np.ptp(for_test)
    forecast = ridge(X, y, (test.X - low) / span)
    return as_table(data, test, low + span * forecast)  # back to levels


# %% [markdown]
# We try one scaler a day ahead, and both mistakes at a longer horizon.

# %% tags=["slide"]
HORIZON = 20  # days; try 5 to 40
with_ridge = {
    "One scaler, 1 day": scaled,
    f"One scaler, {HORIZON} days": partial(scaled, horizon=HORIZON),
    f"Two scalers, {HORIZON} days": partial(scaled, horizon=HORIZON, twice=True),
}
trial(with_ridge)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.spelled(horizon=HORIZON, shared=HORIZON - 1, test_days=TEST_DAYS)
*one, two = with_ridge
r.exact(".1f", two_skill=median(two))
r.exact(".0f", two_wins=wins(two))
r.claim(
    scaler_wins_nothing=all(median(n) < 0 for n in skills if n.startswith("One")),
    ridge_ignores_scale=all(abs(skills[n].median().diff().iloc[1]) < 0.1 for n in one),
    two_scalers_fake=median(two) > 0,
)

# %% [markdown]
# The single scaler does not put ridge ahead{eval}`r.scaler_wins_nothing`, because ridge
# with so light a penalty ignores the scale{eval}`r.ridge_ignores_scale`. That does not
# make it safe for a model that is sensitive to scale.
#
# At {eval}`r.horizon` days ahead, the test's own scaler makes ridge a
# winner{eval}`r.two_scalers_fake`, with a skill of {eval}`r.two_skill`% and wins on
# {eval}`r.two_wins`% of the walks. Ridge learns a slight pull towards the middle of its
# training range, which adds up with the horizon. An honest test can leave that range. A
# test with its own scaler cannot, so its scaled values really do return towards the
# middle.
#
# ### 5. Overlapping targets
#
# Stay with a horizon of {eval}`r.horizon` days. The targets of neighbouring origins
# share {eval}`r.shared` of their {eval}`r.horizon` steps, so to know one is nearly to
# know the other. Their windows are nearly the same too, which makes them easy for a
# model to match up. A training sample is safe only if its *target*, and not just its
# origin, lies at or before the origin of the forecast.

# %% alt="Horizontal bars for training samples, each running from its origin to its target. Those that end by the forecast's origin are grey. The later ones cross that line into the period being forecast, and are hatched in orange." tags=["hide-input"]
title = "A sample that starts in the past can end in the future"
ax = plots.axes(title, "Days from the forecast's origin", "Origin of the sample", 3.2)
starts = np.arange(-HORIZON - 9, 0, 3)
safe, unsafe = starts[starts <= -HORIZON], starts[starts > -HORIZON]
hatched = {"color": plots.NETWORK, "hatch": "//"}
ax.barh(safe, HORIZON, 2, safe, color=plots.GREY, label="Target known")
ax.barh(unsafe, HORIZON, 2, unsafe, label="Target not yet known", **hatched)
ax.barh(1, HORIZON, 2, 0, color=plots.ACTUAL, label="To be forecast")
ax.axvline(0, color=plots.ACTUAL, linestyle=":")
plots.legend(ax)

# %% [markdown]
# The hatched samples get in if you split in time without the gap of
# [chapter 4](04_direct_horizon.py). Our model finds the two windows most like today's,
# and forecasts the change that followed them. It is refitted every `refit_every` days.
# The leaky version trains on every sample that has *started* by then, and the repaired
# one only on those that have *finished*.


# %% tags=["slide-code"]
def no_gap(data, leak, refit_every):
    samples = make_windows(data["y"], window=WINDOW, horizon=HORIZON)
    _, test = split_at(samples, TEST_START)
    X, origins = samples.X, samples.origin_rows
    change, forecasts = samples.y - X[:, -1], []
    for today in test.origin_rows[::refit_every]:
        started = origins < today
        finished = origins + HORIZON <= today
        train = started if leak else finished
        new = (origins >= today) & (origins < today + refit_every)
        forecasts.extend(neighbours(X[train], change[train], X[new]))
    return as_table(data, test, test.X[:, -1, 0] + forecasts)


# %% tags=["slide"]
trial(
    {
        "No gap, one fit": partial(no_gap, refit_every=TEST_DAYS),
        "No gap, daily refit": partial(no_gap, refit_every=1),
    }
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
once, daily = "No gap, one fit", "No gap, daily refit"
r.exact(
    ".1f",
    one_fit_skill=median(once),
    one_fit_repaired=median(once, "Repaired"),
    refit_skill=median(daily),
    refit_repaired=median(daily, "Repaired"),
)
r.claim(
    one_fit_small=abs(median(once) - median(once, "Repaired")) < 2,
    refit_fakes=median(daily) > 0 > median(daily, "Repaired"),
)

# %% [markdown]
# With one fit the missing gap hardly matters{eval}`r.one_fit_small`: the skill goes
# from {eval}`r.one_fit_repaired`% to {eval}`r.one_fit_skill`%. Only the first
# {eval}`r.shared` of the {eval}`r.test_days` forecasts overlap a training target. With
# a daily refit *every* forecast does, and the same mistake turns a loser into a
# winner{eval}`r.refit_fakes`, from {eval}`r.refit_repaired`% to {eval}`r.refit_skill`%.
#
# A shuffled split also puts overlapping targets into training.
#
# ### 6. Picking the best of many on the test set
#
# The last leak needs no faulty line of code. We try fifty honest models, and report the
# best. Model $k$ forecasts tomorrow's change as a multiple of the change $k$ days
# before it. `candidates` finds the multiples, or slopes, with the least squared error.
# The models stand for any fifty things that you might try. The leaky pipeline picks its
# winner on the test days, and the repaired one on a validation period before them.


# %% tags=["slide"]
def candidates(data):
    samples = make_windows(data["y"].diff().fillna(0), window=50)
    earlier, test = split_at(samples, TEST_START)
    train, validation = split_at(earlier, 600)
    lags = flat(train.X)
    return (lags * train.y).sum(axis=0) / (lags**2).sum(axis=0), validation, test


def errors(slopes, part):
    return np.abs(slopes * flat(part.X) - part.y).mean(axis=0)


def best_of_many(data, leak, winner=None):
    slopes, validation, test = candidates(data)
    if winner is None:
        winner = errors(slopes, test if leak else validation).argmin()
    change = slopes[winner] * flat(test.X)[:, winner]
    return as_table(data, test, data["y"].to_numpy()[test.origins] + change)


trial({"Best of 50": best_of_many})

# %% alt="Test skill of the winning model against the number of models tried, from one to fifty. Picked on the test, it climbs steeply at first and then slowly, to about three quarters of one percent. Picked on validation, it stays slightly below zero." tags=["hide-input"]
curves = []
for slopes, validation, test in map(candidates, walks):
    on_test, on_validation = errors(slopes, test), errors(slopes, validation)
    each = 100 * (1 - on_test / np.abs(test.y).mean())
    curves.append(
        [[each[e[:n].argmin()] for n in range(1, 51)] for e in (on_test, on_validation)]
    )
by_test, by_validation = np.median(curves, axis=0)

title = "The more you try on the test set, the better the winner looks"
ax = plots.axes(title, "Models tried", "Median test skill (%)")
ax.plot(range(1, 51), by_test, color=plots.NETWORK, label="Picked on the test")
ax.plot(
    range(1, 51), by_validation, "--", color=plots.ACTUAL, label="Picked on validation"
)
plots.legend(ax)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.exact(".1f", best_skill=median("Best of 50"))
r.exact(".0f", best_wins=wins("Best of 50"), fair_wins=wins("Best of 50", "Repaired"))
r.claim(grows_with_tries=(np.diff(by_test) >= 0).all() and by_test[-1] > by_test[0])

# %% [markdown]
# The skill is only {eval}`r.best_skill`%, but it is dependable. The winner beats
# persistence on {eval}`r.best_wins`% of the walks, against {eval}`r.fair_wins`% when it
# is picked fairly, and the figure shows it looking better the more models we
# try{eval}`r.grows_with_tries`. Each test score is the truth plus some luck, and
# picking the best score picks the best luck.
#
# Nobody believes a skill of 40% on daily prices, but you might believe this one.
#
# ## Which leaks matter?
#
# Look for the leaky pipelines to the right of zero. The scale is linear between −1% and
# 1% and logarithmic beyond, so bars that cross zero look long.

# %% alt="For each of twelve pipelines, the median skill and the range of the middle eighty percent of walks, leaky and repaired. Every repaired median is below zero. Seven leaky medians are above it, from the centred average at the top down to two scalers and the best of fifty. The other five stay below." tags=["hide-input"]
order = sorted(skills, key=lambda name: skills[name]["Leaky"].median())
title = "Leaks that carry the target's own steps fake the most skill"
ax = plots.axes(title, "Skill (%): median, and middle 80% of walks", "", height=5.6)
looks = {"Leaky": (0.17, "o", plots.NETWORK), "Repaired": (-0.17, "s", plots.GREY)}
for version, (offset, marker, colour) in looks.items():
    low, mid, high = np.transpose(
        [skills[n][version].quantile([0.1, 0.5, 0.9]) for n in order]
    )
    rows, spread = np.arange(len(order)) + offset, [mid - low, high - mid]
    ax.errorbar(mid, rows, xerr=spread, fmt=marker, color=colour, label=version)
ax.axvline(0, color=plots.colours(["Persistence"])["Persistence"], label="Persistence")
ax.set_xscale("symlog", linthresh=1)
ax.xaxis.set_major_formatter(lambda x, _: f"{x:g}".replace("-", "−"))
ax.set_yticks(range(len(order)), order)
plots.legend(ax)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
summaries = ["Best of 50", two]
carriers = {"Centred average", "Decomposition", "Same-day feature"}
r.claim(
    none_honest_wins=all(median(name, "Repaired") < 0 for name in skills),
    carriers_lead=set(order[-5:]) == carriers | {by_day, daily},
    summaries_follow=order[-7:-5] == summaries and median(order[-7]) > 0,
)

# %% [markdown]
# No repaired pipeline has a median above zero{eval}`r.none_honest_wins`. The five at
# the top all hand the model some of the very steps that it is asked to forecast, in a
# feature or in a neighbour's target{eval}`r.carriers_lead`. Two scalers and the best of
# 50 pass on only a summary of the future, and here they fake
# less{eval}`r.summaries_follow`.
#
# The other five still leak. One extra column, the day's number, was enough to move the
# shuffle from the losers to the winners. What a leak is worth depends on the whole
# pipeline, so **run your own on random walks**. If it wins on well over half of them,
# it leaks.
#
# ## A detector
#
# That method misses any leak that does not make a winner. There is a sharper test,
# which comes straight from the definition. If a forecast uses nothing from after its
# origin, then changing what comes after cannot change the forecast. So:
#
# 1. Run the whole pipeline, fitting included.
# 2. Choose one of the origins as the **cutoff**, change the data after it, and run the
#    pipeline again.
# 3. Compare the forecasts whose origins are at or before the cutoff. None may move.


# %% tags=["slide-code", "slide"]
def movement(pipeline, data, cutoff):
    altered = data.copy()
    altered.loc[cutoff + 1 :] += 100
    before, after = (pipeline(d).set_index("cutoff")["Model"] for d in (data, altered))
    return (after - before).abs().loc[:cutoff]


moved = {
    "Centred average": movement(partial(smoothed, leak=True), walk, 900),
    "Trailing average": movement(partial(smoothed, leak=False), walk, 900),
}
pd.DataFrame(moved).tail(4).rename_axis("Origin").round(2)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.claim(
    trailing_still=moved["Trailing average"].max() < 1e-9,
    centred_moves=moved["Centred average"][900] > 50,
    earlier_still=moved["Centred average"].loc[:899].max() < 0.1,
)

# %% [markdown]
# We raised everything after day 900 by a hundred. With the trailing average no earlier
# forecast moves{eval}`r.trailing_still`. With the centred one, the forecast made on day
# 900 jumps, though nothing known on that day has changed{eval}`r.centred_moves`.
# Earlier ones hardly move{eval}`r.earlier_still`, so the comparison must run right up
# to the cutoff.
#
# `check_leaks` does the same at several cutoffs, from the first origin to the last. It
# lowers the future as well as raising it, since a rise may leave a minimum unchanged.
# We run it on the whole gallery, on one walk. Will it catch the single scaler, which
# made almost no difference to ridge's score?

# %% tags=["slide"]
outcomes = pd.DataFrame()
for name, pipeline in gallery.items():
    for version, leak in {"Leaky": True, "Repaired": False}.items():
        report = check_leaks(partial(pipeline, leak=leak), walk)
        outcomes.loc[name, version] = report.outcome
outcomes

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.claim(
    all_caught=(outcomes["Leaky"] == "leak").all(),
    all_cleared=(outcomes["Repaired"] == "no leak found").all(),
)

# %% [markdown]
# Here it catches every leak{eval}`r.all_caught` and clears every
# repair{eval}`r.all_cleared`. It needs no score, so a leak that is worth nothing shows
# as plainly as one that is worth a lot.
#
# ### Checking the book's own network
#
# Later chapters train through `Network`, which handles the windows, scaling and early
# stopping. We check it on the S&P 500's returns, with `backtest`, which forecasts from
# each origin and here refits every 100 origins. To be sure that the check *can* fail,
# we then smooth the prices first.

# %%
close = load("sp500")["Close"].tail(1000)


def forecast_index(prices):
    small = Recurrent("SimpleRNN", units=16, dense=0)
    network = Network(window=WINDOW, returns=True, build=small, epochs=3)
    origins = prices.index[TEST_START:-1]
    return backtest(prices, {"RNN": network}, origins, refit_every=100)


def smooth_first(prices):
    return forecast_index(prices.rolling(3, center=True, min_periods=1).mean())


with warnings.catch_warnings():
    warnings.simplefilter("ignore", RangeWarning)  # the altered prices are far out
    reports = [check_leaks(forecast_index, close), check_leaks(smooth_first, close)]
print(*reports, sep="\n")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.ran_on("100 simulated random walks", close)
r.claim(network_clean=[x.outcome for x in reports] == ["no leak found", "leak"])

# %% [markdown]
# The network passes, and the smoothed version does not{eval}`r.network_clean`. The
# pipeline must give the same result each time, so `Network` sets its own seed.
#
# ## What the detector cannot see
#
# The report says "no leak *found*". The detector watches only what happens inside the
# function that you give it, at the cutoffs that it tries. Here are three leaks that it
# misses. We fix the best of 50 by hand, misdate a column beforehand, and check the
# missing gap at day 900 alone.

# %% tags=["hide-input"]
slopes, _, test = candidates(walk)
favourite = errors(slopes, test).argmin()  # we looked at the test, and remember
misdated = walk.assign(other=walk["other"].shift(-1).ffill())  # the file came this way

by_hand = partial(best_of_many, leak=False, winner=favourite)
faultless = partial(same_day, leak=False)
one_fit = partial(no_gap, leak=True, refit_every=TEST_DAYS)
missed = {
    "Winner picked by hand": check_leaks(by_hand, walk),
    "Column dated a day early": check_leaks(faultless, misdated),
    "No gap, one late cutoff": check_leaks(one_fit, walk, cutoffs=[900]),
}
for name, report in missed.items():
    print(f"{name}: {report.outcome}")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.exact(".0f", misdated_skill=skill(faultless(misdated), "Model"))
r.claim(all_missed=all(x.outcome == "no leak found" for x in missed.values()))

# %% [markdown]
# All three pass{eval}`r.all_missed`, and each stands for a family.
#
# - **Choices made outside the pipeline.** Once the winner is typed in as a setting, the
#   detector cannot repeat your choice. The defence is a test period that you look at
#   once, after the last choice.
# - **Leaks that are already in the data.** The misdated column gives a skill of
#   {eval}`r.misdated_skill`% with faultless code. Figures that were revised after their
#   date, series that were smoothed or scaled before you got them, and lists of only
#   those companies that survived are all of this kind. Find out how and when each
#   column was made.
# - **Leaks where it did not look.** With one fit, only the first few forecasts leak, so
#   a cutoff on day 900 comes too late. Try several cutoffs, and more than one
#   series. The detector also leaves alone columns of text, and any that you declare
#   `known` in advance, such as the calendar of [chapter 10](10_demand.py).
#
# A result with no leak may still be luck: see [chapter 7](07_walk_forward.py).
#
# ## Takeaways
#
# - A split in time does not protect you from a feature that looks ahead. Centred
#   smoothing and same-day inputs can fake a large skill on pure noise.
# - Never shuffle before you split. A model that memorises will look up the days on
#   either side, given a date among its features or targets that overlap.
# - Train only on samples whose *targets* are known at the origin, at every refit.
# - Fit a scaler on the training data alone. Refitted on the test, it can fake skill.
# - Picking on the test set gives a steady and believable gain. Pick on validation.
# - Run the whole pipeline on random walks, where it should not win. Then change the
#   future, and check that earlier forecasts do not move.
# - No detector sees what was done to the data, or decided by you, before the pipeline
#   began.
#
# ## Quiz

# %% jupyter={"source_hidden": true} tags=["remove-input"]
# Run this cell to see the quiz. It needs none of the others.
from lib.course.quizzes.showing import show_quiz

show_quiz("06_leaks")

# %% [markdown]
# Now try [the exercises](../exercises/06_leaks.py).
