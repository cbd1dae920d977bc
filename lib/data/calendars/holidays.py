"""Public holidays as inputs, from the holidays package, imported when needed."""

import re
import warnings
from collections import Counter
from functools import cache

import numpy as np
import pandas as pd

from lib.data.calendars.timeline import Timeline
from lib.errors import InputError
from lib.options import option

NAME = "Public holidays"
ENDS_A_WEEK = (4, 5, 6)  # Friday to Sunday; other weekdays start theirs
SHOWN = 3  # holidays that a sentence names
WELL_KNOWN = range(2021, 2026)  # years for which the package has every kind of holiday
MOVES = 10  # days; a holiday on a month's third Monday, say, moves by fewer
_ASIDE = re.compile(
    r"\s*\((observed|estimated|in lieu|substitute)[^)]*\)|^alternative holiday for ",
    re.IGNORECASE,
)
_IN_LIEU = re.compile("observed|in lieu|^alternative|^substitute", re.IGNORECASE)


def check_country(country: str) -> None:
    """Require a code such as ``US`` or ``DE-BY``."""
    _holidays(country, 2000, 2000)


def holiday_flags(
    country: str, timeline: Timeline, dates: pd.DatetimeIndex
) -> pd.DataFrame:
    """For each holiday, whether it falls in the period that each date stands for.

    Rows a month or more apart get only the holidays that move between them: the season
    accounts for the rest.

    Examples
    --------
    >>> days = pd.date_range("2024-11-27", periods=3)
    >>> flags = holiday_flags("US", Timeline("daily", (7,), "day"), days)
    >>> flags[NAME, "Thanksgiving Day"].tolist()
    [0.0, 1.0, 0.0]
    """
    periods = period_days(timeline, dates)
    places = np.arange(len(dates)) % (12 * len(timeline.days or [1]))
    if timeline.whole_months:
        places = dates.month.to_numpy()
    flags = {}
    for name, days in _holidays(country, dates[0].year - 1, dates[-1].year + 1).items():
        flag = _falls_in(days, timeline, *periods)
        moves = len(np.unique(places[flag])) > 1
        if flag.any() and not flag.all() and (moves or timeline.unit != "month"):
            flags[NAME, name] = flag.astype(float)
    return pd.DataFrame(flags, dates)


def holiday_flag(
    country: str, names: list[str], timeline: Timeline, dates: pd.DatetimeIndex
) -> np.ndarray:
    """One flag for these holidays, even those that ``holiday_flags`` leaves out."""
    found = _holidays(country, dates[0].year - 1, dates[-1].year + 1)
    flag, periods = np.zeros(len(dates), bool), period_days(timeline, dates)
    for name in found.keys() & names:
        flag |= _falls_in(found[name], timeline, *periods)
    return flag


def holiday_dates(
    country: str, first_year: int, last_year: int
) -> dict[str, list[str]]:
    """Each holiday's days, with those in lieu.

    Examples
    --------
    >>> holiday_dates("US", 2023, 2024)["Thanksgiving Day"]
    ['2023-11-23', '2024-11-28']
    """
    found = _holidays(country, first_year, last_year)
    return {name: np.union1d(*d).astype(str).tolist() for name, d in found.items()}


def cautions(country: str, first_year: int, last_year: int) -> list[str]:
    """Sentences on the holidays that ``country`` lacks in those years.

    Examples
    --------
    >>> cautions("US", 2020, 2025)
    []
    >>> cautions("DE-BY", 1988, 2025)
    ['No public holidays are known for DE-BY in 1988 to 1990.']
    """
    country = country.strip().upper()
    years = range(first_year, last_year + 1)
    names = _names_by_year(country, years)
    known = [year for year in years if names[year]]
    said = _regional(country, known[-1]) if known and "-" not in country else []
    if empty := [year for year in years if not names[year]]:
        said.append(f"No public holidays are known for {country} in {_spans(empty)}.")
    # One that is absent may be new. If most are, the package's lunar tables have ended.
    moving = _moving(country)
    absent = {year: [n for n in moving if n not in names[year]] for year in known}
    if short := [year for year in known if len(absent[year]) > max(1, len(moving) / 2)]:
        said.append(
            f"In {_spans(short)}, the calendar for {country} lacks most of the "
            f"holidays that move from year to year: {_some(absent[short[-1]])}."
        )
    return said


def _regional(country: str, year: int) -> list[str]:
    """A sentence, if most regions have days off that the country as a whole has not."""
    import holidays

    national = {
        day for own in _holidays(country, year, year).values() for day in own[0]
    }
    extra = {
        region: [
            name
            for name, (own, _) in _holidays(f"{country}-{region}", year, year).items()
            if set(own) - national
        ]
        for region in holidays.country_holidays(country).subdivisions
    }
    counts = Counter(name for names in extra.values() for name in names)
    common = [name for name, count in counts.most_common() if count > len(extra) / 2]
    if not common:
        return []
    example = max(extra, key=lambda region: len(set(common) & set(extra[region])))
    return [
        f"{option('country', country)} leaves out holidays that most of its regions "
        f"have: {_some(common)}. Name your region, as in "
        f"{option('country', f'{country}-{example}')}."
    ]


def _names_by_year(country: str, years: range) -> dict[int, set[str]]:
    names: dict[int, set[str]] = {year: set() for year in years}
    for name, days in _holidays(country, years.start, years.stop - 1).items():
        for day in np.union1d(*days).tolist():
            names.setdefault(day.year, set()).add(name)
    return names


def _moving(country: str) -> list[str]:
    """The yearly holidays that follow the moon, such as Easter, Eid and Diwali."""
    found = []
    for name, (own, _) in _holidays(country, WELL_KNOWN[0], WELL_KNOWN[-1]).items():
        years, first = np.unique(own.astype("M8[Y]"), return_index=True)
        if len(years) == len(WELL_KNOWN) and np.ptp(own[first] - years) > MOVES:
            found.append(name)
    return found


def _some(names: list[str]) -> str:
    """The first few ``names``, and how many more there are."""
    if len(names) > SHOWN:
        names = [*names[:SHOWN], f"{len(names) - SHOWN} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _spans(years: list[int]) -> str:
    """Ascending ``years`` in words: ``1988 to 1990 and 2040``."""
    runs = np.split(years, np.flatnonzero(np.diff(years) > 1) + 1)
    return _some([" to ".join(map(str, sorted({run[0], run[-1]}))) for run in runs])


def _falls_in(
    days: tuple[np.ndarray, np.ndarray],
    timeline: Timeline,
    starts: np.ndarray,
    ends: np.ndarray,
) -> np.ndarray:
    own = days[0] if timeline.unit == "month" else np.union1d(*days)
    return np.searchsorted(own, ends) > np.searchsorted(own, starts)


def period_days(
    timeline: Timeline, dates: pd.DatetimeIndex
) -> tuple[np.ndarray, np.ndarray]:
    """The first day of each row's period, and the day after its last.

    ``dates`` must follow each other on ``timeline``.

    Examples
    --------
    >>> month_ends = Timeline("month ends", (12,), "month", day=31)
    >>> starts, ends = period_days(month_ends, pd.DatetimeIndex(["2024-02-29"]))
    >>> str(starts[0]), str(ends[0])
    ('2024-02-01', '2024-03-01')
    """
    days = dates.to_numpy().astype("M8[D]")
    step = timeline.step
    if timeline.unit == "second":
        return days, days + 1
    if timeline.weeks:
        spare = np.timedelta64(7, "W")
        around = timeline.between(dates[0] - spare, dates[-1] + spare)
        edges, rows = around.to_numpy().astype("M8[D]"), around.searchsorted(dates)
        if timeline.day == 31:
            return edges[rows - 1] + 1, days + 1
        return days, edges[rows + 1]
    if timeline.days:
        return days, np.r_[days[1:], days[-1] + 30 // len(timeline.days)]
    if timeline.unit == "day":
        ending = step % 7 == 0 and timeline.weekdays[0] in ENDS_A_WEEK
        starts = days - (step - 1) * ending
        return starts, starts + step
    # A quarter goes by its last month if dated by its end, or by March, June and so on.
    months = days.astype("M8[M]")
    ending = timeline.day == 31 or bool((dates.month % step == 0).all())
    starts = months - (step - 1) * ending
    return starts.astype("M8[D]"), (starts + step).astype("M8[D]")


@cache
def _holidays(
    country: str, first_year: int, last_year: int
) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Each holiday's own days, and the days off that stand in for it."""
    import holidays

    code, _, region = country.strip().upper().partition("-")
    try:
        plain = holidays.country_holidays(code)
    except (NotImplementedError, TypeError):
        raise InputError(
            f"There is no country {country!r}; give {option('country')} a two-letter "
            "ISO code, such as US or DE, or one with a region, such as DE-BY or "
            "GB-ENG."
        ) from None
    regions = {known.upper(): known for known in plain.subdivisions}
    if region and region not in regions:
        raise InputError(
            f"{code} has no region {region!r}; use {option('country', code)}"
            + (f", or add one of -{', -'.join(regions)}." if regions else ".")
        )
    # With no language named, the names would follow the computer's locale.
    english = "en_US" in plain.supported_languages
    # The package warns of some years that it lacks; ``cautions`` names them all.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        calendar = holidays.country_holidays(
            code,
            subdiv=regions.get(region),
            years=range(first_year, last_year + 1),
            language="en_US" if english else plain.default_language,
        )
    found: dict[str, tuple[list, list]] = {}
    latest = ""
    for day in sorted(calendar):
        for name in calendar.get_list(day):
            # Japan's substitute days do not name the holiday that they follow.
            if not (latest and name == "Substitute Holiday"):
                latest = _ASIDE.sub("", name)
            found.setdefault(latest, ([], []))[bool(_IN_LIEU.search(name))].append(day)
    return {
        name: (np.array(own, "M8[D]"), np.array(moved, "M8[D]"))
        for name, (own, moved) in found.items()
    }
