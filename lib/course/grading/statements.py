"""Read a notebook as a list of statements that can fail one by one."""

import ast
import json
import re
import symtable
import warnings
from collections.abc import Iterator, Sequence

import jupytext
from IPython.core.inputtransformer2 import TransformerManager

UNINDENTED = re.compile(r"^(?=[^\s#)\]}])(?!(?:else|elif|except|finally)\b)", re.M)
CELL_MARKER = re.compile(r"^(?=# %%(?: |$))", re.M)
MOST_JOINED = 50  # unindented lines in one statement of a cell that has a syntax error
UNPARSABLE = (SyntaxError, ValueError, RuntimeError, MemoryError)


def code_cells(text: str) -> list[str]:
    """The code that JupyterLab would show, whichever format the text is in."""
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if text.lstrip().startswith("{"):
        cells = json.loads(text)["cells"]
    else:
        cells = jupytext.reads(text, "py").cells
    return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]


def statements(cells: Sequence[str]) -> list[str]:
    """The cells' statements, less the demonstrations that nothing else needs."""
    with warnings.catch_warnings(action="ignore"):  # about the student's code
        found = [statement for cell in cells for statement in _split(cell)]
        used: set[str] = set()
        defined: set[str] = set()
        for statement in found:
            if not _is_demonstration(statement):
                used |= _used(statement)
                defined |= defines(statement)
        kept = []
        for statement in reversed(found):
            if _is_demonstration(statement):
                if not defines(statement) & used - defined:
                    continue
                used |= _used(statement) - defines(statement)
            kept.append(statement)
    return kept[::-1]


def defines(statement: str) -> set[str]:
    """The names that a statement sets or, if it does not parse, was meant to."""
    try:
        symbols = symtable.symtable(statement, "", "exec").get_symbols()
    except UNPARSABLE:
        return set(
            re.findall(r"^(?:def +|class +|(?=\w+ *=[^=]))(\w+)", statement, re.M)
        )
    return {s.get_name() for s in symbols if s.is_assigned() or s.is_imported()}


def plain(statement: str) -> str:
    """The statement without its comments and layout."""
    try:
        return ast.unparse(ast.parse(statement))
    except UNPARSABLE:
        return statement


def _split(cell: str) -> Iterator[str]:
    cell = re.sub(r"\A\s*%%time *\n", "", cell)  # it would make them one statement
    if (whole := _parsed(cell)) is not None:
        yield from whole
        return
    first, *merged = filter(None, CELL_MARKER.split(cell))
    if merged:  # Jupytext took the later cells for part of an unclosed string
        for own in [first, *(own for text in merged for own in code_cells(text))]:
            yield from _split(own)
        return
    pieces, start = UNINDENTED.split(cell), 0
    while start < len(pieces):
        for end in range(start + 1, min(start + MOST_JOINED, len(pieces)) + 1):
            if (some := _parsed("".join(pieces[start:end]))) is not None:
                break
        else:
            some, end = [pieces[start]], start + 1
        yield from some
        start = end


def _parsed(code: str) -> list[str] | None:
    """Each top-level statement, with IPython's own syntax turned into Python."""
    try:
        python = TransformerManager().transform_cell(code)
        body = ast.parse(python).body
    except UNPARSABLE:
        return None
    lines, found, start = python.split("\n"), [], 0
    for node, following in zip(body, [*body[1:], None], strict=False):
        if following is None or following.lineno != node.end_lineno:
            found.append("\n".join(lines[start : node.end_lineno]))
            start = node.end_lineno or start
    return found


def _is_demonstration(statement: str) -> bool:
    return plain(statement).startswith("if passed:\n")


def _used(statement: str) -> set[str]:
    """The global names that a statement reads, in its functions too."""
    try:
        tables = [symtable.symtable(statement, "", "exec")]
    except UNPARSABLE:
        return set()
    for table in tables:
        tables += table.get_children()
    symbols = [symbol for table in tables for symbol in table.get_symbols()]
    return {s.get_name() for s in symbols if s.is_referenced() and s.is_global()}
