# ---
# jupyter:
#   description: Feed an LSTM the NASDAQ's prices, volume and technical indicators,
#     test whether each input helps, and judge its calls of direction.
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
#   keywords: stock price prediction, stock market, IXIC, multiple input features, OHLCV,
#     technical analysis, feature selection, stationarity, directional accuracy, hit
#     rate, one-step forecast
# ---

# %% [markdown]
# # 3. Multivariate LSTM forecast: the NASDAQ, a day ahead
#
# A trading day leaves more behind than its closing price. Do the day's high, low and
# volume, or the indicators that chart readers swear by, help to forecast tomorrow?
#
# By the end you will be able to feed a network several columns, test whether an extra
# input earns its place, and judge a claim such as "it calls the direction correctly on
# most days".
#
# *About 30 minutes to read, and about a minute to run.*

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
from lib.course.results import Results

r = Results()

# %%
import keras
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.preprocessing import RobustScaler

from lib import plots
from lib.baselines import AlwaysUp, Drift, Persistence, Ridge
from lib.data import load
from lib.evaluation import backtest, score
from lib.features import average_gap, log_changes, prices_from_returns, rsi
from lib.networks import training
from lib.scaling import Scaling
from lib.splits import split, start_of_last
from lib.windowing import latest_window, make_windows

# %% [markdown]
# ## Five numbers a day
#
# The NASDAQ Composite is an index of the shares traded on the NASDAQ exchange, many of
# them in technology. Each row of our data is a *bar*: the day's first, highest, lowest
# and last value in points, and its *volume*, the number of shares traded. A model that
# reads several columns is **multivariate**; one that reads only the target's own past
# is **univariate**.

# %% tags=["slide"]
bars = load("nasdaq")
close = bars["Close"]
bars.tail(3).round().astype(int)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.ran_on(bars)

# %% [markdown]
# ## Make the inputs stationary
#
# A model learns from the past on the assumption that the future will be like it. A
# series is **stationary** if its statistical behaviour, such as its mean and its
# spread, is the same in every period. [Chapter 2](02_univariate_monthly.py) showed what
# happens to a network when the mean moves. So we replace every column with its log
# change from the day before, which for the close is the log return.

# %% alt="Two panels. The upper shows the index wandering over a wide range of levels. The lower shows its daily log returns, which stay centred on zero, with calm stretches and turbulent ones."
changes = log_changes(bars)

title = "The level wanders; the returns stay centred on zero"
top, bottom = plots.panels(title, rows=2, height=4.4, sharex=True)
top.plot(close, linewidth=1)
top.set_ylabel("Close (points)")
bottom.plot(changes["Close"], linewidth=0.5)
bottom.set(xlabel="Date", ylabel="Log return")
plt.show()

# %% [markdown]
# The mean is now steady. The spread is not: calm years alternate with wild ones, which
# is called *volatility clustering*. Returns are much nearer to stationary than prices
# are, but they are not all the way there.
#
# ### A day with no volume
#
# Real files have holes, and vendors often fill a missing volume with 0. The log of 0 is
# minus infinity, so a common fix is `log1p`, the log of one plus the volume. To see
# what that does, we blank the volume on one day ourselves.

# %% tags=["slide"]
damaged = bars["Volume"].iloc[100:105].copy()
damaged.iloc[2] = 0

comparison = {"Volume": damaged, "With log1p": np.log1p(damaged).diff()}
comparison["With log_changes"] = log_changes(damaged)
pd.DataFrame(comparison).iloc[1:].round(2).astype({"Volume": int})

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
spike = comparison["With log1p"].abs().max()
r.exact(".0f", spike=spike, zero_days=(bars["Volume"] == 0).sum())
r.exact(".2f", usual_volume_change=changes["Volume"].abs().median())

# %% [markdown]
# On a typical day the log volume moves by {eval}`r.usual_volume_change`. `log1p` turns
# the hole into a false fall and a false rise, of up to {eval}`r.spike`, which sit in
# every window that covers them. `log_changes` reads a zero volume as "not recorded":
# that day gets no change, and the next is compared with the last day that had a volume.
# It uses nothing from later rows. Our own file has {eval}`r.zero_days` such days.
#
# ## Windows with five features
#
# Each sample is now `WINDOW` days of five columns, and its target is the next day's
# return on the close. The origin is the moment after the market shuts, when the whole
# of that day's bar is known.

# %% tags=["slide-code", "slide"]
WINDOW = 50  # trading days; try 10 to 100
test_start = start_of_last(0.2, bars.index)
samples = make_windows(changes, changes["Close"], window=WINDOW)
train, validation, test = split(samples, test_start)
print(f"Training   {train}\nValidation {validation}\nTest       {test}")


# %% [markdown]
# Returns have *heavy tails*: a few days are far more extreme than the rest. Two choices
# keep those days from taking over.
#
# - A **robust scaler** subtracts the median and divides by the distance from the 25th
#   percentile to the 75th. One crash would move a minimum or a standard deviation, but
#   it hardly moves these.
# - The **Huber loss** acts like MSE for small misses and like MAE for large ones, so
#   one crash cannot dominate training.
#
# `Scaling` keeps one scaler for the five inputs and a separate one for the target, so
# that a forecast can be unscaled on its own.
#
# ## The network
#
# We shall train the same design on several sets of inputs, so it goes in a function.


# %% tags=["slide-code"]
def lstm(shape, outputs):
    model = keras.Sequential(
        [
            keras.Input(shape),
            keras.layers.LSTM(32),
            keras.layers.Dense(16, activation="relu"),
            keras.layers.Dense(outputs),
        ]
    )
    model.compile(optimizer="adam", loss="huber", steps_per_execution=32)
    return model


# %% alt="A row of boxes. A window with 5 features at each step enters an LSTM, which puts out 32 numbers; a dense layer makes 16, and a last dense layer makes one." tags=["slide-code"]
scaling = Scaling.fit(train, RobustScaler())
keras.utils.set_random_seed(42)
model = lstm(train.X.shape[1:], outputs=1)
stop = keras.callbacks.EarlyStopping(patience=3, restore_best_weights=True)
model.fit(
    *scaling.apply(train),
    validation_data=scaling.apply(validation),
    epochs=20,
    batch_size=32,
    shuffle=False,
    callbacks=[stop],
    verbose=0,
)
history = model.history.history
plots.diagrams.network(model, f"The LSTM boils {train.X[0].size} numbers down to 32")

# %%
model.summary()

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.exact(",.0f", weights=model.count_params())
r.claim(room_to_memorise=model.count_params() > len(train))

# %% [markdown]
# The model has {eval}`r.weights` weights. (The "optimizer params" in the summary are
# Adam's own running averages and play no part in a forecast.) That is more weights than
# there are training samples{eval}`r.room_to_memorise`, so it has plenty of room to
# memorise.

# %% alt="Training and validation loss over a handful of epochs. Both lines are almost flat, and the validation line lies below the training line."
plots.losses(history, "The network finds almost nothing to learn", "Huber loss")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
losses = np.array(history["val_loss"])
r.claim(
    first_epoch_enough=losses.min() > 0.99 * losses[0],
    validation_calmer=validation.y.std() < train.y.std()
    and losses[0] < history["loss"][0],
)


# %% [markdown]
# Compare this with the steep fall in [chapter 1](01_simple_rnn.py). The validation loss
# never falls even 1% below its first value{eval}`r.first_epoch_enough`. Either there is
# little to learn beyond the average return, or our training is at fault, with too high
# a learning rate, say. Ridge, which has no learning rate, will give a second opinion.
#
# The validation loss is *below* the training loss. That is not a sign of a good model:
# the validation period was simply calmer{eval}`r.validation_calmer`. Compare a curve
# with its own start, or with a baseline on the same days.
#
# ## From returns back to points
#
# The network forecasts a scaled return. We unscale it, and apply it to the close at the
# origin.


# %%
def forecast_close(model, scaling, windows, origins):
    returns = scaling.restore(model(scaling.inputs(windows)))
    return prices_from_returns(close[origins], returns).ravel()


# %% [markdown]
# We now field two drifts. The median daily growth is the right constant forecast if the
# score is MAE, and the mean is the right one for RMSE.
#
# `backtest` forecasts the column named `y`, so the close goes there, in points.
# `returns=True` has ridge work in log returns, and `inputs` adds the other four
# columns, so it reads the same windows as the network.

# %%
others = ["Open", "High", "Low", "Volume"]
baselines = {
    "Persistence": Persistence(),
    "Median drift": Drift("median"),
    "Mean drift": Drift("mean"),
    "Ridge": Ridge(window=WINDOW, returns=True, inputs=others),
}
data = changes[others].assign(y=close)
table = backtest(data, baselines, test.origins)
table["LSTM"] = forecast_close(model, scaling, test.X, test.origins)

# %% alt="Over the test period the forecast line covers the actual index almost exactly. In the enlarged last forty days it is the actual line shifted one day to the right."
title = "A perfect-looking forecast that runs one day late"
plots.forecasts(table, ["LSTM"], title, "Close (points)", zoom=40)

# %% [markdown]
# You have seen this chart before, for the random walk. Each forecast starts from the
# true close of the day before, so the line cannot stray. What skill do you expect?

# %% tags=["slide"]
score(table).round(2)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
scores = score(table)
mae = scores["MAE"]
r.exact(
    ".2f",
    persistence_mae=mae["Persistence"],
    persistence_rmse=scores.loc["Persistence", "RMSE"],
    drift_mae=mae["Median drift"],
    ridge_mae=mae["Ridge"],
)
r.exact(",.0f", test_days=len(table))
r.trained(".2f", lstm_mae=mae["LSTM"], lstm_rmse=scores.loc["LSTM", "RMSE"])
r.margin(".1f", lstm_skill=scores.loc["LSTM", "skill %"])
r.claim(
    all_alike=mae.max() / mae.min() < 1.02,
    ridge_finds_nothing=mae["Ridge"] >= mae[["Median drift", "Mean drift"]].max(),
    like_drift=abs(mae["LSTM"] / mae["Median drift"] - 1) < 0.01,
)

# %% [markdown]
# Over {eval}`r.test_days` days persistence has an MAE of {eval}`r.persistence_mae`
# points and the network {eval}`r.lstm_mae`, a skill of {eval}`r.lstm_skill`%. All five
# models are within 2% of one another{eval}`r.all_alike`. Median drift, a single number
# that never looks at the window, scores {eval}`r.drift_mae`, level with the
# network{eval}`r.like_drift`. Ridge's MAE is no lower than either
# drift's{eval}`r.ridge_finds_nothing`, so the second opinion agrees.
#
# ## Does it at least know the direction?
#
# A small error in points might hide a useful feel for which way the market will go. The
# **direction** score is the share of days on which the forecast moved the same way as
# the index. Its baseline is not a coin. Over long periods, stock indices have risen on
# more days than they have fallen, so the forecaster to beat is **always up**.
#
# Another test period would give a different share by luck alone. The typical size of
# that luck is the **standard error**. For a share $p$ of $n$ days that do not affect
# one another, it is $\sqrt{p(1-p)/n}$.

# %% tags=["slide"]
calls = backtest(
    close, {"Persistence": Persistence(), "Always up": AlwaysUp()}, test.origins
)
calls["LSTM"] = table["LSTM"]

hits = score(calls, ["direction %"]).drop("Persistence")  # it calls no direction
share = hits["direction %"] / 100
hits["standard error"] = 100 * np.sqrt(share * (1 - share) / len(calls))
hits.round(1)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
lstm_hits, up_hits = hits.loc[["LSTM", "Always up"], "direction %"]
standard_error = hits.loc["Always up", "standard error"]
r.exact(".1f", up_hits=up_hits, standard_error=standard_error)
r.margin(".1f", lstm_hits=lstm_hits)
r.claim(
    no_direction=abs(lstm_hits - up_hits) < 2 * standard_error,
    mostly_up=(table["LSTM"] > table["Persistence"]).mean() > 0.5,
)

# %% [markdown]
# The network is right on {eval}`r.lstm_hits`% of days, which sounds useful until you
# see that always up is right on {eval}`r.up_hits`%. The network says "up" on most days
# itself{eval}`r.mostly_up`.
#
# As a rough rule, a lead of less than two standard errors, here
# {eval}`r.standard_error` percentage points each, is not evidence. By that rule the
# contest with always up is inconclusive{eval}`r.no_direction`. The rule can miss a real
# lead when two forecasters mostly agree, since they share their luck; [chapter
# 7](07_walk_forward.py) has proper tests.
#
# ## Do more inputs help?
#
# Perhaps four of our five columns are only a distraction; or perhaps we need more. Two
# favourites of technical analysis are:
#
# - the gap between the close and its **moving average**, the mean of the last 10 or 50
#   closes;
# - the **relative strength index** (RSI), the share of the last few weeks' movement
#   that was upward, from 0 to 100.
#
# Both are computed from past closes, so they hold nothing that the history of the close
# does not. The hope is that they present it in a form that is easier to learn.

# %% tags=["slide-code"]
indicators = {
    "Gap 10": average_gap(close, 10),
    "Gap 50": average_gap(close, 50),
    "RSI": rsi(close),
}
features = changes.assign(**indicators).dropna()

choices = {
    "Close only": ["Close"],
    "Whole bar": list(bars.columns),
    "Bar and indicators": list(features.columns),
}

# %% [markdown]
# A 50-day average does not exist for the first 49 days, so `dropna` shortens the
# series. To be fair, we train all three networks afresh on the shortened one and score
# them on the same days. And since we are *choosing* inputs, the comparison that counts
# is on the validation days. `training.train` takes the same steps as our `fit`, with
# the same seed and settings, and is several times as quick.

# %% tags=["slide"]
simple = {"Persistence": Persistence(), "Median drift": Drift()}
tables = {}
for name, columns in choices.items():
    windows = make_windows(features[columns], features["Close"], window=WINDOW)
    train, validation, test = split(windows, test_start)
    net_scaling = Scaling.fit(train, RobustScaler())
    net = training.train(lstm, *map(net_scaling.apply, (train, validation)))
    for period, part in {"Validation": validation, "Test": test}.items():
        if period not in tables:  # start each period's table with the baselines
            tables[period] = backtest(close, simple, part.origins)
        tables[period][name] = forecast_close(net, net_scaling, part.X, part.origins)

errors = pd.DataFrame({f"{p} MAE": score(t)["MAE"] for p, t in tables.items()})
errors.round(2)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
networks = errors.loc[list(choices)]
for period in tables:
    names = [
        f"{key}_{period.lower()}" for key in ("close_only", "whole_bar", "indicators")
    ]
    r.trained(".2f", **dict(zip(names, networks[f"{period} MAE"], strict=True)))
r.claim(
    inputs_do_not_help=(networks.min() > 0.99 * networks.loc["Close only"]).all(),
    none_beats_drift=(networks.min() > 0.99 * errors.loc["Median drift"]).all(),
)

# %% [markdown]
# On the validation days the univariate network scores {eval}`r.close_only_validation`,
# the whole bar {eval}`r.whole_bar_validation`, and the bar with indicators
# {eval}`r.indicators_validation`. In neither period do the extra inputs cut the error
# by even 1%{eval}`r.inputs_do_not_help`, and no network is 1% better than
# drift{eval}`r.none_beats_drift`. When candidates are this close, keep the simplest.
# (The two columns are different years, at different levels of the index, so compare
# down a column and not across.)
#
# This does not show that no input could ever help. One index and one seed cannot reveal
# a gain of a fraction of a percent, which a trader might still value. What carries over
# is the method: same days, same design, one change at a time.
#
# ## Tomorrow
#
# The latest window ends with the last bar in the file.

# %% alt="The last thirty closes, which move by many points a day, then forecasts for the next day from the network, persistence and drift. The three markers nearly coincide with the last close."
tomorrow = forecast_close(
    model, scaling, latest_window(changes, WINDOW), close.index[-1:]
)
ahead = {name: b.fit(close).predict(close) for name, b in simple.items()}

title = "Every model says that tomorrow will be much like today"
plots.paths(
    close.tail(30), ahead | {"LSTM": tomorrow}, title, "Close (points)", "Trading days"
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.text(last_day=close.index[-1])
r.exact(",.0f", last_close=close.iloc[-1])
r.trained(",.0f", tomorrow=tomorrow.item())
r.claim(move_is_small=abs(tomorrow.item() - close.iloc[-1]) < mae["LSTM"])

# %% [markdown]
# The index closed at {eval}`r.last_close` on {eval}`r.last_day`, and the network
# forecasts {eval}`r.tomorrow` for the next trading day. The move that it calls is
# smaller than its own average miss{eval}`r.move_is_small`. Anyone who is given this
# forecast should be given that fact with it.
#
# ## Takeaways
#
# - Give a network inputs that behave alike in every period: changes, not levels.
# - Look at what a transformation does to the bad rows of a file, as well as to the good
#   ones.
# - If the first epoch is as good as any and the score is that of drift, the network has
#   found nothing beyond the average.
# - Compare direction with always up, and put a standard error beside it.
# - An input has to earn its place on validation days, against the same model without
#   it.
#
# ## Quiz

# %% jupyter={"source_hidden": true} tags=["remove-input"]
# Run this cell to see the quiz. It needs none of the others.
from lib.course.quizzes.showing import show_quiz

show_quiz("03_multivariate_one_step")

# %% [markdown]
# Now try [the exercises](../exercises/03_multivariate_one_step.py).
