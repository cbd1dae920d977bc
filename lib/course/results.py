"""How a chapter names the figures and conclusions that its prose relies on."""

import html
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

import pandas as pd
from IPython.display import display

METADATA_KEY = "course_results"
HOLDS, FAILS = "", " ⚠ [NOT TRUE OF THIS RUN]"
STALE = " [from an earlier run]"
ALARM = "background: #b3261e; color: white; font-weight: bold; padding: 0.1em 0.4em"
# JupyterLab would set each quote in a padded block of its own.
INLINE = (
    "div:has(> .myst-RenderedExpression), .myst-RenderedExpression,"
    " .myst-RenderedExpression > div { display: inline !important; padding: 0 }"
)
NUMBERS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen "
    "fourteen fifteen sixteen seventeen eighteen nineteen twenty"
)


@dataclass(frozen=True)
class Quote:
    """A result as a notebook's prose shows it.

    When a run stops half-way, JupyterLab leaves the later paragraphs as they were, but
    it has cleared the later outputs. So a quote is struck out and labelled unless its
    ``receipt``, which is in the output of the cell that recorded it, is on the page.
    """

    text: str
    key: str = field(default_factory=lambda: uuid4().hex)

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        text = html.escape(self.text)
        if self.text == FAILS:
            text = f'&nbsp;<mark style="{ALARM}">{text.strip()}</mark>'
        return (
            f'<span style="text-decoration: var(--{self.key}, line-through)">{text}'
            f'</span><mark style="display: var(--{self.key}, inline)">{STALE}</mark>'
        )

    @property
    def receipt(self) -> str:
        return f"<style>:root {{ --{self.key}: none }} {INLINE}</style>"


class Results:
    """A chapter's named results. Prose quotes one as ``{eval}`r.name```.

    Each is also attached to the cell's output, where the tests and the book find it.
    The method that records a figure sets its tolerance; see ``lib.course.book.pins``.
    """

    def exact(self, form: str, **figures: float) -> None:
        """Record figures that depend on no training, shown in the format ``form``."""
        self._numbers("exact", form, figures)

    def trained(self, form: str, **figures: float) -> None:
        """Record figures that come from a trained network."""
        self._numbers("trained", form, figures)

    def margin(self, form: str, **figures: float) -> None:
        """Record a network's percentages, such as skill, that may lie near zero."""
        self._numbers("margin", form, figures)

    def text(self, **words: str | pd.Timestamp) -> None:
        """Record words or dates."""
        for name, value in words.items():
            text = value if isinstance(value, str) else _date(value)
            self._record(name, "text", text, text)

    def spelled(self, **counts: int) -> None:
        """Record whole numbers, such as settings, in words if they are up to twenty."""
        words = dict(enumerate(NUMBERS.split()))
        self.text(**{name: words.get(n, f"{n:,}") for name, n in counts.items()})

    def claim(self, **conclusions: bool) -> None:
        """Record whether each conclusion holds. Quoted, it shows only if it fails."""
        for name, holds in conclusions.items():
            self._record(name, "claim", bool(holds), HOLDS if holds else FAILS)

    def ran_on(self, *sources: pd.DataFrame | pd.Series | str) -> None:
        """Say which data the page uses: series from ``lib.data.load``, or words."""
        text = "; ".join(s if isinstance(s, str) else _describe(s) for s in sources)
        self._record("data", "text", text, text)

    def _numbers(self, kind: str, form: str, figures: dict[str, float]) -> None:
        for name, value in figures.items():
            text = format(float(value), f"z{form}").replace("-", "−")
            # As text, because JSON has no NaN and the pins must get to see one.
            self._record(name, kind, repr(float(value)), text)

    def _record(self, name: str, kind: str, value: Any, text: str) -> None:
        if hasattr(Results, name):
            raise ValueError(f"{name!r} is a method of Results; choose another name.")
        quote = Quote(text)
        setattr(self, name, quote)
        record = {"name": name, "kind": kind, "value": value, "text": text}
        shown = {"text/plain": "", "text/html": quote.receipt}
        display(shown, raw=True, metadata={METADATA_KEY: record})


def _date(day: pd.Timestamp) -> str:
    return f"{day.day} {day:%B %Y}"


def _describe(data: pd.DataFrame | pd.Series) -> str:
    first, last = _date(data.index[0]), _date(data.index[-1])
    return f"{data.attrs['source']}, {first} to {last}"
