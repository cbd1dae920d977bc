import errno
import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from lib.course.cli import app
from lib.course.forecast import run_folder

HOSTILE = "=SUM(1)<script>alert($x$ $\\bad$)</script>"


def forecast(*arguments):
    return CliRunner().invoke(app, ["forecast", *map(str, arguments)])


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def file(tmp_path):
    months = pd.date_range("2019", periods=60, freq="MS")
    values = 100 + 5 * months.month + np.random.default_rng(0).normal(size=60)
    path = tmp_path / "<b>sales & more.csv"
    pd.Series(values, months, name=HOSTILE).to_csv(path, index_label="Month")
    return path


def test_a_run_writes_its_five_files_and_keeps_names_as_text(file, tmp_path):
    result = forecast(file, "--horizon", 3, "--out", tmp_path / "run")
    assert result.stdout.startswith(f"Expect {HOSTILE} to "), result.exception
    assert "Backtesting and fitting" in result.stderr
    files = contents(tmp_path / "run")
    assert set(files) == set(run_folder.FILES)
    header, first, *_ = files["forecast.csv"].decode().splitlines()
    assert header.startswith(
        "ds,forecast,forecast-lo-80,forecast-hi-80,forecast-lo-95,forecast-hi-95,Pers"
    )
    assert first.startswith("2024-01-01,")
    assert set(pd.read_csv(tmp_path / "run/backtest.csv")["unique_id"]) == {
        f"'{HOSTILE}"
    }
    page = files["report.html"].decode()
    assert "<script" not in page and "&lt;b&gt;sales &amp; more.csv" in page
    assert re.findall(r'(?:src|href)="(.{5})', page) == ["data:"]
    assert page.index("Expect ") < page.index("<svg")
    assert re.search(r"Jan 2024 +10\d", result.stdout)


def test_an_earlier_run_is_replaced_only_on_request(file, tmp_path):
    out = tmp_path / "run"
    forecast(file, "--horizon", 3, "--out", out)
    (out / "mine.txt").write_text("notes")
    before = contents(out)
    assert "--overwrite" in str(forecast(file, "--horizon", 2, "--out", out).exception)
    assert contents(out) == before
    forecast(file, "--horizon", 2, "--out", out, "--overwrite")
    assert len(pd.read_csv(out / "forecast.csv")) == 2
    assert (out / "mine.txt").read_text() == "notes"


def test_an_interrupted_run_leaves_things_as_they_were(file, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    forecast(file, "--horizon", 3, "--out", tmp_path / "old")
    before = contents(tmp_path / "old")
    monkeypatch.setattr("lib.course.forecast.command.save_forecaster", interrupt)
    for name in ("old", "new"):
        result = forecast(file, "--horizon", 2, "--out", tmp_path / name, "--overwrite")
        assert result.exit_code
    assert contents(tmp_path / "old") == before
    assert {path.name for path in tmp_path.iterdir()} == {file.name, "old"}


def test_an_input_is_never_overwritten(file, tmp_path):
    file = file.rename(tmp_path / "forecast.csv")
    result = forecast(file, "--horizon", 3, "--out", tmp_path, "--overwrite")
    assert "is an input" in str(result.exception)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "--horizon 10"),
        (["--horizon", 3, "--using", "a.zip"], "leave out --horizon"),
        (["--horizon", 3000], "at most 1,000 steps"),
        (["--horizon", 3, "--level", "most"], "percentage such as 90"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(file, tmp_path, options, message):
    assert message in str(forecast(file, "--out", tmp_path / "run", *options).exception)
    assert not (tmp_path / "run").exists()


def test_an_unwritable_out_is_found_before_the_file_is_read(tmp_path, monkeypatch):
    def denied(*_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr("os.mkdir", denied)  # a mode would not stop root
    result = forecast(tmp_path / "absent.csv", "--horizon", 3, "--out", tmp_path / "a")
    assert "(Permission denied); choose another --out" in str(result.exception)


def test_a_disk_too_small_for_the_run_is_found_before_training(
    file, tmp_path, monkeypatch
):
    def with_free(size, out):
        monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=size))
        return forecast(file, "--horizon", 12, "--out", out)

    assert with_free(10**6, tmp_path / "fits").exit_code == 0
    size = sum(map(len, contents(tmp_path / "fits").values()))
    result = with_free(size - 1, tmp_path / "new/run")
    assert f"The disk that holds {tmp_path / 'new/run'} has" in str(result.exception)
    assert "Backtesting" not in result.stderr and not (tmp_path / "new").exists()


def test_if_the_disk_fills_later_the_forecast_is_shown_and_the_old_run_kept(
    file, tmp_path, monkeypatch
):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    out = tmp_path / "run"
    forecast(file, "--horizon", 3, "--out", out)
    before = contents(out)
    monkeypatch.setattr("zipfile.ZipFile.writestr", full)
    result = forecast(file, "--horizon", 2, "--out", out, "--overwrite")
    assert result.exception.filename == str(out / "forecaster.zip")
    assert re.search(r"Jan 2024 +10\d", result.stdout) and "Open" not in result.stdout
    assert contents(out) == before


def test_each_month_writes_a_whole_run_for_the_next(file, tmp_path):
    lines, out = file.read_text().splitlines(), tmp_path / "run"
    using = ["--using", out / "forecaster.zip", "--out", out, "--overwrite"]
    file.write_text("\n".join(lines[:-4]))
    forecast(file, "--horizon", 3, "--out", out)
    for rows, outcomes in [(lines[:-2], 2), (lines[:-2], 0), (lines, 2)]:
        earlier = pd.read_csv(out / "forecast.csv")[:outcomes]
        file.write_text("\n".join(rows))
        result = forecast(file, *using)
        assert result.exit_code == 0, result.exception
        assert set(contents(out)) == set(run_folder.FILES)
        scored = pd.read_csv(out / "backtest.csv")
        assert scored["forecast"].tolist() == earlier["forecast"].tolist()
        assert (scored["unique_id"] == f"'{HOSTILE}").all()
        page = (out / "report.html").read_text("utf-8")
        assert "<script" not in page and "&lt;b&gt;sales &amp; more.csv" in page
        assert ("The earlier forecast missed by" in page) == bool(outcomes)
        assert ("nothing to score" in page) != bool(outcomes)
        assert "Trial forecasts missed by" in page  # from the saved findings
    assert "simple method" in result.stdout and "simple method" in page


def test_another_shop_is_refused_and_the_run_is_kept(file, tmp_path):
    out = tmp_path / "run"
    forecast(file, "--horizon", 3, "--out", out)
    before = contents(out)
    (pd.read_csv(file, index_col=0) * 3).to_csv(file)
    using = ["--using", out / "forecaster.zip", "--out", out, "--overwrite"]
    assert "not the history" in str(forecast(file, *using).exception)
    assert contents(out) == before


def test_level_sets_the_intervals_everywhere(file, tmp_path):
    result = forecast(file, "--horizon", 2, "--level", "50,90", "--out", tmp_path / "a")
    for name in ("forecast.csv", "totals.csv", "backtest.csv"):
        lows = pd.read_csv(tmp_path / "a" / name).filter(like="-lo-")
        assert list(lows) == ["forecast-lo-50", "forecast-lo-90"]
    page = (tmp_path / "a/report.html").read_text("utf-8")
    assert "90% likely" in result.stdout and "50% range" in page
    assert "80% range" not in page + result.stdout


def test_many_series_are_forecast_and_updated_and_a_failure_is_named(tmp_path):
    months = pd.date_range("2019", periods=40, freq="MS")
    noise = np.random.default_rng(0).normal(size=(2, 40))
    shops = {"North": 100 + noise[0], "South": 300 + noise[1]}
    table = pd.DataFrame(shops, months).rename_axis(index="Month", columns="Shop")
    table = table.stack().rename("Sales").reset_index()
    file, out = tmp_path / "shops.csv", tmp_path / "run"
    table[:-4].to_csv(file, index=False)
    result = forecast(file, "--horizon", 3, "--out", out)
    assert "Sales across all 2 series together to total about 1,20" in result.stdout
    assert re.search(r"South +Total +(89|90)\d", result.stdout)
    totals = pd.read_csv(out / "totals.csv")["unique_id"]
    assert totals.tolist() == ["North", "South", *["(all series)"] * 4]

    table.replace("South", "West").to_csv(file, index=False)
    result = forecast(file, "--using", out / "forecaster.zip", "--out", tmp_path / "b")
    assert result.stdout.startswith("Expect Sales for North to total"), result.exception
    assert set(pd.read_csv(tmp_path / "b/backtest.csv")["unique_id"]) == {"North"}
    for text in result.stdout, (tmp_path / "b/report.html").read_text("utf-8"):
        assert "No forecast for South: It is not in the newer data." in text
        assert "No forecast for West: The forecaster does not know" in text


def test_a_wide_file_is_described_in_months_and_series_with_no_made_up_name(tmp_path):
    months = pd.date_range("2019", periods=30, freq="MS", name="Month")
    noise = np.random.default_rng(0).normal(100, 5, (30, 3))
    file, out = tmp_path / "shops.csv", tmp_path / "run"
    pd.DataFrame(noise, months, ["North", "South", "West"]).to_csv(file)
    result = forecast(file, "--horizon", 3, "--out", out)
    page = (out / "report.html").read_text("utf-8")
    assert result.stdout.startswith("Expect all 3 series together to")
    assert "30 months of 3 series, from Jan 2019 to Jun 2021" in page
    assert "Expect the figure for South to" in page and "90 rows" not in page
    assert not re.search(r"\bValue\b", result.stdout + page.split("<script")[0])


def test_next_month_keeps_its_inputs_though_the_plan_holds_no_offer(tmp_path):
    offer = np.arange(66) % 5 == 0
    table = pd.DataFrame({"Month": pd.date_range("2019", periods=66, freq="MS")})
    sales = pd.Series(np.where(offer, 300, 200) + np.resize([1, -1, 0], 66))
    table["Promo"], file = np.where(offer, "yes", ""), tmp_path / "sales.csv"
    table.assign(Sales=sales[:59])[:62].to_csv(file, index=False)
    forecast(file, "--horizon", 3, "--out", tmp_path / "a")
    table.assign(Sales=sales[:61])[:64].to_csv(file, index=False)
    result = forecast(
        file, "--using", tmp_path / "a/forecaster.zip", "--out", tmp_path / "b"
    )
    assert result.exit_code == 0, result.exception
    ahead = pd.read_csv(tmp_path / "b/forecast.csv")["forecast"]
    assert ahead.tolist() == pytest.approx([200] * 3, abs=5)


def test_the_currency_and_an_unused_column_are_shown(tmp_path):
    table = pd.DataFrame({"Month": pd.date_range("2019", periods=40, freq="MS")})
    noise = np.random.default_rng(0).normal(0, 9, (2, 40))
    table["Sales"], table["Staff"] = [f"£{500 + x:.2f}" for x in noise[0]], noise[1]
    file, out = tmp_path / "sales.csv", tmp_path / "run"
    table.to_csv(file, index=False)
    result = forecast(file, "--horizon", 3, "--column", "Sales", "--out", out)
    first, second, *_ = result.stdout.splitlines()
    assert "about £1," in first and "Left out 'Staff'" in second
    page = (out / "report.html").read_text("utf-8")
    assert "missed by £" in result.stdout and "missed by £" in page
    assert page.count("Staff") == 1 and page.index("Staff") < page.index("<svg")


def test_a_second_plan_is_a_what_if_whose_names_stay_text(tmp_path):
    table = pd.DataFrame({"Month": pd.date_range("2019", periods=63, freq="MS")})
    offer = np.arange(63) % 5 == 0
    sales = pd.Series(np.where(offer, 300, 200) + np.resize([1, -1, 0], 63))
    table["Sales"], table["<i>Promo"] = sales[:60], np.where(offer, "<script>", "")
    file, first, second = (tmp_path / name for name in ("plan.csv", "a", "b"))
    table.to_csv(file, index=False)
    forecast(file, "--horizon", 3, "--out", first)
    table.loc[62, "<i>Promo"] = "<script>"
    table.to_csv(file, index=False)
    result = forecast(file, "--using", first / "forecaster.zip", "--out", second)
    assert re.search(r"Mar 2024 +(19|20)\d +(29|30)\d +\+\d+", result.stdout), (
        result.exception
    )
    page = (second / "report.html").read_text("utf-8")
    for text in result.stdout, page:
        assert "A what-if is not a cause" in text and "goes with 50% more Sales" in text
    assert page.count('class="chart"') == 2 and 'class="event dots"' in page
    assert "<td>&lt;i&gt;Promo: &lt;script&gt;" in page
    assert "<script" not in page and "<i>" not in page


def test_a_format_2_forecaster_tells_a_repeated_run_from_a_what_if(tmp_path):
    folder = Path(__file__).parents[1] / "saving" / "version_2"
    table, file = pd.read_csv(folder / "shop_series.csv")[:-20], tmp_path / "plan.csv"
    table.loc[table.index[-10:], "y"] = np.nan  # as it was when the run was saved
    using = ["--using", folder / "shop.zip", "--out", tmp_path / "run", "--overwrite"]
    for changed in False, True:
        table.to_csv(file, index=False)
        result = forecast(file, *using)
        assert result.exit_code == 0, result.exception
        assert ("new plan" in result.stdout) == changed
        assert "No clear effect of Promo" not in result.stdout
        table.loc[table.index[-3:], "Promo"] = 1 - table["Promo"][-3:]
