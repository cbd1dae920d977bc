"""Series that add up: find the sums, and make their forecasts agree (chapter 16).

A hierarchy is a dict from each sum to its parts, which are *bottom* series: those that
are no sums themselves. The notation is that of Hyndman and Athanasopoulos,
*Forecasting: Principles and Practice*, https://otexts.com/fpp2/reconciliation.html.
"""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, combinations

import numpy as np
import pandas as pd
from scipy import optimize, sparse

Sums = Mapping[Hashable, Sequence[Hashable]]

ROWS = 100  # the latest; more would slow the search, and sums are redefined at times
FEWEST_ROWS = 8  # that agree; among small counts, fewer do so by chance
MOST_WRONG = 0.05  # of the rows, since one figure may be revised before another
ODDS = 1e11  # against so close a fit in every row; a search tries very many subsets
CLEAR = 3  # times the gap, which the parts must vary by, however many rows agree
PRECISION = 1e-6  # of a value, which is about what single precision keeps
UNITS = 10.0 ** np.arange(-6, 4)  # that values may have been rounded to
PAIRS = 100_000  # series times their neighbours, which bounds the time of a search
FEWEST_NEIGHBOURS = 30  # but a subtotal is seldom further than this from its parts
LONGEST_RUN = 2000  # neighbours on one side, so that the time stays linear
NEAR = 0.05  # of a sum's mean; a run of parts is checked only if it comes so close
RIDGE = 1e-12  # added to the equations, since two sums may say the same thing


def find_sums(
    table: pd.DataFrame, groups: Iterable[Sequence[Hashable]] = ()
) -> dict[Hashable, tuple[Hashable, ...]]:
    """The columns of ``table`` that are sums of others, to within their rounding.

    No search can try every subset. This one finds a sum of all the other columns, of
    the columns next to it, or of some of those near it, if they are fewer than about a
    third of the rows. Up to 300 columns are all near; of 3,000, 33 are. The columns
    in each of ``groups`` are searched by themselves too. Only the latest 100 rows are
    read, and a gap is NaN. A copy or a multiple of one column is not a sum.

    Examples
    --------
    >>> table = pd.DataFrame(np.random.default_rng(0).poisson(50, (24, 3)))
    >>> table.columns = ["Tea", "Soap", "Buns"]
    >>> find_sums(table.assign(Food=table["Tea"] + table["Buns"]))
    {'Food': ('Tea', 'Buns')}
    """
    names, search = list(table), _Search(table.iloc[-ROWS:].astype(float))
    places = {name: place for place, name in enumerate(names)}
    for group in (*groups, names):
        search.among(np.array([places[name] for name in group], int))
    return {
        names[total]: tuple(names[part] for part in sorted(search.bottom([total])))
        for total in sorted(search.sums)
    }


def levels_of(
    labels: pd.DataFrame,
) -> dict[tuple[str, ...], dict[Hashable, tuple[Hashable, ...]]]:
    """The sums by each column of ``labels`` and by each pair, the coarsest first.

    ``labels`` has a row for each series. A level that divides them as another does,
    such as regions within their states, or that leaves each alone, is left out.

    Examples
    --------
    >>> labels = {"State": [*"NNSS"], "Town": [*"aabb"], "Item": [*"xyxy"]}
    >>> levels = levels_of(pd.DataFrame(labels))
    >>> list(levels), levels["Item",]
    ([('State',), ('Item',)], {'(Item: x)': (0, 2), '(Item: y)': (1, 3)})
    """
    found: dict[frozenset, tuple[tuple[str, ...], dict]] = {}
    for columns in (*combinations(labels, 1), *combinations(labels, 2)):
        groups: dict[str, list[Hashable]] = {}
        for name, *own in labels[list(columns)].itertuples(name=None):
            words = ", ".join(map("{}: {}".format, columns, own))
            groups.setdefault(f"({words})", []).append(name)
        sums = {name: tuple(parts) for name, parts in groups.items()}
        if 1 < len(sums) < len(labels):
            found.setdefault(frozenset(sums.values()), (columns, sums))
    return dict(sorted(found.values(), key=lambda level: len(level[1])))


def summing_matrix(sums: Sums, bottom: Sequence[Hashable]) -> sparse.csr_array:
    """S, which turns the bottom series into every series: the sums, then themselves.

    Examples
    --------
    >>> summing_matrix({"Food": ["Tea", "Buns"]}, ["Tea", "Soap", "Buns"]).toarray()
    array([[1., 0., 1.],
           [1., 0., 0.],
           [0., 1., 0.],
           [0., 0., 1.]])
    """
    places = {name: place for place, name in enumerate(bottom)}
    rows = [*sums.values(), *([name] for name in bottom)]
    columns = [places[name] for row in rows for name in row]
    starts = np.cumsum([0, *map(len, rows)])
    shape = len(rows), len(bottom)
    return sparse.csr_array((np.ones(len(columns)), columns, starts), shape)


def reconcile(
    forecasts: np.ndarray, S: sparse.csr_array, W: np.ndarray | None = None
) -> np.ndarray:
    """Forecasts that add up, from some with a column for each row of ``S``.

    Without ``W`` this is bottom-up. With the covariance matrix of the forecasts' errors
    it is MinT, S (S'W⁻¹S)⁻¹ S'W⁻¹ ŷ; and with only their variances, weighted least
    squares. It is worked out as ŷ - WC' (CWC')⁻¹ Cŷ, where Cŷ is how far each sum is
    from its parts. That is the same, with an equation for each sum and not each part.

    Examples
    --------
    >>> S = summing_matrix({"Both": "ab"}, "ab")
    >>> reconcile(np.array([38, 10, 20]), S)
    array([30., 10., 20.])
    >>> reconcile(np.array([38, 10, 20]), S, W=np.array([4, 1, 3]))
    array([34., 11., 23.])
    """
    count = S.shape[0] - S.shape[1]
    if W is not None and count and W.any():
        C = sparse.hstack([sparse.eye_array(count), -S[:count]], "csr")
        CW = C @ (sparse.diags_array(W, dtype=float) if W.ndim == 1 else W)
        CWC = sparse.csr_array(C @ CW.T).toarray()
        CWC += np.diag(np.where(CWC.diagonal(), RIDGE * CWC.diagonal(), 1))
        forecasts = forecasts - (CW.T @ np.linalg.solve(CWC, C @ forecasts.T)).T
    return (S @ forecasts[..., count:].T).T


def shrunk_correlation(errors: np.ndarray) -> np.ndarray:
    """The correlations between the columns of ``errors``, shrunk towards zero.

    With fewer rows than columns, most of what they show is chance. So each is shrunk by
    the share of their squares that their sampling variance makes up. Errors are
    measured from zero, and a missing one counts as none.

    Examples
    --------
    >>> shrunk_correlation(np.array([[1, 1], [-1, -1], [1, 1], [1, -1]] * 4)).round(2)
    array([[1. , 0.4],
           [0.4, 1. ]])
    """
    errors, identity = np.nan_to_num(errors), np.eye(errors.shape[1])
    if (count := len(errors)) < 2:
        return identity
    sizes = np.sqrt(np.mean(errors**2, axis=0))
    z = errors / np.where(sizes > 0, sizes, 1)
    found = (1 - identity) * (z.T @ z) / count
    variance = (1 - identity) * ((z**2).T @ z**2 / count - found**2) / (count - 1)
    shrinkage = min(variance.sum() / (np.sum(found**2) or 1), 1)
    return identity + (1 - shrinkage) * found


class _Search:
    """Guesses each column's parts in a few quick ways, and checks each guess."""

    def __init__(self, table: pd.DataFrame) -> None:
        self.seen = table.notna().to_numpy()
        self.values = np.nan_to_num(table.to_numpy())
        # To guess with. A series is nothing before its first value and after its last.
        self.filled = np.nan_to_num(table.interpolate(limit_area="inside").to_numpy())
        self.means = self.filled.mean(axis=0)
        self.units = np.zeros(table.shape[1])
        for unit in UNITS:
            multiples = self.values / unit
            whole = np.isclose(multiples, multiples.round(), rtol=1e-12, atol=0)
            self.units[whole.all(axis=0)] = unit
        self.sums: dict[int, list[int]] = {}
        self.is_sum = np.zeros(table.shape[1], bool)

    def among(self, columns: np.ndarray) -> None:
        """Try the smallest first, so that a subtotal is known before its total."""
        columns = columns[self.values[:, columns].any(axis=0)]
        order = np.abs(self.means[columns]).argsort(kind="stable")
        reach = max(FEWEST_NEIGHBOURS, PAIRS // len(self.means))
        for place in order[~self.is_sum[columns[order]]]:
            total = int(columns[place])
            start = np.clip(place - reach // 2, 0, max(len(columns) - reach - 1, 0))
            near = columns[start : start + reach + 1]
            largest = place == order[-1]
            guesses = self._runs(total, columns[:place], columns[place + 1 :], largest)
            for parts in chain(guesses, self._regressed(total, near[near != total])):
                if self._adds_up(total, parts):
                    self.sums[total], self.is_sum[total] = parts.tolist(), True
                    break

    def bottom(self, columns: Iterable[int]) -> Iterator[int]:
        """The columns, with each sum replaced by its parts."""
        for column in columns:
            yield from (
                self.bottom(self.sums[column]) if self.is_sum[column] else [column]
            )

    def _runs(
        self, total: int, before: np.ndarray, after: np.ndarray, largest: bool
    ) -> Iterator[np.ndarray]:
        """All the others, or those next to it, as far as comes nearest to its size."""
        if largest:
            yield (others := np.r_[before, after])[~self.is_sum[others]]
        for side in before[::-1][:LONGEST_RUN], after[:LONGEST_RUN]:
            if len(side := side[~self.is_sum[side]]):
                gaps = np.abs(self.means[side].cumsum() - self.means[total])
                if gaps.min() <= NEAR * abs(self.means[total]):
                    yield side[: gaps.argmin() + 1]

    def _regressed(self, total: int, near: np.ndarray) -> Iterator[np.ndarray]:
        """Those with a coefficient near 1, in non-negative least squares."""
        room = self.means[total] - self.means[near].clip(max=0).sum()
        near = near[self.seen[:, near].any(axis=0) & (self.means[near] < room)]
        if len(near) < 2:
            return
        rows = self.seen[:, total]
        complete = rows & self.seen[:, near].all(axis=1)
        yield (parts := self._chosen(total, near, rows))
        # A filled gap misleads, so try without the rows that may have one.
        for fewer in complete, rows & self.seen[:, parts].all(axis=1):
            if FEWEST_ROWS <= fewer.sum() < rows.sum():
                yield self._chosen(total, near, fewer)

    def _chosen(self, total: int, near: np.ndarray, rows: np.ndarray) -> np.ndarray:
        X, y = self.filled[:, near][rows], self.filled[rows, total]
        # Every series has a level, so it is the changes that tell them apart.
        X, y = (np.r_[np.diff(v, axis=0), v.mean(axis=0)[None]] for v in (X, y))
        sizes = np.linalg.norm(X, axis=0) + np.finfo(float).tiny
        try:
            coefficients = optimize.nnls(X / sizes, y)[0] / sizes
        except (RuntimeError, np.linalg.LinAlgError):  # it did not converge
            return near[:0]
        shares: dict[int, float] = {}
        for place in np.flatnonzero(coefficients):
            for part in self.bottom([near[place]]):
                shares[part] = shares.get(part, 0) + coefficients[place]
        return np.array([p for p in shares if shares[p] > 0.5 and p != total], int)

    def _adds_up(self, total: int, parts: np.ndarray) -> bool:
        if len(parts) < 2:
            return False
        y, X = self.values[:, total], self.values[:, parts]
        gap = np.abs(y - X.sum(axis=1))
        rounding = (self.units[total] + self.units[parts].sum()) / 2
        agree = self.seen[:, total] & (gap <= rounding + PRECISION * np.abs(y))
        wrong = self.seen[:, total] & self.seen[:, parts].all(axis=1) & ~agree
        if wrong.sum() > MOST_WRONG * agree.sum():
            return False
        if (agree := agree & (y != 0)).sum() < FEWEST_ROWS:
            return False
        # Small counts, and series in proportion, come close without being sums. So
        # the parts must stray from their usual shares by far more than the gap.
        y, X = y[agree], X[agree]
        stray = np.linalg.norm(X - np.outer(y, y @ X / (y @ y)))
        least = self.units[parts].min() / np.sqrt(12) + PRECISION * np.abs(y)
        ratio = stray / np.linalg.norm(np.maximum(gap[agree], least))
        return bool(ratio > max(CLEAR, ODDS ** (1 / len(y))))
