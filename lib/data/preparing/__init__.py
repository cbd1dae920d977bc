"""From a long table to regular series. ``procedure`` chains the steps.

``long`` sorts the rows, and ``upcoming`` sets aside those in the future. ``tidying``
and ``jitter`` leave one value for each date. ``timelines`` chooses each series' dates,
with ``counts``; ``placing`` puts it on them, and ``gaps`` fills it. ``kinds`` says
what a series is, with ``names`` to break a tie. ``prices`` looks for splits, and
``inputs`` reads the plan.
"""
