# ---
# jupyter:
#   description: Build DeepAR in Keras, with an embedding, teacher forcing and a negative
#     binomial likelihood, and score its sample paths by CRPS.
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
#   keywords: probabilistic forecasting, autoregressive, seq2seq, ancestral sampling,
#     Monte Carlo, count data, PIT histogram, custom loss, entity embedding
# ---

# %% [markdown]
# # 18. DeepAR by hand: likelihoods, teacher forcing and sample paths
#
# A shop needs to know how much it may sell over the next four weeks together. Tomorrow
# it may ask about two weeks, or about the chance of running out. A network that
# forecasts quantiles must be trained again for each such question. Can one network
# forecast *whole futures*, and answer them all?
#
# [DeepAR](https://arxiv.org/abs/1704.04110) does. By the end you will be able to build
# DeepAR, give a network a likelihood for its output, draw sample paths, and score and
# check a forecast distribution. We use the gift shop of [chapter 16](16_decisions.py).
#
# *About 35 minutes to read, and about three minutes to run.*

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
from lib.course.results import Results

r = Results()

# %%
from types import SimpleNamespace

import keras
import numpy as np
import pandas as pd
import tensorflow as tf
from keras import layers, ops
from scipy import stats

from lib import plots
from lib.data import load_retail
from lib.evaluation import corrected, crps, rank_histogram, tabulate, verdict
from lib.features import calendar

# %% [markdown]
# ## The shop, week by week
#
# We make weekly sales as chapter 16 did. Two things are known in advance: the time of
# year, and on how many of its six days the shop will be closed.

# %%
till = load_retail()
till["units"] = (till["sold"] - till["returned"]).clip(lower=0)
till["pounds"] = till["units"] * till["price"]
weekly = till.pivot(columns="product").resample("W").sum().iloc[1:-1]
weekly = weekly[weekly["units"].sum(axis=1) > 0]

sales = weekly["units"]  # a row for each week, and a column for each product
prices = weekly["pounds"].cumsum() / sales.cumsum()  # the mean paid so far

known = calendar(sales.index, ["year"])
days_open = till.index.unique().to_series().resample("W").count()
known["closed days"] = (6 - days_open) / 2  # halved, to keep it small

# %% [markdown]
# A sample is one product at one origin, if it sold anything in the window. Products
# differ in size a thousandfold, so each sample gets a *scale*: one plus the mean of its
# window. The first year is for training, the next 25 weeks for validation, and the last
# 26 for the test.

# %%
WINDOW = 13  # weeks; try 8 to 20
HORIZON = 4  # weeks; try 2 to 6


def samples(start, stop):
    """All those whose horizon lies in the weeks from `start` to before `stop`."""
    on_sale = sales.rolling(WINDOW).sum().to_numpy() > 0
    origin, product = np.nonzero(on_sale)
    wanted = (origin + 1 >= start) & (origin + HORIZON < stop)
    part = SimpleNamespace(origin=origin[wanted], product=product[wanted])

    weeks = part.origin[:, np.newaxis] + np.arange(1 - WINDOW, HORIZON + 1)
    part.y = sales.to_numpy()[weeks, part.product[:, np.newaxis]]
    part.known = known.to_numpy()[weeks]
    part.scale = 1 + part.y[:, :WINDOW].mean(axis=1, keepdims=True)
    part.price = prices.to_numpy()[part.origin, part.product]
    part.total = part.y[:, WINDOW:].sum(axis=1)
    return part


training, validation = samples(0, 51), samples(51, 76)
training.y.shape

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.ran_on(till)
r.spelled(window=WINDOW, horizon=HORIZON)
r.exact(
    ".0f", mean_sales=training.y[np.abs(training.scale[:, 0] - 6) < 1, WINDOW].mean()
)

# %% [markdown]
# ## A distribution as the output
#
# Instead of one number, the network will put out the *parameters* of a probability
# distribution. Which distribution? Sales are whole numbers, never negative, often zero
# and now and then huge. The bars show the weekly sales of a group of slow sellers. A
# few bulk orders are too large to show, and pull the mean up to about
# {eval}`r.mean_sales`. The lines are two distributions for counts, each with the same
# mean as the sales.

# %% alt="Bars show the share of weeks with each number of sales from 0 to 20. Zero is by far the commonest, and the rest form a long low tail. The Poisson distribution is a hump centred near thirteen, with nothing at zero. The negative binomial follows the bars closely." tags=["hide-input"]
alike = training.y[np.abs(training.scale[:, 0] - 6) < 1, WINDOW]
mean, counts, shapes = alike.mean(), np.arange(21), np.linspace(0.05, 2, 196)
fits = stats.nbinom.logpmf(alike[:, np.newaxis], shapes, shapes / (shapes + mean))
shape = shapes[fits.sum(axis=0).argmax()]

title = "The negative binomial looks like sales, and the Poisson does not"
ax = plots.axes(title, "Units sold in a week", "Share of the weeks")
shares = (alike[:, np.newaxis] == counts).mean(axis=0)
ax.bar(counts, shares, color="#C9C9C9", label="Actual")
ax.plot(counts, stats.poisson.pmf(counts, mean), "s-", c="#56B4E9", label="Poisson")
chances = stats.nbinom.pmf(counts, shape, shape / (shape + mean))
ax.set_xticks(counts[::5])
ax.plot(counts, chances, "o-", color=plots.NETWORK, label="Negative binomial")
plots.legend(ax)

# %% [markdown] tags=["slide"]
# The *Poisson* distribution, the usual one for counts, has a variance equal to its
# mean, which is far too narrow here. A normal distribution would spend much of its
# probability below zero. The **negative binomial** has a mean $\mu$ and a *shape* $k$,
# and its variance is $\mu + \mu^2 / k$. A small shape allows many zeros and a long
# tail.
#
# The **likelihood** of a forecast is the probability that it gave to what then
# happened. To make that high, we minimise its negative logarithm. For the negative
# binomial,
#
# $$P(y) = \frac{\Gamma(y + k)}{\Gamma(k)\,y!}
#   \left(\frac{k}{k + \mu}\right)^{k} \left(\frac{\mu}{k + \mu}\right)^{y} ,$$
#
# where $\Gamma$ extends the factorial to fractions, and `lgamma` is its log. A Keras
# loss can be any function of the targets and the outputs. We check ours against SciPy,
# which like NumPy takes $k$ and $k / (k + \mu)$ in place of the mean.


# %% tags=["slide-code"]
def negative_log_likelihood(y, outputs):
    mean, shape = outputs[..., 0], outputs[..., 1]
    lgamma = tf.math.lgamma
    log_p = lgamma(y + shape) - lgamma(shape) - lgamma(y + 1)
    log_p += shape * ops.log(shape / (shape + mean))
    log_p += y * ops.log(mean / (shape + mean))
    return -ops.mean(log_p, axis=-1)


ours = negative_log_likelihood(tf.constant([7.0]), tf.constant([[4.0, 0.5]]))
assert np.isclose(ours, -stats.nbinom.logpmf(7, 0.5, 0.5 / (0.5 + 4)))

# %% [markdown]
# This loss is a *proper scoring rule*: on average, nothing beats the true distribution.
# A distribution that is too narrow gives some outcomes almost no probability, and pays
# heavily for them. One that is too wide pays a little on every outcome.
#
# ## The network
#
# At each step the network reads the sales of the week before, the scale, and this
# week's known inputs. Square roots and logs keep those numbers small.


# %%
def step_inputs(previous, scale, known):
    size = np.broadcast_to(np.log(scale) / 5, previous.shape)
    return np.dstack([np.sqrt(previous / scale), size, known])


# %% [markdown]
# It is also told which product this is. A product's number has no meaning as a
# quantity, so it goes through an `Embedding`: a table with a row of four learned
# numbers for each product. Its `penalty` pulls those rows towards zero, as ridge does
# with its weights. We start with $0.1$, and choose it on validation data later.
#
# DeepAR used an LSTM; a GRU has one state in place of two, which makes the code
# shorter. We make that state an input and an output of the model, so that we can stop
# and go on later. *Softplus*, $\log(1 + e^x)$, keeps both parameters positive, and the
# scale turns the mean back into units.

# %% tags=["slide-code"]
UNITS = 32


def build(penalty):
    steps = keras.Input((None, 2 + known.shape[1]))
    product = keras.Input((None,), dtype="int32")  # the same at every step
    scale, state = keras.Input((1,)), keras.Input((UNITS,))

    regularizer = keras.regularizers.L2(penalty)
    embed = layers.Embedding(sales.shape[1], 4, embeddings_regularizer=regularizer)
    read = layers.Concatenate()([steps, embed(product)])
    gru = layers.GRU(UNITS, return_sequences=True, return_state=True)
    hidden, last_state = gru(read, initial_state=state)

    positive = layers.Dense(2, activation="softplus")(hidden) + 1e-4
    outputs = ops.stack([positive[:, :, 0] * scale, positive[:, :, 1]], axis=-1)
    return keras.Model([steps, product, scale, state], [outputs, last_state])


# %% [markdown]
# Over the window, the cell is an *encoder*: it sums up the past in its state. Over the
# horizon it is a *decoder*, which turns that state and the known inputs into forecasts.
# DeepAR uses one set of weights for both.
#
# ## Teacher forcing
#
# In the second week of the horizon, the decoder reads the sales of the first. In
# training we have those, so we feed it the *true* values. This is **teacher forcing**.
# All the inputs are then fixed in advance, and training is an ordinary `fit`.


# %% tags=["slide-code"]
def teacher_forced(part):
    steps = step_inputs(part.y[:, :-1], part.scale, part.known[:, 1:])
    product = np.repeat(part.product[:, np.newaxis], steps.shape[1], axis=1)
    return [steps, product, part.scale, np.zeros((len(steps), UNITS))]


# %% [markdown]
# For training we wrap the same layers in a second model, which puts out only the
# horizon. The shop counts in money, so each sample is weighted by its scale times its
# price. The optimizer is that of [chapter 17](17_rivers.py#train-it).


# %%
def fit(model, loss, inputs, targets, part, epochs):
    batches = epochs * (len(targets) // 256 + 1)
    rate = keras.optimizers.schedules.CosineDecay(0.005, batches)
    model.compile(
        keras.optimizers.Adam(rate, global_clipnorm=1), loss, jit_compile=True
    )
    worth = part.scale[:, 0] * part.price
    weights = worth / worth.mean()
    model.fit(
        inputs, targets, batch_size=256, epochs=epochs, sample_weight=weights, verbose=0
    )


def train_deepar(part, penalty=0.1, seed=0):
    keras.utils.set_random_seed(seed)
    network = build(penalty)
    horizon_only = keras.Model(network.inputs, network.outputs[0][:, -HORIZON:])
    inputs, targets = teacher_forced(part), part.y[:, WINDOW:]
    fit(horizon_only, negative_log_likelihood, inputs, targets, part, epochs=15)
    return network


network = train_deepar(training)

# %% [markdown]
# ## Draw the paths
#
# In use there is no teacher. So the decoder *draws* a value from its first
# distribution, reads that as if it had happened, and goes on. One such run is a sample
# path. We encode each window once, copy its state 100 times, and draw 100 paths side by
# side. The option `feed` is for an experiment below.


# %%
def draw_paths(network, part, feed="draw", count=100):
    steps, product, scale, state = teacher_forced(part)
    past = slice(WINDOW - 1)  # the window's last week is read by the first forecast
    _, state = network.predict_on_batch(
        [steps[:, past], product[:, past], scale, state]
    )

    copies = np.repeat(np.arange(len(state)), count)  # a row for each path
    state, scale, product = state[copies], scale[copies], product[copies, :1]
    previous, paths = part.y[copies, WINDOW - 1, np.newaxis], []
    rng = np.random.default_rng(0)
    for week in range(WINDOW, WINDOW + HORIZON):
        step = step_inputs(previous, scale, part.known[copies, week, np.newaxis])
        outputs, state = network.predict(
            [step, product, scale, state], batch_size=20000, verbose=0
        )
        mean, shape = outputs[..., 0].astype(float), outputs[..., 1].astype(float)
        paths.append(rng.negative_binomial(shape, shape / (shape + mean)))
        truth = part.y[copies, week, np.newaxis]
        previous = {"draw": paths[-1], "mean": mean, "truth": truth}[feed]
    return np.hstack(paths).reshape(-1, count, HORIZON)


paths = draw_paths(network, validation)
paths.shape

# %% [markdown]
# The shape is (samples, paths, weeks). Here is one popular product at the last origin.

# %%
ours = validation.product == sales.columns.get_loc("20727")
sample = np.flatnonzero(ours)[-1]

# %% alt="On the left, one product's weekly sales, followed by thirty jagged sample paths and the actual sales, which lie among them. On the right, a histogram of the paths' totals, with a longer tail to the right, and lines at the actual total and at the 0.8 quantile." tags=["hide-input"]
sold, own = validation.y[sample], paths[sample]
week = np.arange(1 - WINDOW, HORIZON + 1)

title = "Each path is one possible future, and has a total of its own"
left, right = plots.panels(title, columns=2, width_ratios=[3, 2])
joined = np.c_[np.full(30, sold[WINDOW - 1]), own[:30]].T
drawn = left.plot(week[WINDOW - 1 :], joined, color=plots.NETWORK, alpha=0.3, lw=1)
drawn[0].set_label("Paths")
left.plot(week, sold, ".-", color=plots.ACTUAL, label="Actual")
left.plot([], [], "--", color=plots.GREY, label="0.8 quantile")
left.set(xlabel="Weeks from the origin", ylabel="Units a week", xticks=week[::4])
right.hist(own.sum(axis=1), bins=15, color=plots.NETWORK, alpha=0.6)
right.axvline(validation.total[sample], color=plots.ACTUAL)
right.axvline(np.quantile(own.sum(axis=1), 0.8), color=plots.GREY, linestyle="--")
right.set(xlabel=f"Units in {HORIZON} weeks", ylabel="Paths")
plots.legend(left)

# %% [markdown]
# Any question about these weeks is now a matter of counting paths, with no more
# training.

# %% tags=["slide-code", "slide"]
so_far = paths[sample].cumsum(axis=1)
two_weeks = np.quantile(so_far[:, 1], 0.8)
print(f"To cover two weeks four times in five: {two_weeks:.0f} units")
print("Chance that 500 units have run out, by week:", (so_far > 500).mean(axis=0))

# %% [markdown] tags=["slide"]
# ## Score a distribution: CRPS
#
# The **continuous ranked probability score** (CRPS) extends the absolute error to
# distributions. If $X$ and $X'$ are two independent draws from the forecast,
#
# $$\text{CRPS} = \operatorname{mean} |X - y| - \tfrac12 \operatorname{mean} |X - X'| .$$
#
# The first term wants the draws close to the outcome $y$. The second gives credit for
# admitting doubt; without it, the best forecast would put every draw at the median. The
# score is in the units of the series, and lower is better. It also equals twice the
# pinball loss of [chapter 8](08_intervals.py), averaged over all quantiles.

# %%
totals = paths.sum(axis=2)
draws, actual = totals[sample], validation.total[sample]

to_outcome = np.abs(draws - actual).mean()
between_draws = np.abs(draws - draws[:, np.newaxis]).mean()
assert np.isclose(to_outcome - between_draws / 2, crps(draws, actual))

# %% [markdown]
# We shall score each model's forecast of the total over {eval}`r.horizon` weeks, in
# pounds. Some rivals give only quantiles, so we reduce every forecast to the same 25,
# evenly spaced, and treat those as its draws.

# %%
PROBABILITIES = np.linspace(0.02, 0.98, 25, dtype="float32")


def total_quantiles(paths):
    return np.quantile(paths.sum(axis=2), PROBABILITIES, axis=1).T


def in_pounds(quantiles, part):
    return crps(quantiles, part.total) * part.price


# %% [markdown]
# ## When the decoder meets its own output
#
# There are two tempting things to feed back instead of a draw. One is the truth, as in
# training. The other is the mean, as the recursive forecast of [chapter
# 2](02_univariate_monthly.py#several-months-ahead) did. Either way we still draw each
# week's sales; only the next step's input changes. Which of the three will have the
# best score?

# %% tags=["slide-code", "slide"]
fed = {"Draws": paths}
fed["The mean"] = draw_paths(network, validation, feed="mean")
fed["The truth"] = draw_paths(network, validation, feed="truth")

feeding = pd.DataFrame()
for name, own in fed.items():
    feeding.loc[name, "CRPS £"] = in_pounds(total_quantiles(own), validation).mean()
    feeding.loc[name, "Spread of the total"] = own.sum(axis=2).std(axis=1).mean()
    feeding.loc[name, "Mean of the total"] = own.sum(axis=2).mean()
feeding.rename_axis("Fed back").round(1)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.claim(
    truth_flatters=feeding["CRPS £"].idxmin() == "The truth",
    mean_is_narrow=feeding.iloc[1, 1] < feeding.iloc[0, 1]
    and feeding.iloc[1, 2] > feeding.iloc[0, 2],
)

# %% [markdown]
# The truth scores best{eval}`r.truth_flatters`, and **that is a leak**. It tells the
# second week what happened in the first. A `val_loss` under teacher forcing is a sound
# way to compare likelihoods, but each of its terms looks just one step ahead. For the
# error several steps ahead, or that of a total, the decoder must read its own output.
#
# Feeding back the mean makes the totals both narrower and
# higher{eval}`r.mean_is_narrow`. They are narrower because a path no longer knows that
# it had a good week. They are higher, most likely, because a steady mean is nothing
# like the jumpy sales and zeros that the decoder was trained on. Such a gap between the
# inputs in training and in use is called **exposure bias**. Draws suffer from it too,
# if the distribution of one step is wrong, so we must check them.
#
# ## Is it calibrated?
#
# A forecast is *calibrated* if it is right about its own uncertainty. The outcome is
# then just one more draw from it, as likely to be the lowest of them as to have any
# other rank. A **rank histogram** counts how often the outcome fell in each tenth of
# its forecast. It should be flat. A U shape means that the forecasts are too narrow, a
# hump that they are too wide, and a slope that they are biased.

# %% alt="Two rank histograms of ten bars, each with a line at ten percent. With draws fed back, all the bars are near the line, and the two at the ends a little above it. With the mean fed back, the first bar is about three times as tall as the line." tags=["hide-input"]
title = "Paths that read their own draws are nearly calibrated"
ranks = {}
grid = plots.panels(title, columns=2, sharey=True)
for ax, name in zip(grid, ["Draws", "The mean"], strict=True):
    ranks[name] = rank_histogram(fed[name].sum(axis=2), validation.total)
    ax.bar(range(1, 11), ranks[name], color=plots.NETWORK)
    ax.axhline(10, color=plots.ACTUAL, linewidth=1)
    ax.set(
        title=f"{name} fed back", xlabel="Tenth of the forecast", xticks=range(1, 11)
    )
label = grid[0].set_ylabel("Outcomes (%)")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.claim(
    nearly_flat=np.abs(ranks["Draws"] - 10).max() < 6,
    mean_is_worse=ranks["The mean"][0] > 25,
)

# %% [markdown]
# With draws the histogram is close to flat{eval}`r.nearly_flat`. With the mean, over a
# quarter of the outcomes land in the lowest tenth{eval}`r.mean_is_worse`: those
# forecasts are too high, as well as too narrow.
#
# A flat histogram is necessary, but not enough: a forecast that ignored the window
# could have one. Aim for the narrowest forecast that is still calibrated, which is what
# CRPS rewards.
#
# ## The rivals
#
# The simplest rival is a rule like those of chapter 16. It multiplies a smoothed level
# by a factor, here one for each quantile. To find the factors, divide each training
# sample's total by its level. Then take the quantiles of those ratios, weighted by what
# each sample is worth.


# %%
def smoothed_level(past, part, alpha):
    recency = (1 - alpha) ** np.arange(WINDOW)[::-1]
    level = past.y[:, :WINDOW] @ recency
    ratios, worth = past.total / level, level * past.price
    factors = np.quantile(ratios, PROBABILITIES, weights=worth, method="inverted_cdf")
    return np.outer(part.y[:, :WINDOW] @ recency, factors)


# %% [markdown]
# That rule reads no calendar. The other two rivals read DeepAR's sales, scale, known
# inputs and embedding. They are a dense network with an output for each quantile of the
# total, and a linear model, which is the same with no hidden layers. Both have an
# advantage: they are trained on the very score that we judge by.


# %%
def flat_inputs(part, weeks):
    """With the known inputs of the last `weeks` weeks."""
    known = part.known[:, -weeks:].reshape(len(part.y), -1)
    window = np.sqrt(part.y[:, :WINDOW] / part.scale)
    return [np.hstack([window, np.log(part.scale) / 5, known]), part.product]


def pinball(y, quantiles):
    miss = y - quantiles
    return ops.mean(ops.maximum(miss * PROBABILITIES, miss * (PROBABILITIES - 1)), -1)


def quantile_network(past, part, penalty, seed=0, depth=2, weeks=HORIZON):
    keras.utils.set_random_seed(seed)
    inputs = flat_inputs(past, weeks)
    numbers = keras.Input(inputs[0].shape[1:])
    product = keras.Input((), dtype="int32")
    regularizer = keras.regularizers.L2(penalty)
    embed = layers.Embedding(sales.shape[1], 4, embeddings_regularizer=regularizer)
    x = layers.Concatenate()([numbers, embed(product)])
    for _ in range(depth):
        x = layers.Dense(32, activation="relu")(x)
    model = keras.Model([numbers, product], layers.Dense(len(PROBABILITIES))(x))
    targets = past.total[:, np.newaxis] / past.scale
    fit(model, pinball, inputs, targets, past, epochs=40)
    return model.predict_on_batch(flat_inputs(part, weeks)).clip(0) * part.scale


def linear(past, part, penalty, seed=0):
    return quantile_network(past, part, penalty, seed, depth=0)


def deepar(past, part, penalty, seed=0):
    return total_quantiles(draw_paths(train_deepar(past, penalty, seed), part))


# %% [markdown]
# Each model has one setting to choose on the validation weeks: how fast the rule
# forgets, and how hard the embedding is penalised.

# %%
by_alpha = pd.Series(name="CRPS £")
for alpha in [0.2, 0.3, 0.4, 0.5, 0.6, 0.7]:
    quantiles = smoothed_level(training, validation, alpha)
    by_alpha[alpha] = in_pounds(quantiles, validation).mean()
by_alpha.to_frame().T.rename_axis(columns="alpha").round(1)

# %%
networks = {"Linear": linear, "Quantile network": quantile_network, "DeepAR": deepar}
by_penalty = pd.DataFrame()
for name, method in networks.items():
    for penalty in [0, 0.1, 100]:
        quantiles = method(training, validation, penalty)
        by_penalty.loc[name, penalty] = in_pounds(quantiles, validation).mean()
by_penalty.rename_axis(columns="CRPS £, with penalty").round(1)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.claim(free_is_worst=(by_penalty[0] > 1.1 * by_penalty[100]).all())

# %% [markdown]
# With no penalty, the embedding harms all three{eval}`r.free_is_worst`. Given only
# one year of sales, it probably memorises how each product did in that year. A penalty
# of 100 almost switches it off, and we keep that. An embedding is more likely
# to help when each series has a long history, and lasting habits that its window does
# not show.
#
# DeepAR also reads the known inputs of the *past* weeks. Do its rivals gain from those?

# %%
for name, depth in {"Linear": 0, "Quantile network": 2}.items():
    quantiles = quantile_network(training, validation, 100, 0, depth, WINDOW + HORIZON)
    by_penalty.loc[name, "With them"] = in_pounds(quantiles, validation).mean()
by_penalty[[100, "With them"]].rename(columns={100: "Without"}).dropna().round(1)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.claim(past_is_no_use=not (by_penalty["With them"] < by_penalty[100]).any())

# %% [markdown]
# They do not{eval}`r.past_is_no_use`, so we leave them out.
#
# ## The test
#
# The test weeks are those of chapter 16, so they are [not
# fresh](../docs/test-periods.md). We fit everything again on all the weeks before them.
# The rule keeps its best setting, and each other model gets three seeds.

# %%
past, test = samples(0, 76), samples(76, len(sales))
forecasts = {"Smoothed level": [smoothed_level(past, test, by_alpha.idxmin())]}
for name, method in networks.items():
    forecasts[name] = [method(past, test, 100, seed) for seed in range(3)]

# %% [markdown]
# Beside the CRPS we show how each forecast would serve as an order. As in chapter 16, a
# unit too few costs $0.4$ of its price and a unit too many $0.1$, so we stock the $0.8$
# quantile of the total. The service level is how often that was enough.

# %% tags=["slide"]
table = pd.DataFrame({"unique_id": test.product, "cutoff": test.origin})
table = table.assign(ds=test.origin + HORIZON, y=test.total)
results = pd.DataFrame()
for name, runs in forecasts.items():
    table[name] = np.mean([in_pounds(run, test) for run in runs], axis=0)
    stock = np.quantile(runs, 0.8, axis=2, method="hazen").round()
    short = (test.total - stock) * test.price
    results.loc[name, "CRPS £"] = table[name].mean()
    results.loc[name, "Cost £"] = np.maximum(0.4 * short, -0.1 * short).mean()
    results.loc[name, "Service level %"] = 100 * (short <= 0).mean()
results.round(1)

# %% [markdown]
# The columns of `table` hold losses, not forecasts, and we tell `verdict` so. Products
# share their busy weeks, so it tests over the origins. `corrected` raises the p-values
# to allow for three comparisons, and leaves the intervals as they are.

# %% tags=["slide"]
verdicts = {}
for rival in ["Smoothed level", "Linear", "Quantile network"]:
    verdicts[rival] = verdict(table, "DeepAR", [rival], losses=True)
tabulate(corrected(verdicts)).iloc[:, :5].rename_axis("DeepAR against").round(2)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
direct = verdicts["Quantile network"]
r.margin(".0f", rule=verdicts["Smoothed level"].skill, direct=direct.skill)
r.margin(".0f", direct_low=direct.low, direct_high=direct.high)
service = results["Service level %"]
r.claim(
    ahead_of_rule=verdicts["Smoothed level"].low > 0,
    borderline=0.01 < corrected(verdicts)["Smoothed level"].p_value < 0.15,
    linear_open=verdicts["Linear"].low < 0 < 5 < verdicts["Linear"].high,
    close=-8 < verdicts["Quantile network"].low < 0 < verdicts["Quantile network"].high,
    costs_more=1 < results["Cost £"].iloc[3] / results["Cost £"].iloc[2] < 1.08,
    best_service=(service - 80).abs().idxmin() == "DeepAR",
)

# %% [markdown]
# DeepAR takes {eval}`r.rule`% off the smoothed level's CRPS, with an interval above
# zero{eval}`r.ahead_of_rule`. But once the p-value allows for three comparisons it is
# borderline{eval}`r.borderline`: half a year holds few separate periods of
# {eval}`r.horizon` weeks. The contest with the linear model is
# inconclusive{eval}`r.linear_open`.
#
# The strongest rival is the quantile network. DeepAR's skill against it is
# {eval}`r.direct`%, with an interval from {eval}`r.direct_low`% to
# {eval}`r.direct_high`%. That is close to a draw: on these weeks any gap is
# small{eval}`r.close`. DeepAR's service level comes closest to the 80% that we asked
# for{eval}`r.best_service`, but its orders cost a little more than the quantile
# network's{eval}`r.costs_more`.
#
# So the paths did not buy accuracy here. They let one model answer many questions. The
# quantile network knows about one total, and DeepAR came near it without being told the
# question.
#
# ## In `lib`
#
# `SamplingNetwork` is this design as a forecaster, with every sample weighted alike.
# `counts=True` gives it the negative binomial likelihood, and the default is a normal
# one, for any real values. Its `paths` method returns the draws, and it works in
# `backtest` like any other model.
#
# One limit remains, there and here. Each product's paths are drawn on their own, so
# their sum knows nothing of a week in which the whole shop is busy. It will be too
# narrow. To forecast the shop's total, give it a model of its own.
#
# ## Takeaways
#
# - Choose a likelihood that looks like the data, and train on its negative log.
# - Teacher forcing makes training simple. To score several steps ahead with it is a
#   leak.
# - Feed back draws, not means. Add up each path first, and take quantiles last.
# - Score a distribution by CRPS, and check it with a rank histogram.
# - An embedding can memorise. Validate it like any other input.
# - If you will only ever ask one question, a quantile network is simpler.
#
# ## Quiz

# %% jupyter={"source_hidden": true} tags=["remove-input"]
# Run this cell to see the quiz. It needs none of the others.
from lib.course.quizzes.showing import show_quiz

show_quiz("18_sample_paths")

# %% [markdown]
# Now try [the exercises](../exercises/18_sample_paths.py).
