# ---
# jupyter:
#   description: Build Chronos-2 in plain Keras from its weights, forecast zero-shot
#     with covariates, check for contamination, and test it against trained models.
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
#   keywords: foundation model, TSFM, transfer learning, Hugging Face, RoPE, rotary
#     position embedding, group attention, benchmark contamination, safetensors
# ---

# %% [markdown]
# # 15. Pretrained models: zero-shot forecasts with Chronos-2
#
# Every network so far has begun with random weights and learned from the series that it
# was to forecast. Can a model that never saw your series beat the ones that you
# trained? And how would you know that it never saw it?
#
# By the end you will be able to assemble a published transformer in Keras from its file
# of weights, forecast with it, give it covariates, and judge whether a test of such a
# model is clean.
#
# *About 35 minutes to read, and about two minutes to run.*

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
from lib.course.results import Results

r = Results()

# %%
import warnings
from dataclasses import replace
from functools import partial

import keras
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from keras import layers, ops
from pandas.tseries.holiday import USFederalHolidayCalendar
from safetensors import safe_open
from sklearn.linear_model import LinearRegression

from lib import plots
from lib.baselines import Drift, Ridge, SeasonalMedian
from lib.data import load, load_competition, load_demand, shop_chain
from lib.errors import RangeWarning
from lib.evaluation import (
    backtest,
    corrected,
    score_intervals,
    tabulate,
    verdict,
)
from lib.features import calendar
from lib.networks import Network, Pretrained
from lib.networks.pretrained import weights
from lib.panels import by_name
from lib.statistical import ETS, Theta
from lib.transforms import Difference, Log, WindowScale

warnings.simplefilter("ignore", RangeWarning)  # a few values leave the training range

# %% [markdown]
# ## A network that someone else has trained
#
# [Chapter 12](12_many_series.py) trained one network on a few hundred series of one
# kind. A **pretrained model**, or foundation model, takes that idea much further: its
# makers train it once, on a great many series of all kinds, and publish the weights. To
# forecast with those weights as they are, with no training of your own, is to forecast
# **zero-shot**. All that the model learns about your series comes from its window,
# which in this field is called the **context**.
#
# We use [Chronos-2](https://arxiv.org/abs/2510.15821), which Amazon published in
# October 2025 under the Apache licence. The next cell downloads its weights, 455 MB,
# once, and finds them on your disk after that. If you have `config.json` and
# `model.safetensors` from [the model's page](https://huggingface.co/amazon/chronos-2)
# already, name their folder in the environment variable `COURSE_WEIGHTS` instead.

# %%
folder = weights.locate()
file = safe_open(folder / "model.safetensors", "numpy")
names, shapes = file.keys(), {}
for name in names:
    shapes[name] = file.get_slice(name).get_shape()
print(f"{len(shapes)} arrays, {sum(map(np.prod, shapes.values())):,} weights")
pd.Series(shapes, name="shape").filter(like="encoder.block.0.").to_frame()

# %% [markdown]
# The file holds named arrays and no code. These belong to the first of twelve blocks,
# and after [chapter 14](14_architectures.py) you can read them. Layers 0 and 1 are
# attention, each with matrices for the queries, keys, values and output. Layer 2 is a
# feed-forward block, which widens an embedding from 768 numbers to 3,072 and narrows it
# again. Each has a normalisation. We shall wire them up ourselves.
#
# ## From a series to patches
#
# Our example is the hourly bike hires of [chapter 10](10_demand.py), on the eve of
# Wednesday 4 July 2018, a public holiday. We give the model one covariate, a flag for
# days off. The target and its covariates make a **group**, which we keep as an array of
# shape (series, hours). The group runs on beyond the origin, where the flag is known
# and the hires are NaN.

# %%
CONTEXT = 672  # hours; try 336, 1008 or 1344
federal = USFederalHolidayCalendar().holidays("2017", "2020")
bikes = load_demand("bikes")[["y"]]
bikes["holiday"] = 1.0 * bikes.index.normalize().isin(federal)
bikes["day off"] = np.maximum(bikes["holiday"], bikes.index.day_of_week >= 5)

eve = pd.Timestamp("2018-07-03 23:00")
rows = bikes.loc[:"2018-07-04", ["y", "day off"]].tail(CONTEXT + 24)
group = rows.to_numpy(copy=True).T
group[0, -24:] = np.nan

# %% [markdown]
# One set of weights must serve kilowatts, dollars and bicycles, so each series is
# standardised by the mean and spread of its own context. It then passes through
# `arcsinh`, which leaves small values almost alone and shrinks large ones as a
# logarithm would, whatever their sign. One extreme value cannot then hide the rest.
#
# The model reads patches of 16 rows. For each row it gets three numbers: the time from
# the origin, the value, and a 1 if the value is known or a 0 if not. An unknown value
# is written as 0. The 24 hours ahead need two patches, so we pad them to 32.

# %% tags=["slide-code"]
mean = group[:, :CONTEXT].mean(axis=1, keepdims=True)
spread = group[:, :CONTEXT].std(axis=1, keepdims=True)
scaled = np.arcsinh((group - mean) / spread)
scaled = np.pad(scaled, [(0, 0), (0, 8)], constant_values=np.nan)

clock = np.tile(np.arange(-CONTEXT, 32) / 8192, (2, 1))  # 8,192 is the longest context
parts = np.array([clock, np.nan_to_num(scaled), ~np.isnan(scaled)])
patches = np.concatenate(parts.reshape(3, 2, -1, 16), axis=2)
patches.shape  # series, patches, numbers in a patch

# %% [markdown]
# The model is told no dates, no units and no names. It does not even know that the rows
# are hours, and must find the seasons in the context. To forecast is to fill in the
# target's empty patches, and each block gives a patch two ways to gather what it needs.
# A patch may read later ones too. That is no leak, because the future hires are blank.

# %% alt="A grid of patches with two rows, hires and day off. The last two patches of hires lie after the origin and are empty, and those of day off are filled. Arrows lead into the first empty patch from the other patches in its row, labelled attention over time, and from the patch below it, labelled attention over series." jupyter={"source_hidden": true} tags=["remove-input"]
(ax,) = plots.panels("A patch consults its own series, then the others", height=2.7)
ax.set(xlim=(-1.7, 8.2), ylim=(-0.85, 2.5))
ax.axis("off")
across = [0, 1, 2, 3, 4, 5.5, 6.5]
for height, name in [(1.2, "Hires"), (0, "Day off")]:
    ax.text(-0.6, height, name, ha="right", va="center")
    for place in across:
        empty = name == "Hires" and place > 5
        fill = "white" if empty else "#C9C9C9"
        corner = place - 0.42, height - 0.25
        ax.add_patch(plt.Rectangle(corner, 0.84, 0.5, fc=fill, ec=plots.GREY))
        ax.text(place, height, "?" * empty, ha="center", va="center")
for place in [0, 1, 2, 3, 4, 6.5]:
    bend = f"arc3,rad={-0.3 if place < 5 else 0.7}"
    arrow = {"arrowstyle": "->", "color": plots.NETWORK, "connectionstyle": bend}
    ax.annotate("", (5.5, 1.47), (place, 1.47), arrowprops=arrow)
arrow = {"arrowstyle": "->", "color": "#0072B2", "linewidth": 2}
ax.annotate("", (5.5, 0.95), (5.5, 0.25), arrowprops=arrow)
ax.text(5.2, 2.15, "attention over time", size=10)
ax.text(5.7, 0.6, "attention over series", size=10, va="center")
ax.plot([4.75, 4.75], [-0.4, 1.45], ":", color=plots.ACTUAL)
for place, words in [(2, "context"), (4.75, "origin"), (6.2, "horizon")]:
    ax.text(place, -0.65, words, ha="center", va="center", style="italic", size=10)
plt.show()

# %% [markdown]
# ## Chronos-2 in plain Keras
#
# We build the model as in chapter 14, by applying layers to a symbolic input. The one
# difference is that each layer gets its weights from the file as soon as it is made.
# The file stores a matrix with a row for each output, and Keras wants a column, hence
# the `.T`.


# %%
def loaded(layer, name, x):
    y = layer(x)  # the first call makes room for the weights
    arrays = [file.get_tensor(f"{name}.weight").T]
    if f"{name}.bias" in shapes:
        arrays.append(file.get_tensor(f"{name}.bias"))
    layer.set_weights(arrays)
    return y


def dense(name, x):
    units, bias = shapes[f"{name}.weight"][0], f"{name}.bias" in shapes
    layer = layers.Dense(units, use_bias=bias, kernel_initializer="zeros")
    return loaded(layer, name, x)


def norm(name, x):
    return loaded(layers.RMSNormalization(epsilon=1e-6), name, x)


# %% [markdown]
# ### Positions by rotation
#
# Attention is blind to order, and chapter 14 cured that by adding a position to each
# embedding. Chronos-2 uses a **rotary encoding**. Each of its twelve heads has queries
# and keys of 768 / 12 = 64 numbers. It makes 32 pairs of them (the first with the 33rd,
# and so on), treats each pair as the hand of a clock, and turns it through an angle
# that grows with the patch's position. Each pair turns at its own speed.
#
# A dot product depends on the angle *between* two hands. So if we put the same vector
# at every position and rotate it, what should the table of scores look like?


# %% tags=["slide-code", "slide"]
def rotate(x):  # (batch, positions, heads, 64)
    angles = np.arange(x.shape[1])[:, None, None] / 10_000 ** (np.arange(32) / 32)
    cos, sin = np.float32(np.cos(angles)), np.float32(np.sin(angles))
    a, b = ops.split(x, 2, axis=-1)
    return ops.concatenate([a * cos - b * sin, b * cos + a * sin], axis=-1)


turned = rotate(ops.ones((1, 4, 1, 64))).numpy().squeeze()
pd.DataFrame(turned @ turned.T).astype(float).round(1)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
scores = turned @ turned.T
r.claim(only_distance=np.allclose(scores[1:, 1:], scores[:-1, :-1], atol=1e-3))

# %% [markdown]
# Each diagonal holds one number{eval}`r.only_distance`. Position affects a score only
# through how far apart the two patches are. A head can therefore learn "look three
# patches back" once, and use it anywhere in a context of any length.
#
# ### Attention in two directions
#
# `MultiHeadAttention` has no place for a rotation, so we make the queries, keys and
# values ourselves, split them among twelve heads, and call the operation at the heart
# of that layer. Chronos-2 was trained without the division by $\sqrt d$, so the scale
# is 1.


# %% tags=["slide-code"]
def attend(name, x, ordered):
    x, name = norm(f"{name}.layer_norm", x), f"{name}.self_attention"
    heads = (*x.shape[:2], 12, 64)
    q = ops.reshape(dense(f"{name}.q", x), heads)
    k = ops.reshape(dense(f"{name}.k", x), heads)
    v = ops.reshape(dense(f"{name}.v", x), heads)
    if ordered:
        q, k = rotate(q), rotate(k)
    answers = ops.dot_product_attention(q, k, v, scale=1.0)
    return dense(f"{name}.o", ops.reshape(answers, x.shape))


# %% [markdown]
# Our tensor has the shape (series, patches, 768). Attention treats the first axis as a
# "batch" and mixes along the second, which is time. Swap the two, and the same function
# mixes the series at each patch. This **attention over series** is the only route by
# which a covariate reaches the target. Series have no order, so it needs no rotation,
# and it works for any number of them. Each of the block's three steps has a residual
# connection.


# %% tags=["slide-code"]
def block(name, x):
    x = x + attend(f"{name}.0", x, ordered=True)
    across = attend(f"{name}.1", ops.swapaxes(x, 0, 1), ordered=False)
    x = x + ops.swapaxes(across, 0, 1)
    wide = ops.relu(dense(f"{name}.2.mlp.wi", norm(f"{name}.2.layer_norm", x)))
    return x + dense(f"{name}.2.mlp.wo", wide)


# %% [markdown]
# ### The whole model
#
# Two dense layers, with a linear short cut beside them, turn each patch into an
# embedding. One learned embedding is inserted at the origin, as a divider. After the
# twelve blocks, another such pair of layers reads the two patches of the horizon.


# %% tags=["slide-code"]
def project(name, x):
    hidden = ops.relu(dense(f"{name}.hidden_layer", x))
    return dense(f"{name}.output_layer", hidden) + dense(f"{name}.residual_layer", x)


inputs = keras.Input(batch_shape=patches.shape)
x = project("input_patch_embedding", inputs)
divider = np.tile(file.get_tensor("shared.weight")[1], (2, 1, 1))  # one for each series
x = ops.concatenate([x[:, :-2], divider, x[:, -2:]], axis=1)
for number in range(12):
    x = block(f"encoder.block.{number}.layer", x)
x = norm("encoder.final_layer_norm", x[:, -2:])
model = keras.Model(inputs, project("output_patch_embedding", x))

# %% [markdown]
# There is no `compile` and no `fit`. For each of a patch's 16 rows the model gives 21
# quantiles: 1%, 99%, and every 5% between. It learned them with the pinball loss of
# [chapter 8](08_intervals.py#a-network-that-forecasts-quantiles). We keep the target's,
# undo the scaling, and check the result against `Pretrained`, which is the same model
# as a forecaster in `lib`. Its `fit` learns nothing, and only notes the horizon.

# %%
outputs = model(patches).numpy()[0].reshape(2, 21, 16)  # patches, quantiles, rows
quantiles = mean[0] + spread[0] * np.sinh(np.hstack(outputs).T[:24])  # hours, quantiles
by_hand = quantiles[:, [2, 10, 18]]  # 10%, 50% and 90%

told = Pretrained(context=CONTEXT, known=["day off"], levels=[80]).fit(bikes[:eve], 24)
np.testing.assert_allclose(by_hand, told.quantiles(bikes, [eve])[0], atol=0.1)
untold = Pretrained(context=CONTEXT, levels=[80]).fit(bikes[:eve], 24)
july = {"Hires alone": untold.quantiles(bikes, [eve])[0], "With the flag": by_hand}

# %% [markdown]
# They agree to within a tenth of a hire, and one of the book's benchmarks checks `lib`
# against the makers' own package. We have also made a forecast without the flag. Nobody
# has told the model what the flag means, and since the last holiday, five weeks
# earlier, it has been 1 only at weekends. What will it make of one on a Wednesday?

# %% alt="Two forecasts of the hires on 4 July, each with an 80% interval. The real day had one broad hump and a spike late in the evening. From the hires alone, the model expects a working day's two rush hours, with a narrow interval. With the flag it still expects them, a little lower, and the interval is far wider." jupyter={"source_hidden": true} tags=["remove-input"]
title = "The flag makes the model unsure, but it keeps the rush hours"
grid = plots.panels(title, columns=2, sharey=True)
happened = rows["y"].to_numpy()[-24:]
for ax, (name, forecast) in zip(grid, july.items(), strict=True):
    low, middle, high = forecast.T
    ax.plot(happened, ".-", color=plots.ACTUAL, label="Actual")
    ax.plot(middle, color=plots.NETWORK, label="Chronos-2")
    shade = {"color": plots.NETWORK, "alpha": 0.25, "linewidth": 0}
    ax.fill_between(range(24), low, high, label="80% interval", **shade)
    ax.set(title=name, xlabel="Hour of 4 July 2018", xticks=range(0, 24, 6))
grid[0].set_ylabel("Hires an hour")
plots.legend(ax)
plt.show()

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
alone, flagged = july.values()
widths = [np.mean(forecast[:, 2] - forecast[:, 0]) for forecast in (alone, flagged)]
r.claim(rush_stays=flagged[8, 1] > max(2 * happened[8], flagged[11, 1]))
r.claim(less_sure=widths[1] > 2 * widths[0])
r.exact(".0f", millions=model.count_params() / 1e6)
r.text(context=f"{CONTEXT:,}")
del model, x, inputs  # half a gigabyte

# %% [markdown] tags=["slide"]
# From the hires alone, and with no training from us, it draws a convincing working day.
# But this was not one. With the flag it still expects a morning
# rush{eval}`r.rush_stays`, though its interval is more than twice as
# wide{eval}`r.less_sure`. Nothing tells the model that hires are counts, so nothing
# keeps that interval above zero.
#
# Whatever the model knows about a covariate, it must work out from the context as it
# runs. This is called **in-context learning**. In this context the flag has always
# agreed with a cycle of seven days, so the model cannot tell which of the two makes a
# morning quiet. The shops below will give covariates a fairer trial.
#
# ## Contamination: has it seen the answers?
#
# A backtest hides the future by cutting the data at the origin. It cannot cut the
# weights. If the model was trained on our test period, it may score well by
# remembering, and that is **contamination**. It is a leak that `check_leaks` of
# [chapter 6](06_leaks.py#what-the-detector-cannot-see) cannot find, since altering our
# copy of the future changes nothing in the file.
#
# So before any test, read the list of training data. Table 6 of [the
# paper](https://arxiv.org/html/2510.15821v1) names the real data: energy, weather,
# transport, web traffic, computer loads, and about half of the series of M4, a large
# forecasting competition. The rest was simulated, including every example with a
# covariate. Here is how our tasks stand.
#
# | Task | What the paper says | Is it clean? |
# |---|---|---|
# | Electricity | Listed: the archive from which chapter 10's clients come. The makers trained on all but a few test rows. | No, so we leave it out |
# | Bikes | Not listed, though Mexico City's bikes are, and so is American weather, which our hires follow. | Probably |
# | Tourism | Kept out, to serve as the makers' own test. But 48,000 monthly series of M4 are in, and some may measure the same things. | Unsure |
# | S&P 500 | No prices are named, but M4's daily series are in, and the paper gives their subjects only as "various". | Unsure |
# | Simulated shops | Nothing: we make them here. It did train on other simulated series. | Yes |
#
# We are taking the makers' word, and a list of names cannot reveal the same series
# under another name, or a related one over the same years. Only two kinds of test are
# beyond doubt: data that you have made up, and outcomes from after the weights were
# published. Contamination makes a model look better, so doubt a win on such data more
# than a loss.
#
# ## Four contests
#
# *On each task, does Chronos-2's median have a lower error than the best rival that we
# can train?* Each contest has several origins. Except for the shops, these test periods
# are [not fresh](../docs/test-periods.md). The function below adds Chronos-2's median
# and 80% interval to a backtest's table.


# %%
def add_chronos(table, panel, horizon, context, known=()):
    origins = table["cutoff"].unique()
    past = {name: series.loc[: origins[0]] for name, series in panel.items()}
    chronos = Pretrained(context=context, known=known, levels=[80]).fit(past, horizon)
    quantiles = chronos.quantiles(panel, origins).reshape(-1, 3)
    table[["Chronos-2-lo-80", "Chronos-2", "Chronos-2-hi-80"]] = quantiles


# %% [markdown]
# ### Hourly demand
#
# For the bikes we rebuild the linear model of [chapter 10](10_demand.py), which reads a
# week of hires and the calendar. That chapter's seasonal median is a second rival.
# Chronos-2 reads {eval}`r.context` hours and the flag for days off. We forecast a day
# ahead, from evenly spaced nights of the last year.


# %%
def linear(shape, outputs, rate=0.001):
    output = layers.Dense(outputs, kernel_initializer="zeros")
    model = keras.Sequential([keras.Input(shape), layers.Flatten(), output])
    model.compile(optimizer=keras.optimizers.Adam(rate), loss="mae")
    return model


# %%
EVERY = 4  # nights; try 1 to 6
bikes = bikes.join(calendar(bikes.index, ["day", "week"]))
known = list(bikes.columns.drop(["y", "day off"]))
trained = Network(build=linear, window=168, known=known, stride=24)
trained = replace(trained, epochs=60, patience=60, decay=0.95, shuffle=True)
rivals = {"Linear": trained, "Median": SeasonalMedian(168, rounds=4)}

nights = bikes.index[bikes.index.hour == 23][-366:-1:EVERY]
on_bikes = backtest(bikes, rivals, nights, 24)
add_chronos(on_bikes, {"Bikes": bikes}, 24, CONTEXT, known=["day off"])

# %% [markdown]
# ### A price
#
# In [chapter 7](07_walk_forward.py), no network beat drift on the S&P 500, five days
# ahead. We take every 50th of its origins and, as there, measure errors as a share of
# the price. Chronos-2 reads two years.

# %%
close = load("sp500")["Close"].loc["1980":]
days = close.loc["2000":].index[:-5:50]
on_price = backtest(close, {"Drift": Drift()}, days, 5, refit_every=26)
add_chronos(on_price, {"Close": close}, 5, context=512)

at_origin = close[on_price["cutoff"]].to_numpy()
on_price.loc[:, "y":] = on_price.loc[:, "y":].div(at_origin, axis=0)

# %% [markdown]
# ### Many short series
#
# On tourism, the best model of [chapter 12](12_many_series.py) was the mean of Theta,
# ETS, a global linear model and a global GRU. We rebuild it with `Network`, and refit
# it in each of the same six test years. We score every third series. Chronos-2 reads 96
# months, as Theta and ETS do.


# %%
def gru(shape, outputs):
    states = layers.GRU(16, return_sequences=True)
    output = layers.Dense(outputs, kernel_initializer="zeros")
    model = keras.Sequential([keras.Input(shape), states, layers.Flatten(), output])
    model.compile(optimizer=keras.optimizers.Adam(0.01), loss="mae")
    return model


pooled = Network(build=gru, window=24, transforms=[Difference(12), WindowScale()])
pooled = replace(pooled, epochs=4, batch_size=256, shuffle=True, decay=0.5)
members = {
    "Theta": Theta(season=12, recent=96),
    "ETS": ETS(season=12, trend=True, logs=True, recent=96),
    "Linear": replace(pooled, build=partial(linear, rate=0.01)),
    "GRU": pooled,
}

# %%
tourism = {}
for name, series in by_name(load_competition("tourism")).items():
    if len(series) >= 14 * 12:
        tourism[name] = series[["y"]] + 1
scored = dict(list(tourism.items())[::3])

years = tourism["M1"].index[-73:-1:12]
on_tourism = backtest(tourism, members, years, 12, refit_every=1)
on_tourism = on_tourism[on_tourism["unique_id"].isin(scored)].copy()
on_tourism["Combination"] = on_tourism[list(members)].mean(axis=1)
add_chronos(on_tourism, scored, 12, context=96)

# %% [markdown]
# ### Shops that it cannot have seen
#
# Last come the simulated shops of [chapter 13](13_inputs_and_trees.py), eight weeks
# ahead from six origins. Every model reads one shop's whole history, the time of year,
# and when the promotions and local events will fall. One rival is a general-purpose
# ridge, on a year of lags.

# %%
shops = shop_chain(shops=12, planned=False, seed=15)
for name, shop in shops.items():
    shops[name] = shop.join(calendar(shop.index, ["year"]))
known = ["promotion", "event", "year sin", "year cos"]
weeks = shops["Shop 1"].index[-49:-1:8]

ridge = Ridge(window=52, known=known, transforms=[Log(), Difference()])
each_shop = []
for name, shop in shops.items():
    each_shop.append(backtest({name: shop}, {"Ridge": ridge}, weeks, 8, refit_every=1))
on_shops = pd.concat(each_shop, ignore_index=True)
add_chronos(on_shops, shops, 8, context=512, known=known)

# %% [markdown]
# The other is what someone who knows the shops would write. It is a regression of log
# sales on those four inputs, plus the mean of its last eight residuals.

# %%
forecasts = []
for shop in shops.values():
    for origin in weeks:
        X, y = shop[known][:origin], np.log(shop["y"][:origin])
        line = LinearRegression().fit(X, y)
        level = (y - line.predict(X)).tail(8).mean()
        forecasts.extend(np.exp(level + line.predict(shop[known][origin:][1:9])))
on_shops["Regression"] = forecasts

# %% [markdown]
# ## The verdicts
#
# Before you look, write down what you expect on each task. `corrected` allows for all
# the comparisons in the table.

# %% tags=["slide"]
by_mase = partial(verdict, history=scored, season=12)
verdicts = {
    "Bikes: seasonal median": verdict(on_bikes, "Chronos-2", ["Median"]),
    "Bikes: linear": verdict(on_bikes, "Chronos-2", ["Linear"]),
    "Price: drift": verdict(on_price, "Chronos-2", ["Drift"]),
    "Tourism: combination": by_mase(on_tourism, "Chronos-2", ["Combination"]),
    "Shops: ridge": verdict(on_shops, "Chronos-2", ["Ridge"]),
    "Shops: regression": verdict(on_shops, "Chronos-2", ["Regression"]),
}
tabulate(corrected(verdicts)).iloc[:, :5].rename_axis("Chronos-2 against").round(2)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.ran_on(load_demand("bikes"), close, "the tourism competition", "simulated shops")
labels = ["median", "bikes", "price", "tourism", "ridge", "regression"]
for label, found in zip(labels, verdicts.values(), strict=True):
    ends = {f"{label}_low": found.low, f"{label}_high": found.high}
    r.margin(".0f", **{label: found.skill}, **ends)
holm = dict(zip(labels, corrected(verdicts).values(), strict=True))
r.claim(
    beats_median=holm["median"].outcome == "better",
    bikes_open=holm["bikes"].low < -5 < 5 < holm["bikes"].high,
    price_lost=holm["price"].outcome == "worse",
    tourism_behind=holm["tourism"].high < 0 and holm["tourism"].p_value > 0.05,
    shops_borderline=all(0.02 < holm[n].p_value < 0.15 for n in labels[-2:]),
    ridge_beaten=holm["ridge"].low > 0,
    regression_wins=holm["regression"].high < 0,
)

# %% [markdown]
# - **Bikes.** With no training, Chronos-2 removes {eval}`r.median`% of the seasonal
#   median's error{eval}`r.beats_median`. Its skill over our linear model is
#   {eval}`r.bikes`%, but the interval is wide, so that contest is
#   inconclusive{eval}`r.bikes_open`.
# - **The price.** It loses to drift{eval}`r.price_lost`, with a skill of
#   {eval}`r.price`%. Where there is almost no pattern, any pattern that a model
#   believes it sees adds to its error.
# - **Tourism.** Its skill against our combination is {eval}`r.tourism`%, a borderline
#   loss{eval}`r.tourism_behind`.
# - **Shops.** It removes {eval}`r.ridge`% of the ridge's error{eval}`r.ridge_beaten`.
#   Against the small regression, which has the right form, its skill is
#   {eval}`r.regression`%{eval}`r.regression_wins`. Both p-values are near $0.05$, so
#   neither result is firm{eval}`r.shops_borderline`.
#
# So Chronos-2 gives a good forecast with no training, and a strong baseline for any
# model that you go on to build. Four tasks are few, and most of our rivals were
# designed for their task. Across a hundred other tasks, its paper puts it well ahead of
# automatic ETS, Theta and ARIMA.
#
# ### Did it use the covariates?
#
# To find out, we forecast the shops again without them.

# %% tags=["slide"]
blind = Pretrained(context=512).fit(shops["Shop 1"][: weeks[0]], 8)
on_shops["No covariates"] = blind.predict(shops, weeks).ravel()
helped = verdict(on_shops, "Chronos-2", ["No covariates"])
helped

# %% alt="Forty-eight weeks of one shop's sales, with spikes in the weeks of promotions and events. Without covariates, Chronos-2 forecasts a smooth line. With them its forecast rises in those weeks." tags=["hide-input"]
first = on_shops[on_shops["unique_id"] == "Shop 1"].set_index("ds")
title = "Given the covariates, Chronos-2 finds the spikes"
ax = plots.axes(title, "Date", "Sales of Shop 1")
ax.plot(first["y"], "o", color=plots.ACTUAL, markersize=4, label="Actual")
ax.plot(first["No covariates"], ":", color=plots.GREY, label="No covariates")
ax.plot(first["Chronos-2"], color=plots.NETWORK, label="With covariates")
plots.legend(ax)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.margin(".0f", covariates=helped.skill)
r.claim(covariates_help=helped.outcome == "better")

# %% [markdown]
# The covariates remove {eval}`r.covariates`% of its error{eval}`r.covariates_help`,
# although nobody told the model what a promotion is. So in-context learning works when
# the context holds many examples that the season cannot explain.
#
# ## Its intervals, and its cost
#
# The quantiles came with no extra work, but need checking like any others.

# %% tags=["slide"]
tables = {
    "Bikes": on_bikes,
    "Price": on_price,
    "Tourism": on_tourism,
    "Shops": on_shops,
}
coverage = pd.Series(name="The 80% interval holds (%)")
for task, table in tables.items():
    coverage[task] = score_intervals(table, 80).loc["Chronos-2", "coverage %"]
coverage.to_frame().round().astype(int)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.margin(".0f", least_covered=coverage.min(), most_covered=coverage.max())

# %% [markdown]
# Coverage runs from {eval}`r.least_covered`% to {eval}`r.most_covered`%. That is a fair
# start, and the conformal methods of chapter 8 can correct it from your own errors.
#
# Our own networks take time to train, and are then nearly free to use. Chronos-2 takes
# time at every forecast, since every patch passes through {eval}`r.millions` million
# weights. One forecast is quick on a laptop, but a long backtest is slow. What you save
# is your own work: we chose no layers, learning rate or transforms. [Chapter
# 20](20_linear_recurrence.py) tries a far smaller pretrained model, and trains it
# further.
#
# ## Takeaways
#
# - A pretrained forecaster is made of parts that you know: scaling, patches, attention
#   and quantiles. What is new is how much it was trained on.
# - With no training, Chronos-2 came close to models that took us whole chapters to
#   build, but lost on a price, and fell behind a small regression that had the right
#   form. Try it early, and still make it beat the baseline.
# - It learns what a covariate does from the context, which must hold many examples.
# - Read the list of training data before you trust a backtest. Test on outcomes that
#   are newer than the weights, if you can.
#
# ## Quiz

# %% jupyter={"source_hidden": true} tags=["remove-input"]
# Run this cell to see the quiz. It needs none of the others.
from lib.course.quizzes.showing import show_quiz

show_quiz("15_pretrained")

# %% [markdown]
# Now try [the exercises](../exercises/15_pretrained.py).
