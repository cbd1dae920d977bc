"""Turn what was handed in into submissions: one for each row of the gradebook."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from lib.course.exercises import master
from lib.course.grading import chapters, students
from lib.course.grading.statements import code_cells, statements
from lib.course.grading.uploads import Unpacker, Upload
from lib.data.reading.cells import decode
from lib.errors import InputError

SUFFIXES = (".py", ".ipynb")
RENAMED = ("", ".txt", ".json")  # what a browser or an editor may save a notebook as
LARGEST_MB = 50
BESIDE_MB = 200
DECLARATION = re.compile(r"""Exercises\(\s*\\?["'](\w+)\\?["']""")
UNKNOWN = "not one of the exercise notebooks"


@dataclass(frozen=True)
class Submission:
    student: str
    path: Path
    notebook: str | None = None  # the name of its master
    statements: list[str] = field(default_factory=list)
    fault: str = ""  # why it cannot be marked at all
    remarks: tuple[str, ...] = ()
    # The files to copy into its scratch folder, by their places there.
    beside: dict[Path, Path] = field(default_factory=dict)
    place: Path = Path()  # the folder there that it runs in


def find(
    paths: Sequence[Path],
    scratch: Path,
    student: str | None = None,
    due: Sequence[str] = (),
    is_result: Callable[[Path], bool] = lambda _: False,
    read: Callable[[Upload], Submission] | None = None,
) -> list[Submission]:
    """Account for all that is in ``paths``, but for the results of an earlier run.

    Zips are unpacked into ``scratch``, which has to last until the marking is done.
    ``read`` recognises another kind of notebook than the exercises.
    """
    unpacker = Unpacker(scratch)
    uploads: dict[Path, Upload] = {}
    shares: dict[str, list[Submission]] = defaultdict(list)
    seen = set()
    for path in paths:
        if not path.exists():
            raise InputError(f"{path} does not exist.")
        new = {
            upload.path: upload
            for upload in unpacker.uploads(path)
            if upload.path.resolve() not in seen and not is_result(upload.path)
        }
        seen |= {file.resolve() for file in new}
        uploads |= new
        files = {file: (read or _read)(upload) for file, upload in new.items()}
        notebooks = {file: own.notebook for file, own in files.items()}
        own = {student: [*files]} if student else students.share_out(notebooks, path)
        for name, theirs in own.items():
            shares[name] += [replace(files[file], student=name) for file in theirs]
    everything = [file for files in shares.values() for file in files]
    if not student and not any(file.notebook or file.fault for file in everything):
        raise InputError("There is no .py or .ipynb file to mark there.")

    idle = [own for own in shares.values() if not any(f.notebook for f in own)]
    spare = [uploads[file.path] for own in idle for file in own]
    found = []
    for name, theirs_read in shares.items():
        rows = list(_rows(theirs_read, due))
        for row in rows:
            near = [u for u in spare if u.path.is_relative_to(row.path.parent)]
            if row.path in paths and row.statements:
                near += [Upload(p, p) for p in row.path.parent.iterdir() if p.is_file()]
            handed_in = [uploads[file.path] for file in theirs_read]
            found.append(_furnished(row, handed_in, near) if row.statements else row)
        found += [
            Submission(name, Path(), notebook, fault="not handed in")
            for notebook in due
            if notebook not in [row.notebook for row in rows]
        ]
    return sorted(found, key=lambda s: (s.student, s.path))


def notebooks_called(words: Sequence[str]) -> list[str]:
    """The notebooks meant by such words as ``3``, ``01,02`` or ``06_leaks.py``."""
    known = {key: name for name in master.names() for key in (name, name[:2])}
    asked = [
        Path(word).stem.zfill(2) for word in " ".join(words).replace(",", " ").split()
    ]
    for word in asked:
        if word not in known:
            first, *_, last = (int(name[:2]) for name in master.names())
            raise InputError(
                f"No notebook is called {word!r}; give --notebook a number from "
                f"{first} to {last}."
            )
    return sorted({known[word] for word in asked})


def text_of(path: Path) -> str:
    if path.stat().st_size > LARGEST_MB * 1e6:
        raise ValueError(f"it is larger than {LARGEST_MB} MB")
    return decode(path.read_bytes(), None, [])


def _read(upload: Upload) -> Submission:
    """The file as a notebook. One that does not claim to be code has no fault."""
    path, suffix = upload.path, upload.path.suffix.lower()
    other = Submission("", path, fault=upload.fault)
    if upload.stored is None or suffix not in SUFFIXES + RENAMED:
        return other
    by_name = [n for n in master.names() if n in path.stem and suffix in SUFFIXES]
    try:
        text = text_of(upload.stored)
        chapter = None
        if not DECLARATION.search(text):
            chapter = chapters.which(text, by_name)
            if suffix == ".ipynb" and not text.lstrip("\ufeff \r\n").startswith("{"):
                raise ValueError("it is empty, or some other kind of file")
            if not by_name and not chapter:
                return replace(other, fault=UNKNOWN if suffix in SUFFIXES else "")
        cells = code_cells(text)
        code = statements(cells)
    except Exception as error:  # Jupytext lets its parsers' errors through
        fault = f"cannot be read as a notebook: {error}" if suffix in SUFFIXES else ""
        return Submission("", path, next(iter(by_name), None), fault=fault)
    if chapter and not chapters.has_answers(chapter, code):
        return Submission("", path, chapter, fault=chapters.FAULT)
    if chapter:
        remark = "this is the chapter, so only the answers added to it can earn marks"
        return Submission("", path, chapter, code, remarks=(remark,))
    for name in DECLARATION.findall("\n".join(cells)) + by_name:
        if name in master.names():
            return Submission("", path, name, code)
    return replace(other, fault=UNKNOWN)


def _rows(files: Sequence[Submission], due: Sequence[str]) -> Iterator[Submission]:
    """One student's notebooks and faults, with their other files named in a remark."""
    has_notebook = any(file.notebook for file in files)
    answered = {file.notebook for file in files if file.statements}
    rows, others = [], []
    for file in files:
        helper = has_notebook and file.fault == UNKNOWN and file.path.suffix == ".py"
        if file.fault == chapters.FAULT and file.notebook in answered:
            others.append(file)
        elif due and file.notebook and file.notebook not in due:
            rows.append(Submission(file.student, file.path, fault="not due"))
        elif file.notebook or (file.fault and not helper):
            rows.append(file)
        else:
            others.append(file)
    if others and not rows:
        fault = "no .py or .ipynb file"
        if any(file.path.name == "chapters" for file in others):
            fault += " outside `chapters`. Hand in the exercises, not the chapter"
        rows.append(replace(others.pop(0), fault=fault))
    names = [students.original(file.path.name, file.student) for file in others]
    more = f" and {len(names) - 5:,} more" if names[5:] else ""
    for row in rows:
        remarks = [*row.remarks, *(["late"] if students.is_late(row.path) else [])]
        remarks += [f"also handed in: {', '.join(names[:5])}{more}"] if names else []
        yield replace(row, remarks=tuple(remarks))


def _furnished(
    row: Submission, own: Sequence[Upload], near: Sequence[Upload]
) -> Submission:
    """``row`` with the files that it may use, under the names that it knows them by."""

    def folder(path: Path) -> list[str]:
        parts = path.parent.resolve().parts[1:]
        return [students.original(part, row.student) for part in parts]

    folders = [folder(upload.path) for upload in [*own, *near]]
    shared = len(os.path.commonprefix(folders))
    beside: dict[Path, Path] = {}
    room, remarks = BESIDE_MB * 1e6, row.remarks
    for group in own, near:
        sizes = {u: (u.stored.stat().st_size, u.stored) for u in group if u.stored}
        for upload in sorted(sizes, key=sizes.__getitem__):
            size, stored = sizes[upload]
            if size <= room:
                room -= size
                name = students.original(upload.path.name, row.student)
                beside.setdefault(Path(*folder(upload.path)[shared:], name), stored)
            elif group is own and remarks == row.remarks:
                remarks += (f"marked without its files past {BESIDE_MB} MB",)
    for place, stored in sorted(beside.items(), reverse=True):
        if first_name := students.COPY.sub("", place.stem).strip("."):
            beside.setdefault(place.with_name(first_name + place.suffix), stored)
    place = Path(*folder(row.path)[shared:])
    return replace(row, beside=beside, place=place, remarks=remarks)
