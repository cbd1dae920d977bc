"""Decimal years, as R's ``time`` and NOAA write them: 2019.25 is April 2019."""

import re

import numpy as np
import pandas as pd

from lib.data.reading.table import SAMPLE

DECIMAL_YEAR = re.compile(r"[12]\d{3}(?:[.,]\d+)?")
PERIODS = {12: "years", 6: "half-years", 3: "quarters", 1: "months"}  # by their months
SLACK = 0.011  # years: enough for two decimal places, and for months of unequal length


def as_years(cells: pd.Series) -> pd.Series:
    """The ``cells`` that are written like decimal years, as numbers."""
    found = cells[[bool(DECIMAL_YEAR.fullmatch(cell)) for cell in cells]]
    return pd.Series([float(c.replace(",", ".")) for c in found], found.index, float)


def from_decimal_years(cells: pd.Series) -> tuple[pd.Series, str] | None:
    """``cells`` as the months in which their periods start, and the kind of period.

    They must all mark the start of a period, or all its middle, and most must follow
    each other. So 2019.01, 2019.02 and so on, which number the months, are not such.

    Examples
    --------
    >>> months, kind = from_decimal_years(pd.Series(["2019.5", "2019.75", "2020"]))
    >>> months.tolist(), kind
    (['2019-07', '2019-10', '2020-01'], 'quarters')
    """
    top = cells.head(SAMPLE)
    if len(as_years(top)) <= len(top) / 2 or not top.str.contains(r"\d[.,]\d").any():
        return None
    years = as_years(cells.reset_index(drop=True))
    for length, kind in PERIODS.items():
        for middle in (0, 0.5):
            places = years.to_numpy() * 12 / length - middle
            periods = np.rint(places).astype(int)
            steps = np.diff(np.unique(periods))
            near = np.abs(places - periods).max() * length / 12 <= SLACK
            if near and len(steps) and (steps == 1).mean() > 0.5:
                months = cells.copy()
                starts = (periods * length - 1970 * 12).astype("M8[M]")
                months.iloc[years.index] = starts.astype(str).astype(object)
                return months, kind
    return None


def decimal_year_columns(table: pd.DataFrame) -> list[str]:
    """The columns whose values alone show them to be decimal years."""
    top = table.head(SAMPLE)
    return [name for name in top if from_decimal_years(top[name].str.strip())]


def refines(cells: pd.Series, years: pd.Series) -> bool:
    """Whether ``cells`` are the ``years`` beside them, with a fraction added."""
    both = pd.concat([as_years(cells), as_years(years)], axis=1, keys="ab").dropna()
    within = len(both) > len(cells) / 2 and (both["a"] // 1 == both["b"]).all()
    return bool(within and both["a"].nunique() > both["b"].nunique())
