import os
import subprocess
import sys
import warnings
from dataclasses import replace

import keras
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from utilsforecast.losses import quantile_loss as their_quantile_loss

from lib.errors import InputError, RangeWarning
from lib.evaluation import backtest, score_intervals
from lib.networks import Network, QuantileNetwork, Recurrent
from lib.networks.forecasters import quantile_loss
from lib.networks.forward import Forward

WAVE = pd.Series(1000 + 50 * np.sin(np.arange(400) * np.pi / 4))
TINY = Recurrent("SimpleRNN", units=3, dense=0, learning_rate=0.01)


def linear(shape, outputs):
    dense = keras.layers.Dense(outputs, kernel_initializer="zeros")
    model = keras.Sequential([keras.Input(shape), keras.layers.Flatten(), dense])
    rate = keras.optimizers.schedules.ExponentialDecay(0.02, 600, 0.5)
    model.compile(keras.optimizers.Adam(rate), "mse")
    return model


@pytest.mark.parametrize("returns", [False, True])
@pytest.mark.parametrize("strategy", ["multi-output", "direct", "recursive"])
def test_a_wave_is_continued_in_its_own_units(strategy, returns):
    network = Network(window=4, build=linear, strategy=strategy, returns=returns)
    network = replace(network, epochs=60, patience=60)  # until it has converged
    forecasts = network.fit(WAVE[:300], horizon=3).predict(WAVE, range(299, 320))
    actual = [WAVE[row + 1 : row + 4] for row in range(299, 320)]
    np.testing.assert_allclose(forecasts, actual, atol=3)  # a day's move is up to 35


def test_an_input_that_leads_the_target_is_used_and_watched():
    lead = np.random.default_rng(0).uniform(-1, 1, 400)
    data = pd.DataFrame({"y": 50 + 10 * np.roll(lead, 1), "lead": lead})
    network = Network(window=4, build=linear, inputs=["lead"]).fit(data[:300])
    forecasts = network.predict(data, range(299, 399)).ravel()
    np.testing.assert_allclose(forecasts, data["y"][300:], atol=0.5)
    with pytest.warns(RangeWarning, match="'lead'") as caught:
        network.predict(data.assign(lead=lead + 5))
    assert len(caught) == 1


def test_forecasts_do_not_depend_on_the_units():
    network = Network(window=4, build=TINY, epochs=3)
    small, large = (network.fit(y).predict(y) for y in (WAVE, 1e6 * WAVE - 5e8))
    np.testing.assert_allclose((large + 5e8) / 1e6, small, atol=0.01)


def test_seeds_differ_and_repeat():
    seeds = Network(window=4, build=TINY, epochs=1).seeds("RNN", 2)
    table = backtest(WAVE, seeds | {"again": seeds["RNN#0"]}, [300, 301])
    assert table["again"].tolist() == table["RNN#0"].tolist() != table["RNN#1"].tolist()


def test_validation_follows_a_gap_and_has_no_say_in_the_scaling():
    class Spy(Network):
        def _learn(self, *sets):
            self.seen = sets

    spy = Spy(window=4).fit(pd.Series(np.arange(200.0)), horizon=5)
    (X, y), (_, y_held), (_, y_all) = spy.seen
    restore = spy.scalings["past"].restore
    assert restore(y).max() == pytest.approx(restore(y_held).min() - 1)
    assert [X.mean(), X.std(), y.mean(), y.std()] == pytest.approx([0, 1, 0, 1])
    assert restore(y_all[:, -1]) == pytest.approx(np.arange(8, 200))


def test_a_network_learns_from_the_newest_rows_too():
    # A promotion, worth 50, is first run in the last tenth of the history.
    rng = np.random.default_rng(0)
    promo = 1.0 * ((np.arange(1200) >= 1090) & (rng.random(1200) < 0.5))
    data = pd.DataFrame({"y": 50 * promo + rng.normal(0, 10, 1200), "promo": promo})
    network = Network(window=1, build=linear, known=["promo"], shuffle=True)
    network.fit(data[:-1])
    on, off = (network.predict(data.assign(promo=p), [1198]).item() for p in (1, 0))
    assert on - off == pytest.approx(50, abs=15)


def test_a_build_can_take_each_kind_of_input_by_name():
    def build(shapes, outputs):
        assert shapes == {"past": (2, 3), "known": (5, 1), "static": (2,)}
        inputs = {name: keras.Input(shape, name=name) for name, shape in shapes.items()}
        flat = [keras.layers.Flatten()(tensor) for tensor in inputs.values()]
        dense = keras.layers.Dense(outputs, kernel_initializer="zeros")
        model = keras.Model(inputs, dense(keras.layers.Concatenate()(flat)))
        rate = keras.optimizers.schedules.ExponentialDecay(0.02, 300, 0.5)
        model.compile(keras.optimizers.Adam(rate), "mse")
        return model

    def shop(kind, rng):
        plan, noise = rng.normal(size=(2, 600))
        y = 10 * plan + {"mall": 5, "street": -5}[kind]
        return pd.DataFrame({"y": y, "plan": plan, "noise": noise, "kind": kind})

    rng = np.random.default_rng(0)
    panel = {kind: shop(kind, rng) for kind in ("mall", "street")}
    columns = {"inputs": ["noise"], "known": ["plan"], "static": ["kind"]}
    network = Network(window=2, build=build, named_inputs=True, epochs=40, **columns)
    table = backtest(panel, {"M": network}, range(560, 570), horizon=5)
    np.testing.assert_allclose(table["M"], table["y"], atol=0.5)
    with pytest.raises(InputError, match="write a build function"):
        replace(network, build=TINY).fit(panel, 5)


@pytest.mark.parametrize("cell", ["SimpleRNN", "GRU", "LSTM"])
@pytest.mark.parametrize(
    "layout", [{"dense": 0}, {"layers": 2, "patch": 3, "dropout": 0.5}]
)
def test_the_numpy_forward_pass_is_that_of_keras(cell, layout):
    build, rng = Recurrent(cell, units=4, **layout), np.random.default_rng(0)
    model = build((6, 2), 3)
    model.set_weights([rng.normal(size=w.shape) for w in model.get_weights()])
    X = rng.normal(size=(1030, 6, 2))
    np.testing.assert_allclose(
        Forward(build, model.get_weights())(X), model(X), atol=1e-3
    )


def test_another_backend_is_named_before_keras_fails_to_find_it():
    code = "from lib.networks import Recurrent; Recurrent()((4, 1), 1)"
    result = subprocess.run(
        [sys.executable, "-c", code],
        env=os.environ | {"KERAS_BACKEND": "jax"},
        capture_output=True,
        text=True,
    )
    assert "run on jax" in result.stderr and "KERAS_BACKEND=tensorflow" in result.stderr


def test_a_trend_takes_levels_out_of_range_but_not_returns():
    trend = WAVE * 1.01 ** np.arange(400)
    levels = Network(window=4, build=linear, epochs=1)
    with pytest.warns(RangeWarning, match="'y' leaves the range"):
        levels.fit(trend[:300]).predict(trend)
    with warnings.catch_warnings():
        warnings.simplefilter("error", RangeWarning)
        replace(levels, returns=True).fit(trend[:300]).predict(trend)


def test_recursion_is_refused_where_it_cannot_work():
    with pytest.raises(InputError, match="future values of 'Volume'"):
        Network(window=4, inputs=["Volume"], strategy="recursive")
    with pytest.raises(InputError, match="cannot be fed back"):
        QuantileNetwork(window=4, strategy="recursive")


def test_the_quantile_loss_agrees_with_utilsforecast():
    rng = np.random.default_rng(0)
    y, outputs = (rng.normal(size=s).astype("float32") for s in [(9, 2), (9, 2, 3)])
    levels, expected = (0.1, 0.5, 0.8), []
    for i, p in enumerate(levels):
        rows = {"unique_id": "a", "y": y.ravel(), "M": outputs[..., i].ravel()}
        expected.append(their_quantile_loss(pd.DataFrame(rows), {"M": "M"}, p)["M"])
    ours = quantile_loss(y, outputs.reshape(9, 6), levels)
    assert np.mean(ours) == pytest.approx(np.mean(expected), rel=1e-5)


@pytest.mark.filterwarnings("ignore::lib.errors.RangeWarning")
@pytest.mark.parametrize("strategy", ["multi-output", "direct"])
def test_quantile_networks_cover_as_promised(walk, strategy):
    close = walk(12_000)
    network = QuantileNetwork(window=4, build=linear, returns=True, strategy=strategy)
    network = replace(network, patience=20)  # the tails are the last to settle
    table = backtest(close, {"Q": network}, close.index[6000:-5], horizon=5)
    for step in (1, 5):
        rows = table[step - 1 :: 5]
        for level in (80, 95):
            coverage = score_intervals(rows, level).loc["Q", "coverage %"]
            assert coverage == pytest.approx(level, abs=3)
        width = np.log(rows["Q-hi-80"] / rows["Q-lo-80"]).mean()
        true_width = 2 * stats.norm.ppf(0.9) * 0.02 * step**0.5
        assert width == pytest.approx(true_width, rel=0.1)


def test_quantiles_do_not_cross_even_when_barely_trained():
    def untrained(shape, outputs):
        model = linear(shape, outputs)
        kernel = model.layers[-1].kernel
        kernel.assign(np.random.default_rng(0).normal(size=kernel.shape))
        return model

    network = QuantileNetwork(window=4, build=untrained, epochs=1).fit(WAVE[:30])
    quantiles = network.quantiles(WAVE, range(30, 60))
    assert (np.diff(quantiles) >= 0).all()
    np.testing.assert_allclose(network.predict(WAVE, range(30, 60)), quantiles[..., 2])


def stacked(layers, batch=None):
    def build(shape, outputs):
        start = keras.Input(shape, batch_size=batch)
        model = keras.Sequential([start, layers(), keras.layers.Dense(outputs)])
        model.compile("adam", "mae")
        return model

    return build


@pytest.mark.parametrize(
    "build",
    [
        Recurrent("LSTM", units=2, dense=0),
        stacked(lambda: keras.layers.Bidirectional(keras.layers.GRU(2))),
    ],
)
def test_it_trains_where_keras_sees_a_gpu(build, walk, monkeypatch):
    """Keras would then pick cuDNN's cells, which cannot run here either."""
    rnn = sys.modules["keras.src.backend.tensorflow.rnn"]
    monkeypatch.setattr(rnn, "_is_gpu_available", lambda: True)
    model = Network(window=3, build=build, epochs=1, batch_size=11).fit(walk(40))
    assert np.isfinite(model.predict(walk(40))).all()


@pytest.mark.parametrize("batch", [None, 32])
def test_a_stateful_model_is_refused(batch, walk):
    build = stacked(lambda: keras.layers.GRU(2, stateful=True), batch)
    with pytest.raises(InputError, match="remove stateful=True"):
        Network(window=3, build=build).fit(walk(40))


def test_a_whole_batch_may_first_come_when_the_validation_samples_join():
    y = pd.Series(np.sin(np.arange(57.0)))
    network = Network(window=24, build=Recurrent("GRU", 3), epochs=1)
    assert np.isfinite(network.fit(y).predict(y)).all()
