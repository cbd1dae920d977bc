"""What every forecaster must do. A new one is checked by adding it to FORECASTERS."""

import importlib
import inspect
import pkgutil
from copy import deepcopy
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.tree import DecisionTreeRegressor

import lib
from lib import saving
from lib.adjusting import Adjusted
from lib.baselines import (
    AlwaysUp,
    Drift,
    HistoricMedian,
    Line,
    Persistence,
    RecentMean,
    Ridge,
    SeasonalMedian,
    SeasonalNaive,
)
from lib.calibration import Conformal, Level
from lib.distributed_lag import LaggedLinear, LaggedTrees
from lib.ensemble import Ensemble
from lib.errors import InputError
from lib.evaluation import backtest, check_leaks
from lib.forecaster import Forecaster
from lib.networks import (
    FlowState,
    Network,
    Pretrained,
    QuantileNetwork,
    Recurrent,
    SamplingNetwork,
    SequenceNetwork,
)
from lib.regression import Regression
from lib.retired.smoothing import Smoothing
from lib.statistical import ARIMA, ETS, MSTL, AutoARIMA, Intermittent, Theta
from lib.study import FittedForecaster
from lib.study.combination import Combination
from lib.tabular import Trees
from lib.transforms import Correct, Difference, Log, WindowScale
from lib.volatility import Empirical, Garch

TINY = Recurrent("SimpleRNN", units=3, dense=0, learning_rate=0.01)
NETWORK = {"window": 4, "build": TINY, "epochs": 2}
INPUTS = {"inputs": ["x"], "known": ["plan"], "static": ["size", "kind"]}
FORECASTERS = [
    Persistence(),
    AlwaysUp(),
    Drift(),
    HistoricMedian(),
    SeasonalNaive(5),
    SeasonalMedian(5, rounds=3),
    ETS(season=5, trend=True),
    ETS(logs=True),
    Theta(season=5),
    ARIMA(season=5),
    AutoARIMA(recent=40),
    MSTL(season=10, shorter=(5,)),
    Intermittent(),
    RecentMean(20),
    Line(5),
    Smoothing(),
    Trees(seasons=(5,), trees=3),
    Trees(seasons=(5,), trees=3, known=["plan"]),
    Ridge(window=4, robust=True),
    Empirical(),
    Garch(),
    Ridge(window=4, returns=True, inputs=["x"]),
    Ridge(window=4, known=["plan"], strategy="recursive", named_inputs=True),
    Ridge(window=1, **INPUTS, stride=2),
    Ridge(window=4, baseline=Drift(), per_window=True, strategy="direct"),
    Ridge(window=4, transforms=[Log(), Difference(5), Correct(Drift()), WindowScale()]),
    Regression(
        estimator=DecisionTreeRegressor(), choices={"max_depth": [1, 2]}, window=4
    ),
    Regression(estimator=HistGradientBoostingRegressor(max_iter=3), window=4, **INPUTS),
    Network(**NETWORK, baseline=SeasonalNaive(5), per_window=True, known=["plan"]),
    Network(**NETWORK, strategy="recursive"),
    Network(**NETWORK, strategy="direct", returns=True, shuffle=True),
    QuantileNetwork(**NETWORK, returns=True, inputs=["x"]),
    SequenceNetwork(window=4, units=3, batches=3, inputs=["x"], known=["plan"]),
    SamplingNetwork(window=4, units=3, batches=3, draws=9, known=["plan"]),
    LaggedLinear(lags=2, known=["plan"]),
    LaggedTrees(lags=2, known=["plan"], trees=3),
    FlowState(season=5),
    Pretrained(),
    Pretrained(context=30, inputs=["x"], known=["plan"]),
    Ensemble([HistoricMedian(), Ridge(window=4, known=["plan"])]),
    Ensemble([Empirical(), Conformal(Persistence())]),
    Conformal(Drift(), scale=Level(), lopsided=True),
    Conformal(Ensemble([Drift(), Ridge(window=4, known=["plan"])]), levels=[50]),
    Ensemble({"a": Drift(), "b": Line(5)}, weights={"a": 1, "b": 3}),
    Adjusted(Theta(), known=["plan"]),
    Combination(),
    FittedForecaster(inputs=("plan",), levels=[80]),
]
HORIZON = 2

pytestmark = pytest.mark.filterwarnings("ignore::lib.errors.RangeWarning")


@pytest.fixture(params=FORECASTERS, ids=lambda model: type(model).__name__)
def model(request):
    if isinstance(request.param, Pretrained):
        request.getfixturevalue("tiny_weights")
    if isinstance(request.param, FlowState):
        request.getfixturevalue("tiny_flowstate")
    return deepcopy(request.param)


@pytest.fixture(scope="module")
def shop(walk):
    """Makes a series with a column of each kind."""

    def make(rows=140, seed=0):
        data = pd.DataFrame({"y": walk(rows, seed), "x": walk(rows, seed + 10)})
        kind = "town" if seed % 2 else "village"
        return data.assign(plan=walk(rows, seed + 20), size=1.0 + seed, kind=kind)

    return make


def answer(model, data, origins=None):
    """All that a fitted model has to say."""
    ask = model.quantiles if model.levels else model.predict
    return ask(data, origins)


def forecast(model, data):
    """Fit on 130 rows, and forecast from the last of them and the next two."""
    return answer(model.fit(data[:130], HORIZON), data, data.index[129:132])


def with_plans(data):
    """The last rows, as they are when only the plan is known."""
    return data.assign(y=data["y"].iloc[:-HORIZON], x=data["x"].iloc[:-HORIZON])


def test_every_forecaster_is_on_the_list():
    public = set()
    for module in pkgutil.walk_packages(lib.__path__, "lib."):
        members = inspect.getmembers(importlib.import_module(module.name))
        public |= {
            item
            for name, item in members
            if isinstance(item, type(Forecaster))
            and Forecaster in item.__mro__
            and not inspect.isabstract(item)
            and not name.startswith("_")
        }
    assert public == {type(model) for model in FORECASTERS}


def test_changing_the_future_moves_nothing(model, shop):
    data = shop()
    origins = data.index[120:128]

    def pipeline(data):
        return backtest(data, {"M": model}, origins, HORIZON, refit_every=4)

    report = check_leaks(pipeline, data, origins[[1, 5]], known=model.known)
    assert report.outcome == "no leak found"


def test_it_forecasts_alike_after_saving_and_loading(model, shop, tmp_path):
    data = shop()
    saving.save(model, tmp_path / "new.zip")
    expected = forecast(model, data)
    saving.save(model, tmp_path / "fitted.zip")
    loaded = saving.load(tmp_path / "fitted.zip")
    assert vars(loaded).keys() == vars(model).keys()
    np.testing.assert_array_equal(answer(loaded, data, data.index[129:132]), expected)
    np.testing.assert_array_equal(
        forecast(saving.load(tmp_path / "new.zip"), data), expected
    )
    with ZipFile(tmp_path / "fitted.zip") as archive:
        assert all(name.endswith((".json", ".npy")) for name in archive.namelist())


def test_it_takes_a_panel_of_unequal_series_in_either_form(model, shop, tmp_path):
    panel = {"old": shop(130), 7: shop(160, seed=1)[25:]}
    past = {name: data[:-HORIZON] for name, data in panel.items()}
    given = {n: with_plans(d) for n, d in panel.items()} if model.known else past
    together = answer(model.fit(past, HORIZON), given)
    apart = np.concatenate([answer(model, data) for data in given.values()])
    # A pretrained model multiplies a whole panel at once, which rounds differently.
    rounding = 1e-6 if isinstance(model, Pretrained | FlowState) else 0
    np.testing.assert_allclose(together, apart, rtol=rounding)
    assert together.shape[:2] == (2, HORIZON)

    saving.save(model, tmp_path / "panel.zip")
    np.testing.assert_array_equal(
        answer(saving.load(tmp_path / "panel.zip"), given), together
    )

    table = pd.concat(given, names=["unique_id", "ds"]).reset_index()
    table = table.sort_values("ds", kind="stable")
    np.testing.assert_array_equal(answer(model.fit(table, HORIZON), table), together)
    with pytest.raises(InputError, match="series 7.*own future"):
        model.predict({7: panel[7]}, panel["old"].index[-1:])


def test_the_future_of_one_series_does_not_reach_another(model, shop):
    short, long = shop(130), shop(160, seed=1)
    origin = short.index[120]
    changed = long.assign(y=long["y"].where(long.index <= origin, 3 * long["y"]))
    before, after = (
        backtest({"short": short, "long": other}, {"M": model}, [origin], HORIZON)
        for other in (long, changed)
    )
    pd.testing.assert_frame_equal(before.drop(columns="y"), after.drop(columns="y"))


def test_a_second_fit_forgets_the_first(model, shop):
    expected = forecast(deepcopy(model), shop())
    model.fit({"a": shop(seed=3), "b": shop(seed=4)}, HORIZON)
    np.testing.assert_array_equal(forecast(model, shop()), expected)


@pytest.mark.parametrize("factor", [1000, 1e-12, 1e15])
def test_forecasts_are_in_the_units_of_the_series(model, shop, factor):
    data = shop()
    scaled = forecast(model, data.assign(y=factor * data["y"])) / factor
    np.testing.assert_allclose(scaled, forecast(model, data), rtol=1e-3)


@pytest.mark.parametrize("value", [3e-12, 70.0])
def test_a_flat_series_stays_flat(model, shop, value):
    np.testing.assert_allclose(
        forecast(model, shop().assign(y=value)), value, rtol=1e-9
    )


def test_a_failed_fit_leaves_the_old_one(model, shop, monkeypatch):
    data = shop()
    expected, learn = forecast(model, data), type(model)._fit_all

    def interrupted(self, histories):
        learn(self, histories)
        raise KeyboardInterrupt

    monkeypatch.setattr(type(model), "_fit_all", interrupted)
    with pytest.raises(KeyboardInterrupt):
        model.fit(shop(150, seed=5), HORIZON)
    with pytest.raises(InputError, match="NaN"):
        model.fit(data.shift(1), horizon=5)
    np.testing.assert_array_equal(answer(model, data, data.index[129:132]), expected)


def test_it_leaves_the_data_as_it_was(model, shop):
    data = shop()
    forecast(model, data)
    pd.testing.assert_frame_equal(data, shop())
    assert not data.attrs
