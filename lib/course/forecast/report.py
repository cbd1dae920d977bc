"""A run as one page that needs no network and no script."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from lib.course.forecast import attention, sections
from lib.study import Study, Update
from lib.study.summary import (
    accuracy,
    effects,
    headline,
    left_out,
    phrases,
    since,
    surprises,
    wandering,
    what_if,
)

MOST_SHOWN = 30  # series; with more, the page shows one section at a time
MOST_LISTED = 1500  # rows of the overview, until its reader asks for them all
MOST_DRAWN = 1500  # series with charts and a table, which take 7 kB or so each
MOST_ROWS = 40_000  # in all those tables

TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.globals.update(
    Section=sections.Section,
    sections=sections,
    phrases=phrases,
    accuracy=accuracy,
    headline=headline,
    effects=effects,
    since=since,
    surprises=surprises,
    wandering=wandering,
    what_if=what_if,
)


def render(result: Study | Update, source: str) -> str:
    """The report's HTML. ``source`` is the name of the file that was read."""
    saved = result.forecaster
    many = len(result.briefs) + len(result.failed) > 1
    return TEMPLATES.get_template("many.html" if many else "one.html").render(
        run=result,
        source=source,
        title=f"Forecast of {result.subject}" if result.subject else "Forecast",
        updated=isinstance(result, Update),
        weights=result.weights.to_dict("index"),
        clear=effects.found(result.briefs),
        plans=result.plans if isinstance(result, Update) else {},
        # The study's notes, which said why a member was not used, are not in an update.
        studied=[s for s in saved.findings if not s.startswith(left_out.NOT_USED)],
        briefs={summary.name: summary for summary in result.briefs},
        reasons=attention.reasons(result) if many else {},
        surprising=surprises.found(result),
        whole=result.summed[0],
        most_shown=MOST_SHOWN,
        most_listed=MOST_LISTED,
        most_drawn=min(MOST_DRAWN, MOST_ROWS // saved.horizon),
    )
