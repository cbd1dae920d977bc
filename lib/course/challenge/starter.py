"""The notebook that a learner starts a problem from, and the book's page for it."""

from collections.abc import Iterator
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from lib.challenge.problem import BUNDLED, NAMES, Problem, when
from lib.checks import counted
from lib.course.exercises import notebooks

KERNEL = {
    "display_name": "Python 3 (ipykernel)",
    "language": "python",
    "name": "python3",
}
RULES = """\
## The rules

The scorer calls your entry's `fit` once, on the rows up to the first origin. At each
origin it then calls `predict` with the rows so far, and asks for the next {steps}.
It hands over nothing later, except any inputs for those steps. A missing value has
been filled from earlier ones, and is not scored.

| | |
|---|---|
| Practice period | from {practice}; score it as often as you like |
| Final period | from {final}; {kept} |
| Origins | {every} apart |
| Scores | the mean absolute error, and the pinball loss if you give quantiles{scaled} |
| Budget | {seconds:g} seconds for the fit and all the forecasts of a period |

Build your model inside `fit`, and do all your learning there, scaling too. Work done
elsewhere misses the newest rows, and is against the rules of the budget. A model that
is kept outside the entry also remembers what an earlier score showed it."""
LOAD = """\
import numpy as np

from lib import challenge

problem = challenge.load("{name}")  # edition 0
history = problem.history
history.tail()"""
PLOT = {
    False: "history.tail(500).plot(subplots=True, x_compat=True, figsize=(9, 6));",
    True: """\
wide = history.pivot(columns="unique_id", values="y")
wide.iloc[:, :5].reset_index(drop=True).plot(subplots=True, figsize=(9, 6));""",
}
YOURS = """\
## Your entry

This one repeats the latest value. Replace it with your own. `predict` returns a value
for each row of `future`, in the same order. Or it returns three columns, which are the
10%, 50% and 90% quantiles. Any of `lib`'s forecasters is an entry too, such as
`Drift()` from `lib.baselines`."""
ORDER = """

Each table is indexed by date, and has all the series, one after another. So `future`
has every step of the first `unique_id`, and then every step of the second."""
ENTRY = '''\
class Entry:
    def fit(self, history):
        """Learn from a table like the one above."""

    def predict(self, past, future):
        """`past` ends at the origin. `future` has the dates to forecast, and no y."""
{body}


entry = Entry()'''
BODY = {
    False: '        return np.full(len(future), past["y"].iloc[-1])',
    True: """\
        latest = past.groupby("unique_id")["y"].last()
        return np.array(latest[future["unique_id"]])""",
}
PRACTICE = """\
## Practice

The rungs were chosen on this period, so it flatters them a little. It flatters you too,
and more with each design that you try."""
FINAL = """\
## The final period

Score this once, when your design is settled. Each look is counted, and the result shows
the count. The data is on your own disk, so this rests on your honour.

```python
challenge.score(problem, entry, final=True)
```"""
HANDING_IN = """\
## Handing in

Choose *Kernel > Restart Kernel and Run All Cells*, save, and hand in this notebook with
any file of your own that it imports. It will be run from the top, and whatever is
called `entry` at the end will be scored on the final period. Your own calls of `score`
are passed over then, so do not use their results to set `entry`."""


def notebook(problem: Problem) -> NotebookNode:
    """For one of the book's problems or, in any other folder, for a class's."""
    ours = problem.folder.parent == BUNDLED.resolve()
    rules = RULES.format(
        steps=counted(problem.horizon, "step"),
        practice=when(problem.start("practice")),
        final=when(problem.start("final")),
        kept="score it once" if ours else "your teacher keeps it",
        every=counted(problem.every, "row"),
        scaled="; each series is scaled as for MASE" * problem.is_panel,
        seconds=problem.seconds,
    )
    cells = [
        new_markdown_cell(f"# {problem.title}\n\n{problem.brief}"),
        new_markdown_cell(rules),
        new_code_cell(LOAD.format(name=problem.folder.name if ours else ".")),
        new_code_cell(PLOT[problem.is_panel]),
        new_markdown_cell(YOURS + ORDER * problem.is_panel),
        new_code_cell(ENTRY.format(body=BODY[problem.is_panel])),
        new_markdown_cell(PRACTICE),
        new_code_cell("result = challenge.score(problem, entry)\nresult"),
        new_code_cell("result.plot()\nresult.plot_errors()"),
        new_markdown_cell(FINAL if ours else HANDING_IN),
    ]
    return new_notebook(cells=cells, metadata={"kernelspec": KERNEL})


def page(name: str) -> NotebookNode:
    """The starter of one of the book's problems, with a word on how to run it."""
    found = notebook(Problem.read(BUNDLED / name))
    note = (
        f"To take part, run `make lab` or `course lab` and open "
        f"`challenges/{name}.py`. [The challenge](../chapters/the_challenge.py) has a "
        "worked entry."
    )
    for cell in found.cells:  # only a file that is handed out has an edition
        cell.source = cell.source.replace("  # edition 0", "")
    found.cells.insert(1, new_markdown_cell(note))
    found.metadata.language_info = {"name": "python"}
    return found


def hand_out(root: Path) -> Iterator[tuple[Path, str]]:
    """Write the starters in a copy of the course, keeping any with work in it."""
    for name in NAMES:
        path = root / "challenges" / f"{name}.py"
        yield path, notebooks.hand_out(notebook(Problem.read(BUNDLED / name)), path)
