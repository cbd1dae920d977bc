"""Stretches with next to no sales: before a launch, in an outage, and after the end."""

import numpy as np
from scipy import ndimage

from lib.cleaning.history import History, deviation, last_run
from lib.seasons import YEAR

QUIET = 0.25  # of the usual value
LONGEST_BREAK = 45  # days; a longer one may be a closed season


def launch(history: History) -> int:
    """The row of the first sale, if the zeros before it are no closed season; or 0."""
    zero = history.y == 0
    first = int(zero.argmin())
    if first < 3 or len(zero) - first < 3 or history.y.min() < 0:
        return 0
    chance = (zero[first:].sum() + 0.5) / (len(zero) - first + 1)
    year_before = history.days[first:] - YEAR - history.gap / 2
    later = zero[first:][
        (year_before < history.days[first - 1])
        & (year_before + history.gap > history.days[0])
    ]
    again = later.sum() > len(later) / 2
    return first if chance**first < 0.005 and not again else 0


def end(history: History) -> int:
    """The row from which sales have been zero too long for an outage; or 0."""
    zero = history.y == 0
    first = last_run(zero)
    count = len(zero) - first
    if first < 3 or count < _patience(history) or history.y.min() < 0:
        return 0
    sales = np.flatnonzero(~zero)
    if len(sales) < 3 or count < 3 * (np.diff(sales).max() - 1):  # it has paused before
        return 0
    chance = (zero[sales[0] : first].sum() + 0.5) / (first - sales[0] + 1)
    again = history.echoed(zero * (np.arange(len(zero)) <= first), first)
    lasts = count * history.gap > YEAR  # longer than any closed season
    return first if chance**count < 0.005 and (lasts or not again) else 0


def outages(history: History) -> np.ndarray:
    """Which rows belong to a sudden, passing drop to next to nothing."""
    y, odd = history.y, np.zeros(len(history.y), bool)
    quiet = y < QUIET * np.median(y)
    if y.min() < 0 or not quiet.any():
        return odd
    runs = [run for (run,) in ndimage.find_objects(ndimage.label(quiet)[0])]
    if len(runs) > 3 + len(y) / 50:  # drops that come often are the series' own
        return odd
    noise = _noise(history, quiet)
    for run in runs:
        count, ongoing = run.stop - run.start, run.stop == len(y)
        if run.start == 0 or ongoing and not 1 < count < _patience(history):
            continue
        sides, depth = y[run.start - 1 : run.stop + 1 : count + 1], y[run].mean()
        before = np.median(y[: run.start][-max(5, history.season) :])
        sudden = depth < min(0.3 * sides.min(), 0.2 * before)
        deep = (before - depth) * np.sqrt(min(count, 9)) > 5 * noise
        if sudden and deep and not _recurs(history, quiet, run):
            odd[run] = True
    return odd


def _noise(history: History, quiet: np.ndarray) -> float:
    """That of the other rows, from one to the next or from a week or year before."""
    y = np.where(quiet, np.nan, history.y)
    lag = max(1, round((7 if history.daily else YEAR) / history.gap))
    moves = [step[np.isfinite(step)] for step in (np.diff(y), y[lag:] - y[:-lag])]
    sizes = [deviation(step) for step in moves if len(step) >= 4]
    return min(sizes, default=np.inf) / np.sqrt(2)


def _patience(history: History) -> float:
    """The rows after which a stop counts as lasting: a week's worth, and at least 3."""
    return max(3, round(7 / history.gap))


def _recurs(history: History, quiet: np.ndarray, run: slice) -> bool:
    """Whether the same stretch is quiet in the other rounds, or in another year."""
    season, count = history.season, run.stop - run.start
    if season > 1 and len(quiet) >= 2 * season:
        rounds = [quiet[row % season :: season] for row in range(run.start, run.stop)]
        if np.concatenate(rounds).mean() > 0.7:
            return True
    again = history.echoed(quiet * 1.0, (run.start + run.stop) // 2)
    return count * history.gap > LONGEST_BREAK if again is None else again
