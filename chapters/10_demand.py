# ---
# jupyter:
#   description: Forecast a day of electricity demand and bike hires with a GRU and
#     calendar inputs, against seasonal baselines and a linear model.
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
#   keywords: load forecasting, energy consumption, power, bike sharing, hourly data,
#     multiple seasonality, calendar features, cyclical encoding, exogenous variables,
#     Holt-Winters, day-ahead
# ---

# %% [markdown]
# # 10. Seasonal demand with a GRU: electricity and bike hires
#
# On prices, our networks have at best matched the strongest baseline, perhaps because
# trading removes any pattern. Nothing removes the morning rush hour. Can a network beat
# strong baselines on a series that is driven by habit?
#
# By the end you will be able to set baselines for a seasonal series, give a model the
# calendar without giving it the future, forecast a whole day in plain Keras, and spot a
# win that is owed to a handicapped rival.
#
# *About 35 minutes to read, and two minutes to run.*

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
from lib.course.results import Results

r = Results()

# %%
import warnings
from dataclasses import replace

import keras
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from keras import layers
from pandas.tseries.holiday import USFederalHolidayCalendar

from lib import plots
from lib.baselines import Ridge, SeasonalMedian, SeasonalNaive
from lib.data import load_demand
from lib.ensemble import Ensemble
from lib.errors import RangeWarning
from lib.evaluation import backtest, corrected, mase, score, tabulate, verdict
from lib.features import calendar
from lib.networks import Network
from lib.statistical import ETS

# This warns of values outside the training range. A year of hours always has a few.
warnings.simplefilter("ignore", RangeWarning)

# %% [markdown]
# ## Two series with seasons
#
# We have three years of hourly electricity use, averaged over 321 clients, and nearly
# as long a record of bikes hired each hour in Washington DC. [The data
# page](../data/README.md) says where they come from. Here are two weeks of each,
# starting on a Monday.

# %%
data = {"Electricity": load_demand("electricity"), "Bikes": load_demand("bikes")}
units = {"Electricity": "Use (kW)", "Bikes": "Hires an hour"}

# %% alt="Two weeks of hourly data. Electricity rises and falls in almost the same arch every day. Bike hires have two sharp peaks on each working day and one broad hump on Saturdays and Sundays." tags=["hide-input"]
starts = {"Electricity": "2012-09-10", "Bikes": "2017-09-11"}

grid = plots.panels(
    "Electricity repeats daily; bike hires repeat weekly", 2, height=4.8
)
for ax, name in zip(grid, data, strict=True):
    ax.plot(data[name]["y"][starts[name] :][: 14 * 24], color=plots.ACTUAL)
    ax.set(title=name, ylabel=units[name])
ax.set_xlabel("Date")
plt.show()

# %% [markdown]
# A pattern that repeats after a fixed number of steps is a **season**, whatever its
# length. Electricity has one of 24 hours. The bikes have that too, and another of 168
# hours, because commuters stay at home at the weekend. Neither repeats exactly.
#
# Our task is the one that an operator has. Each night, once the hour from 23:00 is
# complete, we forecast the next day hour by hour, as far as `HORIZON`. As in
# [chapter 7](07_walk_forward.py), we give the days their jobs first. The last 365 are
# the test. The 182 before them are for validation, and we make our choices there.

# %%
HORIZON = 24  # hours; try 12 to 24
WINDOW = 48  # hours that a model reads; try 48, 72, 96 or 120
nights = {
    name: frame.index[frame.index.hour == 23][:-1] for name, frame in data.items()
}
validation = {name: origins[-365 - 182 : -365] for name, origins in nights.items()}
test = {name: origins[-365:] for name, origins in nights.items()}

# %% [markdown]
# ## Baselines for a season
#
# Persistence would forecast that the whole day looks like 23:00, and beating that
# proves nothing. The baseline to beat is **seasonal naive**: each hour will be what it
# was one season earlier. With a season of $m$ steps and a horizon $h$ of at most $m$,
#
# $$\hat y_{t+h} = y_{t+h-m} .$$
#
# That copies whatever happened on one day: if last Tuesday was wet, it expects few
# riders this Tuesday. The **seasonal median** is steadier. It takes the median of the
# same hour over the last four weeks.
#
# We also try **ETS**, or exponential smoothing. It tracks the current average, and how
# far each hour lies above or below it, and forecasts their sum. A week has too many
# hours to track that way, so `ETS (168)` first takes out the weekly pattern with a
# decomposition called STL, smooths what is left, and adds the pattern back. (With
# several seasons, the same idea is called **MSTL**.) The argument `recent` sets how
# many rows it reads. Which baseline do you expect to win on each series?


# %% tags=["slide"]
def validate(name, models):
    """Each model's MAE on the validation days of one series."""
    table = backtest(data[name], models, validation[name], HORIZON)
    return score(table, ["MAE"])["MAE"]


copies = {f"Seasonal naive ({season})": SeasonalNaive(season) for season in (24, 168)}
copies["Seasonal median"] = SeasonalMedian(168, rounds=4)
ets = {
    "ETS (24)": ETS(season=24, recent=200),
    "ETS (168)": ETS(season=168, recent=1000),
}
simple = pd.DataFrame({name: validate(name, copies | ets) for name in data})
simple.rename_axis(columns="MAE").round(1)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.ran_on(*data.values())
r.spelled(horizon=HORIZON, window=WINDOW, window_days=WINDOW // 24)
bar = simple.min()
r.exact(".0f", electricity_bar=bar["Electricity"], bikes_bar=bar["Bikes"])
r.claim(
    bars_differ=simple.idxmin().tolist() == ["Seasonal naive (24)", "Seasonal median"],
    ets_loses=(simple.loc[list(ets)].min() > bar).all(),
)

# %% [markdown]
# Of these, yesterday is the best guide to electricity, and the median to the
# bikes{eval}`r.bars_differ`. So the errors to beat are {eval}`r.electricity_bar` kW and
# {eval}`r.bikes_bar` hires. Neither ETS reaches them{eval}`r.ets_loses`.
#
# ## What is known, and when
#
# An input other than the series itself is called a **covariate**, or an **exogenous**
# variable. So far, every input has been read up to the origin and no further. That is
# the rule for anything **known only afterwards**. But some covariates are **known in
# advance**. We can say today whether tomorrow is a Saturday, and a model may read that
# for the very hours that it is forecasting.
#
# `calendar` turns each time into its place in the day and the week. An hour given as a
# number from 0 to 23 would put 23:00 far from midnight, so each cycle becomes a sine
# and a cosine, the two coordinates of a clock's hand. It also flags the weekend. We add
# a flag for holidays: the federal ones for Washington, and for electricity the two days
# on which use collapsed in the first year, Christmas and New Year.

# %% tags=["slide"]
federal = USFederalHolidayCalendar().holidays("2017", "2020")
is_holiday = {
    "Electricity": lambda times: times.strftime("%m-%d").isin(["12-25", "01-01"]),
    "Bikes": lambda times: times.normalize().isin(federal),
}


def in_advance(name, times):
    return calendar(times, ["day", "week"]).assign(
        holiday=1.0 * is_holiday[name](times)
    )


data = {name: frame.join(in_advance(name, frame.index)) for name, frame in data.items()}
CALENDAR = list(in_advance("Bikes", nights["Bikes"]))
data["Bikes"].loc["2017-07-03 22:00":"2017-07-04 01:00", CALENDAR].round(2)

# %% [markdown]
# A model will read {eval}`r.window` rows. Each holds one hour's value beside the
# calendar for {eval}`r.horizon` hours *later*, so the last {eval}`r.horizon` hold
# today's values and tomorrow's calendar. Models in `lib` take two lists of columns:
# those in `known` are shifted like this, and those in `inputs` are not.
#
# ## A day ahead in plain Keras
#
# Let us forecast the bikes with nothing from `lib`. We scale the hires by the mean and
# spread of the training days, and move the calendar with `shift`. Each night then gives
# one sample: the {eval}`r.window` rows up to 23:00, and the {eval}`r.horizon` hires
# after it.

# %% tags=["slide-code"]
hires = data["Bikes"]["y"]
seen = hires[: validation["Bikes"][0]]
mean, spread = seen.mean(), seen.std()
rows = data["Bikes"][CALENDAR].shift(-HORIZON)
rows.insert(0, "y", (hires - mean) / spread)


def samples(origins):
    X = np.stack([rows[:origin].tail(WINDOW) for origin in origins])
    y = np.stack([rows["y"][origin:].iloc[1 : HORIZON + 1] for origin in origins])
    return X, y


first = WINDOW // 24 - 1  # the first night with a full window
X, y = samples(nights["Bikes"][first : -365 - 182])
X.shape, y.shape

# %% [markdown]
# [Chapter 9](09_inside_the_cell.py) showed that a cell finds it hard to learn from an
# input many steps back. So we reshape the window: {eval}`r.window` hours become
# {eval}`r.window_days` steps, each of which holds a whole day of every column. A GRU
# reads them, and dense layers turn its state into tomorrow's {eval}`r.horizon` values.
# The loss is the absolute error, since that is what we score.


# %% tags=["slide-code"]
def recurrent(shape, outputs):
    hours, columns = shape
    model = keras.Sequential(
        [
            keras.Input(shape),
            layers.Reshape((hours // 24, 24 * columns)),  # a step for each day
            layers.GRU(64),
            layers.Dense(128, activation="relu"),
            layers.Dense(outputs),
        ]
    )
    model.compile(optimizer=keras.optimizers.Adam(0.003), loss="mae")
    return model


# %% [markdown]
# We shrink the learning rate with each epoch, so that the weights settle.

# %% tags=["slide-code"]
keras.utils.set_random_seed(0)
model = recurrent(X.shape[1:], HORIZON)
slower = keras.callbacks.LearningRateScheduler(lambda epoch: 0.003 * 0.95**epoch)
model.fit(X, y, epochs=60, batch_size=32, callbacks=[slower], verbose=0)

X_new, y_new = samples(validation["Bikes"])
forecasts = mean + spread * model.predict(X_new, verbose=0)
by_hand = np.abs(mean + spread * y_new - forecasts).mean()
print(f"Validation MAE: {by_hand:.0f} hires")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.claim(by_hand_wins=by_hand < bar["Bikes"])

# %% [markdown]
# That beats the seasonal median{eval}`r.by_hand_wins`. From here on `Network` does this
# work. It holds out the last tenth of its samples, and trains for 60 epochs. It then
# restores the best epoch's weights, and trains briefly on all the samples. `decay`
# shrinks the learning rate, and `stride=24` keeps one window a day, the one that ends
# at 23:00.

# %%
nightly = {"window": WINDOW, "known": CALENDAR, "stride": 24}
gru = Network(
    build=recurrent, epochs=60, patience=60, decay=0.95, shuffle=True, **nightly
)

# %% [markdown]
# ## A win that comes too easily
#
# The network has the calendar and the median does not. To see what the network itself
# adds, we give ridge the same inputs. We even let ridge learn from the windows that end
# at every hour, which gives it 24 times as many samples.

# %% tags=["slide"]
ridge = Ridge(window=WINDOW, known=CALENDAR)
first_try = validate("Bikes", {"Ridge, every hour": ridge, "GRU": gru})
first_try.to_frame().round(1)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.margin(".0f", easy_win=100 * (1 - first_try["GRU"] / first_try.iloc[0]))
r.claim(ridge_below_median=first_try.iloc[0] > bar["Bikes"])

# %% [markdown]
# The network removes {eval}`r.easy_win`% of ridge's error. It is tempting to stop here
# and credit the GRU. But ridge, with all its inputs and samples, has lost to a median
# of four numbers{eval}`r.ridge_below_median`. When a good method does that badly, ask
# what it was made to learn.
#
# Ridge has one set of weights for "nine hours ahead". From 23:00 that means the morning
# rush, which comes on weekdays only. From 18:00 it means the middle of the night. A
# weighted sum cannot switch rules by the hour, so it settles on a compromise between 24
# questions, and we then ask it just one. Let it learn from the 23:00 windows alone.

# %% tags=["slide"]
ridge = Ridge(**nightly)
repaired = pd.concat([first_try, validate("Bikes", {"Ridge, 23:00 only": ridge})])
repaired.to_frame().round(1)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
every_hour, network, one_hour = repaired
r.margin(".0f", fairer_win=100 * (1 - network / one_hour))
r.claim(most_of_lead_gone=0 < one_hour - network < (every_hour - network) / 2)

# %% [markdown]
# With far fewer samples, ridge closes most of the gap{eval}`r.most_of_lead_gone`, and
# the network's lead falls to {eval}`r.fairer_win`%. Nothing had leaked, and every score
# was correct. The rival was handicapped, and no significance test can detect that.
# Train a model on the question that you will ask it.
#
# ## Give every rival its best chance
#
# The network still has two advantages that owe nothing to recurrence. It is trained on
# the error that we score, while ridge minimises the squared error. And it has hidden
# layers. So we add a rival for each: a linear model with the MAE loss, and our network
# with a dense layer in place of the GRU.


# %%
def feedforward(shape, stack, rate):
    model = keras.Sequential([keras.Input(shape), layers.Flatten(), *stack])
    model.compile(optimizer=keras.optimizers.Adam(rate), loss="mae")
    return model


def linear(shape, outputs):
    return feedforward(
        shape, [layers.Dense(outputs, kernel_initializer="zeros")], 0.001
    )


def dense(shape, outputs):
    hidden = [layers.Dense(units, activation="relu") for units in (64, 128)]
    return feedforward(shape, [*hidden, layers.Dense(outputs)], 0.003)


# %% [markdown]
# Tuning is an advantage too, so all four models try the same three settings. Two differ
# in the window. The third is to **correct a baseline**: the model forecasts the change
# from the same hour yesterday, and we add that to yesterday's value. An output of zero
# gives seasonal naive. The model also reads that baseline's recent errors. `replace`
# copies a model with some settings changed, and the table shows validation MAE.

# %% tags=["slide"]
learners = {
    "Ridge": ridge,
    "Linear": replace(gru, build=linear),
    "Dense": replace(gru, build=dense),
    "GRU": gru,
}
short = f"{WINDOW // 24} days"
correcting = f"{short}, correcting"
settings = {
    short: {},
    "A week": {"window": 168},
    correcting: {"baseline": SeasonalNaive(24)},
}


tried = {}
for name in data:
    tried[name] = pd.DataFrame()
    for kind, learner in learners.items():
        variants = {label: replace(learner, **how) for label, how in settings.items()}
        tried[name][kind] = validate(name, variants)
tried = pd.concat(tried)
tried.rename_axis(columns="MAE").round(1)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
lowest = {name: tried.loc[name].min() for name in data}
apart = {name: 100 * (best.max() / best.min() - 1) for name, best in lowest.items()}
r.margin(".0f", power_spread=apart["Electricity"], bikes_spread=apart["Bikes"])
corrects = {n: tried.loc[n].idxmin().str.endswith("correcting") for n in data}
r.claim(
    correcting_suits_power=corrects["Electricity"].drop("Ridge").all()
    and not corrects["Bikes"].any(),
)

# %% [markdown]
# Correcting helps the three Keras models on electricity, and no model on the
# bikes{eval}`r.correcting_suits_power`. Where yesterday is nearly right, training
# starts close to the answer; ridge is solved in one step, and needs no such help. For
# the bikes, yesterday may have been wet or a Sunday, which the model must undo.
#
# At their best settings, the four are within {eval}`r.power_spread`% of each other on
# electricity and {eval}`r.bikes_spread`% on the bikes. For the test, we write down a
# setting for each model.

# %%
plan = {
    "Electricity": ["A week"] + 3 * [correcting],  # in the columns' order
    "Bikes": ["A week", "A week", short, short],
}
chosen = {name: {} for name in data}
for name in data:
    for (kind, learner), setting in zip(learners.items(), plan[name], strict=True):
        chosen[name][kind] = replace(learner, **settings[setting])

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.claim(
    plan_is_best=all(
        tried.loc[(name, setting), kind] < 1.01 * lowest[name][kind]
        for name in data
        for kind, setting in zip(learners, plan[name], strict=True)
    ),
)

# %% [markdown]
# Each is within 1% of that model's best{eval}`r.plan_is_best`.
#
# ## What are the covariates worth?
#
# The bike data comes with each day's observed rain and temperatures. Monday's total is
# written in every row of Monday, but is known only at midnight, when the row labelled
# 23:00 ends. So we move it 23 rows later, and name it in `inputs`. (That drops the
# first rows, so scores move a little.) The tempting mistake is to name it in `known`,
# and hand the model tomorrow's rain. We try both with ridge, which is quick.

# %% tags=["slide"]
WEATHER = ["low", "high", "rain"]
so_far = data["Bikes"][WEATHER].shift(23).add_suffix(" so far")
data["Bikes"] = data["Bikes"].join(so_far).dropna()

ridge = chosen["Bikes"]["Ridge"]
variants = {
    "Hires alone": replace(ridge, known=[]),
    "Calendar": ridge,
    "Calendar, weather so far": replace(ridge, inputs=list(so_far)),
    "Calendar, tomorrow's weather (a leak)": replace(ridge, known=CALENDAR + WEATHER),
}
worth = validate("Bikes", variants)
worth.to_frame().round(1)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
alone, dated, past_weather, leaked = worth
r.exact(".0f", calendar_gain=100 * (1 - dated / alone))
r.exact(".0f", leak_gain=100 * (1 - leaked / dated))
r.claim(past_weather_nothing=past_weather > 0.995 * dated)

# %% [markdown]
# The calendar removes {eval}`r.calendar_gain`% of ridge's error, and the weather so far
# adds nothing{eval}`r.past_weather_nothing`. Tomorrow's weather would remove another
# {eval}`r.leak_gain`%, and we cannot have it.
#
# A weather *forecast* is known in advance, but a backtest needs an archive of old ones.
# `check_leaks` of [chapter 6](06_leaks.py) trusts `known`, so it misses this leak.
#
# ## Copy with more care
#
# Our copying baselines are handicapped too: they know nothing of holidays. So we write
# a *careful copy* for each series.
#
# - For the bikes, take the last five days of the same kind, working day or day off, and
#   find their median for each hour. Average that with the seasonal median. Then
#   multiply by the fourth root of yesterday's actual total over its usual one, so that
#   a busy day raises the next a little.
# - For electricity, copy yesterday, or the day before if yesterday was a holiday. If
#   tomorrow is a holiday, copy the same date last year.


# %% tags=["hide-input"]
def usual(kind, days):
    """The median of the same hour on the last few days of the same kind."""
    alike = hires.groupby([kind, hires.index.hour])
    return alike.transform(lambda past: past.shift().rolling(days).median())


day_off = data["Bikes"][["weekend", "holiday"]].max(axis=1)
typical = (usual(hires.index.day_of_week, 4) + usual(day_off, 5)) / 2
busy = (hires.resample("D").sum() / typical.resample("D").sum()).shift()  # yesterday's
rules = {"Bikes": typical * busy.reindex(hires.index, method="ffill") ** 0.25}

use, holiday = data["Electricity"]["y"], data["Electricity"]["holiday"]
ordinary = use.shift(24).mask(holiday.shift(24) == 1, use.shift(48))
rules["Electricity"] = ordinary.mask(holiday == 1, use.shift(365 * 24))

careful = pd.Series(dtype=float)
for name, origins in validation.items():
    errors = (data[name]["y"] - rules[name])[origins[0] :].iloc[1 : 182 * 24 + 1]
    errors = errors[errors.index.hour < HORIZON]
    careful[name] = errors.abs().mean()
careful.to_frame("Validation MAE").round(1)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.claim(care_pays=(careful < bar).all())

# %% [markdown]
# Both beat the best of our first baselines{eval}`r.care_pays`.
#
# ## The test
#
# *Does the GRU have a lower MAE than the best copy of the past, and than the best
# linear model?* Each model is fitted once, on the days before the test. Each network is
# an **ensemble**: we train three seeds and average their forecasts.
#
# This year has been scored before, so it is [not a fresh
# test](../docs/test-periods.md).

# %%
for models in chosen.values():
    for kind in ("Dense", "GRU"):
        models[kind] = Ensemble(list(models[kind].seeds(kind, 3).values()))

tables = {n: backtest(data[n], copies | chosen[n], test[n], HORIZON) for n in data}
for name, table in tables.items():
    table["Careful copy"] = table["ds"].map(rules[name])

# %% [markdown]
# MAE cannot be compared across series, so we add two measures that can. **MASE** (mean
# absolute scaled error) divides it by the MAE of seasonal naive (24) on the *training*
# days. **sMAPE** (symmetric MAPE) gives each error as a percentage of the mean of
# outcome and forecast: a forecast of 15 for an outcome of 5 scores 100%, so quiet hours
# weigh heavily.


# %% tags=["slide"]
def scores(name):
    result = score(tables[name], ["MAE", "sMAPE"])
    result["MASE"] = [mase(tables[name], m, data[name], 24) for m in result.index]
    return result


pd.concat({name: scores(name) for name in data}).round(2)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
smape = scores("Bikes")["sMAPE"]
r.claim(smape_differs=smape[["Dense", "GRU"]].max() < smape[["Ridge", "Linear"]].min())

# %% [markdown]
# On the bikes, sMAPE puts both networks ahead of both linear
# models{eval}`r.smape_differs`, but our question was about MAE. `verdict` takes the
# rival that did best in the test, and `corrected` allows for our four comparisons.

# %% tags=["slide"]
rivals = {"copying": [*copies, "Careful copy"], "linear": ["Ridge", "Linear"]}
verdicts = {}
for name in data:
    for kind, columns in rivals.items():
        verdicts[f"{name}, against {kind}"] = verdict(tables[name], "GRU", columns)
verdicts = corrected(verdicts)
tabulate(verdicts).round({"skill %": 1, "low": 1, "high": 1, "p": 3})

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
labels = ["power_copy", "power_linear", "bikes_copy", "bikes_linear"]
for label, found in zip(labels, verdicts.values(), strict=True):
    ends = {f"{label}_low": found.low, f"{label}_high": found.high}
    r.margin(".0f", **{label: found.skill}, **ends)
power_copy, power_linear, bikes_copy, bikes_linear = verdicts.values()
plain = verdict(tables["Bikes"], "GRU", list(copies))
r.claim(
    beats_copying=power_copy.outcome == "better",
    beats_median=plain.baseline == "Seasonal median" and plain.low > 0,
    copy_open=bikes_copy.outcome == "no evidence" and not bikes_copy.is_draw,
    linear_open=all(v.low < -5 < 0 < v.high for v in [power_linear, bikes_linear]),
    no_large_gain=max(bikes_copy.high, power_linear.high, bikes_linear.high) < 5,
)

# %% [markdown]
# On electricity there is something to learn: the GRU beats the best copy, by
# {eval}`r.power_copy`%{eval}`r.beats_copying`. On the bikes it beats the seasonal
# median{eval}`r.beats_median`, but that win too was owed to a weak rival. Against the
# careful copy its skill is {eval}`r.bikes_copy`%, which is
# inconclusive{eval}`r.copy_open`.
#
# Against the best linear model, the GRU's skill is {eval}`r.power_linear`% on
# electricity and {eval}`r.bikes_linear`% on the bikes: both inconclusive
# too{eval}`r.linear_open`. The table's last three intervals leave room for the GRU to
# be somewhat worse, but not for it to be 5% better{eval}`r.no_large_gain`. So we have
# no reason to pay for the more complex model.
#
# ## Does the recurrent cell help?
#
# The dense network differs from the GRU in that one layer, so we compare the two.

# %% tags=["slide"]
for name in data:
    print(f"{name}: {verdict(tables[name], 'GRU', ['Dense'])}")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.claim(
    cell_adds_nothing=all(verdict(t, "GRU", ["Dense"]).low < 0 for t in tables.values())
)

# %% [markdown]
# The cell does not help on either series{eval}`r.cell_adds_nothing`. Every window ends
# at 23:00, so a dense layer can learn a weight for each hour. But our GRU takes only
# {eval}`r.window_days` steps and has a few hundred samples, so this says little about
# larger tasks. [Chapter 12](12_many_series.py) trains a GRU on many series at once, and
# [chapter 17](17_rivers.py) finds a task on which the cell does help.
#
# ## Where the forecasts fail
#
# An average can hide a lot. Here is the week around Sunday 23 September, a wet day.

# %% alt="A week of bike hires with the forecasts of the GRU and of ridge. On most days both follow the peaks. On one day hires collapse and both forecasts stay high."
bikes = tables["Bikes"]
week = bikes[bikes["ds"].between("2018-09-20", "2018-09-26 23:00")]

title = "The models know the calendar, but not the weather"
plots.forecasts(week, ["GRU", "Ridge"], title, units["Bikes"])

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
daily = (bikes["y"] - bikes["GRU"]).abs().groupby(bikes["ds"].dt.normalize()).mean()
rain = data["Bikes"]["rain"][daily.index]
r.trained(".0f", wet_mae=daily[rain > 5].mean(), dry_mae=daily[rain == 0].mean())
r.claim(wet_sunday=pd.Timestamp("2018-09-23") in daily.nlargest(5).index)
r.claim(some_negative=(bikes[["GRU", "Ridge"]] < 0).any().all())

# %% [markdown]
# That Sunday was one of the network's five worst days on the bikes{eval}`r.wet_sunday`.
# Both models expected riders, who stayed at home. Over the year, the network's MAE is
# {eval}`r.wet_mae` on days with more than 5 mm of rain and {eval}`r.dry_mae` on dry
# ones. In some hours of the year both models forecast negative
# hires{eval}`r.some_negative`, so clip forecasts at zero before use.
#
# ## Tomorrow
#
# To forecast beyond the data, we add {eval}`r.horizon` rows that hold tomorrow's
# calendar and nothing else, and fit once more on everything.

# %% alt="The last two days of bike hires, then the forecast for the hours ahead from ridge and from the GRU. Both follow the single broad hump of a Sunday."
history = data["Bikes"]
tomorrow = pd.date_range(history.index[-1], periods=HORIZON + 1, freq="h")[1:]
extended = pd.concat([history, in_advance("Bikes", tomorrow)])

future = {
    kind: chosen["Bikes"][kind].fit(history, HORIZON).predict(extended).clip(0)
    for kind in ("Ridge", "GRU")
}
title = f"Beyond the data: the hours of a {tomorrow[0]:%A}"
plots.paths(history["y"].tail(48), future, title, units["Bikes"], "Hours")

# %% [markdown]
# An operator would want an interval too, and `conformal` of [chapter
# 8](08_intervals.py) can supply one. The next chapter gets a backtest, a forecast and
# its intervals from one call, for a file of your own.
#
# ## Takeaways
#
# - Give a seasonal series seasonal baselines: each season that it has, and a median of
#   several.
# - For every covariate, ask when it became known. Only what is known in advance may be
#   read beyond the origin, and observed weather is not.
# - Correcting a baseline can help a network when the baseline is already close.
# - Before you believe a win, give the rival the same samples, inputs, loss and tuning.
#   Here one win survived: on electricity, over copying the past.
#
# ## Quiz

# %% jupyter={"source_hidden": true} tags=["remove-input"]
# Run this cell to see the quiz. It needs none of the others.
from lib.course.quizzes.showing import show_quiz

show_quiz("10_demand")

# %% [markdown]
# Now try [the exercises](../exercises/10_demand.py).
