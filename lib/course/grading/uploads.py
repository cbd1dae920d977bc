"""List the files that were handed in, looking inside folders and zips."""

import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZipFile, ZipInfo

ZIP_MB = 500  # unpacked
ALL_ZIPS_MB = 4000
ZIP_FILES = 20_000
ZIP_DEPTH = 3
# These come with a copy of the course, and hold files that are named like notebooks.
COURSE_FOLDERS = {"benchmarks", "chapters", "lib", "tests", "_build"}


@dataclass(frozen=True)
class Upload:
    path: Path  # as the teacher would name it, which may lead through a zip
    stored: Path | None = None  # where to read it; None for a folder that is not read
    fault: str = ""


@dataclass
class Unpacker:
    """Stores a zip's files under numbers, so that no name can lead out of scratch."""

    scratch: Path
    files: int = 0
    size: int = 0

    def uploads(self, path: Path) -> Iterator[Upload]:
        """Every file at or below ``path``, and every folder that offers none."""
        if not path.is_dir():
            yield from self._file(Upload(path, path if path.is_file() else None), 0)
            return
        entries = [entry for entry in sorted(path.iterdir()) if not _litter(entry.name)]
        if not entries:
            yield Upload(path)
        for entry in entries:
            circular = path.resolve().is_relative_to(entry.resolve())
            if circular or _from_the_course(entry):
                yield Upload(entry)
                continue
            try:
                yield from self.uploads(entry)
            except OSError as error:
                yield Upload(entry, fault=f"cannot be opened: {error.strerror}")

    def _file(self, upload: Upload, depth: int) -> list[Upload]:
        if upload.stored is None or upload.path.suffix.lower() != ".zip":
            return [upload]
        try:
            with ZipFile(upload.stored) as archive:
                return self._unpack(archive, upload, depth)
        except Exception as error:  # each kind of compression has errors of its own
            fault = (
                f"cannot be unpacked: {error}. Unpack it yourself, or ask for it again"
            )
            return [Upload(upload.path, fault=fault)]

    def _unpack(self, archive: ZipFile, upload: Upload, depth: int) -> list[Upload]:
        members: dict[Path, ZipInfo] = {}
        folders = set()
        for member in archive.infolist():
            path = upload.path
            for part in _parts(member):
                path /= part
                if _litter(part):
                    break
                if _from_the_course(path):
                    folders.add(path)
                    break
            else:
                if member.is_dir():
                    folders.add(path)
                elif path != upload.path:
                    members[path] = member
        suffixes = {suffix.lower() for path in members for suffix in path.suffixes}
        if not suffixes & {".py", ".ipynb", ".zip"}:
            return [upload]  # data, which a notebook may read as it is
        self._allow(list(members.values()), depth)
        folders -= {parent for path in [*members, *folders] for parent in path.parents}
        found = [Upload(folder) for folder in sorted(folders)]
        for path, member in members.items():
            self.files += 1
            stored = self.scratch / str(self.files)
            with archive.open(member) as source, stored.open("wb") as target:
                shutil.copyfileobj(source, target)
            found += self._file(Upload(path, stored), depth + 1)
        return found

    def _allow(self, members: list[ZipInfo], depth: int) -> None:
        size = sum(member.file_size for member in members)  # zipfile reads no more
        if any(member.flag_bits & 1 for member in members):
            raise ValueError("it needs a password")
        if depth >= ZIP_DEPTH:
            raise ValueError(f"it lies inside {ZIP_DEPTH} other zips")
        if size > ZIP_MB * 1e6 or len(members) > ZIP_FILES:
            raise ValueError(f"it holds more than {ZIP_MB} MB or {ZIP_FILES:,} files")
        if self.size + size > ALL_ZIPS_MB * 1e6:
            raise ValueError(f"the zips hold more than {ALL_ZIPS_MB:,} MB in all")
        self.size += size


def _parts(member: ZipInfo) -> list[str]:
    name = member.filename
    if not member.flag_bits & 0x800:  # a Mac writes UTF-8 without setting this flag
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    parts = re.split(r"[/\\]", name.replace(":", "_"))
    return [part for part in parts if part.strip(". ")]


def _litter(name: str) -> bool:
    made_by_a_program = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"}
    return name.startswith(".") or name in made_by_a_program


def _from_the_course(path: Path) -> bool:
    installed = path.name == "site-packages"
    return installed or path.name in COURSE_FOLDERS or path.match("exercises/solutions")
