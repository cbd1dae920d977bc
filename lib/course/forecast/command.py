"""What ``course forecast`` does with its result."""

import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd

from lib.course.forecast import report, run_folder
from lib.data import Table
from lib.files import write_csv
from lib.study import Study, Update, save_forecaster


def write_run(
    result: Study | Update, table: Table, source: Path, out: Path, overwrite: bool
) -> None:
    """Save the files of a run, and print the findings."""
    print(*result.notes, sep="\n", file=sys.stderr)
    failed = result.failed | table.failed  # a series may fail as early as its reading
    result = replace(result, failed=failed, notes=(*table.notes, *result.notes))
    with run_folder.writing(out, overwrite) as draft:
        write_csv(result.forecast, draft / "forecast.csv")
        write_csv(result.totals, draft / "totals.csv")
        write_csv(result.backtest, draft / "backtest.csv")
        page = report.render(result, source.name)
        (draft / "report.html").write_text(page, "utf-8", errors="replace")
        save_forecaster(result.forecaster, draft / run_folder.FORECASTER)
    print(result)
    _show(result.forecast)
    print(f"Open {(out / 'report.html').resolve().as_uri()}")


def _show(forecast: pd.DataFrame) -> None:
    rows = forecast.filter(regex="^(unique_id|ds|forecast)")
    text = rows.to_string(index=False, max_rows=6, float_format="{:,.6g}".format)
    print(f"\n{text}\n")
