"""What pandas 2 and 3 do differently must not show: units, dtypes and defaults."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest

from lib.baselines import Persistence
from lib.data import prepare, read_series
from lib.errors import InputError
from lib.evaluation import backtest, check_leaks, conformal
from lib.features import log_changes
from lib.windowing import make_windows

pytestmark = pytest.mark.filterwarnings("error")
UNITS = ["s", "ms", "us", "ns"]
MODELS = {"P": Persistence()}


def sales(unit="us", start="2020", freq="D"):
    index = pd.date_range(start, periods=60, freq=freq, unit=unit)
    return pd.Series(50.0 + np.arange(60) * 3 % 7, index, name="y")


@pytest.mark.parametrize(("one", "other"), list(permutations(UNITS, 2)))
def test_units_can_be_mixed(one, other):
    def results(first, second):
        origins = second.index[40:45]
        fitted = Persistence().fit({"a": first[:30], "b": first[:30] + 1})
        return (
            backtest({"a": first, "b": second}, MODELS, origins, 2).to_csv(),
            fitted.predict(second, first.index[40:45]).tolist(),
            make_windows(first, second, window=3).y.tolist(),
            prepare(first).series.to_csv(),
        )

    assert results(sales(one), sales(other)) == results(sales(), sales())


@pytest.mark.parametrize("year", ["1500", "2262", "2290"])
@pytest.mark.parametrize("freq", ["h", "D", "B", "W", "MS"])
def test_a_far_off_series_is_prepared_and_continued(year, freq):
    series = sales("s", year, freq)
    ready = prepare(pd.concat([series[:50], series[:2]]))
    assert ready.series.to_dict() == series[:50].to_dict()
    assert list(ready.timeline.after(series.index[49], 10)) == list(series.index[50:])


def test_far_off_periods_dates_and_files(tmp_path):
    series = sales("us", "1500", "MS")
    months = pd.period_range("1500", periods=60, freq="M")
    for index in months, pd.Index(series.index.date):
        assert prepare(series.set_axis(index)).series.equals(series)
    path = tmp_path / "zones.csv"
    path.write_text("date,y\n1500-06-01 10:00+05:00,1\n1500-06-02 10:00-05:00,2\n")
    assert read_series(path).series.index.hour.tolist() == [5, 15]


@pytest.mark.parametrize("year", ["1500", "2290"])
def test_a_far_off_date_is_refused_in_words(year):
    far = sales("s", year)[:1]
    with pytest.raises(InputError, match="of it is missing"):
        prepare(pd.concat([sales()[:20], far]))
    with pytest.raises(InputError, match=f"{year}-01-01 is not in the series"):
        backtest(sales("ns"), MODELS, far.index)
    with pytest.raises(InputError, match="Cutoffs must lie"):
        check_leaks(lambda y: y, sales("ns"), far.index)


def test_names_can_be_categories():
    table = backtest({"a": sales(), "b": 2 * sales()}, MODELS, sales().index[20:50])
    coded = table.astype({"unique_id": pd.CategoricalDtype(["a", "b", "unused"])})
    first, second = (conformal(t, "P", [60], calibration=5) for t in (table, coded))
    assert first.to_csv() == second.to_csv()


@pytest.mark.parametrize("dtype", [object, "string"])
def test_text_is_called_text(dtype):
    text = pd.Series(["2020", None], dtype=dtype)
    with pytest.raises(InputError, match="holds text, not numbers"):
        Persistence().fit(text)
    with pytest.raises(InputError, match="row 2, which is not a date"):
        Persistence().fit(pd.DataFrame({"unique_id": "a", "ds": text, "y": 1}))


def test_features_may_be_empty_or_nullable():
    def features(y):
        return pd.DataFrame({"a": y, "b": np.nan, "c": y.astype("Float64").shift()})

    assert check_leaks(features, sales()).outcome == "no leak found"


def test_the_callers_frame_is_left_alone():
    frame = sales().to_frame().assign(Volume=np.arange(1.0, 61) % 5)
    before = frame.copy()
    log_changes(frame)
    backtest(frame, MODELS, frame.index[40:45])
    check_leaks(log_changes, frame)
    assert frame.equals(before) and not frame.attrs
