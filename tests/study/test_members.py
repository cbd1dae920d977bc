"""The user's own members, and members that a study has to do without."""

import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

from lib.baselines import Persistence, Ridge, SeasonalNaive
from lib.course.forecast import report
from lib.errors import InputError
from lib.evaluation import backtest
from lib.forecaster import Forecaster
from lib.networks import Network
from lib.statistical import ARIMA, Theta
from lib.study import load_forecaster, save_forecaster, study, update

MONTHS = pd.date_range("2015", periods=96, freq="MS")
SHARED = dict.fromkeys(["Ridge", "Trees", "LSTM"])


def sales(seed=0, rows=96):
    noise = np.random.default_rng(seed).normal(0, 4, 96)
    return pd.Series(300 + 9 * MONTHS.month + noise, MONTHS, name="Sales")[-rows:]


@dataclass
class Scripted(Forecaster):
    """Runs ``on_fit`` and ``on_predict``, and otherwise says 1."""

    on_fit: object = id
    on_predict: object = id

    def _fit(self, history):
        self.on_fit(history)

    def _predict(self, data, rows):
        self.on_predict(data.index[rows])
        return np.ones((len(rows), self.horizon))


def test_a_members_column_is_what_its_own_backtest_gives():
    model = ARIMA(season=12)
    result = study(sales(), 3, as_is=True, members={"Mine": model})
    whole = result.backtest.groupby("cutoff").filter(lambda rows: len(rows) == 3)
    own = backtest(sales(), {"Mine": model}, whole["cutoff"].unique(), 3)
    np.testing.assert_allclose(whole["Mine"], own["Mine"])
    assert not hasattr(model, "last_seen")  # the study fitted copies
    expected = model.fit(sales(), 3).predict(sales())[0]
    np.testing.assert_allclose(result.forecast["Mine"], expected)


def test_members_are_replaced_and_dropped():
    given = {"Theta": SeasonalNaive(6), "ETS": None, "Seasonal naive (12)": None}
    forecast = study(sales(), 2, members=given).forecast
    assert forecast["Theta"].tolist() == sales()[-6:-4].tolist()
    assert not {"ETS", "Seasonal naive (12)"} & set(forecast)


def test_a_replacement_is_not_taken_for_the_member_that_it_replaced():
    given = {"Recent median": ARIMA(season=12), "Seasonal median": None}
    result = study(sales(), 2, members=given)
    assert (
        result.lead.baseline == result.accuracy["rival"].item() == "Seasonal naive (12)"
    )
    assert "Recent median is a model of your own" in report.render(result, "sales.csv")


@pytest.mark.parametrize("known", [(), ["offer"]])
def test_a_member_cannot_read_past_its_origin(known):
    class Peek(Forecaster):
        def _predict(self, data, rows):
            return (
                data["y"].ffill().to_numpy()[np.minimum(rows + 1, len(data) - 1), None]
            )

    table = sales().to_frame("y").assign(offer=np.arange(96) % 5 == 0)
    table.iloc[-1, 0], peek = np.nan, Peek()
    peek.known = known
    table = study(table, 1, as_is=True, inputs=known, members={"Peek": peek}).backtest
    np.testing.assert_allclose(table["Peek"], sales()[table["cutoff"]])


def test_a_member_that_reads_an_input_can_find_what_the_regression_cannot():
    random = np.random.default_rng(0)
    rain = random.exponential(size=153)
    y = 50 + 10 * np.roll(rain, 1) + random.normal(0, 0.3, 153)  # a day late
    table = pd.DataFrame({"ds": pd.date_range("2020", periods=153), "rain": rain})
    table["y"] = np.r_[y[:150], [np.nan] * 3]
    mine = Ridge(window=5, known=["rain"])
    result = study(table, 3, as_is=True, members={"Mine": mine})
    assert result.weights["Mine"].item() > 0.95
    np.testing.assert_allclose(result.forecast["forecast"], y[150:], atol=1.5)


def test_a_network_of_your_own_reaches_the_next_months_report(tmp_path):
    def encoder_decoder(shape, outputs):
        import keras
        from keras import layers

        steps = [layers.GRU(4), layers.RepeatVector(outputs)]
        steps += [layers.GRU(4, return_sequences=True), layers.Dense(1)]
        model = keras.Sequential([keras.Input(shape), *steps, layers.Flatten()])
        model.compile("adam", "mae")
        return model

    mine = Network(
        window=4, build=encoder_decoder, baseline=SeasonalNaive(12), epochs=1
    )
    result = study(sales()[:-2], 3, members={"Seq <2> seq": mine})
    save_forecaster(result.forecaster, tmp_path / "saved.zip")
    sales().to_csv(tmp_path / "sales.csv", index_label="Month")
    course = [sys.executable, "-c", "from lib.course.cli import main; main()"]
    words = ["forecast", "sales.csv", "--using", "saved.zip", "--out", "run"]
    subprocess.run([*course, *words], cwd=tmp_path, check=True)
    np.testing.assert_allclose(
        pd.read_csv(tmp_path / "run/forecast.csv")["Seq <2> seq"],
        update(result.forecaster, sales()).forecast["Seq <2> seq"],
        rtol=1e-5,
    )
    with pytest.raises(InputError, match="could not be used.*holds no code"):
        load_forecaster(tmp_path / "saved.zip").fit(sales(), 3)
    page = (tmp_path / "run/report.html").read_text("utf-8")
    assert "Seq &lt;2&gt; seq is a model of your own" in page


@pytest.mark.parametrize("stage", ["on_fit", "on_predict"])
def test_a_bug_in_a_member_stops_the_run(stage):
    with pytest.raises(NameError):
        study(sales(), 2, members={"Mine": Scripted(**{stage: lambda _: eval("typo")})})


def test_a_bug_inside_a_statistical_model_stops_it_too(monkeypatch):
    monkeypatch.setattr(Theta, "_estimate", lambda *_: eval("typo"))
    with pytest.raises(NameError):
        study(sales(), 2)


def test_a_member_that_refuses_is_named_with_its_reason():
    def refuse(history):
        if len(history) < 90:
            raise InputError("Ninety rows, please.")

    panel = {"old": sales(), "young": sales(1, rows=60)}
    result = study(panel, 2, members={"Mine": Scripted(on_fit=refuse)} | SHARED)
    mine = result.left_out.query("member == 'Mine'")
    assert dict(mine[["unique_id", "stage"]].values) == {
        "young": "forecast",
        "old": "backtest",
    }
    assert "Left Mine out of the forecast for 1 of the series. Ninety" in str(result)
    assert "Mine" not in result.weights and "none of the weight" in str(result)
    assert result.forecast["Mine"].notna().tolist() == [True, True, False, False]


def test_a_refusal_at_one_origin_costs_the_others_nothing():
    def refuse(origins):
        if MONTHS[90] in origins:
            raise InputError("Not that month.")

    result = study(sales(), 1, members={"Mine": Scripted(on_predict=refuse)})
    table = result.backtest
    assert table["cutoff"][table["Mine"].isna()].tolist() == [MONTHS[90]]
    assert "Not that month." in str(result) and table["forecast"].notna().all()


def test_a_short_series_says_which_members_it_lacks():
    result = study(sales(rows=40), 3)
    assert "Not used: Ridge, Trees and LSTM." in str(result)
    assert "ridge needs 100 windows" in " ".join(result.notes)


def test_many_short_series_get_the_shared_members():
    """No one series has the windows to hold some out, but together they do."""
    panel = {name: sales(name, rows=48) for name in range(70)}
    own = dict.fromkeys(["ETS", "Theta", "MSTL"])  # which are only slow here
    result = study(panel, 18, members=own)
    shared = result.forecast[["Ridge", "Trees"]]
    assert shared.notna().all(axis=None)
    assert any("LSTM" in line and "double the time" in line for line in result.notes)
    errors = shared.sub(300 + 9 * result.forecast["ds"].dt.month, axis=0)
    assert (errors.abs().mean() < 6).all()


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ([Persistence()], "as a dict"),
        ({"forecast": Persistence()}, "needs that name"),
        ({"Mine-lo-80": Persistence()}, "needs that name"),
        ({"Persistence": None}, "needs that name"),
        ({3: Persistence()}, "needs that name"),
        ({"lstm": None}, "no member 'lstm' to drop.*LSTM"),
        ({"Mine": Persistence}, r"write Persistence\(\)"),
        ({"Mine": "ETS"}, "not a Forecaster"),
        ({"Seasonal naive (7)": None}, r"naive \(12\)"),
        (
            {"Mine": Ridge(window=3, known=["rain"])},
            "could not be used.*'rain'.*a plan",
        ),
        ({"Mine": Ridge(window=300)}, "could not be used.*too short"),
    ],
)
def test_members_that_make_no_sense_are_refused(members, message):
    with pytest.raises(InputError, match=message):
        study(sales(), 2, members=members)


def test_the_result_is_a_forecaster_that_agrees_with_its_table():
    result = study(sales(), 3, levels=[80])
    ends = result.forecast[["forecast-lo-80", "forecast", "forecast-hi-80"]]
    np.testing.assert_allclose(result.forecaster.quantiles(sales())[0], ends)
    table = backtest(sales(), {"Study": result.forecaster}, MONTHS[[80]], 3)
    then = study(sales()[:81], 3, levels=[80]).forecast
    np.testing.assert_allclose(table["Study-hi-80"], then["forecast-hi-80"])


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_series_that_causes_a_numerical_error_costs_the_others_nothing(monkeypatch):
    from lib.adjusting import adjustment

    def describe(y, *rest, real=adjustment.describe):
        if y.iloc[-1] < 0:
            raise OverflowError("too large")
        return real(y, *rest)

    good = {"a": sales(), "b": sales(1)}
    expected = study(good, 2)
    monkeypatch.setattr(adjustment, "describe", describe)
    result = study(good | {"bad": sales(2).mask(MONTHS[-1] == MONTHS, -1)}, 2)
    assert "too large" in result.failed["bad"]
    pd.testing.assert_frame_equal(result.forecast, expected.forecast)
