# ---
# jupyter:
#   description: Put prediction intervals around a forecast with GARCH, a quantile network
#     and conformal prediction, score them, and draw a fan chart.
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
#   keywords: uncertainty quantification, probabilistic forecasting, confidence interval,
#     confidence bands, error bars, upper and lower bounds, quantile regression, volatility
#     forecasting, risk, ACI, COVID crash
# ---

# %% [markdown]
# # 8. Prediction intervals: quantile loss and conformal methods
#
# No network in this book has told us which way an index will go. Can one tell us how
# far it might go, in either direction? And would its answer have held in March 2020?
#
# By the end you will be able to write the loss that makes a network forecast quantiles,
# put an interval around any forecast, score an interval so that neither a wide nor a
# narrow one can cheat, and draw a fan chart.
#
# *About 35 minutes to read, and about a minute to run.*

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
from lib.course.results import Results

r = Results()

# %%
import warnings

import keras
import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from lib import plots
from lib.baselines import Persistence
from lib.calibration import Conformal, Volatility
from lib.data import load
from lib.errors import RangeWarning
from lib.evaluation import (
    at_step,
    backtest,
    conformal,
    corrected,
    score_intervals,
    tabulate,
    verdict,
)
from lib.features import log_changes
from lib.networks import QuantileNetwork
from lib.volatility import Empirical, Garch

# %% [markdown]
# ## The size of a move has a memory
#
# We take the S&P 500 from 2000 on. The models learn from the days up to the start of
# 2015. Some of our methods need a further year of errors to set their width, so the
# test begins in January 2016. Earlier chapters have scored these years, so they are
# [not a fresh test](../docs/test-periods.md).
#
# [Chapter 3](03_multivariate_one_step.py) noticed that calm and wild days come in runs.
# To measure that, we correlate each day's log return with the return some days earlier,
# and then do the same for its *size*, the return without its sign.

# %%
close = load("sp500")["Close"].loc["2000":]
returns = 100 * log_changes(close)
early, lags = returns.loc[:"2014"], range(1, 51)

# %% alt="Autocorrelation at lags of 1 to 50 days. For returns it stays close to zero. For their sizes it is between about 0.15 and 0.35 and fades only slowly." tags=["hide-input"]
title = "Returns barely remember the past; their sizes do"
ax = plots.axes(title, "Lag (trading days)", "Autocorrelation, 2000–2014")
ax.plot(lags, [early.abs().autocorr(lag) for lag in lags], ".-", label="Size of return")
ax.plot(lags, [early.autocorr(lag) for lag in lags], ".-", label="Return")
plots.legend(ax)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.ran_on(close)
r.exact(".2f", size_memory=early.abs().autocorr(20))
r.claim(
    size_remembers=all(
        abs(early.autocorr(lag)) < 0.1 and early.abs().autocorr(lag) > 0.15
        for lag in lags
    )
)

# %% [markdown]
# A return says little about later returns, but its size says a good deal about later
# sizes{eval}`r.size_remembers`. Twenty days apart the correlation is still
# {eval}`r.size_memory`. The typical size of the moves, measured by their standard
# deviation, is called **volatility**.
#
# ## An interval from the record
#
# The $p$ **quantile** of an outcome is the value that it falls below with probability
# $p$ (no relation to a p-value). The median is the 50% quantile. A confidence interval
# was about an average; a **prediction interval** is about one outcome. It is a pair of
# quantiles, and its **level** is the probability between them: the 80% interval runs
# from the 10% quantile to the 90%, and the 95% interval leaves $2.5\%$ on each side.
#
# Sort the past returns and you can read off their **empirical quantiles**. `Empirical`
# forecasts with these, for the change over each number of days up to the horizon.

# %%
HORIZON = 10  # trading days; try 2 to 20
history = close.loc[:"2014"]
empirical = Empirical(levels=(80, 95)).fit(history, HORIZON)

ahead = empirical.quantiles(history)  # (origins, steps, quantiles)
next_day = 100 * np.log(ahead[0, 0] / history.iloc[-1])
by_hand = early.quantile(empirical.probabilities)
assert np.allclose(next_day, by_hand, atol=0.02)  # lib leaves out a few days
by_hand.to_frame("Next day's log return (%)").T.round(2)

# %% [markdown] tags=["slide"]
# This is the baseline for intervals, as persistence is for *point forecasts*, which
# give a single value. Its width, in percent, is the same on a calm day and in a panic.
#
# ## An interval that follows volatility
#
# The standard model of changing volatility is **GARCH**, short for generalised
# autoregressive conditional heteroskedasticity. Tomorrow's variance $\sigma^2_{t+1}$,
# the square of its volatility, is a constant $\omega$, plus $\alpha$ times the square
# of today's return $r_t$ (measured from the mean $\mu$), plus $\beta$ times today's
# variance:
#
# $$\sigma^2_{t+1} = \omega + \alpha\,(r_t - \mu)^2 + \beta\,\sigma^2_t .$$
#
# You can read it as a recurrent network whose hidden state is one number. `Garch` fits
# it with the `arch` package, and stretches the interval in proportion to the volatility
# that it forecasts.
#
# :::{dropdown} From a volatility to an interval
# `Garch` divides each past change by the volatility that was forecast for it, takes the
# empirical quantiles of those ratios, and multiplies them by the volatility forecast
# now. So it does not assume that the tails are those of a normal distribution.
# :::

# %%
parameters = Garch().fit(history, HORIZON).parameters
parameters[["alpha[1]", "beta[1]"]].to_frame("Fitted value").round(2)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
alpha, beta = parameters[["alpha[1]", "beta[1]"]]
r.spelled(horizon=HORIZON, outputs=5 * HORIZON)
r.trained(".2f", alpha=alpha, beta=beta)
r.exact(".0f", half_life=round(np.log(0.5) / np.log(alpha + beta) / 21))
r.claim(shocks_fade_slowly=0.95 < alpha + beta < 1)


# %% [markdown] tags=["slide"]
# Each new squared return gets a weight of {eval}`r.alpha`, and the old variance keeps
# {eval}`r.beta`. A large move raises the variance, which tends to make the next moves
# large too. So on average a share $\alpha + \beta$ of the rise survives each day. That
# is a little less than 1{eval}`r.shocks_fade_slowly`, so half is left after about
# {eval}`r.half_life` months.
#
# ## A network that forecasts quantiles
#
# The squared error is smallest at the mean and the absolute error at the median. To aim
# at another quantile, we tilt the absolute error. The **pinball loss**, or quantile
# loss, of a forecast $q$ charges $p$ for each unit by which the outcome lies above it
# and $1 - p$ for each unit below:
#
# $$L_p(y, q) = \max\big(p\,(y - q),\; (p - 1)\,(y - q)\big) .$$
#
# With $p = 0.9$, a forecast that is 1 too low costs $0.9$, and one that is 1 too high
# costs $0.1$. Raising it pays until only one outcome in ten is left above it. We check
# by trying many constant forecasts.


# %%
def pinball(y, q, p):
    miss = y - q
    return np.mean(np.maximum(p * miss, (p - 1) * miss))


# %% alt="Mean pinball loss against a constant forecast, for p of 0.1, 0.5 and 0.9. Each curve is a valley, and a dot at the matching empirical quantile sits at its lowest point." tags=["hide-input"]
tried = np.linspace(-3, 3, 601)
title = "Each loss is lowest at its own quantile, marked by a dot"
ax = plots.axes(title, "Constant forecast of the return (%)", "Mean pinball loss (%)")
for p, style in {0.1: "--", 0.5: "-", 0.9: ":"}.items():
    losses = [pinball(early, q, p) for q in tried]
    ax.plot(tried, losses, style, color=plots.NETWORK, label=f"p = {p}")
    quantile = early.quantile(p)
    ax.plot(quantile, pinball(early, quantile, p), "o", color=plots.ACTUAL)
plots.legend(ax)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
lowest = {
    p: tried[np.argmin([pinball(early, q, p) for q in tried])] for p in (0.1, 0.5, 0.9)
}
r.claim(
    lowest_at_quantile=all(abs(q - early.quantile(p)) < 0.02 for p, q in lowest.items())
)

# %% [markdown]
# The bottom of each valley is the empirical quantile{eval}`r.lowest_at_quantile`. So a
# network that ignored its window would learn our baseline, and has to find something in
# the window to beat it.
#
# ### Write the loss in Keras
#
# A Keras loss is any function of the outcomes and the outputs that returns a loss for
# each sample. We write `pinball` again with `keras.ops` in place of NumPy, so that
# Keras can differentiate it. The network will have two outputs, the ends of an 80%
# interval. Both are compared with the same outcome, each with its own $p$.


# %% tags=["slide-code"]
def quantile_loss(y_true, y_pred):  # shapes (samples, 1) and (samples, 2)
    p = keras.ops.convert_to_tensor([0.1, 0.9])
    miss = y_true - y_pred
    return keras.ops.mean(keras.ops.maximum(p * miss, (p - 1) * miss), axis=-1)


# %% [markdown]
# Each window holds the sizes of 20 returns, and its target is the next return. The loss
# goes to `compile` where `"mse"` used to go.

# %% tags=["slide-code"]
X = sliding_window_view(returns.abs(), 20)[:-1, :, None]  # the last has no target
target = returns.iloc[20:]
year = target.index.year

keras.utils.set_random_seed(42)
small = keras.Sequential(
    [keras.Input((20, 1)), keras.layers.LSTM(16), keras.layers.Dense(2)]
)
small.compile(optimizer="adam", loss=quantile_loss)
small.fit(X[year < 2015], target[year < 2015].to_frame(), epochs=5, verbose=0)
low, high = small.predict(X[year == 2015], verbose=0).T

# %% alt="Daily returns in 2015 inside the small network's 80% band. The band is narrow until late August, when large moves arrive and it widens, and it narrows again in the autumn." tags=["hide-input"]
in_2015 = target[year == 2015]
title = "The network widens its interval after the large moves of August"
ax = plots.axes(title, "Date", "Log return (%)")
shade = {"color": plots.NETWORK, "alpha": 0.35, "linewidth": 0}
ax.fill_between(in_2015.index, low, high, label="80% interval", **shade)
ax.plot(in_2015, ".", color=plots.ACTUAL, markersize=4, label="Actual")
plots.legend(ax)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.margin(".0f", small_cover=100 * in_2015.between(low, high).mean())
widest = in_2015.index[np.argmax(high - low)]
r.claim(triples=close.iloc[-1] > 3 * close.loc["2016"].iloc[0])
r.claim(small_under=in_2015.between(low, high).mean() < 0.8)
r.claim(widens=pd.Timestamp("2015-08-21") < widest < pd.Timestamp("2015-09-15"))

# %% [markdown]
# In 2015, a year that the network was not trained on, its interval is widest just after
# the falls of late August{eval}`r.widens`. It holds {eval}`r.small_cover`% of that
# year's returns, short of its level{eval}`r.small_under`: a loss aims at a quantile,
# and only a test shows whether it hit.
#
# ### Five quantiles at every step
#
# For the test we want both intervals and the median at each of {eval}`r.horizon` steps,
# which makes {eval}`r.outputs` outputs. `QuantileNetwork` arranges them, and supplies
# the same loss, so we give `compile` none. Nothing in that loss stops the 90% output
# from falling below the 50% one, so it also sorts the quantiles.
#
# Each window now holds 50 returns and their sizes: `returns=True` turns `y` into log
# returns, and `inputs` names the extra column.


# %%
def build(shape, outputs):
    model = keras.Sequential(
        [keras.Input(shape), keras.layers.LSTM(32), keras.layers.Dense(outputs)]
    )
    model.compile(optimizer="adam")
    return model


data = pd.DataFrame({"y": close, "size": returns.abs()}).dropna()
network = QuantileNetwork(
    window=50, returns=True, inputs=["size"], build=build, shuffle=True
)

# %% [markdown]
# Now one backtest, as in [chapter 7](07_walk_forward.py). Each model is fitted once, at
# the first origin of 2015, and from then on only reads new days.
#
# The index more than triples during the test{eval}`r.triples`, so a width in points
# would make the last years count for most. We turn every column into a percentage
# change from the price at its origin. Persistence then forecasts 0.

# %%
origins = close.loc["2015":].index[:-HORIZON]


def run(models):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", RangeWarning)
        table = backtest(data, models, origins, HORIZON)
    prices, at_origin = table.loc[:, "y":], close[table["cutoff"]].to_numpy()
    table[prices.columns] = 100 * (prices.div(at_origin, axis=0) - 1)
    return table, [str(w.message) for w in caught if w.category is RangeWarning]


# %%
models = {"Persistence": Persistence(), "Empirical": Empirical(), "GARCH": Garch()}
models["LSTM"] = network
forecasts, notices = run(models)
print(*notices, sep="\n")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.exact(".1f", worst_early=-early.min(), worst=-returns.min())
r.text(worst_day=returns.idxmin())
r.claim(out_of_range=bool(notices) and returns.min() < early.min())

# %% [markdown]
# The largest fall in the training years was a log return of −{eval}`r.worst_early`%,
# and {eval}`r.worst_day` brought one of −{eval}`r.worst`%. The network was asked about
# days unlike any that it had seen{eval}`r.out_of_range`.
#
# ## An interval around any forecast
#
# **Conformal prediction** takes any point forecast and looks only at its errors. In
# **split conformal** prediction we set aside $n$ forecasts that the model was not
# trained on, the **calibration** set, and sort the sizes of their errors, smallest
# first. The next error will make $n + 1$. For a 95% interval we take the error whose
# rank is 95% of $n + 1$, rounded up, and put that distance on each side of every later
# forecast.
#
# Our point forecast is persistence, and the calibration set is the first 250 origins.

# %% tags=["slide-code"]
one_day = at_step(forecasts, 1)
errors = (one_day["y"] - one_day["Persistence"]).abs().to_numpy()
rank = int(np.ceil(0.95 * (250 + 1)))
radius = np.sort(errors[:250])[rank - 1]

in_lib = conformal(one_day, "Persistence", calibration=250)
assert np.allclose(in_lib["Persistence-hi-95"], radius)
print(f"Rank {rank} of 250: tomorrow is within ±{radius:.2f}% of today")

# %% [markdown]
# Why should that work? Suppose that the calibration errors and the next one are
# **exchangeable**: every order of them is as likely as any other, like cards in a
# shuffled pack. Then the new error is equally likely to take any of the $n + 1$ ranks,
# and the chance that it falls within our distance is at least 95%. That holds for any
# model, however poor.
#
# A time series is not a shuffled pack. Our first figure showed that large errors arrive
# together, so a calm calibration year says little about a wild year that follows. The
# guarantee is gone. There are two common repairs.
#
# ### Divide by recent volatility
#
# A move of 2% is routine in a wild month. So measure each error in units of the
# volatility at its origin, and rank those ratios. The interval is then a fixed
# *multiple* of the volatility, and widens and narrows with it. We call this **scaled
# conformal** prediction.
#
# For the volatility we keep a running average of the squared returns, in which the
# newest has a weight of $0.06$, and take its square root. That is the GARCH formula
# with nothing fitted: $\omega = \mu = 0$, $\alpha = 0.06$ and $\beta = 0.94$. The
# weights are a convention for daily returns, known as
# [RiskMetrics](https://bashtage.github.io/arch/univariate/generated/arch.univariate.EWMAVariance.html).

# %% tags=["slide-code"]
volatility = np.sqrt((returns**2).ewm(alpha=0.06).mean())
at_origin = volatility[one_day["cutoff"]].to_numpy()
multiple = np.sort((errors / at_origin)[:250])[rank - 1]

in_lib = conformal(one_day, "Persistence", calibration=250, scale=volatility)
assert np.allclose(in_lib["Persistence-hi-95"], multiple * at_origin[250:])
print(f"Tomorrow is within ±{multiple:.2f} times today's volatility")

# %% [markdown] tags=["slide"]
# ### Learn from the misses
#
# **Adaptive conformal** prediction, from [Gibbs and
# Candès](https://ar5iv.labs.arxiv.org/html/2106.00170), uses feedback instead. The
# distance on each side is a quantile of the latest 250 absolute errors. That quantile's
# probability, our *aim*, starts at $0.95$ and moves after each outcome:
#
# $$\text{aim} \leftarrow \text{aim} + \text{rate} \times (\text{miss} - 0.05) ,$$
#
# where *miss* is 1 or 0, and $0.05$ is the share of misses that we allow. With a rate
# of $0.01$, a miss lifts the aim by $0.0095$ and a hit lowers it by $0.0005$. The two
# balance when one outcome in twenty is missed.
#
# :::{dropdown} What these methods guarantee
# Scaled conformal has the guarantee of split conformal if the *ratios* are
# exchangeable, which is nearer the truth but still an assumption. Adaptive conformal
# reaches its level in the long run on any series, provided that the interval becomes
# infinite whenever the aim passes 1. `conformal` stops at the largest of its errors, so
# we must measure its coverage like any other. Each guarantee is about an average over
# many days, and promises nothing for a particular one.
# :::
#
# We add all three forms to the table. They use up some origins in calibration, so
# `merge` keeps only those that all six methods have.

# %%
forms = {
    "Split conformal": {},
    "Scaled conformal": {"scale": volatility},
    "Adaptive conformal": {"rate": 0.01},
}
table = forecasts
for name, options in forms.items():
    point = forecasts.loc[:, :"Persistence"].rename(columns={"Persistence": name})
    table = table.merge(conformal(point, name, calibration=250, **options))

daily, furthest = at_step(table, 1), at_step(table, HORIZON)
print(f"{len(daily):,} origins, from {daily['cutoff'].min():%d %B %Y}")


# %% [markdown]
# ## Score an interval
#
# **Coverage** is the share of outcomes that fall inside the interval, and it should be
# close to the level. That is not enough. An interval that is absurdly wide on nineteen
# days and has no width on the twentieth has 95% coverage and no use. We also want a
# small **width**, the distance from the lower end to the upper.
#
# The **interval score**, or **Winkler score**, puts the two together. It is the width,
# plus a penalty for the distance by which the outcome falls outside: 40 times that
# distance at the 95% level, and in general $2 / (1 - \text{level})$. So an interval
# from −2 to 2 scores 4 if it holds, and 44 if the outcome is 3. Lower is better. That
# factor makes the score a multiple of the two ends' pinball losses, which are lowest at
# the true quantiles.


# %%
def interval_score(rows, model):
    low, high = rows[f"{model}-lo-95"], rows[f"{model}-hi-95"]
    outside = (low - rows["y"]).clip(lower=0) + (rows["y"] - high).clip(lower=0)
    return high - low + 40 * outside


overall = score_intervals(daily, 95)
assert np.isclose(
    interval_score(daily, "GARCH").mean(), overall.loc["GARCH", "interval score"]
)

# %% [markdown]
# Here are the intervals for the next day. Two have a fixed width: empirical and split
# conformal. Three follow volatility: GARCH, the LSTM and scaled conformal. Adaptive
# conformal follows its misses. Widths and scores are in percent of the price. Before
# you look: will the method whose coverage is closest to the level also have the best
# score?

# %% tags=["slide"]
both = {"80% interval": score_intervals(daily, 80), "95% interval": overall}
pd.concat(both).round(2)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
cover, scores = overall["coverage %"], overall["interval score"]
followers = ["GARCH", "LSTM", "Scaled conformal"]
fixed = ["Empirical", "Split conformal"]
others = [*fixed, "Adaptive conformal"]
r.exact(".1f", adaptive_cover=cover["Adaptive conformal"])
r.exact(
    ".2f",
    empirical_score=scores["Empirical"],
    split_score=scores["Split conformal"],
    scaled_score=scores["Scaled conformal"],
    adaptive_score=scores["Adaptive conformal"],
)
r.trained(".2f", garch_score=scores["GARCH"], lstm_score=scores["LSTM"])
saved = scores["Split conformal"] - scores
r.margin(".0f", gap_closed=100 * saved["Scaled conformal"] / saved["GARCH"])
r.claim(
    adaptive_exact=abs(cover["Adaptive conformal"] - 95) < 0.5,
    mostly_scaling=saved["Scaled conformal"] > saved[["GARCH", "LSTM"]].max() / 2,
    all_cover=(cover - 95).abs().max() < 2,
    followers_win=all(
        s["interval score"][followers].max() < s["interval score"][others].min()
        for s in both.values()
    ),
)

# %% [markdown]
# Every 95% interval covers within two percentage points of its
# level{eval}`r.all_cover`, yet the scores differ widely. The three methods that follow
# volatility are the best at both levels{eval}`r.followers_win`. At 95%, GARCH scores
# {eval}`r.garch_score` and the network {eval}`r.lstm_score`, against
# {eval}`r.empirical_score` for the baseline.
#
# Most of that gain needs no fitted model{eval}`r.mostly_scaling`. Dividing by recent
# volatility takes split conformal from {eval}`r.split_score` to {eval}`r.scaled_score`,
# which is {eval}`r.gap_closed`% of the way to GARCH.
#
# Adaptive conformal covers {eval}`r.adaptive_cover`% of the days, almost exactly its
# level{eval}`r.adaptive_exact`, and still scores {eval}`r.adaptive_score`.
#
# Coverage over a decade hides *when* the misses came, so we take it year by year.

# %% alt="Coverage of three 95% intervals in each year of the test. Empirical and split conformal swing from nearly 100% in calm years to below 90% in 2020, and split conformal falls to 80% in 2022. GARCH stays much nearer to 95%."
years = daily.groupby(daily["ds"].dt.year)
yearly = years.apply(lambda rows: score_intervals(rows, 95)["coverage %"])

title = "Unlike GARCH, the fixed 95% intervals fail in the wild years, 2020 and 2022"
plots.lines(
    yearly[["Empirical", "Split conformal", "GARCH"]], title, "Year", "Coverage (%)"
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.exact(
    ".0f",
    fall=100 * (1 - close.loc["2020-03"].min() / close.loc["2020-02"].max()),
    split_best=yearly["Split conformal"].max(),
    split_worst=yearly["Split conformal"].min(),
)
r.claim(
    moving_widths_steady=yearly[[*followers, "Adaptive conformal"]].min().min() > 90
)

# %% [markdown]
# Split conformal covers {eval}`r.split_best`% of the days in one year and
# {eval}`r.split_worst`% in another. This is what the failure of exchangeability looks
# like. GARCH, like the other three methods whose width moves, stays above 90% in every
# year{eval}`r.moving_widths_steady`.
#
# ## Through March 2020
#
# In February and March 2020, as the pandemic spread, the index fell by {eval}`r.fall`%.
# Did the intervals keep up?

# %% alt="Four panels of daily changes from January to July 2020, each with one method's 95% band. The flat empirical band misses most days in March. The GARCH, network and scaled conformal bands widen within days and narrow again, the network's least of the three."
shown = ["Empirical", "GARCH", "LSTM", "Scaled conformal"]
crisis = daily[daily["ds"].between("2020-01-01", "2020-07-31")]
title = "In 2020 the bands that follow volatility opened within days"
plots.band(crisis, shown, 95, title, "Change (%)")

# %% tags=["slide"]
march = daily[daily["ds"].between("2020-03-01", "2020-03-31")]
in_march = score_intervals(march, 95)
in_march.round(1)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.exact(
    ".0f",
    march_days=len(march),
    empirical_march=in_march.loc["Empirical", "coverage %"],
)
r.trained(".0f", garch_march=in_march.loc["GARCH", "coverage %"])
r.claim(
    garch_best_in_march=in_march["interval score"].idxmin() == "GARCH",
    none_held=in_march["coverage %"].max() < 95,
    lstm_narrower=in_march["width"][followers].idxmin() == "LSTM",
    first_fall_missed=all(
        (row["y"] < row[f"{name}-lo-95"]).all()
        for row in [daily[daily["ds"] == "2020-02-24"]]
        for name in overall.index
    ),
)


# %% [markdown]
# Every method missed the first large fall, on 24 February{eval}`r.first_fall_missed`.
# None reached its level in March{eval}`r.none_held`. Of the {eval}`r.march_days`
# trading days, the empirical "95%" interval held {eval}`r.empirical_march`% and that of
# GARCH {eval}`r.garch_march`%.
#
# GARCH has the best score of the six{eval}`r.garch_best_in_march`. The network widened
# its band less than GARCH or scaled conformal did{eval}`r.lstm_narrower`, which fits
# the warnings that it gave. Their widths grow with the returns without limit, whereas
# an LSTM's output is built from values between −1 and 1, so its width has a ceiling.
# One month is a small sample, though, and we chose it knowing what happened.
#
# ## Could the differences be luck?
#
# The test of [chapter 7](07_walk_forward.py) works with any loss. We put each method's
# interval score in its column, and tell `verdict` that the columns hold losses. The
# network gets three more seeds. Each row gives the share of a rival's score that GARCH
# removes, and a p-value with Holm's correction.

# %% tags=["slide"]
reseeded, _ = run(network.seeds("LSTM", 3))  # the warnings are the same as before
reseeded = daily.merge(reseeded)

losses = daily.loc[:, :"y"].copy()
for name in score_intervals(reseeded, 95).index:
    losses[name] = interval_score(reseeded, name)
losses["LSTM"] = losses.filter(like="LSTM").mean(axis=1)

verdicts = {}
for rival in overall.index.drop("GARCH"):
    verdicts[rival] = verdict(losses, "GARCH", [rival], losses=True)
tabulate(corrected(verdicts)).rename_axis("GARCH against").round(
    {"skill %": 1, "low": 1, "high": 1, "p": 3}
)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
assert len(reseeded) == len(daily)
lstm = verdicts["LSTM"]
r.claim(
    lstm_open=lstm.low < 0 < lstm.high and abs(lstm.skill) < 2,
    fixed_largest=min(verdicts[name].skill for name in fixed) > 20,
    adaptive_loses=corrected(verdicts)["Adaptive conformal"].outcome == "better",
    few_storms=all(
        gap.nlargest(len(gap) // 100).sum() > gap.sum() / 2
        for name in fixed
        for gap in [losses[name] - losses["GARCH"]]
    ),
)

# %% [markdown]
# GARCH clearly beats adaptive conformal{eval}`r.adaptive_loses`. Its lead over the two
# fixed widths is larger still{eval}`r.fixed_largest`, but there the confidence
# intervals, from `low` to `high`, are very wide. The worst 1% of the days supply more
# than half of that lead{eval}`r.few_storms`, and a mean that rests on so few days is
# uncertain.
#
# The network, with thousands of weights, scores almost the same as GARCH, with
# four{eval}`r.lstm_open`. Its confidence interval holds zero, so neither is shown to be
# better.
#
# ## Further ahead
#
# At a longer horizon, news of a miss comes late. An interval made at origin $t$ is
# about $y_{t+h}$, so nobody can know whether it missed until $h$ steps later. By then
# we have issued $h - 1$ more intervals, perhaps all too narrow. Their misses arrive in
# a run. We draw each band at its target date, {eval}`r.horizon` days after it was made.

# %% alt="Two panels of changes over the whole horizon in 2020 with 95% bands. Both bands miss the first weeks of the fall. The GARCH band then opens wide and narrows by the summer. The adaptive conformal band opens later still, and stays at its widest for the rest of the year."
crisis = furthest[furthest["ds"].dt.year == 2020]
title = f"At {HORIZON} days ahead, both bands open too late for the fall"
plots.band(crisis, ["GARCH", "Adaptive conformal"], 95, title, "Change (%)")

# %%
far_ahead = score_intervals(furthest, 95)
far_ahead.round(2)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
far = far_ahead["interval score"]
r.exact(".1f", honest_score=far["Adaptive conformal"], empirical_far=far["Empirical"])
stuck = crisis.loc[crisis["ds"] >= "2020-05", "Adaptive conformal-hi-95"]
r.claim(
    adaptive_worst=far.idxmax() == "Adaptive conformal"
    and abs(far_ahead.loc["Adaptive conformal", "coverage %"] - 95) < 0.5,
    sticks=np.allclose(stuck, crisis["y"].abs().max()),
    followers_win_far=far[followers].max() < far[others].min(),
)

# %% [markdown]
# Adaptive conformal still has the right coverage, and it now has the worst score of
# all{eval}`r.adaptive_worst`: {eval}`r.honest_score`, against {eval}`r.empirical_far`
# for the baseline. The run of misses pushed its aim past 1, where the band stops at the
# largest recent error. Each hit lowers the aim so little that it stays there for the
# rest of the year{eval}`r.sticks`.
#
# The three methods that follow volatility lead again{eval}`r.followers_win_far`.
#
# ### Errors that are not known yet
#
# Suppose that the horizon is ten days, today is day 100, and we want our latest error.
#
# | Forecast made on | For | Is its error known today? |
# |---|---|---|
# | Day 90 | Day 100 | Yes, just |
# | Day 91 | Day 101 | No |
# | Day 99 | Day 109 | No |
#
# In real life we could only take the error of day 90's forecast. But a backtest's table
# has every outcome filled in, and code that takes "the error in the previous row" gets
# day 99's. That is a leak: it tells today's interval about the price on day 109.
#
# `conformal` avoids that: it uses an error only when the target date, `ds`, is on or
# before the present origin, `cutoff`. An exercise has you find this leak.
#
# ## Beyond the data
#
# A **fan chart** draws the intervals for every step from one origin, the narrower
# inside the wider. We use GARCH, the simpler of our two best methods, and fit it again
# on all the data.

# %% alt="The last forty closes of the S&P 500, then a fan over the days ahead. The median rises slightly, and the 80% and 95% bands widen with each step, reaching further below the median than above it."
quantiles = Garch().fit(close, HORIZON).quantiles(close)[0]
columns = ["GARCH-lo-95", "GARCH-lo-80", "GARCH", "GARCH-hi-80", "GARCH-hi-95"]
future = pd.DataFrame(quantiles, columns=columns)

title = "Beyond the data: a slight rise inside a widening fan"
plots.fan(close.tail(40), future, "GARCH", title, "Close (points)", "Trading days")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
low, _, middle, _, high = future.iloc[-1]
r.text(last_day=close.index[-1])
r.exact(",.0f", last_close=close.iloc[-1])
r.trained(",.0f", future_low=low, future_high=high)
r.claim(fan_leans_down=middle - low > high - middle)

# %% [markdown]
# From {eval}`r.last_close` points on {eval}`r.last_day`, the 95% interval
# {eval}`r.horizon` trading days later runs from {eval}`r.future_low` to
# {eval}`r.future_high`. It reaches further below the median than
# above{eval}`r.fan_leans_down`, because, for the volatility of their time, the large
# falls of the past went further than the large rises.
#
# Each interval is about its own day. The chance that the *whole path* stays inside the
# fan is smaller than the level. And the fan says nothing about how bad the outcomes
# beyond its edge can be.
#
# To get such a fan from a model that gives only points, wrap it in `Conformal`. Here it
# scales by the last 20 changes, and calibrates on the last quarter of the history.
# Unlike GARCH's, its intervals are symmetric.

# %%
wrapped = Conformal(Persistence(), scale=Volatility(20)).fit(close, HORIZON)
last_step = wrapped.quantiles(close)[0, -1]
pd.DataFrame({"Points": last_step}, wrapped.probabilities).T.round().astype(int)

# %% [markdown]
# ## Takeaways
#
# - Past returns say little about the direction of the next one, and much about its
#   size.
# - The pinball loss turns any network into a forecaster of quantiles. Compare it with
#   GARCH as well as with a fixed width.
# - Report coverage, width and interval score together, on the same origins, and look at
#   the bad periods separately.
# - Split conformal assumes exchangeable errors, which a time series seldom has. Where
#   their size comes in runs, divide them by recent volatility first.
# - Adaptive conformal repairs the long-run coverage, which does not make it a good
#   interval.
# - At horizon $h$, an error can be used only $h$ steps after its origin.
#
# ## Quiz

# %% jupyter={"source_hidden": true} tags=["remove-input"]
# Run this cell to see the quiz. It needs none of the others.
from lib.course.quizzes.showing import show_quiz

show_quiz("08_intervals")

# %% [markdown]
# Now try [the exercises](../exercises/08_intervals.py).
