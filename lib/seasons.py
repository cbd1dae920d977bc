"""Find a series' seasons, and measure how much of each can be expected to repeat."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import fft, ndimage

from lib.saving import Saved

YEAR = 365  # days; the 29th of February counts as the 28th
DECEMBER = 334  # its first day, counted from 0
BROAD = 10  # days, over which a year's broad shape is smoothed
CHANCE = 2  # standard errors, within which a likeness between rounds is luck


def trend(values: np.ndarray, season: int) -> np.ndarray:
    """The mean of the season around each row. It needs a row more than one season.

    At each end the season is carried on, at the pace that the series has there.

    Examples
    --------
    >>> trend(np.array([1.0, 5, 3, 7, 5, 9]), season=2)
    array([2.5, 3.5, 4.5, 5.5, 6.5, 7.5])
    """
    half, gains = season // 2, values[season:] - values[:-season]
    before = values[season - half : season] - np.median(gains[:season])
    after = values[-season:][:half] + np.median(gains[-season:])
    means = ndimage.uniform_filter1d(np.concatenate([before, values, after]), season)
    if season % 2 == 0:  # centre an even window by averaging two of them
        means = (means + np.roll(means, -1)) / 2
    return means[half : half + len(values)]


def seasonal(values: np.ndarray, season: int) -> np.ndarray:
    """Each row's usual distance from the trend: a median over the nearest rounds."""
    if season < 2 or len(values) < 2 * season:
        return np.zeros(len(values))
    rest, spare = values - trend(values, season), len(values) % season
    rounds = rest[spare:].reshape(-1, season)
    if len(rounds) <= 7:
        usual = np.tile(np.median(rounds, axis=0), (len(rounds), 1))
    else:
        usual = ndimage.median_filter(rounds, (7, 1))
        usual[:3], usual[-3:] = usual[3], usual[-4]
    return np.concatenate([usual[0, season - spare :], usual.ravel()])


def shown(values: np.ndarray, seasons: tuple[int, ...]) -> tuple[int, ...]:
    """Those ``seasons`` whose rounds resemble each other, beyond any shorter one's.

    Examples
    --------
    >>> noise = np.random.default_rng(0).normal(size=140)
    >>> shown(np.resize([0, 0, 0, 0, 0, 5, 5], 140) + noise, (5, 7, 14))
    (7,)
    """
    found: list[int] = []
    for season in seasons:
        recent = values[-max(12 * season, 400) :]
        if len(recent) < 2 * season:
            break
        rest = recent - trend(recent, season)
        for shorter in found:
            rest = rest - _by_place(rest, shorter)[0]
        rest = tamed(rest, season)
        means, counts = _by_place(rest, season)
        if repeating(rest, (means * counts - rest) / (counts - 1)):
            found.append(season)
    return tuple(found)


def tamed(rest: np.ndarray, season: int = 1) -> np.ndarray:
    """``rest``, with its few largest values cut down to the size of the next."""
    spared = min(max(1, len(rest) // (50 * season)), len(rest) - 1)
    limit = np.sort(np.abs(rest))[-1 - spared]
    return rest.clip(-limit, limit)


def repeating(rest: np.ndarray, others: np.ndarray, chance: float = CHANCE) -> float:
    """The share of what ``others`` foretell that comes true; 0 if it could be luck.

    It is a regression's slope, less a discount for its standard error. That error
    allows for runs: a smooth series has few separate things to say.
    """
    rest, others = rest - rest.mean(), others - others.mean()
    count, size = len(rest), others @ others
    if count < 4 or size <= 1e-12 * (rest @ rest) or size == 0:
        return 0.0
    slope = rest @ others / size
    misses = rest - slope * others
    spectra = np.abs(fft.fft([misses, others], fft.next_fast_len(2 * count))) ** 2
    variance = np.mean(spectra[0] * spectra[1]) / (count - 2) / size**2
    if slope <= 0:
        return 0.0
    return float(min(slope, 1) * max(0, 1 - chance**2 * variance / slope**2))


def day_number(dates: pd.DatetimeIndex) -> np.ndarray:
    """A count of days in which every year has 365, so that a date keeps its place."""
    days = dates.to_numpy().astype("M8[D]")
    years = days.astype("M8[Y]")
    within = (days - years).astype(int)
    leap = ((years + 1).astype("M8[D]") - years).astype(int) > YEAR
    return years.astype(int) * YEAR + within - (leap & (within >= 59))


def occasions(dates: pd.DatetimeIndex) -> dict[str, np.ndarray]:
    """Which ``dates`` fall on each day of the month, and on each feast that moves.

    Examples
    --------
    >>> days = pd.date_range("2024", "2024-12-31")
    >>> days[occasions(days)["Black Friday"]].astype(str).tolist()
    ['2024-11-29']
    """
    day, weekday = dates.day.to_numpy(), dates.day_of_week.to_numpy()
    left, days = dates.days_in_month.to_numpy() - day, dates.to_numpy().astype("M8[D]")
    found = {f"Day {number}": day == number for number in range(1, 31)}
    found["Last day"] = left == 0
    found["Last Friday"] = (weekday == 4) & (left < 7)
    found["Last weekday"] = (weekday < 5) & (left < np.where(weekday == 4, 3, 1))
    found["First weekday"] = (weekday < 5) & (day <= np.where(weekday == 0, 3, 1))
    years = dates.year.unique()
    fridays = np.busday_offset(
        np.array([f"{year}-11-23" for year in years], "M8[D]"), 0, "forward", "Fri"
    )
    found["Black Friday"] = np.isin(days, fridays)
    found["Cyber Monday"] = np.isin(days, fridays + 3)
    easters = [pd.Timestamp(year, 1, 1) + pd.offsets.Easter() for year in years]
    sundays = np.array(easters, "M8[D]")
    return found | {f"Easter {n:+}": np.isin(days, sundays + n) for n in range(-3, 2)}


@dataclass(frozen=True)
class YearShape(Saved):
    """What each day of the year adds to a series, as far as the years agree on it.

    It serves where a year is too many rows for a model's own season, as with daily
    rows, or where there are too few years. Give it logs for a shape that multiplies.

    Examples
    --------
    >>> days = pd.date_range("2021", "2022-12-31")
    >>> summers = pd.Series(np.where(days.month.isin([6, 7, 8]), 4.0, 0), days)
    >>> later = pd.DatetimeIndex(["2030-01-15", "2030-07-15"])
    >>> YearShape.fit(summers).at(later).round()
    array([-1.,  3.])
    """

    by_day: np.ndarray

    def at(self, dates: pd.DatetimeIndex) -> np.ndarray:
        return self.by_day[day_number(dates) % YEAR]

    @classmethod
    def fit(cls, y: pd.Series) -> Self:
        """A broad shape, and then single dates or weeks. Zero if the years differ."""
        days, rows = np.unique(day_number(y.index), return_inverse=True)
        by_day = np.zeros(YEAR)
        if len(days) < 5 or days[-1] - days[0] < YEAR:
            return cls(by_day)
        values = np.bincount(rows, y.to_numpy()) / np.bincount(rows)
        gap = np.median(np.diff(days))
        season = round(YEAR * (len(days) - 1) / (days[-1] - days[0]))
        if not 1 < season < len(days):
            return cls(by_day)
        if season == 12:
            by_day = _peak_months(values, days)
            values = values - by_day[days % YEAR]
        rest = values - trend(values, season)
        if gap == 1:
            weekday = y.index.day_of_week[np.searchsorted(rows, range(len(days)))]
            rest -= pd.Series(rest).groupby(weekday).transform("mean").to_numpy()
        for width in [BROAD, gap / 3] if gap < 14 else [gap / 5]:
            part = _over_years(rest, days, width)
            by_day, rest = by_day + part, rest - part[days % YEAR]
            if width == BROAD:  # a slow swell that did not repeat is no single date's
                rest = rest - ndimage.median_filter(rest, 2 * round(30 / gap) + 1)
        return cls(by_day)

    def lent_to(self, y: pd.Series) -> Self:
        """As much of this shape as a young series, ``y``, has been seen to follow."""
        changes = np.diff([y.to_numpy(), self.at(y.index)])
        levels = np.array([y.to_numpy(), self.at(y.index)])
        share = max(repeating(*changes), repeating(*levels)) if len(y) > 4 else 0
        return type(self)(share * self.by_day)


def _by_place(rest: np.ndarray, season: int) -> tuple[np.ndarray, np.ndarray]:
    """For each row, the mean and the number of the rows at its place in the season."""
    place = np.arange(len(rest)) % season
    counts = np.bincount(place)
    return (np.bincount(place, rest) / counts)[place], counts[place]


def _peak_months(values: np.ndarray, days: np.ndarray) -> np.ndarray:
    """By day of the year, the months that stood far out in every year.

    It takes two sightings, or one of a peak in December.
    """
    rest = values - ndimage.median_filter(values, 5, mode="mirror")
    bar = max(8 * np.median(np.abs(np.diff(values))), 1e-9 * np.abs(values).max())
    by_day = np.zeros(YEAR)
    for first in range(12):
        own, day = rest[first::12], days[first] % YEAR
        if own.min() > bar or own.max() < -bar:
            believed = len(own) > 1 or (day >= DECEMBER and own[0] > 0)
            by_day[np.arange(day - 14, day + 15) % YEAR] = believed * own.mean()
    return by_day


def _over_years(rest: np.ndarray, days: np.ndarray, width: float) -> np.ndarray:
    """The mean of ``rest`` near each day of the year, times the share that repeats."""
    places = days - (days[0] // YEAR - 1) * YEAR
    grid = np.zeros((2, (places[-1] // YEAR + 2) * YEAR))
    grid[0, places], grid[1, places] = rest, 1
    near = ndimage.gaussian_filter1d(grid, width, mode="constant")
    every = near.reshape(2, -1, YEAR).sum(axis=1)
    own = near[:, places]
    total, weight = every[:, places % YEAR] - own  # from the other years alone
    seen = weight > own[1] / 3
    if not seen.any():
        return np.zeros(YEAR)
    # In under two years, the trend itself makes the first months resemble the last.
    chance = CHANCE if days[-1] - days[0] > 1.8 * YEAR or width != BROAD else 2 * CHANCE
    share = repeating(rest[seen], total[seen] / weight[seen], chance)
    others = np.mean(weight[seen] / own[1][seen])
    share *= (others + 1) / (others + share)  # one more year steadies the mean
    return share * every[0] / np.maximum(every[1], 1e-9)
