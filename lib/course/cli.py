"""The ``course`` command. Each command imports what it needs, so help is instant."""

import gc
import os
import sys
import warnings
from datetime import datetime
from functools import partial
from io import TextIOWrapper
from pathlib import Path
from typing import Annotated, cast

import typer
from typer.core import TyperGroup

from lib.course import flags, stopping
from lib.course.challenge.cli import app as challenge_app
from lib.course.layout import Course
from lib.errors import InputError
from lib.options import FLAGS

app = typer.Typer(
    help="Beat the Baseline: time-series forecasting with recurrent networks.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)

app.add_typer(challenge_app, name="challenge")


@app.callback()
def name_flags(context: typer.Context) -> None:
    # Messages from below name the flags of `forecast`, which has all of `inspect`'s.
    parameters = cast(TyperGroup, context.command).commands["forecast"].params
    token = FLAGS.set({str(one.name): one.opts[0] for one in parameters})
    context.call_on_close(partial(FLAGS.reset, token))


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="New or existing.")],
) -> None:
    """Copy the course to a folder to work in. A changed file is never overwritten."""
    from lib.course.workspace.copying import copy_course

    outcomes = copy_course(folder)
    for path, outcome in outcomes.items():
        if outcome.startswith("kept"):
            print(f"{path}: {outcome}")
    written, same = map([*outcomes.values()].count, ["written", "up to date"])
    kept = len(outcomes) - written - same
    print(f"{folder}: {written} written, {same} up to date, {kept} kept")
    print("In that folder, run `course lab` or `course build`.", file=sys.stderr)


@app.command()
def build(
    data: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Use the snapshots that fetch saved here."),
    ] = None,
    pdf: Annotated[
        bool, typer.Option("--pdf", help="Also print it as one PDF; needs Chrome.")
    ] = False,
    complete: Annotated[
        bool, typer.Option("--complete", help="Fail if a chapter cannot be run.")
    ] = False,
    slides: Annotated[
        bool, typer.Option("--slides", help="Also write a deck for each chapter.")
    ] = False,
) -> None:
    """Run the chapters that are out of date and write the HTML book."""
    from lib.course.book import building
    from lib.course.book.pdf import browser, edition
    from lib.course.slides import publishing

    course = Course.find()
    _use_snapshots(data)
    if pdf:
        browser.check()
    print(f"Open {building.build(course, complete).as_uri()}", flush=True)
    if not pdf:
        edition.withdraw(course.html)
    if slides:
        print(f"Open {publishing.publish(course).as_uri()}", flush=True)
    else:
        publishing.withdraw(course)
    if pdf:
        building.notices.print("Printing the PDF")
        print(f"Open {edition.publish(course.html).as_uri()}")


@app.command(
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True}
)
def lab(context: typer.Context) -> None:
    """Open the chapters in JupyterLab, which is given any further options."""
    from lib.course.workspace.lab import start

    raise typer.Exit(start(Course.find(), context.args))


@app.command()
def fetch(
    symbols: Annotated[
        list[str] | None,
        typer.Argument(
            help="Yahoo symbols. Default: ^IXIC, ^GSPC and AAPL through 2025."
        ),
    ] = None,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Where to save them.")
    ] = Path("snapshots"),
    start: Annotated[
        datetime | None, typer.Option(formats=["%Y-%m-%d"], help="First day.")
    ] = None,
    end: Annotated[
        datetime | None, typer.Option(formats=["%Y-%m-%d"], help="Last day, included.")
    ] = None,
) -> None:
    """Save daily prices from Yahoo Finance, a CSV file for each symbol."""
    from lib.data import yahoo

    ranges = dict.fromkeys(symbols, (None, None)) if symbols else yahoo.COURSE_RANGES
    frames = {}
    for symbol, (first, last) in ranges.items():
        print(f"Downloading {symbol}", file=sys.stderr)
        with warnings.catch_warnings(record=True) as notices:
            frames[symbol] = yahoo.download(symbol, start or first, end or last)
        for notice in notices:
            print(notice.message, file=sys.stderr)
    for path, frame in zip(yahoo.save(frames, out), frames.values(), strict=True):
        first_day, last_day = frame.index[[0, -1]].date
        print(f"{path}: {len(frame):,} rows, {first_day} to {last_day}")


@app.command()
def inspect(
    context: typer.Context,
    file: flags.FileArgument,
    date: flags.DateOption = None,
    column: flags.ColumnOption = None,
    order: flags.OrderOption = None,
    decimal: flags.DecimalOption = None,
    sheet: flags.SheetOption = None,
    encoding: flags.EncodingOption = None,
    exchange: flags.ExchangeOption = None,
    allow_jumps: flags.AllowJumpsOption = False,
    ids: flags.IdOption = None,
    inputs: flags.InputsOption = None,
    sum_by: flags.SumOption = None,
    kind: flags.KindOption = None,
    csv: Annotated[
        bool, typer.Option("--csv", help="Print the date and the target, unchecked.")
    ] = False,
) -> None:
    """Say how a file is read and whether it is fit to forecast from."""
    # Nearly every object lives to the end, so a search for garbage only costs time.
    gc.disable()
    context.call_on_close(gc.enable)
    from lib.data import prepare_all, read_table
    from lib.files import as_text

    table = read_table(
        file, date, column, order, decimal, sheet, encoding, ids, inputs, sum_by, kind
    )
    say = partial(print, sep="\n", file=sys.stderr if csv else sys.stdout, flush=True)
    say(
        *table.left_out,
        *table.notes,
        *(f"{name}: {why}" for name, why in table.failed.items()),
    )
    if csv:
        rows = table.data.dropna(subset="y").filter(["unique_id", "ds", "y"])
        names = rows.pop("unique_id") if "unique_id" in rows else None
        rows.columns = ["date", as_text(table.column)]
        if names is not None and (names.nunique() > 1 or table.failed):
            rows.insert(0, "unique_id", names.map(as_text), allow_duplicates=True)
        rows.to_csv(sys.stdout, index=False, lineterminator="\n")
        return
    ready = prepare_all(
        table.data, 1, exchange=exchange, allow_jumps=allow_jumps, kind=kind
    )
    say(*ready.notes, *(f"{name}: {why}" for name, why in ready.failed.items()))
    for name, one in ready.series.items():
        for sentence in one.dropped:
            say(f"{name}: {sentence}" if ready.many else sentence)
    total = len(ready.series) + len(ready.failed) + len(table.failed)
    share = f" for {len(ready.series):,} of {total:,} series" if ready.many else ""
    say(f"The checks before training pass{share}.")


@app.command()
def forecast(
    file: flags.FileArgument,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to put the results.")],
    horizon: Annotated[
        int | None, typer.Option(metavar="H", help="How many steps ahead.")
    ] = None,
    using: Annotated[
        Path | None,
        typer.Option(metavar="ZIP", help="Score and reuse this saved forecaster."),
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace an earlier run in --out.")
    ] = False,
    ids: flags.IdOption = None,
    inputs: flags.InputsOption = None,
    sum_by: flags.SumOption = None,
    kind: flags.KindOption = None,
    country: flags.CountryOption = None,
    levels: Annotated[
        list[str] | None,
        typer.Option(
            "--level", metavar="PERCENT", help="Of the intervals. Default: 80,95."
        ),
    ] = None,
    as_is: Annotated[
        bool, typer.Option("--as-is", help="Keep outliers, shifts and odd last rows.")
    ] = False,
    cluster: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Fit on this Dask scheduler's workers."),
    ] = None,
    pretrained: Annotated[
        bool, typer.Option("--pretrained", help="Add Chronos-2; downloads 455 MB once.")
    ] = False,
    weights: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Add Chronos-2, from its files in DIR."),
    ] = None,
    date: flags.DateOption = None,
    column: flags.ColumnOption = None,
    order: flags.OrderOption = None,
    decimal: flags.DecimalOption = None,
    sheet: flags.SheetOption = None,
    encoding: flags.EncodingOption = None,
    exchange: flags.ExchangeOption = None,
    allow_jumps: flags.AllowJumpsOption = False,
) -> None:
    """Backtest and combine models on a file's series, forecast, and write a report."""
    from lib.course.forecast import options, run_folder

    percents = options.levels(levels)
    training = {
        "--horizon": horizon is not None,
        "--exchange": exchange,
        "--inputs": inputs,
        "--country": country,
        "--kind": kind,
        "--as-is": as_is,
        "--cluster": cluster,
    }
    options.check_job(using, training)
    run_folder.check(out, overwrite, [file])
    with options.importing():
        import statsforecast.theta  # noqa: F401

        from lib.course.forecast import command
        from lib.data import read_table
        from lib.files import check_room
        from lib.study import load_forecaster, study, update

    if saved := load_forecaster(using) if using else None:
        inputs = [name.removesuffix(" (input)") for name in saved.inputs]
        kind = saved.kind
    command.find_weights(pretrained, weights, saved)
    table = read_table(
        file,
        date,
        column,
        order,
        decimal,
        sheet,
        encoding,
        ids or (),
        inputs,
        sum_by,
        kind,
    )
    print(*table.notes, sep="\n", file=sys.stderr)
    if saved:
        result = update(saved, table.data, allow_jumps, levels=percents)
        return command.write_run(result, table, file, out, overwrite)
    assert horizon is not None
    check_room(out, command.room_needed(table.data, horizon))
    found = study(
        table.data,
        horizon,
        exchange,
        allow_jumps,
        partial(print, file=sys.stderr),
        levels=percents or (80, 95),
        country=country,
        as_is=as_is,
        cluster=cluster,
        pretrained=pretrained or bool(weights),
        labels=table.labels,
        kind=kind,
    )
    return command.write_run(found, table, file, out, overwrite)


@app.command()
def grade(
    paths: Annotated[
        list[Path],
        typer.Argument(help="Notebooks, or folders or zips that hold them."),
    ],
    csv: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a gradebook.")
    ] = None,
    json: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write Gradescope's results.")
    ] = None,
    feedback: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write a file for each student.")
    ] = None,
    student: Annotated[
        str | None, typer.Option(metavar="NAME", help="It is all this student's work.")
    ] = None,
    notebook: Annotated[
        list[str] | None,
        typer.Option(metavar="NUMBERS", help="Those that are due, such as 1,2."),
    ] = None,
    challenge: Annotated[
        str | None,
        typer.Option(metavar="PROBLEM", help="Rank entries: a name, or a keep folder."),
    ] = None,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The leaderboard's page.")
    ] = None,
    timeout: flags.TimeoutOption = 60,
    memory: flags.MemoryOption = 2000,
    jobs: Annotated[int, typer.Option(min=1, help="How many to mark at once.")] = 2,
) -> None:
    """Mark exercises, or rank entries. This runs students' code and is no sandbox."""
    from lib.course.grading import command, gradebook, supervisor

    limits = supervisor.Limits(timeout, memory)
    if not challenge:
        if html:
            raise InputError("--html is for a leaderboard; add --challenge.")
        outputs = gradebook.Outputs(csv, json, feedback)
        return command.grade(paths, student, notebook or [], outputs, limits, jobs)
    if json or feedback or notebook:
        raise InputError(
            "With --challenge, leave out --json, --feedback and --notebook."
        )
    from lib.course.challenge.command import grade

    files = csv or Path("leaderboard.csv"), html or Path("leaderboard.html")
    return grade(paths, student, challenge, files, limits, jobs)


@app.command()
def exercises() -> None:
    """Write blank exercise and challenge notebooks, keeping any with work in them."""
    from lib.course.workspace.copying import hand_out

    root = Course.find().root
    for path, outcome in hand_out(root).items():
        print(f"{path.relative_to(root).as_posix()}: {outcome}")


@app.command()
def pin(
    chapters: Annotated[
        list[str] | None, typer.Argument(help="Such as 01 03. Default: all.")
    ] = None,
) -> None:
    """For authors: accept the chapters' present figures and show what moved."""
    from lib.course.book import building

    _use_snapshots(None)
    if not building.repin(Course.find(), chapters or []):
        raise typer.Exit(1)


def _use_snapshots(folder: Path | None) -> None:
    """Point the chapters at ``folder``, checked first, or at the bundled data."""
    from lib.data.datasets.market import SERIES, SNAPSHOT_VARIABLE, read_snapshot

    os.environ.pop(SNAPSHOT_VARIABLE, None)
    if folder is not None:
        for name in SERIES.values():
            read_snapshot(folder / name)
        os.environ[SNAPSHOT_VARIABLE] = str(folder.resolve())


def main() -> None:
    # Windows gives redirected output a code page, which cannot hold every name.
    for stream in sys.stdout, sys.stderr:
        cast(TextIOWrapper, stream).reconfigure(
            encoding="utf-8", errors="backslashreplace"
        )
    try:
        with stopping.exit_on_signals():
            app()
    except (InputError, OSError) as error:
        sys.exit(f"course: {stopping.explain(error)}")
