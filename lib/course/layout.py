"""Where things are in a copy of the course."""

from dataclasses import dataclass
from pathlib import Path

from lib.errors import InputError

CHAPTERS = (
    "chapters/[0-9][0-9]_*.py",
    "chapters/a_first_win.py",
    "chapters/the_challenge.py",
)


@dataclass(frozen=True)
class Course:
    """A folder that holds the book's sources."""

    root: Path

    @classmethod
    def find(cls, start: Path | None = None) -> "Course":
        """The course that ``start``, or else the working folder, lies in."""
        start = (start or Path.cwd()).resolve()
        for folder in (start, *start.parents):
            if (folder / "_toc.yml").is_file() and (folder / "chapters").is_dir():
                return cls(folder)
        raise InputError(
            f"{start} is not in a copy of the course; change to the folder that holds "
            "_toc.yml, or make one with `course init DIR`."
        )

    @property
    def chapters(self) -> list[Path]:
        return sorted(path for name in CHAPTERS for path in self.root.glob(name))

    @property
    def html(self) -> Path:
        return self.root / "_build" / "html"

    def pins(self, chapter: Path) -> Path:
        return self.root / "tests" / "pins" / f"{chapter.stem}.toml"

    def stored_run(self, chapter: Path) -> Path:
        return self.root / "_build" / "runs" / f"{chapter.stem}.ipynb"


def is_chapter(path: Path) -> bool:
    return any(map(path.match, CHAPTERS))
