"""Fill the gaps in a series from its past alone, or start it after one too long."""

import numpy as np
import pandas as pd

from lib.checks import counted, label
from lib.data.calendars.timeline import DAY, MAX_STEPS, SECONDS, Timeline

TOO_LONG = "too long to fill"
YEAR = 366 * DAY
SHORT_GAP = 12  # missing rows; fewer are filled, wherever they are
# A stretch can stand alone with many rows, or with fewer that cover some years.
MANY_ROWS, FEWER_ROWS, SOME_YEARS = 24, 10, 3 * YEAR
RARE = 10  # times any later wait for a sale, which a gap in small counts must be


def after_old_gap(
    series: pd.Series, timeline: Timeline, zeros: bool, notes: list[str]
) -> pd.Series:
    """The rows after the last gap that is too long to fill, if they can stand alone.

    With ``zeros``, a gap is a time with no sale, unless it is far too long for that.

    Examples
    --------
    >>> days = pd.date_range("2020", periods=400).delete(range(5, 300))
    >>> daily = Timeline("daily", (7,), "day")
    >>> len(after_old_gap(pd.Series(50.0, days), daily, False, []))
    100
    """
    index = series.index
    seconds = index.to_numpy().astype("M8[s]").astype(int)
    waits = np.diff(seconds)
    # The longest wait after each, so that only a gap longer than those is looked at.
    later = np.maximum.accumulate(waits[::-1])[::-1][1:]
    least = np.maximum(RARE * later, YEAR) if zeros else later
    for row in np.flatnonzero(waits[:-1] > least)[::-1] + 1:
        kept, span = len(index) - row, seconds[-1] - seconds[row]
        wait = int(waits[row - 1])
        enough = kept >= (FEWER_ROWS if span >= SOME_YEARS else MANY_ROWS)
        if not enough or wait < 5 * waits.min():
            continue
        missing = _rows_before(index[row], wait, timeline)
        outweighs = missing > row or (wait > YEAR and span >= SOME_YEARS)
        if missing > len(index) / 2 or (missing > SHORT_GAP and outweighs):
            dates = " to ".join(dict.fromkeys(map(label, index[[0, row - 1]])))
            notes.append(
                f"Left out {counted(row, 'row')} ({dates}) before a gap that is "
                f"{TOO_LONG}, and used the {kept:,} from {label(index[row])} on."
            )
            return series.iloc[row:]
    return series


def _rows_before(date: pd.Timestamp, seconds: int, timeline: Timeline) -> int:
    """How many rows the timeline has in the ``seconds`` before ``date``."""
    step = timeline.step * SECONDS[timeline.unit]
    steps = min(seconds // step + 1, MAX_STEPS // 2)
    dates = timeline.between(date - np.timedelta64(steps * step, "s"), date)
    return int(((date - np.timedelta64(seconds, "s") < dates) & (dates < date)).sum())


def fill_from_past(series: pd.Series, seasons: tuple[int, ...]) -> pd.Series:
    """Fill each NaN with the last value or with the value a season earlier.

    Each gap takes whichever has been the better guess *before* it, so even the choice
    owes nothing to later rows.

    Examples
    --------
    >>> fill_from_past(pd.Series([1, 9, 1, 9, 1, np.nan, 1]), (2,)).tolist()
    [1.0, 9.0, 1.0, 9.0, 1.0, 9.0, 1.0]
    """
    if not series.hasnans:
        return series
    values, rows = series.to_numpy(), np.arange(len(series))
    known = pd.Series(np.where(series.notna(), rows, np.nan))
    best, least = series.ffill().to_numpy(), np.full(len(series), np.inf)
    for lag in (1, *seasons):
        source = known.groupby(rows % lag).ffill().to_numpy()
        error = series.diff(lag).abs().expanding().mean().to_numpy()
        doubt = error * np.sqrt((rows - source) / lag)  # older values are worth less
        better = doubt < least
        best = np.where(better, values[np.nan_to_num(source).astype(int)], best)
        least = np.where(better, doubt, least)
    return series.fillna(pd.Series(best, series.index))
