"""Choose the columns whose future is planned, and turn them into numbers."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from lib.checks import counted, label
from lib.data.calendars.timeline import SECONDS, Timeline
from lib.data.preparing.kinds import named_kind
from lib.data.preparing.names import meaning
from lib.data.preparing.tidying import days_of
from lib.errors import InputError
from lib.options import option

MAX_KINDS = 20  # of text in one input
OFTEN = 1 / 3  # of the rows; more blanks than this are no slips of the pen
USUAL = 1 / 4  # of the past; so many blanks or zeros are how a column says no
NARROW = 1.5  # the largest over the smallest value of a price that is only adjusted
WIDE = 10  # and that of amounts such as markdowns, which come down to near 0
YES = {"yes", "y", "true", "t", "x", "on", "ja", "oui", "si", "sí", "wahr", "1", "1.0"}
NO = {"no", "n", "false", "f", "none", "off", "nein", "non", "falsch", "0", "0.0", "-"}


def input_names(given: Sequence[str] | None) -> list[str] | None:
    """One name, several or ``none`` as a list. None leaves the choice to the plan."""
    if given is None:
        return None
    names = [given] if isinstance(given, str) else list(given)
    return [] if [str(name).lower() for name in names] == ["none"] else names


def plan_rows(codes: np.ndarray, dates: pd.Index, valued: np.ndarray) -> np.ndarray:
    """Which rows come after their series' last value.

    Where only a few series have such rows, those ended early, and only rows after the
    whole table's last value are a plan.
    """
    if valued.all():
        return ~valued
    times = pd.Series(dates.to_numpy())
    after = (times > times.where(valued).groupby(codes).transform("max")).to_numpy()
    if len(np.unique(codes[after])) > len(np.unique(codes)) / 2:
        return after
    return after & (times > times[valued].max()).to_numpy()


def choose_inputs(
    others: pd.DataFrame,
    codes: np.ndarray,
    dates: pd.DatetimeIndex,
    plan: np.ndarray,
    wanted: Sequence[str] | None,
) -> list[str]:
    """The ``wanted`` columns, checked, or else those that the ``plan`` rows fill."""
    if wanted is None:
        if not plan.any():
            return []
        useful = [n for n in others if _may_be_input(others[n], codes, dates)]
        return [name for name in useful if _is_planned(others[name], codes, plan)]
    for name in wanted:
        if name not in others:
            raise InputError(
                f"There is no column {name!r} to use as an input; the others are "
                f"{', '.join(map(repr, others)) or 'none'}."
            )
        if not plan.any():
            raise InputError(
                f"The input {name!r} has no plan; after the last value, add a row for "
                f"each date to forecast, with {name!r} filled in and the target blank."
            )
        if not _is_numeric(others[name]) and others[name].nunique() > MAX_KINDS:
            raise InputError(
                f"The input {name!r} holds over {MAX_KINDS} different texts; group "
                f"them into fewer, or leave it out of {option('inputs')}."
            )
    return list(dict.fromkeys(wanted))


def encoded(columns: pd.DataFrame, codes: np.ndarray) -> pd.DataFrame:
    """Inputs as floats, in columns labelled (input, part). A gap in a number is NaN.

    Examples
    --------
    >>> promotions = pd.DataFrame({"Promo": ["TV", None, "Mail"]})
    >>> encoded(promotions, codes=np.zeros(3, int)).to_dict("list")
    {('Promo', 'Mail'): [0.0, 0.0, 1.0], ('Promo', 'TV'): [1.0, 0.0, 0.0]}
    """
    parts = {}
    for name, column in columns.items():
        if _is_numeric(column):
            values = column.astype(float).replace([np.inf, -np.inf], np.nan)
            parts[name, ""] = values.fillna(0.0) if _is_flag(column, codes) else values
            continue
        words = _words(column)
        kinds = words.str.casefold()
        named = words[~kinds.isin(NO) & (kinds != "")].groupby(kinds).first()
        if set(named.index) <= YES:
            parts[name, ""] = kinds.isin(YES).astype(float)
        else:
            parts |= {(name, w): (kinds == k).astype(float) for k, w in named.items()}
    return pd.DataFrame(parts, columns.index)


def aligned(
    inputs: pd.DataFrame,
    timeline: Timeline,
    past: pd.DatetimeIndex,
    future: pd.DatetimeIndex,
    idle: bool,
) -> pd.DataFrame:
    """One series' encoded inputs on its dates, with gaps filled from the past.

    An ``idle`` plan, which is blank throughout, says no however far ahead. Before an
    input's first value there is no past, so it takes its mean, at which it has no
    effect.
    """
    dates = past.append(future)
    inputs = inputs.dropna(axis=1, how="all")  # one that only other series have
    given = inputs.index if timeline.unit == "second" else days_of(inputs.index)
    if timeline.whole_months:
        given = timeline.in_months(given.to_numpy().astype("M8[M]"))
    reach = 4 * SECONDS["day"] if timeline.days else timeline.step / 2
    reach *= 1 if timeline.days else SECONDS[timeline.unit]
    rows = inputs.groupby(given).last()
    rows = rows.reindex(dates, method="nearest", tolerance=pd.Timedelta(seconds=reach))
    if idle:
        rows.iloc[len(past) :] = 0.0
    known = rows.iloc[len(past) :].notna().to_numpy()
    covered = (known * np.arange(1, len(future) + 1)[:, None]).max(axis=0)
    if (have := int(covered.min(initial=len(future)))) < len(future):
        raise InputError(
            f"The plan for {inputs.columns[covered.argmin()][0]!r} covers {have:,} of "
            f"the {counted(len(future), 'step')} to forecast; add "
            f"{counted(len(future) - have, 'row')}, up to {label(future[-1])}, or use "
            + (f"{option('horizon', have)} or " if have else "")
            + f"{option('inputs', 'none')}."
        )
    rows = rows.ffill()
    if rows.iloc[0].hasnans:
        rows = rows.fillna(rows.iloc[: len(past)].mean()).fillna(rows.mean())
    return rows


def _is_numeric(column: pd.Series) -> bool:
    kind = pd.api.types.infer_dtype(column)
    return kind in ("floating", "integer", "mixed-integer-float", "decimal", "boolean")


def _words(column: pd.Series) -> pd.Series:
    return column.astype(object).where(column.notna(), "").astype(str).str.strip()


def is_blank(column: pd.Series) -> np.ndarray:
    """Which rows of an input hold nothing."""
    return (column.isna() if _is_numeric(column) else _words(column) == "").to_numpy()


def _is_flag(column: pd.Series, codes: np.ndarray) -> bool:
    """Whether a blank among numbers is a 0, as beside 1s, or between discounts.

    Such a column never says 0 and is often blank. So is a price that is written only
    when it changes, but that stays in a narrow range. Blanks before the first value may
    only mean that nobody kept a record, so they count only among widely spread amounts.
    """
    values, filled = column.dropna().astype(float), column.notna()
    if values.isin([0, 1]).all():
        return True
    if filled.all() or (values == 0).any() or named_kind(column.name):
        return False
    if meaning(column.name) == "promotion":
        return True
    sizes = values.abs().groupby(codes[filled])
    spread = (sizes.max() / sizes.min()).median()
    if spread < WIDE:
        filled = filled[filled.groupby(codes).cummax()]
    return bool(1 - filled.mean() > OFTEN and not 1 < spread < NARROW)


def _is_planned(column: pd.Series, codes: np.ndarray, plan: np.ndarray) -> bool:
    filled = ~is_blank(column)
    if not filled[~plan].any():
        return False
    if not _is_numeric(column) or _is_flag(column, codes):
        # A blank plan says no, if that is how the past says it.
        return filled[plan].any() or 1 - filled[~plan].mean() > USUAL
    if not filled[plan].any():
        return False
    # A sheet's formulas give 0 for months to come, which plans nothing.
    zero = (column.astype(float) == 0).to_numpy()
    return not zero[plan & filled].all() or zero[~plan].mean() > USUAL


def _may_be_input(
    column: pd.Series, codes: np.ndarray, dates: pd.DatetimeIndex
) -> bool:
    """Whether ``column`` varies within a series, and says more than the date does."""
    numeric = _is_numeric(column)
    if not numeric and column.nunique() > MAX_KINDS:
        return False
    values = column.astype(float) if numeric else _words(column)
    if numeric and _is_flag(column, codes):
        values = values.fillna(0.0)
    kinds, found = pd.factorize(values)
    known = kinds >= 0
    kinds, codes, dates = kinds[known], codes[known], dates[known]
    if _pairs(kinds, codes) == len(np.unique(codes)):
        return False
    weeks = dates.isocalendar().week.to_numpy(int)
    cycles = [dates.day_of_week, dates.month, dates.quarter, dates.hour]
    cycles += [] if numeric else [dates.year]
    if any(_pairs(kinds, p) == len(found) == p.nunique() < len(p) / 2 for p in cycles):
        return False
    if not numeric:
        return True
    counter = pd.Series(dates).groupby(codes).rank(method="first")
    year, month = dates.year, dates.month
    parts = [year, month, dates.day, dates.day_of_year, weeks, counter]
    parts += [100 * year + month, 10_000 * year + 100 * month + dates.day]
    numbers = values.to_numpy()[known]
    return not any(
        _pairs(pd.factorize(numbers - np.asarray(part))[0], codes)
        == len(np.unique(codes))
        for part in parts
    )


def _pairs(first: np.ndarray, second: np.ndarray | pd.Index) -> int:
    """How many different pairs two arrays of whole numbers from 0 make."""
    other = np.asarray(second, np.int64)
    return len(pd.unique(first * (other.max(initial=0) + 1) + other))
