# ---
# jupyter:
#   description: 'Turn a shop''s till records into orders: Croston, TSB and IMAPA, the
#     newsvendor quantile, a GRU trained on the cost, and when to refit.'
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
#   keywords: sparse demand, lumpy demand, zeros, slow movers, inventory, supply chain,
#     replenishment, reorder point, retail sales, custom loss, quantile regression,
#     hierarchical forecasting, model monitoring, concept drift, retraining, Online
#     Retail II
# ---

# %% [markdown]
# # 16. Intermittent demand: from forecast to order
#
# A shopkeeper does not want a forecast for its own sake. She wants enough on the shelf,
# and not much more, and she counts her errors in money. How many should she order?
#
# By the end you will be able to forecast products that seldom sell, derive an order
# from two costs, train a network on that cost, and watch it afterwards.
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
from keras import layers, ops

from lib import plots
from lib.data import load_retail
from lib.evaluation import corrected, tabulate, verdict
from lib.hierarchy import reconcile, summing_matrix

with warnings.catch_warnings(action="ignore"):  # a notice about progress bars
    from statsforecast.models import IMAPA, TSB, CrostonClassic

# %% [markdown]
# ## From till records to series
#
# We have two years of daily sales from a British online gift shop; [the data
# page](../data/README.md) has the details. Always look at the largest rows first.

# %%
till = load_retail()
till.nlargest(3, "sold")

# %% [markdown]
# Somebody ordered 74,215 storage jars, and cancelled on the same day. So we subtract
# each day's returns from that day's sales. We must not subtract a *later* return from
# the day of the sale, because a forecast made in between would then know the future.
#
# A *till*, or cash register, writes nothing when nothing sells. Adding up by week
# supplies those zeros. We drop the unfinished week at each end, and two Christmas weeks
# when the shop was closed.

# %%
till["units"] = (till["sold"] - till["returned"]).clip(lower=0)
till["pounds"] = till["units"] * till["price"]
weekly = till.pivot(columns="product").resample("W").sum().iloc[1:-1]
weekly = weekly[weekly["units"].sum(axis=1) > 0]

sales = weekly["units"]  # a row for each week, and a column for each product
prices = weekly["pounds"].cumsum() / sales.cumsum()  # the mean paid so far

# %% [markdown]
# The first 51 weeks are for training, the next 25 for validation, and the last 26, from
# June to December, are the test.
#
# Each Sunday we decide how many of each product to have ready for the coming week. We
# do so for every product that has sold in the last 13 weeks. Each row of `cases` is one
# such decision, with its window, the price, and the sales `y` that followed.

# %%
LAGS = list(range(-13, 0))

weeks = []
for week in range(len(LAGS), len(sales)):
    window = sales.iloc[week - len(LAGS) : week].set_axis(LAGS).T
    rows = window.assign(week=week, price=prices.iloc[week - 1], y=sales.iloc[week])
    weeks.append(rows[window.sum(axis=1) > 0].reset_index())
cases = pd.concat(weeks, ignore_index=True)

training, validation = cases.query("week < 51"), cases.query("51 <= week < 76")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.ran_on(till)
r.exact(".0f", zeros=100 * (validation["y"] == 0).mean())

# %% [markdown] tags=["slide"]
# ## Croston's method, TSB and IMAPA
#
# Of the validation outcomes, {eval}`r.zeros`% are zero. Such demand is called
# **intermittent**. We cannot hope to name the week of the next sale, but we can
# estimate the average rate.
#
# The tool is simple exponential smoothing: keep a level, and move it a share $\alpha$
# of the way towards each new value. **Croston's method** smooths two series, the
# *sizes* of the sales and the *waits* between them. Six units every three weeks is two
# a week:
#
# $$\text{rate} = \frac{\text{smoothed size}}{\text{smoothed wait}} .$$
#
# It learns only when something sells. **TSB**, named after Teunter, Syntetos and Babai,
# multiplies the size by the smoothed *chance* of a sale, which it updates every week.


# %% tags=["slide-code"]
def smooth(values, alpha):
    level = values[0]
    for value in values[1:]:
        level = level + alpha * (value - level)
    return level


def croston(y):
    waits = np.diff(np.flatnonzero(y), prepend=-1)  # the first is from the start
    return smooth(y[y > 0], 0.1) / smooth(waits, 0.1)


def tsb(y):
    return smooth(y[y > 0], 0.1) * smooth(1.0 * (y > 0), 0.05)


# %% [markdown]
# **IMAPA** removes the zeros by adding up. It smooths the totals of blocks of one week,
# of two, and so on, and averages the weekly rates that they give.
#
# statsforecast has all three. We check our two against it, on a product that stops
# selling. What will each method do after the last sale?

# %%
methods = {"Croston": CrostonClassic(), "TSB": TSB(0.1, 0.05), "IMAPA": IMAPA()}
fading = sales["47592B"].to_numpy()[:51]

assert np.isclose(croston(fading), methods["Croston"].forecast(fading, 1)["mean"][0])
assert np.isclose(tsb(fading), methods["TSB"].forecast(fading, 1)["mean"][0])

# %% alt="Bars show one product's weekly sales, which are occasional and then stop in the summer. After the last sale, Croston's forecast stays flat, while TSB's falls slowly and IMAPA's comes close to zero." tags=["hide-input"]
faded = pd.DataFrame()
for name, method in methods.items():
    for week in range(1, 51):
        faded.loc[week, name] = method.forecast(fading[:week], 1)["mean"][0]

title = "Croston's method never notices that sales have stopped"
ax = plots.axes(title, "Week", "Units")
ax.bar(range(51), fading, color="#C9C9C9", label="Sales")
looks = [("-", "#0072B2"), ("--", "#009E73"), ("-.", "#882255")]
for name, (dashes, colour) in zip(faded, looks, strict=True):
    ax.plot(faded[name], dashes, color=colour, label=name)
plots.legend(ax)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
left = faded.iloc[-1] / faded.iloc[-15]
r.claim(only_croston_stays=left["Croston"] == 1 and left[["TSB", "IMAPA"]].max() < 0.6)

# %% [markdown]
# TSB and IMAPA fade, while Croston's method would forecast the same rate for
# ever{eval}`r.only_croston_stays`.
#
# ## MAE rewards forecasting nothing
#
# We now give every case each method's rate, from the product's sales since its first.
# Then we score the slow sellers: the validation cases whose window is mostly zeros. We
# add a forecast that is always zero, and measure errors in pounds. Which will have the
# lowest MAE?

# %%
histories = []
for product, week in zip(cases["product"], cases["week"], strict=True):
    histories.append(np.trim_zeros(sales[product].to_numpy()[:week], "f"))

rates = pd.DataFrame({"Zero": 0.0}, cases.index)
for name, method in methods.items():
    rates[name] = [method.forecast(y, 1)["mean"][0] for y in histories]

# %% tags=["slide"]
slow = validation[validation[LAGS].median(axis=1) == 0]
scores = pd.DataFrame()
for name in rates:
    error = (rates[name][slow.index] - slow["y"]) * slow["price"]
    scores.loc[name, "MAE £"] = error.abs().mean()
    scores.loc[name, "RMSE £"] = np.sqrt((error**2).mean())
scores.round(1)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.claim(
    zero_wins=scores["MAE £"].idxmin() == "Zero",
    only_imapa=scores["RMSE £"].rank()["Zero"] == 2,
    imapa_leads=scores["RMSE £"].idxmin() == "IMAPA",
)

# %% [markdown]
# Zero wins{eval}`r.zero_wins`, and a shop that followed it would sell nothing. The MAE
# is lowest at the *median*, and when most weeks are empty, the median is zero. The
# squared error is lowest at the *mean*, which is the rate that we wanted. So judge a
# rate by RMSE. By that measure IMAPA leads{eval}`r.imapa_leads`, and only it beats
# zero{eval}`r.only_imapa`. These weeks follow Christmas, when many products stop
# selling, and with these fixed settings the other two are slow to forget. IMAPA fits
# its own $\alpha$.
#
# ## How many to order
#
# The mean is not the right order either, because the two ways of being wrong do not
# cost the same. A sale that we miss loses its profit. A unit that is left over costs
# storage, and may have to be sold cheaply. The records hold no costs, so we assume
# some.

# %%
SHORTAGE = 0.4  # of the price, for each unit too few; try 0.2 to 0.9
LEFTOVER = 0.1  # for each unit too many
RATIO = SHORTAGE / (SHORTAGE + LEFTOVER)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.exact(".2f", ratio=RATIO)

# %% [markdown] tags=["slide"]
# Write $c_s$ for `SHORTAGE` and $c_l$ for `LEFTOVER`. Suppose that our stock is enough
# with probability $p$. Should we add one more unit? With probability $1 - p$ it sells,
# and saves us $c_s$. With probability $p$ it is left over, and costs $c_l$. So we keep
# adding until $(1 - p)\,c_s = p\,c_l$, which is when
#
# $$p = \frac{c_s}{c_s + c_l} .$$
#
# This is the **newsvendor problem**, and $p$ is its **critical ratio**. The best order
# is that quantile of demand. Ours is {eval}`r.ratio`. To check, we hold the same stock
# of one product all through the first year, and try every size.

# %% alt="Weekly cost against the stock held each week. The cost of shortages falls, that of leftovers rises, and their sum is a shallow valley. A dot at the critical quantile marks its lowest point, to the right of a line at the mean." tags=["hide-input"]
demand, sizes = sales["20727"].to_numpy()[:51], np.arange(601)
miss = prices["20727"].iloc[50] * (demand - sizes[:, None])
short, over = SHORTAGE * miss.clip(0).mean(1), LEFTOVER * (-miss).clip(0).mean(1)
best = int(np.quantile(demand, RATIO, method="inverted_cdf"))
assert np.isclose((short + over)[best], (short + over).min())

title = f"The cheapest order is the {RATIO:.2f} quantile of demand"
ax = plots.axes(title, "Units ready each week", "Cost (£ a week)")
ax.plot(sizes, short, "--", color="#0072B2", label="Shortages")
ax.plot(sizes, over, "-.", color="#009E73", label="Leftovers")
ax.plot(sizes, short + over, "-o", markevery=[best], color=plots.ACTUAL, label="Both")
ax.axvline(demand.mean(), color=plots.GREY, linestyle=":", label="Mean demand")
plots.legend(ax)

# %% [markdown]
# What we order above the mean is **safety stock**. The cost in this picture is the
# [pinball loss](08_intervals.py#a-network-that-forecasts-quantiles) of chapter 8, in
# pounds, and we shall score every method by it. To keep things simple, each week is
# charged on its own.


# %%
def weekly_cost(rows, orders):
    miss = rows["price"] * (rows["y"] - np.round(orders))
    return np.maximum(SHORTAGE * miss, -LEFTOVER * miss).groupby(rows["week"]).sum()


# %% [markdown]
# ## Rules to beat
#
# A simple rule multiplies a rate by a safety factor. To our rates we add the smoothed
# level of the window, and the critical quantile of its last few weeks.

# %%
windows = cases[LAGS].to_numpy()
for alpha in [0.1, 0.2, 0.3, 0.4, 0.5]:
    rates[f"Smoothed level, alpha {alpha}"] = smooth(windows.T, alpha)
for recent in [4, 8, 13]:
    rates[f"Quantile of {recent} weeks"] = np.quantile(windows[:, -recent:], RATIO, 1)


# %% [markdown]
# `best_rule` tries each of them with each factor. It picks the pair that would have
# cost least on the past cases, which are the same cases that the network will learn
# from.


# %%
def best_rule(past, rows):
    costs = {}
    for name in rates:
        for factor in np.arange(0.5, 3, 0.125):
            costs[name, factor] = weekly_cost(past, factor * rates[name][past.index])
    name, factor = pd.DataFrame(costs).mean().idxmin()
    print(f"The best rule: {name}, times {factor}")
    return factor * rates[name][rows.index]


# %% [markdown]
# ## A network trained on the cost
#
# Thirteen weeks say little about one product, but we have hundreds, so we train a
# global model, as in [chapter 12](12_many_series.py). We divide each window by its
# mean, so that all products look alike, and take square roots to shrink the bulk
# purchases. A second feature, the log of the mean revenue, tells small sellers from
# large.


# %%
def prepare(rows):
    scale = rows[LAGS].mean(axis=1).to_numpy()
    X = np.empty((len(rows), len(LAGS), 2))
    X[:, :, 0] = np.sqrt(rows[LAGS].div(scale, axis=0))
    X[:, :, 1] = np.log(scale * rows["price"].to_numpy())[:, np.newaxis] / 5
    return X, scale


# %% [markdown]
# The one output is the order, in units of that scale. The loss charges for each unit
# too few or too many. A *sample weight* then multiplies each case's loss by its scale
# and price, so that Keras minimises the cost in pounds. With `Flatten` in place of the
# GRU, we get a linear rival with the same inputs and loss.


# %% tags=["slide-code"]
def cost(y, order):
    return ops.maximum(SHORTAGE * (y - order), LEFTOVER * (order - y))


def learned_orders(kind, past, rows, learning_rate, seed=0):
    keras.utils.set_random_seed(seed)
    reader = layers.GRU(16) if kind == "GRU" else layers.Flatten()
    model = keras.Sequential([keras.Input((len(LAGS), 2)), reader, layers.Dense(1)])
    rate = keras.optimizers.schedules.CosineDecay(learning_rate, 20 * len(past) // 256)
    model.compile(keras.optimizers.Adam(rate), loss=cost, jit_compile=True)

    X, scale = prepare(past)
    y, pounds = past["y"].to_numpy() / scale, past["price"].to_numpy() * scale
    model.fit(X, y, sample_weight=pounds, epochs=20, batch_size=256, verbose=0)

    X, scale = prepare(rows)
    return scale * np.array(model(X))[:, 0].clip(0)


# %% [markdown]
# Each model chooses its learning rate on the validation weeks.

# %%
tuning = pd.DataFrame()
for kind in ["Linear", "GRU"]:
    for rate in [0.003, 0.01, 0.03]:
        orders = learned_orders(kind, training, validation, rate)
        tuning.loc[kind, rate] = weekly_cost(validation, orders).mean()
tuning.rename_axis(columns="£ a week, with rate").round(-1).astype(int)

# %% [markdown]
# ## The test, in pounds
#
# *Do the GRU's orders cost less than the best rule's, and than the linear model's?*
# Everything learns again from all the weeks before the test, which is [not a fresh
# one](../docs/test-periods.md). The two Keras models get five seeds each.

# %%
past, test = cases.query("week < 76"), cases.query("week >= 76")
orders = {"Recent mean": test[LAGS].mean(axis=1), "Best rule": best_rule(past, test)}
for kind in ["Linear", "GRU"]:
    rate = tuning.loc[kind].idxmin()
    for seed in range(5):
        orders[f"{kind}#{seed}"] = learned_orders(kind, past, test, rate, seed)

# %% [markdown]
# Beside the cost we show the **service level**: the share of cases in which the stock
# was enough. It should be near the critical ratio.

# %% tags=["slide"]
costs, results = pd.DataFrame(), pd.DataFrame()
for name, order in orders.items():
    costs[name] = weekly_cost(test, order)
    results.loc[name, "£ a week"] = costs[name].mean()
    results.loc[name, "Service level %"] = 100 * (test["y"] <= order.round()).mean()
results.groupby(lambda name: name.split("#")[0], sort=False).mean().round().astype(int)

# %% [markdown]
# Products share their busy weeks, so they are not separate evidence. We test the whole
# shop's cost, over the 26 weekly origins. `losses=True` tells `verdict` that the
# columns hold losses, and not forecasts.

# %% tags=["slide"]
table = costs.assign(unique_id="Shop", ds=costs.index, cutoff=costs.index - 1)
table["y"] = test.groupby("week")["y"].sum()
table["Linear"] = costs.filter(like="Linear").mean(axis=1)

verdicts = {}
for rival in ["Recent mean", "Best rule", "Linear"]:
    verdicts[rival] = verdict(table, "GRU", [rival], losses=True)
tabulate(corrected(verdicts)).rename_axis("GRU against").round(2)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
for label, found in zip(["mean", "rule", "linear"], verdicts.values(), strict=True):
    ends = {f"orders_{label}_low": found.low, f"orders_{label}_high": found.high}
    r.margin(".0f", **{f"orders_{label}": found.skill}, **ends)
over_mean, over_rule, over_linear = corrected(verdicts).values()
r.claim(
    beats_mean=over_mean.outcome == "better",
    just_ahead=0 < over_rule.low < 2 and 0 < over_linear.low < 2,
    borderline=all(0.02 < found.p_value < 0.15 for found in [over_rule, over_linear]),
    rule_gets_most=over_rule.skill < over_mean.skill / 3,
)

# %% [markdown]
# The GRU saves {eval}`r.orders_mean`% of the cost of ordering the recent
# mean{eval}`r.beats_mean`. But the best rule gets most of that saving
# too{eval}`r.rule_gets_most`. The large gain comes from following recent sales, and
# from aiming at the right quantile.
#
# Beyond that, the GRU saves {eval}`r.orders_rule`% against the rule and
# {eval}`r.orders_linear`% against the linear model. Both intervals lie just above
# zero{eval}`r.just_ahead`. Once the p-values allow for three comparisons, both are
# borderline{eval}`r.borderline`. So the network probably has a small lead, which
# another half-year should confirm before the shop relies on it.
#
# ## Stock for a lead time
#
# Suppliers seldom deliver overnight. The **lead time** is the wait for a delivery. If
# it is three weeks and we order weekly, today's stock and order must cover the *total*
# demand of four weeks. But quantiles do not add up. If a product sells in one week out
# of ten, its 80% quantile is zero every week. Yet over four weeks it has one chance in
# three of selling.
#
# The cure is to draw **sample paths**: many possible futures, each of which we add up
# *before* taking the quantile. Here each week of a path repeats a random week of one
# product's window.

# %% tags=["slide-code", "slide"]
COVER = 4  # weeks that the stock must last; try 2 to 8
window = sales["20727"].to_numpy()[38:51]
paths = np.random.default_rng(0).choice(window, (1000, COVER))

added = np.quantile(paths, RATIO, axis=0).sum()
of_totals = np.quantile(paths.sum(axis=1), RATIO)
print(f"Quantiles added up: {added:.0f} units. Quantile of the totals: {of_totals:.0f}")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.spelled(lead=COVER)
r.claim(paths_hold_less=of_totals < added)

# %% [markdown]
# For a rare seller, adding the quantiles gave too little stock. For this steady one it
# gives too much for {eval}`r.lead` weeks{eval}`r.paths_hold_less`, because good and bad
# weeks partly cancel. In [chapter 18](18_sample_paths.py) a network draws the paths.
#
# ## Make the products add up
#
# The buyer plans by product and the accountant plans for the shop, and they should
# expect the same future. Forecasts are **coherent** if the parts add up to the whole,
# and making them so is **reconciliation**. It applies to means, which add up, and not
# to orders.
#
# **Bottom-up** takes the sum of the products' forecasts as the shop's. But the total
# shows a season that is lost in the noise of any one product. **Top-down** forecasts
# the total, here by the same week of last year, and divides it in proportion to the
# products' own forecasts. We try both on the validation weeks.

# %%
week, actual = validation["week"], validation["y"] * validation["price"]
bottom_up = rates["IMAPA"][validation.index] * validation["price"]
last_year = weekly["pounds"].sum(axis=1).to_numpy()[week - 51]
top_down = last_year * bottom_up / bottom_up.groupby(week).transform("sum")

rmse = pd.DataFrame()
for name, forecast in {"Bottom-up": bottom_up, "Top-down": top_down}.items():
    error = forecast - actual
    rmse.loc[name, "Shop"] = np.sqrt((error.groupby(week).sum() ** 2).mean())
    rmse.loc[name, "Products"] = np.sqrt((error**2).mean())
rmse.rename_axis(columns="RMSE £").round().astype(int)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
later = [(f - actual).groupby(week).sum().iloc[6:] ** 2 for f in (bottom_up, top_down)]
r.claim(
    total_helps=(rmse.loc["Top-down"] < rmse.loc["Bottom-up"]).all(),
    one_event=later[0].mean() < later[1].mean(),
)

# %% [markdown]
# Last year's total is the better forecast for the shop, and it improves those of the
# products too{eval}`r.total_helps`. Its whole lead comes from the first six
# weeks{eval}`r.one_event`, when trade falls after Christmas. That is one event, so do
# not conclude that top-down always wins.
#
# ## Let every forecast count: MinT
#
# Bottom-up ignores the shop's forecast, and top-down believes it completely. Between
# them lies a compromise: move *every* forecast until they agree, and move the least
# certain ones the most.
#
# Say that tea is forecast at £10, buns at £20, and the two together at £38. That leaves
# a gap of £8. We measure each forecast's uncertainty by the *variance* of its errors,
# which is their mean square. Say that it is 4 for the total, 1 for tea and 3 for buns.
# Each forecast closes the gap by its share of those. Where will the total end up?

# %% tags=["slide-code", "slide"]
base, variances = np.array([38, 10, 20]), np.array([4, 1, 3])  # total, tea, buns
gap = base[0] - base[1:].sum()
agreed = base + np.array([-1, 1, 1]) * gap * variances / variances.sum()
print("Total £{:.0f} = tea £{:.0f} + buns £{:.0f}".format(*agreed))

# %% [markdown] tags=["slide"]
# The total has half of the variance, so it goes half of the way.
#
# With several totals, such as one for each town and one for each product, we need
# matrices. The **summing matrix** $S$ has a row for every series and a column for each
# part, with a 1 where the series includes that part. Put the forecasts in $\hat y$, and
# the variances on the diagonal of a matrix $W$. Then the coherent forecasts are
#
# $$\tilde y = S\,(S^\top W^{-1} S)^{-1} S^\top W^{-1}\,\hat y .$$
#
# This is a regression of the forecasts on the columns of $S$, in which an uncertain
# forecast has little weight: **weighted least squares**. It must give the same answer
# as before, and so must `lib`.

# %%
S = np.array([[1, 1], [1, 0], [0, 1]])
weighted = S.T @ np.linalg.inv(np.diag(variances))
assert np.allclose(S @ np.linalg.solve(weighted @ S, weighted @ base), agreed)

S = summing_matrix({"Total": ["Tea", "Buns"]}, ["Tea", "Buns"])
assert np.allclose(reconcile(base, S, variances), agreed)

# %% [markdown]
# Errors also go together: a quiet week is quiet for tea and for buns. Fill the rest of
# $W$ with the *covariances*, the mean products of two series' errors, and the formula
# is **MinT**, or minimum trace. If the forecasts are unbiased and $W$ is right, it
# makes the sum of all the error variances as small as it can be. [Hyndman and
# Athanasopoulos](https://otexts.com/fpp2/reconciliation.html) give the details. A short
# backtest measures so many covariances badly, so in practice they are shrunk towards
# zero.
#
# Now for the shop, with variances alone. We have no earlier errors for last year's
# total. So for every series we use persistence's errors instead: the changes from week
# to week within the window.

# %% tags=["slide"]
changes = np.diff(validation[LAGS]) * validation[["price"]].to_numpy()
of_product = pd.Series(np.mean(changes**2, axis=1), validation.index)
shop_changes = weekly["pounds"].sum(axis=1).diff()
of_shop = (shop_changes**2).rolling(len(LAGS) - 1).mean().to_numpy()[week - 1]

gap = last_year - bottom_up.groupby(week).transform("sum")
share = of_product / (of_shop + of_product.groupby(week).transform("sum"))
error = bottom_up + share * gap - actual
rmse.loc["Weighted", "Shop"] = np.sqrt((error.groupby(week).sum() ** 2).mean())
rmse.loc["Weighted", "Products"] = np.sqrt((error**2).mean())
rmse.rename_axis(columns="RMSE £").round().astype(int)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
gain = 100 * (1 - rmse.loc["Weighted"] / rmse.loc["Bottom-up"])
r.exact(".0f", weighted_shop=gain["Shop"], weighted_products=gain["Products"])
after = (error.groupby(week).sum().iloc[6:] ** 2).mean()
r.claim(
    weighted_between=(rmse.rank().loc["Weighted"] == 2).all() and gain.min() > 0,
    weighted_later=after < min(later[0].mean(), later[1].mean()),
)

# %% [markdown]
# The compromise cuts bottom-up's RMSE by {eval}`r.weighted_shop`% for the shop and by
# {eval}`r.weighted_products`% for the products, but stays behind
# top-down{eval}`r.weighted_between`. After the first six weeks, it has the lowest RMSE
# of the three for the shop{eval}`r.weighted_later`. No method wins everywhere, and
# these are too few weeks to rank them by. So [`course
# forecast`](../docs/forecasting.md#totals) tries bottom-up, weighted least squares and
# MinT on your own file, and takes the one that its backtest prefers.
#
# ## When to stop trusting the model
#
# The cost rises in busy weeks even if the model is sound, so it makes a poor alarm.
# Watch a number whose proper value you know: the bias of a mean should be zero, and the
# service level should be near the critical ratio. Here is the GRU's, over the latest
# four weeks, with limits five points on each side of that aim.

# %% alt="The GRU's service level from July to December 2011, with a grey band for its limits. It starts near the middle of the band, and sinks to its lowest in the autumn." tags=["hide-input"]
enough = test["y"] <= orders["GRU#0"].round()
service = 100 * enough.groupby(sales.index[test["week"]]).mean().rolling(4).mean()

title = "The service level sinks as Christmas comes near"
ax = plots.axes(title, "Last of the four weeks", "Service level (%)")
aim = 100 * RATIO
ax.axhspan(aim - 5, aim + 5, color=plots.GREY, alpha=0.2, label="Limits")
ax.plot(service, ".-", color=plots.NETWORK, label="GRU")
plots.legend(ax)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.claim(autumn_low=service["2011-10":].min() < aim - 5 < service[:"2011-08"].mean())

# %% [markdown]
# It falls below the lower limit in the autumn{eval}`r.autumn_low`. The network is not
# told the time of year, so it cannot see Christmas coming, and training it again would
# not help. When an alarm sounds, ask these in turn:
#
# 1. **Is the data wrong?** Look for a closed week or a cancelled order.
# 2. **Has something happened that the model cannot see?** Give it that input, as in
# [chapter 13](13_inputs_and_trees.py).
# 3. **Has the pattern itself changed?** Then refit, and run the new model beside the
# old one before you switch.
#
# ## Takeaways
#
# - On slow sellers, MAE rewards a forecast of zero. Judge a rate by RMSE, and prefer a
#   method that fades when sales stop.
# - An order is a quantile, which the two costs choose. Train on that cost, and score in
#   money.
# - Means add up and quantiles do not. For a total, add up sample paths first.
# - To make parts and totals agree, move each forecast by its share of the uncertainty.
# - Watch the bias and the service level, and find the cause before you refit.
#
# ## Quiz

# %% jupyter={"source_hidden": true} tags=["remove-input"]
# Run this cell to see the quiz. It needs none of the others.
from lib.course.quizzes.showing import show_quiz

show_quiz("16_decisions")

# %% [markdown]
# Now try [the exercises](../exercises/16_decisions.py).
