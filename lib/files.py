"""Write a file whole or not at all."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd


@contextmanager
def draft_folder(parent: Path) -> Iterator[Path]:
    """Yield a short-lived folder in ``parent``, with the usual permissions.

    One from ``tempfile`` is private, and on Windows so is a file moved out of it.
    """
    folder = parent / f".draft-{secrets.token_hex(6)}"
    folder.mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft to write, which replaces ``path`` if nothing goes wrong."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with draft_folder(path.parent) as folder:
        draft = folder / path.name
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
