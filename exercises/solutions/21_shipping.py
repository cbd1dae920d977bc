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

# %% tags=["starter"]
to_promise = ...  # "a", "b", "c" or "d"

# %% [markdown] tags=["hint"]
# For each figure, ask whether its seed or its years helped to choose anything.

# %% tags=["solution"]
to_promise = "c"

# %% [markdown] tags=["reasoning"]
# The winner was chosen for its settings, for its seed's luck, and for how well it suits
# two particular years. New seeds remove the first kind of luck, and a new year removes
# the second. To pick among those seeds would bring luck back in.

# %% tags=["check"]
from lib.course.exercises.checks import choose


def check(to_promise):
    return choose(
        to_promise,
        right="c",
        a="The folds do not leak, but the lowest of 200 noisy scores is a lucky one.",
        b="That removes the seed's luck. The design was still picked for those years.",
        c="Neither those seeds nor that year had a part in any choice.",
        d="To take the best seed is one more search, and this time on the test.",
    )


# %% tags=["wrong"]
# says: still picked for those years
to_promise = "b"

# %% tags=["wrong"]
# says: one more search
to_promise = "d"


# %% [markdown]
# ## 2. Search for a learning rate
#
# *2 points, about 8 minutes*
#
# `error(rate)` trains a network and returns its error on some folds. Use Optuna, with
# `TPESampler(seed=seed)`, to search for the rate with the lowest error. Run `trials`
# trials in all. The first must be the `usual` rate, and the others are drawn between
# $0.0001$ and $0.1$ on a log scale. Return the best rate.


# %% tags=["starter"]
def best_rate(error, usual, trials, seed):
    return ...


# %% [markdown] tags=["hint"]
# Write an `objective(trial)` that calls `trial.suggest_float`, and returns the error of
# that rate.

# %% [markdown] tags=["hint"]
# `enqueue_trial` takes a dictionary with the same name that you gave to
# `suggest_float`. After `optimize`, look in `best_params`.


# %% tags=["solution"]
def best_rate(error, usual, trials, seed):
    def objective(trial):
        return error(trial.suggest_float("rate", 0.0001, 0.1, log=True))

    search = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
    search.enqueue_trial({"rate": usual})
    search.optimize(objective, n_trials=trials)
    return search.best_params["rate"]


# %% [markdown] tags=["reasoning"]
# On an ordinary scale, nine draws in ten would lie above $0.01$, and only one in a
# hundred below $0.001$. A log scale gives each factor of ten the same share. With the
# usual rate among the trials, you can also see whether the search found anything.

# %% tags=["check"]
from lib.course.exercises.checks import Wrong, expect


def check(best_rate, *, rng):
    def draws(trials, seed, log=True):
        search = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
        return [
            search.ask().suggest_float("r", 1e-4, 0.1, log=log) for _ in range(trials)
        ]

    def error(rate):
        tried.append(rate)
        if len(tried) > 20:
            raise Wrong(f"With {trials = }, the search was still going after 20.")
        return 1 + abs(np.log(rate / 0.02))

    for trials, seed in [(4, 0), (7, int(rng.integers(1, 100)))]:
        usual, tried = rng.uniform(0.0005, 0.002), []
        best = best_rate(error, usual, trials, seed)
        if not tried:
            raise Wrong("`error` was never called. Score each trial with it.")
        drawn = draws(trials, seed)
        mistakes = {
            "Draw on a log scale.": [usual, *draws(trials - 1, seed, log=False)],
            "The usual rate was never tried.": drawn,
            "The usual rate counts as one of the trials.": [usual, *drawn],
        }
        example = f"the rates that were tried, with {trials = } and {seed = }"
        expect(tried, [usual, *drawn[:-1]], example, mistakes)

        errors = 1 + np.abs(np.log(np.array(tried) / 0.02))
        mistakes = {
            "That is the lowest error. Return its rate.": errors.min(),
            "That rate has the highest error.": tried[errors.argmax()],
        }
        expect(best, tried[errors.argmin()], "the best rate", mistakes)


# %% tags=["wrong"]
# says: on a log scale
def best_rate(error, usual, trials, seed):
    search = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
    search.enqueue_trial({"rate": usual})
    search.optimize(lambda t: error(t.suggest_float("rate", 0.0001, 0.1)), trials)
    return search.best_params["rate"]


# %% tags=["wrong"]
# says: never tried
def best_rate(error, usual, trials, seed):
    search = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
    search.optimize(lambda t: error(t.suggest_float("r", 1e-4, 0.1, log=True)), trials)
    return search.best_params["r"]


# %% tags=["wrong"]
# says: Return its rate
def best_rate(error, usual, trials, seed):
    search = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
    search.enqueue_trial({"r": usual})
    search.optimize(lambda t: error(t.suggest_float("r", 1e-4, 0.1, log=True)), trials)
    return search.best_value


# %% tags=["right"]
def best_rate(error, usual, trials, seed):
    search = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
    search.enqueue_trial({"lr": usual})
    for _ in range(trials):
        trial = search.ask()
        search.tell(trial, error(trial.suggest_float("lr", 1e-4, 1e-1, log=True)))
    return search.best_trial.params["lr"]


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


# %% tags=["starter"]
def promised_and_delivered(errors):
    return ...


# %% [markdown] tags=["hint"]
# `errors[:, 0].argmin()` is the row that the tuner picked. Use that same row for both
# gains.

# %% [markdown] tags=["hint"]
# Column 0 made the choice, so leave it out of the means: `errors[:, 1:]`.


# %% tags=["solution"]
def promised_and_delivered(errors):
    seen, unseen = errors[:, 0], errors[:, 1:].mean(axis=1)
    picked = seen.argmin()
    return 100 * (1 - seen[picked] / seen[0]), 100 * (1 - unseen[picked] / unseen[0])


# %% [markdown] tags=["reasoning"]
# The promised gain can never be negative, because the untuned design was one of the
# trials. It grows with their number even when there is nothing to find. The delivered
# gain has no such bias, so long as the new seeds choose nothing.

# %% tags=["demo"]
random = np.random.default_rng(0)
for trials in [4, 16, 256]:
    searches = random.normal(1, 0.04, (500, trials, 5))  # seeds differ by about 4%
    gains = [[float(g) for g in promised_and_delivered(one)] for one in searches]
    promised, delivered = np.mean(gains, axis=0)
    print(f"{trials} trials: {promised:z.0f}% promised, {delivered:z.0f}% delivered")

# %% tags=["check"]
from lib.course.exercises.checks import expect, show, unpack


def check(promised_and_delivered, *, rng):
    cases = [np.array([[10.0, 9, 11], [8, 9, 10], [9, 7, 7]])]
    cases += [rng.uniform(1, 2, shape) for shape in [(5, 4), (6, 2), (4, 6)]]
    cases.append(np.array([[5.0, 8, 6], [7, 4, 4]]))  # the untuned design wins
    for errors in cases:
        gains = 100 * (1 - errors[:, 0] / errors[0, 0])
        picked, promised = gains.argmax(), gains.max()
        unseen, every = errors[:, 1:].mean(axis=1), errors.mean(axis=1)
        delivered = 100 * (1 - unseen / unseen[0])
        mistakes = {
            "Keep the tuner's pick: do not choose again.": [promised, delivered.max()],
            "Leave the seed that chose out of the means.": [
                promised,
                100 * (1 - every[picked] / every[0]),
            ],
            "Give percentages.": [promised / 100, delivered[picked] / 100],
            "Train the untuned design with the new seeds too.": [
                promised,
                100 * (1 - unseen[picked] / errors[0, 0]),
            ],
        }
        got = unpack(promised_and_delivered(errors), "promised", "delivered")
        example = f"the errors {show(errors)}"
        expect(got, [promised, delivered[picked]], example, mistakes)


# %% tags=["wrong"]
# says: do not choose again
def promised_and_delivered(errors):
    seen, unseen = errors[:, 0], errors[:, 1:].mean(axis=1)
    return 100 * (1 - seen.min() / seen[0]), 100 * (1 - unseen.min() / unseen[0])


# %% tags=["wrong"]
# says: Leave the seed that chose
def promised_and_delivered(errors):
    picked, means = errors[:, 0].argmin(), errors.mean(axis=1)
    promised = 100 * (1 - errors[picked, 0] / errors[0, 0])
    return promised, 100 * (1 - means[picked] / means[0])


# %% tags=["right"]
def promised_and_delivered(errors):
    untuned, tuned = errors[0], min(errors, key=lambda row: row[0])
    saved = untuned - tuned
    return [100 * saved[0] / untuned[0], 100 * saved[1:].sum() / untuned[1:].sum()]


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


# %% tags=["starter"]
def serve(core, raw, X, y):
    return ...


# %% [markdown] tags=["hint"]
# Use `keras.ops.log` and `keras.ops.exp` for whatever comes from `raw`. The operators
# `+`, `-`, `*` and `/` work too, if the Keras tensor is on their left.

# %% [markdown] tags=["hint"]
# Take logs first, and then the means: `np.log(X).mean(axis=(0, 1))`. On the way out,
# undo the steps in the opposite order.


# %% tags=["solution"]
def serve(core, raw, X, y):
    inputs, targets = np.log(X), np.log(y)
    scaled = (keras.ops.log(raw) - inputs.mean(axis=(0, 1))) / inputs.std(axis=(0, 1))
    return keras.ops.exp(core(scaled) * targets.std() + targets.mean())


# %% [markdown] tags=["reasoning"]
# The means and standard deviations become constants of the model, and are saved and
# exported with it. Nothing is worked out from the batch, so a window gets the same
# forecast whatever comes with it. Whoever uses the file need not know about the logs.

# %% tags=["check"]
from lib.course.exercises.checks import Wrong, expect, share_inputs


@share_inputs
def check(serve, *, rng):
    for steps, features, outputs in [(2, 2, 1), (4, 3, 2)]:
        sizes = np.arange(1, features + 1)
        X, new = np.float32(rng.lognormal(sizes, sizes / 2, (2, 5, steps, features)))
        y = np.float32(rng.lognormal(2, 0.5, (5, outputs)))
        window = keras.Input((steps, features))
        dense = keras.layers.Dense(outputs, "tanh")
        core = keras.Model(window, dense(keras.layers.Flatten()(window)))

        raw = keras.Input((steps, features))
        served = serve(core, raw, X.copy(), y.copy())
        if not isinstance(served, keras.KerasTensor):
            raise Wrong("Return the forecasts that come from `raw`, as a Keras tensor.")

        def scaled_by(logs, axis=(0, 1), new=new):
            return (np.log(new) - logs.mean(axis)) / logs.std(axis)

        def restored(scaled, core=core, y=y):
            return np.exp(np.array(core(scaled)) * np.log(y).std() + np.log(y).mean())

        logs = np.log(X)
        right = restored(scaled_by(logs))
        mistakes = {
            "Those are logs. Undo them too.": np.log(right),
            "Undo the targets' standardising.": np.exp(core(scaled_by(logs))),
            "Each feature has its own mean and spread.": restored(
                scaled_by(logs, None)
            ),
            "Average over the steps as well.": restored(scaled_by(logs, 0)),
            "Take the logs before the mean and spread.": restored(scaled_by(X)),
            "Scale by the training windows, not by the batch.": restored(
                scaled_by(np.log(new))
            ),
        }
        got = keras.Model(raw, served)(new)
        expect(got, right, "your model's forecasts", mistakes, 1e-4)


# %% tags=["wrong"]
# says: Those are logs
def serve(core, raw, X, y):
    logs = np.log(X)
    scaled = (keras.ops.log(raw) - logs.mean(axis=(0, 1))) / logs.std(axis=(0, 1))
    return core(scaled) * np.log(y).std() + np.log(y).mean()


# %% tags=["wrong"]
# says: not by the batch
def serve(core, raw, X, y):
    logs = keras.ops.log(raw)
    scaled = (logs - keras.ops.mean(logs, (0, 1))) / keras.ops.std(logs, (0, 1))
    return keras.ops.exp(core(scaled) * np.log(y).std() + np.log(y).mean())


# %% tags=["wrong"]
# says: its own mean and spread
def serve(core, raw, X, y):
    scaled = (keras.ops.log(raw) - np.log(X).mean()) / np.log(X).std()
    return keras.ops.exp(core(scaled) * np.log(y).std() + np.log(y).mean())


# %% tags=["right"]
def serve(core, raw, X, y):
    standardise = keras.layers.Normalization()
    standardise.adapt(np.log(X))
    restore = keras.layers.Rescaling(np.log(y).std(), np.log(y).mean())
    return keras.ops.exp(restore(core(standardise(keras.ops.log(raw)))))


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


# %% tags=["starter"]
def bad_days(readings, origin, window, low, high):
    latest = readings[:origin].tail(window)
    return (latest < low) | (latest > high)


# %% [markdown] tags=["hint"]
# There are two bugs. What is `np.nan < 0`? And which days does `tail` give, if the file
# ends a week before `origin`?

# %% [markdown] tags=["hint"]
# Make the days that you need with `pd.date_range(end=origin, periods=window)`, and
# `reindex` to them. Then ask which values are good, and flag the rest.


# %% tags=["solution"]
def bad_days(readings, origin, window, low, high):
    latest = readings.reindex(pd.date_range(end=origin, periods=window))
    return ~latest.between(low, high)


# %% [markdown] tags=["reasoning"]
# Every comparison with NaN is false, so a test for bad values lets it through, and a
# test for good ones does not. Asking for dates, and not for rows, turns a lost day and
# an old file into NaN as well. One test then catches all of these faults.

# %% tags=["check"]
from lib.course.exercises.checks import expect, show


def check(bad_days, *, rng):
    cases = [
        ([5, 5, np.nan, 12, 5], [], 4, 4),
        ([5, -1, 5, 5, 5], [3], 4, 4),
        ([5, 0, 10, 5], [], 5, 5),
        (rng.uniform(-4, 14, 14).round(), [8], 11, 9),
    ]
    for values, lost, last, window in cases:
        days = pd.date_range("2024-03-01", periods=20)
        readings = pd.Series(values, days[: len(values)], float).drop(days[lost])
        origin = days[last]
        latest = readings.reindex(days[last + 1 - window : last + 1])
        right = ~((latest >= 0) & (latest <= 10))
        rows = readings[:origin].tail(window)
        mistakes = {
            "NaN is neither below nor above anything.": right & latest.notna(),
            "You count rows, so a lost day goes unseen.": ~rows.between(0, 10),
            "Flag the bad days, not the good ones.": ~right,
            "A value that equals a limit is possible.": right | latest.isin([0, 10]),
        }
        example = (
            f"{window} days up to {origin.day} March, with limits 0 and 10, and "
            f"{show(readings.to_numpy())} on the days {readings.index.day.tolist()}"
        )
        expect(bad_days(readings, origin, window, 0, 10), right, example, mistakes)


# %% tags=["wrong"]
# says: neither below nor above
def bad_days(readings, origin, window, low, high):
    latest = readings.reindex(pd.date_range(end=origin, periods=window))
    return (latest < low) | (latest > high)


# %% tags=["wrong"]
# says: You count rows
def bad_days(readings, origin, window, low, high):
    return ~readings[:origin].tail(window).between(low, high)


# %% tags=["right"]
def bad_days(readings, origin, window, low, high):
    days = [origin - pd.Timedelta(days=back) for back in reversed(range(window))]
    return [not low <= readings.get(day, np.nan) <= high for day in days]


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


# %% tags=["starter"]
def too_dry(usual, rain, days):
    return ...


# %% [markdown] tags=["hint"]
# `pd.Series(rain).rolling(days).sum()` gives the total that ends on each day, and NaN
# for the first few.

# %% [markdown] tags=["hint"]
# Here it helps that a comparison with NaN is false.


# %% tags=["solution"]
def too_dry(usual, rain, days):
    lowest = pd.Series(usual).rolling(days).sum().min()
    return pd.Series(rain).rolling(days).sum() < lowest


# %% [markdown] tags=["reasoning"]
# A short period is no use, because a week with no rain is normal. A longer one needs
# weeks to sound, but it points at the cause, and a hard winter does not set it off. A
# real drought would. That is worth knowing too, as the network has never seen one.

# %% tags=["demo"]
rain = load_river()["rain"]
live = rain["1987"]
faulty = live.where(live.index < "1987-03-01", live / 25.4)
for days in [7, 28, 90]:
    usual = rain[:"1986"].to_numpy()
    sound = np.asarray(too_dry(usual, live.to_numpy(), days), float)
    alarms = live.index[np.asarray(too_dry(usual, faulty.to_numpy(), days), float) > 0]
    first = f"{alarms[0]:%d %B}" if len(alarms) else "never"
    print(f"{days} days: first sounds {first}; {sound.sum():.0f} alarms with no fault")

# %% tags=["check"]
from lib.course.exercises.checks import expect, show


def check(too_dry, *, rng):
    def totals(values, days, **options):
        return pd.Series(values).rolling(days, **options).sum()

    cases = [(np.array([1.0, 2, 4]), np.array([0.0, 2, 1, 5, 0, 0, 3]), 2)]
    for days in (3, 4, 5):
        usual, rain = rng.integers(1, 9, 15), rng.integers(0, 7, 25)
        cases.append((usual.astype(float), rain.astype(float), days))
    for usual, rain, days in cases:
        lowest, live = totals(usual, days).min(), totals(rain, days)
        mistakes = {
            "A total that equals the lowest has been seen before.": live <= lowest,
            "The first days have no whole period yet.": (
                totals(rain, days, min_periods=1) < lowest
            ),
            "Each period must end on its day, not lie around it.": (
                totals(rain, days, center=True) < lowest
            ),
            "Compare with the lowest total, not the lowest day.": live < usual.min(),
            "Return a flag for the first days too.": (live < lowest)[days - 1 :],
        }
        example = f"usual = {show(usual)}, rain = {show(rain)} and {days = }"
        expect(too_dry(usual, rain, days), live < lowest, example, mistakes)


# %% tags=["wrong"]
# says: not lie around it
def too_dry(usual, rain, days):
    lowest = pd.Series(usual).rolling(days).sum().min()
    return pd.Series(rain).rolling(days, center=True).sum() < lowest


# %% tags=["wrong"]
# says: no whole period yet
def too_dry(usual, rain, days):
    lowest = np.convolve(usual, np.ones(days), "valid").min()
    return np.convolve(rain, np.ones(days))[: len(rain)] < lowest


# %% tags=["right"]
def too_dry(usual, rain, days):
    lowest = np.convolve(usual, np.ones(days), "valid").min()
    return [False] * (days - 1) + list(np.convolve(rain, [1] * days, "valid") < lowest)
