"""What the reader of a price, or of any series that wanders, must be told."""

from collections.abc import Sequence

import numpy as np

from lib.options import option
from lib.study.summary.series import SeriesSummary
from lib.study.summary.tables import Tables


def no_change(run: Tables, briefs: Sequence[SeriesSummary]) -> list[str]:
    """A sentence, if the forecast of any of them only repeats its latest value."""
    flat = [b for b in briefs if run.kinds[b.name] == "price" and _repeats(b)]
    if not flat:
        return []
    prices = all(run.quantities[b.name] == "price" for b in flat)
    what = f"the latest {'price' if prices else 'value'}"
    why = "" if prices else "This kind of series wanders, and no"
    whose = f" for {len(flat):,} of the {len(briefs):,} series" if briefs[1:] else ""
    return [
        f"The forecast{whose} is “no change”: it repeats {what}. {why or 'No'} method "
        "has been shown to do clearly better here, so it says nothing of which way "
        "things will move. The ranges say how far they may."
    ]


def market_days(run: Tables) -> list[str]:
    """A hint, if prices are forecast for every weekday for want of a calendar."""
    for brief in run.briefs:
        line = brief.timeline
        traded = line.closures or run.quantities[brief.name] == "price"
        daily = line.unit == "second" or (line.unit, line.step) == ("day", 1)
        if traded and daily and 4 < len(line.weekdays) < 7 and not line.exchange:
            return [
                "The market's holidays are not known, so the forecast may have rows "
                "for days on which it is shut. To skip those, train with the "
                f"exchange's code, as in {option('exchange', 'XNYS')} for New York."
            ]
    return []


def _repeats(summary: SeriesSummary) -> bool:
    y = summary.history["y"]
    return np.allclose(summary.ahead["forecast"], y[np.isfinite(y)][-1], 1e-9, 0)
