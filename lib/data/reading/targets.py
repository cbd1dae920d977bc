"""Decide whether a table's columns of numbers are many series, or one with its plan."""

import re

import numpy as np
import pandas as pd

from lib.data.preparing.inputs import OFTEN
from lib.data.preparing.names import LABELS, key, meaning
from lib.data.preparing.upcoming import in_future
from lib.data.reading.columns import TELLING, called_y, candidates, listed
from lib.data.reading.numbers import are_missing
from lib.data.reading.parts import YEAR, is_part
from lib.data.reading.table import SAMPLE
from lib.errors import InputError
from lib.options import option

_DRIVERS = ("price", "weather", "promotion", "input")  # as ``names`` has them
SLOW = 3  # the most that a slow seller's upper quartile may be
LATE = 2  # rows that a shop may lag behind the others
MOST_INPUTS = 4  # that are all like their target; more such columns are series
TOGETHER = 0.5  # the correlation of the changes in shops that share a season
SETTINGS = 5  # the most depths of discount that a promotion has
SMALLER = 10  # times; a column so far below the target is in another unit
SERIAL = 0.99  # the rank correlation of a serial number with time
_ID = re.compile(r"([\W_](?i:id)|[a-z]I[Dd])$")


def find_targets(
    others: pd.DataFrame,
    values: pd.DataFrame,
    codes: np.ndarray,
    dates: pd.DatetimeIndex,
    inputs: bool | None,
    notes: list[str],
) -> tuple[list[str], dict[str, str]]:
    """The columns to forecast, and why some of the others are no series.

    ``values`` are from ``some_values``. ``inputs`` is whether any were asked for.
    """
    if found := called_y(others):
        return found, {}
    numeric = candidates(others)
    if len(numeric) < 2:
        return numeric or list(others.columns[: others.shape[1] == 1]), {}
    labels = _labels(others, numeric, values, codes)
    numeric = [name for name in numeric if name not in labels] or numeric
    settings = _settings(others, numeric, values)
    series = [name for name in numeric if name not in settings] or numeric
    why = dict.fromkeys(
        labels, ", as the values are labels, parts of dates or constant"
    )
    why |= dict.fromkeys(
        settings, ", as the values look like an input's and there is no plan"
    )
    # Among very many, some end early by chance.
    if len(series) < 2 or (len(series) > SAMPLE and not inputs):
        return series, why
    ahead = in_future(dates, np.ones(len(dates), bool), [])
    lags = _lags(others[numeric], codes, dates, ahead)
    later = [name for name in numeric if not lags[name]]
    early = [n for n in series if lags[n] and meaning(n) not in _DRIVERS]
    if not early:
        return series, why
    if (
        inputs
        or any(name in settings or meaning(name) in _DRIVERS for name in later)
        or ("flow" in map(meaning, early) and "flow" not in map(meaning, later))
        or (inputs is None and len(series) == 2 and early == series[:1])
        or (ahead.sum() > 1 and (others[later].to_numpy()[ahead] != "").any())
        or _are_unlike(values.filter(early), values.filter(later))
        or (
            inputs is None
            and lags[early].min() == lags[early].max() > LATE
            and _is_plan(early, later, values.filter(series))
        )
    ):
        return early, why
    if len(early) == 1:
        notes.append(
            f"{listed(early)} ends before the others, but its values are like theirs; "
            f"if they are its plan, choose it with {option('column')}."
        )
    return series, why


def find_amounts(others: pd.DataFrame, values: pd.DataFrame) -> list[str]:
    """The columns of a row for each sale that can be added up, as no label can."""
    gaps = values.index.diff()[1:]
    # Sales share a date or come at odd times, unlike the rows of a growing series.
    sales = values.index.has_duplicates or gaps.nunique() >= TELLING

    def is_label(name: str) -> bool:
        own = values.get(name, pd.Series()).dropna()
        if (own % 1).any():
            return False
        serial = sales and own.nunique() >= TELLING
        serial = serial and np.corrcoef(own.rank(), range(len(own)))[0, 1] > SERIAL
        return bool(serial or _ID.search(name))

    numeric = [name for name in candidates(others) if meaning(name) not in LABELS]
    return [name for name in numeric if not is_label(name)]


def _is_plan(early: list[str], later: list[str], values: pd.DataFrame) -> bool:
    """Whether like numbers that run on for several rows are a plan, and not shops.

    A target stands first, beside a few inputs that are as old as it is. Shops are
    named alike, open at different times, rise and fall together, and may have closed
    long ago.
    """
    if values.empty or not later or _shared_words([*early, *later]):
        return False
    first, last = list(values) == early + later, list(values) == later + early
    if (first or last) and len(later) > 1 and _shared_words(later):
        return True
    ragged = (values.isna().cummin().sum() > LATE).any()
    if ragged or len(later) > MOST_INPUTS or not (first or values.shape[1] == 2):
        return False
    together = (values.diff().corr()[early[0]] > TOGETHER).all()
    doubtful = together or values[early[0]].isna().mean() > OFTEN
    if first == doubtful:
        raise InputError(
            f"The values of {listed(early)} end before those of {listed(later)}. If "
            f"those are a plan, choose the target with {option('column')}; if each "
            f"column is a series, use {option('inputs', 'none')}."
        )
    return first


def _shared_words(names: list[str]) -> set[str]:
    """What names have in common, such as ``Store`` or a number, apart from a unit."""
    plain = (re.sub(r"\d+", " 0 ", re.sub(r"\(.*\)", "", name)) for name in names)
    return set.intersection(*(set(re.findall(r"[^\W_]+", n.casefold())) for n in plain))


def _labels(
    others: pd.DataFrame, numeric: list[str], values: pd.DataFrame, codes: np.ndarray
) -> set[str]:
    """The numbers that are a part of the date, or that only say whose rows they are."""
    lone = len(values) >= TELLING and (values.nunique() > 1).sum() == 1
    many = codes.max() > 0

    def is_label(name: str) -> bool:
        column, coded = others[name], meaning(name) in LABELS
        weekday = key(name) in ("weekday", "dayofweek") and column.nunique() <= 7
        if weekday or YEAR.fullmatch(key(name)) or is_part(column):
            return True
        if many:
            return coded or column.groupby(codes).nunique().max() == 1
        if coded and name in values:  # Store may well be a series beside Online
            return values[name].is_monotonic_increasing
        return lone and column.nunique() == 1 and bool(values[name].any())

    return set(filter(is_label, numeric))


def _settings(
    others: pd.DataFrame, numeric: list[str], values: pd.DataFrame
) -> set[str]:
    """The columns that switch something on and off, such as a promotion.

    A slow seller looks much the same, so beside one of those it takes a name too.
    """

    def switches(name: str) -> bool:
        on = values[name][values[name].fillna(0) != 0]
        if _is_flag(others[name]):
            return 0 < len(on) < len(values) and len(values) >= TELLING
        # Each depth comes again and again, and a count would sometimes be 1.
        few = on.nunique() <= min(SETTINGS, len(on) / 3) and 1 not in on.to_numpy()
        return few and len(on) > 0 and 1 - len(on) / len(values) > OFTEN

    named = {
        name
        for name in numeric
        if (meaning(name) in _DRIVERS and _is_flag(others[name]))
        or (meaning(name) == "promotion" and (others[name] == "").mean() > OFTEN)
    }
    if values.empty:
        return named
    found = named | set(filter(switches, numeric))
    rest = values[[name for name in numeric if name not in found]].fillna(0)
    return found if (rest.quantile(0.75) > SLOW).all() else named


def _is_flag(column: pd.Series) -> bool:
    return {cell.strip() for cell in column.unique()} <= {"0", "1", "0.0", "1.0", ""}


def _are_unlike(early: pd.DataFrame, later: pd.DataFrame) -> bool:
    """Whether ``later`` holds another sort of number than ``early``, unlike shops."""

    def form(column: pd.Series) -> tuple[bool, ...]:
        known = column.dropna()
        whole = not (known % 1).any()
        chance = whole * (known.value_counts(normalize=True) ** 2).sum()
        holds = (known.diff() == 0).mean() > chance + OFTEN  # as a set price does
        return whole, (known < 0).any(), holds

    if len(early) < TELLING or later.empty:
        return False
    forms, size = {form(early[name]) for name in early}, early.abs().mean().min()
    return all(
        form(own) not in forms or own.max() < size / SMALLER for _, own in later.items()
    )


def _lags(
    numbers: pd.DataFrame, codes: np.ndarray, dates: pd.DatetimeIndex, ahead: np.ndarray
) -> pd.Series:
    """How many rows before the last each column ends, in most series.

    Zeros in the rows ``ahead`` of today do not count.
    """
    cells = numbers.to_numpy()
    filled = ~are_missing(pd.Series(cells.ravel())).reshape(cells.shape)
    flags = [ahead.any() and _is_flag(numbers[name]) for name in numbers]
    zeros = np.isin(cells[ahead], ["0", "0.0", "0.00", "0,00"]) & ~np.array(flags)
    filled[ahead] &= ~zeros
    ranks = pd.factorize(dates, sort=True)[0]
    last = pd.DataFrame(np.where(filled, ranks[:, None], -1)).groupby(codes).max()
    lags = last.rsub(last.max(axis=1), axis=0).quantile(0.5, interpolation="lower")
    return lags.set_axis(numbers.columns)
