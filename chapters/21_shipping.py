# ---
# jupyter:
#   description: Tune a Keras forecaster with Optuna, save it, export it to ONNX, and
#     run it every morning from a script that checks its input and raises an alarm.
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
#   keywords: deployment, production, serving, inference, MLOps, hyperparameter search,
#     KerasTuner, model.save, load_model, cron, scheduled job, data validation, monitoring
# ---

# %% [markdown]
# # 21. Tune, export and deploy: from a notebook to every morning
#
# A network in a notebook forecasts only while you sit beside it. What does it take to
# get a forecast every morning, on another machine, and to hear when it goes wrong?
#
# We take one model the whole way. By the end you will be able to tune a network without
# fooling yourself, pack it into a file that runs with no TensorFlow, and write the
# script that uses that file each day. You need chapters [7](07_walk_forward.py),
# [8](08_intervals.py) and [11](11_your_own_data.py).
#
# *About 35 minutes to read, and about two minutes to run.*

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
from lib.course.results import Results

r = Results()

# %%
import json
import runpy
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import keras
import numpy as np
import optuna
import pandas as pd

from lib import plots, saving
from lib.baselines import Persistence
from lib.calibration import Conformal, Scale
from lib.data import load_river
from lib.distributed_lag import LaggedLinear, LaggedTrees
from lib.evaluation import backtest, score, tabulate, verdict
from lib.networks import Network
from lib.study import study

# %% [markdown]
# ## A network of your own
#
# The job is that of [chapter 17](17_rivers.py): forecast the log of a river's flow,
# given the weather for the days ahead. We tune on 1983 and 1984, test on 1985 and 1986,
# and go live in 1987. The book has [scored these years
# before](../docs/test-periods.md).

# %%
HORIZON = 7  # days; try 3 to 10
WEATHER = ["rain", "temperature"]

readings = load_river().rename(columns={"y": "flow"})
river = readings[WEATHER].assign(y=np.log(readings["flow"]))
tuning_origins = river["1982-12-31":"1984"].index[:-HORIZON]
test_origins = river["1984-12-31":"1986"].index[:-HORIZON]

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.ran_on(load_river()[:"1987"])
r.spelled(horizon=HORIZON)

# %% [markdown]
# Ours is a small encoder–decoder, which trains in a second or two. One GRU reads the
# past. A second starts from its state, reads the weather ahead, and forecasts the
# change since the origin. Any Keras model of yours can take its place: `Network` needs
# only a function that builds and compiles it.


# %% tags=["slide-code"]
def build(shapes, outputs, units, rate):
    past = keras.Input(shapes["past"], name="past")  # flow, rain and temperature
    known = keras.Input(shapes["known"], name="known")  # rain and temperature
    state = keras.layers.GRU(units)(past)
    states = keras.layers.GRU(units, return_sequences=True)(known, initial_state=state)
    changes = keras.layers.Flatten()(keras.layers.Dense(1)(states))
    model = keras.Model({"past": past, "known": known}, past[:, -1, :1] + changes)
    model.compile(keras.optimizers.Adam(rate), loss="mae")
    return model


def network(window, units, rate):
    return Network(
        build=partial(build, units=units, rate=rate),
        window=window,
        known=WEATHER,
        named_inputs=True,
        batch_size=64,
        shuffle=True,
    )


# %% [markdown]
# ## Let a tuner search
#
# [Chapter 7](07_walk_forward.py#tune-without-touching-the-test) tried four designs by
# hand. A **tuner** does that for you. In each *trial* it draws hyperparameters from
# ranges that you give, the **search space**, and calls your function to score them.
#
# The tuner knows nothing about time, so that function must keep the order. Ours walks
# forward through two folds, with a new fit for each year. `log=True` makes a step from
# 8 to 16 units as likely as one from 32 to 64.


# %% tags=["slide-code"]
def walk(models):
    return backtest(river, models, tuning_origins, HORIZON, refit_every=366, jobs=1)


def objective(trial):
    window = trial.suggest_int("window", 14, 60)
    units = trial.suggest_int("units", 8, 64, log=True)
    rate = trial.suggest_float("rate", 0.001, 0.03, log=True)
    table = walk({"GRU": network(window, units, rate)})
    return (table["y"] - table["GRU"]).abs().mean()


# %% [markdown]
# We use Optuna. A tuner needs a baseline too, so the first trial is what we would have
# used without it: a month's window, 32 units, and Keras's usual learning rate.

# %% tags=["slide-code", "slide"]
TRIALS = 8  # try 4 to 40
UNTUNED = {"window": 30, "units": 32, "rate": 0.001}

optuna.logging.set_verbosity(optuna.logging.WARNING)
search = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=0))
search.enqueue_trial(UNTUNED)
search.optimize(objective, n_trials=TRIALS)

trials = pd.DataFrame([trial.params | {"MAE": trial.value} for trial in search.trials])
trials.rename_axis("Trial").round(4)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.spelled(trials=TRIALS)
r.claim(tuner_gains=search.best_value < 0.97 * trials["MAE"][0])

# %% [markdown]
# The best of the {eval}`r.trials` trials has several percent less error than the
# first{eval}`r.tuner_gains`. Optuna draws its first ten trials at random. In a longer
# search it then draws more often near the settings that did well.
#
# ## How much of the gain survives?
#
# That score holds three things: the worth of the settings, the luck of one seed, and
# the luck of two years. We can take them apart. First we train both designs with four
# new seeds, on the same folds. Then we fit them on the years to 1984, and move on to
# the test. Before you look: how much of the gain will be left at each stage?

# %%
untuned = network(**UNTUNED).seeds("Untuned", 4)
tuned = network(**search.best_params).seeds("Tuned", 4)
reseeded = walk(untuned | tuned)

rivals = {
    "Persistence": Persistence(),
    "Linear": LaggedLinear(known=WEATHER),
    "Trees": LaggedTrees(known=WEATHER),
}
test = backtest(river, untuned | tuned | rivals, test_origins, HORIZON, jobs=1)

# %% alt="The MAE of the untuned and the tuned network at three stages. In the search, the tuned network's one dot lies well below the untuned network's. With four new seeds, on the same years and on the test years, the two groups of dots overlap, and the tuned network's lead is gone or much smaller." tags=["hide-input"]
stages = {"In the search": [[trials["MAE"][0]], [search.best_value]]}
for stage, table in {"New seeds": reseeded, "New seeds and years": test}.items():
    mae = score(table, ["MAE"])["MAE"]
    stages[stage] = [mae[list(untuned)], mae[list(tuned)]]

title = "The tuner's gain is lost among the differences between seeds"
grid = plots.panels(title, columns=3, height=3.6, sharey=True)
gains = {}
for ax, (stage, (before, after)) in zip(grid, stages.items(), strict=True):
    gains[stage] = 100 * (1 - np.mean(after) / np.mean(before))
    for x, errors, colour in [(0, before, plots.GREY), (1, after, plots.NETWORK)]:
        ax.plot([x] * len(errors), errors, "o", color=colour, alpha=0.7)
        ax.hlines(np.mean(errors), x - 0.25, x + 0.25, color=colour)
    ax.set_title(f"{stage}\nGain: {gains[stage]:z.1f}%".replace("-", "−"))
    ax.set(xlim=(-0.6, 1.6), xticks=[0, 1], xticklabels=["Untuned", "Tuned"])
label = grid[0].set_ylabel("MAE of log flow")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
seed_range = max(np.ptp(errors.to_numpy()) for errors in stages["New seeds"])
r.claim(
    mostly_luck=gains["New seeds"] < gains["In the search"] / 2,
    seeds_differ=seed_range > 0.7 * (trials["MAE"][0] - search.best_value),
)

# %% [markdown]
# Each dot is one seed, and each line is their mean. With new seeds, most or all of the
# gain is gone, on the very same years{eval}`r.mostly_luck`. A change of seed alone can
# move the error about as far as the tuner did, or further{eval}`r.seeds_differ`. The
# lowest of several noisy scores is likely to be a lucky one. This is **selection
# bias**, and it grows with the number of trials.
#
# Now for the verdicts on the test years. To set four seeds against four, we hand
# `verdict` each design's mean error over its seeds.

# %% tags=["slide"]
losses = test.copy()
for name, seeds in {"Untuned": untuned, "Tuned": tuned}.items():
    losses[name] = test[list(seeds)].sub(test["y"], axis=0).abs().mean(axis=1)

tuning = verdict(losses, "Tuned", ["Untuned"], losses=True)
verdicts = {"Tuned, against untuned": tuning}
for rival in rivals:
    verdicts[f"Untuned, against {rival.lower()}"] = verdict(test, "Untuned", [rival])
tabulate(verdicts).drop(columns="p").round(1)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
_, persistence, linear, trees = verdicts.values()
r.margin(".0f", over_persistence=persistence.skill)
r.claim(
    no_gain=tuning.outcome != "better",
    rivals_stand=linear.outcome == trees.outcome == "no evidence",
    trees_lower=trees.skill < 0,
)

# %% [markdown]
# The test gives no reason to prefer the tuned network{eval}`r.no_gain`, so we keep the
# untuned one. The verdict allows for the luck of the days, but not for that of our four
# seeds, so read little into a few percent either way. None of this makes tuning
# useless: it can rescue a poor first guess, and ours was a small search. If you can
# afford more, average several seeds in each trial before you add trials.
#
# Our network removes {eval}`r.over_persistence`% of persistence's error. But its
# contests with the linear model and the trees are inconclusive{eval}`r.rivals_stand`,
# and the trees' error is the lower{eval}`r.trees_lower`. It took chapter 17's larger
# design to beat them. At work you would ship that, or the trees. We go on with the
# quick network, since the steps are the same for any Keras model.
#
# ## Add intervals, and save
#
# The design is fixed, so we fit it on everything up to the end of 1986. `Conformal`
# adds an 80% interval, sized on errors that the network makes on unseen rows. `Scale()`
# keeps its width fixed in logs, which makes it a fixed percentage of the flow.

# %% tags=["slide-code"]
forecaster = Conformal(network(**UNTUNED), scale=Scale(), levels=[80])
forecaster.fit(river[:"1986"], HORIZON)

origin = pd.Timestamp("1987-01-01")
expected = np.exp(forecaster.quantiles(river, [origin]))

# %% [markdown]
# `expected` holds a lower end, a forecast and an upper end for each of
# {eval}`r.horizon` days, in m³/s. **Every copy of the model must give these numbers.**
# We shall assert that after each step, because most of the mistakes ahead raise no
# error: they give a forecast that is merely wrong.
#
# The first copy is the easiest. `lib.saving` writes the whole forecaster, with its
# scalers, its columns and its intervals. Use it wherever `lib` is installed.

# %%
scratch = TemporaryDirectory()
folder = Path(scratch.name)

saving.save(forecaster, folder / "river.zip")
reopened = saving.load(folder / "river.zip")
assert np.allclose(np.exp(reopened.quantiles(river, [origin])), expected, rtol=1e-4)

# %% [markdown]
# ## Put the scaling inside the model
#
# Keras's own `model.save` writes layers and weights, and nothing else. But our Keras
# model reads *standardised* values, and the scalers are outside it. Suppose that a
# colleague is given that model alone. They remember to take logs and to standardise,
# with the only figures at hand: the mean and spread of the latest window.

# %%
fitted = reopened.fitted
core = fitted.predictors[0].model  # the trained Keras model

past = readings[:origin].tail(fitted.window)[["flow", *WEATHER]]
known = readings[origin:][1 : HORIZON + 1][WEATHER]

logs = past.assign(flow=np.log(past["flow"]))
mean, spread = logs.mean(), logs.std()
by_window = {
    "past": ((logs - mean) / spread).to_numpy()[np.newaxis],
    "known": ((known - mean[WEATHER]) / spread[WEATHER]).to_numpy()[np.newaxis],
}
skewed = np.exp(core.predict_on_batch(by_window)[0] * spread["flow"] + mean["flow"])

# %% alt="The river's flow over the last days of 1986, rising to a flood, and two forecasts from the first of January. The forecast that was scaled by the latest window looks plausible, but lies well below the one that was scaled as in training." tags=["hide-input"]
paths = {"Scaled as in training": expected[0, :, 1], "Scaled by the window": skewed}
title = "With other scaling, the same weights give another forecast"
plots.paths(past["flow"][-14:], paths, title, "Flow (m³/s)", step="Days")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.claim(skew_matters=np.abs(skewed / expected[0, :, 1] - 1).max() > 0.15)

# %% [markdown]
# Their forecast looks reasonable, but it is not the one that our network should
# give{eval}`r.skew_matters`. A difference between how inputs are prepared in training
# and in use is called **training–serving skew**. The surest cure is to leave nothing to
# prepare. We build a second Keras model around the first. It takes logs, standardises
# with the *training* figures, undoes both on the way out, and adds the interval.


# %% tags=["slide-code"]
def standardised(values, kind):
    scaler = fitted.scalings[kind].input_scaler
    return (values - scaler.mean_.astype("float32")) / scaler.scale_.astype("float32")


raw_past = keras.Input(past.shape, name="past")
raw_known = keras.Input(known.shape, name="known")
log_flow = keras.ops.log(raw_past[:, :, :1])
logged = keras.ops.concatenate([log_flow, raw_past[:, :, 1:]], axis=2)
scaled = core(
    {"past": standardised(logged, "past"), "known": standardised(raw_known, "known")}
)

target = fitted.scalings["past"].target_scaler
restored = keras.layers.Rescaling(target.scale_.item(), target.mean_.item())(scaled)
offsets = forecaster.calibration.offsets().astype("float32")  # (days, 3)
flows = keras.ops.exp(keras.ops.expand_dims(restored, 2) + offsets)
serving = keras.Model({"past": raw_past, "known": raw_known}, flows)

# %% [markdown]
# `serving` takes readings in their own units, and gives back flows in m³/s. Write such
# steps with `keras.ops` and plain arithmetic. A `Lambda` layer would hold Python code,
# which Keras refuses to load by default, since it could do anything.
#
# ## Open it somewhere else
#
# To load a model in the notebook that saved it proves little, because the notebook
# still holds your functions and variables. So we start a new Python process, which has
# only the files. It forecasts from a saved example, and prints the result.

# %%
serving.save(folder / "river.keras")
example = {"past": np.float32([past]), "known": np.float32([known])}  # a batch of one
np.savez(folder / "example.npz", **example)


def python(*arguments):
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def forecast_from(code):
    finished = python("-c", code)
    assert finished.returncode == 0, finished.stderr
    return json.loads(finished.stdout)


# %% tags=["slide-code"]
with_keras = """
import keras, numpy
model = keras.saving.load_model("river.keras")
print(model.predict_on_batch(dict(numpy.load("example.npz"))).tolist())
"""
assert np.allclose(forecast_from(with_keras), expected, rtol=1e-4)

# %% [markdown]
# ## Run it with no TensorFlow
#
# TensorFlow is a large thing to install, and takes seconds to start, all for a little
# arithmetic. **ONNX** is a file format for just that arithmetic: the operations of a
# trained model, with their weights. ONNX Runtime is a far smaller library that runs
# such files, from Python and from several other languages.

# %% tags=["slide-code"]
serving(example)  # export needs one call first
serving.export(str(folder / "river.onnx"), format="onnx", verbose=False)

with_onnx = """
import sys, numpy, onnxruntime
session = onnxruntime.InferenceSession("river.onnx")
(flows,) = session.run(None, dict(numpy.load("example.npz")))
assert "tensorflow" not in sys.modules and "keras" not in sys.modules
print(flows.tolist())
"""
assert np.allclose(forecast_from(with_onnx), expected, rtol=1e-4)

# %% [markdown]
# The forecast is the same, up to rounding, and neither Keras nor TensorFlow was
# imported. Not every layer survives an export, so always make this check. Keep the
# `.keras` file too, because the exported one is only for forecasting. ONNX Runtime
# sends usage data to its maker unless `ORT_DISABLE_TELEMETRY` is set. Importing `lib`
# has set it here, and the script below sets it for itself.
#
# ## The daily script
#
# Each night another system writes `input.csv`, with the latest readings and then the
# weather forecast. Each morning our script does three things.
#
# 1. **It checks the input.** The origin is yesterday by the *clock*, and not the file's
#    last reading, so a file that has stopped arriving is noticed.
# 2. **It adds the forecast to a record**, beside the baseline's. It never changes a
#    row, so running it twice does no harm.
# 3. **It scores the record.** About 20% of the outcomes should miss an 80% interval.
#    If over half did in the last four weeks, it raises an alarm.
#
# The cell's first two lines save the rest as a file, quietly. The script needs only
# pandas and ONNX Runtime, and lives in one folder with `river.onnx` and `input.csv`.
# For a series of your own, change the columns and their possible ranges.

# %%
# %%capture
# %%writefile "{folder}/morning.py"
"""Forecast the river. Usage: python morning.py [ORIGIN], by default yesterday."""

import os
import sys
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # before the import
import onnxruntime
import pandas as pd

POSSIBLE = {"flow": (1, 1000), "rain": (0, 200), "temperature": (-40, 45)}


def checked(data, columns, days):
    table = data.reindex(index=days, columns=columns)  # what is absent becomes NaN
    for name in columns:
        bad = days[~pd.to_numeric(table[name], "coerce").between(*POSSIBLE[name])]
        if len(bad):
            sys.exit(f"No forecast: {name} is missing or impossible on {bad[0]:%F}.")
    return table.to_numpy("float32")[None]


def forecast(session, data, origin):
    steps = {part.name: part.shape[1] for part in session.get_inputs()}
    before = pd.date_range(end=origin, periods=steps["past"])
    ahead = pd.date_range(origin, periods=steps["known"] + 1)[1:]
    past = checked(data, ["flow", "rain", "temperature"], before)
    known = checked(data, ["rain", "temperature"], ahead)
    (flows,) = session.run(None, {"past": past, "known": known})
    rows = pd.DataFrame(flows[0], columns=["low", "forecast", "high"])
    return rows.assign(persistence=past[0, -1, 0], cutoff=origin, ds=ahead)


def share_missed(record, flow, origin):
    due = record[(origin - record["ds"]).dt.days.between(0, 27)]
    due = due.join(flow, on="ds").dropna()
    if due["ds"].nunique() < 14:  # too few days to judge by
        return 0
    return 1 - due["flow"].between(due["low"], due["high"]).mean()


def main(folder, origin):
    data = pd.read_csv(folder / "input.csv", index_col="date", parse_dates=True)
    if data.index.has_duplicates:
        sys.exit("No forecast: input.csv has the same date twice.")
    rows = forecast(onnxruntime.InferenceSession(folder / "river.onnx"), data, origin)

    path = folder / "record.csv"
    if not path.exists():
        rows.to_csv(path, index=False)
    record = pd.read_csv(path, parse_dates=["cutoff", "ds"])
    if not (record["cutoff"] == origin).any():
        rows.to_csv(path, mode="a", header=False, index=False)

    missed = share_missed(record, pd.to_numeric(data["flow"], "coerce"), origin)
    if missed > 0.5:
        sys.exit(f"Alarm: {missed:.0%} of recent outcomes missed the 80% interval.")


if __name__ == "__main__":
    yesterday = pd.Timestamp.today().normalize() - pd.Timedelta(days=1)
    origin = pd.Timestamp(sys.argv[1]) if len(sys.argv) > 1 else yesterday
    main(Path(__file__).parent, origin)

# %% [markdown]
# Given a message, `sys.exit` prints it and ends with a status that means failure. A
# scheduler starts the script each day: Task Scheduler on Windows, and cron elsewhere.
# This line of a crontab runs it at half past six. Set your scheduler up to tell you of
# a failure, and check that the record goes on growing.
#
# ```text
# 30 6 * * * cd river && .venv/bin/python morning.py
# ```
#
# Let us play the night's delivery, with the observed weather as a perfect forecast. We
# run the script for the origin 1 January, and then for 2 January without a new file.


# %% tags=["slide"]
def deliver(readings, origin):
    file = readings[: origin + pd.Timedelta(days=HORIZON)].tail(90).copy()
    file.loc[file.index > origin, "flow"] = np.nan
    file.to_csv(folder / "input.csv", index_label="date")


deliver(readings, origin)
assert python("morning.py", "1987-01-01").returncode == 0
print(python("morning.py", "1987-01-02").stderr.splitlines()[-1])

record = pd.read_csv(folder / "record.csv", index_col=["cutoff", "ds"])
assert np.allclose(record[["low", "forecast", "high"]], expected[0], rtol=1e-4)
record.head(3).round(1)

# %% [markdown]
# The first run recorded the forecast that we expected. The second refused the old file,
# and recorded nothing. An error is better than a wrong forecast that looks right.
#
# ## Test the alarm
#
# An alarm that has never sounded may be broken. So we plant a fault that the input
# checks cannot see: from 1 March, the supplier sends the rain in inches instead of
# millimetres. Every value is still possible. We replay the first half of 1987, with the
# fault and without it. The folded cell calls the script's `main` for each morning.

# %% alt="The share of recent outcomes outside the 80% interval, from January to June 1987. With sound input it is above the limit of one half for much of the winter, and far below it from April on. With the rain in inches from March it is higher: above the limit in early April and in June, but below it in May." tags=["hide-input"]
morning = runpy.run_path(str(folder / "morning.py"))
mornings = pd.date_range("1987-01-01", "1987-06-30")
fault = pd.Timestamp("1987-03-01")
in_inches = readings.assign(rain=readings["rain"] / 25.4)


def replay(days, readings):
    alarms = []
    for day in days:
        deliver(readings, day)
        try:
            morning["main"](folder, day)
        except SystemExit as stop:
            assert str(stop).startswith("Alarm")
            alarms.append(day)
    return alarms, pd.read_csv(folder / "record.csv", parse_dates=["cutoff", "ds"])


sound_alarms, sound = replay(mornings, readings)
assert len(sound) == len(mornings) * HORIZON  # though 1 January was run twice
sound[sound["cutoff"] < fault].to_csv(folder / "record.csv", index=False)  # rewind
alarms, faulty = replay(mornings[mornings >= fault], in_inches)

title = "The alarm sounds for the fault, but also in winter"
ax = plots.axes(title, "Date", "Outside the interval (%)")
for name, record, colour in [
    ("Rain in inches", faulty, plots.NETWORK),
    ("Sound input", sound, plots.ACTUAL),
]:
    days = mornings[14:]
    missed = [morning["share_missed"](record, readings["flow"], day) for day in days]
    ax.plot(days, 100 * np.array(missed), color=colour, label=name)
ax.axhline(50, color=plots.GREY, linestyle="--", label="Limit")
ax.axvline(fault, color=plots.GREY, linestyle=":", label="Fault begins")
ax.set_ylim(0, 100)
plots.legend(ax)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
scored = sound.join(readings["flow"], on="ds").set_index("ds").sort_index()
inside = scored["flow"].between(scored["low"], scored["high"])
by_month = losses["Untuned"].groupby(losses["ds"].dt.month).mean()
four_weeks = readings["rain"].rolling(28).sum()
early_may = pd.date_range("1987-05-01", "1987-05-10")
r.claim(
    fault_sounds=len(alarms) > 2 * sum(day >= fault for day in sound_alarms),
    winter_sounds=sum(day < fault for day in sound_alarms) > 20,
    winter_misses=inside[:"1987-02"].mean() < 0.6,
    winter_is_hard=by_month[[12, 1, 2]].mean() > 1.5 * by_month[[6, 7, 8]].mean(),
    goes_quiet=not early_may.isin(alarms).any(),
    was_dry=four_weeks[early_may[0]] < four_weeks.mean() / 2,
)

# %% [markdown]
# The fault makes the alarm sound on many more mornings{eval}`r.fault_sounds`. But the
# replay also shows two things that we did not plan.
#
# The alarm sounds through much of the winter, with nothing wrong in the
# input{eval}`r.winter_sounds`. It is right to: far too many outcomes miss the interval
# then{eval}`r.winter_misses`. Our interval has one width in logs for the whole year,
# but the network's errors are far larger in winter than in summer, as the test years
# could have told us{eval}`r.winter_is_hard`. [Adaptive
# conformal](08_intervals.py#learn-from-the-misses) would widen it after each miss.
#
# And early in May the alarm is silent, although the fault is still
# there{eval}`r.goes_quiet`. The weeks before had little rain{eval}`r.was_dry`, so its
# unit hardly mattered. An alarm on outcomes is late, and does not name the cause. So
# watch the inputs too, as an exercise does, and replay some past years before you
# settle on a limit.
#
# When an alarm sounds, go through [chapter 16's
# questions](16_decisions.py#when-to-stop-trusting-the-model). If you refit, give the
# new model a folder and a record of its own, and run both for a while before you
# switch.
#
# ## Add it to a study
#
# You need not choose between your network and the other models. `study`, from [chapter
# 11](11_your_own_data.py#all-the-steps-in-one-call), takes a forecaster of yours as one
# more member, and lets its backtest set the weights. We leave out the study's own GRU,
# to save time.

# %% tags=["slide-code", "slide"]
plan = river[:"1986"].rename_axis("ds").reset_index()
plan.loc[plan.index[-HORIZON:], "y"] = np.nan  # the days to forecast

members = {"Our network": network(**UNTUNED), "GRU": None}
result = study(plan, HORIZON, kind="level", members=members)
print(f"Our network has {result.weights['Our network'].item():.0%} of the weight")
result.scores[["MAE"]].sort_values("MAE").head(4).round(3)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
mae = result.scores["MAE"]
r.claim(
    earns_weight=result.weights["Our network"].item() > 0.05,
    combination_lower=mae["Combination"] < mae["Our network"],
)
scratch.cleanup()

# %% [markdown]
# Our network earns a share of the weight{eval}`r.earns_weight`, and the combination has
# a lower error than the network alone{eval}`r.combination_lower`. The study scores
# other origins than ours, so compare these errors only with one another. Its forecaster
# needs `lib`, and is [saved and run each
# day](11_your_own_data.py#when-the-truth-arrives) as in chapter 11.
#
# ## Takeaways
#
# - Tune on walk-forward folds, and make your own first guess one of the trials.
# - The best trial's score is too good. Measure its gain again, with new seeds and on
#   later data.
# - Put the scaling inside the model, so that nobody has to repeat it.
# - After every save or export, assert the same forecast in a new process.
# - A daily script refuses bad input, never rewrites its record, and fails loudly.
# - Test an alarm on a planted fault, and on the same days without it.
#
# ## Quiz

# %% jupyter={"source_hidden": true} tags=["remove-input"]
# Run this cell to see the quiz. It needs none of the others.
from lib.course.quizzes.showing import show_quiz

show_quiz("21_shipping")

# %% [markdown]
# Now try [the exercises](../exercises/21_shipping.py). After them only [the
# challenge](the_challenge.py) is left, in which you set out to beat the baseline on your
# own.
