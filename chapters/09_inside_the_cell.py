# ---
# jupyter:
#   description: Write the simple RNN, GRU and LSTM cells in NumPy, count their weights,
#     see how gradients vanish, and repair a network that forgets.
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
#   keywords: how an LSTM works, LSTM explained, from scratch, equations, forget gate,
#     cell state, number of parameters, long-term dependencies, long sequences, gradient
#     clipping
# ---

# %% [markdown]
# # 9. RNN, GRU and LSTM cells: gates and vanishing gradients
#
# So far an LSTM has been one line of Keras and a promise: that it can use the early
# part of a long window. That will matter for the seasonal series of the next chapter.
# What does a cell compute, and how far back can it really learn to look?
#
# By the end you will be able to write all three of Keras's RNN cells in NumPy, count
# their weights, measure how far back a gradient reaches, and repair a network that
# cannot learn a long lag.
#
# *About 35 minutes to read, and about a minute to run.*

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
from lib.course.results import Results

r = Results()
r.ran_on("sequences that it generates itself")

# %%
from functools import partial

import keras
import numpy as np
import pandas as pd
import tensorflow as tf

from lib import plots
from lib.networks.training import train
from lib.plots import cells

# %% [markdown] tags=["slide"]
# ## The simple cell
#
# A cell is a function from the old hidden state and one step of input to the new state.
# Here is the cell of [chapter 1](01_simple_rnn.py) again, with $t$ counting the steps
# of the window from 1 to $w$:
#
# $$\mathbf s_t = \tanh(\mathbf x_t W + \mathbf s_{t-1} U + \mathbf b)$$
#
# The input $\mathbf x_t$ is a row of $d$ features and the state $\mathbf s_t$ is a row
# of $n$ units. So $W$ has shape $d \times n$, $U$ has shape $n \times n$, and
# $\mathbf b$ holds $n$ *biases*: constants that are added, unrelated to the bias of a
# forecast. Keras calls the three `kernel`, `recurrent_kernel` and `bias`.

# %% alt="The old state and the input both enter one box, which multiplies them by weights, adds them and takes tanh. The new state leaves it. There is no way round the box."
cells.simple("In the simple cell, the only way forward is through the weights")

# %% [markdown]
# In NumPy the equation is one line. `run` applies it to each step in turn, starting
# from zeros, for many windows at once. A step returns a dictionary, because the other
# cells have more to report, such as a second vector, `c`.


# %% tags=["slide-code"]
def simple_step(x, old, W, U, b):
    return {"s": np.tanh(x @ W + old["s"] @ U + b)}


def run(step, weights, X):
    """Everything that the cell computes, each as (samples, steps, units)."""
    zeros = np.zeros((len(X), len(weights[1])))
    trace = [{"s": zeros, "c": zeros}]
    for t in range(X.shape[1]):
        trace.append(step(X[:, t], trace[-1], *weights))
    return {key: np.stack([now[key] for now in trace[1:]], axis=1) for key in trace[1]}


# %% [markdown]
# We give a Keras layer and our function the same weights and the same windows, and
# compare every unit at every step. `return_sequences=True` makes the layer return all
# its states instead of just the last.
#
# We draw the weights ourselves. Most biases of a new layer are zero, so with those a
# function that forgot a bias could pass.


# %%
def compare(cell, step):
    rng = np.random.default_rng(42)
    X = rng.normal(size=(8, 10, 3))  # 8 windows of 10 steps and 3 features
    layer = getattr(keras.layers, cell)(4, return_sequences=True)
    layer.build(X.shape)
    weights = [rng.normal(0, 0.5, w.shape) for w in layer.get_weights()]
    layer.set_weights(weights)
    assert np.allclose(run(step, weights, X)["s"], layer(X), atol=1e-5)
    print(f"{cell} agrees. Shapes of W, U and b:", *(w.shape for w in weights))


compare("SimpleRNN", simple_step)

# %% [markdown]
# They agree to within rounding.
#
# ## Why the past fades
#
# A *gradient* says how far one number moves when another is changed a little. Training
# needs the gradient of the loss with respect to each weight, and an early step reaches
# the loss only through all the later ones.
#
# Take a cell with a single unit, so that $U$ is one number, $u$. Change the old state a
# little, and the new one moves by that change times
#
# $$\frac{\partial s_t}{\partial s_{t-1}} = u\,(1 - s_t^2) .$$
#
# The bracket is the slope of $\tanh$. It is 1 when the state is zero, and smaller
# everywhere else. A change that has $k$ steps to travel is multiplied by $k$ such
# factors, and we call $k$ its **lag**.

# %% tags=["slide"]
factors = pd.Series([0.5, 0.8, 0.98, 1.2])
powers = pd.DataFrame({"Lag 1": factors, "Lag 10": factors**10, "Lag 50": factors**50})
powers.set_index(factors.rename("Factor")).map("{:.2g}".format)

# %% [markdown] tags=["slide"]
# If the factors are below 1, the early steps have almost no effect on how the weights
# are corrected: the **vanishing gradient**. If they are above 1, the correction is
# enormous: the **exploding gradient**. With many units each factor is a matrix, and the
# trouble is the same; [Pascanu, Mikolov and Bengio](https://arxiv.org/abs/1211.5063)
# analyse it.
#
# Only $0.98$ does neither by lag 50. We want a cell that can hold its factor just under
# 1 while it has something to keep, and drop it when it has something new to store.
#
# ## The GRU: keep or replace
#
# A **gate** is a layer whose outputs lie between 0 and 1, and are used to multiply
# something else. At 1 it is open and lets everything through; at 0 it is shut. It gets
# that range from the *sigmoid* function:
#
# $$\sigma(a) = \frac{1}{1 + e^{-a}}$$
#
# Thus $\sigma(0)$ is a half, $\sigma(4)$ is about $0.98$ and $\sigma(-4)$ about $0.02$.
# The **gated recurrent unit** (GRU) has two gates, the *update gate* $\mathbf z$ and
# the *reset gate* $\mathbf r$. Each has weights of its own, and a value for every unit:
#
# $$\mathbf z_t = \sigma(\mathbf x_t W_z + \mathbf s_{t-1} U_z + \mathbf b_z)$$
#
# $$\mathbf r_t = \sigma(\mathbf x_t W_r + \mathbf s_{t-1} U_r + \mathbf b_r)$$
#
# Next it works out a **candidate** $\mathbf g$ for the new state. This is the simple
# cell, except that the old state's contribution $\mathbf p$, with a bias $\mathbf b'_g$
# of its own, passes through the reset gate. At 0, the candidate ignores the past. The
# sign $\odot$ means multiplying unit by unit, like NumPy's `*`.
#
# $$\mathbf p_t = \mathbf s_{t-1} U_g + \mathbf b'_g$$
#
# $$\mathbf g_t = \tanh(\mathbf x_t W_g + \mathbf b_g + \mathbf r_t \odot \mathbf p_t)$$
#
# Last, the update gate blends the old state with the candidate:
#
# $$\mathbf s_t = \mathbf z_t \odot \mathbf s_{t-1} + (1 - \mathbf z_t) \odot \mathbf g_t$$
#
# The update gate stands on the *old* state's path. Open, at 1, it keeps that state and
# leaves no room for the candidate; shut, it replaces it. (Some texts swap $\mathbf z$
# and $1 - \mathbf z$; we follow Keras.)

# %% alt="A GRU. A bold line carries the old state across the top, where it is multiplied by the update gate. The candidate, times one minus the update gate, is added to it. The reset gate feeds the candidate. The old state and the input feed both gates and the candidate."
cells.gru("A GRU gives the state a path that goes round the weights")

# %% [markdown]
# The shaded boxes have weights and the white ones do not. Follow the bold line: it
# meets no matrix and no $\tanh$. Along it, the factor for one step is simply
# $\mathbf z_t$, which the network can learn to set.
#
# Keras stores the three $W$ matrices side by side in one array, in the order $z, r, g$,
# and likewise the three $U$. So we multiply once and cut the result in three. The bias
# has two rows: `b[0]` goes with the input and `b[1]` with the state. In a gate they are
# simply added.


# %% tags=["slide-code"]
def sigmoid(a):
    return 1 / (1 + np.exp(-a))


def gru_step(x, old, W, U, b):
    x_z, x_r, x_g = np.split(x @ W + b[0], 3, axis=1)
    s_z, s_r, p = np.split(old["s"] @ U + b[1], 3, axis=1)
    update, reset = sigmoid(x_z + s_z), sigmoid(x_r + s_r)
    g = np.tanh(x_g + reset * p)
    return {"s": update * old["s"] + (1 - update) * g, "z": update, "r": reset}


compare("GRU", gru_step)

# %% [markdown] tags=["slide"]
# This is Keras's default form. An exercise builds [the
# other](https://keras.io/2/api/layers/recurrent_layers/gru), `reset_after=False`.
#
# ## The LSTM: a separate memory
#
# The LSTM of [chapter 2](02_univariate_monthly.py) is the older design, and has more
# parts. It keeps a **memory** $\mathbf c$, also called the cell state, apart from the
# hidden state that it shows to the next layer. It has an *input gate*, a *forget gate*,
# a candidate and an *output gate*, all four built like the simple cell:
#
# $$\mathbf i_t = \sigma(\mathbf x_t W_i + \mathbf s_{t-1} U_i + \mathbf b_i)$$
#
# $$\mathbf f_t = \sigma(\mathbf x_t W_f + \mathbf s_{t-1} U_f + \mathbf b_f)$$
#
# $$\mathbf g_t = \tanh(\mathbf x_t W_g + \mathbf s_{t-1} U_g + \mathbf b_g)$$
#
# $$\mathbf o_t = \sigma(\mathbf x_t W_o + \mathbf s_{t-1} U_o + \mathbf b_o)$$
#
# The forget gate says how much of the memory to keep, and the input gate how much of
# the candidate to add. The output gate says how much of the result to show:
#
# $$\mathbf c_t = \mathbf f_t \odot \mathbf c_{t-1} + \mathbf i_t \odot \mathbf g_t$$
#
# $$\mathbf s_t = \mathbf o_t \odot \tanh(\mathbf c_t)$$

# %% alt="An LSTM. A bold line carries the memory across the top, where it is multiplied by the forget gate. The input gate times the candidate is added to it. A branch takes the new memory through tanh and multiplies it by the output gate to give the hidden state."
cells.lstm("In an LSTM, that path carries a memory of its own")

# %% [markdown]
# The forget gate plays the part of the GRU's $\mathbf z$, and again 1 means keep. The
# input gate takes the place of $1 - \mathbf z$, so an LSTM can add something new
# without giving up anything old. Its memory can therefore grow beyond 1, as a running
# total would, though its hidden state cannot.
#
# Keras stores the four blocks in the order $i, f, g, o$.


# %% tags=["slide-code"]
def lstm_step(x, old, W, U, b):
    i, f, g, o = np.split(x @ W + old["s"] @ U + b, 4, axis=1)
    c = sigmoid(f) * old["c"] + sigmoid(i) * np.tanh(g)
    return {"s": sigmoid(o) * np.tanh(c), "c": c}


compare("LSTM", lstm_step)

# %% [markdown]
# ## Count the weights
#
# Every shaded box in the diagrams is a block with a $W$, a $U$ and a $\mathbf b$, which
# makes
#
# $$dn + n^2 + n = n\,(d + n + 1)$$
#
# weights, or *parameters*. The simple cell has one block and the LSTM four. The GRU has
# three, each with $n$ extra biases. Try it on paper for the LSTM of [chapter
# 3](03_multivariate_one_step.py), with 5 features and 32 units, before you read the
# table.

# %% tags=["slide"]
d, n = 5, 32
block = n * (d + n + 1)
by_hand = {"SimpleRNN": block, "GRU": 3 * (block + n), "LSTM": 4 * block}

counts = pd.DataFrame({"By hand": by_hand, "Keras": 0})
for cell in by_hand:
    model = keras.Sequential([keras.Input((50, d)), getattr(keras.layers, cell)(n)])
    counts.loc[cell, "Keras"] = model.count_params()
assert counts["By hand"].equals(counts["Keras"])
counts

# %% [markdown]
# The window is not in the formula: a longer one costs time, but no weights. The units
# are in it twice, so doubling them nearly quadruples the count.
#
# So many weights can memorise a short series. Anything that holds a model back from
# doing so is called **regularisation**; early stopping and ridge's penalty are two
# kinds. **Weight decay** does for a network what that penalty does for ridge.
# **Dropout** sets a random share of a layer's outputs to zero during training, so that
# the network cannot depend on any one unit.
#
# ## How far back does the gradient reach?
#
# Three settings fix the size of our experiments.

# %%
WINDOW = 60  # try 36 to 96, in multiples of 12
UNITS = 16  # try 8 to 64
SEEDS = [42, 43, 44]  # try two to five of them

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
r.exact(".0f", units=UNITS, long_lag=WINDOW - 10)
r.spelled(window=WINDOW, seeds=len(SEEDS))
r.spelled(patches=WINDOW // 12, patch_lag=WINDOW // 12 - 1)
r.claim(bias_fits=abs(1 + np.exp(4) - WINDOW) < 12)

# %% [markdown]
# Our networks will have {eval}`r.units` units and a `Dense` output, and will read
# windows of {eval}`r.window` steps and two features. The first feature is random noise.
# The second is a *mark*, which is 1 at a single step and 0 at the others. The task will
# be to report the value at the marked step.
#
# The optimizer has one new setting. `global_clipnorm=1` scales the gradient down
# whenever its overall size, across all the weights, is more than 1. This is **gradient
# clipping**, the usual guard against an explosion. It does nothing for a gradient that
# vanishes.

# %%
CELLS = ["SimpleRNN", "GRU", "LSTM"]


def build(shape, outputs, cell):
    layer = getattr(keras.layers, cell)(UNITS)
    model = keras.Sequential([keras.Input(shape), layer, keras.layers.Dense(outputs)])
    model.compile(keras.optimizers.Adam(0.01, global_clipnorm=1), loss="mse")
    return model


designs = {}
for cell in CELLS:
    designs[cell] = partial(build, cell=cell)


# %%
def marked_windows(count, lags, seed):
    """Windows with a mark at one of the lags, and the value that each mark is on."""
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(count, WINDOW))
    position = WINDOW - 1 - rng.choice(lags, (count, 1))  # lag 0 is the last step
    marks = np.arange(WINDOW) == position  # one True in each row
    X = np.stack([values, marks], axis=2).astype("float32")
    return X, values[marks][:, np.newaxis]


# %% [markdown]
# For each step we ask: if the value there changed a little, how much would the forecast
# move? That is the gradient of the forecast with respect to the input. It passes
# through the same factors as the corrections to the weights, so it shows which steps
# training can learn from.
#
# TensorFlow's `GradientTape` records a computation and then differentiates it. We take
# the median size over 200 windows and {eval}`r.seeds` seeds, and reverse the steps so
# that lag 0, the origin, comes first. The networks are **untrained**, because this is
# the state from which learning has to start.

# %%
probe = tf.constant(marked_windows(200, range(WINDOW), seed=0)[0])


def gradient_by_lag(design):
    sizes = []
    for seed in SEEDS:
        keras.utils.set_random_seed(seed)
        model = design((WINDOW, 2), 1)
        with tf.GradientTape() as tape:
            tape.watch(probe)
            forecasts = model(probe)
        sizes.append(np.abs(tape.gradient(forecasts, probe)[:, ::-1, 0]))
    return np.median(sizes, axis=(0, 1))


# %% [markdown]
# We add a fourth network, a simple cell whose $U$ is three times its usual size. Before
# you look: in which of the three ordinary cells will the gradient fade fastest?


# %% alt="Gradient size against lag on a logarithmic scale. The lines for the simple cell, the GRU and the LSTM all fall steadily through many powers of ten, the GRU's fastest. The line for the simple cell with tripled weights climbs instead." tags=["hide-input"]
def tripled(shape, outputs):
    model = build(shape, outputs, "SimpleRNN")
    W, U, b = model.layers[0].get_weights()
    model.layers[0].set_weights([W, 3 * U, b])
    return model


gradients = pd.DataFrame({name: gradient_by_lag(designs[name]) for name in CELLS})
gradients["SimpleRNN, 3U"] = gradient_by_lag(tripled)
cells.gradients(gradients, "Untrained, the gradient fades; with 3U it explodes")

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
factor = (gradients.loc[WINDOW - 10] / gradients.loc[10]) ** (1 / (WINDOW - 20))
fall = gradients.loc[WINDOW - 10] / gradients.loc[0]
r.trained(
    ".2f",
    simple_factor=factor["SimpleRNN"],
    gru_factor=factor["GRU"],
    lstm_factor=factor["LSTM"],
)
r.claim(
    all_fade=(fall[CELLS] < 1e-3).all(),
    gru_fastest=fall.idxmin() == "GRU",
    explodes=fall["SimpleRNN, 3U"] > 100,
)

# %% [markdown]
# The vertical scale is logarithmic, so a straight line means the same factor at every
# step. With $U$ tripled the line climbs: that gradient explodes{eval}`r.explodes`. In
# all three ordinary cells it is over a thousand times smaller at lag {eval}`r.long_lag`
# than at lag 0{eval}`r.all_fade`, and it fades fastest in the GRU{eval}`r.gru_fastest`.
# The slopes give a factor for one step of {eval}`r.simple_factor` in the simple cell,
# {eval}`r.lstm_factor` in the LSTM and {eval}`r.gru_factor` in the GRU.
#
# Gates prevent fading only *when they are open*. A new GRU has biases of zero, so its
# update gate is near a half. Keras starts an LSTM's forget gate with a bias of 1, and
# $\sigma(1)$ is about $0.73$. Both are far from $0.98$.
#
# A higher learning rate is no cure. It multiplies every step's share of the gradient
# alike, so the recent steps still outweigh the early ones.
#
# ## A task that needs a memory
#
# Does a faint gradient stop a network from learning? **The target is the marked
# value**, so the cell must notice the mark, store the value, and protect it from the
# noise that follows. A perfect score is possible.
#
# We make two versions. In the *near* task the mark is on one of the last five steps,
# and in the *far* task on one of the first five. `tasks` holds 2,560 training samples
# of each, with others for validation and test.


# %% alt="One window of random values, drawn twice. In the upper panel, Near, a diamond marks a value among the last five steps. In the lower, Far, it marks one among the first five." tags=["hide-input"]
def make_task(lags):
    sizes = {"training": 2560, "validation": 256, "test": 1000}
    return {
        part: marked_windows(size, lags, seed)
        for seed, (part, size) in enumerate(sizes.items(), 1)
    }


tasks = {"Near": make_task(range(5)), "Far": make_task(range(WINDOW - 5, WINDOW))}
examples = {name: task["test"][0][0] for name, task in tasks.items()}
cells.marked(examples, "The target is the marked value, near the origin or far from it")

# %% [markdown]
# A forecaster that remembers nothing can do no better than say 0, so we measure skill
# against that. A weighted sum cannot use the mark to *choose* a value, so the fair
# rival of a cell is another network. This one has no recurrence: an ordinary layer of
# {eval}`r.units` units reads the whole window at once.


# %%
def skill(forecasts, task):
    _, y = task["test"]
    return 100 * (1 - np.abs(forecasts.ravel() - y.ravel()).mean() / np.abs(y).mean())


def dense_network(shape, outputs):
    hidden = [keras.layers.Flatten(), keras.layers.Dense(UNITS, activation="relu")]
    model = keras.Sequential([keras.Input(shape), *hidden, keras.layers.Dense(outputs)])
    model.compile(keras.optimizers.Adam(0.01, global_clipnorm=1), loss="mse")
    return model


designs["Dense"] = dense_network

# %% [markdown]
# Every network gets the same data, {eval}`r.seeds` seeds and five epochs. `train` does
# the work of `model.fit`, keeps the epoch with the best validation loss, and returns a
# function that forecasts. Which networks do you expect to solve the far task?


# %%
def attempt(design, task, epochs=5):
    parts = task["training"], task["validation"]
    networks, skills = [], []
    for seed in SEEDS:
        network = train(
            design, *parts, epochs=epochs, patience=epochs, shuffle=True, seed=seed
        )
        networks.append(network)
        skills.append(skill(network(task["test"][0]), task))
    return networks, skills


# %% tags=["slide"]
skills, means = {"Near": {}, "Far": {}}, pd.DataFrame()
for name, task in tasks.items():
    for network, design in designs.items():
        _, skills[name][network] = attempt(design, task)
        means.loc[network, name] = np.mean(skills[name][network])
means.rename_axis(columns="Mean skill (%)").round().astype(int)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
near, far = (pd.DataFrame(skills[name]) for name in tasks)
r.claim(
    cells_win_near=near[CELLS].min().min() > near["Dense"].max(),
    gates_help_near=near[["GRU", "LSTM"]].mean().min() > near["SimpleRNN"].mean(),
    cells_fail_far=far[CELLS].max().max() < 3,
    dense_ignores_lag=min(near["Dense"].mean(), far["Dense"].mean()) > 30,
    dense_wins_far=far["Dense"].min() > far[CELLS].max().max(),
)

# %% [markdown]
# On the near task every cell is ahead of the dense network{eval}`r.cells_win_near`, and
# the gated cells get furthest{eval}`r.gates_help_near`. After only five epochs, that
# shows which learns fastest, not which would end up best.
#
# On the far task all three cells learn almost nothing{eval}`r.cells_fail_far`. The
# dense network, whose gradient has no steps to cross, makes progress on both
# tasks{eval}`r.dense_ignores_lag`, and so wins this one{eval}`r.dense_wins_far`. It
# needs no memory, because it sees every step at once.
#
# The gated cells face a circular problem. To carry the marked value to the end, they
# must learn to hold a gate open. But the gradient that would teach them has to come
# back through that same gate. More epochs may free them in the end. Two repairs are
# quicker.
#
# ## First repair: start with the gate open
#
# A unit with $z = 0.98$ loses a fiftieth of its state at each step, and has about a
# third left after 50. So we say that it remembers for $1 / (1 - z)$ steps. If the gate
# is set by its bias $b$ alone, then $z = \sigma(b)$, and that time is
#
# $$\frac{1}{1 - \sigma(b)} = 1 + e^b .$$
#
# The GRU's usual bias of 0 gives two steps. A bias of 4 gives about 56 steps, which is
# the lag that we need{eval}`r.bias_fits`. Choosing the gates' starting biases from the
# lags that you expect is the idea of *chrono initialisation*, from [Tallec and
# Ollivier](https://arxiv.org/abs/1804.11188). They spread the units over a range of
# times; we give all of ours the same. The update gate's biases are the first block.


# %% alt="Gradient size against lag for four untrained networks. The lines of the simple cell, the LSTM and the usual GRU fall as before. That of the GRU with a bias of 4 starts lower and stays almost level across all the lags." tags=["slide-code"]
def open_gru(shape, outputs):
    model = build(shape, outputs, "GRU")
    W, U, b = model.layers[0].get_weights()
    b[0, :UNITS] = 4
    model.layers[0].set_weights([W, U, b])
    return model


gradients["GRU, bias 4"] = gradient_by_lag(open_gru)
title = "With its update gate open, the GRU's gradient reaches the whole window"
cells.gradients(gradients[[*CELLS, "GRU, bias 4"]], title)

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
opened = gradients["GRU, bias 4"]
r.trained(".2f", open_factor=(opened[WINDOW - 10] / opened[10]) ** (1 / (WINDOW - 20)))
r.claim(
    level=opened.max() < 10 * opened.min(),
    starts_lower=opened[0] < gradients.loc[0, "GRU"],
)

# %% [markdown]
# The factor for a step is now {eval}`r.open_factor`, and the gradient is of the same
# order at every lag{eval}`r.level`. There is a price: a cell that keeps nearly all of
# its old state takes in little that is new, so at lag 0 the gradient is smaller than
# before{eval}`r.starts_lower`.
#
# ## Second repair: make the lag short
#
# What fades the gradient is the number of *steps*, and a step need not be one row. We
# can hand the cell twelve consecutive rows at once, laid side by side as 24 features.
# Such a group of rows is a **patch**. The window becomes {eval}`r.patches` steps, and
# the far mark is only {eval}`r.patch_lag` steps from the end. No value is lost, and it
# takes one `reshape`.
#
# We try both repairs, with the same seeds and the same five epochs. To be fair to the
# dense network, which was still learning, we also give it thirty.

# %%
patched = {}
for part, (X, y) in tasks["Far"].items():
    patched[part] = X.reshape(len(X), -1, 24), y

open_networks, skills["Far"]["GRU, bias 4"] = attempt(open_gru, tasks["Far"])
_, skills["Far"]["GRU, patches"] = attempt(designs["GRU"], patched)
_, skills["Far"]["Dense, 30 epochs"] = attempt(dense_network, tasks["Far"], epochs=30)

# %% alt="Skill on the far task, with a dot for each seed. The three ordinary cells sit at zero, and the dense network is under halfway. The GRU with a bias of 4 is above ninety percent. The GRU that reads patches, and the dense network after thirty epochs, are near eighty." tags=["hide-input"]
title = "Either repair lets a GRU learn the far task; each dot is a seed"
ax = plots.axes(title, "Skill against forecasting 0 (%)", "Network", height=3)
for name, scores in skills["Far"].items():
    ax.plot(scores, [name] * len(scores), "o", color=plots.NETWORK, fillstyle="none")
limits = ax.set(xlim=(-5, 100), ylim=(6.5, -0.5))

# %% jupyter={"source_hidden": true} tags=["remove-cell"]
# Bookkeeping for the numbers in the text; run it, no need to read it.
far = pd.DataFrame(skills["Far"])
r.claim(
    bias_repairs=far["GRU, bias 4"].min() > far["Dense, 30 epochs"].max(),
    dense_catches_up=far["Dense, 30 epochs"].mean() > far["GRU, patches"].mean() - 5,
    patches_repair=far["GRU, patches"].min() > far["Dense"].max(),
)

# %% [markdown]
# With its gate open, the GRU does better in five epochs than the dense network did in
# thirty{eval}`r.bias_repairs`. Only the starting values of {eval}`r.units` biases set
# it apart from the GRU that failed. The simple cell has no such bias to set.
#
# With patches, the GRU beats the dense network in five epochs{eval}`r.patches_repair`.
# The dense network needs thirty to catch up{eval}`r.dense_catches_up`. Patches need no
# bias to be set by hand, and leave far fewer steps to run.
#
# ## Watch the gates
#
# Keras does not show its gates, but our NumPy cell does. We give it the weights of the
# first open GRU, and check that it makes the same forecasts. If you were setting the
# update gate by hand, what would you have it do at the mark, and what afterwards?

# %% alt="Four panels share the steps of one window. The top one shows the input and its marked value. The update gate is close to 1 nearly everywhere, and lowest at the marked step. The reset gate varies more from unit to unit. The hidden state is blank until the mark, where coloured bands begin that run to the end and deepen on the way."
network, (X, y) = open_networks[0], tasks["Far"]["test"]
*cell_weights, dense_W, dense_b = network.weights
trace = run(gru_step, cell_weights, X)
assert np.allclose(trace["s"][:, -1] @ dense_W + dense_b, network(X), atol=1e-4)

shown = np.abs(y[:10]).argmax()  # a large target is easier to see
gates = {"Update gate (1 keeps)": trace["z"][shown], "Reset gate": trace["r"][shown]}
title = "The update gate dips at the mark, and the state keeps the value"
cells.activity(X[shown], gates, trace["s"][shown], title)

# %% [markdown]
# Each row of a picture is a unit, and each picture has its own colour scale. Below the
# diamond, the update gate dips for several units, and their states take on a colour.
# The bands run on to the end, hardly disturbed by the input.
#
# By hand, you would probably set $z$ to 0 at the mark, to store the value, and to 1
# afterwards, to keep it. The network does this only partly: its gate falls far short of
# 0, and its bands grow *deeper* as they go. Training finds a solution that works, which
# need not be the one in the diagram. Do not trust stories about what a gate "means".
#
# ## Which cell, and how long a window?
#
# Nothing here ranks the GRU against the LSTM. They learned the same task and failed the
# same task, and the LSTM's gates can be started open too, as you will do in the
# exercises. The GRU has about three quarters of the weights. Treat the choice as one
# more setting to try on validation data, with several seeds.
#
# The lag matters more. A week of hourly data is 168 steps, against our window of
# {eval}`r.window`, and the same hour last week is at the far end of it. So in [chapter
# 10](10_demand.py) a network reads 24 hours at each step.
#
# ## Takeaways
#
# - A recurrent cell is a few lines of arithmetic. To test your own against Keras, use
#   random weights, biases included.
# - A block has $n\,(d + n + 1)$ weights. The simple cell has one, the LSTM four, and
#   Keras's GRU three with $n$ more biases each.
# - A gradient is multiplied by a factor at every step, so it usually changes
#   exponentially with the lag. Clipping limits an explosion, but cannot restore what
#   has faded.
# - Gates make a long memory possible, but a new cell is slow to find it. Start the
#   gates open, or shorten the lag with patches.
# - To learn whether a network can use a lag, plant an answer there and see if it is
#   found. Try a dense network beside it, for which no lag is far.
#
# ## Quiz

# %% jupyter={"source_hidden": true} tags=["remove-input"]
# Run this cell to see the quiz. It needs none of the others.
from lib.course.quizzes.showing import show_quiz

show_quiz("09_inside_the_cell")

# %% [markdown]
# Now try [the exercises](../exercises/09_inside_the_cell.py).
