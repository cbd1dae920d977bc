# ---
# jupyter:
#   description: Forty lines of Keras forecast a river a week ahead from the weather,
#     and beat persistence and boosted trees.
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
#   keywords: quick start, quickstart, minimal example, hello world, GRU example
# ---

# %% [markdown]
# # A first win: a river in forty lines of Keras
#
# Can a small recurrent network beat the standard tools? On the right problem it can,
# and this page shows one from start to finish. Do not worry about following every line.
# Each step links to the chapter that teaches it.
#
# *About 10 minutes to read, and under a minute to run.*

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
from lib.course.results import Results

r = Results()

# %%
import keras
import numpy as np

from lib import plots
from lib.baselines import Persistence
from lib.data import load_river
from lib.distributed_lag import LaggedTrees
from lib.evaluation import at_step, backtest, score
from lib.features import calendar
from lib.windowing import windows_at

# %% [markdown]
# ## The problem
#
# We have the daily flow of the Fulda, a river in Germany, with each day's rain and
# temperature. Suppose that we know the weather for the coming week. How much water will
# come down the river on each of those seven days?
#
# The network learns from 1979 to 1984, and is scored on 1985 and 1986. We add the time
# of year, take [the log](00_look_first.py#when-to-take-logs) of the flow, and
# [scale](01_simple_rnn.py) every column by the training years alone.

# %% tags=["slide-code"]
river = load_river()[:"1986"]
river = river.join(calendar(river.index, ["year"]))
river["y"] = np.log(river["y"])

training = river[:"1984"]
scaled = ((river - training.mean()) / training.std()).to_numpy()

# %% [markdown]
# ## The samples
#
# The day on which a forecast is made is its *origin*. A sample holds the 90 days up to
# an origin, and the 7 days after it. In those last days we must [hide the
# flow](06_leaks.py), because that is the answer. We replace it with its value at the
# origin. An extra column is 1 on those days, and 0 on the others. The network will
# forecast the change in the flow since the origin.


# %% tags=["slide-code"]
def samples(origins):
    days = windows_at(scaled, river.index.get_indexer(origins) + 7, 97)
    # Days 0 to 89 are the past, and day 89 is the origin. Column 0 is the flow.
    changes = days[:, 90:, 0] - days[:, [89], 0]
    days[:, 90:, 0] = days[:, [89], 0]
    hidden = np.zeros((len(days), 97, 1))
    hidden[:, 90:] = 1
    return np.concatenate([days, hidden], axis=2), changes


X, changes = samples(training.index[89:-7])

# %% [markdown]
# ## The network
#
# A [GRU](09_inside_the_cell.py) reads the days in order. It carries 48 numbers from
# each day to the next, and learns for itself what to keep in them. `Cropping1D` drops
# the first 90 days, and `Dense` turns each of the other 7 into a forecast.
# [Chapter 17](17_rivers.py#train-it) explains the settings.

# %% tags=["slide-code"]
keras.utils.set_random_seed(0)
model = keras.Sequential(
    [
        keras.Input(X.shape[1:]),
        keras.layers.GRU(48, return_sequences=True, recurrent_dropout=0.2),
        keras.layers.Cropping1D((90, 0)),
        keras.layers.Dense(1),
        keras.layers.Flatten(),
    ]
)
rate = keras.optimizers.schedules.CosineDecay(0.01, decay_steps=1000)
model.compile(keras.optimizers.Adam(rate, global_clipnorm=1), "mae", jit_compile=True)
history = model.fit(X, changes, batch_size=64, epochs=30, verbose=0)

# %% [markdown]
# ## The contest
#
# A forecast means little until it is compared with another. *Persistence* says that the
# flow will stay as it is. [Boosted trees](13_inputs_and_trees.py) are the usual first
# choice for a problem like this, and they get the same columns as the network. All
# three forecast from every day of the two years, in a [backtest](07_walk_forward.py).

# %% tags=["slide-code"]
origins = river["1984-12-31":].index[:-7]
trees = LaggedTrees(known=list(river.columns.drop("y")))
table = backtest(river, {"Persistence": Persistence(), "Trees": trees}, origins, 7)

forecast_changes = model.predict_on_batch(samples(origins)[0]) * training["y"].std()
# Persistence is the flow at the origin.
table["GRU"] = table["Persistence"] + forecast_changes.ravel()

# %% [markdown]
# Here are the forecasts that were made a full week before each day, and below them the
# error over all the forecasts.

# %% alt="Above, the river's flow from January to April 1986, with forecasts made seven days earlier. Persistence shows each flood a week late. The trees and the GRU both rise and fall with the floods. Below, bars of the mean error over two years: the bar for persistence is by far the longest, and that of the GRU the shortest." tags=["hide-input"]
colours = plots.colours(["Persistence", "Trees", "GRU"])
shown = at_step(table, 7).set_index("ds")["1986-01":"1986-04"]
errors = score(table)["MAE"]

title = "Over two years, the GRU has the smallest error"
flow, bars = plots.panels(title, rows=2, height=5.4, height_ratios=[3, 1])
flow.fill_between(shown.index, np.exp(shown["y"]), color="#D5D5D5", label="Actual")
for name, colour in colours.items():
    flow.plot(np.exp(shown[name]), color=colour, label=name)
flow.set(title="Forecasts made seven days before", ylabel="Flow (m³/s)", ylim=(0, None))
drawn = bars.barh(errors.index, errors, color=list(colours.values()))
bars.bar_label(drawn, fmt="%.3f", padding=3)
bars.set(
    xlabel="Mean absolute error of the log flow, 1 to 7 days ahead", ylim=(2.6, -0.6)
)
bars.margins(x=0.12)
plots.legend(flow)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.ran_on(load_river()[:"1986"])
removed = 100 * (1 - errors["GRU"] / errors)
r.margin(".0f", over_persistence=removed["Persistence"], over_trees=removed["Trees"])
r.claim(wins=errors.idxmin() == "GRU")

# %% [markdown]
# Persistence reports each flood a week late. The trees catch some peaks better than the
# network, but the bars count every day. There the network has the lowest
# error{eval}`r.wins`. It is {eval}`r.over_persistence`% lower than persistence's, and
# {eval}`r.over_trees`% lower than the trees'.
#
# The likely reason is that a river has a memory. The same rain makes a flood on wet
# ground, and vanishes into dry ground. The trees are given averages of the past that we
# built by hand, while the network learns for itself what to remember.
#
# ## Should you believe it?
#
# Not yet. We picked a river on which this works well. We gave the network and the trees
# a perfect weather forecast. We trained the network once, and might have been lucky.
# And its settings were chosen on these same two years. [Chapter 17](17_rivers.py) makes
# the weather forecast worse, brings in stronger rivals, and tests a network like this
# on two later years that had no part in any choice. Learning to ask such questions is
# half of this course.
#
# The other half is knowing when to expect a win. A share price also comes day by day,
# and far more people have tried this idea on it. Why does it fail there? [Chapter
# 2](02_univariate_monthly.py) has the answer.
#
# ## Quiz

# %% jupyter={"source_hidden": true} tags=["remove-input"]
# Run this cell to see the quiz. It needs none of the others.
from lib.course.quizzes.showing import show_quiz

show_quiz("a_first_win")

# %% [markdown]
# Now start the course, at [chapter 0](00_look_first.py).
