"""The options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

FileArgument = Annotated[
    Path, typer.Argument(help="A CSV, TSV, xlsx, xls or ods file.")
]
DateOption = Annotated[
    str | None,
    typer.Option(
        "--date", metavar="COL", help="The dates: a name, or a number from 1."
    ),
]
ColumnOption = Annotated[
    str | None,
    typer.Option(
        "--column", metavar="COL", help="The target. Default: the (adjusted) close."
    ),
]
OrderOption = Annotated[
    str | None,
    typer.Option(
        "--order", metavar="ORDER", help="day-first, month-first or year-first."
    ),
]
DecimalOption = Annotated[
    str | None,
    typer.Option("--decimal", metavar="MARK", help="The decimal mark: point or comma."),
]
SheetOption = Annotated[
    str | None, typer.Option("--sheet", metavar="NAME", help="The sheet of a workbook.")
]
EncodingOption = Annotated[
    str | None, typer.Option("--encoding", metavar="NAME", help="Such as cp1251.")
]
KindOption = Annotated[
    Literal["flow", "level", "average", "running-total", "price"] | None,
    typer.Option(
        "--kind", metavar="KIND", help="flow, level, average, running-total or price."
    ),
]
ExchangeOption = Annotated[
    str | None,
    typer.Option(
        "--exchange", metavar="CODE", help="Follow its sessions, such as XNYS or XLON."
    ),
]
AllowJumpsOption = Annotated[
    bool, typer.Option("--allow-jumps", help="Accept a move that looks like a split.")
]
IdOption = Annotated[
    list[str] | None,
    typer.Option("--id", metavar="COLS", help="The columns that tell series apart."),
]
InputsOption = Annotated[
    list[str] | None,
    typer.Option(
        "--inputs", metavar="COLS", help="The planned columns to use, or none."
    ),
]
SumOption = Annotated[
    str | None,
    typer.Option("--sum", metavar="PERIOD", help="Add up sales by day, week or month."),
]
CountryOption = Annotated[
    str | None, typer.Option(metavar="CODE", help="Add its public holidays: US, DE-BY.")
]
TimeoutOption = Annotated[
    float, typer.Option(min=1, help="Seconds of computing for each statement.")
]
MemoryOption = Annotated[
    int, typer.Option(min=1000, help="Megabytes for each notebook.")
]
