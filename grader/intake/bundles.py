"""Zips, folders and loose documents as one list of files. Nothing is unpacked to disk."""

import os
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path

from grader.intake import limits
from grader.intake.errors import IntakeError
from grader.intake.text import clean

CLUTTER = {"__macosx", "thumbs.db", "desktop.ini"}
_UTF8_NAMES = 0x800


@dataclass(frozen=True)
class File:
    path: str
    size: int
    load: Callable[[], bytes]

    def read(self) -> bytes:
        limits.check_size("The file", self.size, limits.DOCUMENT_BYTES)
        return self.load()


@contextmanager
def opened(paths: Sequence[Path]) -> Iterator[list[File]]:
    with ExitStack() as stack:
        files: list[File] = []
        for path in paths:
            if path.is_dir():
                files += _in_folder(path)
                continue
            limits.check_file(path, limits.UPLOAD_BYTES)
            if path.suffix.lower() != ".zip":
                files.append(File(clean(path.name), path.stat().st_size, path.read_bytes))
                continue
            try:
                files += _in_zip(limits.open_archive(path.name, stack.enter_context(path.open("rb"))))
            except zipfile.BadZipFile, NotImplementedError, UnicodeError, OSError:
                raise IntakeError(f"{path.name} is not a whole zip file. Download it again.") from None
        name = paths[0].name if len(paths) == 1 else "The upload"
        limits.check_file_count(name, len(files))
        limits.check_size(f"Unpacked, {name}", sum(file.size for file in files), limits.UNPACKED_BYTES)
        if not files:
            raise IntakeError(f"{name} holds no files.")
        yield files


def _in_folder(folder: Path) -> list[File]:
    paths = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    wanted = (
        path for path in paths if not _is_clutter(path.relative_to(folder).as_posix()) and path.is_file()
    )
    return [
        File(clean(path.relative_to(folder).as_posix()), path.stat().st_size, path.read_bytes)
        for path in sorted(islice(wanted, limits.FILES + 1))
    ]


def _in_zip(archive: zipfile.ZipFile) -> list[File]:
    entries = [entry for entry in archive.infolist() if not entry.is_dir()]
    files = [File(_entry_name(entry), entry.file_size, partial(_unpack, archive, entry)) for entry in entries]
    files = [file for file in files if not _is_clutter(file.path)]
    # Zipping a folder puts its name in front of everything.
    tops = {file.path.partition("/")[0] if "/" in file.path else "" for file in files}
    if len(tops) == 1 and (top := tops.pop()) and "_assignsubmission_" not in top:
        return [replace(file, path=file.path.partition("/")[2]) for file in files]
    return files


def _unpack(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    with archive.open(entry) as stream:
        return stream.read(entry.file_size)


def _entry_name(entry: zipfile.ZipInfo) -> str:
    name = entry.filename
    if not entry.flag_bits & _UTF8_NAMES:
        # macOS and some servers write UTF-8 names without saying so.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return clean(name.replace("\\", "/"))


def _is_clutter(path: str) -> bool:
    hidden = (part for part in path.split("/") if part not in (".", ".."))
    return any(part.startswith((".", "~$")) or part.lower() in CLUTTER for part in hidden)
