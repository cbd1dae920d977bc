"""The challenge: score a forecaster of your own against a ladder of rivals.

Examples
--------
>>> from lib.baselines import Persistence
>>> result = score(load("oil"), Persistence())
>>> result.ladder.loc["Naive", "you are"]
'draw'
"""

from lib.challenge.problem import Problem
from lib.challenge.result import Result
from lib.challenge.scoring import load, score
from lib.challenge.walking import Entry

__all__ = ["Entry", "Problem", "Result", "load", "score"]
