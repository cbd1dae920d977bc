"""Find what should not be learned from: outliers, level shifts, an unfinished period.

Every judgement uses only the rows that it is given. In a backtest, give it the rows up
to each origin, and it knows no more than you would have known on that day.
"""

from lib.cleaning.history import Repair, unwarp, warp
from lib.cleaning.repairing import clean

__all__ = ["Repair", "clean", "unwarp", "warp"]
