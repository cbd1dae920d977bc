# ---
# jupyter:
#   description: Four forecasting problems on real data, a scorer that hides the future,
#     a ladder of rivals to climb, and a worked entry in Keras.
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
#   keywords: competition, capstone, final project, leaderboard, rubric, assessment
# ---

# %% [markdown]
# # The challenge: beat the baseline
#
# So far you have followed our forecasts. How good are yours? Here are four problems on
# real data that no chapter has scored. You write a forecaster, and a scorer places it
# on a ladder of rivals, and says whether each lead is real.
#
# By the end you will be able to write an entry, read its place on the ladder, and report
# the result.
#
# *About 20 minutes to read, and under a minute to run. Allow an afternoon for each
# problem.*

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
from lib.course.results import Results

r = Results()

# %%
import keras
import numpy as np
import pandas as pd

from lib import challenge
from lib.baselines import SeasonalNaive
from lib.features import calendar

# %% [markdown] tags=["slide"]
# ## The problems
#
# Each has a notebook with a brief, and an entry that runs as it is.
#
# | Problem | Forecast | What makes it hard |
# |---|---|---|
# | [Soil](../challenges/soil.py) | the water in a field, three days ahead | the weather acts through a state |
# | [Traffic](../challenges/traffic.py) | a motorway's vehicles, a day ahead | two seasons, with holidays and snow |
# | [Parking](../challenges/parking.py) | nineteen car parks, a day ahead | only five weeks of history |
# | [Oil](../challenges/oil.py) | a price, a week ahead | knowing when to stop |
#
# A problem's dates are cut into three parts. You explore the *history*. You may score
# the *practice period* as often as you like, so it is your validation data. The *final
# period* is the test. Each time that you score it is a *look*, and the result shows how
# many you have taken. All the data is on your own disk, and so is the count. Nothing
# but your honour keeps the test fresh.
#
# The ladder has six rungs. Each is the best of its kind that we found in the practice
# period.
#
# | Rung | The best of |
# |---|---|
# | Naive | persistence and seasonal naive |
# | Simple method | drift, a recent mean, seasonal medians, ETS, Theta and MSTL |
# | Linear model | ridge regressions, with the inputs and the calendar |
# | Boosted trees | trees on a table of lags, with the same |
# | `course forecast` | the command of [chapter 11](11_your_own_data.py), with no tuning |
# | Our network | GRUs, with the same inputs; it is the mean of three seeds |
#
# Their order is not fixed, and a network need not be at the top.
#
# ## A worked entry
#
# We take the traffic. `history` has the vehicles in each hour as `y`, beside the inputs
# that are known in advance.

# %%
problem = challenge.load("traffic")
history = problem.history
history.tail(3)

# %% [markdown]
# ### Start with a baseline
#
# Any of `lib`'s forecasters is an entry. So before building anything, we score the
# simplest one that knows about weekends: the same hour last week. The scorer is a
# [walk-forward backtest](07_walk_forward.py), with an origin at 23:00 on each day.

# %% tags=["slide-code", "slide"]
first = challenge.score(problem, SeasonalNaive(168))
first.ladder.round(1).fillna("")

# %% [markdown]
# Each row gives our skill over that rung, with its 95% interval. Our entry is level with
# the naive rung, because it is that rung. Before we climb, where does it go wrong?

# %% alt="Three panels set the entry's errors beside those of the best rung. By step, errors are small at night and peak in the morning and afternoon rush hours. By origin, they are low on most days, with tall spikes from late November on. The worst forecast is for Thanksgiving: it has two rush hours, and the actual traffic had none."
first.plot_errors()

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.ran_on("the bundled traffic problem, without its final period")
by_day = first.errors.groupby(first.errors["ds"].dt.normalize())["Your entry"].sum()
worst_days = by_day.nlargest(round(len(by_day) / 10))
r.exact(".0f", worst_share=100 * worst_days.sum() / by_day.sum())
a_week = pd.Timedelta(days=7)
r.claim(
    thanksgiving=str(by_day.idxmax().date()) == "2017-11-23",
    pairs=(worst_days.index + a_week).isin(worst_days.index).sum() >= 4,
)

# %% [markdown]
# The errors come in spikes, and the worst tenth of the days hold {eval}`r.worst_share`%
# of them. Many of the spikes come in pairs, a week apart{eval}`r.pairs`. Seasonal naive
# misses a holiday, and then repeats it a week later. The worst day of all was
# Thanksgiving{eval}`r.thanksgiving`. That suggests two repairs. A median of several
# weeks will ignore one odd day. And a model can be told about holidays and snow.
#
# ### Build the inputs
#
# For each hour we take the *usual* traffic, which is the median of that hour in the
# last five weeks. We add how far yesterday was from usual, the inputs, and the
# calendar. Every lag of `y` is at least 24 hours, so all of this is known at the origin.


# %% tags=["slide-code"]
def features(rows):
    y = rows["y"] / 1000
    weeks_ago = [y.shift(168 * weeks) for weeks in range(1, 6)]
    table = rows[["rain", "snow", "holiday"]].copy()
    table["temperature"] = rows["temperature"] / 10
    table["usual"] = pd.concat(weeks_ago, axis=1).median(axis=1)
    table["yesterday"] = (y - table["usual"]).shift(24)
    return table.join(calendar(rows.index, ["day", "week"]))


# %% [markdown]
# ### Build the network
#
# A sample is one day, as a sequence of 24 hours. Snow at noon can change the morning's
# traffic too, so the GRU is bidirectional. That is no leak, since it reads
# [only what is known](17_rivers.py). For each hour it gives three quantiles of the gap
# from the usual traffic, and it learns them by the [pinball loss](08_intervals.py).

# %% tags=["slide-code"]
QUANTILES = np.array([0.1, 0.5, 0.9], "float32")


def pinball(y, forecast):
    miss = y - forecast
    return keras.ops.mean(keras.ops.maximum(QUANTILES * miss, (QUANTILES - 1) * miss))


def build(shape, batches):
    keras.utils.set_random_seed(0)
    gru = keras.layers.GRU(24, return_sequences=True)
    model = keras.Sequential(
        [keras.Input(shape), keras.layers.Bidirectional(gru), keras.layers.Dense(3)]
    )
    rate = keras.optimizers.schedules.CosineDecay(0.01, batches)
    model.compile(keras.optimizers.Adam(rate), pinball, jit_compile=True)
    return model


# %% [markdown]
# ### Make it an entry
#
# An entry is any object with two methods. `fit` is called once, with the rows up to the
# first origin. `predict` is called at each origin. It gets the `past`, and the `future`
# rows with their inputs and no `y`. So even a slip in `features` could not reach an
# outcome: the scorer has not handed one over. Build the model in `fit`, so that each
# score starts afresh.


# %% tags=["slide-code"]
class DayAhead:
    def fit(self, history):
        table = features(history).iloc[6 * 168 :]  # the first weeks lack their lags
        gaps = history["y"].iloc[6 * 168 :] / 1000 - table["usual"]
        X = table.to_numpy().reshape(-1, 24, table.shape[1])
        self.model = build(X.shape[1:], batches=40 * len(X) // 32)
        self.model.fit(X, gaps.to_numpy().reshape(-1, 24, 1), epochs=40, verbose=0)

    def predict(self, past, future):
        table = features(pd.concat([past.tail(6 * 168), future])).tail(24)
        gaps = self.model.predict_on_batch(table.to_numpy()[None])[0]
        return 1000 * (table[["usual"]].to_numpy() + gaps)


# %% [markdown]
# How far up the ladder do you expect it to get?

# %% alt="Two ladders, one for the mean absolute error and one for the pinball loss. Each has a dot for every rung, with a bar for the uncertainty of its gap to the entry, and a dashed line at the entry. The entry is in the upper part of both. The bars of the naive rung lie wholly to the right of the line, and those of the top rungs reach it."
second = challenge.score(problem, DayAhead())
second.plot()

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
ladder = second.ladder
r.margin(".0f", over_naive=ladder["your skill %"]["Naive"])
r.margin(".0f", held=second.coverage)
r.claim(
    climbs=(ladder["you are"][["Naive", "Linear model"]] == "better").all(),
    among_top=ladder["you are"]["Boosted trees"] in ("draw", "inconclusive"),
)

# %% [markdown]
# Each bar is a 95% interval for the gap between that rung and our entry. Where a bar
# reaches the dashed line, the gap could be luck. The network removes
# {eval}`r.over_naive`% of the naive error, and its lead over the linear model is real
# too{eval}`r.climbs`. It cannot be told from the boosted trees{eval}`r.among_top`. Its
# 80% intervals held {eval}`r.held`% of the outcomes. In a notebook, `second` by itself
# prints all of this in words.
#
# We stop here, and leave the rest to you. Does the day after a holiday need a flag?
# Would three seeds do better than one, or the mean of this network and the trees? When
# your design is settled, take one look:
#
# ```python
# challenge.score(problem, DayAhead(), final=True)
# ```
#
# The entry is then fitted again, on the practice period too. Expect to lose a little
# ground, since you chose the design that practice happened to favour. The rungs were
# chosen in the same way. From a terminal, `course challenge score challenges/traffic.py`
# scores the notebook's `entry`, and `--final` takes the look.
#
# ## Write it up
#
# A place on the ladder is half of the work. The other half is a report of two or three
# pages, from which a colleague could decide whether to use your forecast. Mark your own
# by this rubric. No points depend on beating a rung: a loss that is well explained
# earns them all.
#
# | Part | Points | Full marks if the report | Half marks if it |
# |---|---|---|---|
# | The problem | 2 | plots the history, and says what is known at an origin and what kind of memory the series has | describes the data, and draws no conclusion |
# | The baseline | 2 | names the strongest simple rival, and says why it is hard to beat | compares only with naive |
# | The design | 4 | gives a reason for each input and choice, with code that runs from the top | says what was built, but not why |
# | The search | 2 | lists every design that was scored in practice, with the spread over seeds | shows only the winner |
# | The verdict | 4 | gives the final skill with its interval and the number of looks, and tells a win from a draw and from an inconclusive result | gives errors with no interval, or hides a look |
# | The intervals | 2 | reports coverage and the pinball loss, and says when the intervals fail | reports coverage alone |
# | The errors | 2 | shows where the errors lie, and tests one explanation | shows them, and tests none |
# | The advice | 2 | says what should be used, at what cost, and what would change that advice | recommends the lowest error, with no reason |
#
# ## Takeaways
#
# - Score a baseline first, and let its errors suggest the model.
# - Hand a forecaster only what was known at the origin, and it cannot leak.
# - Practise freely, but count your designs. Look at the final period once.
# - A place on a ladder means little without an interval for each gap.
#
# ## Quiz

# %% jupyter={"source_hidden": true} tags=["remove-input"]
# Run this cell to see the quiz. It needs none of the others.
from lib.course.quizzes.showing import show_quiz

show_quiz("the_challenge")

# %% [markdown]
# ## The end of the course
#
# We began with a forecast that looked good on a chart, and asked whether it beat the
# baseline. On prices it did not. On seasonal demand its lead shrank when a simple rival
# got the same chances. On a river it beat each standard tool. Models will go on
# changing, but you can put the same questions to any of them. What was known at the
# origin? What is the strongest simple rival? Could the difference be luck, and what is
# it worth?
#
# Now open [a problem](../challenges/soil.py), and beat the baseline.
