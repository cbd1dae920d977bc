# ---
# jupyter:
#   description: 'Take a messy CSV file to a dated forecast with intervals: fill gaps,
#     judge outliers, combine models, add inputs, and score it when the truth arrives.'
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
#   keywords: my own dataset, custom data, spreadsheet, sales forecasting, data cleaning,
#     preprocessing, missing values, imputation, anomalies, resampling, forecast combination,
#     ensemble, model selection, end-to-end project, scenario, piecewise linear regression
# ---

# %% [markdown]
# # 11. Forecast your own data: from a CSV file to intervals
#
# Every series so far came tidy, and with the method already chosen. Yours will come as
# a file that somebody exported, with a question attached: what happens next, and how
# sure are you?
#
# By the end you will be able to take such a file to a dated forecast with intervals,
# say what evidence stands behind it, and score it when the truth arrives. We take each
# step by hand, and then let one command do them all. Last, we add an input that is
# known in advance, and compare two plans for it.
#
# *About 30 minutes to read, and under a minute to run.*

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
from lib.course.results import Results

r = Results()

# %%
from pathlib import Path
from tempfile import TemporaryDirectory

import keras
import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from lib import plots
from lib.baselines import Persistence, SeasonalMedian, SeasonalNaive
from lib.calibration import Conformal, Level
from lib.cleaning import clean
from lib.data import load_demand, read_series
from lib.evaluation import backtest, score, score_intervals, tabulate, verdict
from lib.study import load_forecaster, save_forecaster, study, update

# %% [markdown]
# ## A file as it really comes
#
# Our stand-in for your file holds `hires`, the bikes of [chapter 10](10_demand.py)
# added up by day, as a European spreadsheet would save them. Three days are missing. We
# hold back the last `HORIZON` days to play the future. In the folded cell, `export`
# writes the `file`, without the three `lost` days.

# %%
HORIZON = 14  # days; try 7 to 28

# %% tags=["hide-input", "slide"]
scratch = TemporaryDirectory()
folder = Path(scratch.name)
hourly = load_demand("bikes")
hires = hourly["y"].resample("D").sum()


def export(series, path):
    rows = [
        f"{day:%d.%m.%Y};{n:_.0f},00".replace("_", ".") for day, n in series.items()
    ]
    path.write_text("\n".join(["Daily report", "", "Day;Hires", *reversed(rows)]))
    return path


lost = pd.to_datetime(["2018-06-09", "2018-06-10", "2019-03-12"])
file = export(hires.drop(lost)[:-HORIZON], folder / "hires.csv")
print(*file.read_text().splitlines()[:6], sep="\n")

# %% [markdown]
# `read_series` settles the order of the dates and the form of the numbers once, from
# the whole column, and reports what it did. Always compare the last date and value with
# the file, because every forecast starts from them.

# %% tags=["slide-code", "slide"]
reading = read_series(file)
print(*reading.notes, sep="\n")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.ran_on(hourly)
r.claim(read_exactly=reading.series.to_dict() == hires.drop(lost)[:-HORIZON].to_dict())

# %% [markdown]
# Every value came back as it was written{eval}`r.read_exactly`. Where a file could be
# read in two ways, it [stops and asks](../docs/files.md).
#
# ## Put a row on every date
#
# A model counts rows, not dates: after a missing day, "seven rows ago" is the wrong
# weekday. So we fill each gap from the week before. Averaging the days on either side
# would use tomorrow's value, a leak like those of [chapter 6](06_leaks.py).

# %% tags=["slide-code"]
observed = reading.series.asfreq("D")  # NaN on the missing days
daily = observed.fillna(observed.shift(7))

# %% alt="Daily bike hires from 2017 to August 2019. They rise each summer and fall each winter, with much scatter from day to day. Three filled days are circled." tags=["hide-input"]
title = "Hires follow the year, with deep dips on single days"
ax = plots.axes(title, "Date", "Hires a day")
ax.plot(daily, color=plots.ACTUAL, linewidth=0.7, label="Observed")
ring = {"color": plots.NETWORK, "fillstyle": "none", "markersize": 9}
ax.plot(daily[observed.isna()], "o", label="Filled", **ring)
plots.legend(ax)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
usual = daily.rolling(14).median()
r.claim(copied_dip=(daily < usual / 2)[observed.isna()].sum() == 1)

# %% [markdown]
# One of the filled days has copied a dip from the week before{eval}`r.copied_dip`. A
# filled value is a guess, so we use it as an input but never score it as an outcome.
#
# ## What to keep out of a fit
#
# [Chapter 0](00_look_first.py#three-faults-to-look-for) showed three faults that
# mislead a model: an outlier, a level shift and an unfinished period. `clean` looks for
# them, and mends what it finds. To see it work, we give the last week of our
# series a typo, with one zero too many.

# %% tags=["slide"]
with_typo = daily.copy()
with_typo.iloc[-5] *= 10
_, repairs = clean(with_typo, season=7)

found = pd.DataFrame(repairs)
found.set_index(daily.index[found["row"]])[["kind", "was", "now"]].round()

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.claim(finds_typo=found["row"].iloc[-1] == len(daily) - 5 and len(found) == 3)
on_those_days = hourly.loc[daily.index[found["row"].iloc[:-1]]]
r.claim(cold_and_wet=on_those_days.eval("high < 2 and rain > 5").all())

# %% [markdown]
# Seasonal naive would have repeated the typo every week, and `clean` finds
# it{eval}`r.finds_typo`. But it also replaces two freezing, wet
# days{eval}`r.cold_and_wet` on which very few people really did ride. An outlier may be
# part of the series, and such days will come again. Always read the list of repairs,
# because only you know whether a strange value was real.
#
# So cleaning changes what a model learns from, and never what it is scored on. Every
# outcome counts, or the forecast would look better than it is. Whether cleaning helps
# is then a question for the backtest, like any other choice of model. We go on with the
# series as it came.
#
# A low last value needs the same care. It is an unfinished period only if its day, week
# or month was not over when the file was saved. Otherwise it is an outcome, however
# low.
#
# Cleaning must use the past alone. On its first day a level shift looks like an
# outlier, and only later rows tell them apart. So in a backtest, judge afresh at every
# origin.
#
# ## Choose on validation, report on the test
#
# One backtest cannot both choose a forecast and measure it, since the winner of a
# contest owes part of its score to luck. So we train on the first 60% of the rows,
# choose on the next 20%, and report on the last 20%. Each part ends early enough for
# its outcomes to be known before the next begins.

# %%
fifth = len(daily) // 5
test_origins = daily.index[-fifth - 1 : -HORIZON]
validation_origins = daily.index[-2 * fifth - 1 : -fifth - HORIZON]

# %% [markdown]
# Next we write down the list of models. Persistence and seasonal naive each copy one
# day, even if rain made that day unusual. The seasonal median of four weeks and the
# *recent median* of two are steadier.

# %%
baselines = {
    "Persistence": Persistence(),
    "Seasonal naive": SeasonalNaive(7),
    "Seasonal median": SeasonalMedian(7, rounds=4),
    "Recent median": SeasonalMedian(1, rounds=14),
}

# %% [markdown]
# We add a small LSTM. It sees each value as a relative change from the recent median,
# so that summer and winter look alike. An output of zero then repeats that baseline.

# %% tags=["slide-code"]
WINDOW = 28  # days; try 14 to 56


def prepare(windows):
    median = np.median(windows[:, -14:], axis=1, keepdims=True)
    return (windows / median - 1)[:, :, np.newaxis], median


def train(origin):
    samples = sliding_window_view(daily[:origin], WINDOW + HORIZON)
    X, median = prepare(samples[:, :WINDOW])
    keras.utils.set_random_seed(42)
    model = keras.Sequential(
        [keras.Input((WINDOW, 1)), keras.layers.LSTM(16), keras.layers.Dense(HORIZON)]
    )
    model.compile(optimizer="adam", loss="mae")
    model.fit(X, samples[:, WINDOW:] / median - 1, epochs=30, verbose=0)
    return model


# %% [markdown]
# `forecasts` runs all five from some origins. It then drops the rows whose outcome is a
# filled value.


# %% tags=["slide"]
def forecasts(origins):
    table = backtest(daily, baselines, origins, HORIZON)
    windows = np.array([daily[:origin].tail(WINDOW) for origin in origins])
    X, median = prepare(windows)
    table["LSTM"] = (median * (1 + train(origins[0]).predict_on_batch(X))).ravel()
    return table[table["ds"].isin(observed.dropna().index)].copy()


validation = forecasts(validation_origins)
errors = score(validation, ["MAE", "RMSE"])
errors.round().astype(int)

# %%
close = verdict(validation, "LSTM", list(baselines))
close

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.spelled(horizon=HORIZON)
r.exact(".0f", separate=fifth // HORIZON)
r.claim(
    median_leads=close.baseline == "Recent median",
    hand_open=close.outcome == "no evidence",
)

# %% [markdown]
# The recent median is the best baseline{eval}`r.median_leads`, and by the test of
# [chapter 7](07_walk_forward.py) its contest with the network is
# inconclusive{eval}`r.hand_open`. If we had to pick one, we would take the simpler.
#
# ## Combine the forecasts
#
# That pick would rest on just {eval}`r.separate` separate periods of {eval}`r.horizon`
# days. Other days might rank the models differently. A **combination** avoids the
# choice: it is a weighted mean of several models, its **members**. Where one is too
# high and another too low, their errors partly cancel.
#
# The simplest weights are equal. Another rule, which goes back to Bates and Granger,
# makes each weight proportional to one over the member's mean squared error. Estimated
# weights bring errors of their own, so the plain mean is [hard to improve
# on](https://otexts.com/fpp3/combinations.html).

# %% tags=["slide"]
weights = pd.DataFrame({"Equal": 1.0, "Inverse MSE": 1 / errors["RMSE"] ** 2})
weights = weights / weights.sum()
weights.rename_axis(columns="Weight").round(2)

# %% [markdown]
# We take both sets of weights to the test, which is [not a fresh
# one](../docs/test-periods.md). Do they beat the member that we would have picked?

# %% tags=["slide"]
test = forecasts(test_origins)
verdicts = {}
for name in weights:
    test[name] = test[weights.index] @ weights[name]
    verdicts[name] = verdict(test, name, ["Recent median"])
tabulate(verdicts).rename_axis("Against the recent median").round(2)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.claim(
    combination_open=all(
        found.outcome == "no evidence" and not found.is_draw
        for found in verdicts.values()
    )
)

# %% [markdown]
# Both contests are inconclusive{eval}`r.combination_open`: half a year of one series is
# too little to show a gap of a few percent. That is the usual position with a file of
# your own, and it is the reason to combine. You do not have to find the best member.
#
# ## Add intervals
#
# A busy season misses by more than a quiet one, so no single width suits the whole
# year. As in [chapter 8](08_intervals.py#divide-by-recent-volatility), we divide each
# past error by something that follows its size. Here that is the recent level.
# `Conformal` does this around any `lib` forecaster, with the errors from the last
# quarter of its training rows.

# %% tags=["slide"]
with_intervals = Conformal(baselines["Recent median"], scale=Level(14), levels=[80])
bands = backtest(daily, {"Recent median": with_intervals}, test_origins, HORIZON)
coverage = score_intervals(bands[~bands["ds"].isin(lost)], 80)
coverage.round().astype(int)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.claim(covers_more=coverage["coverage %"].item() > 85)

# %% [markdown]
# The 80% interval holds more often than it promised{eval}`r.covers_more`. It was sized
# on the autumn and winter before the test, and the test is in spring and summer. To
# narrow it now until it fitted would be to choose on the test.
#
# ### A total needs its own interval
#
# Many decisions rest on a total, such as the hires of the next {eval}`r.horizon` days.
# Forecasts add up, but quantiles do not. To add the upper ends is to suppose that every
# day is unusually busy. So add up each origin's errors first, and take the quantile
# afterwards.

# %% tags=["slide"]
error = validation["y"] - validation["Recent median"]
added = HORIZON * error.abs().quantile(0.8)
own = error.groupby(validation["cutoff"]).sum().abs().quantile(0.8)
print(f"{HORIZON} daily 80% intervals, added up: ±{added:,.0f} hires")
print(f"The total's own 80% interval: ±{own:,.0f} hires")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.claim(total_narrower=own < added)

# %% [markdown]
# The total's own interval is the narrower{eval}`r.total_narrower`, because the days'
# errors partly cancel.
#
# ## All the steps in one call
#
# From a terminal, this chapter is two commands. The first says how the file was read,
# and the second writes [a forecast and a
# report](../docs/forecasting.md#what-it-writes).
#
# ```sh
# uv run course inspect hires.csv
# uv run course forecast hires.csv --horizon 14 --country US --kind flow --out run
# ```
#
# In Python, the second is `study`. It fills, cleans, backtests, combines and sizes the
# intervals, and then fits every member again on all the rows. It has [more
# members](../docs/forecasting.md#the-members) than we had, such as ETS, Theta and
# boosted trees, which Part IV explains. Its weights follow a rule of its own: they
# start near equal, and move towards the better members as the backtest gives more
# evidence. Where outliers are common, some members learn from them and others do not,
# so the weights also decide whether cleaning helps.
#
# `country` adds the public holidays. `kind` says [what the series
# is](../docs/files.md#what-a-series-is), which its values do not always show. Hires are
# a `"flow"`, so their total means something. The total of a `"level"`, such as bikes in
# stock, does not, and a `"price"` keeps its sudden moves.

# %% tags=["slide-code"]
result = study(reading.series, HORIZON, country="US", kind="flow")
print(result)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.claim(
    study_open=result.lead.outcome == "no evidence"
    and result.lead.baseline == "Recent median"
)

# %% [markdown]
# It comes to our conclusion: its combination is not shown to beat the recent
# median{eval}`r.study_open`. Its scores differ from ours because it uses other origins,
# and allows for holidays and the time of year. [The manual](../docs/forecasting.md)
# covers files with many series, and [chapter 16](16_decisions.py) shows how their
# forecasts are made to add up to their totals.
#
# ## When the truth arrives
#
# A backtest gives you many chances to see the future by mistake. The real test is a
# forecast that was written down beforehand, so save each one.

# %%
save_forecaster(result.forecaster, folder / "forecaster.zip")

# %% [markdown]
# The {eval}`r.horizon` days pass, and a new export arrives. We match it to the forecast
# *by date*, so that a missing day cannot shift the comparison.

# %%
newer = read_series(export(hires.drop(lost), folder / "newer.csv")).series
scored = result.forecast.join(newer.rename("y"), on="ds")
live_mae = (scored["y"] - scored["forecast"]).abs().mean()
print(f"MAE: {live_mae:,.0f} hires a day")

# %% alt="Four weeks of daily hires, then the forecast inside its 80% and 95% bands. Most actual values, drawn as hollow circles, lie inside the inner band; a few dip below it." tags=["hide-input"]
shown = scored.filter(regex="forecast|^y$")
shown.columns = shown.columns.str.replace("forecast", "Combination")
title = f"The forecast missed by about {round(live_mae, -1):,.0f} hires a day"
plots.fan(daily[-28:], shown, "Combination", title, "Hires a day", "Days")

# %% [markdown]
# `update` scores the saved forecast in the same way, and makes the next one with no
# training. From a terminal it is
# [`course forecast --using`](../docs/forecasting.md#next-month).

# %%
following = update(load_forecaster(folder / "forecaster.zip"), newer)
print(following)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
live, backtested = following.scores["MAE"], result.scores["MAE"]["Combination"]
r.claim(
    same_score=np.isclose(live["Combination"], live_mae),
    easier=live_mae < backtested,
    easy_period=live["Recent median"] < backtested,
)
scratch.cleanup()

# %% [markdown]
# Its score agrees with ours{eval}`r.same_score`. The forecast missed by less than in
# the backtest{eval}`r.easier`, but so did the recent median{eval}`r.easy_period`. One
# easy period proves little, so keep a running record beside the baseline's.
#
# ## What is known in advance
#
# So far the forecast has read only the hires and the calendar. You may know more about
# the days ahead: a price, an offer, a weather forecast. Our hires come with each day's
# highest temperature, in °C, and its rain, in millimetres. Before you look, what shape
# do you expect for hires against temperature?
#
# ### An effect can bend
#
# A regression on temperature gives every degree the same effect. To let the line bend,
# add a **hinge**: a column that is zero up to some value, the **knot**, and rises with
# the input from there. We put the knot at the upper quartile, and fit by least squares
# on the training rows.

# %%
weather = hourly[["high", "rain"]].resample("D").first()
weather.columns = ["Temperature", "Rain"]
training = weather.assign(y=observed)[: validation_origins[0]].dropna()

degrees = training["Temperature"]
knot = degrees.quantile(0.75)
hinge = np.maximum(degrees - knot, 0)
X = np.column_stack([np.ones(len(degrees)), degrees, hinge])
intercept, slope, change = np.linalg.lstsq(X, training["y"], rcond=None)[0]

# %% alt="Daily hires against the day's highest temperature, a dot for each training day. The dots climb from freezing to the high twenties, and then level off. The line with a hinge turns slightly down at the knot, while a dashed straight line goes on rising." tags=["hide-input"]
title = "Hires rise with the temperature, until it is hot"
ax = plots.axes(title, "The day's highest temperature (°C)", "Hires a day")
ax.plot(degrees, training["y"], ".", color=plots.ACTUAL, alpha=0.25, label="Observed")
corners = np.array([degrees.min(), knot, degrees.max()])
straight = np.polyval(np.polyfit(degrees, training["y"], 1), corners)
bent = intercept + slope * corners + change * np.maximum(corners - knot, 0)
ax.plot(corners, straight, "--", color=plots.GREY, linewidth=2, label="Straight line")
colour = plots.colours(["Ridge"])["Ridge"]
ax.plot(corners, bent, color=colour, linewidth=2.5, label="With a hinge")
ax.plot(knot, bent[1], "o", color=colour, markersize=9, label="Knot")
plots.legend(ax)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.exact(".0f", knot=knot, per_degree=slope, per_hot_degree=-(slope + change))
r.claim(bends=slope > 0 > slope + change)

# %% [markdown]
# Up to {eval}`r.knot` °C, each degree goes with {eval}`r.per_degree` more hires. There
# the rise stops, and each further degree goes with {eval}`r.per_hot_degree`
# fewer{eval}`r.bends`. The straight line would expect the most hires on the hottest
# day.
#
# Other shapes are just other columns. An effect can come late, so add the input of a
# day or two before. It can build up, as advertising does, so add a moving average. The
# calendar is an input too, and needs no file: a flag for a holiday, or the number of
# working days in a month.
#
# ### Give the study a plan
#
# `study` [tries such columns](../docs/forecasting.md#inputs-and-holidays), beside the
# level and the season, and keeps those that the history supports. It needs a **plan**:
# rows after the last value that hold only the inputs. Ours is the weather as it was
# observed, which stands for a *perfect* weather forecast. A real one will help less.
#
# The boosted trees of [chapter 13](13_inputs_and_trees.py) and the GRU of [chapter
# 17](17_rivers.py) then read the inputs directly. We leave out the GRU, to save time.

# %% tags=["slide"]
plan = weather.assign(y=observed).rename_axis("ds").reset_index()  # y ends early
informed = study(plan, HORIZON, country="US", kind="flow", members={"GRU": None})
effects = informed.effects.set_index("input").loc[weather.columns]
effects[["usual", "value", "effect", "low", "high"]].round().astype(int)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
cold, hot = effects.loc["Temperature"].sort_values("value").itertuples()
cold_rate, hot_rate = (row.effect / (row.value - row.usual) for row in (cold, hot))
r.claim(
    rain_lowers=effects["in_percent"].all() and effects.loc[["Rain"], "high"].max() < 0,
    study_bends=cold.value < cold.usual < hot.value and cold_rate > abs(hot_rate),
)

# %% [markdown]
# Each row gives the percentage change in hires with the input at `value` in place of
# `usual`, and a 95% confidence interval. Rain goes with fewer
# hires{eval}`r.rain_lowers`. Temperature has two rows because its effect bends: a degree
# matters more on the cold side{eval}`r.study_bends`.
#
# A clear effect need not improve a forecast. An input's *worth* is the percentage by
# which the backtest's errors grow when its plan is replaced with its recent average
# for the weekday.

# %%
informed.worth.round().astype(int).to_frame("Worth %")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
worth = informed.worth
r.claim(
    weather_counts=worth[weather.columns].min() > 10,
    holidays_little=abs(worth["Public holidays"]) < worth[weather.columns].min() / 4,
)

# %% [markdown]
# Both kinds of weather count{eval}`r.weather_counts`. Holidays are few, and add
# little{eval}`r.holidays_little`. But a model that has come to rely on an input misses it
# more than one that never had it. So to see what we have gained, compare its MAE with
# that of our first study, which never saw the weather.

# %%
mae = pd.DataFrame({"No weather": result.scores["MAE"], "Plan": informed.scores["MAE"]})
mae.loc[["Recent median", "Adjusted recent median", "Combination"]].round().astype(int)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
gain = mae.loc["Recent median", "Plan"] - mae["Plan"]
lost_without = 100 * (mae["No weather"] / mae["Plan"] - 1)
r.claim(
    same_rows=np.isclose(lost_without["Recent median"], 0),
    plan_helps=lost_without["Combination"] > 10,
    mostly_adjusting=gain["Adjusted recent median"] > gain["Combination"] / 2 > 0,
    informed_open=informed.lead.outcome == "no evidence",
)

# %% [markdown]
# The plan lowers the combination's error{eval}`r.plan_helps`. The recent median does not
# move{eval}`r.same_rows`, since a plain baseline reads the series as it came. It shows
# what you would have had with none of this work.
#
# Its *Adjusted* copy reads the **adjusted series**, from which outliers, the inputs'
# effects and the yearly shape have been taken out. The effects and the shape are then
# put back into its forecast. It can be a member, and it shows where a lead comes from.
# Here, adjusting alone gives most of the combination's
# lead{eval}`r.mostly_adjusting`. Even that lead could be luck, by the study's own
# test{eval}`r.informed_open`.
#
# ### What if it rains?
#
# Give `update` the same history with a second plan, and it compares the two forecasts.
# This is a **what-if**. Here are the total hires if every day ahead has 10 mm more
# rain.

# %% tags=["slide-code", "slide"]
wetter = plan.copy()
wetter.loc[wetter.index[-HORIZON:], "Rain"] += 10
what_if = update(informed.forecaster, wetter).what_if
totals = what_if[["saved plan", "new plan", "difference"]].sum()
totals.round(-3).astype(int).to_frame("Hires")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.claim(wetter_fewer=totals["difference"] < -0.05 * totals["saved plan"])

# %% [markdown]
# The wetter plan has fewer hires{eval}`r.wetter_fewer`. But [a what-if is not a
# cause](13_inputs_and_trees.py#a-what-if-is-not-a-cause): it repeats what went with
# rain in the past, clouds and wind included. Take most care with an input that you
# choose. If your offers ran in weeks that were busy anyway, they get the credit for
# those weeks.
#
# ## A checklist
#
# 1. **Is the data what I think it is?** Check the last date and value, the units and
# the gaps, and draw it.
# 2. **What was set aside,** and do I agree?
# 3. **What does the decision depend on?** Score those steps, and give a total its own
# interval.
# 4. **Was every input known at the origin?** Ask when each was published, and whether
# it has been revised since. Run `check_leaks` on anything that you built.
# 5. **What is the strongest simple forecast,** and could my lead over it be luck?
# 6. **Does the reported error come from origins that chose nothing?**
# 7. **Did the intervals hold,** and in the bad periods too?
# 8. **Where is the forecast written down,** and when will I score it?
#
# If the answer to the book's question is "no, it does not beat the baseline", you still
# have a forecast that you can defend, the baseline's, and you know how good it is.
#
# ## Quiz

# %% jupyter={"source_hidden": true} tags=["remove-input"]
# Run this cell to see the quiz. It needs none of the others.
from lib.course.quizzes.showing import show_quiz

show_quiz("11_your_own_data")

# %% [markdown]
# Now try [the exercises](../exercises/11_your_own_data.py), which end with a forecaster
# of your own, graded on series that it has never seen.
