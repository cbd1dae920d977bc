"""Write a file whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft to write, which replaces ``path`` if nothing goes wrong."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent, prefix=".draft-") as folder:
        draft = Path(folder) / path.name
        yield draft
        draft.replace(path)


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Save for a spreadsheet. Text that would be read as a formula gets a leading '."""
    words = frame.select_dtypes(exclude=["number", "datetime"]).astype(object)
    safe = frame.copy()
    safe[words.columns] = words.map(as_text)
    text = safe.rename(columns=as_text).to_csv(index=False)
    mark = "" if text.isascii() else "\ufeff"  # without it, Excel garbles accents
    with replacing(path) as draft:
        draft.write_text(mark + text, "utf-8", errors="replace", newline="")


def as_text(value: object) -> object:
    """``value``, with a leading ' if a spreadsheet would take it for a formula."""
    risky = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if risky else value
