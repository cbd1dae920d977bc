"""Where the data, the exercises, the quizzes and the book's pages are.

In a checkout they lie beside ``lib``; a wheel carries them inside it. The build runs
this file from ``hatch_build.py``, so it imports only the standard library.
"""

from pathlib import Path

PACKED = Path(__file__).parent / "_sources"
SOURCES = PACKED if PACKED.is_dir() else Path(__file__).parents[1]
PATTERNS = [
    *["_config.yml", "_toc.yml", "jupytext.toml", "welcome.*", "LICENSE"],
    *["chapters/**/*", "data/**/*", "docs/**/*", "exercises/**/*"],
    "quizzes/*.toml",
    *["autograder/setup.sh", "autograder/run_autograder", "autograder/due.txt"],
]


def source_files() -> list[Path]:
    """What a copy of the course is made from, relative to ``SOURCES``.

    The learners' notebooks are left out, since they may hold answers.
    """
    found = [path for pattern in PATTERNS for path in SOURCES.glob(pattern)]
    files = [path.relative_to(SOURCES) for path in found if path.is_file()]
    return sorted(
        file
        for file in files
        if not any(part.startswith((".", "__pycache__")) for part in file.parts)
        and not file.match("exercises/[0-9]*")
    )
