"""A last row that is the total of a period that was cut short."""

from dataclasses import replace

import numpy as np

from lib.cleaning.history import History, deviation, guesses, medians, unwarp


def falls_short(history: History, running: bool) -> bool:
    """Whether the last row is well below both its usual level and the row before.

    ``running`` says that the period is known not to be over, so less is asked.
    """
    y, z, last = history.y, history.z, len(history.y) - 1
    if y.min() < 0:
        return False
    share, far = (0.95, 2) if running else (0.75, 4)
    guessed = guesses(z, last, history.season)
    if y[-1] >= share * unwarp(np.median(guessed), history.power):
        return False
    before = replace(history, y=y[:-1], most_power=history.power)
    noise = deviation(np.diff(before.level))
    if min(np.median(guessed), guessed[-1]) - z[-1] <= far * noise:
        return False
    if history.season > 1:  # the season has been allowed for
        return True
    dips = z - medians(z, 5)
    return bool(dips[-1] < 0) and not history.echoed(dips, last)
