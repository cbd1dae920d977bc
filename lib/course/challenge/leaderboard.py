"""Rank a class's entries, with those that cannot be told apart as tied."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from lib.challenge import losses
from lib.challenge.problem import Problem, when
from lib.challenge.result import outcome
from lib.challenge.walking import ENTRY, LEVEL
from lib.course.challenge.entries import Run
from lib.course.grading.gradebook import printable
from lib.evaluation import corrected, verdict
from lib.evaluation.intervals import inside
from lib.evaluation.table import KEYS, bounds, model_names
from lib.files import replacing

TEMPLATES = Environment(
    loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined
)
MOODLE = "_assignsubmission_file_?$"  # ends each name, and is no use to a reader
COLUMNS = [
    *("place", "tied", "student", "error", "skill", "low", "high", "beats"),
    *("pinball", "coverage", "seconds", "file", "note"),
]


def places(errors: pd.DataFrame) -> dict[str, int]:
    """For each model of a table of losses, the best first.

    The best one leads a group. Those after it share its place until one is worse at the
    5% level, by Holm's method, and that one leads the next group.
    """
    names = [*losses.means(errors).index]
    found: dict[str, int] = {}
    while names:
        leader, *rest = names
        tests = {name: verdict(errors, name, [leader], losses=True) for name in rest}
        worse = [
            n
            for n, own in (corrected(tests) if tests else {}).items()
            if own.outcome == "worse"
        ]
        count = names.index(worse[0]) if worse else len(names)
        found |= dict.fromkeys(names[:count], len(found) + 1)
        names = names[count:]
    return found


def board(problem: Problem, runs: Sequence[Run]) -> pd.DataFrame:
    """A row for each run: the ranked ones in order, and then those with a fault."""
    ladder = problem.ladder("final")
    rungs = losses.absolute(problem, ladder)
    rows: dict[str, dict[str, object]] = {}
    ranked, errors = [*losses.means(rungs).index], {}
    for key, run in ((str(number), run) for number, run in enumerate(runs)):
        own = run.submission
        rows[key] = {
            "student": own.student,
            "file": (own.place / own.path.name).as_posix(),
            "note": "; ".join(filter(None, [run.fault, *own.remarks])),
        }
        if run.table is None:
            continue
        errors[key] = losses.absolute(problem, run.table)[ENTRY]
        both = rungs.assign(**{ENTRY: errors[key]})
        tests = {rung: verdict(both, ENTRY, [rung], losses=True) for rung in ranked}
        naive = tests[model_names(ladder)[0]]
        rows[key] |= {
            "error": errors[key].mean(),
            "skill": naive.skill,
            "low": naive.low,
            "high": naive.high,
            "beats": ", ".join(n for n in ranked if outcome(tests[n]) == "better"),
            "seconds": run.seconds,
        }
        if bounds(ENTRY, LEVEL)[0] in run.table:
            rows[key]["pinball"] = losses.pinball(problem, run.table)[ENTRY].mean()
            rows[key]["coverage"] = inside(run.table, ENTRY, LEVEL).mean()
    order = pd.Series(places(rungs[KEYS].join(pd.DataFrame(errors))), dtype="Int64")
    table = pd.DataFrame.from_dict(rows, "index")
    table = table.assign(place=order, tied=order.duplicated(keep=False))
    keys = [*order.index, *table.index.drop(order.index)]
    return table.reindex(keys, columns=COLUMNS).reset_index(drop=True)


def text(table: pd.DataFrame, measure: str) -> str:
    """A line for each row, for the terminal."""
    lines, places = [], losses.decimals(table["error"])
    several = table["student"].duplicated(keep=False)
    names = table["student"].mask(
        several, table["student"] + " (" + table["file"] + ")"
    )
    for row, name in zip(table.itertuples(), names, strict=True):
        if pd.isna(row.place):
            line = f"  -  {name}  NOT RANKED: {row.note}"
        else:
            place = f"{'=' * row.tied}{row.place}"
            line = f"{place:>3}  {name}  {measure} {row.error:,.{places}f}"
        lines.append(printable(line))
    return "\n".join(lines)


def write_page(problem: Problem, table: pd.DataFrame, path: Path) -> None:
    """One file, which needs no other."""
    table = table.assign(student=table["student"].str.replace(MOODLE, "", regex=True))
    ladder = problem.ladder("final")
    errors = losses.absolute(problem, ladder)
    rungs = losses.means(errors).to_frame("error")
    rungs["pinball"] = losses.means(losses.pinball(problem, ladder))
    naive = model_names(ladder)[0]
    rungs["skill"] = 100 * (1 - rungs["error"] / rungs["error"][naive])
    rows = pd.concat(
        [table.dropna(subset="place"), rungs.rename_axis("rung").reset_index()]
    )
    rows = rows.sort_values("error", kind="stable")
    page = TEMPLATES.get_template("leaderboard.html").render(
        problem=problem,
        rows=rows.astype(object).where(rows.notna(), None).to_dict("records"),
        unranked=table[table["place"].isna()].to_dict("records"),
        measures=losses.names(problem),
        places=losses.decimals(rows["error"]),
        dates=[when(date) for date in (ladder["ds"].min(), ladder["ds"].max())],
        origins=ladder["cutoff"].nunique(),
        tested=verdict(errors.assign(other=0.0), "other", [naive], losses=True).over,
    )
    with replacing(path) as draft:
        draft.write_text(page, "utf-8", errors="replace")
