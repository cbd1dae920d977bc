# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Exercises for chapter 21: tune, export and deploy
#
# Searching, packing a model, checking its input and raising an alarm, from
# [chapter 21](../chapters/21_shipping.py).

# %% [markdown]
# Write each answer in the cell provided, keeping the names that it uses, and run the
# check below it. If you are stuck, run `exercises.hint(1)` in a new cell, with the number
# of the exercise; run it again for the next hint. `exercises.solution(1)` shows a worked
# solution. Unless a task says that you may use `lib`, write the answer without it.
#
# If you open this notebook and find many cells merged into one, a triple quote near the
# top of that cell was saved without its closing quotes. Nothing is lost: close it, save,
# and choose *File > Reload Notebook from Disk*.

# %%
from lib.course.exercises import Exercises

exercises = Exercises("21_shipping")  # edition 6ecf0032

# %%
import keras
import numpy as np
import optuna
import pandas as pd

from lib.data import load_river

optuna.logging.set_verbosity(optuna.logging.WARNING)

# %% [markdown]
# ## 1. What should you promise?
#
# *1 point, about 3 minutes*
#
# A tuner ran 200 trials on walk-forward folds through 2022 and 2023. You will ship the
# best design, trained once, and nobody has scored 2024 yet. Which figure is the fairest
# estimate of its error in use?
#
# - **a.** The best trial's score, since its folds kept the order of time.
# - **b.** The mean score of five new seeds, on the same folds.
# - **c.** The mean score of five new seeds, on 2024.
# - **d.** The best score of five new seeds, on 2024.

# %%
to_promise = ...  # "a", "b", "c" or "d"

# %%
passed = exercises.check(1, to_promise)


# %% [markdown]
# ## 2. Search for a learning rate
#
# *2 points, about 8 minutes*
#
# `error(rate)` trains a network and returns its error on some folds. Use Optuna, with
# `TPESampler(seed=seed)`, to search for the rate with the lowest error. Run `trials`
# trials in all. The first must be the `usual` rate, and the others are drawn between
# $0.0001$ and $0.1$ on a log scale. Return the best rate.

# %%
def best_rate(error, usual, trials, seed):
    return ...


# %%
passed = exercises.check(2, best_rate)


# %% [markdown]
# ## 3. Promised and delivered
#
# *2 points, about 8 minutes*
#
# `errors` has a row for each design and a column for each seed. Row 0 is the untuned
# design. A tuner saw only column 0, and picked the design with the lowest error there.
# Return two gains of that design over the untuned one: the gain that was *promised* in
# column 0, and the gain that is *delivered* by the mean of the other columns.
#
# A gain is the percentage of the untuned design's error that is removed. For
# `[[10, 9, 11], [8, 9, 10]]` the two are 20 and 5.
#
# Once it passes, the notebook tunes designs that are all equally good. Guess first: how
# will each gain change with the number of trials?

# %%
def promised_and_delivered(errors):
    return ...


# %%
passed = exercises.check(3, promised_and_delivered)


def demonstration(promised_and_delivered):
    random = np.random.default_rng(0)
    for trials in [4, 16, 256]:
        searches = random.normal(1, 0.04, (500, trials, 5))  # seeds differ by about 4%
        gains = [[float(g) for g in promised_and_delivered(one)] for one in searches]
        promised, delivered = np.mean(gains, axis=0)
        print(f"{trials} trials: {promised:z.0f}% promised, {delivered:z.0f}% delivered")


if passed:
    exercises.demonstrate(demonstration, promised_and_delivered)


# %% [markdown]
# ## 4. Put the scaling inside
#
# *3 points, about 10 minutes*
#
# `X` holds the training windows, of shape (samples, steps, features), and `y` their
# targets, all positive and in their own units. The network `core` was trained on their
# logs, standardised. Each feature had its own mean and standard deviation, over all the
# samples and steps. The targets had one of each, over all of `y`.
#
# Write the steps from a batch of `raw` windows to forecasts in the units of `y`. The
# check builds `keras.Model(raw, serve(core, raw, X, y))`, so `raw` is a Keras input,
# with no values yet. NumPy can work on `X` and `y`, but not on `raw`.

# %%
def serve(core, raw, X, y):
    return ...


# %%
passed = exercises.check(4, serve)


# %% [markdown]
# ## 5. Find the bug: a check that lets too much through
#
# *2 points, about 7 minutes*
#
# `readings` is a dated Series. This should return a flag for each of the `window` days
# that end at `origin`, oldest first. A flag is true if that day has no reading, or one
# that is below `low` or above `high`.
#
# It does catch impossible values. But last month the gauge failed for a day, and later
# the file stopped arriving for a week, and it flagged nothing. Repair it.

# %%
def bad_days(readings, origin, window, low, high):
    latest = readings[:origin].tail(window)
    return (latest < low) | (latest > high)


# %%
passed = exercises.check(5, bad_days)


# %% [markdown]
# ## 6. An alarm on the input
#
# *2 points, about 6 minutes*
#
# The chapter's alarm waited for outcomes. This one watches the rain itself. `usual` and
# `rain` are arrays of daily rain, from the training years and from live use. Find the
# lowest total over any `days` consecutive days of `usual`.
#
# Return a flag for each day of `rain`: true if the total over the `days` days that end
# on it is below that lowest total. The first `days - 1` have no such total, and are
# false. For `usual = [1, 2, 4]`, `rain = [0, 2, 1]` and two days, the flags are false,
# true and false.
#
# Once it passes, the notebook tries it on the rain in inches. Guess first: is a short
# period or a long one better?

# %%
def too_dry(usual, rain, days):
    return ...


# %%
passed = exercises.check(6, too_dry)


def demonstration(too_dry):
    rain = load_river()["rain"]
    live = rain["1987"]
    faulty = live.where(live.index < "1987-03-01", live / 25.4)
    for days in [7, 28, 90]:
        usual = rain[:"1986"].to_numpy()
        sound = np.asarray(too_dry(usual, live.to_numpy(), days), float)
        alarms = live.index[np.asarray(too_dry(usual, faulty.to_numpy(), days), float) > 0]
        first = f"{alarms[0]:%d %B}" if len(alarms) else "never"
        print(f"{days} days: first sounds {first}; {sound.sum():.0f} alarms with no fault")


if passed:
    exercises.demonstrate(demonstration, too_dry)

# %% [markdown]
# ## Your score

# %%
exercises.total()

# %% [markdown]
# ## Handing in
#
# 1. Choose *Kernel > Restart Kernel and Run All Cells*, and read your score above.
# 2. Save the notebook.
# 3. Hand in this file, and not the chapter. In a copy of the course it is
#    `exercises/21_shipping.py`. Add any file of your own that it imports or reads.
#
# If you are asked for an `.ipynb` file, choose *File > Save Notebook As* in JupyterLab,
# and change the name's ending from `.py` to `.ipynb`. In Colab, choose
# *File > Download > Download .ipynb*. Both formats get the same marks.
#
# Marking runs the same checks, but no shell line such as `!pip install`.
