# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Soil moisture, three days ahead
#
# A farmer wants to know whether a field will be dry enough to drive on. Forecast the
# water in its top 40 cm of soil, for each six hours of the next three days. The
# measurements are from a site near Giessen, in Germany.
#
# You know the weather for those days: `rain` in millimetres, the mean `temperature` in
# degrees Celsius, and `sunshine` in watts a square metre. It is what was observed, at a
# station nearby, so it stands for a perfect weather forecast.
#
# Wet soil sheds rain, dry soil soaks it up, and the sun draws it out again. Chapter 17
# is about inputs that act in this way, through a state.

# %% [markdown]
# ## The rules
#
# The scorer calls your entry's `fit` once, on the rows up to the first origin. At each
# origin it then calls `predict` with the rows so far, and asks for the next 12 steps.
# It hands over nothing later, except any inputs for those steps. A missing value has
# been filled from earlier ones, and is not scored.
#
# | | |
# |---|---|
# | Practice period | from 1 Jul 2015; score it as often as you like |
# | Final period | from 1 Apr 2016; score it once |
# | Origins | 12 rows apart |
# | Scores | the mean absolute error, and the pinball loss if you give quantiles |
# | Budget | 300 seconds for the fit and all the forecasts of a period |
#
# Build your model inside `fit`, and do all your learning there, scaling too. Work done
# elsewhere misses the newest rows, and is against the rules of the budget. A model that
# is kept outside the entry also remembers what an earlier score showed it.

# %%
import numpy as np

from lib import challenge

problem = challenge.load("soil")  # edition e061393f
history = problem.history
history.tail()

# %%
history.tail(500).plot(subplots=True, x_compat=True, figsize=(9, 6));


# %% [markdown]
# ## Your entry
#
# This one repeats the latest value. Replace it with your own. `predict` returns a value
# for each row of `future`, in the same order. Or it returns three columns, which are the
# 10%, 50% and 90% quantiles. Any of `lib`'s forecasters is an entry too, such as
# `Drift()` from `lib.baselines`.

# %%
class Entry:
    def fit(self, history):
        """Learn from a table like the one above."""

    def predict(self, past, future):
        """`past` ends at the origin. `future` has the dates to forecast, and no y."""
        return np.full(len(future), past["y"].iloc[-1])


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
