"""How much one table may hold."""

from lib.errors import InputError

MAX_ROWS = 2_000_000
MAX_SERIES = 20_000


def check_size(rows: int = 0, series: int = 0) -> None:
    """Refuse a table with too many rows or series."""
    if series > MAX_SERIES:
        raise InputError(
            f"There are {series:,} series, over the limit of {MAX_SERIES:,}; split "
            "them among several files."
        )
    if rows > MAX_ROWS:
        raise InputError(
            f"There are {rows:,} rows, over the limit of {MAX_ROWS:,}; keep the recent "
            "ones, or fewer series."
        )
