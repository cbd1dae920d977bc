"""Round values and real dates for a chart's axes, few enough to fit on a phone."""

from functools import lru_cache
from math import ceil, floor, log10

import numpy as np

MOST_DATES = 4
STEPS = (  # NumPy's unit, how many of it may lie between ticks, and their format
    ("s", (1, 2, 5, 10, 15, 30), "{0:%H:%M:%S}"),
    ("m", (1, 2, 5, 10, 15, 30), "{0.day} {0:%b %H:%M}"),
    ("h", (1, 2, 3, 6, 12), "{0.day} {0:%b %H:%M}"),
    ("D", (1, 2, 3, 4, 7, 14, 21), "{0.day} {0:%b %Y}"),
    ("M", (1, 2, 3, 4, 6), "{0:%b %Y}"),
    ("Y", (1, 2, 5, 10, 20, 50, 100, 200, 5000), "{0.year}"),
)


def values(low: float, high: float) -> list[tuple[float, str]]:
    """Labelled round values, from at most ``low`` to at least ``high``.

    Examples
    --------
    >>> [label for _, label in values(130_000, 2_400_000)]
    ['0', '1M', '2M', '3M']
    """
    if high - low <= 1e-9 * abs(high):
        low, high = min(low, 0), max(high, 0) if high else 1
    power = 10.0 ** floor(log10((high - low) / 4))
    step = next(n * power for n in (1, 2, 5, 10, 20) if 4.5 * n * power >= high - low)
    ticks = [n * step for n in range(floor(low / step), ceil(high / step) + 1)]
    largest = max(-ticks[0], ticks[-1])
    units = (1e12, "T"), (1e9, "B"), (1e6, "M")
    size, suffix = next((unit for unit in units if largest >= unit[0]), (1, ""))
    places = max(-floor(log10(step / size) + 1e-9), 0)
    form = f"z,.{places}f" if places < 9 and largest < 1e16 else "z.3g"
    return [(t, f"{t / size:{form}}{suffix}" if t else "0") for t in ticks]


@lru_cache(maxsize=256)
def dates(first: int, last: int, finest: str) -> list[tuple[int, str]]:
    """Labelled round dates, as seconds since 1970, in no unit below ``finest``."""
    start = [unit for unit, *_ in STEPS].index(finest)
    ends = np.array([first, last], "M8[s]")
    for unit, steps, form in STEPS[start:]:
        low, high = ends.astype(f"M8[{unit}]").astype(int)
        for step in (s for s in steps if high - low <= s * (MOST_DATES + 1)):
            offset = {"Y": -1970, "D": 4}.get(unit, 0)  # round years, and Mondays
            counts = np.arange(low + (offset - low) % step, high + 1, step)
            ticks = counts.astype(f"M8[{unit}]").astype("M8[s]")
            ticks = ticks[ticks >= ends[0]]
            if len(ticks) <= MOST_DATES - (unit in "mhD"):  # their labels are longer
                return [(int(t.astype(int)), form.format(t.item())) for t in ticks]
    return []
