"""Read a series' plan: its events, and how it differs from the past or from another."""

import numpy as np
import pandas as pd

from lib.data import Prepared
from lib.data.calendars.holidays import NAME as HOLIDAYS
from lib.effects.terms import Column, values_of
from lib.study.storage.record import Record
from lib.study.summary.phrases import exact, named

USUAL = 1 / 2  # of the past rows; if more have one value, any other value is an event


def planned(ready: Prepared) -> dict[Column, np.ndarray]:
    """The values of each of the user's inputs, on the dates to forecast."""
    ahead = ready.inputs.to_numpy()[-len(ready.future) :]
    columns = zip(ready.inputs, ahead.T, strict=True)
    return {column: x.copy() for column, x in columns if column[0] != HOLIDAYS}


def events(ready: Prepared) -> list[tuple[np.datetime64, str]]:
    """The holidays to come, and the dates on which a steady input is to change."""
    dates, found = ready.future.to_numpy(), []
    for column, x in zip(ready.inputs, ready.inputs.to_numpy().T, strict=True):
        past, ahead = x[: -len(dates)], x[-len(dates) :]
        usual = 0 if column[1] else np.quantile(past, 0.5, method="lower")
        name, flag = named(column), ((x == 0) | (x == 1)).all()
        if flag or np.mean(past == usual) > USUAL:
            for when, value in zip(dates, ahead.tolist(), strict=True):
                if value != usual:
                    state = f" {exact(value)}" if not flag else "" if value else ": no"
                    found.append((when, name + state))
    return found


def beyond_history(ready: Prepared, fitted_to: pd.Timestamp, brief: bool) -> list[str]:
    """A sentence on each input that the plan takes outside what the fit saw.

    A ``brief`` one has no figures, so that many series can share it.
    """
    rows = ready.inputs.index.searchsorted(fitted_to, "right") or len(ready.series)
    seen = dict(zip(ready.inputs, ready.inputs.to_numpy()[:rows].T, strict=True))
    lines = []
    for column, x in planned(ready).items():
        least, most = seen[column].min(), seen[column].max()
        outside = x[~np.isclose(x, x.clip(least, most))]
        if len(outside) and least == most:
            lines.append(
                f"The plan changes {named(column)}, which never changed in the rows "
                "that were learned from, so its effect is not known."
            )
        elif len(outside):
            furthest = outside[np.abs(outside - (least + most) / 2).argmax()]
            to = "" if brief else f"to {exact(furthest)}, "
            span = "" if brief else f" ({exact(least)} to {exact(most)})"
            lines.append(
                f"The plan takes {named(column)} {to}outside the range that was "
                f"learned from{span}. Its effect out there is a guess."
            )
    return lines


def departures(record: Record, ready: Prepared) -> list[tuple[np.datetime64, str]]:
    """Each date and input that is not now as it was in the ``record``'s plan."""
    if not record.plan:
        return []
    rows = ready.inputs.index.get_indexer(pd.DatetimeIndex(record.forecast["ds"]))
    found = []
    for column in dict.fromkeys([*record.plan, *planned(ready)]):
        now = values_of(ready.inputs, column)[rows]
        differs = (rows >= 0) & ~np.isclose(now, record.plan.get(column, 0))
        found += [(when, column[0]) for when in record.forecast["ds"][differs]]
    return list(dict.fromkeys(found))
