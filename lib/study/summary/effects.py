"""What goes with each input, in the user's terms: as a table, and in sentences."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import pandas as pd

from lib.checks import counted
from lib.data.calendars.holidays import NAME as HOLIDAYS
from lib.data.preparing.kinds import named_kind
from lib.effects.calendar import CALENDAR, Window
from lib.effects.regression import FALSE_ALARMS, MAX_LOG_EFFECT
from lib.effects.responses import CUT, Response
from lib.study.summary import calendar
from lib.study.summary.phrases import (
    FEW,
    exact,
    listed,
    named,
    number,
    period,
    precision,
)
from lib.study.summary.series import SeriesSummary
from lib.study.summary.tables import Tables

ALPHA = 0.05
Z = NormalDist().inv_cdf(1 - ALPHA / 2)
WIDESPREAD = 0.2  # of the series; chance alone makes an effect clear in far fewer
HOLIDAYS_TESTED = 12  # about as many as a country has
SEVERAL = 6  # short items to name, before counting the rest
EXPLAINED = (
    "The ranges in brackets are 95% likely to hold the true figure. “Goes with” says "
    "what happened together in the past, and is no proof of a cause."
)


class Effect(NamedTuple):
    """A row of ``Run.effects``."""

    unique_id: Hashable
    input: str
    part: str
    usual: float
    value: float
    effect: float
    low: float
    high: float
    in_percent: bool
    delay: int

    @property
    def clear(self) -> bool:
        return self.low > 0 or self.high < 0


Pair = tuple[SeriesSummary, Effect]


def table(briefs: Sequence[SeriesSummary]) -> pd.DataFrame:
    """Each series' effects, whether clear or not."""
    rows = [_effect(b, own) for b in briefs for own in b.effects.responses]
    return pd.DataFrame(rows, columns=list(Effect._fields))


def found(briefs: Sequence[SeriesSummary]) -> set[str]:
    """The inputs that close a series, or have an effect beyond chance.

    Among many series, it must be widespread or pass Bonferroni's correction.
    """
    names, clear = set(), Counter[str]()
    for effects in (brief.effects for brief in briefs):
        names |= {name for name, _ in effects.closers}
        names |= {HOLIDAYS for t in effects.terms.values() if isinstance(t, Window)}
        names |= {r.column[0] for r in effects.responses if _passes(r, len(briefs))}
        clear.update({r.column[0] for r in effects.responses if _passes(r, 1)})
    return names | {n for n in clear if clear[n] > max(WIDESPREAD * len(briefs), 1)}


def _passes(response: Response, series: int) -> bool:
    """Whether it passes Bonferroni's correction, for the series and any holidays."""
    tests = series * (HOLIDAYS_TESTED if response.column[0] == HOLIDAYS else 1)
    return (
        abs(response.effect)
        > NormalDist().inv_cdf(1 - ALPHA / 2 / tests) * response.error
    )


def sentences(
    run: Tables, briefs: Sequence[SeriesSummary], in_run: set[str]
) -> list[str]:
    """For some of a run's series: the inputs, the calendar, and the closures.

    ``in_run`` is what was ``found`` in all of them, so no series reports a mere fluke.
    """
    saved, subject, clear = run.forecaster, run.subject, found(briefs) & in_run
    groups: dict[str, dict[str, list[Pair]]] = defaultdict(lambda: defaultdict(list))
    for brief in briefs:
        for response in brief.effects.responses:
            if (own := _effect(brief, response)).clear and own.input in clear:
                groups[own.input][own.part].append((brief, own))
    lines = []
    for name in dict.fromkeys([*saved.inputs, *[HOLIDAYS] * bool(saved.country)]):
        shared = _all_holidays(briefs, subject) if name == HOLIDAYS else []
        parts = sorted(groups[name].values(), key=_importance, reverse=True)
        lines += shared
        for pairs in parts[:FEW]:
            lines += _of_part(pairs, len(briefs), subject)
        if more := len(parts[FEW:]):
            what = "the holidays" if name == HOLIDAYS else f"the values of {name}"
            lines.append(f"A clear effect was found for {more:,} more of {what}.")
        if name not in clear and not any(_unmeasured(b, name) for b in briefs):
            where = ", beyond what chance would give" if len(briefs) > 1 else ""
            what = "public holidays" if name == HOLIDAYS else name
            lines.append(f"No clear effect of {what} was found{where}.")
    days = [calendar.terms(brief.effects) for brief in briefs]
    shut = [calendar.closures(brief) for brief in briefs]
    lines += _commonest("In the calendar, an effect was found for", days, FALSE_ALARMS)
    return lines + _commonest("Taken to be closed", shut)


def _effect(summary: SeriesSummary, response: Response) -> Effect:
    ends = response.effect + Z * response.error * np.array([0, -1, 1])
    if multiply := summary.effects.multiply:
        ends = 100 * np.expm1(ends.clip(-MAX_LOG_EFFECT, MAX_LOG_EFFECT))
    effect, low, high = ends.tolist()
    change = response.usual, response.value
    return Effect(
        summary.name,
        *response.column,
        *change,
        *(effect, low, high),
        multiply,
        response.delay,
    )


def _unmeasured(summary: SeriesSummary, name: str) -> bool:
    """Whether it has an effect with no interval, as in a file of format 2."""
    effects = summary.effects
    return not effects.responses and any(of == name for of, _ in effects.slopes)


def _importance(pairs: list[Pair]) -> float:
    return sum(abs(effect.effect) for _, effect in pairs)


def _of_part(pairs: list[Pair], count: int, subject: str) -> list[str]:
    """One input or flag. Of many series, the middle-ranking one speaks for the rest."""
    if count == 1:
        return [f"{_goes_with(*pair, subject)}." for pair in pairs]
    alike = defaultdict(list)
    for pair in sorted(pairs, key=lambda pair: pair[1].effect):
        alike[pair[1].in_percent, pair[1].value > pair[1].usual].append(pair)
    lines = []
    for own in sorted(alike.values(), key=len, reverse=True)[:2]:
        summary, middle = own[len(own) // 2]
        text = f"{_goes_with(summary, middle, subject)} in series {summary.name}"
        if len(own) > 1:
            least, most = (_signed(*pair) for pair in (own[0], own[-1]))
            which = "the middle one" if len(own) > 2 else "one"
            what = named((middle.input, middle.part))
            if {middle.usual, middle.value} != {0, 1}:
                what = (
                    f"a {'higher' if middle.value > middle.usual else 'lower'} {what}"
                )
            text += (
                f", {which} of the {len(own):,} series where "
                f"{what} has a clear effect; they run from {least} to {most}"
            )
        lines.append(f"{text}.")
    if rest := count - len({summary.name for summary, _ in pairs}):
        lines[-1] += f" No clear effect of its own was found in {rest:,} series."
    return lines


def _goes_with(summary: SeriesSummary, own: Effect, subject: str) -> str:
    near, far = sorted(abs(end) for end in (own.low, own.high))
    places = _places(own)
    size, near_text, far_text = (
        _size(summary, own.in_percent, abs(x), places) for x in (own.effect, near, far)
    )
    span = f" ({near_text} to {far_text})" if near_text != far_text else ""
    text = (
        f"{_change(own)} goes with {size} {_side(summary, own.effect, subject)}{span}"
    )
    if own.delay:
        text += (
            f", at its strongest {counted(own.delay, period(summary.timeline))} later"
        )
    if own.input == HOLIDAYS and _shared(summary):
        text += ", on top of what all holidays share"
    return text


def _change(own: Effect) -> str:
    """What is being compared with what."""
    name = named((own.input, own.part))
    if (own.usual, own.value) == (0, 1):
        return name
    instead = f"in place of {exact(own.usual)}"
    if named_kind(own.input) == "price" and np.isclose(
        own.value, (1 - CUT) * own.usual
    ):
        return f"{CUT:.0%} off {name} ({number(own.value)} {instead})"
    return f"{name} at {exact(own.value)} {instead}"


def _places(own: Effect) -> int:
    """Enough for two figures of a small effect, and for the nearer end to show."""
    near = min(abs(own.low), abs(own.high))
    places = max(precision(own.effect) - 1, precision(near) - 2)
    return max(places, 0) if own.in_percent else places


def _size(summary: SeriesSummary, in_percent: bool, size: float, places: int) -> str:
    return f"{number(size, places)}%" if in_percent else summary.gap(size, places)


def _signed(summary: SeriesSummary, own: Effect) -> str:
    size = _size(summary, own.in_percent, abs(own.effect), _places(own))
    return f"{size} {_side(summary, own.effect)}"


def _side(summary: SeriesSummary, effect: float, subject: str = "") -> str:
    """Words to follow a size. They suit any name, as "less Units" would not."""
    up, down = "more" if summary.adds_up else "higher", "lower"
    if summary.accumulates:
        up, down, subject = "more added", "less added", subject and f"to {subject}"
    elif summary.adds_up and not subject:
        down = "less"
    return f"{up if effect > 0 else down} {subject}".rstrip()


def _shared(summary: SeriesSummary) -> float:
    """The slope that is common to every holiday on a working day."""
    slopes = summary.effects.slopes
    return sum(slopes.get((CALENDAR, name), [0])[0] for name in calendar.ALL_HOLIDAYS)


def _all_holidays(briefs: Sequence[SeriesSummary], subject: str) -> list[str]:
    if not (some := sorted(filter(_shared, briefs), key=_shared)):
        return []
    summary = some[len(some) // 2]
    slope, multiply = _shared(summary), summary.effects.multiply
    effect = 100 * np.expm1(slope) if multiply else slope
    size = _size(summary, multiply, abs(effect), precision(effect) - 1)
    text = (
        f"A public holiday on a working day goes with about {size} "
        f"{_side(summary, effect, subject)}"
    )
    if len(briefs) > 1:
        text += f" in series {summary.name}; {len(some):,} in all show such an effect"
    return [f"{text}."]


def _commonest(opening: str, each: list[list[str]], rare: float = 0) -> list[str]:
    """A sentence on the commonest items, but none that only a ``rare`` share has."""
    counts = Counter(item for own in each for item in own)
    counts = Counter({item: n for item, n in counts.items() if n > rare * len(each)})
    items = [
        item if count == len(each) else f"{item} ({count:,} series)"
        for item, count in counts.most_common(SEVERAL)
    ]
    return [f"{opening} {listed(items, len(counts))}."] if items else []
