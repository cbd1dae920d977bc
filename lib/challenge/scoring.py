"""What a learner calls: ``load`` a problem, and ``score`` an entry."""

from contextvars import ContextVar
from pathlib import Path

import pandas as pd

from lib.challenge import looks, losses
from lib.challenge.problem import BUNDLED, DATA, NAMES, Period, Problem
from lib.challenge.result import Result
from lib.challenge.walking import ENTRY, Entry, walk
from lib.errors import InputError
from lib.evaluation.table import KEYS
from lib.forecaster import Forecaster

# A command that runs a notebook for its entry sets this, and does the scoring itself.
MARKING: ContextVar[Problem] = ContextVar("MARKING")


def load(name: str | Path) -> Problem:
    """``soil``, ``traffic``, ``parking``, ``oil``, or a problem's folder."""
    return MARKING.get(None) or Problem.read(
        BUNDLED / name if name in NAMES else Path(name)
    )


def score(problem: Problem, entry: Entry | Forecaster, final: bool = False) -> Result:
    """Walk ``entry`` through the practice period, and place it on the ladder.

    With ``final``, it is fitted on that period too, and scored on the final one. Each
    such look is counted, and the result shows the count.
    """
    if MARKING.get(None):
        raise InputError(
            "score does not run while a command marks the notebook, so `entry` must "
            "not depend on its result."
        )
    if not isinstance(problem, Problem):
        raise InputError("Give the problem first, as in score(load('oil'), entry).")
    period: Period = "final" if final else "practice"
    return placed(problem, period, *walk(problem, entry, period))


def placed(
    problem: Problem, period: Period, table: pd.DataFrame, seconds: float
) -> Result:
    """The result for a table that ``walk`` gave. This is what counts as a look."""
    table, count = beside_rungs(problem, period, table), 0
    if period == "final":
        count = looks.record(problem, losses.absolute(problem, table)[ENTRY].mean())
    return Result(problem, period, table, seconds, count)


def beside_rungs(problem: Problem, period: Period, table: pd.DataFrame) -> pd.DataFrame:
    rungs = problem.ladder(period)
    if len(both := table.merge(rungs, on=KEYS)) != len(table):
        raise InputError(
            f"The ladder in {problem.folder} is not for that {DATA}; get a fresh copy "
            "of the problem."
        )
    return both
