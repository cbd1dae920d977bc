"""Copy the course out of the package, to a folder where it can be worked on."""

from pathlib import Path

from lib.course.challenge import starter
from lib.course.exercises import master, notebooks
from lib.errors import InputError
from lib.files import replacing
from lib.sources import SOURCES, source_files


def copy_course(folder: Path) -> dict[Path, str]:
    """Write what ``folder`` lacks, with blank exercises. Says what became of each."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; name a folder, new or existing.")
    outcomes = {}
    for file in source_files():
        outcomes[folder / file] = _copy((SOURCES / file).read_bytes(), folder / file)
    return outcomes | hand_out(folder)


def hand_out(folder: Path) -> dict[Path, str]:
    """Write the notebooks that learners work in. Says what became of each."""
    outcomes = {}
    for name in master.names():
        path = folder / "exercises" / f"{name}.py"
        outcomes[path] = notebooks.hand_out(notebooks.blank(master.load(name)), path)
    return outcomes | dict(starter.hand_out(folder))


def _copy(content: bytes, path: Path) -> str:
    if path.is_file() and path.read_bytes() == content:
        return "up to date"
    if path.exists() or path.is_symlink():
        return (
            "kept, because it differs from the course's; rename it to get a fresh copy"
        )
    with replacing(path) as draft:
        draft.write_bytes(content)
        if content.startswith(b"#!"):
            draft.chmod(draft.stat().st_mode | 0o111)
    return "written"
