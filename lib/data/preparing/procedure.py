"""Check dated series and put them on their timelines, ready for training."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from lib.checks import check_count, counted, label
from lib.data.calendars.holidays import check_country, holiday_flags
from lib.data.calendars.timeline import Timeline
from lib.data.limits import check_size
from lib.data.preparing.gaps import TOO_LONG, after_old_gap, fill_from_past
from lib.data.preparing.inputs import (
    aligned,
    choose_inputs,
    encoded,
    input_names,
    is_blank,
    plan_rows,
)
from lib.data.preparing.kinds import SeriesKind, check_kind, is_market_price
from lib.data.preparing.long import Data, Long, as_long
from lib.data.preparing.placing import placed
from lib.data.preparing.prices import check_splits
from lib.data.preparing.tidying import tidied
from lib.data.preparing.timelines import Calendars
from lib.data.preparing.upcoming import in_future, left_out
from lib.errors import InputError
from lib.options import option

NO_INPUTS = pd.MultiIndex.from_arrays([[], []])
NO_SALE = "as 0: nothing was sold"


@dataclass(frozen=True)
class Prepared:
    """A series on its timeline, which of its rows were filled, and what was done.

    Chapter 11 takes these steps by hand.

    Attributes
    ----------
    future
        The dates to forecast.
    inputs
        Floats for the series' dates and then ``future``, in columns labelled (input,
        part): ``("Price", "")``, ``("Promo", "TV")``, ``("Public holidays", name)``.
    dropped
        Sentences about rows that were left out of the history.
    kind
        ``flow``, ``level``, ``average``, ``running-total`` or ``price``, as stated or
        as its values or its whole name show. None if nothing does.
    percent
        Whether it is a share from 0 to 100.
    """

    series: pd.Series
    filled: pd.Series
    timeline: Timeline
    notes: tuple[str, ...]
    future: pd.DatetimeIndex = field(default_factory=lambda: pd.DatetimeIndex([]))
    inputs: pd.DataFrame = field(default_factory=pd.DataFrame)
    dropped: tuple[str, ...] = ()
    kind: SeriesKind | None = None
    percent: bool = False


@dataclass(frozen=True)
class Readied:
    """Each series that is ready, and why each of the others is not.

    Chapter 11 prepares one series by hand.

    Attributes
    ----------
    notes
        What was done to the whole table or, if there is just one series, to that.
    column, many
        The name of the target, and whether the series came with names of their own.
    """

    series: dict[Hashable, Prepared]
    failed: dict[Hashable, str]
    notes: tuple[str, ...]
    column: str
    many: bool


class _Placed(NamedTuple):
    """The part of ``Prepared`` that does not depend on a horizon."""

    series: pd.Series
    filled: pd.Series
    timeline: Timeline
    notes: tuple[str, ...]
    kind: SeriesKind | None
    percent: bool


def prepare(
    series: pd.Series,
    exchange: str | None = None,
    timeline: Timeline | None = None,
    allow_jumps: bool = False,
    kind: SeriesKind | None = None,
) -> Prepared:
    """Put ``series`` on a regular timeline, or say why it is unfit to train on.

    Parameters
    ----------
    exchange
        The exchange whose sessions the dates follow, such as ``XNYS``.
    timeline
        A timeline that the series must be on. It takes the place of ``exchange``.
    allow_jumps
        Accept a move that looks like an unadjusted split.
    kind
        What the series is: a ``flow`` such as sales, a ``level`` such as subscribers,
        an ``average`` such as a temperature or a rate, a ``running-total`` or a
        ``price``. By default, what its values show.

    Examples
    --------
    >>> months = pd.PeriodIndex(["2024-01", "2024-02", "2024-03", "2024-05"], freq="M")
    >>> ready = prepare(pd.Series([30, 50, 40, 60], months))
    >>> ready.series.tolist(), ready.timeline.seasons
    ([30.0, 50.0, 40.0, 40.0, 60.0], (12,))
    """
    if not isinstance(series, pd.Series):
        raise InputError("Expected a Series; pick one column, as in df['Close'].")
    notes: list[str] = []
    table = as_long(series, notes)
    saved = {table.names[0]: timeline} if timeline else {}
    valued = table.y.notna().to_numpy()
    ready, errors = _on_timelines(table, valued, exchange, saved, allow_jumps, kind)
    if errors:
        raise errors[0]
    one = ready[0]
    one = one._replace(
        series=one.series.rename(series.name), notes=(*one.notes, *notes)
    )
    return Prepared(**one._asdict())


def prepare_all(
    data: Data,
    horizon: int,
    *,
    exchange: str | None = None,
    allow_jumps: bool = False,
    kind: SeriesKind | None = None,
    inputs: Sequence[str] | None = None,
    country: str | None = None,
    as_is: bool = False,
    timelines: Mapping[Hashable, Timeline] | None = None,
) -> Readied:
    """Prepare one series or many, each with its future dates and its inputs.

    A series that is unfit is named in ``failed``. It is an error only if all are.

    Parameters
    ----------
    data
        A dated Series, a DataFrame with ``ds`` (or a date index), ``y`` and perhaps
        ``unique_id`` and inputs, or a dict of either. Rows after the last ``y`` are the
        plan.
    exchange, allow_jumps, kind
        As for ``prepare``.
    inputs
        The columns to use, or ``none``. By default, those that the plan fills.
    country
        Whose public holidays to add to the inputs, such as ``US`` or ``DE-BY``.
    as_is
        Keep values that are dated in the future.
    timelines
        The timeline that each series must be on, by name.

    Examples
    --------
    >>> days = pd.date_range("2024-03-01", periods=5)
    >>> sales = {"ds": days, "y": [50, 80, 52, 49, None], "Promo": [0, 1, 0, 0, 1]}
    >>> ready = prepare_all(pd.DataFrame(sales), horizon=1).series["y"]
    >>> ready.inputs.loc[ready.future, ("Promo", "")].tolist()
    [1.0]
    """
    check_count(horizon=horizon)
    if country:
        check_country(country)
    notes: list[str] = []
    table = as_long(data, notes)
    valued = table.y.notna().to_numpy()
    ahead = np.zeros_like(valued) if as_is else in_future(table.dates, valued, notes)
    valued = valued & ~ahead
    plan = plan_rows(table.codes, table.dates, valued)
    wanted = input_names(inputs)
    wanted = table.attrs.get("inputs") if wanted is None else wanted
    chosen = choose_inputs(table.others, table.codes, table.dates, plan, wanted)
    numbers = encoded(table.others[chosen], table.codes).set_axis(table.dates)
    if chosen:
        notes.append(f"The inputs are {', '.join(map(repr, chosen))}.")
    idle = bool(chosen) and (numbers[plan] == 0).all(axis=None)
    idle = idle and all(is_blank(table.others[name][plan]).all() for name in chosen)
    if idle:
        notes.append("The plan is blank, so no input applies on any date to forecast.")

    found, errors = _on_timelines(
        table, valued, exchange, timelines or {}, allow_jumps, kind
    )
    shared: dict[tuple[Timeline, bytes], tuple[pd.DatetimeIndex, pd.DataFrame]] = {}
    ready = {}
    for code, one in found.items():
        rows, past, own = table.rows[code], one.series.index, one.notes
        key = one.timeline, past.asi8.tobytes()
        try:
            if key not in shared:
                shared[key] = _dates_ahead(past, one.timeline, horizon, country)
            future, known = shared[key]
            if chosen and plan[rows].any():
                planned = aligned(numbers.iloc[rows], one.timeline, past, future, idle)
                known = pd.concat([planned, known], axis=1) if known.size else planned
            elif chosen:
                own += ("It has no plan, so the inputs were not used.",)
        except InputError as error:
            errors[code] = error
            continue
        known = known.copy(deep=bool(country))
        dropped = left_out(table.dates[rows][ahead[rows]]) if ahead[rows].any() else ()
        ready[code] = Prepared(
            one.series,
            one.filled,
            one.timeline,
            own,
            future,
            known,
            dropped,
            one.kind,
            one.percent,
        )
    if not ready:
        first = min(errors)
        name = f"{table.names[first]}: " if len(table.names) > 1 else ""
        raise InputError(f"{name}{errors[first]}")
    return Readied(
        {table.names[code]: ready[code] for code in sorted(ready)},
        {table.names[code]: str(errors[code]) for code in sorted(errors)},
        (*_summary(list(ready.values()), len(table.names)), *notes),
        table.column,
        table.many,
    )


def _dates_ahead(
    past: pd.DatetimeIndex, line: Timeline, horizon: int, country: str | None
) -> tuple[pd.DatetimeIndex, pd.DataFrame]:
    """The dates to forecast, and the inputs that the dates alone decide."""
    future = line.after(past[-1], horizon).rename(past.name)
    dates = past.append(future)
    if country and (flags := holiday_flags(country, line, dates)).size:
        return future, flags
    return future, pd.DataFrame(np.empty((len(dates), 0)), dates, NO_INPUTS)


def _summary(ready: list[Prepared], given: int) -> Sequence[str]:
    if given == 1:
        return ready[0].notes
    lines = Counter(one.timeline.name for one in ready)
    notes = [f"The timeline of {n:,} series is {name}." for name, n in lines.items()]
    counts = [int(np.count_nonzero(one.filled.to_numpy())) for one in ready]
    if filled := list(filter(None, counts)):
        notes.append(
            f"Filled {counted(sum(filled), 'missing row')} in {len(filled):,} series "
            "from earlier values."
        )
    if sparse := sum(any(NO_SALE in note for note in one.notes) for one in ready):
        notes.append(f"In {sparse:,} series, took each date with no row {NO_SALE}.")
    if cut := sum(any(TOO_LONG in note for note in one.notes) for one in ready):
        notes.append(f"In {cut:,} series, left out the rows before a gap {TOO_LONG}.")
    return notes


def _on_timelines(
    table: Long,
    valued: np.ndarray,
    exchange: str | None,
    saved: Mapping[Hashable, Timeline],
    allow_jumps: bool,
    stated: SeriesKind | None,
) -> tuple[dict[int, _Placed], dict[int, InputError]]:
    """Each series on its timeline, or its error, by its place among the names."""
    check_kind(stated)
    tidy: dict[int, pd.Series] = {}
    notes: dict[int, list[str]] = {}
    errors: dict[int, InputError] = {}
    for code, series in enumerate(table.series(valued)):
        try:
            if not len(series):
                raise InputError("The series is too short: it has no past values.")
            tidy[code] = tidied(series, notes.setdefault(code, []))
        except InputError as error:
            errors[code] = error
    longest = sorted(tidy, key=lambda code: -len(tidy[code]))
    kinds = [stated or table.kind(tidy[code]) for code in longest]
    calendars = Calendars([tidy[code] for code in longest], kinds, exchange)
    ready, total = {}, 0
    for code, kind in zip(longest, kinds, strict=True):
        series, own = tidy[code], notes[code]
        kept_line, unknown = saved.get(table.names[code]), table.unknown(code)
        try:
            line, zeros = calendars.choose(series, kind, kept_line, unknown)
            if not calendars.is_complete(series.index, line):
                series = after_old_gap(series, line, zeros, own)
            if series is not tidy[code]:
                calendars.forget(line, zeros)
                line, zeros = calendars.choose(series, kind, kept_line, unknown)
            regular, filled = _regular(series, line, zeros, unknown, calendars, own)
            kind = kind or ("price" if is_market_price(series, line) else None)
            check_splits(series, line, kind, allow_jumps, own)
        except InputError as error:
            errors[code] = error
            continue
        check_size(rows=(total := total + len(regular)))
        if line.exchange and not exchange:
            own.insert(
                0,
                f"Took {line.exchange} from the dates; {option('exchange')} changes "
                "that.",
            )
        values = regular.to_numpy()
        if len(values) > 1 and values.min() == values.max():
            own.append(f"Every value is {values[0]:g}.")
        regular.name = table.column
        said = (f"The timeline is {line.name}.", *own)
        ready[code] = _Placed(
            regular, filled, line, said, kind, table.is_percent(series)
        )
    return ready, errors


def _regular(
    series: pd.Series,
    line: Timeline,
    zeros: bool,
    unknown: pd.DatetimeIndex | None,
    calendars: Calendars,
    notes: list[str],
) -> tuple[pd.Series, pd.Series]:
    """The series with a row for each date of ``line``, and which were filled."""
    index = series.index
    if not zeros and not line.exchange and calendars.is_complete(index, line):
        return series, pd.Series(
            np.zeros(len(index), bool), index, name="filled", copy=False
        )
    regular, filled = placed(series, line, notes, zeros)
    if zeros:
        dates = line.between(
            regular.index[0], max(regular.index[-1], calendars.dates[-1])
        )
        regular = regular.reindex(dates.rename(index.name), fill_value=0.0)
        if unknown is not None:
            regular = regular.mask(regular.index.isin(unknown) & (regular == 0))
            regular = regular.loc[: regular.last_valid_index()]
        filled = regular.isna().rename("filled")
        if (none := regular.index[regular.to_numpy() == 0]).size:
            notes.append(
                "The values are small counts and never 0, so took "
                f"{counted(len(none), 'date')} with no row, from {label(none[0])}, "
                f"{NO_SALE}; if it is no flow, say so with {option('kind')}."
            )
        if filled.any():
            notes.append(f"Filled {counted(filled.sum(), 'value')} marked as missing.")
            regular = fill_from_past(regular, line.seasons)
    return regular, filled
