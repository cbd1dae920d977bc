# ---
# jupyter:
#   description: 'Forecast with holidays, weather and promotions: lag features that
#     do not leak, gradient boosting by hand, and a Keras model with three kinds of
#     input.'
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
#   keywords: exogenous variables, external regressors, feature engineering, LightGBM,
#     XGBoost, CatBoost, GBDT, GBM, harmonic regression, functional API, multiple inputs,
#     static covariates, feature importance, scenario, promotion uplift, causal effect
# ---

# %% [markdown]
# # 13. Covariates, lag features and gradient-boosted trees
#
# A series seldom explains itself. Rain empties the cycle lanes, and a promotion fills a
# shop. What are holidays, plans and weather worth to a forecast, and do trees use them
# better than a linear model does?
#
# By the end you will be able to build a table of inputs that does not leak, write
# gradient boosting by hand, measure what an input is worth, give a Keras model three
# kinds of input, and say why a good forecast can give bad advice.
#
# *About 35 minutes to read, and about a minute to run.*

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
from lib.course.results import Results

r = Results()

# %%
import keras
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from keras import layers
from pandas.tseries.holiday import USFederalHolidayCalendar
from sklearn.ensemble import GradientBoostingRegressor, HistGradientBoostingRegressor
from sklearn.linear_model import LinearRegression, QuantileRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from lib import plots
from lib.baselines import RecentMean, SeasonalNaive
from lib.data import load_daily_bikes, shop_chain
from lib.evaluation import at_step, backtest, corrected, score, tabulate, verdict
from lib.regression import Regression
from lib.tabular import Trees
from lib.transforms import Correct, Log

# %% [markdown] tags=["slide"]
# ## Three kinds of input
#
# [Chapter 10](10_demand.py#what-is-known-and-when) sorted covariates by when they
# become known. With many series there is a third kind: a **static input** describes a
# series and does not change.
#
# | Kind | May be read | Examples | In `lib` |
# |---|---|---|---|
# | Past: known only afterwards | up to the origin | sales, observed rain | `inputs` |
# | Known in advance | up to the target | holidays, a plan, a weather forecast | `known` |
# | Static | at any time | a shop's size or location | `static` |
#
# We start with the first two, on Washington's daily bike hires. Crews are booked
# ahead, so each evening we forecast the one day that lies `HORIZON` days away. We train
# on 2011 to 2013, choose on 2014, and keep 2015 and 2016 for the test.

# %% alt="Daily bike hires from 2011 to 2014. Each summer is higher than the last, and single days drop far below their neighbours."
HORIZON = 2  # days; try 1 to 7
bikes = load_daily_bikes()
hires, days = bikes["y"], bikes.index
plots.series(hires[:"2014"], "Hires grow, follow the year, and have bad days", "Hires")

# %% [markdown]
# ## A table of lags that does not leak
#
# A tree reads no window. It reads one row of a table, so we must sum up the past in
# columns, which are called **lag features**. We date each row by its *target*. Its
# origin is then `HORIZON` rows earlier, and one rule prevents leaks: shift by
# the horizon first, and only then take rolling means.


# %% tags=["slide-code", "slide"]
def lag_features(y):
    seen = y.shift(HORIZON)  # each row now holds the value at its origin
    columns = {
        "latest": seen,
        "week": seen.rolling(7).mean(),
        "month": seen.rolling(28).mean(),
        "same weekday": y.shift([7, 14, 21, 28]).mean(axis=1, skipna=False),
    }
    return pd.DataFrame(columns)


lags = lag_features(hires)
lags.assign(target=hires)["2013-06-03":"2013-06-10"].round()

# %% [markdown]
# The last lag feature goes back whole weeks instead, which is safe only up to a horizon
# of seven.
#
# The usual mistake is `y.rolling(7).mean()`, which includes the target itself.
# `y.shift(1)` is harder to notice: it is right for a horizon of one and leaks at every
# longer one. So we test the table as in [chapter 6](06_leaks.py#a-detector): remove all
# that follows an origin, and the row that is forecast from it must not change.

# %%
target = pd.Timestamp("2013-06-10")
wiped = hires.where(days <= target - pd.Timedelta(days=HORIZON))
assert lag_features(wiped).loc[target].equals(lags.loc[target])

# %% [markdown]
# ## Holidays and Fourier terms
#
# Known inputs need no shift. Each weekday gets a flag, and so do holidays. Thanksgiving
# and Easter are **moving holidays**: their dates change, and must come from a calendar.
#
# A flag for each day of the year would have three examples to learn from. Instead we
# extend chapter 10's clock. **Fourier terms** are pairs of a sine and a cosine that
# turn once, twice, three times a season, and so on. For day $d$ of the year, pair $k$
# is
#
# $$\sin\frac{2\pi k d}{365.25}, \qquad \cos\frac{2\pi k d}{365.25} .$$

# %%
PAIRS = 2  # of Fourier terms; try 1 to 4


def fourier(dates, pairs):
    angle = 2 * np.pi * dates.day_of_year / 365.25
    terms = pd.DataFrame(index=dates)
    for k in range(1, pairs + 1):
        terms[f"sin {k}"], terms[f"cos {k}"] = np.sin(k * angle), np.cos(k * angle)
    return terms


federal = USFederalHolidayCalendar().holidays(days[0], days[-1])
inputs = {
    "Weekday": pd.get_dummies(days.day_name(), dtype=float).set_index(days),
    "Holidays": pd.DataFrame({"holiday": 1.0 * days.isin(federal)}, days),
    "Year": fourier(days, PAIRS),
}

# %% alt="The daily hires of 2013 as dots, with two fitted curves. The curve with few Fourier pairs is one smooth arch. The curve with twenty wiggles from week to week." jupyter={"source_hidden": true} tags=["remove-input"]
year = hires["2013"]
ax = plots.axes("A few pairs draw the year; many follow single weeks", "Date", "Hires")
ax.plot(year, ".", color=plots.GREY, markersize=3, label="Actual")
for pairs, colour in [(20, "#56B4E9"), (PAIRS, "#332288")]:
    terms = fourier(year.index, pairs)
    curve = LinearRegression().fit(terms, year).predict(terms)
    ax.plot(year.index, curve, color=colour, label=f"{pairs} pair{'s' * (pairs > 1)}")
plots.legend(ax)
plt.show()

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.ran_on(bikes, "a simulated chain of shops")
r.spelled(horizon=HORIZON, pairs=PAIRS)
r.text(ahead=f"{r.horizon} day{'s' * (HORIZON > 1)} ahead")

# %% [markdown]
# Each curve is a weighted sum of such terms, fitted to 2013. More pairs can draw
# sharper turns, but that year's wet weeks will not come again. We keep {eval}`r.pairs`.
#
# ## A weather forecast, with errors
#
# The file holds the weather as it was observed, which nobody knows {eval}`r.ahead`. A
# proper backtest needs an archive of old weather forecasts. We have none, so we imitate
# one by adding noise to the truth. The day's high is wrong by about 2 °C, and the rain
# by a factor of about two. Those sizes are our assumption, and we shall vary them.
#
# The lags already reflect the last four weeks' weather, so we also say how the forecast
# differs from that. Recent weather is a past input, and is shifted.

# %%
observed = pd.DataFrame({"high": bikes["high"], "wet": np.log1p(bikes["rain"])})
lately = observed.shift(HORIZON).rolling(28).mean()
noise = np.random.default_rng(0).normal(0, [2, 0.8], observed.shape)


def weather(error):
    outlook = observed + error * noise
    outlook["wet"] = outlook["wet"].clip(lower=0)
    return outlook.join((outlook - lately).add_suffix(" change"))


inputs["Weather"] = weather(error=1)

# %% [markdown]
# ## Gradient boosting by hand
#
# A **decision tree** asks yes-or-no questions about a row, such as "is the high at most
# 15 °C?", until it reaches a **leaf**, which holds its forecast. A tree with one
# question is a **stump**. To fit one, try every cut, forecast the mean on each side,
# and keep the cut with the least squared error.


# %% tags=["slide-code"]
def stump(x, y):
    """The best stump's forecast for each training row."""
    fits = []
    for cut in np.unique(x)[:-1]:
        left = x <= cut
        fits.append(np.where(left, y[left].mean(), y[~left].mean()))
    return fits[np.argmin(((y - np.array(fits)) ** 2).sum(axis=1))]


# %% [markdown]
# One stump is a poor model. **Boosted trees** add up many. Start from the mean, fit a
# stump to the residuals, add a share of it to the forecast, and repeat. The share is
# the learning rate. Here the only input is the observed high of each day of 2013.

# %% tags=["slide-code"]
x, y = bikes.loc["2013", "high"].to_numpy(), hires["2013"].to_numpy()
rounds = [np.full(len(y), y.mean())]
for _ in range(30):
    residuals = y - rounds[-1]
    rounds.append(rounds[-1] + 0.5 * stump(x, residuals))

library = GradientBoostingRegressor(n_estimators=30, learning_rate=0.5, max_depth=1)
np.testing.assert_allclose(library.fit(x[:, None], y).predict(x[:, None]), rounds[-1])

# %% alt="Three panels of hires against the day's high. After one round the fit is a single step, after three a short staircase, and after thirty a staircase that climbs with the dots and levels off in warm weather." jupyter={"source_hidden": true} tags=["remove-input"]
title = "Each round adds a step where the fit is most in need of one"
grid, order = plots.panels(title, 1, 3, height=3, sharey=True), x.argsort()
for ax, count in zip(grid, (1, 3, 30), strict=True):
    ax.plot(x, y, ".", color=plots.GREY, markersize=3)
    ax.step(x[order], rounds[count][order], where="mid", color="#117733", linewidth=2)
    ax.set(title=f"After round {count}", xlabel="High (°C)")
grid[0].set_ylabel("Hires")
plt.show()

# %% [markdown]
# Our loop gives scikit-learn's numbers. Nobody told it that warmth stops helping
# on hot days, and it needed no scaler, since a cut depends only on the order of the
# values.
#
# The residuals point in the direction that lowers the squared error fastest. So each
# round is a step down the error's gradient, and the method is also called **gradient
# boosting**.
#
# A tree's **depth** is the most questions that it asks in a row. Beyond one, it can ask
# "is it Saturday?" and then "is it wet?", and so learn an **interaction**: an effect of
# one input that depends on another. We shall use `HistGradientBoostingRegressor`, which
# fits a hundred trees by default. It works like the popular library LightGBM.
#
# ## Trees cannot follow a trend
#
# The function `forecast` joins our groups of columns, trains on the targets that are
# known at the first origin, and forecasts from `first` to `last`. It divides the target
# by `unit`, which is 1 for now.
#
# Let us fit to 2011 and forecast 2012, when the service was much busier. The trees get
# every input, with lags that keep arriving through 2012, and even a count of the days.
# What will they forecast for the summer?


# %%
def trees(depth):
    return HistGradientBoostingRegressor(loss="absolute_error", max_depth=depth)


def forecast(model, columns, first, last, unit):
    """Learn hires / unit from what is known at the first origin, and forecast hires."""
    X = pd.concat(columns.values(), axis=1).dropna()
    origin = pd.Timestamp(first) - pd.Timedelta(days=HORIZON)
    training, later = X[:origin], X[first:last]
    model.fit(training, (hires / unit)[training.index])
    return (pd.Series(model.predict(later), later.index) * unit).dropna()


inputs["Lags"] = lags.assign(day=range(len(days)))
in_hires = forecast(trees(3), inputs, "2012", "2012", unit=1)

# %% [markdown]
# For comparison, we divide the target and the lags by the last four weeks' mean. The
# trees then forecast a ratio, such as "a fifth busier than lately", and we multiply
# back.

# %% tags=["slide-code"]
level = lags["month"]
inputs["Lags"] = lags.drop(columns="month").div(level, axis=0)
as_ratio = forecast(trees(3), inputs, "2012", "2012", unit=level)

# %% alt="Weekly means of hires in 2011 and 2012. From spring 2012 the actual hires rise above a dotted line at the busiest day of 2011. The trees that forecast hires repeat the heights of 2011, well below that line, while the trees that forecast a ratio follow the rise." jupyter={"source_hidden": true} tags=["remove-input"]
title = "Trees stop at the heights that they were trained on"
ax = plots.axes(title, "Date", "Hires a day (weekly mean)")
for label, values, colour, style in [
    ("Actual", hires[:"2012"], plots.ACTUAL, "-"),
    ("Trees, in hires", in_hires, "#882255", "--"),
    ("Trees, as a ratio", as_ratio, "#44AA99", "-"),
]:
    ax.plot(values.resample("W").mean()[:"2012"], style, color=colour, label=label)
ax.axhline(hires["2011"].max(), color=plots.GREY, linestyle=":")
ax.annotate(
    "Busiest day of 2011",
    (days[0], hires["2011"].max()),
    (0, 4),
    textcoords="offset points",
)
plots.legend(ax)
plt.show()

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
capped, freed = ((hires - f).abs().mean() for f in (in_hires, as_ratio))
r.claim(ratio_halves=freed < capped / 2)
r.claim(
    ceiling=in_hires.max() < hires["2011"].max() < hires["2012-06":"2012-09"].mean()
)

# %% [markdown]
# An ordinary summer's day of 2012 beat the record of 2011, yet the first model never
# reaches that record on any day{eval}`r.ceiling`. Beyond an input's last cut, all its
# values are alike to a tree: day 500 is treated as day 365. It is the
# [saturation](02_univariate_monthly.py#why-it-fails) of chapter 2, with the same cure.
# Ratios stay in a familiar range, and the MAE falls by more than
# half{eval}`r.ratio_halves`.
#
# ## Trees against a linear model
#
# The rival gets the same table, the same ratio and the same loss: `QuantileRegressor`
# is a linear model that minimises the absolute error. Its penalty, `alpha`, sets weak
# columns' weights to zero. A weighted sum has no curves and no interactions. We can
# supply both, by adding the square of each column and the product of each pair.
#
# Each model tries three settings, from the least flexible to the most. The table shows
# the MAE on the validation year.


# %%
def linear(alpha, degree=1):
    products = PolynomialFeatures(degree, include_bias=False)
    return make_pipeline(products, StandardScaler(), QuantileRegressor(alpha=alpha))


def validate(model, columns):
    return (hires - forecast(model, columns, "2014", "2014", level)).abs().mean()


# %% tags=["slide"]
tried, chosen = pd.DataFrame(index=["Least flexible", "Middle", "Most flexible"]), {}
candidates = {
    "Linear": [linear(0.03), linear(0.01), linear(0.003)],
    "Linear with products": [linear(0.03, 2), linear(0.01, 2), linear(0.003, 2)],
    "Trees": [trees(depth=1), trees(depth=3), trees(depth=6)],
}
for name, models in candidates.items():
    tried[name] = [validate(model, inputs) for model in models]
    chosen[name] = models[tried[name].argmin()]
tried.rename_axis(columns="MAE").round().astype(int)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
best = tried.min()
r.claim(
    depth_helps=best["Trees"] < 0.9 * best["Linear"],
    products_catch_up=best["Linear with products"] < 1.02 * best["Trees"],
)

# %% [markdown]
# The deeper trees are well ahead of the plain linear model{eval}`r.depth_helps`. But
# given the squares and products, the linear model does at least as
# well{eval}`r.products_catch_up`. The test will compare the two. Until then we use the
# trees, which are quicker to fit.
#
# ## What is each input worth?
#
# To find out, leave it out, *fit again*, and see how much the validation error grows.
# This is called an **ablation**. Columns that say the same thing go out together.


# %% tags=["slide"]
def replaced(name, columns):
    changed = inputs.copy()
    changed[name] = columns  # None leaves the group out
    return changed


worth = pd.Series({"All inputs": validate(chosen["Trees"], inputs)})
for name in inputs:
    worth[f"No {name.lower()}"] = validate(chosen["Trees"], replaced(name, None))
for name, error in {
    "Weather errors doubled": 2,
    "Observed weather (a leak)": 0,
}.items():
    worth[name] = validate(chosen["Trees"], replaced("Weather", weather(error)))

change = 100 * (worth / worth["All inputs"] - 1)
pd.DataFrame({"MAE": worth, "Change (%)": change}).round().astype(int)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
removed = 100 * (1 - worth / worth["No weather"])
r.margin(
    ".0f",
    observed_gain=removed["Observed weather (a leak)"],
    forecast_gain=removed["All inputs"],
    poor_gain=removed["Weather errors doubled"],
)
others = change[["No weekday", "No holidays", "No year", "No lags"]]
r.claim(
    weather_first=change["No weather"] > 2 * others.max(),
    others_idle=(others.abs() < 10).all(),
)

# %% [markdown]
# The weather is worth far more than anything else{eval}`r.weather_first`, but how much
# depends on how well it is known. Measured from the row "No weather", observed weather
# removes {eval}`r.observed_gain`% of the error, our imitation forecast
# {eval}`r.forecast_gain`%, and one with twice the errors {eval}`r.poor_gain`%.
#
# A score with observed inputs is called **ex post**. It shows what a perfect weather
# forecast would bring, and promises more than you can deliver.
#
# Each of the other inputs seems to be worth little{eval}`r.others_idle`. But an
# ablation measures only what an input adds to the rest. Even without lags, the forecast
# is a ratio to the last four weeks' mean.
#
# ## The test
#
# Each chosen model is fitted once more, on 2011 to 2014, in the folded cell. The
# baselines, `simple`, are the lag features and the median of the last two weeks. Since
# our weather forecast is an imitation, we also test trees that do without it.

# %% tags=["hide-input"]
simple = lags.assign(median=lags["latest"].rolling(14).median())
table = simple.join(hires)["2015":]
for name, model in chosen.items():
    table[name] = forecast(model, inputs, "2015", "2016", level)
blind = replaced("Weather", None)
table["Trees, no weather"] = forecast(chosen["Trees"], blind, "2015", "2016", level)

# `verdict` reads the layout of a backtest: a series, a date and an origin in each row.
table = table.rename_axis("ds").reset_index().assign(unique_id="Bikes")
table["cutoff"] = table["ds"] - pd.Timedelta(days=HORIZON)

# %% tags=["slide"]
verdicts = {
    "Trees against the best baseline": verdict(table, "Trees", list(simple)),
    "The same, with no weather": verdict(table, "Trees, no weather", list(simple)),
    "Trees against linear": verdict(table, "Trees", ["Linear"]),
    "Trees against products": verdict(table, "Trees", ["Linear with products"]),
}
verdicts = corrected(verdicts)  # by Holm's method, as we make four comparisons
tabulate(verdicts).round({"skill %": 1, "low": 1, "high": 1, "p": 3})

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
labels = ["trees_baseline", "blind_baseline", "trees_linear", "trees_products"]
for label, one in zip(labels, verdicts.values(), strict=True):
    ends = {f"{label}_low": one.low, f"{label}_high": one.high}
    r.margin(".0f", **{label: one.skill}, **ends)
outcomes = [one.outcome for one in verdicts.values()]
r.claim(
    weather_wins=outcomes[0] == "better",
    blind_open=outcomes[1] == "no evidence",
    beats_plain=outcomes[2] == "better",
    products_open=outcomes[3] == "no evidence",
)

# %% [markdown]
# With the weather forecast, the trees remove {eval}`r.trees_baseline`% of the best
# baseline's error{eval}`r.weather_wins`. Without it the contest is
# inconclusive{eval}`r.blind_open`, so the win rests on that input, and on the errors
# that we assumed for it.
#
# Do trees use inputs better? They beat the plain linear model by
# {eval}`r.trees_linear`%{eval}`r.beats_plain`. Against the one with products their
# skill is {eval}`r.trees_products`%, which is inconclusive{eval}`r.products_open`. So
# we have shown only that trees are convenient: they find the curves and interactions
# themselves. With a hundred columns there would be five thousand products.
#
# ### In `lib`
#
# You need not build the table yourself. `Trees` makes its own lag features, from the
# series and its dates alone. `Regression` takes any scikit-learn model, here our trees,
# and reads `known` inputs too. Its two transforms below make the target a ratio to the
# recent mean, in logs. Here are both on the validation year.

# %%
known = inputs["Weather"].join([inputs["Year"], inputs["Holidays"]])
known["weekend"] = 1.0 * (days.day_of_week >= 5)
data = known.join(hires)[:"2014"].dropna()

ratio = [Log(offset=1), Correct(RecentMean(28))]
models = {
    "Without inputs": Trees(seasons=(7,)),
    "With inputs": Regression(
        estimator=trees(3), window=7, known=list(known), transforms=ratio
    ),
}
in_lib = backtest(data, models, data["2014":].index[:-HORIZON], HORIZON)
score(at_step(in_lib, HORIZON), ["MAE"]).round().astype(int)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
in_lib = score(at_step(in_lib, HORIZON), ["MAE"])["MAE"]
r.claim(inputs_count=in_lib["With inputs"] < 0.9 * in_lib["Without inputs"])

# %% [markdown]
# Once again, the model that reads the weather is well ahead{eval}`r.inputs_count`.
#
# ## A chain of shops
#
# One series cannot teach a static input, and real data never tells us an input's true
# effect. So we simulate seven years of weekly sales in twelve shops. A shop's `kind` is
# town, suburb or seaside, and sets how it responds to summer and to Easter. It also has
# a floor `area`. A `promotion` lifts any shop's sales by exactly 20%. With
# `planned=True`, the shops' managers choose its weeks.


# %%
def shops(planned):
    chain = shop_chain(shops=12, lift=0.2, planned=planned)
    for name, shop in chain.items():
        chain[name] = shop.join(fourier(shop.index, 1))
    return chain


chain = shops(planned=True)
weeks = chain["Shop 1"].index

# %% alt="Two panels of two years. Above, one shop's weekly sales have many one-week spikes, most of them marked as promotions. Below, the usual sales of seaside shops rise each summer and jump at Easter, while those of town shops dip a little at both." jupyter={"source_hidden": true} tags=["remove-input"]
title = "Promotions mark the peaks; summer and Easter depend on the kind"
top, bottom = plots.panels(title, 2, height=4.8, sharex=True)
shop = chain["Shop 1"].loc["2023":]
top.plot(shop["y"], color=plots.ACTUAL, linewidth=1)
top.plot(shop["y"][shop["promotion"] == 1], "o", color=plots.NETWORK, markersize=4)
top.set(title="One shop, with a dot for each promotion", ylabel="Sales a week")
for kind, colour, style in [("town", "#0072B2", "--"), ("seaside", "#009E73", "-")]:
    alike = [s.loc["2023":] for s in chain.values() if s["kind"].iloc[0] == kind]
    quiet = [s["y"].where(s["promotion"] + s["event"] == 0) for s in alike]
    usual = pd.concat([q / q.median() for q in quiet], axis=1).mean(axis=1).dropna()
    bottom.plot(usual, style, color=colour, label=f"{kind.title()} shops")
easters = shop.index[shop["easter"] == 1]
bottom.vlines(easters, *bottom.get_ylim(), plots.GREY, ":", label="Easter")
bottom.set(title="Ordinary weeks, by kind", xlabel="Date", ylabel="Ratio to median")
plots.legend(bottom)
plt.show()

# %% [markdown]
# The promotions' spikes look larger than 20%, and we shall see why.
#
# ## A Keras model with an input for each kind
#
# We forecast four weeks from the last eight. The three kinds of input have different
# shapes, so each gets its own way in. A GRU sums up the past. We join its state to the
# static inputs, and repeat the result for each week ahead, beside that week's known
# inputs. The same dense layers then forecast every week, so an effect is learned once
# and not four times.

# %% alt="A diagram. The past input goes through a GRU and is joined with the static input. The result is repeated for each week and joined with the known input, and dense layers then give the forecast." jupyter={"source_hidden": true} tags=["remove-input"]
(ax,) = plots.panels("Each kind of input enters where its shape fits", height=2.7)
boxes = {
    "past\n8 weeks × features": (0, 2),
    "static\nfeatures": (0, 1),
    "known\n4 weeks × features": (0, 0),
    "GRU": (1.15, 2),
    "join, and repeat\nfor each week": (2.1, 1),
    "join, and\ndense layers": (3, 0),
    "forecast\n4 weeks": (4, 0),
}
drawn = []
for number, (words, place) in enumerate(boxes.items()):
    fill = plots.diagrams.PALE if number in (3, 5) else "white"
    box = {"boxstyle": "round,pad=0.4", "facecolor": fill, "edgecolor": plots.GREY}
    drawn.append(ax.text(*place, words, ha="center", va="center", size=9.5, bbox=box))
for start, end in [(0, 3), (3, 4), (1, 4), (4, 5), (2, 5), (5, 6)]:
    a, b = drawn[start], drawn[end]
    ends = {"patchA": a.get_bbox_patch(), "patchB": b.get_bbox_patch()}
    arrow = {"arrowstyle": "-|>", "color": plots.ACTUAL, **ends}
    ax.annotate("", b.get_position(), a.get_position(), arrowprops=arrow)
ax.set(xlim=(-0.6, 4.4), ylim=(-0.5, 2.5))
ax.axis("off")
plt.show()

# %% [markdown]
# A model with several inputs is fitted on a dictionary of arrays, with a key for each.
# We work in logs, and measure sales from the mean of their window, so that all shops
# look alike.


# %%
def samples(chain, rows):
    """The inputs, targets and window means, for the origins in these rows."""
    past, known, static, targets, means = [], [], [], [], []
    for shop in chain.values():
        logs = np.log(shop["y"].to_numpy())
        plan = shop[["promotion", "easter", "sin 1", "cos 1"]].to_numpy()
        kind = shop["kind"].iloc[0] == np.array(["town", "suburb", "seaside"])
        for row in rows:
            window, ahead = slice(row - 7, row + 1), slice(row + 1, row + 5)
            means.append([logs[window].mean()])
            past.append(np.column_stack([logs[window] - means[-1], plan[window]]))
            known.append(plan[ahead])
            static.append([*kind, np.log(shop["area"].iloc[0]) / 5])
            targets.append(logs[ahead] - means[-1])
    X = {"past": np.array(past), "known": np.array(known), "static": np.array(static)}
    return X, np.array(targets), np.array(means)


# %% [markdown]
# `keras.Sequential` cannot branch, so we use Keras's functional style: call each layer
# on a tensor, and give `keras.Model` the two ends.


# %% tags=["slide-code"]
def recurrent(past, known, static):
    shop = layers.Concatenate()([layers.GRU(16)(past), static])
    each_week = layers.Concatenate()([layers.RepeatVector(4)(shop), known])
    return layers.Dense(1)(layers.Dense(32, activation="relu")(each_week))


# %% [markdown]
# The bikes taught us what a linear rival needs. It gets the product of each known input
# with each static one, such as "Easter, at the seaside".


# %%
def with_products(past, known, static):
    shop = layers.Concatenate()([layers.Flatten()(past), static])
    products = known[:, :, :, None] * static[:, None, None, :]  # every pair
    parts = [layers.RepeatVector(4)(shop), known, layers.Reshape((4, -1))(products)]
    return layers.Dense(1, kernel_initializer="zeros")(layers.Concatenate()(parts))


# %% [markdown]
# Both learn from all twelve shops together, in the same way. The test is the last year,
# with an origin every four weeks.


# %%
def train(design, chain, seed):
    X, y, _ = samples(chain, range(7, len(weeks) - 56))  # all before the test
    keras.utils.set_random_seed(seed)
    given = {name: keras.Input(X[name].shape[1:], name=name) for name in X}
    model = keras.Model(given, layers.Flatten()(design(*given.values())))
    rate = keras.optimizers.schedules.CosineDecay(0.01, 40 * len(y) // 128)
    model.compile(keras.optimizers.Adam(rate), loss="mae", jit_compile=True)
    model.fit(X, y, epochs=40, batch_size=128, verbose=0)
    return model


# %% tags=["slide"]
test_rows = np.arange(len(weeks) - 53, len(weeks) - 1, 4)
X_test, _, means = samples(chain, test_rows)

sales = backtest(chain, {"Seasonal naive": SeasonalNaive(52)}, weeks[test_rows], 4)
sales["Linear"] = np.exp(means + train(with_products, chain, 0)(X_test)).ravel()
for seed in range(3):
    model = train(recurrent, chain, seed)
    sales[f"GRU#{seed}"] = np.exp(means + model(X_test)).ravel()

verdicts = {}
for rival in ["Seasonal naive", "Linear"]:
    verdicts[rival] = verdict(sales, "GRU", [rival])
tabulate(verdicts).iloc[:, :5].rename_axis("GRU against").round(2)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.margin(".0f", shops_naive=verdicts["Seasonal naive"].skill)
r.claim(shops_close=abs(verdicts["Linear"].skill) < 3)

# %% [markdown]
# The network removes {eval}`r.shops_naive`% of the error of seasonal naive, which
# repeats last year's promotions and last year's Easter. The linear model does about as
# well{eval}`r.shops_close`. We planted these effects, so their sizes say nothing of
# real shops.
#
# ## A what-if is not a cause
#
# The manager now asks: "What would a promotion next week bring?" It seems easy to
# answer. Forecast with and without the promotion, and compare. That is a **what-if**,
# or scenario. The true answer is 20%, and the network has seen hundreds of promotions.
# What do you expect it to say?


# %% tags=["slide-code", "slide"]
def what_if(model, chain):
    X, _, _ = samples(chain, test_rows)
    X["known"][:, 0, 0] = 1  # a promotion in the first week
    with_promotion = model(X)[:, 0]
    X["known"][:, 0, 0] = 0
    return np.exp(np.mean(with_promotion - model(X)[:, 0])) - 1


answer = what_if(model, chain)
print(f"A promotion adds {answer:.0%}")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.claim(what_if_misleads=answer > 2 * 0.2)

# %% [markdown]
# That is more than twice the truth{eval}`r.what_if_misleads`. We hid one thing from the
# model. In one week of five a shop has a local `event`, such as a fair, which adds 40%
# to its sales. Managers see these coming, and hold most of their promotions then. The
# event is a **confounder**: it moves both the input and the outcome, and the promotion
# gets the credit for both.
#
# As a forecast, the answer is sound. A promotion that a manager chose is news that a
# busy week is coming. But the what-if changes how promotions are chosen, and a
# promotion does not bring a fair to town. No backtest on this history would warn us.
#
# One cure is to give the model the confounder, but with real data you can never be sure
# that you have them all. The surer cure is an experiment. Here is the same chain, with
# promotions chosen at random.

# %% tags=["slide"]
randomised = shops(planned=False)
answer = what_if(train(recurrent, randomised, seed=0), randomised)
print(f"A promotion adds {answer:.0%}")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.claim(experiment_recovers=abs(answer - 0.2) < 0.04)

# %% [markdown]
# Trained on that history, the same design comes close to the
# truth{eval}`r.experiment_recovers`.
#
# ## Takeaways
#
# - Ask of each input whether it is past, known or static. Shift a past one by the
#   horizon before you do anything else to it.
# - Boosting fits small trees to the residuals, one after another. It finds curves and
#   interactions by itself, but cannot follow a trend: give it ratios or changes.
# - Before you credit trees or a network, give the linear model products of its inputs.
# - Measure an input by fitting without it, and with the errors that it will have in
#   use.
# - A what-if repeats how inputs and outcomes went together in the past. To learn what a
#   decision causes, make some decisions at random.
#
# ## Quiz

# %% jupyter={"source_hidden": true} tags=["remove-input"]
# Run this cell to see the quiz. It needs none of the others.
from lib.course.quizzes.showing import show_quiz

show_quiz("13_inputs_and_trees")

# %% [markdown]
# Now try [the exercises](../exercises/13_inputs_and_trees.py).
