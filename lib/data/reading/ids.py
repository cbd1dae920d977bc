"""Find the columns that tell a long table's series apart, and name each series."""

import re
from functools import reduce
from unicodedata import normalize

import numpy as np
import pandas as pd

from lib.data.limits import check_size
from lib.data.preparing.prices import FLOW
from lib.data.reading.numbers import is_number
from lib.data.reading.shapes import first_rows
from lib.data.reading.table import key, mostly, sample, stripped

REPEATS = 0.05  # of the rows, the most that may repeat a date within their series
_CODE = re.compile(
    r"(store|shop|branch|dept|department|item|product|article|part|sku|site|region|zone"
    r"|location|station|meter|sensor|series|customer|client|account|invoice|order"
    r"|receipt|transaction|category|zip|ean|upc|plu|filiale|artikel)"
    r"(id|no|nr|nbr|num|number|code|key)?|.*code|id"
)
_ID = re.compile(r"[\W_](id|no|nr|nbr)\.?$|[a-z](?-i:I[Dd]|No)$", re.IGNORECASE)
_SALE = re.compile("customer|client|invoice|order|receipt|transaction")
_TOTAL = re.compile(
    r"(grand |sub-?)?totals?:?|.* total|sum|summe|gesamt|average", re.IGNORECASE
)


def is_code(name: str) -> bool:
    """Whether a column so named holds labels, even if they are numbers.

    Examples
    --------
    >>> is_code("store_nbr"), is_code("CustomerID"), is_code("Paid")
    (True, True, False)
    """
    return bool(_CODE.fullmatch(key(name)) or is_number_of(name))


def is_number_of(name: str) -> bool:
    """Whether a column is named like ``Invoice No`` or ``CustomerID``."""
    return bool(_ID.search(name))


def is_total(label: str) -> bool:
    """Whether a row so labelled adds up other rows."""
    return bool(_TOTAL.fullmatch(label))


def find_ids(others: pd.DataFrame, dates: np.ndarray, target: bool) -> list[str]:
    """The fewest of ``others`` under which ``dates`` stop repeating, if there are such.

    ``target`` says whether the column of values is still among them.
    """
    if given := [name for name in others if key(name) == "uniqueid"]:
        return given[:1]
    days = pd.factorize(dates)[0]
    if _repeats(days) <= len(days) / 50:
        tags = [n for n in others if key(n) in ("symbol", "ticker", "id", "seriesid")]
        return [n for n in tags if 0 < _kinds(others[n]).max() < len(days) // 2][:1]
    fresh = ~others.assign(**{"": days}).duplicated().to_numpy()
    others, days = others[fresh], days[fresh]
    numeric = mostly(sample(others), is_number)
    values = [name for name in numeric if not is_code(name)] or numeric
    kinds = {name: _kinds(others[name]) for name in others}
    kinds = {n: k for n, k in kinds.items() if n not in values or not FLOW.search(n)}
    # These must look like series, as they may be measurements or mark single sales.
    doubtful = values + [name for name in others if _SALE.match(key(name))]
    chosen: list[str] = []
    groups = np.zeros(len(days), int)
    for doubt in (False, True):
        while left := _repeats(days, groups):
            gains = {}
            for name in kinds:
                last = target and set(values) - set(chosen) == {name}
                if name in chosen or last or (name in doubtful and not doubt):
                    continue
                finer = _joint(groups, kinds[name])
                gain, cost = left - _repeats(days, finer), finer.max() - groups.max()
                if gain >= 1.5 * cost > 0 and (
                    name not in doubtful or _is_dense(days, finer)
                ):
                    gains[name] = gain, -cost
            if not gains:
                break
            chosen.append(max(gains, key=gains.__getitem__))
            groups = _joint(groups, kinds[chosen[-1]])
    if _repeats(days, groups) > REPEATS * len(days):
        return []
    return [name for name in others if name in chosen]


def series_names(ids: pd.DataFrame) -> tuple[np.ndarray, pd.DataFrame]:
    """The number of each row's series, and each one's labels under its name."""
    labels = [_labels(ids[name]) for name in ids]
    codes = reduce(_joint, [pd.factorize(column)[0] for column in labels])
    first = first_rows(codes)
    check_size(series=len(first))
    table = np.column_stack([column[first] for column in labels])
    return codes, pd.DataFrame(table, list(map("/".join, table)), ids.columns)


def lookalikes(names: list[str]) -> list[str]:
    """A note, if two names differ only in case, spaces or punctuation at the end."""
    seen: dict[str, str] = {}
    for name in names:
        plain = "".join(normalize("NFKC", name).casefold().split()).rstrip(".,;")
        if (other := seen.setdefault(plain, name)) != name:
            return [
                f"Took {other!r} and {name!r} as two series; if they are one, spell "
                "them alike."
            ]
    return []


def _labels(column: pd.Series) -> np.ndarray:
    """Each row's label. A pivot table writes one only on the first row that has it."""
    cells = stripped(column).to_numpy()
    written = cells != ""
    if written[:1].all() and written.mean() <= 0.5:
        above = np.maximum.accumulate(np.where(written, np.arange(len(cells)), 0))
        if not (written[1:] & (cells[1:] == cells[above][:-1])).any():
            return cells[above]
    return np.where(written, cells, "(blank)")


def _kinds(column: pd.Series) -> np.ndarray:
    return pd.factorize(_labels(column))[0]


def _joint(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return pd.factorize(first * (second.max(initial=0) + 1) + second)[0]


def _repeats(days: np.ndarray, groups: np.ndarray | None = None) -> int:
    """How many rows have the date of an earlier row in their group."""
    pairs = days if groups is None else _joint(groups, days)
    return len(days) - int(pairs.max(initial=-1)) - 1


def _is_dense(days: np.ndarray, groups: np.ndarray) -> bool:
    """Whether the groups have most dates between their first and last, as series do."""
    spans = pd.Series(days).groupby(groups).agg(["min", "max", "nunique"])
    long = spans["nunique"].median() >= 3
    return (
        long and spans["nunique"].sum() > 0.8 * (spans["max"] - spans["min"] + 1).sum()
    )
