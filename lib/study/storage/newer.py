"""Check newer data against a saved run, series by series."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from lib.checks import label
from lib.data import Prepared, Readied
from lib.effects import Effects
from lib.errors import InputError
from lib.options import option
from lib.retired.holidays import SeriesEffects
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
) -> Newer:
    """It is an error only if no series passes. ``dates`` are those of the holidays."""
    series = {name: latest(ready) for name, ready in readied.series.items()}
    effects = [
        SeriesEffects(saved[name].effects, saved[name].last_seen, ready)
        for name, ready in series.items()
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
        newer.failed.setdefault(name, "It is not in the newer data.")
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
        if y.index[-1] < record.origin:
            raise InputError(
                f"The series ends on {label(y.index[-1])}, but this forecaster has "
                f"already forecast from {label(record.origin)}; give it the newer rows "
                "too."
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
