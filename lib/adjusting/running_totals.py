"""A running total, such as a meter's reading, of which the models see the steps."""

import numpy as np
import pandas as pd

from lib.cleaning import Repair
from lib.cleaning.measures import rolling_median

MISREAD = 2  # times the total before, as one row seldom adds as much as all the others
UNDONE = 0.5  # of a total's rises, that its falls undo if it starts afresh or wanders


def steps(total: pd.Series) -> pd.Series:
    """The amount added in each row. The first row borrows the second's."""
    return total.diff().bfill(limit=1).fillna(0)


def keeps_falling(total: pd.Series) -> bool:
    """Whether its falls are part of it. One alone may be a new meter."""
    changes = np.diff(rolling_median(total.to_numpy(), 3))  # without lone typos
    falls = -changes[changes < 0]
    return bool(len(falls) > 1 and falls.sum() > UNDONE * changes[changes > 0].sum())


def latest(total: pd.Series, row: int, repairs: list[Repair]) -> float:
    """The total to go on from. A large order stays in it, but a typo does not."""
    before, now = total.to_numpy()[[row - 1, row]]
    mended = [r.now for r in repairs if r.row == row and r.kind == "outlier"]
    return float(mended[0] if mended and now > MISREAD * before > 0 else now)
