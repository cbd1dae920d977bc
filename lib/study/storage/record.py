"""What a run leaves for the next one: its forecast, and a sample of its history."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd

from lib.effects.terms import Column
from lib.saving import Saved

Columns = dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class Record(Saved):
    """Enough to recognise one series later, and to score its forecasts."""

    sample: pd.Series  # some observed values, ending with the last
    # ds, then the columns of forecast.csv. It is empty until one has been made.
    forecast: Columns = field(default_factory=dict)
    factor: float = 1.0  # by which a price has been rescaled since the models' fit
    plan: dict[Column, np.ndarray] = field(default_factory=dict)  # of that forecast
    # The running record of the forecasts before it; see `lib.study.running`.
    pending: Columns = field(default_factory=dict)
    tally: Columns = field(default_factory=dict)

    @property
    def origin(self) -> pd.Timestamp:
        """The date from which the forecast was made."""
        return self.sample.index[-1]

    def settings(self) -> dict[str, Any]:
        return {
            "dates": _microseconds(self.sample.index.to_numpy()),
            "values": self.sample.to_numpy(),
            **_packed(self.forecast),
            "factor": self.factor,
            "plan": self.plan,
            "pending": _packed(self.pending) if self.pending else None,
            "tally": self.tally,
        }

    @classmethod
    def from_settings(cls, settings: dict[str, Any]) -> Self:
        return cls(
            pd.Series(settings["values"], np.array(settings["dates"], "M8[us]")),
            _unpacked(settings),
            float(settings["factor"]),
            settings.get("plan", {}),  # format 2 has none of these three
            _unpacked(settings["pending"]) if settings.get("pending") else {},
            settings.get("tally", {}),
        )


def _packed(rows: Columns) -> dict[str, Any]:
    columns = {name: values for name, values in rows.items() if name != "ds"}
    return {"ds": _microseconds(rows.get("ds", np.empty(0))), "columns": columns}


def _unpacked(packed: dict[str, Any]) -> Columns:
    dates = np.array(packed["ds"], "M8[us]")
    return {"ds": dates, **packed["columns"]} if len(dates) else {}


def _microseconds(dates: np.ndarray) -> list[int]:
    return dates.astype("M8[us]").astype(int).tolist()
