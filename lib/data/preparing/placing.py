"""Put a tidy series on its timeline, and fill its gaps."""

import numpy as np
import pandas as pd

from lib.checks import counted, label
from lib.data.calendars.exchanges import off_calendar
from lib.data.calendars.retail import FEWEST
from lib.data.calendars.spacing import infer_timeline, usual_gap
from lib.data.calendars.timeline import DAY, Timeline
from lib.data.preparing.gaps import fill_from_past
from lib.data.preparing.tidying import MAX_STRAYS
from lib.errors import InputError
from lib.options import option

MAX_GAPS = 1 / 3  # of the timeline
SLACK = np.timedelta64(4, "D")  # by which a weekend and a holiday may move a date


def placed(
    series: pd.Series, timeline: Timeline, notes: list[str], zeros: bool = False
) -> tuple[pd.Series, pd.Series]:
    """A tidy series on ``timeline``, and which of its rows were filled.

    With ``zeros``, a row that is absent had no sale, and counts as observed.
    """
    moved = _snapped(series, timeline, notes)
    regular = _on_timeline(moved, timeline, notes, 1 if zeros else MAX_GAPS)
    if zeros:
        regular = regular.fillna(0.0)
    filled = regular.isna().rename("filled")
    if filled.any():
        notes.append(
            f"Filled {counted(filled.sum(), 'missing row')}, the first at "
            f"{label(filled.idxmax())}, with the last value"
            + (" or the value a season earlier." if timeline.seasons else ".")
        )
    return fill_from_past(regular, timeline.seasons), filled


def check_timeline(index: pd.DatetimeIndex, timeline: Timeline) -> None:
    """Require dates that would be given ``timeline``, or one like it."""
    own = infer_timeline(index)
    same = (own.unit, own.step) == (timeline.unit, timeline.step)
    same &= len(own.days) == len(timeline.days)
    if usual_gap(index) > DAY or index[-1] - index[0] > pd.Timedelta(days=28):
        same &= own.weekdays == timeline.weekdays
    if timeline.weeks:  # a 53rd week that it did not expect moves every later date
        latest = index[-FEWEST:]
        same = bool((abs(_nearest(latest, timeline) - latest) <= SLACK).all())
    elif own.weeks:
        same = False
    if not same:
        raise InputError(
            f"The series is {own.name}, but the forecaster's was {timeline.name}; give "
            "it data on the same timeline, or train a new one."
        )


def _nearest(index: pd.DatetimeIndex, timeline: Timeline) -> pd.DatetimeIndex:
    """The timeline's nearest date to each, where it has one in most months."""
    month = np.timedelta64(31, "D")
    grid = timeline.between(index[0] - month, index[-1] + month)
    return grid[grid.get_indexer(index, "nearest")]


def _snapped(series: pd.Series, timeline: Timeline, notes: list[str]) -> pd.Series:
    """Move each row to its month's, week's or step's date, as holidays shift some."""
    index = series.index
    if timeline.whole_months:
        dates = timeline.in_months(index.to_numpy().astype("M8[M]"))
    elif timeline.unit == "month":
        nearest = _nearest(index, timeline)
        dates = nearest.where(abs(nearest - index) <= SLACK, index)
    elif timeline.unit == "day" and timeline.step % 7 == 0:
        shift = (timeline.weekdays[0] - index.day_of_week + 3) % 7 - 3
        dates = index + shift.to_numpy().astype("m8[D]")
    else:
        return series
    moved = dates != index
    if dates.has_duplicates:
        first, second = index[dates.duplicated(keep=False)][:2]
        raise InputError(
            f"The timeline is {timeline.name}, but {label(first)} and {label(second)} "
            "fall in the same step; keep one row for each."
        )
    if timeline.unit == "day" and moved.mean() > 0.25:
        return series  # irregular, and refused as that
    if moved.any():
        notes.append(
            f"Moved {counted(moved.sum(), 'date')} onto the timeline, such as "
            f"{label(index[moved][0])} to {label(dates[moved][0])}."
        )
    return series.set_axis(dates.rename(index.name))


def _on_timeline(
    series: pd.Series, timeline: Timeline, notes: list[str], max_gaps: float
) -> pd.Series:
    """``series`` with NaN in its gaps."""
    index = series.index
    grid = timeline.between(index[0], index[-1])
    if code := timeline.exchange:  # off its calendar, the rows say when it was open
        own = index[off_calendar(code, index)]
        grid = grid[~off_calendar(code, grid)].union(own)
        if len(own):
            notes.append(
                f"The calendar of {code} does not cover {counted(len(own), 'row')}, "
                f"the first at {label(own[0])}; no gap among them is filled."
            )
    strays = index.difference(grid)
    if len(strays) > MAX_STRAYS * len(index):
        raise InputError(
            f"The dates are irregular: the timeline is {timeline.name}, but "
            f"{len(strays):,} of them, such as {label(strays[0])}, fall off "
            + (
                f"it; check {option('exchange')}."
                if timeline.exchange
                else "it; resample the series, or add up sales with "
                f"{option('sum_by', of='read_table')}."
            )
        )
    trading = timeline.exchange or timeline.closures
    if len(strays):
        notes.append(
            f"{'Kept' if trading else 'Dropped'} {counted(len(strays), 'row')} off the "
            f"timeline, the first at {label(strays[0])}."
        )
    grid = grid.union(index) if trading else grid
    missing = ~grid.isin(index)
    if missing.mean() > max_gaps:
        widest = int(np.diff(index.to_numpy()).argmax())
        raise InputError(
            f"The timeline is {timeline.name}, but {missing.mean():.0%} of it is "
            f"missing, with the longest gap after {label(index[widest])}; use a "
            "stretch without gaps, a longer step, or "
            f"{option('sum_by', of='read_table')} if a gap means no sale."
        )
    if timeline.closures:
        closed = ~grid.normalize().isin(index.normalize())
        if closed.any():
            days = grid[closed].normalize().unique()
            notes.append(
                f"Took {counted(len(days), 'day')} with no price, the first on "
                f"{label(days[0])}, as market holidays and left them out; future dates "
                f"skip holidays only with {option('exchange')}."
            )
        grid = grid[~closed]
        if (pauses := np.diff(index.to_numpy()) > np.timedelta64(11, "D")).any():
            notes.append(
                f"The gap after {label(index[pauses.argmax()])} is too long for a "
                "holiday; check whether rows are missing there."
            )
    regular = series.reindex(grid.rename(index.name))
    return regular.loc[regular.first_valid_index() : regular.last_valid_index()]
