# ---
# jupyter:
#   description: Train one LSTM to forecast every day up to the horizon, report its
#     error by step, and compare recursive, direct and multi-output forecasts.
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
#   keywords: stock price prediction, AAPL, multi-step forecast, multi-horizon, MIMO,
#     vector output, sequence-to-vector, many-to-many, overlapping forecasts, effective
#     sample size
# ---

# %% [markdown]
# # 5. Multi-output LSTM: a whole path of Apple's share price
#
# Can one network draw every day from tomorrow to the horizon? And if it comes out
# slightly ahead over hundreds of test paths, how much does that prove?
#
# By the end you will be able to train a network with an output for each step, report
# its error by horizon, count how much independent evidence a test really holds, and
# compare the three strategies fairly.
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
from lib.baselines import Drift, Persistence
from lib.data import load
from lib.evaluation import at_step, backtest, by_horizon, score
from lib.features import log_changes, prices_from_returns
from lib.networks import training
from lib.scaling import Scaling
from lib.splits import split, start_of_last
from lib.windowing import latest_window, make_windows, roll_forward

# %% [markdown]
# ## Many targets for each window
#
# This time the series is one company's shares, so it is in dollars. When a company
# divides its shares or pays out cash, the price drops though nobody is poorer. Our
# prices are *adjusted* to remove those drops.
#
# The inputs are those of [chapter 3](03_multivariate_one_step.py), the log changes of
# the five columns of each bar. With `path=True` a sample's target is a **path**: all of
# the next `HORIZON` daily returns.

# %% alt="Apple's adjusted closing price on a logarithmic scale, rising about tenfold, with training, validation and test periods shaded."
WINDOW = 50  # trading days; try 10 to 100
HORIZON = 10  # trading days; try 3 to 20
bars = load("apple")
close, changes = bars["Close"], log_changes(bars)
test_start = start_of_last(0.2, bars.index)

samples = make_windows(
    changes, changes["Close"], window=WINDOW, horizon=HORIZON, path=True
)
train, validation, test = split(samples, test_start)
title = "Apple rose strongly before the test began"
plots.series(close, title, "Close ($, log scale)", [train, validation, test], log=True)

# %%
print(f"Training   {train}\nValidation {validation}\nTest       {test}")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.ran_on(bars)
r.spelled(horizon=HORIZON, shared=HORIZON - 1, understated=round(np.sqrt(HORIZON)))


# %% [markdown]
# `y` now has {eval}`r.horizon` columns. A training path must have *ended* by the first
# origin of the next part, so `split` has left a gap of {eval}`r.shared` samples at each
# boundary, as [chapter 4](04_direct_horizon.py) explained.
#
# ## A network with many outputs
#
# The last layer has one unit for each step of the path. We take that number from the
# targets, because Keras would not complain about a mismatch: with one output and
# {eval}`r.horizon` targets it would quietly compare the one with all {eval}`r.horizon`.


# %% tags=["slide-code"]
def lstm(shape, outputs):
    model = keras.Sequential(
        [
            keras.Input(shape),
            keras.layers.LSTM(32),
            keras.layers.Dense(32, activation="relu"),
            keras.layers.Dense(outputs),
        ]
    )
    model.compile(optimizer="adam", loss="huber", steps_per_execution=32)
    return model


# %%
scaling = Scaling.fit(train, RobustScaler())
keras.utils.set_random_seed(42)
model = lstm(train.X.shape[1:], outputs=train.y.shape[1])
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


def predict_returns(windows):
    return scaling.restore(model.predict_on_batch(scaling.inputs(windows)))


# %%
history = model.history.history
model.summary()

# %% alt="Training and validation loss by epoch. Both lines are nearly flat."
plots.losses(history, "As in chapter 3, the curves barely move", "Huber loss")

# %% [markdown] tags=["slide"]
# The loss is an average over all {eval}`r.horizon` steps.
#
# ## From returns to a path of prices
#
# The price $h$ days after the origin is the price at the origin grown by all the
# returns up to that day:
#
# $$\hat y_{t+h} = y_t \exp(\hat r_{t+1} + \dots + \hat r_{t+h}) .$$
#
# That is a cumulative sum along each row. Only $y_t$ is a real price. Applying each
# day's forecast return to the *actual* price of the day before would be a leak, and
# would turn one {eval}`r.horizon`-day forecast into {eval}`r.horizon` one-day
# forecasts.

# %% tags=["slide-code"]
returns = predict_returns(test.X)
at_origin = close[test.origins].to_numpy()
prices = at_origin[:, np.newaxis] * np.exp(returns.cumsum(axis=1))
assert np.allclose(prices, prices_from_returns(at_origin, returns))

baselines = {"Persistence": Persistence(), "Drift": Drift()}
table = backtest(close, baselines, test.origins, HORIZON)
table["LSTM"] = prices.ravel()  # the table runs through each origin's steps in turn

# %% [markdown]
# Here is one path. So as not to pick a lucky one, we take the last.

# %% alt="Ten known closes, then the days ahead. The actual prices move about by several dollars. The three forecasts are nearly straight lines that stay close to the last known price."
origin = test.origins[-1]
last = table[table["cutoff"] == origin]
forecasts = {name: last[name] for name in ["Persistence", "Drift", "LSTM"]}

title = "The forecast is nearly a straight line; the outcome is not"
past = close[:origin].tail(10)
plots.paths(past, forecasts, title, "Close ($)", "Trading days", actual=last["y"])

# %% [markdown]
# The forecast does not look like a share price, and that is no fault. Nobody knows on
# which days the price will zigzag, and guessed zigzags would only add to the error.
#
# ## Error by horizon
#
# One path is an anecdote. Over all the test paths and all {eval}`r.horizon` steps:

# %% tags=["slide"]
score(table).round(2)

# %% [markdown]
# A single average mixes an easy problem, tomorrow, with a hard one, {eval}`r.horizon`
# trading days off. Always break it down. How do you expect the error at the last step
# to compare with that at the first: {eval}`r.horizon` times as large?

# %%
errors = by_horizon(table, "MAE")
errors.round(2)

# %% alt="MAE rises with the horizon along a curve that flattens like a square root. The lines for persistence, drift and the network lie close together."
title = "The horizon matters far more than the model"
plots.lines(errors, title, "Trading days ahead", "MAE ($)")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
scores = score(table)
mae = scores["MAE"]
growth = errors.loc[HORIZON, "Persistence"] / errors.loc[1, "Persistence"]
r.exact(
    ".2f",
    persistence_mae=mae["Persistence"],
    persistence_rmse=scores.loc["Persistence", "RMSE"],
    drift_mae=mae["Drift"],
)
r.exact(".1f", growth=growth, root_horizon=np.sqrt(HORIZON))
r.trained(".2f", lstm_mae=mae["LSTM"], lstm_last_mae=errors.loc[HORIZON, "LSTM"])
r.margin(".1f", lstm_skill=scores.loc["LSTM", "skill %"])
r.claim(
    like_random_walk=abs(growth / np.sqrt(HORIZON) - 1) < 0.1,
    all_alike=mae.max() / mae.min() < 1.02,
)


# %% [markdown]
# Persistence's error at the last step is {eval}`r.growth` times its error at the first.
# Independent surprises partly cancel, so for a random walk the factor would be the
# square root of {eval}`r.horizon`, or {eval}`r.root_horizon`. Apple is close to
# that{eval}`r.like_random_walk`.
#
# The models are within 2% of one another{eval}`r.all_alike`. Over the whole path the
# network's MAE is {eval}`r.lstm_mae` dollars and that of persistence is
# {eval}`r.persistence_mae`, a skill of {eval}`r.lstm_skill`%. Drift scores
# {eval}`r.drift_mae`. With gaps so small, the measure can decide the order: compare the
# RMSE column.
#
# ## What the network has learned
#
# We draw the forecast paths as percentage changes from the price at the origin, which
# is the `Persistence` column. Half of the real outcomes fell in the grey band. Drift
# bends a little because it takes a separate median for each step.


# %% alt="A narrow fan of thin forecast paths, all rising gently, close to the drift line and mostly just below it. A band that shows the middle half of the actual outcomes is much wider than the fan."
def as_percent(column):
    return 100 * (table[column] / table["Persistence"] - 1).to_numpy().reshape(
        -1, HORIZON
    )


steps = np.arange(1, HORIZON + 1)
ax = plots.axes(
    "The network's paths are drift with a wobble", "Trading days ahead", "Change (%)"
)
quartiles = np.percentile(as_percent("y"), [25, 75], axis=0)
ax.fill_between(
    steps, *quartiles, color=plots.GREY, alpha=0.2, label="Middle half of outcomes"
)
ax.plot(steps, as_percent("LSTM")[::10].T, color=plots.NETWORK, alpha=0.15)
ax.plot(
    steps,
    as_percent("LSTM").mean(axis=0),
    color=plots.NETWORK,
    label="LSTM (mean in bold)",
)
ax.plot(
    steps,
    as_percent("Drift")[0],
    color=plots.colours(["Drift"])["Drift"],
    label="Drift",
)
plots.legend(ax)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.claim(paths_rise=(as_percent("LSTM")[:, -1] > 0).mean() > 0.95)

# %% [markdown]
# Nearly all the paths rise{eval}`r.paths_rise`, and by much the same amount. Does the
# window matter at all? We give every origin the network's *average* path. (That uses
# hindsight, so it is a diagnosis and not a forecast.)

# %% tags=["slide"]
flattened = table.copy()
mean_path = np.exp(returns.mean(axis=0).cumsum())
flattened["LSTM, same path every day"] = (at_origin[:, np.newaxis] * mean_path).ravel()
score(flattened, ["MAE"]).round(2)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
flat_mae = score(flattened)["MAE"].iloc[-1]
r.trained(".2f", flat_mae=flat_mae)
gain = np.abs(as_percent("y")) - np.abs(as_percent("y") - as_percent("LSTM"))
rose = as_percent("y")[:, -1] > 0
r.claim(
    window_unused=abs(flat_mae - mae["LSTM"])
    < abs(mae["Persistence"] - mae["LSTM"]) / 2,
    wins_on_rises=gain[rose].mean() > 0 > gain[~rose].mean(),
)

# %% [markdown]
# The MAE hardly moves{eval}`r.window_unused`: it is {eval}`r.flat_mae`. What the
# network has learned is a steady upward slope, as drift has. That wins over the
# periods when the shares rise and loses over those when they
# fall{eval}`r.wins_on_rises`.
#
# ## How much evidence is that?
#
# We have hundreds of test paths, but neighbouring paths share {eval}`r.shared` of their
# {eval}`r.horizon` days. One bad day spoils {eval}`r.horizon` of them. We can watch the
# overlap fade by correlating each {eval}`r.horizon`-day error with the one made some
# origins later.

# %% alt="The correlation between errors at the last step falls in a straight line, from high for neighbouring origins to about zero for origins a whole horizon apart, and stays near zero after that."
furthest = at_step(table, HORIZON)
miss = furthest["y"] - furthest["LSTM"]
lags = np.arange(1, 2 * HORIZON + 1)

title = "Errors are correlated for as long as their paths overlap"
ax = plots.axes(title, "Days between the two origins", "Correlation", height=3)
ax.bar(lags, [miss.autocorr(lag) for lag in lags], color=plots.NETWORK)
ax.set_xticks(lags[1::2])
plt.show()

# %% [markdown]
# Paths that start at least {eval}`r.horizon` days apart share no days, so we treat them
# as *independent*: one tells us nothing about another. Is the network's lead luck? For
# each origin we take its MAE over the path minus that of persistence, so a negative
# difference favours the network. The standard error of a mean is the standard deviation
# divided by $\sqrt n$, where $n$ counts independent values. We try it with $n$ as the
# number of paths, and as that number divided by {eval}`r.horizon`.

# %% tags=["slide-code", "slide"]
gap = (table["y"] - table["LSTM"]).abs() - (table["y"] - table["Persistence"]).abs()
gap = gap.groupby(table["cutoff"]).mean()

counts = pd.Series(
    {"Every path": len(gap), "Separate paths": round(len(gap) / HORIZON)}
)
evidence = counts.to_frame("Paths").assign(Difference=gap.mean())
evidence["Standard error"] = gap.std() / np.sqrt(counts)
evidence.round(3)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.exact(".0f", paths=counts.iloc[0], separate_paths=counts.iloc[1])
r.claim(
    overlap_fades=miss.autocorr(1) > 0.8 and abs(miss.autocorr(HORIZON)) < 0.1,
    could_be_luck=abs(gap.mean()) < 2 * evidence["Standard error"].iloc[1],
)

# %% [markdown]
# The correlation is high for neighbours and gone at {eval}`r.horizon`
# days{eval}`r.overlap_fades`, so our {eval}`r.paths` paths hold about
# {eval}`r.separate_paths` separate ones. Counting them all makes the standard error
# about {eval}`r.understated` times too small, which could pass off luck as skill. The
# network's lead is less than two of the larger standard errors{eval}`r.could_be_luck`:
# it could easily be luck. Dividing by the horizon is a cautious rule of thumb; the test
# that it stands in for is in [chapter 7](07_walk_forward.py).
#
# ## The three strategies, on the same origins
#
# Would another strategy have done better? Recursion meets an obstacle at once. To take
# its second step it needs a window that ends *tomorrow*, with all five columns. A
# network that forecasts only the close cannot supply tomorrow's high, low or volume.

# %%
try:
    roll_forward(predict_returns, test.X, HORIZON)
except ValueError as error:
    print(error)

# %% [markdown]
# Filling those columns with their actual values is a leak. Filling them with zeros
# shows the network days unlike any that it trained on. The honest choices are to
# forecast all five columns, or to drop the four. We drop them for all three strategies,
# so that they read the same inputs. `train_on` trains a network, with chapter 3's
# quicker stand-in for `fit`, and returns its forecasting function.

# %% tags=["slide-code"]
daily = changes["Close"]


def train_on(inputs, target, **shape):
    samples = make_windows(inputs, target, window=WINDOW, **shape)
    early, late, _ = split(samples, test_start)
    scale = Scaling.fit(early, RobustScaler())
    network = training.train(lstm, scale.apply(early), scale.apply(late))
    return lambda windows: scale.restore(network(scale.inputs(windows)))


one_step = train_on(daily, daily)
whole_path = train_on(daily, daily, horizon=HORIZON, path=True)
total_return = daily.rolling(HORIZON).sum().dropna()
direct = train_on(daily[total_return.index], total_return, horizon=HORIZON)

# %% [markdown]
# A direct path would take {eval}`r.horizon` networks. We train only the one for the
# last step, and compare there.
#
# `split` starts a test at the first sample whose targets all lie in the test period. A
# direct sample has only the last of those targets, so it qualifies {eval}`r.shared`
# origins sooner than a path. Scores must come from the *same* origins, so we give all
# three networks the close column of `test.X`.

# %% tags=["slide"]
X = test.X[:, :, [changes.columns.get_loc("Close")]]
total_returns = {
    "Recursive": roll_forward(one_step, X, HORIZON).sum(axis=1),
    "Direct": direct(X).ravel(),
    "Multi-output": whole_path(X).sum(axis=1),
}
contest = furthest.drop(columns="LSTM")
for name, total in total_returns.items():
    contest[name] = at_origin * np.exp(total)
score(contest).round(2)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
scores = score(contest)
mae = scores["MAE"]
r.trained(
    ".2f",
    recursive_mae=mae["Recursive"],
    direct_mae=mae["Direct"],
    multi_mae=mae["Multi-output"],
)
r.claim(
    no_strategy_wins=mae[list(total_returns)].min() > 0.98 * mae[list(baselines)].min()
)

# %% [markdown]
# At {eval}`r.horizon` days the recursive network scores {eval}`r.recursive_mae`
# dollars, the direct one {eval}`r.direct_mae` and the multi-output one
# {eval}`r.multi_mae`. None cuts the lower baseline MAE by even
# 2%{eval}`r.no_strategy_wins`. No strategy can help when the networks have found no
# signal to carry ahead. To rank the three would take several seeds and the test of
# [chapter 7](07_walk_forward.py).
#
# ## Beyond the data

# %% alt="The last thirty closes, then the forecast days. Persistence is flat, and drift and the network rise gently."
future = {name: b.fit(close, HORIZON).predict(close) for name, b in baselines.items()}
future_returns = predict_returns(latest_window(changes, WINDOW))
future["LSTM"] = prices_from_returns(close.tail(1), future_returns)

title = "Beyond the data: another nearly straight line"
plots.paths(close.tail(30), future, title, "Close ($)", "Trading days")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.text(last_day=close.index[-1])
r.exact(".2f", last_close=close.iloc[-1])
r.trained(".2f", future_close=future["LSTM"][0, -1])

# %% [markdown]
# From {eval}`r.last_close` dollars on {eval}`r.last_day`, the network forecasts
# {eval}`r.future_close` {eval}`r.horizon` trading days later. Its average miss at that
# distance was {eval}`r.lstm_last_mae` dollars.
#
# ## Takeaways
#
# - A multi-output network needs an output for each step. Rebuild prices from the
#   *cumulative* returns and the price at the origin alone.
# - Report error by horizon. For a price, even a good model's error grows roughly as
#   $\sqrt h$.
# - If a gain survives replacing every forecast by the average one, it is drift.
# - Overlapping forecasts are not independent. Divide their number by the horizon before
#   you are impressed by it.
# - Recursion needs a forecast of every input that is not known in advance.
#
# ## Quiz

# %% jupyter={"source_hidden": true} tags=["remove-input"]
# Run this cell to see the quiz. It needs none of the others.
from lib.course.quizzes.showing import show_quiz

show_quiz("05_multi_output")

# %% [markdown]
# Now try [the exercises](../exercises/05_multi_output.py).
