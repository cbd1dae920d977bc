"""Find the columns that tell a long table's series apart, and name each series."""

from collections.abc import Collection
from functools import reduce
from unicodedata import normalize

import numpy as np
import pandas as pd

from lib.data.limits import check_size
from lib.data.preparing.names import LABELS, TOTALS, key, meaning
from lib.data.reading.columns import listed
from lib.data.reading.forms import is_date
from lib.data.reading.numbers import is_number
from lib.data.reading.shapes import first_rows
from lib.data.reading.table import mostly, sample, stripped
from lib.options import option

BLANK = "(blank)"
REPEATS = 0.05  # of the rows, the most that may repeat a date within their series
ROUNDING = 0.01  # how far a total may be from its parts, which were rounded
AGREEING = 0.8  # of the dates, as a few totals are typed in or corrected by hand
EXACT = 10  # repeats that each further label must settle, if it leaves none


def find_ids(others: pd.DataFrame, dates: np.ndarray, target: bool) -> list[str]:
    """The fewest of ``others`` under which ``dates`` stop repeating, if there are such.

    ``target`` says whether the column of values is still among them.
    """
    if given := [name for name in others if key(name) == "uniqueid"]:
        return given[:1]
    days = pd.factorize(dates)[0]
    if _repeats(days) <= len(days) / 50:
        tags = [n for n in others if meaning(n) == "symbol"]
        return [n for n in tags if 0 < _kinds(others[n]).max() < len(days) // 2][:1]
    fresh = ~others.assign(**{"": days}).duplicated().to_numpy()
    others, days = others[fresh], days[fresh]
    numeric = mostly(sample(others), is_number)
    values = [name for name in numeric if meaning(name) not in LABELS] or numeric
    flows = [name for name in values if meaning(name) == "flow"]
    kinds = {name: _kinds(others[name]) for name in others if name not in flows}
    # These must look like series, as they may be measurements or mark single sales.
    doubtful = values + [name for name in others if meaning(name) == "sale"]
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
                # Among measurements, two on one date would be the same now and then.
                exact = gain == left >= EXACT * cost and fresh.all()
                if gain >= 1.5 * cost > 0 and (
                    name not in doubtful or exact or _are_series(days, finer)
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


def find_groups(
    others: pd.DataFrame, codes: np.ndarray, rows: np.ndarray
) -> dict[str, np.ndarray]:
    """The columns of text that put the series in groups, with each series' label.

    In those ``rows``, no series has two labels, and most share theirs with another.
    Labels that look alike take their commonest spelling.
    """
    values = mostly(sample(others), lambda cell: is_number(cell) or is_date(cell))
    groups = {}
    for name in others.columns.drop(values):
        cells = _labels(others[name])
        counts = pd.Series(cells).value_counts()
        if len(counts) > 2 * (codes.max() + 1):  # too many to be worth comparing
            continue
        usual = {_plain(label): label for label in counts.index[::-1]}
        spelt = {label: usual[_plain(label)] for label in counts.index}
        cells = pd.Series(cells).map(spelt).to_numpy(object)
        written = rows & (cells != BLANK)
        own = np.full(codes.max() + 1, BLANK, object)
        own[codes[written]] = cells[written]
        constant = (own[codes[written]] == cells[written]).all()
        sizes = pd.Series(own[own != BLANK]).value_counts()
        shared = len(sizes) > 1 and sizes[sizes > 1].sum() > sizes.sum() / 2
        if constant and shared and written.sum() > rows.sum() / 2:
            groups[name] = own
    return groups


def told_apart(ids: list[str], groups: Collection[str]) -> str:
    """The note on which columns name the series, and which only group them."""
    also = f", and grouped them by {listed(groups)}" if groups else ""
    return f"Told the series apart by {listed(ids)}{also}; {option('ids')} chooses."


def find_totals(data: pd.DataFrame, names: list[str]) -> dict[int, str]:
    """The series that are named as a total and are the ``sum`` or ``mean`` of the rest.

    ``data`` has ``ds``, ``y`` and each row's ``code``, a place in ``names``. The rest
    of ``East/Total`` are the other series in ``East``, or else all the others.
    """
    labels = [set(name.split("/")) for name in names]
    totals = {label for label in set().union(*labels) if meaning(label) in TOTALS}
    if not totals:
        return {}
    rows, values = data.groupby("code").indices, data.set_index("ds")["y"]
    plain = [code for code in rows if not labels[code] & totals]
    found: dict[int, str] = {}
    for code in sorted(set(rows) - set(plain)):
        group = labels[code] - totals
        within = [other for other in plain if group and group <= labels[other]]
        own = values.iloc[rows[code]].dropna().loc[lambda y: y != 0]
        if own.empty or not (within or len(plain) > 1):
            continue
        parts = values.iloc[np.concatenate([rows[other] for other in within or plain])]
        for how in "mean", "sum":
            whole = parts.groupby("ds").agg(how).reindex(own.index)
            if np.isclose(own, whole, rtol=ROUNDING).mean() > AGREEING:
                found[code] = how
    return found


def lookalikes(names: list[str]) -> list[str]:
    """A note, if two names differ only in case, spaces or punctuation at the end."""
    seen: dict[str, str] = {}
    for name in names:
        if (other := seen.setdefault(_plain(name), name)) != name:
            return [
                f"Took {other!r} and {name!r} as two series; if they are one, spell "
                "them alike."
            ]
    return []


def _plain(label: str) -> str:
    return "".join(normalize("NFKC", label).casefold().split()).rstrip(".,;")


def _labels(column: pd.Series) -> np.ndarray:
    """Each row's label. A pivot table writes one only on the first row that has it."""
    cells = stripped(column).to_numpy()
    written = cells != ""
    if written[:1].all() and written.mean() <= 0.5:
        above = np.maximum.accumulate(np.where(written, np.arange(len(cells)), 0))
        if not (written[1:] & (cells[1:] == cells[above][:-1])).any():
            return cells[above]
    return np.where(written, cells, BLANK)


def _kinds(column: pd.Series) -> np.ndarray:
    return pd.factorize(_labels(column))[0]


def _joint(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return pd.factorize(first * (second.max(initial=0) + 1) + second)[0]


def _repeats(days: np.ndarray, groups: np.ndarray | None = None) -> int:
    """How many rows have the date of an earlier row in their group."""
    pairs = days if groups is None else _joint(groups, days)
    return len(days) - int(pairs.max(initial=-1)) - 1


def _are_series(days: np.ndarray, groups: np.ndarray) -> bool:
    """Whether each group's rows stand together, or have most dates in their span."""
    spans = pd.Series(days).groupby(groups).agg(["min", "max", "nunique"])
    together = np.count_nonzero(np.diff(groups)) == groups.max()
    dense = spans["nunique"].sum() > 0.8 * (spans["max"] - spans["min"] + 1).sum()
    return spans["nunique"].median() >= 3 and (together or dense)
