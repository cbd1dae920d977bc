# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Nineteen car parks, a day ahead
#
# A city wants to tell drivers where there will be room tomorrow. At 16:00 each day,
# forecast the cars in each of nineteen car parks in Birmingham, England, on each hour
# from 08:00 to 16:00 of the next day. There are no readings at night.
#
# There are no inputs, and only five weeks of history. The car parks differ in size, and
# some serve offices and others shops. Christmas is coming.
#
# No one series has enough rows to train a network. Chapter 12 is about learning from
# many at once.

# %% [markdown]
# ## The rules
#
# The scorer calls your entry's `fit` once, on the rows up to the first origin. At each
# origin it then calls `predict` with the rows so far, and asks for the next 9 steps.
# It hands over nothing later, except any inputs for those steps. A missing value has
# been filled from earlier ones, and is not scored.
#
# | | |
# |---|---|
# | Practice period | from 8 Nov 2016; score it as often as you like |
# | Final period | from 29 Nov 2016; score it once |
# | Origins | 9 rows apart |
# | Scores | the mean absolute error, and the pinball loss if you give quantiles; each series is scaled as for MASE |
# | Budget | 300 seconds for the fit and all the forecasts of a period |
#
# Build your model inside `fit`, and do all your learning there, scaling too. Work done
# elsewhere misses the newest rows, and is against the rules of the budget. A model that
# is kept outside the entry also remembers what an earlier score showed it.

# %%
import numpy as np

from lib import challenge

problem = challenge.load("parking")  # edition 08938653
history = problem.history
history.tail()

# %%
wide = history.pivot(columns="unique_id", values="y")
wide.iloc[:, :5].reset_index(drop=True).plot(subplots=True, figsize=(9, 6));


# %% [markdown]
# ## Your entry
#
# This one repeats the latest value. Replace it with your own. `predict` returns a value
# for each row of `future`, in the same order. Or it returns three columns, which are the
# 10%, 50% and 90% quantiles. Any of `lib`'s forecasters is an entry too, such as
# `Drift()` from `lib.baselines`.
#
# Each table is indexed by date, and has all the series, one after another. So `future`
# has every step of the first `unique_id`, and then every step of the second.

# %%
class Entry:
    def fit(self, history):
        """Learn from a table like the one above."""

    def predict(self, past, future):
        """`past` ends at the origin. `future` has the dates to forecast, and no y."""
        latest = past.groupby("unique_id")["y"].last()
        return np.array(latest[future["unique_id"]])


entry = Entry()

# %% [markdown]
# ## Practice
#
# The rungs were chosen on this period, so it flatters them a little. It flatters you too,
# and more with each design that you try.

# %%
result = challenge.score(problem, entry)
result

# %%
result.plot()
result.plot_errors()

# %% [markdown]
# ## The final period
#
# Score this once, when your design is settled. Each look is counted, and the result shows
# the count. The data is on your own disk, so this rests on your honour.
#
# ```python
# challenge.score(problem, entry, final=True)
# ```
