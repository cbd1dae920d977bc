"""A problem: its data, its two periods, and the origins of each.

It is a folder that holds ``problem.toml``, ``data.csv`` and ``ladder.csv.gz``.
"""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from lib.data.preparing.gaps import fill_from_past
from lib.errors import InputError
from lib.files import replacing
from lib.panels import Frames, by_name
from lib.sources import SOURCES

Period = Literal["practice", "final"]
BUNDLED = SOURCES / "data" / "challenges"
NAMES = "soil", "traffic", "parking", "oil"
SETTINGS, DATA, LADDER = "problem.toml", "data.csv", "ladder.csv.gz"


@dataclass(frozen=True, repr=False)
class Problem:
    """What is to be forecast. Explore its ``history``, which ends before both periods.

    Attributes
    ----------
    horizon, every
        How many rows a forecast covers, and how many lie between two origins.
    seasons
        Their lengths in rows, shortest first.
    practice, final
        The first date of each period.
    seconds
        The budget, for one fit and all the forecasts of a period.
    """

    folder: Path
    title: str
    brief: str
    unit: str
    horizon: int
    every: int
    seasons: Sequence[int]
    practice: str
    final: str
    seconds: float
    _rows: pd.DataFrame = field(compare=False)  # y is blank where it was not observed

    @classmethod
    def read(cls, folder: Path) -> "Problem":
        if not (folder / SETTINGS).is_file():
            raise InputError(
                f"There is no problem in {folder}; give the folder that holds "
                f"{SETTINGS}, or one of {', '.join(NAMES)}."
            )
        try:
            settings = tomllib.loads((folder / SETTINGS).read_text("utf-8-sig"))
            rows = pd.read_csv(
                folder / DATA,
                converters={"unique_id": str},
                float_precision="round_trip",
            )
            rows.index = pd.to_datetime(rows.pop("ds"), format="ISO8601")
            return cls(folder.resolve(), **settings, _rows=rows)
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(
                f"The problem in {folder} has been changed or damaged ({error}); get a "
                "fresh copy."
            ) from error

    @property
    def is_panel(self) -> bool:
        return "unique_id" in self._rows

    @property
    def inputs(self) -> list[str]:
        """The columns that are known in advance."""
        return [name for name in self._rows if name not in ("unique_id", "y")]

    @property
    def history(self) -> pd.DataFrame:
        """The rows before the practice period, just as an entry's ``fit`` gets them."""
        rows = self._filled
        return rows[rows.index < self.start("practice")].copy()

    def start(self, period: Period) -> pd.Timestamp:
        return pd.Timestamp(getattr(self, period))

    def origins(self, period: Period) -> pd.DatetimeIndex:
        """Those whose whole horizon lies in the period."""
        dates = self._rows.index.unique().sort_values()
        first, end = dates.searchsorted(pd.DatetimeIndex([self.practice, self.final]))
        if period == "final":
            first, end = end, len(dates)
        if end - first < self.horizon:
            raise InputError(
                f"This copy of the problem has no {period} period; whoever set it "
                "keeps that, and scores it."
            )
        return dates[first - 1 : end - self.horizon : self.every]

    def ladder(self, period: Period) -> pd.DataFrame:
        """A backtest's table, with the stored forecasts of each rung."""
        text = {"converters": {"unique_id": str}, "parse_dates": ["ds", "cutoff"]}
        table = pd.read_csv(self.folder / LADDER, float_precision="round_trip", **text)
        return table[table["cutoff"].isin(self.origins(period))].reset_index(drop=True)

    def __repr__(self) -> str:
        return f"<Problem: {self.title}>"

    @cached_property
    def _frames(self) -> Frames:
        """Each series, with its gaps filled from earlier rows alone."""
        return {
            name: rows.assign(y=fill_from_past(rows["y"], tuple(self.seasons)))
            .ffill()
            .astype(float)
            for name, rows in by_name(self._rows).items()
        }

    @cached_property
    def _filled(self) -> pd.DataFrame:
        rows = pd.concat(self._frames, names=["unique_id", "ds"])
        return rows.reset_index("unique_id", drop=not self.is_panel)

    @cached_property
    def _scales(self) -> pd.Series:
        """For each series, the scale of MASE. One that never moved gets 1."""
        season, scales = min(self.seasons, default=1), {}
        for name, rows in self._frames.items():
            y = rows["y"][rows.index < self.start("practice")]
            scales[name] = np.nan_to_num(y.diff(season).abs().mean()) or 1.0
        return pd.Series(scales)


def when(date: pd.Timestamp) -> str:
    """A date for a sentence.

    Examples
    --------
    >>> when(pd.Timestamp("2024-03-01")), when(pd.Timestamp("2024-03-01 18:00"))
    ('1 Mar 2024', '1 Mar 2024 at 18:00')
    """
    return f"{date.day} {date:%b %Y at %H:%M}".removesuffix(" at 00:00")


def store(table: pd.DataFrame, path: Path) -> None:
    """Write a ladder. The same table always gives the same bytes."""
    with replacing(path) as draft:
        options = {"method": "gzip", "mtime": 0}
        table.to_csv(draft, index=False, lineterminator="\n", compression=options)
