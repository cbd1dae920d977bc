"""Compute the ladders of the challenge again, and set them beside the stored ones.

Usage: ``make bench NAME=ladders``, with ``ARGS="soil oil"`` for some of the problems.
``--store`` replaces the stored ladders, which is for authors.
"""

import argparse
import json
import sys
from functools import partial

import pandas as pd

from lib.challenge import load, losses, rungs
from lib.challenge.problem import LADDER, NAMES, Problem, store
from lib.challenge.result import outcome
from lib.evaluation import verdict


def figures(problem: Problem, table: pd.DataFrame) -> pd.DataFrame:
    """Each rung's mean losses, in each period."""
    columns = {}
    for period in rungs.PERIODS:
        own = table[table["cutoff"].isin(problem.origins(period))]
        for name, loss in {"error": losses.absolute, "pinball": losses.pinball}.items():
            columns[f"{period} {name}"] = losses.means(loss(problem, own))
    return pd.DataFrame(columns)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=NAMES)
    parser.add_argument("--store", action="store_true")
    options, headline = parser.parse_args(), {}
    for name in options.names:
        problem = load(name)
        table, about = rungs.ladder(problem, partial(print, file=sys.stderr))
        if options.store:
            store(table, problem.folder / LADDER)
        found = about.join(figures(problem, table))
        final = table[table["cutoff"].isin(problem.origins("final"))]
        errors = losses.absolute(problem, final)
        found["against naive"] = [
            outcome(verdict(errors, rung, ["Naive"], losses=True))
            for rung in found.index
        ]
        stored = pd.concat(map(problem.ladder, rungs.PERIODS))
        found["stored"] = figures(problem, stored)["final error"]
        print(f"{name}\n{found.round(4).to_string()}", flush=True)
        headline[name] = found["final error"].round(4).to_dict()
    print(json.dumps(headline))


if __name__ == "__main__":
    main()
