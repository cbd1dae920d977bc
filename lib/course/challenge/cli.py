"""The ``course challenge`` commands. Each imports what it needs, so help is instant."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from lib.course import flags

app = typer.Typer(
    help="Score an entry for the challenge, or set a problem for a class.",
    no_args_is_help=True,
)


@app.command()
def score(
    notebook: Annotated[
        Path, typer.Argument(help="A .py or .ipynb file that defines `entry`.")
    ],
    final: Annotated[
        bool, typer.Option("--final", help="Score the final period; this is counted.")
    ] = False,
    timeout: flags.TimeoutOption = 60,
    memory: flags.MemoryOption = 2000,
) -> None:
    """Place a notebook's entry on its problem's ladder, as a teacher's run would."""
    from lib.course.challenge import command
    from lib.course.grading.supervisor import Limits

    command.score(notebook, final, Limits(timeout, memory))


@app.command()
def make(
    file: flags.FileArgument,
    horizon: Annotated[int, typer.Option(min=1, help="How many steps to forecast.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder to write.")],
    seconds: Annotated[float, typer.Option(min=1, help="An entry's budget.")] = 300,
    ids: flags.IdOption = None,
    inputs: flags.InputsOption = None,
    sum_by: flags.SumOption = None,
    kind: flags.KindOption = None,
    country: flags.CountryOption = None,
    date: flags.DateOption = None,
    column: flags.ColumnOption = None,
    order: flags.OrderOption = None,
    decimal: flags.DecimalOption = None,
    sheet: flags.SheetOption = None,
    encoding: flags.EncodingOption = None,
    exchange: flags.ExchangeOption = None,
    allow_jumps: flags.AllowJumpsOption = False,
) -> None:
    """Make a problem from a file: a folder to hand out, and one to keep."""
    from lib.course.challenge import making
    from lib.data import read_table

    making.check_folder(out)
    table = read_table(
        file, date, column, order, decimal, sheet, encoding, ids, inputs, sum_by, kind
    )
    making.make(
        table,
        horizon,
        out,
        seconds,
        partial(print, file=sys.stderr),
        exchange=exchange,
        allow_jumps=allow_jumps,
        kind=kind,
        country=country,
    )
