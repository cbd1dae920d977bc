# ---
# jupyter:
#   description: Cut a noisy sine wave into windows, train a simple recurrent network
#     in Keras, and score it against baselines and the best possible error.
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
#   keywords: SimpleRNN, vanilla RNN, sliding window, lookback, timesteps, input shape,
#     supervised learning, train-test split, MinMaxScaler, normalisation, inverse transform,
#     BPTT, synthetic data
# ---

# %% [markdown]
# # 1. A first RNN in Keras: windows, scaling and baselines
#
# A chart of a forecast lying neatly on top of the truth is the usual proof that a model
# works. Does it prove anything?
#
# We start with a series that we make ourselves, so that we know the best score any
# forecaster could reach. By the end you will be able to cut a series into windows,
# train a recurrent network on them, score it against baselines in the series' own
# units, and forecast a value that has not happened yet.
#
# *About 30 minutes to read, and under a minute to run.*

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
from lib.course.results import Results

r = Results()
r.ran_on("series that it generates itself")

# %%
import keras
import numpy as np
from sklearn.preprocessing import MinMaxScaler

from lib import plots
from lib.baselines import Persistence, Ridge
from lib.data import noisy_sine, random_walk
from lib.evaluation import backtest, score
from lib.scaling import Scaling
from lib.splits import split, start_of_last
from lib.windowing import latest_window, make_windows

# %% [markdown]
# `lib` is this book's own small package of bookkeeping. The networks are plain Keras.
#
# ## A wave with noise on it
#
# Our series is a sine wave, sampled a thousand times, with a random error added to each
# value:
#
# $$y_t = \sin(0.1\,t) + \varepsilon_t .$$
#
# Here $t$ counts the rows from 0, and each $\varepsilon_t$ is drawn afresh from a
# normal distribution with standard deviation `NOISE`. The wave is the *signal*: it can
# be forecast perfectly. The errors are the *noise*: nothing in the past says anything
# about the next one.

# %% alt="A thousand values that swing in sixteen regular waves, with jitter on the line."
NOISE = 0.1  # try 0.02 to 0.5
signal = noisy_sine(rows=1000, noise=NOISE)
plots.series(signal, "The wave repeats; the jitter on it does not", "Value")

# %% [markdown]
# ## From a series to samples
#
# Three words will serve for the whole book.
#
# - The **origin** is the moment at which a forecast is made: the last row that the
#   forecaster may see.
# - The **horizon** is how many steps beyond the origin it looks. In this chapter that
#   is one. The value found there is the **target**.
# - The **window** is the run of recent rows that the model reads, ending at the origin.
#
# A window and its target make one *sample*. Slide the origin along by a row and you
# have the next sample.

# %% alt="Three panels show the start of the wave. In each, a run of consecutive values is shaded as the window, a dotted line marks its last value as the origin, and the next value is marked as the target. Everything moves one row to the right from panel to panel."
WINDOW = 10  # try 3 to 40
samples = make_windows(signal, window=WINDOW)
plots.diagrams.window(
    samples[:3], "Each sample is the last one moved on a row", "Value"
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.spelled(window=WINDOW, ridge_weights=WINDOW + 1)

# %% [markdown]
# An error of one row here is a common bug, and it raises no exception, so it is worth
# writing the loop once by hand. A Python slice stops *before* its end:
# `values[t - WINDOW + 1 : t + 1]` ends at the origin `t`, and leaves out the target at
# `t + 1`.

# %% tags=["slide-code"]
values = signal.to_numpy()
origins = range(WINDOW - 1, len(values) - 1)
X = np.array([values[t - WINDOW + 1 : t + 1] for t in origins])[:, :, np.newaxis]
y = np.array([values[t + 1] for t in origins])[:, np.newaxis]

assert np.array_equal(X, samples.X) and np.array_equal(y, samples.y)
print("X:", X.shape, " y:", y.shape)

# %% [markdown]
# The loop agrees with `make_windows`, which we use from now on. Keras wants the windows
# as one array with three axes, **(samples, steps, features)**. The steps are the
# {eval}`r.window` rows of a window. The features are the things measured at each step;
# we have only one, but its axis must still be there. There are {eval}`r.window` fewer
# samples than rows, because the first {eval}`r.window` rows have no full window before
# them.
#
# ## Train on the past, test on the future
#
# We cut the samples into three parts, in time order. The network learns from the
# **training** part. We watch the **validation** part to see how the learning is going,
# and make any choices there. The **test** part, the last fifth, stands in for the
# future, and is used only for the final score. `split` keeps the last tenth of the
# earlier samples for validation, and gives each part its `X`, `y` and `origins`.

# %% alt="The wave with three shaded periods: a long training period, a short validation period, and the last fifth for testing."
test_start = start_of_last(0.2, signal.index[WINDOW:])  # the last 20% of the targets
train, validation, test = split(samples, test_start)
plots.series(
    signal, "Training comes first and testing last", "Value", [train, validation, test]
)

# %% [markdown]
# ## What would count as good?
#
# An error means nothing until there is something to compare it with, so we score some
# simple forecasts before building anything. Such a forecast is a **baseline**.
#
# - **Persistence** says that the next value equals the last: $\hat y_{t+1} = y_t$. The
#   hat marks a forecast. It is also called the naive forecast.
# - A **linear autoregression** forecasts a weighted sum of the values in the window,
#   plus a constant. *Ridge* regression picks the weights that make the squared errors
#   smallest, with an extra cost for large weights.
#
# A **backtest** replays history. Our function `backtest` fits each model on the rows up
# to the first test origin, then asks it for a forecast from every test origin in turn.

# %%
baselines = {"Persistence": Persistence(), "Ridge": Ridge(window=WINDOW)}
table = backtest(signal, baselines, test.origins)
table.head(3).round(3)

# %% [markdown]
# Every evaluation in the book produces this table. `unique_id` names the series,
# `cutoff` is the origin, `ds` is the target's date (here its row) and `y` is what
# happened. Notice that each persistence forecast is the `y` of the row above.
#
# Because we made the series, we can add a forecaster that nobody has in real life: one
# that knows the wave exactly. Its only error is the noise. That error is the **noise
# floor**, and no honest model can expect to get below it.

# %% tags=["slide"]
table["True wave"] = np.sin(0.1 * table["ds"])
score(table).round(3)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
scores = score(table)
r.exact(
    ".3f",
    persistence_mae=scores.loc["Persistence", "MAE"],
    persistence_rmse=scores.loc["Persistence", "RMSE"],
    ridge_mae=scores.loc["Ridge", "MAE"],
    floor_mae=scores.loc["True wave", "MAE"],
)
r.exact(".0f", floor_skill=scores.loc["True wave", "skill %"])

# %% [markdown]
# The **mean absolute error** (MAE) is the average size of a miss. The **root mean
# squared error** (RMSE) is similar, but gives large misses more weight. **Skill** is
# the share of a baseline's MAE that a model removes:
#
# $$\text{skill} = 1 - \frac{\text{MAE of the model}}{\text{MAE of the baseline}} .$$
#
# The table gives it as a percentage, with persistence as the baseline. Zero means no
# better, and a negative skill means worse. A useful network must come in under
# {eval}`r.persistence_mae`, and one that reports much less than {eval}`r.floor_mae`, a
# skill of {eval}`r.floor_skill`%, has somehow seen the answers.
#
# ## Scale the data
#
# Networks train best on numbers of modest size. *Min-max scaling* maps the smallest
# training value to 0 and the largest to 1. The minimum and the maximum are things
# learned from data, just as weights are, so `Scaling.fit` takes the training samples
# and nothing else. The same map is then applied to the other parts.

# %%
scaling = Scaling.fit(train, MinMaxScaler())
X_train, y_train = scaling.apply(train)
print(f"Training inputs run from {X_train.min():.1f} to {X_train.max():.1f}")

# %% [markdown] tags=["slide"]
# ## A network with a memory
#
# A recurrent neural network (RNN) reads its window one step at a time, oldest first. It
# carries a vector of numbers from step to step, the **hidden state** $\mathbf s$, which
# is its summary of what it has read so far. At step $t$ a small function, the *cell*,
# mixes the old state with the new input $\mathbf x_t$:
#
# $$\mathbf s_t = \tanh(\mathbf x_t W + \mathbf s_{t-1} U + \mathbf b) .$$
#
# The matrices $W$ and $U$ and the vector $\mathbf b$ are the weights, and $\tanh$
# squeezes each number into the range from −1 to 1. (Most texts call the state
# $\mathbf h$; we keep that letter for the horizon.) After the last of the window's $w$
# steps, an ordinary `Dense` layer turns the state into a forecast. The weights start as
# random numbers, and a **seed** fixes which, so that a run can be repeated.

# %% alt="A chain of identical cells. Each takes one value of the window from below and the hidden state from the left, and passes a new state to the right. The last state goes through a dense layer to become the forecast."
plots.diagrams.unrolled("One cell is applied at every step of the window")


# %% [markdown]
# The state starts from zero for every window, so the network remembers nothing from
# before the window. We give the state 50 numbers, or *units*.


# %% tags=["slide-code"]
def build_rnn():
    keras.utils.set_random_seed(42)  # the same starting weights on every run
    layers = [
        keras.Input((WINDOW, 1)),
        keras.layers.SimpleRNN(50, activation="tanh"),
        keras.layers.Dense(1),
    ]
    model = keras.Sequential(layers)
    model.compile(optimizer="adam", loss="mse", steps_per_execution=32)
    return model


model = build_rnn()
model.summary()

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.exact(",.0f", rnn_weights=model.layers[0].count_params())

# %% [markdown]
# `None` in the shapes stands for any number of samples. The recurrent layer has
# {eval}`r.rnn_weights` weights: 50 in $W$, 50 × 50 in $U$ and 50 in $\mathbf b$,
# whatever the window's length. The *loss* that training reduces is the mean squared
# error (MSE), and Adam is the rule that adjusts the weights. `steps_per_execution` only
# saves time, by handing TensorFlow several batches at once.
#
# How does a weight that is used {eval}`r.window` times get trained? Look at the diagram
# again: laid out step by step, the RNN is a network of {eval}`r.window` layers that
# share their weights. The usual chain rule carries the error back from the forecast
# through each step, and the {eval}`r.window` corrections to each weight are added up.
# This is **backpropagation through time**. On the way back the *gradient*, which says
# how the loss changes with each weight, is multiplied by a similar factor at every
# step, so over a long window it tends to fade away or to blow up. The next chapter
# meets a cell that was designed to prevent the fading.
#
# We train for 50 *epochs*, or passes through the training samples, and adjust the
# weights after each *batch* of 16.

# %% alt="Training and validation loss against epoch. Both fall steeply in the first few epochs and then stay low and close together." tags=["slide-code"]
history = model.fit(
    X_train,
    y_train,
    validation_data=scaling.apply(validation),
    epochs=50,
    batch_size=16,
    verbose=0,
)
plots.losses(history.history, "Most of the learning is done in a few epochs", "MSE")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
losses = history.history["val_loss"]
r.claim(little_overfitting=losses[-1] < 1.1 * min(losses))

# %% [markdown]
# Both curves fall and level off (the axis is logarithmic). After the dot, which marks
# its lowest point, the validation loss creeps up by less than a
# tenth{eval}`r.little_overfitting`. A large rise, with the training loss still falling,
# would mean *overfitting*: memorising the noise in the training samples.
#
# ## Back to the series' own units
#
# The network reads scaled numbers and answers in scaled numbers, so its loss cannot be
# set beside the baselines' errors. `predict_on_batch` forecasts a whole array of
# windows in one go, and `scaling.restore` undoes the scaling. Before the test, one
# cheap check: over the samples it was trained on, a sound model's errors should average
# about zero.


# %%
def forecast(model, scaling, windows):
    return scaling.restore(model.predict_on_batch(scaling.inputs(windows)))


def check(model):
    bias = np.mean(forecast(model, scaling, train.X) - train.y)
    error = np.mean(np.abs(forecast(model, scaling, validation.X) - validation.y))
    print(f"Mean error in training {bias:+.3f}, validation MAE {error:.3f}")
    return bias, error


first_bias, first_error = check(model)

# %% [markdown]
# The forecasts are off to one side. Such a steady error is a **bias**. The loss curves
# look calm, but each batch still pulls the weights toward its own few samples, and we
# have stopped wherever the last ones left them. The size of those pulls is set by the
# *learning rate*. A few more epochs at a fiftieth of the rate let the weights settle.


# %%
def settle(model, X, y):
    model.optimizer.learning_rate = model.optimizer.learning_rate / 50
    model.fit(X, y, epochs=5, batch_size=16, verbose=0)


settle(model, X_train, y_train)
settled_bias, settled_error = check(model)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.claim(
    settling_helps=abs(settled_bias) < abs(first_bias) / 2
    and settled_error < first_error,
)

# %% [markdown]
# Most of the bias has gone and the validation error is lower{eval}`r.settling_helps`,
# so we keep the change. Now the test: the forecasts go into the table as one more
# column.

# %% alt="The network's forecasts over the test period follow the wave closely. In an enlarged view of the last forty rows the forecast is smoother than the actual values and does not lag them."
table["RNN"] = forecast(model, scaling, test.X).ravel()
plots.forecasts(table, ["RNN"], "The network follows the wave", "Value", zoom=40)

# %% [markdown]
# Before you read the scores, make a guess. The network has thousands of weights and
# ridge has {eval}`r.ridge_weights`. How far ahead will the network be?

# %% tags=["slide"]
score(table).round(3)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
scores = score(table)
rnn_mae, ridge_mae = scores.loc[["RNN", "Ridge"], "MAE"]
r.trained(".3f", rnn_mae=rnn_mae, rnn_rmse=scores.loc["RNN", "RMSE"])
r.margin(".0f", rnn_skill=scores.loc["RNN", "skill %"])
r.claim(
    beats_persistence=scores.loc["RNN", "skill %"] > 10,
    level_with_ridge=abs(rnn_mae / ridge_mae - 1) < 0.02,
    above_floor=min(rnn_mae, ridge_mae) > scores.loc["True wave", "MAE"],
)

# %% [markdown]
# The network clearly beats persistence{eval}`r.beats_persistence`, with an MAE of
# {eval}`r.rnn_mae` and a skill of {eval}`r.rnn_skill`%. Persistence copies the noise in
# the last value into its forecast; the network averages the noise over its window, and
# allows for the way the wave is turning.
#
# But ridge scores {eval}`r.ridge_mae`, which is almost the
# same{eval}`r.level_with_ridge`. ([Chapter 7](07_walk_forward.py) shows how to test so
# small a gap.) Curved as it is, a sine wave suits a linear model: each value is almost
# twice the last, minus the one before, and that is a weighted sum.
#
# Both stay above the noise floor{eval}`r.above_floor`. Perhaps they see too little,
# since one wave takes about 63 rows. That is a new idea, so we try it on the validation
# part.

# %%
longer = baselines | {"Ridge, window of 60": Ridge(window=60)}
trial = backtest(signal, longer, validation.origins)
trial["RNN"] = forecast(model, scaling, validation.X).ravel()
trial["True wave"] = np.sin(0.1 * trial["ds"])
score(trial).round(3)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
mae = score(trial)["MAE"]
short, long = mae[["Ridge", "RNN"]].min(), mae["Ridge, window of 60"]
r.claim(longer_window_helps=short - long > (short - mae["True wave"]) / 2)

# %% [markdown]
# A window that holds about one whole wave closes most of the distance to the
# floor{eval}`r.longer_window_helps`. Showing ridge more did what changing to a network
# did not.
#
# ## The same network on a series with no signal
#
# A **random walk** is a series in which each value is the last one plus fresh noise:
#
# $$y_{t+1} = y_t + \varepsilon_{t+1} .$$
#
# It wanders, and seems to have trends and turning points, but its next step is
# unpredictable by construction. The best possible forecast is persistence. We repeat
# every step above with a new copy of the network. What do you expect the chart to show?

# %%
walk = random_walk(rows=1000, step=NOISE)
walk_train, _, walk_test = split(make_windows(walk, window=WINDOW), test_start)
walk_scaling = Scaling.fit(walk_train, MinMaxScaler())
X_walk, y_walk = walk_scaling.apply(walk_train)

walk_model = build_rnn()
walk_model.fit(X_walk, y_walk, epochs=50, batch_size=16, verbose=0)
settle(walk_model, X_walk, y_walk)

walk_table = backtest(walk, baselines, walk_test.origins)
walk_table["RNN"] = forecast(walk_model, walk_scaling, walk_test.X).ravel()

# %% alt="The network's forecasts track a wandering random walk closely over the whole test period. In the enlarged view each peak and dip of the forecast comes one row after the actual one."
title = "On a random walk it looks as good, until you look closely"
plots.forecasts(walk_table, ["RNN"], title, "Value", zoom=40)

# %% [markdown]
# The upper panel would pass for a triumph. In the lower panel, find a sharp peak in the
# actual line: the forecast has it too, one row *late*. The forecast is a rough
# copy of the last value in its window, and any such line will hug the truth when the
# chart is much taller than a typical step.

# %% tags=["slide"]
score(walk_table).round(3)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
walk_scores = score(walk_table)
r.exact(".3f", walk_persistence_mae=walk_scores.loc["Persistence", "MAE"])
r.trained(".3f", walk_rnn_mae=walk_scores.loc["RNN", "MAE"])
r.margin(".0f", walk_excess=-walk_scores.loc["RNN", "skill %"])
actual, last, rnn = (walk_table[name] for name in ["y", "Persistence", "RNN"])
excess, above = (actual - rnn).abs() - (actual - last).abs(), last > walk_train.y.max()
r.claim(
    loses_on_walk=walk_scores.loc["RNN", "skill %"] < 0,
    ridge_loses_on_walk=walk_scores.loc["Ridge", "skill %"] < 0,
    loses_above_range=excess[above].sum() > excess.sum() / 2
    and (rnn - last)[above].mean() < 0,
)

# %% [markdown]
# The network loses to persistence{eval}`r.loses_on_walk`. Its MAE is
# {eval}`r.walk_rnn_mae` against {eval}`r.walk_persistence_mae`, or
# {eval}`r.walk_excess`% higher. Most of the extra error comes where the walk climbs
# above anything in training, and the network forecasts too
# low{eval}`r.loses_above_range`; the next chapter returns to this. Even ridge
# loses{eval}`r.ridge_loses_on_walk`: with no pattern to find, whatever a model fits is
# an accident of its training rows.
#
# A better chart tells wave from walk. Take away the value at the origin, which everyone
# knows, and plot the *change* that was forecast against the change that came. A perfect
# forecaster would put every point on the dashed diagonal.

# %% alt="For the wave, forecast changes plotted against actual changes form a cloud that rises along the diagonal."
plots.moves(table, "RNN", "On the wave, forecast changes follow real ones", "value")

# %% alt="For the random walk, forecast changes plotted against actual changes form a flat band, mostly just below zero, that ignores the diagonal."
plots.moves(walk_table, "RNN", "On the walk, they do not", "value")

# %% [markdown]
# On the wave the cloud tilts upward, though less than the diagonal, since new noise
# cannot be forecast. On the walk it has no tilt, and sits low because the forecasts do.
#
# ## A forecast beyond the data
#
# Every forecast so far had a target that we already knew. A real one starts from the
# last {eval}`r.window` rows of the series. That window is in none of our samples, since
# a sample needs a target, so `latest_window` fetches it.

# %% alt="The last thirty values of the wave, then two forecasts for the next row, from the network and from persistence."
next_value = forecast(model, scaling, latest_window(signal, WINDOW))

ahead = {"RNN": next_value, "Persistence": Persistence().fit(signal).predict(signal)}
title = "The forecast for row 1000, which the series does not contain"
plots.paths(signal.tail(30), ahead, title, "Value", step="Rows")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.trained(".2f", next_value=next_value.item())
r.exact(".2f", next_wave=np.sin(0.1 * len(signal)))

# %% [markdown]
# The network forecasts {eval}`r.next_value` for row 1000. The wave will be at
# {eval}`r.next_wave` there, and the value itself will be that plus noise.
#
# :::{warning}
# Three mistakes are easy to make in an example like this one.
#
# 1. **Fitting the scaler on the whole series.** The test period's minimum and maximum
#    then shape the training data. Information that passes from after an origin into a
#    forecast is a **leak**, the subject of [chapter 6](06_leaks.py).
# 2. **Passing the test set as `validation_data`.** Keras does not train on it, but you
#    will pick the epochs and layers that look best on it, and then it is no longer a
#    test.
# 3. **Forecasting "the next value" from `X_test[-1]`.** That window's target is the
#    last row of the series, which is already known. The real forecast is one row
#    further on.
# :::
#
# ## Takeaways
#
# - A forecast has an origin and a horizon. Nothing after the origin may reach it, not
#   even through a scaler.
# - Score in the series' own units, beside baselines that forecast the same targets.
# - A forecast that hugs the actual line may only be repeating the last value. Plot the
#   changes, and compute the skill.
# - Try a linear model first. It may do all that the network does.
#
# ## Quiz

# %% jupyter={"source_hidden": true} tags=["remove-input"]
# Run this cell to see the quiz. It needs none of the others.
from lib.course.quizzes.showing import show_quiz

show_quiz("01_simple_rnn")

# %% [markdown]
# Now try [the exercises](../exercises/01_simple_rnn.py).
