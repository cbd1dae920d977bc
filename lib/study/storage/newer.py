"""Check newer data against a saved run, series by series."""

from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from lib.checks import label
from lib.data import Prepared, Readied
from lib.effects import Effects
from lib.errors import InputError
from lib.options import option
from lib.retired.holidays import SeriesEffects
from lib.study.aggregating import Hierarchy
from lib.study.batches import latest
from lib.study.storage.holidays import Dates, Holidays
from lib.study.storage.matching import match
from lib.study.storage.record import Record


class SavedSeries(NamedTuple):
    """What a run knows of one series."""

    effects: Effects
    last_seen: pd.Timestamp  # by its models
    record: Record | None  # with none, its values are not compared
    weights: Mapping[str, float]


@dataclass(frozen=True)
class Newer:
    """The series that can be forecast, and why each of the others cannot."""

    saved: Mapping[Hashable, SavedSeries]
    readied: Readied
    holidays: Holidays
    failed: dict[Hashable, str]
    series: dict[Hashable, Prepared] = field(default_factory=dict)
    cautions: dict[Hashable, list[str]] = field(default_factory=dict)
    # How far each price has been rescaled since the models' fit.
    factors: dict[Hashable, float] = field(default_factory=dict)
    aggregates: dict[Hashable, Prepared] = field(default_factory=dict)
    broken: set[Hashable] = field(default_factory=set)  # sums that are so no longer

    def cautions_on(self, table: pd.DataFrame) -> dict[Hashable, list[str]]:
        """``cautions``, and a word on any member that is missing from ``table``."""
        found = {name: list(self.cautions.get(name, ())) for name in self.series}
        firsts = table.iloc[:: len(table) // len(found)].notna().to_dict("records")
        for name, present in zip(found, firsts, strict=True):
            if lost := [m for m in self.saved[name].weights if not present.get(m)]:
                found[name].append(
                    f"{' and '.join(lost)} could not forecast from these rows, so the "
                    "other members took its weight."
                )
        return found


def compare(
    saved: Mapping[Hashable, SavedSeries],
    readied: Readied,
    inputs: Sequence[str],
    country: str | None,
    dates: Dates,
    hierarchy: Hierarchy,
) -> Newer:
    """It is an error only if no series passes. ``dates`` are those of the holidays."""
    series = {name: latest(ready) for name, ready in readied.series.items()}
    aggregates = hierarchy.aggregated(series)
    effects = [
        SeriesEffects(saved[name].effects, saved[name].last_seen, ready)
        for name, ready in (series | aggregates).items()
        if name in saved
    ]
    holidays = (
        Holidays.match(country, dates, effects) if country and effects else Holidays()
    )
    newer = Newer(saved, readied, holidays, dict(readied.failed))
    for name, ready in series.items():
        try:
            newer.factors[name], cautions = _checked(saved.get(name), ready, inputs)
        except InputError as error:
            newer.failed[name] = str(error)
            continue
        newer.series[name], unmatched = holidays.flagged(saved[name].effects, ready)
        newer.cautions[name] = cautions + unmatched
    if not newer.series:
        name, why = next(iter(newer.failed.items()))
        raise InputError(f"{name}: {why}" if readied.many else why)
    for name in (name for name in saved if name not in series):
        if name not in hierarchy.aggregates:
            newer.failed.setdefault(name, "It is not in the newer data.")
    for name, ready in aggregates.items():
        with suppress(InputError):  # then it is only the sum of its parts' forecasts
            _checked(saved.get(name), ready, inputs)
            newer.aggregates[name], _ = holidays.flagged(saved[name].effects, ready)
    for name in (name for name in hierarchy.sums if name in newer.series):
        if hierarchy.is_broken(name, newer.series, saved[name].last_seen):
            newer.broken.add(name)
            newer.cautions[name].append(
                "It is no longer the sum of the same parts, so its forecast was not "
                "made to agree with theirs; train a new forecaster."
            )
    return newer


def _checked(
    own: SavedSeries | None, ready: Prepared, inputs: Sequence[str]
) -> tuple[float, list[str]]:
    """The series' factor and any cautions, if it is the series that was saved."""
    if own is None:
        raise InputError(
            "The forecaster does not know this series; if the file names it, say where "
            f"with {option('ids')}, or else train a new forecaster."
        )
    y, factor = ready.series, 1.0
    cautions: list[str] = []
    if record := own.record:
        factor, cautions = match(record.sample, y[~ready.filled], ready.kind == "price")
        factor *= record.factor
        end = y.index[~ready.filled][-1]
        if end < record.origin or y.index[-1] < own.last_seen:
            raise InputError(
                f"The series ends on {label(end)}, but this forecaster has already "
                f"forecast from {label(max(record.origin, own.last_seen))}; give it "
                "the newer rows too."
            )
    planned = {column for column, _ in ready.inputs}
    for column, _ in [*own.effects.slopes, *own.effects.closers]:
        if column in inputs and column not in planned:
            raise InputError(
                f"Its forecast depends on {column!r}, for which it has no plan; add a "
                "row for each date to forecast."
            )
    if gaps := ready.filled[y.index > own.last_seen].sum():
        cautions.append(
            f"{gaps:,} of the newer rows were missing, and have been filled."
        )
    return factor, cautions
