"""Write marks out: for the terminal, a spreadsheet, Gradescope and each student."""

import json
import re
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

import pandas as pd

from lib.course.exercises import master
from lib.course.exercises.marking import Mark
from lib.course.grading.submissions import Submission
from lib.files import replacing, write_csv

FEEDBACK = "-feedback.txt"


@dataclass(frozen=True)
class Graded:
    submission: Submission
    marks: list[Mark]

    @property
    def lines(self) -> list[tuple[master.Exercise, Mark, int]]:
        """Each exercise with its mark and the points earned."""
        name = self.submission.notebook
        pairs = zip(
            master.load(name).exercises if name else [], self.marks, strict=True
        )
        return [(e, mark, e.points * (mark.status == "correct")) for e, mark in pairs]

    @property
    def score(self) -> int:
        return sum(points for *_, points in self.lines)

    @property
    def max_score(self) -> int:
        return sum(exercise.points for exercise, *_ in self.lines)

    @property
    def needs_explaining(self) -> bool:
        unfinished = any(mark.status == "not marked" for mark in self.marks)
        return bool(unfinished or self.submission.fault or self.submission.remarks)


@dataclass(frozen=True)
class Outputs:
    """Where the marks are to be saved."""

    csv: Path | None
    json: Path | None
    feedback: Path | None

    def write(self, batch: Sequence[Graded]) -> list[Path]:
        written = write_gradescope(batch, self.json) if self.json else []
        if self.feedback:
            write_feedback(batch, self.feedback)
            written.append(self.feedback)
        if self.csv:
            write_gradebook(batch, self.csv)
            written.append(self.csv)
        return written

    def include(self, path: Path) -> bool:
        """Whether ``path`` is one of these results, and so not a student's work."""
        path = path.resolve()
        csv, results, feedback = (p and p.resolve() for p in astuple(self))
        if results and path.parent == results.parent and path.suffix == results.suffix:
            return bool(
                re.fullmatch(rf"{re.escape(results.stem)}(-\d+-\w*)?", path.stem)
            )
        if path.name.endswith(FEEDBACK):
            path = path.parent
        return path in (csv, feedback)


def summary(graded: Graded) -> str:
    """A heading, then a line for each exercise."""
    submission = graded.submission
    heading = f"{submission.student}  {submission.path.name or submission.notebook}"
    if submission.fault:
        rows = [f"{heading}  NOT MARKED: {submission.fault}"]
    else:
        rows = [f"{heading}  {graded.score}/{graded.max_score}"]
        for exercise, mark, points in graded.lines:
            earned = f"{points}/{exercise.points}"
            row = f"  {exercise.number}. {earned}  {exercise.title}: {mark.status}"
            explained = mark.status in ("wrong", "crashed", "not marked")
            rows.append(f"{row}. {mark.message}" if explained else row)
    rows += [f"  ({remark})" for remark in submission.remarks]
    return "\n".join(map(printable, rows))


def printable(line: str) -> str:
    """Names and messages come from students, and must not steer the terminal."""
    return "".join(c if c.isprintable() else " " for c in line)


def write_gradebook(batch: Sequence[Graded], path: Path) -> None:
    """A row for each file, with a column for each exercise."""
    rows = [
        {
            "student": graded.submission.student,
            "notebook": graded.submission.notebook,
            "score": graded.score,
            "max_score": graded.max_score,
            "file": str(graded.submission.path) if graded.submission.path.name else "",
            "note": "; ".join(
                filter(None, [graded.submission.fault, *graded.submission.remarks])
            ),
        }
        | {
            f"exercise_{exercise.number}": points
            for exercise, _, points in graded.lines
        }
        for graded in batch
    ]
    write_csv(pd.DataFrame(rows).convert_dtypes(), path)


def write_gradescope(batch: Sequence[Graded], path: Path) -> list[Path]:
    """One student's results in ``path``; with several, a file each beside it."""
    students = _by_student(batch)
    files = {
        path.with_stem(f"{path.stem}-{number}-{_label(student)}"): own
        for number, (student, own) in enumerate(students.items(), 1)
        if len(students) > 1
    }
    # A stray file is listed like a student, and must not leave `path` unwritten.
    writers = [
        own for own in students.values() if any(g.submission.statements for g in own)
    ]
    if not files or len(writers) == 1:
        files[path] = writers[0] if files else list(batch)
    for file, own in files.items():
        with replacing(file) as draft:
            draft.write_text(json.dumps(_results(own), indent=2) + "\n")
    return [*files]


def write_feedback(batch: Sequence[Graded], folder: Path) -> None:
    """A text file for each student, with nothing in it about any other."""
    taken = set()
    for student, own in _by_student(batch).items():
        label = _label(student)
        while label.casefold() in taken:
            label += "_"
        taken.add(label.casefold())
        best = _best(own).values()
        score, possible = sum(g.score for g in best), sum(g.max_score for g in best)
        parts = [*map(summary, own), f"Total: {score} of {possible} points"]
        if sum(bool(g.submission.notebook) for g in own) > len(best):
            parts.append("A notebook handed in twice counts once, at its better mark.")
        with replacing(folder / f"{label}{FEEDBACK}") as draft:
            draft.write_text("\n\n".join(parts) + "\n", "utf-8")


def _by_student(batch: Sequence[Graded]) -> dict[str, list[Graded]]:
    students: dict[str, list[Graded]] = {}
    for graded in batch:
        students.setdefault(graded.submission.student, []).append(graded)
    return students


def _label(student: str) -> str:
    return re.sub(r"\W+", "_", student)[:60]


def _best(own: Sequence[Graded]) -> dict[str, Graded]:
    """A notebook handed in twice, say as .py and as .ipynb, counts once."""
    ranked = sorted(own, key=lambda g: (g.score, not g.submission.fault))
    return {g.submission.notebook: g for g in ranked if g.submission.notebook}


def _results(own: Sequence[Graded]) -> dict:
    best = _best(own)
    tests = [
        {
            "name": f"{name} {exercise.number}. {exercise.title}",
            "score": points,
            "max_score": exercise.points,
            "status": "passed" if mark.status == "correct" else "failed",
            "output": f"{mark.status.capitalize()}. {mark.message}".strip(),
            "output_format": "text",
        }
        for name in sorted(best)
        for exercise, mark, points in best[name].lines
    ]
    explained = [graded for graded in own if graded.needs_explaining]
    return {
        "score": sum(graded.score for graded in best.values()),
        "output": "\n".join(map(summary, explained)),
        "output_format": "text",
        "tests": tests,
    }
