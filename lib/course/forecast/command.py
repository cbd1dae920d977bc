"""What ``course forecast`` does before and after the study."""

import os
import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd

from lib.course.forecast import report, run_folder, sections
from lib.data import Table
from lib.errors import InputError
from lib.files import write_csv
from lib.networks.pretrained import weights
from lib.study import FittedForecaster, Study, Update, save_forecaster
from lib.study.summary import what_if

ROWS = 12  # of the forecast, to print


def find_weights(
    download: bool, folder: Path | None, saved: FittedForecaster | None
) -> None:
    """Follow ``--pretrained`` and ``--weights``. The run will not name the folder."""
    if folder:
        os.environ[weights.CHRONOS.variable] = str(folder)
    if saved and (download or folder):
        if not saved.combination.pretrained:
            raise InputError(
                "This forecaster was made without Chronos-2; leave out --pretrained "
                "and --weights, or train again with --horizon."
            )
        saved.require_weights(download=True)


def room_needed(data: pd.DataFrame, horizon: int) -> int:
    """A generous estimate of the bytes that a run on this long table will write."""
    series = data["unique_id"].nunique() if "unique_id" in data else 1
    origins = min(len(data) // 5, 4 * series + 200)  # of the backtest, in all series
    tables = 300 * horizon * (origins + series)
    shared_models = min(500 * len(data), 3 * 10**6)
    return tables + shared_models + 10_000 * (series + 1)


def write_run(
    result: Study | Update, table: Table, source: Path, out: Path, overwrite: bool
) -> None:
    """Save the files of a run, and print the findings, even if the saving fails."""
    print(*result.notes, sep="\n", file=sys.stderr)
    failed = result.failed | table.failed  # a series may fail as early as its reading
    # The first note counts the rows that were read. The report says it in periods.
    notes = [note for note in table.notes[1:] if note not in table.left_out]
    result = replace(
        result,
        failed=failed,
        notes=(*notes, *result.notes),
        cautions=(*table.left_out, *result.cautions),
        currency=table.currency,
    )
    if isinstance(result, Study) and table.currency:
        result.forecaster.findings = result.judged()
    try:
        with run_folder.writing(out, overwrite) as draft:
            write_csv(result.forecast, draft / "forecast.csv")
            write_csv(result.totals, draft / "totals.csv")
            write_csv(result.backtest, draft / "backtest.csv")
            page = report.render(result, source.name)
            (draft / "report.html").write_text(page, "utf-8", errors="replace")
            save_forecaster(result.forecaster, draft / run_folder.FORECASTER)
    finally:
        print(result)
        _show(result)
    print(f"Open {(out / 'report.html').resolve().as_uri()}")


def _show(result: Study | Update) -> None:
    """Print the start of one series' forecast, or the first few series' figures."""
    briefs, level = result.briefs, result.briefs[0].level
    plans = result.plans if isinstance(result, Update) else {}
    if pair := what_if.overall(result, plans):
        shown = sections.WhatIf(pair)
        names, rows, totals = ["Date", *sections.PLANS], shown.rows, shown.totals
    elif plans:
        names, totals = ["Series", *sections.PLANS], []
        rows = sections.most_changed(result, plans, len(briefs))
    elif len(briefs) == 1:
        names, totals = sections.headings(briefs[0], [level]), []
        rows = sections.steps(briefs[0], [level])
    else:
        names, totals = ["Series", "Figure", "Forecast", f"{level:g}% range"], []
        rows = [[str(b.name), *sections.total(b, [level])] for b in briefs]
    gap = [["..."] * len(names)] if totals and rows[ROWS:] else []
    table = pd.DataFrame(rows[:ROWS] + gap + totals, columns=names)
    print(f"\n{table.to_string(index=False, max_colwidth=40)}")
    more, file = len(rows) - ROWS, "report.html" if plans else "forecast.csv"
    print(f"... and {more:,} more in {file}.\n" if more > 0 else "")
