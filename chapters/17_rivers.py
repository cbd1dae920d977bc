# ---
# jupyter:
#   description: Train a GRU to forecast a river from the weather, with a loss at every
#     step, masking, tf.data and a stateful layer.
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
#   keywords: streamflow, rainfall-runoff, hydrology, flood, sequence to sequence, many
#     to many, missing values, variable length, TBPTT, online prediction
# ---

# %% [markdown]
# # 17. Sequences, masks and stateful layers: a river, a week ahead
#
# On prices a recurrent network had nothing to learn, and on seasonal demand a linear
# model learned about as much. When does a network's memory pay?
#
# We try a river. By the end you will be able to train a network with an output at every
# step, feed it with `tf.data`, deal with missing values, and carry its state from one
# day to the next. You need chapters [1](01_simple_rnn.py) and
# [9](09_inside_the_cell.py).
#
# *About 35 minutes to read, and about three minutes to run.*

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
from lib.course.results import Results

r = Results()

# %%
import keras
import numpy as np
import pandas as pd
import tensorflow as tf
from sklearn.linear_model import Ridge

from lib import plots
from lib.baselines import Persistence
from lib.data import load_daily_bikes, load_river
from lib.distributed_lag import LaggedLinear, LaggedTrees
from lib.evaluation import backtest, by_horizon, corrected, score, tabulate, verdict
from lib.features import calendar
from lib.hydrology import BucketModel
from lib.networks import SequenceNetwork
from lib.windowing import make_windows

# %% [markdown]
# ## The same rain, another flood
#
# The Fulda is a river in Germany. We have its daily flow from 1979 to 1988, as read at
# a *gauge*, with the day's rain and mean temperature. We train on the first six years,
# validate on the next two, and keep the last two for one test. Here is a training year.

# %%
river = load_river()

# %% alt="Daily rain and the river's flow through 1981. Rain falls all year. In winter and early spring each wet spell raises a flood. In summer and autumn many showers leave the flow almost unchanged, and only the heaviest storms raise it." tags=["hide-input"]
year = river.loc["1981"]
title = "Rain falls all year, but the river does not always respond"
above, below = plots.panels(title, rows=2, height=4, sharex=True)
above.bar(year.index, year["rain"], width=1.5, color=plots.GREY, linewidth=0)
above.set_ylabel("Rain (mm)")
below.set(xlabel="Date", ylabel="Flow (m³/s)")
line = below.plot(year["y"], color=plots.ACTUAL)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.ran_on(river, load_daily_bikes())

# %% [markdown]
# From January to March, modest rain makes floods. In summer only the heaviest storms
# do. Dry summer soil soaks up a shower, and wet soil passes it on. In a frost the water
# lies as snow, and arrives weeks later in the thaw. So the input acts through a
# *state*, the water held in soil and snow, which nobody has measured for us. A
# recurrent cell has just this form: a new state from the old state and the input.
#
# ## The task and the rivals
#
# Each evening we forecast the flow on each of the next `HORIZON` days. Every model may
# read the flow up to that origin, and the weather and the time of year up to the day
# that it forecasts. That is a perfect weather forecast, which we will spoil later. We
# work with the log of the flow, so that a few floods do not decide the score. An MAE of
# $0.1$ is then a typical miss of about 10%.

# %%
WINDOW = 90  # days; try 30 to 180
HORIZON = 7  # days; try 3 to 10

river["y"] = np.log(river["y"])
river = river.join(calendar(river.index, ["year"]))
KNOWN = ["rain", "temperature", "year sin", "year cos"]

validation_origins = river["1984-12-31":"1986"].index[:-HORIZON]
test_origins = river["1986-12-31":].index[:-HORIZON]

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.spelled(window=WINDOW, horizon=HORIZON, warm_up=WINDOW // 3)

# %% [markdown]
# Our first rivals are a linear model and the boosted trees of [chapter
# 13](13_inputs_and_trees.py), trained on the network's loss. They have no state, so we
# give them a memory: the latest week of every column, and *exponentially weighted
# means* that reach back from a day to a few months.
#
# A hydrologist would bring a **bucket model**, or conceptual rainfall–runoff model. It
# passes the rain through tanks, or *stores*, for snow, soil and groundwater. It does
# not read the latest flow, so we let trees correct its errors. The last rival is a
# combination: the mean of "Trees" and "Bucket". The folded cell fits them all.


# %% tags=["hide-input", "slide"]
def rival_forecasts(origins):
    rivals = {"Persistence": Persistence(), "Linear": LaggedLinear(known=KNOWN)}
    table = backtest(river, rivals, origins, HORIZON, jobs=1)

    trees = LaggedTrees(known=KNOWN).fit(river[: origins[0]], HORIZON)
    table["Trees"] = trees.predict(river, origins).ravel()

    bucket = BucketModel.calibrate(river[: origins[0]]).simulate(river)
    errors = river.assign(y=river["y"] - bucket["flow"], simulated=bucket["flow"])
    corrector = LaggedTrees(known=[*KNOWN, "simulated"])
    corrections = corrector.fit(errors[: origins[0]], HORIZON).predict(errors, origins)
    table["Bucket"] = bucket["flow"][table["ds"]].to_numpy() + corrections.ravel()

    table["Combination"] = (table["Trees"] + table["Bucket"]) / 2
    return table, trees, bucket


validation, trees, bucket = rival_forecasts(validation_origins)
score(validation).round({"MAE": 3, "RMSE": 3, "skill %": 1})

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
rival_maes = score(validation)["MAE"]
r.trained(".3f", combination_mae=rival_maes["Combination"])
r.claim(
    rivals_halve=(rival_maes.drop("Persistence") < rival_maes["Persistence"] / 2).all(),
    combination_leads=rival_maes.idxmin() == "Combination",
)

# %% [markdown]
# Each of them removes over half of persistence's error{eval}`r.rivals_halve`, so
# beating persistence will prove little. The score to beat is the combination's,
# {eval}`r.combination_mae`{eval}`r.combination_leads`.
#
# ## One sequence through the past and the horizon
#
# Until now our networks have read a window and then put out the whole horizon at once.
# That leaves no natural place for next Thursday's rain. Instead we let the cell keep
# going: it takes one step for each day of the window, and then one for each day of the
# horizon. Every step reads three things:
#
# - the latest flow that is known before its day;
# - a flag, *stale*, which is 1 if that flow is older than yesterday's;
# - its day's weather and time of year.
#
# It forecasts its day's flow minus that latest flow.
#
# `ffill` carries the last reading over a gap, and `shift` moves it down a row, so that
# no day reads its own flow. To see this work, we remove two readings from the gauge.


# %% tags=["slide-code", "slide"]
def daily_steps(frame):
    steps = pd.DataFrame({"latest": frame["y"].ffill().shift()})
    steps["stale"] = frame["y"].shift().isna().astype(float)
    return steps.join(frame[[*KNOWN, "y"]])[1:]


broken = river["1981-03-06":"1981-03-12"].copy()
broken.loc["1981-03-09":"1981-03-10", "y"] = np.nan
daily_steps(broken)[["latest", "stale", "rain", "y"]].round(2)

# %% [markdown]
# The rain still arrives during the gap, so the cell can keep its state up to date. Now
# notice that **the horizon is a gap too**: a run of days with weather but no readings.
# The Fulda's record has no real gaps, but the same code would handle them.
#
# We standardise with the training years, and cut the table into overlapping sequences.
# Keras has a function for that. Its offsets are easy to get wrong, so we assert that it
# cuts what `make_windows` does.


# %%
def cut(steps):
    dataset = keras.utils.timeseries_dataset_from_array(
        steps.to_numpy(), None, WINDOW + HORIZON, batch_size=len(steps)
    )
    return next(iter(dataset)).numpy()  # one batch that holds them all


training = river[:"1984"]
steps = daily_steps((river - training.mean()) / training.std())
days = cut(steps[:"1984"])

windows = make_windows(steps[:"1984"], steps["y"][:"1984"], window=WINDOW + HORIZON)
assert np.array_equal(days[:-1], windows.X)
days.shape

# %% [markdown]
# The shape is (sequences, days, columns). `make_windows` gives one sequence fewer,
# because it keeps a row back as the last target. Our targets are inside the sequences,
# so we passed `None` for them. Otherwise Keras pairs `targets[i]` with the sequence
# that *starts* at row `i`.
#
# Next we hide the future. The first day of the horizon reads the flow at the origin.
# All the later days must read that same flow, marked as stale.


# %% tags=["slide-code"]
LATEST, STALE, RAIN = 0, 1, 2  # the first three columns


def hide_the_future(days):
    X = days[:, :, :-1].copy()  # every column but y
    X[:, WINDOW + 1 :, LATEST] = X[:, [WINDOW], LATEST]
    X[:, WINDOW + 1 :, STALE] = 1
    changes = days[:, :, -1] - X[:, :, LATEST]
    return X, changes


X, changes = hide_the_future(days)

# %% [markdown]
# ## A loss at every step
#
# With an output on every day, one sequence gives many errors to learn from. They should
# not all count the same. A **sample weight** multiplies an error before it joins the
# loss, and Keras accepts one for each step of each sequence.
#
# The cell starts from a state of zeros, knowing nothing of the soil. So the first
# {eval}`r.warm_up` days are a **warm-up**, with a weight of 0. The other past days get
# a small weight, and the horizon, which is what we will be judged on, gets 1. A day
# whose flow is missing gets 0 as well.

# %% tags=["slide-code"]
step_weights = np.ones(WINDOW + HORIZON)
step_weights[:WINDOW] = 0.1
step_weights[: WINDOW // 3] = 0

# %% alt="Three panels share the days of one training sequence. The top shows the rain, through the past and the horizon. The middle shows the actual flow and the flow that the network reads, which follows a day behind and then stays flat after the origin. The bottom shows the weight in the loss: zero in the warm-up, small up to the origin, and one over the horizon." tags=["hide-input"]
sample = steps.index.get_loc("1981-03-07") - WINDOW + 1
day = np.arange(1 - WINDOW, HORIZON + 1)

title = "After the origin the network sees the rain, but not the flow"
rain, flow, weight = plots.panels(title, rows=3, height=5, sharex=True)
rain.plot(day, X[sample, :, RAIN], color=plots.GREY, drawstyle="steps-mid")
flow.plot(day, days[sample, :, -1], color=plots.ACTUAL, label="Actual flow")
flow.plot(day, X[sample, :, LATEST], color=plots.NETWORK, label="Latest flow, as read")
weight.fill_between(day, step_weights, step="mid", color=plots.GREY)
rain.set_ylabel("Rain\n(scaled)")
flow.set_ylabel("Log flow\n(scaled)")
weight.set(xlabel="Days from the origin", ylabel="Weight in\nthe loss")
for ax in (rain, flow, weight):
    ax.axvline(0.5, color=plots.GREY, linestyle=":")
plots.legend(flow)

# %% [markdown]
# A `tf.data.Dataset` describes a stream of batches, built one operation at a
# time. Ours takes the sequences one by one, shuffles them, starts again when they run
# out, and groups them in batches. When it yields three things, Keras takes the third as
# the sample weights.


# %%
def stream(X, changes):
    weights = np.where(np.isnan(changes), 0, step_weights)
    targets = np.nan_to_num(changes)[:, :, np.newaxis]
    dataset = tf.data.Dataset.from_tensor_slices((X, targets, weights))
    return dataset.shuffle(len(X)).repeat().batch(64, drop_remainder=True)


# %% [markdown]
# A missing target must be replaced by a number even though its weight is 0, since zero
# times NaN is NaN. The targets also get a last axis of length 1, to match the outputs.
#
# ## Train it
#
# `return_sequences=True` makes the GRU hand on its state at every step, and `Dense`
# then turns each state into a forecast. The `None` in the input's shape lets a sequence
# have any length. Three settings help with long sequences and few years:
#
# - **Recurrent dropout** hides a random fifth of the old state from the gates and the
#   candidate during training, which reduces overfitting.
# - Gradient clipping guards against a gradient that explodes over so many steps.
# - A *cosine decay* lowers the learning rate smoothly to zero, so we need no early
#   stopping.


# %% tags=["slide-code"]
def train(X, changes, seed):
    keras.utils.set_random_seed(seed)
    model = keras.Sequential(
        [
            keras.Input((None, X.shape[2])),
            keras.layers.GRU(48, return_sequences=True, recurrent_dropout=0.2),
            keras.layers.Dense(1),
        ]
    )
    rate = keras.optimizers.schedules.CosineDecay(0.01, decay_steps=1000)
    optimizer = keras.optimizers.Adam(rate, global_clipnorm=1)
    model.compile(optimizer, loss="mae", jit_compile=True)
    model.fit(stream(X, changes), steps_per_epoch=1000, shuffle=False, verbose=0)
    return model


model = train(X, changes, seed=0)

# %% [markdown]
# The stream never ends, so `steps_per_epoch` says how many batches to take.
# `jit_compile=True` makes a small cell train much faster.
#
# To forecast, we keep the last {eval}`r.horizon` outputs of each sequence, add them to
# the flow at the origin, and undo the scaling.


# %%
def inputs_at(steps, origins):
    X, _ = hide_the_future(cut(steps))
    return X[steps.index.get_indexer(origins) - WINDOW + 1]


def forecast(model, X, training):
    changes = model.predict(X, batch_size=1024, verbose=0)[:, WINDOW:, 0]
    scaled = X[:, WINDOW:, LATEST] + changes
    return scaled * training["y"].std() + training["y"].mean()


X_validation = inputs_at(steps, validation_origins)
validation["GRU"] = forecast(model, X_validation, training).ravel()

# %% alt="Validation MAE against days ahead for the linear model, the trees, the corrected bucket model, their combination and the GRU. All rise with the days ahead, most steeply at first. The GRU's line is the lowest."
errors = by_horizon(validation).drop(columns="Persistence")
title = "On the validation years the GRU has the lowest error"
plots.lines(errors, title, "Days ahead", "MAE of log flow")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.trained(".3f", validation_mae=errors["GRU"].mean())
r.claim(leads_validation=errors.mean().idxmin() == "GRU")

# %% [markdown]
# The GRU's MAE is {eval}`r.validation_mae`, the lowest of
# all{eval}`r.leads_validation`. But these are the years on which every model's settings
# were chosen, so the verdict must wait for the test.
#
# ## Masking
#
# Suppose that a gauge is new, and has only 20 days of history. Sequences in a batch
# must have one length, so we *pad* the short one with rows of zeros. The cell would
# read those as days of average weather. A `Masking` layer marks each step whose
# features all equal its `mask_value`. The recurrent layer then skips that step, and
# passes its state on unchanged.

# %% tags=["slide-code"]
short = X_validation[:1, -20 - HORIZON :]
padded = keras.utils.pad_sequences(short, WINDOW + HORIZON, dtype="float32")
model.layers[0].supports_masking = True  # hand the mask on; Keras may warn otherwise
masked = keras.Sequential([keras.layers.Masking(mask_value=0.0), *model.layers])

right = model(short)[0, -HORIZON:]
assert np.allclose(masked(padded)[0, -HORIZON:], right, atol=1e-5)
assert not np.allclose(model(padded)[0, -HORIZON:], right, atol=1e-5)

# %% [markdown]
# With the mask, padding changes nothing. Use a mask for steps that *never happened*. It
# would be wrong for the broken gauge: those days did happen, and to skip them would
# lose their rain. They need a flag and a weight of zero, as they got above.
#
# ## Carry the state
#
# For each forecast we start from zeros and read {eval}`r.window` days again. A layer
# with `stateful=True` instead begins each call from the state in which the last call
# ended. It keeps one state for each row of the batch, so the batch size must be fixed.
# We copy the trained weights into such a network.


# %% tags=["slide-code"]
def stateful_network():
    return keras.Sequential(
        [
            keras.Input((None, X.shape[2]), batch_size=1),
            keras.layers.GRU(48, return_sequences=True, stateful=True),
            keras.layers.Dense(1),
        ]
    )


live = stateful_network()
live.set_weights(model.get_weights())
cell = live.layers[0]

# %% [markdown]
# Fed eight years in 40 pieces, it must give what the ordinary network gives in one long
# pass.

# %%
history = steps[:"1986"].drop(columns="y").to_numpy()[np.newaxis]
long_pass = model.predict_on_batch(history)

pieces = [live.predict_on_batch(piece) for piece in np.array_split(history, 40, axis=1)]
assert np.allclose(np.concatenate(pieces, axis=1), long_pass, atol=1e-4)

# %% [markdown]
# In daily use, one step brings the state up to date. The danger comes next: a forecast
# also moves the state, into days that have not happened. So we save the state before
# each forecast, and put it back afterwards.

# %% tags=["slide-code"]
cell.reset_state()
live.predict_on_batch(history[:, : steps.index.get_loc(validation_origins[0])])

daily = []
for sequence in X_validation[:100, np.newaxis]:
    live.predict_on_batch(sequence[:, [WINDOW - 1]])  # the day that has just ended
    saved = cell.states[0].numpy()
    daily.append(live.predict_on_batch(sequence[:, WINDOW:]))
    cell.states[0].assign(saved)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
from_windows = model.predict_on_batch(X_validation[:100])[:, WINDOW:]
difference = np.abs(np.concatenate(daily) - from_windows).mean() * training["y"].std()
r.claim(window_is_enough=difference < errors["GRU"].mean() / 10)

# %% [markdown]
# This state goes back years, yet its forecasts differ from those of a window by less
# than a tenth of the typical error{eval}`r.window_is_enough`.
#
# A stateful layer can be trained, too. Give it consecutive pieces in order, and reset
# it at the start of each epoch. The state flows from each piece into the next, but the
# gradient stops at the cut. This is **truncated backpropagation through time**. Here it
# learns to forecast one day ahead, from pieces of 30 days.

# %%
rows = steps[:"1984"].to_numpy()
pieces = rows[: len(rows) // 30 * 30].reshape(-1, 30, rows.shape[1])
inputs = pieces[:, :, :-1]
targets = pieces[:, :, [-1]] - pieces[:, :, [LATEST]]  # y is the last column

keras.utils.set_random_seed(0)
truncated = stateful_network()
truncated.compile(keras.optimizers.Adam(0.003, global_clipnorm=1), loss="mae")
for _ in range(10):
    truncated.layers[0].reset_state()
    run = truncated.fit(inputs, targets, batch_size=1, shuffle=False, verbose=0)
print(f"Loss: {run.history['loss'][0]:.2f}. Persistence: {np.abs(targets).mean():.2f}")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.claim(truncated_learns=run.history["loss"][0] < 0.7 * np.abs(targets).mean())

# %% [markdown]
# Its training loss ends well below that of persistence{eval}`r.truncated_learns`. Use
# this method when a sequence is too long to hold in memory. Otherwise shuffled windows
# are simpler: their batches are more varied, and there is no state to forget to reset.
#
# ## Which way may it read?
#
# A **bidirectional** layer runs a second cell backwards, and joins the two states at
# each step. It is popular for text. Is it safe here? As in [chapter 6](06_leaks.py), we
# change one input, the flow ten days before the origin, and see which outputs move.

# %%
one_way = keras.layers.GRU(48, return_sequences=True)
two_way = keras.layers.Bidirectional(keras.layers.GRU(48, return_sequences=True))

# %% alt="How far each day's output moves when the flow ten days before the origin is changed. The GRU's outputs move only after that day. The bidirectional layer's outputs move on both sides, including on the day itself." tags=["hide-input"]
original, altered = X_validation[:1], X_validation[:1].copy()
altered[0, WINDOW - 10, LATEST] += 1  # day -10's flow is the input of day -9

moved = pd.DataFrame(index=range(1 - WINDOW, HORIZON + 1))
for name, layer in {"GRU": one_way, "Bidirectional GRU": two_way}.items():
    moved[name] = np.abs(layer(altered) - layer(original))[0].max(axis=1)

title = "A bidirectional layer lets day −10 read its own answer"
ax = plots.axes(title, "Days from the origin", "Largest change in state")
ax.plot(moved.loc[-16:-3, "GRU"], "o-", color=plots.NETWORK, label="GRU")
ax.plot(
    moved.loc[-16:-3, "Bidirectional GRU"], "s--", c=plots.GREY, label="Bidirectional"
)
plots.legend(ax)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.claim(
    two_way_leaks=moved.loc[-10, "Bidirectional GRU"] > 0.01,
    one_way_is_safe=moved.loc[:-10, "GRU"].max() == 0,
)

# %% [markdown]
# The GRU's output does not move until day −9{eval}`r.one_way_is_safe`. The
# bidirectional layer's moves on day −10 too{eval}`r.two_way_leaks`, whose target is the
# very flow that we changed. With a loss at every step it would learn to copy the
# answer. A bidirectional layer may read next week's weather forecast, but never a value
# that one of its outputs must forecast.
#
# ## What does the state hold?
#
# The GRU has never seen the bucket model's stores. If it keeps track of the same
# things, a linear model, called a **probe**, should be able to read them from its 48
# units. We also probe an untrained GRU, as a control. The table gives the share of each
# store's variance that the probe explains on the validation years.

# %% tags=["slide"]
explained = pd.DataFrame()
for name, layer in {"Untrained GRU": one_way, "Trained GRU": model.layers[0]}.items():
    states = pd.DataFrame(np.array(layer(history)[0]), index=steps[:"1986"].index)
    for store in ["soil", "snow"]:
        probe = Ridge().fit(states["1980":"1984"], bucket[store]["1980":"1984"])
        share = probe.score(states["1985":], bucket[store]["1985":"1986"])
        explained.loc[name, f"{store} (%)"] = 100 * share
explained.round().astype(int)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
gained = explained.loc["Trained GRU"] - explained.loc["Untrained GRU"]
r.claim(
    soil_is_there=explained["soil (%)"].min() > 75,
    soil_was_there=abs(gained["soil (%)"]) < 6,
    snow_is_learned=gained["snow (%)"] > 8,
)

# %% [markdown]
# Without the control we would announce that the network has discovered the
# soil{eval}`r.soil_is_there`. But an untrained cell does about as
# well{eval}`r.soil_was_there`: its inputs already say how wet the ground is. Snow needs
# rain *and* frost, and there training does add something{eval}`r.snow_is_learned`.
#
# ## Spoil the rain
#
# Nobody knows next week's rain. To see how much that matters, we blend the rain over
# the horizon with that of the same days a year before. The past rain and the
# temperature stay true, and we forecast from every seventh origin. Will the GRU keep
# its lead over the trees?


# %% alt="MAE against the share of wrong rain, for the trees and the GRU. Both errors more than double from none to all. The GRU's line stays a little below that of the trees." tags=["hide-input"]
def errors_with(share, origins):
    blended = (1 - share) * river["rain"] + share * river["rain"].shift(365)
    X, by_trees, actual = inputs_at(steps, origins), [], []
    for sample, origin in enumerate(origins):
        ahead = pd.date_range(origin, periods=HORIZON + 1)[1:]
        spoiled = river[: ahead[-1]].copy()
        spoiled.loc[ahead, "rain"] = blended[ahead]
        by_trees.append(trees.predict(spoiled, [origin])[0])
        scaled = (blended[ahead] - training["rain"].mean()) / training["rain"].std()
        X[sample, WINDOW:, RAIN] = scaled
        actual.append(river["y"][ahead])
    forecasts = {"Trees": np.array(by_trees), "GRU": forecast(model, X, training)}
    return {name: np.abs(forecasts[name] - actual).mean() for name in forecasts}


spoiled = {}
for percent in [0, 25, 50, 100]:
    spoiled[percent] = errors_with(percent / 100, validation_origins[::7])
spoiled = pd.DataFrame(spoiled).T

title = "The weather forecast matters more than the choice of model"
plots.lines(spoiled, title, "Share of the wrong year's rain (%)", "MAE of log flow")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
lead = 100 * (1 - spoiled["GRU"] / spoiled["Trees"])
r.margin(".0f", lead_true=lead[0], lead_half=lead[50])
r.claim(
    stays_ahead=lead.min() > 0,
    rain_matters_more=spoiled.loc[50, "GRU"] > spoiled.loc[0, "Trees"],
)

# %% [markdown]
# The GRU stays ahead{eval}`r.stays_ahead`. It removes {eval}`r.lead_true`% of the
# trees' error with the true rain, and {eval}`r.lead_half`% when half the rain is from
# the wrong year. But its error is then higher than the trees' was with the true
# rain{eval}`r.rain_matters_more`. For real use, train and test on the weather
# *forecasts* that were issued at the time.
#
# ## The test
#
# The design is fixed. We fit every model again on the years to 1986, the GRU with three
# seeds, and score 1987 and 1988 once, with the true weather. [Chapter
# 7](07_walk_forward.py)'s `verdict` averages the errors of `GRU#0`, `GRU#1` and
# `GRU#2`, so it describes one training run. The combination averages two models, so we
# also set the mean of the three networks against it.

# %%
test, _, _ = rival_forecasts(test_origins)

training = river[:"1986"]
steps = daily_steps((river - training.mean()) / training.std())
X, changes = hide_the_future(cut(steps[:"1986"]))
X_test = inputs_at(steps, test_origins)
for seed in range(3):
    model = train(X, changes, seed)
    test[f"GRU#{seed}"] = forecast(model, X_test, training).ravel()
test["Ensemble"] = test[["GRU#0", "GRU#1", "GRU#2"]].mean(axis=1)

# %% tags=["slide"]
verdicts = {}
for rival in ["Persistence", "Linear", "Trees", "Bucket", "Combination"]:
    verdicts[rival] = verdict(test, "GRU", [rival])
verdicts["Combination, against three GRUs"] = verdict(test, "Ensemble", ["Combination"])
results = tabulate(verdicts).drop(columns="verdict")
results["p, by Holm"] = tabulate(corrected(verdicts))["p"]
results.round(3).round({"skill %": 1, "low": 1, "high": 1})

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
holm = {name: found.p_value for name, found in corrected(verdicts).items()}
keys = ["linear", "trees", "bucket", "combination", "ensemble"]
for key, found in zip(keys, list(verdicts.values())[1:], strict=True):
    bounds = {f"{key}_low": found.low, f"{key}_high": found.high}
    r.margin(".0f", **{key: found.skill}, **bounds)
r.claim(
    beats_each=all(verdicts[name].low > 0 for name in ["Linear", "Trees", "Bucket"]),
    two_stand=max(holm["Linear"], holm["Trees"]) < 0.05,
    two_are_borderline=all(
        0.04 < p < 0.1 for p in [holm["Bucket"], [*holm.values()][-1]]
    ),
    one_is_borderline=abs(verdicts["Combination"].low) < 4,
    ensemble_wins=verdicts["Combination, against three GRUs"].outcome == "better",
)

# %% [markdown]
# The GRU is ahead of each single rival. It removes {eval}`r.linear`% of the linear
# model's error, {eval}`r.trees`% of the trees' and {eval}`r.bucket`% of the corrected
# bucket model's, and each interval is clear of zero{eval}`r.beats_each`. Against the
# combination it removes {eval}`r.combination`%, but that interval starts at about
# zero{eval}`r.one_is_borderline`, so two years do not settle it. The mean of the three
# networks removes {eval}`r.ensemble`%, with an interval above
# zero{eval}`r.ensemble_wins`.
#
# We have made six comparisons, and Holm's correction allows for that. After it, the
# wins over the linear model and the trees stand{eval}`r.two_stand`. The win over the
# bucket model is borderline, as is that of three GRUs over the
# combination{eval}`r.two_are_borderline`.
#
# ## Where the lead goes
#
# Weather also drives the daily bike hires of chapter 13. Does the same network win
# there? `SequenceNetwork` is this chapter's design as a `lib` forecaster, for a history
# with no gaps. We give it and the rivals the weather and the calendar, fit on 2012 to
# 2014, and forecast 2015.

# %% tags=["slide"]
bikes = load_daily_bikes()["2012":"2015"]
bikes = bikes.join(calendar(bikes.index, ["week", "year"]))
bikes["y"] = np.log(bikes["y"])
known = list(bikes.columns.drop("y"))

models = SequenceNetwork(window=28, known=known).seeds("GRU", 3)
models["Linear"] = LaggedLinear(known=known)
models["Trees"] = LaggedTrees(known=known)
hires = backtest(bikes, models, bikes["2014-12-31":].index[:-HORIZON], HORIZON, jobs=1)
hires["Combination"] = (hires["Linear"] + hires["Trees"]) / 2

on_bikes = verdict(hires, "GRU", ["Linear", "Trees", "Combination"])
on_bikes

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.margin(".0f", bikes=on_bikes.skill, bikes_low=on_bikes.low, bikes_high=on_bikes.high)
r.claim(lead_goes=on_bikes.skill < 0 and on_bikes.high < 10)

# %% [markdown]
# Against the best of the three rivals the lead is gone{eval}`r.lead_goes`: the GRU's
# skill is {eval}`r.bikes`%. No model was tuned for these hires, and three years are few
# for a network.
#
# You can check, before any training, whether memory may help. Fit a straight line to
# the target from the rain on that day and on each of the days before, and look at the
# coefficients.


# %% alt="The effect of ten millimetres of rain against the days since it fell. Bike hires drop on the day itself, and are back to normal within a day or two. The river's flow peaks about two days later and is still raised after three weeks." tags=["hide-input"]
def response_to_rain(frame):
    lags = pd.DataFrame({lag: frame["rain"].shift(lag) for lag in range(22)}).dropna()
    inputs = lags.join(calendar(lags.index, ["year"])).to_numpy()
    return Ridge().fit(inputs, frame["y"][lags.index]).coef_[:22]


title = "Rain changes the hires for a day, and the river for weeks"
ax = plots.axes(title, "Days since 10 mm of rain", "Change in the log")
ax.plot(10 * response_to_rain(river[:"1984"]), "o-", c=plots.ACTUAL, label="River flow")
ax.plot(10 * response_to_rain(bikes[:"2014"]), "s--", c=plots.GREY, label="Bike hires")
plots.legend(ax)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
on_flow, on_hires = response_to_rain(river[:"1984"]), response_to_rain(bikes[:"2014"])
r.claim(
    hires_recover=np.abs(on_hires[2:]).max() < abs(on_hires[0]) / 3,
    flow_remembers=on_flow[:22].min() > 0 and on_flow[14] > on_flow.max() / 6,
)

# %% [markdown]
# Rain keeps cyclists at home on the day, and is then forgotten{eval}`r.hires_recover`.
# There is little for a state to hold. The river responds for
# weeks{eval}`r.flow_remembers`, and the size of its response depends on what came
# before. A learned state is most likely to help when both are true.
#
# That is no guarantee. The Fulda is a favourable case, picked for its lead in the years
# before the test. Another river may show none. For an LSTM on hundreds of rivers, see
# [Kratzert and others](https://hess.copernicus.org/articles/22/6005/2018/).
#
# ## Takeaways
#
# - Try a recurrent network when inputs act late, and their effect depends on a state
#   that you cannot measure. Check for both before you train one.
# - Run one sequence through the past and the horizon. Treat the horizon as a gap in the
#   readings, and use sample weights for the warm-up and for missing targets.
# - Mask padding. Do not mask a day that happened.
# - A stateful layer in pieces equals one long pass. Save its state before a forecast.
# - With a loss at every step, a bidirectional layer reads the answer.
# - A score with the true weather is better than any that you will get in practice.
#
# ## Quiz

# %% jupyter={"source_hidden": true} tags=["remove-input"]
# Run this cell to see the quiz. It needs none of the others.
from lib.course.quizzes.showing import show_quiz

show_quiz("17_rivers")

# %% [markdown]
# Now try [the exercises](../exercises/17_rivers.py).
