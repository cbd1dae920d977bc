# ---
# jupyter:
#   description: See why an LSTM trained on S&P 500 prices fails, repair it by forecasting
#     returns, and roll it forward several months.
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
#   keywords: stock price prediction, stock market, SPX, GSPC, single variable, differencing,
#     extrapolation, recursive multi-step forecast, iterated forecast, autoregressive
# ---

# %% [markdown]
# # 2. Univariate LSTM forecast: the S&P 500, a month ahead
#
# Given the recent history of a stock index, can a network say where it will stand next
# month? A forecast like this, from the series' own past alone, is called univariate.
#
# We follow a published recipe, watch it fail, and find out why. (A *recipe*, here and
# in the next chapters, is a worked example of the kind that tutorials print: a network,
# its settings and its scores, and not a piece of research.) By the end you will be able
# to recognise a network that has been asked about values it has never seen, repair it
# by forecasting returns, and roll a one-step model forward several months.
#
# *About 30 minutes to read, and under a minute to run.*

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
from lib.data import load, month_end, random_walk
from lib.evaluation import backtest, by_horizon, score
from lib.features import log_changes, prices_from_returns
from lib.scaling import Scaling
from lib.splits import split, start_of_last
from lib.windowing import latest_window, make_windows, roll_forward

# %% [markdown]
# ## One value for each month
#
# The S&P 500 tracks the share prices of large American companies. It is an index, so it
# is measured in *points*, not dollars. We have its daily closing values, and there are
# two natural ways to make them monthly: take each month's last close, or average the
# month's closes. Many public files hold the average without saying so. Does it matter?
#
# A quick way to look for a pattern is the **lag-1 autocorrelation** of the changes: the
# correlation between each month's change and the one before it. Near 1, rises follow
# rises; near −1, falls follow rises; at 0 there is no such tendency. For comparison we
# treat a pure random walk in both ways too, with 21 steps to a "month".

# %% tags=["slide"]
daily = load("sp500")["Close"]
close = month_end(daily)
average = daily.resample("ME").mean().loc[close.index]
months = random_walk(rows=21 * 5000).groupby(np.arange(21 * 5000) // 21)

autocorrelation = pd.DataFrame(
    {
        "S&P 500": [close.pct_change().autocorr(), average.pct_change().autocorr()],
        "Random walk": [
            months.last().diff().autocorr(),
            months.mean().diff().autocorr(),
        ],
    },
    index=["Month-end", "Monthly average"],
)
autocorrelation.rename_axis(columns="Autocorrelation").round(2)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.ran_on(daily)
(end_index, end_walk), (average_index, average_walk) = autocorrelation.to_numpy()
r.exact(
    ".2f", end_index=end_index, average_index=average_index, average_walk=average_walk
)
r.claim(
    averaging_makes_pattern=min(average_index, average_walk) > 0.15 > 2 * abs(end_index)
)

# %% [markdown]
# Month-end changes have an autocorrelation of {eval}`r.end_index`, and changes in the
# average have {eval}`r.average_index`. That looks like something to forecast, until you
# see that averaging gives the random walk {eval}`r.average_walk`. The averaging makes
# the pattern{eval}`r.averaging_makes_pattern`. A rise late in one month lifts that
# month's average a little and the next month's average in full, so it is counted in two
# changes running. A model could seem skilful by "forecasting" a move that had already
# happened. We use month-end closes.
#
# ## Split by time
#
# In most machine learning the test set is a random sample. Here that would put March in
# the test set with February and April in training, and the network would only have to
# fill in a hole. In use it will never know April. The test has to resemble the use, so
# it must come after everything that the model learned from.

# %% alt="The month-end S&P 500 since 1950 with the training, validation and test periods shaded. The index stays low through training and validation, then climbs in the test period to several times its earlier peak."
WINDOW = 12  # months; try 3 to 36
test_start = start_of_last(0.2, close.index)
train, validation, test = split(make_windows(close, window=WINDOW), test_start)

title = "The test period climbs far above anything in training"
plots.series(close, title, "S&P 500 (points)", [train, validation, test])

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.spelled(window=WINDOW)

# %% [markdown]
# The first test window reaches back into the validation period for its {eval}`r.window`
# months. That is no leak: those months were in the past when the forecast was made.
# Splitting the rows first and windowing each part separately, as the published recipe
# does, only throws away {eval}`r.window` test targets.
#
# As before, the scaler learns from the training samples alone. Keep an eye on what it
# does to the test inputs.

# %% tags=["slide"]
scaling = Scaling.fit(train, MinMaxScaler())
for name, part in {"Training": train, "Test": test}.items():
    X = scaling.inputs(part.X)
    print(f"{name} inputs run from {X.min():.2f} to {X.max():.2f}")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.exact(".1f", highest_input=scaling.inputs(test.X).max())
r.exact(",.0f", training_peak=train.y.max(), test_months=len(test))

# %% [markdown]
# Fitting the scaler on the whole series would bring the test inputs below 1, but only
# by using a maximum from the future, and they would still lie far above every training
# input.
#
# ## What an LSTM adds
#
# The simple cell of [chapter 1](01_simple_rnn.py) rewrites its whole state at every
# step, so early inputs are soon overwritten. A **long short-term memory** (LSTM) cell
# carries a second vector, the *memory* $\mathbf c$, which it changes only by scaling
# and adding. Three *gates* control it, each a small layer that puts out numbers from 0
# to 1. The forget gate multiplies the memory: 1 keeps it and 0 wipes it. The input gate
# sets how much of a newly computed value is added, and the output gate how much of the
# memory reaches the state.

# %% alt="An LSTM cell. A memory line runs straight across the top. The forget gate multiplies it, the input gate adds to it, and the output gate reads it to make the new hidden state. All three gates are fed by the previous state and the current input."
plots.diagrams.lstm_cell("An LSTM keeps a memory, and gates decide what happens to it")

# %% [markdown]
# With the forget gate at 1 and the input gate at 0, the memory travels along the top
# line unchanged, and so does the gradient on its way back. This lets an LSTM use the
# early part of a long window. It does not put information into a window that has none.
#
# The recipe follows the LSTM with a `Dense` layer whose *ReLU* activation replaces
# negative numbers with zero, and then with the output.

# %% tags=["slide-code"]
keras.utils.set_random_seed(42)
model = keras.Sequential(
    [
        keras.Input((WINDOW, 1)),
        keras.layers.LSTM(64),
        keras.layers.Dense(32, activation="relu"),
        keras.layers.Dense(1),
    ]
)
model.compile(optimizer="adam", loss="mse", steps_per_execution=32)
model.summary()

# %% alt="Training and validation loss on a logarithmic scale over sixty epochs. Both fall, and after the first epoch the validation loss stays well above the training loss."
history = model.fit(
    *scaling.apply(train),
    validation_data=scaling.apply(validation),
    epochs=60,
    batch_size=16,
    verbose=0,
)
plots.losses(history.history, "The loss curves give no warning of trouble", "MSE")

# %% [markdown]
# Both losses are still falling, but we keep the recipe's 60 epochs. The validation loss
# is the higher because the index, and so its moves in points, were larger in those
# years.
#
# ## The test
#
# An index tends to rise, so we add a baseline that knows it. **Drift** takes the value
# at the origin and grows it by the *median*, or middle value, of past growth over as
# many months.

# %% alt="Over the test period the index rises steeply. The network's forecast follows it at first, then falls further and further below it. Persistence stays on the actual line."
baselines = {"Persistence": Persistence(), "Drift": Drift()}
table = backtest(close, baselines, test.origins)
scaled_forecast = model.predict_on_batch(scaling.inputs(test.X))
table["LSTM on levels"] = scaling.restore(scaled_forecast).ravel()

title = "The higher the index goes, the further the network falls behind"
plots.forecasts(table, ["LSTM on levels", "Persistence"], title, "S&P 500 (points)")

# %% tags=["slide"]
score(table).round(1)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
scores = score(table)
levels, persistence = scores.loc["LSTM on levels"], scores.loc["Persistence"]
r.exact(".1f", persistence_mae=persistence["MAE"], persistence_rmse=persistence["RMSE"])
r.exact(".1f", drift_mae=scores.loc["Drift", "MAE"])
r.trained(",.0f", levels_mae=levels["MAE"], levels_rmse=levels["RMSE"])
r.trained(".1f", times_worse=levels["MAE"] / persistence["MAE"])
r.claim(levels_lose=levels["MAE"] > 2 * persistence["MAE"])

# %% [markdown]
# Over {eval}`r.test_months` test months the network misses by {eval}`r.levels_mae`
# points on average, and persistence by {eval}`r.persistence_mae`. The network loses
# badly{eval}`r.levels_lose`: its error is {eval}`r.times_worse` times that of a
# forecast which needs no computer.
#
# Its RMSE, {eval}`r.levels_rmse`, is higher still. With errors $e_1, \dots, e_n$,
#
# $$\text{MAE} = \frac1n \sum_i |e_i|, \qquad \text{RMSE} = \sqrt{\frac1n \sum_i e_i^2} .$$
#
# RMSE stands further above MAE the more the misses differ in size. The two also reward
# different forecasts. If a move of 1, 2 or 9 is equally likely, the median, 2, gives
# the lowest MAE, and the mean, 4, the lowest RMSE. Choose your measure before you see
# the results. This book leads with MAE.
#
# ## Why it fails
#
# The network reads and forecasts the *level* of the index: its value, as opposed to its
# change. We can question it directly. Show it {eval}`r.window` months in which the
# index stands still at some level, and a sensible answer is about that level. Let us
# ask at every level from zero up to the highest in the test period.

# %% alt="The network's answer against the level of a flat window. It follows the diagonal up to the training peak, then curves away below it."
level = np.linspace(0, close.max(), 100)
flat_windows = np.tile(level[:, np.newaxis, np.newaxis], (1, WINDOW, 1))
answer = scaling.restore(model.predict_on_batch(scaling.inputs(flat_windows)))

title = "Beyond its training range the network's answer falls short"
ax = plots.axes(title, "Level shown (points)", "Forecast (points)")
ax.axvspan(0, train.y.max(), color=plots.GREY, alpha=0.2, label="Training range")
ax.plot(level, level, "--", color=plots.GREY, label="Sensible answer")
ax.plot(level, answer, color=plots.NETWORK, label="LSTM on levels")
plots.legend(ax)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
peak, shortfall = train.y.max(), level - answer.ravel()
r.exact(",.0f", validation_peak=validation.y.max())
r.claim(
    sensible_in_range=np.abs(shortfall[level <= peak]).max() < 0.05 * peak,
    falls_short=(np.diff(shortfall[level > peak], prepend=0) > 0).all(),
    validation_in_range=validation.y.max() < 1.05 * peak,
)

# %% [markdown] tags=["slide"]
# The highest training target was {eval}`r.training_peak` points. Up to there the
# network stays near the diagonal{eval}`r.sensible_in_range`. Beyond it the answer falls
# further and further short{eval}`r.falls_short`. Nothing in training told it what to do
# there, so its design decides: every number in an LSTM's hidden state lies between −1
# and 1, so as the input grows the state *saturates* and the forecast rises ever more
# slowly. The scaled test inputs go up to {eval}`r.highest_input`. More epochs cannot
# supply the missing examples.
#
# The validation years could not have shown this fault: they reach
# {eval}`r.validation_peak` points, barely above the training
# peak{eval}`r.validation_in_range`. We found it in the test, and that has a price. **A
# test period is spent once it has shaped the model.** We are about to design a repair
# for these very years, so its score on them can show that the fault has gone, but any
# win would need confirming on fresh data. Next time, try flat windows before the test.
#
# ## The repair: forecast the change
#
# A rise of 2% means the same at 100 points as at 5,000. So we leave the levels and give
# the network **log returns**:
#
# $$r_{t+1} = \log\frac{y_{t+1}}{y_t}, \qquad\text{so that}\qquad y_{t+1} = y_t\,e^{r_{t+1}} .$$
#
# A *return* is a change as a share of the starting value. For small moves the natural
# log gives nearly the same number: $0.02$ is about 2%. Unlike percentages, the log
# returns of successive months add up.

# %% alt="Monthly log returns since 1950 with the three periods shaded. They scatter around zero in a band of about the same width throughout."
returns = log_changes(close)
ret_train, ret_validation, ret_test = split(
    make_windows(returns, window=WINDOW), test_start
)
assert ret_test.origins.equals(test.origins)  # the very same forecasts as before

title = "As returns, the test period looks like the training period"
plots.series(returns, title, "Log return", [ret_train, ret_validation, ret_test])

# %% [markdown]
# Returns have no natural minimum or maximum, so we *standardise* them: subtract the
# training mean and divide by the training standard deviation. They are also mostly
# noise, which a network will memorise if it is allowed to. We use a smaller one, and
# **early stopping**: training ends once the validation loss has gone three epochs
# without improving, and the weights go back to those of the best epoch.
# (`shuffle=False` keeps the batches in time order. It need not: shuffling *within* the
# training part is no leak.)

# %% tags=["slide-code"]
ret_scaling = Scaling.fit(ret_train, StandardScaler())

keras.utils.set_random_seed(42)
ret_model = keras.Sequential(
    [keras.Input((WINDOW, 1)), keras.layers.LSTM(32), keras.layers.Dense(1)]
)
ret_model.compile(optimizer="adam", loss="mse", steps_per_execution=32)
history = ret_model.fit(
    *ret_scaling.apply(ret_train),
    validation_data=ret_scaling.apply(ret_validation),
    epochs=20,
    batch_size=32,
    shuffle=False,
    callbacks=[keras.callbacks.EarlyStopping(patience=3, restore_best_weights=True)],
    verbose=0,
)


# %% [markdown]
# The forecast now takes two steps to get back to points: undo the scaling, then apply
# the return to the close at the origin. Will the repaired network beat persistence?
# Will it beat drift?


# %% tags=["slide"]
def next_return(windows):
    return ret_scaling.restore(ret_model.predict_on_batch(ret_scaling.inputs(windows)))


forecast_returns = next_return(ret_test.X)
prices = prices_from_returns(close[ret_test.origins], forecast_returns)
table["LSTM on returns"] = prices.ravel()
score(table).round(1)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
scores = score(table)
repaired, drift = scores.loc[["LSTM on returns", "Drift"], "MAE"]
r.trained(".1f", repaired_mae=repaired)
r.margin(".1f", mean_forecast=100 * forecast_returns.mean())
r.exact(
    ".1f", mean_return=100 * ret_train.y.mean(), return_spread=100 * ret_test.y.std()
)
r.claim(
    repair_beats_persistence=repaired < scores.loc["Persistence", "MAE"],
    drift_is_lower=drift < repaired,
    nearly_constant=forecast_returns.std() < 0.2 * ret_test.y.std(),
)

# %% [markdown]
# The MAE falls from {eval}`r.levels_mae` to {eval}`r.repaired_mae` points, which is
# below that of persistence{eval}`r.repair_beats_persistence`. With persistence as our
# only baseline we might now announce that the network forecasts the market. But drift
# scores {eval}`r.drift_mae`, lower still{eval}`r.drift_is_lower`. It has a small
# advantage: its median suits MAE, while a network trained on MSE aims at the mean. What
# has the network learned?

# %% alt="Forecast monthly changes against actual ones. Actual changes spread over hundreds of points either way, while the forecasts form a thin flat band just above zero."
title = "The repaired network always forecasts a small rise"
plots.moves(table, "LSTM on returns", title, "points")

# %% [markdown]
# The forecast return hardly varies{eval}`r.nearly_constant`. It averages
# {eval}`r.mean_forecast`% a month; the mean return in training was
# {eval}`r.mean_return`%. The network has learned the average rise, a drift of its own,
# and the actual returns, with a standard deviation of {eval}`r.return_spread`%, scatter
# around it.
#
# This is what we should expect. If past prices showed that the index would jump next
# month, people would buy now, and the jump would happen now. Trading uses up any
# pattern that is easy to find. What is left is a slow rise, which pays investors for
# bearing risk, plus the effect of news, which is by definition a surprise. A price is
# therefore close to a random walk with drift. The argument is not a proof, and it says
# nothing about the *size* of the moves, which [chapter 8](08_intervals.py) shows can be
# forecast.
#
# ## Several months ahead
#
# Our network looks one month ahead. To go further we can treat its forecast as if it
# had happened: drop the oldest month from the window, append the forecast, and ask
# again. This is **recursive** forecasting.

# %% tags=["slide-code"]
HORIZON = 6  # months; try 2 to 24
window, path = latest_window(returns, WINDOW), []
for _ in range(HORIZON):
    step = next_return(window)
    path.append(step.item())
    window = np.concatenate([window[:, 1:], step[:, :, np.newaxis]], axis=1)

future_returns = roll_forward(next_return, latest_window(returns, WINDOW), HORIZON)
assert np.allclose(path, future_returns)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.spelled(horizon=HORIZON)

# %% [markdown]
# `roll_forward` is the same loop, for many windows at once. We measure it from every
# test origin that has {eval}`r.horizon` known months after it.

# %% alt="MAE against the number of months ahead. It rises steadily for all three models. The network and drift lie almost on top of each other, below persistence."
scorable = ret_test[: len(ret_test) - HORIZON + 1]
paths = backtest(close, baselines, scorable.origins, horizon=HORIZON)
path_returns = roll_forward(next_return, scorable.X, HORIZON)
paths["LSTM on returns"] = prices_from_returns(
    close[scorable.origins], path_returns
).ravel()

errors = by_horizon(paths, "MAE")
plots.lines(errors, "Errors grow with every month", "Months ahead", "MAE (points)")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
network_errors = errors["LSTM on returns"]
r.trained(
    ".0f", first_month_mae=network_errors[1], furthest_mae=network_errors[HORIZON]
)
r.exact(".0f", furthest_drift=errors.loc[HORIZON, "Drift"])
r.claim(
    errors_grow=network_errors.is_monotonic_increasing,
    surprises_dominate=errors.loc[HORIZON, "Drift"] > 0.95 * network_errors[HORIZON],
)
future = prices_from_returns(close.tail(1), future_returns)
r.trained(",.0f", future_level=future[0, -1])
r.exact(",.0f", last_close=close.iloc[-1])
r.text(last_month=f"{close.index[-1]:%B %Y}")

# %% [markdown]
# The network's error grows at every step{eval}`r.errors_grow`, from
# {eval}`r.first_month_mae` points to {eval}`r.furthest_mae`. Errors compound in two
# ways. Each month's surprise stays in the level for good, so the last forecast misses
# by the sum of {eval}`r.horizon` surprises. Unrelated surprises partly cancel, so over
# a horizon of $h$ that sum grows roughly like $\sqrt h$, not $h$. Recursion adds a risk
# of its own: from the second step on the network reads its own forecasts, so any bias
# is fed back in. Here the first cause dominates: drift, which feeds nothing back,
# misses by nearly as much{eval}`r.surprises_dominate`, {eval}`r.furthest_drift` points.
#
# Finally, the {eval}`r.horizon` months after the data ends.

# %% alt="The last two years of month-end closes, then the forecast months. Persistence is flat; the network and drift rise gently and almost together."
future = {name: b.fit(close, HORIZON).predict(close) for name, b in baselines.items()}
future["LSTM on returns"] = prices_from_returns(close.tail(1), future_returns)

title = "Beyond the data, the network draws a gentle rise"
plots.paths(close.tail(24), future, title, "S&P 500 (points)", step="Months")

# %% [markdown]
# From {eval}`r.last_close` points at the end of {eval}`r.last_month`, the network
# forecasts {eval}`r.future_level` {eval}`r.horizon` months later. The path is smooth
# because it is the middle of many possible futures, each as jagged as the past. Its
# typical miss at that distance was {eval}`r.furthest_mae` points, and that was over
# years when the index was mostly lower.
#
# ## Takeaways
#
# - Find out how a series was made. Averaging creates autocorrelation that is of no use.
# - A network cannot be trusted outside the range it was trained on, and a series that
#   keeps growing will leave that range. Forecast returns and rebuild the level.
# - A test period that has led you to a repair can no longer prove that the repair wins.
# - For a series that tends to rise, beating persistence is not enough. Compare with
#   drift.
# - Measure a recursive forecast at every horizon at which you mean to use it.
#
# ## Quiz

# %% jupyter={"source_hidden": true} tags=["remove-input"]
# Run this cell to see the quiz. It needs none of the others.
from lib.course.quizzes.showing import show_quiz

show_quiz("02_univariate_monthly")

# %% [markdown]
# Now try [the exercises](../exercises/02_univariate_monthly.py).
