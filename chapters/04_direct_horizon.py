# ---
# jupyter:
#   description: Forecast the S&P 500 several days ahead with a stacked LSTM, leave
#     a gap at the split, compare four error measures, and read the errors.
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
#   keywords: stock price prediction, stock market, SPX, GSPC, forecast horizon, error
#     metrics, evaluation metrics, accuracy, MAE, RMSE, MAPE, residual analysis, purging,
#     embargo
# ---

# %% [markdown]
# # 4. Direct multi-step forecast: the S&P 500, several days ahead
#
# Few decisions are about tomorrow alone. What changes when the target is days away?
#
# The targets must be lined up differently, and the split needs a gap. By the end you
# will be able to build a direct forecast for any horizon without a leak, choose among
# four error measures, and read a plot of errors to see *why* a model fails.
#
# *About 30 minutes to read, and about a minute to run.*

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
from lib.course.results import Results

r = Results()

# %%
import keras
import numpy as np
import pandas as pd
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from lib import plots
from lib.baselines import Drift, Persistence
from lib.data import load
from lib.evaluation import at_step, backtest, score
from lib.features import log_changes
from lib.networks import training
from lib.scaling import Scaling
from lib.splits import split, start_of_last
from lib.windowing import latest_window, make_windows

# %% [markdown]
# ## Three ways to look further ahead
#
# The *horizon* is how far ahead we forecast, such as five trading days, which is one
# week unless there is a holiday. Some tutorials call that the "prediction interval",
# but in forecasting a **prediction interval** is something else: a range, such as
# "between 5,900 and 6,100", that should hold the outcome with a stated probability.
#
# There are three common strategies for a horizon beyond one step.

# %% alt="Three rows, each with a window followed by three future steps. Recursive: arrows hop from one step to the next. Direct: a separate arrow runs from the origin to each step. Multi-output: one arrow leads to a block that holds all three steps."
plots.diagrams.strategies("Three ways to forecast several steps")

# %% [markdown] tags=["slide"]
# | Strategy | In its favour | Against it |
# |---|---|---|
# | **Recursive**, as in [chapter 2](02_univariate_monthly.py) | One model serves any horizon | It feeds on its own errors, and if it reads volume it must forecast volume too |
# | **Direct**, this chapter | Trained on exactly the question that is asked | A model for each horizon, and they may disagree |
# | **Multi-output**, [chapter 5](05_multi_output.py) | One model gives the whole path | The horizon is fixed when it is built |
#
# ## Shift the target; keep every row
#
# A direct sample is an ordinary window whose target lies $h$ rows after the origin in
# place of one. It is easiest to see on a series in which each value is its own row
# number.

# %% alt="Two panels show a rising line. In each, three values form the window, and the target is the value five rows after the origin. The four rows between are neither input nor target."
toy = make_windows(range(14), window=3, horizon=5)
plots.diagrams.window(toy[:2], "The target lies five rows after the origin", "Value")

# %% [markdown]
# The first window holds 0, 1 and 2, so its origin is row 2 and its target is row 2 + 5
# = 7. The next sample starts just one row later.
#
# A shortcut is to keep every fifth row and forecast one step on the thinned series.
# That has the right horizon, but it discards four samples in five, and hides four days
# in five from the window. Shifting the target loses only the last $h$ origins, whose
# targets have not happened yet.
#
# ## The gap that a horizon forces
#
# Suppose that the first test target is on a Friday. Its origin is the Friday before. If
# training simply runs up to the first test target, then the last training targets are
# Monday to Thursday of the week between, and the model has been shown most of the week
# that it is asked to forecast.
#
# The rule is that **no target in one part may come after the first origin of the next
# part**. So $h - 1$ samples have to be dropped at each boundary: between training and
# validation, and between validation and test. For a horizon of one that is none, which
# is why we have not seen a gap before. Here is a short series, split with a horizon of
# five.

# %% alt="A staircase of samples, each a bar for its window and a diamond for its target. Training samples come first, then four hollow samples that are dropped, then validation, four more dropped samples, and the test. No training or validation diamond lies to the right of the next part's first origin."
toy = make_windows(range(34), window=4, horizon=5)
toy_parts = split(toy, test_start=29, validation=0.4)
plots.diagrams.split(toy, toy_parts, "Four samples are dropped at each boundary")

# %% jupyter={"source_hidden": true} tags=["remove-input"]
# Gives that figure its sliders in the web edition; no need to read it.
from lib.course import interactive

interactive.split(rows=34, window=4, horizon=5, test_start=29, validation=0.4)

# %% [markdown]
# Each vertical dotted line is a part's first origin. The hollow samples have targets to
# the right of it, which were not yet known, so they go. The *windows* of different
# parts do overlap, and that is fine: a forecast may read any row up to its origin.
#
# In the web edition the figure has sliders. Guess first: which of them will change the
# size of the gaps?
#
# Keras's `validation_split` argument leaves no such gap, which is why this book always
# passes `validation_data`.

# %% alt="The S&P 500 from 2010 with training, validation and test periods shaded. The index rises above its highest training value during validation, falls back, and then climbs far above it in the test period."
WINDOW = 50  # trading days; try 10 to 100
HORIZON = 5  # trading days; try 2 to 20
close = load("sp500")["Close"].loc["2010":]
test_start = start_of_last(0.2, close.index)
samples = make_windows(close, window=WINDOW, horizon=HORIZON)
train, validation, test = split(samples, test_start)

title = "Once again the index climbs out of the training range"
plots.series(close, title, "S&P 500 (points)", [train, validation, test])

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.ran_on(close)
r.spelled(window=WINDOW, horizon=HORIZON)
dropped = len(samples) - len(train) - len(validation) - len(test)
r.exact(",.0f", samples=len(samples), dropped=dropped, test_days=len(test))

# %% [markdown]
# The two gaps cost {eval}`r.dropped` samples out of {eval}`r.samples`.
#
# ## A deeper network
#
# We read {eval}`r.window` closes and, like the published recipe for this problem,
# *stack* two LSTMs. With `return_sequences=True` the first passes on its state at every
# step, not only the last, so the second has a sequence to read.


# %% alt="A row of boxes. A window with 1 feature enters an LSTM that puts out 50 numbers at every step, a second LSTM that puts out 50 numbers, a dense layer of 25, and a dense layer of one." tags=["slide-code"]
def stacked(shape, outputs):
    model = keras.Sequential(
        [
            keras.Input(shape),
            keras.layers.LSTM(50, return_sequences=True),
            keras.layers.LSTM(50),
            keras.layers.Dense(25, activation="relu"),
            keras.layers.Dense(outputs),
        ]
    )
    model.compile(optimizer="adam", loss="mse", steps_per_execution=32)
    return model


keras.utils.set_random_seed(42)
model = stacked((WINDOW, 1), outputs=1)
plots.diagrams.network(model, "The first LSTM hands the second a whole sequence")

# %%
model.summary()


# %% [markdown]
# Nothing in the network mentions the horizon. It lives entirely in the targets. We
# train with early stopping, from a function that we shall use again.


# %%
def fit(model, scaling, train, validation):
    stop = keras.callbacks.EarlyStopping(patience=3, restore_best_weights=True)
    return model.fit(
        *scaling.apply(train),
        validation_data=scaling.apply(validation),
        epochs=20,
        batch_size=32,
        shuffle=False,
        callbacks=[stop],
        verbose=0,
    ).history


# %% alt="Training and validation loss by epoch for the stacked network, with the best validation epoch marked."
scaling = Scaling.fit(train, MinMaxScaler())
history = fit(model, scaling, train, validation)
plots.losses(history, "Early stopping keeps the best validation epoch", "MSE")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.claim(loss_rises=max(history["loss"]) > max(history["loss"][0], history["loss"][-1]))

# %% [markdown]
# The training loss rises before it falls{eval}`r.loss_rises`, a first hint of trouble.
# In chapter 2 we spent the test on finding a fault. This time we look for faults on the
# validation days.
#
# ## Four ways to measure a miss
#
# The baselines forecast all {eval}`r.horizon` steps, and `at_step` keeps the last.
# Persistence here is the close at the origin, a full {eval}`r.horizon` days before the
# target. Comparing with the close one day before the target would give the baseline
# prices that the network never saw.

# %% tags=["slide"]
baselines = {"Persistence": Persistence(), "Drift": Drift()}


def baseline_table(part):
    return at_step(backtest(close, baselines, part.origins, HORIZON), HORIZON)


def from_levels(windows):
    return scaling.restore(model.predict_on_batch(scaling.inputs(windows))).ravel()


trial = baseline_table(validation)
trial["LSTM on levels"] = from_levels(validation.X)
measures = ["MAE", "RMSE", "MAPE %", "median APE %"]
score(trial, measures).round(2)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
scores = score(trial, measures)
levels, persistence = scores.loc["LSTM on levels"], scores.loc["Persistence"]
r.exact(".1f", trial_persistence_mape=persistence["MAPE %"])
r.trained(".0f", accuracy=100 - levels["MAPE %"])
r.trained(".1f", trial_levels_mape=levels["MAPE %"])
r.claim(loses_on_all=(levels > persistence).all())

# %% [markdown] tags=["slide"]
# MAE and RMSE are in points, so they give most weight to the years in which the index
# was highest. The other two first turn each miss into an **absolute percentage error**,
# $100\,|y - \hat y|\,/\,y$. **MAPE** is the mean of those, and **median APE** is the
# one in the middle: half the forecasts do better.
#
# | Measure | Use it when | Beware |
# |---|---|---|
# | MAE | each point of error costs the same | not comparable between series |
# | RMSE | one miss of 10 hurts more than two of 5 | a few days can decide it |
# | MAPE | the level changes, or you compare series | undefined at zero; misses count more when the actual is low, so guessing low pays |
# | Median APE | you want the typical day | blind to the worst days |
#
# A MAPE of {eval}`r.trial_levels_mape`% is often reported as "{eval}`r.accuracy`%
# accurate". But persistence has a MAPE of {eval}`r.trial_persistence_mape`%. The
# network loses on all four measures{eval}`r.loses_on_all`, and on the very days that
# chose its best epoch.
#
# ## Read the errors
#
# A score says how much a model misses by. The errors themselves, actual minus forecast,
# say how. Those of a good model scatter around zero and have nothing to do with
# anything known at the origin, because any pattern in them could be used to improve the
# forecast.

# %% alt="Two panels of validation errors. Against time they are mostly positive in the first half of the period and often negative in the second. Against the level of the index they form a rising cloud, which lies mostly above zero to the right of the training peak."
title = "The forecast is too low at high levels, and too high at low ones"
plots.residuals(trial, "LSTM on levels", title, "points", highest=train.y.max())

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
error, level = trial["y"] - trial["LSTM on levels"], trial["Persistence"]
r.trained(".2f", level_correlation=error.corr(level))
r.margin(".0f", low_share=100 * (error[level > train.y.max()] > 0).mean())
inside = level <= train.y.max()
r.claim(
    grows_with_level=error.corr(level) > 0.5,
    loses_in_range=(error[inside] < 0).mean() > 0.5
    and error[inside].abs().mean() > (trial["y"] - level)[inside].abs().mean(),
)

# %% [markdown]
# The error rises with the level at the origin{eval}`r.grows_with_level`, with a
# correlation of {eval}`r.level_correlation`. When the index stands above the training
# peak, {eval}`r.low_share`% of the forecasts are too low, which looks like chapter 2's
# saturation. But below the peak most are too *high*, and the network loses to
# persistence there as well{eval}`r.loses_in_range`. Saturation cannot explain that.
#
# The suspect is the recipe's `shuffle=False`. Every epoch then ends on the latest,
# highest prices, which leaves the forecasts pulled toward them. Shuffling the samples
# *within* the training part is no leak, so we try it, for no more epochs than before.
# `training.train` is chapter 3's quicker stand-in for `fit`.

# %%
parts = scaling.apply(train), scaling.apply(validation)
shuffled = training.train(stacked, *parts, shuffle=True, epochs=len(history["loss"]))
outputs = shuffled(scaling.inputs(validation.X))
trial["LSTM, shuffled"] = scaling.restore(outputs).ravel()

misses = trial[["LSTM on levels", "LSTM, shuffled"]].rsub(trial["y"], axis=0)
with_level = misses.corrwith(trial["Persistence"])
pd.DataFrame({"MAE": misses.abs().mean(), "Correlation with level": with_level}).round(
    2
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.exact(".0f", first_persistence_mae=persistence["MAE"])
r.claim(
    order_made_slope=abs(with_level.iloc[1]) < with_level.iloc[0]
    and misses.abs().mean().idxmin() == "LSTM, shuffled",
    shuffled_loses=misses.iloc[:, 1].abs().mean() > persistence["MAE"],
)

# %% [markdown] tags=["slide"]
# The order was part of the fault: shuffling lowers both the error and the
# slope{eval}`r.order_made_slope`. Yet the shuffled network still loses to
# persistence{eval}`r.shuffled_loses`, whose MAE is {eval}`r.first_persistence_mae`, and
# it will still saturate when the index climbs. Forecasting returns avoids both faults.
#
# ## The repair
#
# The inputs become daily returns. The target becomes the return over the whole horizon
# of $h$ days,
#
# $$\log\frac{y_{t+h}}{y_t} = r_{t+1} + r_{t+2} + \dots + r_{t+h} ,$$
#
# and not $r_{t+h}$, the return on the last day alone, from which no price could be
# rebuilt. We store each {eval}`r.horizon`-day return on the row where it *ends*, the
# day it becomes known. `make_windows` then picks it up {eval}`r.horizon` rows after the
# origin, and `split` leaves the right gap.

# %% tags=["slide-code"]
total_return = np.log(close).diff(HORIZON).dropna()
daily = log_changes(close).loc[total_return.index]
samples = make_windows(daily, total_return, window=WINDOW, horizon=HORIZON)
ret_train, ret_validation, ret_test = split(samples, test_start)

retrial = baseline_table(ret_validation)
at_origin = close[ret_validation.origins].to_numpy()
assert np.allclose(at_origin * np.exp(ret_validation.y.ravel()), retrial["y"])

# %% [markdown]
# If the *true* targets, put through the steps that the forecasts will take, do not give
# back the true prices, then something is misaligned.

# %%
keras.utils.set_random_seed(42)
ret_model = keras.Sequential(
    [keras.Input((WINDOW, 1)), keras.layers.LSTM(32), keras.layers.Dense(1)]
)
ret_model.compile(optimizer="adam", loss="mse", steps_per_execution=32)
ret_scaling = Scaling.fit(ret_train, StandardScaler())
fit(ret_model, ret_scaling, ret_train, ret_validation)


def growth(windows):
    scaled = ret_model.predict_on_batch(ret_scaling.inputs(windows))
    return np.exp(ret_scaling.restore(scaled)).ravel()


# %% alt="The repaired network's validation errors scatter on both sides of zero, through time and at every level of the index."
retrial["LSTM on returns"] = at_origin * growth(ret_validation.X)

title = "After the repair the errors scatter around zero"
plots.residuals(retrial, "LSTM on returns", title, "points", highest=train.y.max())

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
trial_mae = score(retrial)["MAE"]
error = retrial["y"] - retrial["LSTM on returns"]
r.exact(".1f", trial_persistence_mae=trial_mae["Persistence"])
r.trained(".1f", trial_repaired_mae=trial_mae["LSTM on returns"])
r.trained(".2f", overlap=error.autocorr())
r.claim(
    trend_gone=abs(error.corr(retrial["Persistence"])) < 0.15,
    trial_draw=abs(trial_mae["LSTM on returns"] / trial_mae["Persistence"] - 1) < 0.015,
)

# %% [markdown]
# The slope against the level has almost gone{eval}`r.trend_gone`, so we keep the
# repair, though it does no better than persistence{eval}`r.trial_draw`: an MAE of
# {eval}`r.trial_repaired_mae` against {eval}`r.trial_persistence_mae`. (The returns
# start {eval}`r.horizon` rows later, which shifts the validation days slightly.)
#
# One pattern remains: each error has a correlation of {eval}`r.overlap` with the one
# before. Monday's and Tuesday's forecasts share all but one of their days, so they miss
# alike. But Monday's miss cannot correct Tuesday's forecast: we learn it only
# {eval}`r.horizon` trading days later.
#
# ## The test
#
# Every choice is made, so we can score both networks on the test period. (These years
# are not wholly new to us: they are the end of chapter 2's test period, which taught us
# to use returns.)

# %% alt="Over the test period the index climbs. The forecast of the network on levels is a smooth line that falls further and further below it. The network on returns stays close to the index."
assert ret_test.origins.equals(test.origins)
table = baseline_table(test)
table["LSTM on levels"] = from_levels(test.X)
table["LSTM on returns"] = close[test.origins].to_numpy() * growth(ret_test.X)

title = "Far above the training range, the network on levels falls far short"
plots.forecasts(table, ["LSTM on levels", "LSTM on returns"], title, "S&P 500 (points)")

# %% tags=["slide"]
score(table, measures).round(2)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
scores = score(table, measures)
mae, persistence = scores["MAE"], scores.loc["Persistence"]
r.exact(
    ".2f",
    persistence_mae=persistence["MAE"],
    persistence_rmse=persistence["RMSE"],
    persistence_mape=persistence["MAPE %"],
    drift_mae=mae["Drift"],
)
r.trained(".0f", levels_mae=mae["LSTM on levels"])
r.trained(".1f", times_worse=mae["LSTM on levels"] / mae["Persistence"])
r.trained(".2f", repaired_mae=mae["LSTM on returns"])
r.claim(
    repair_beats_persistence=mae["LSTM on returns"] < mae["Persistence"],
    repair_matches_drift=abs(mae["LSTM on returns"] / mae["Drift"] - 1) < 0.015,
    no_lead_in_a_fall=retrial["y"].iloc[-1] < at_origin[0]
    and trial_mae["Drift"] > trial_mae["Persistence"],
)

# %% [markdown]
# The recipe's network misses by {eval}`r.levels_mae` points, {eval}`r.times_worse`
# times as much as persistence. The repaired network is ahead of
# persistence{eval}`r.repair_beats_persistence`, with an MAE of {eval}`r.repaired_mae`
# against {eval}`r.persistence_mae`. But it is very close to
# drift{eval}`r.repair_matches_drift`, at {eval}`r.drift_mae`. Both forecast a rise, and
# these years rose. Over the validation days the index fell, and drift had a higher MAE
# than persistence{eval}`r.no_lead_in_a_fall`. The repair removes the damage, and no
# more.
#
# Our {eval}`r.test_days` errors overlap, so they are less evidence than their number
# suggests. The next chapter takes that up.
#
# ## Beyond the data
#
# A direct model gives one number, for {eval}`r.horizon` days ahead, and says nothing
# about the days between.

# %% alt="The last thirty closes, then single markers at the horizon. Persistence, drift and the repaired network lie near the last close. The network trained on levels lies far below."
ahead = {
    name: b.fit(close, HORIZON).predict(close)[:, -1] for name, b in baselines.items()
}
ahead["LSTM on levels"] = from_levels(latest_window(close, WINDOW))
ahead["LSTM on returns"] = close.iloc[-1] * growth(latest_window(daily, WINDOW))

title = "The network trained on levels calls a crash"
plots.paths(
    close.tail(30), ahead, title, "S&P 500 (points)", "Trading days", horizon=HORIZON
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.text(last_day=close.index[-1])
r.exact(",.0f", last_close=close.iloc[-1])
r.trained(
    ",.0f",
    levels_ahead=ahead["LSTM on levels"].item(),
    repaired_ahead=ahead["LSTM on returns"].item(),
)
r.claim(calls_a_crash=ahead["LSTM on levels"].item() < 0.9 * close.iloc[-1])

# %% [markdown]
# From {eval}`r.last_close` points on {eval}`r.last_day`, the repaired network forecasts
# {eval}`r.repaired_ahead`. The first network forecasts {eval}`r.levels_ahead`, a
# crash{eval}`r.calls_a_crash`. That is a fact about the network, not a warning about
# the market.
#
# ## Takeaways
#
# - For a direct forecast, shift the target by the horizon and keep every row.
# - Leave a gap of $h - 1$ samples wherever one part of the data ends and the next
#   begins.
# - Give the baseline the same origin as the model.
# - A percentage error needs a baseline as much as any other.
# - Look for faults on the validation days. Plot the errors against time and against
#   the level; a pattern in either is a clue to the cause.
#
# ## Quiz

# %% jupyter={"source_hidden": true} tags=["remove-input"]
# Run this cell to see the quiz. It needs none of the others.
from lib.course.quizzes.showing import show_quiz

show_quiz("04_direct_horizon")

# %% [markdown]
# Now try [the exercises](../exercises/04_direct_horizon.py).
