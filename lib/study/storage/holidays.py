"""Find a saved forecaster's holidays, which the holidays package may have renamed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from lib.data import Prepared
from lib.data.calendars.holidays import NAME, holiday_dates, holiday_flag
from lib.effects import Effects
from lib.retired.holidays import SeriesEffects, guess, holiday_slopes

Dates = Mapping[str, list[str]]  # each holiday's days, as 2024-05-20


@dataclass(frozen=True)
class Holidays:
    """The holidays that a forecaster has effects for, in the installed calendar."""

    country: str = ""
    years: tuple[int, int] = (0, 0)  # the first and the last
    names: dict[str, list[str]] = field(default_factory=dict)  # saved: installed
    unsure: frozenset[str] = frozenset()  # saved names whose match is only likely

    @classmethod
    def match(cls, country: str, saved: Dates, series: Sequence[SeriesEffects]) -> Self:
        """Match by the ``saved`` dates, or by name if those have been corrected."""
        spanned = [int(day[:4]) for days in saved.values() for day in days]
        years = (
            min([*spanned, *(own.ready.series.index[0].year - 1 for own in series)]),
            max([*spanned, *(own.ready.future[-1].year + 1 for own in series)]),
        )
        installed = holiday_dates(country, *years)
        wanted = {
            *saved,
            *(name for own in series for name in holiday_slopes(own.effects)),
        }
        names = {}
        if saved:
            names = _by_dates(saved, holiday_dates(country, min(spanned), max(spanned)))
        unclaimed = set(installed).difference(*names.values())
        names = {name: [name] for name in sorted(wanted & unclaimed)} | names
        guessed, unsure = guess(
            sorted(wanted - {*names, *saved}), names, installed, series
        )
        return cls(country, years, names | guessed, frozenset(unsure))

    def dates(self) -> dict[str, list[str]]:
        """The days of each holiday whose match is sure, under its saved name."""
        installed = holiday_dates(self.country, *self.years) if self.names else {}
        return {
            saved: sorted({day for name in names for day in installed[name]})
            for saved, names in self.names.items()
            if saved not in self.unsure
        }

    def flagged(self, effects: Effects, ready: Prepared) -> tuple[Prepared, list[str]]:
        """``ready`` with a flag under each name in ``effects``, and any cautions."""
        if not self.country:
            return ready, []
        inputs, cautions = ready.inputs.copy(), []
        if own := [column for column in inputs if column[0] == NAME]:
            inputs[NAME, "any"] = inputs[own].max(axis=1)  # some are overwritten below
        for saved in holiday_slopes(effects):
            names = self.names.get(saved, [])
            if names != [saved] or (NAME, saved) not in inputs:
                flag = holiday_flag(self.country, names, ready.timeline, inputs.index)
                inputs[NAME, saved] = flag.astype(float)
            if not names:
                cautions.append(
                    f"The forecast leaves out the effect of {saved}, which could not "
                    f"be found among the installed holidays of {self.country}; give "
                    "it the whole history, or train a new forecaster."
                )
            elif saved in self.unsure:
                cautions.append(
                    f"Took the holiday {saved} to be the one now named {names[0]}; "
                    "if it is not, train a new forecaster."
                )
        return replace(ready, inputs=inputs), cautions


def _by_dates(saved: Dates, installed: Dates) -> dict[str, list[str]]:
    """For each saved holiday, those that have most of its days and few others."""
    found = {}
    for old, days in saved.items():
        shared = {name: {*days} & {*own} for name, own in installed.items()}
        parts = [n for n, own in installed.items() if len(shared[n]) > len(own) / 2]
        if len({day for name in parts for day in shared[name]}) > len(days) / 2:
            found[old] = parts
    return found
