"""The submissions in a folder, as a learning platform exports it. They are only read here."""

import hashlib
import os
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from menace_bench.marking.markbook import MARKBOOK
from menace_gym import InputError

CODE = (".py", ".ipynb")
HANDED_IN = (*CODE, ".zip", ".7z", ".rar", ".gz", ".pdf", ".doc", ".docx", ".odt")
"""Any of these gets a row, even if only to say that it cannot be marked."""
CLUTTER = {"__pycache__", "__MACOSX", "site-packages", "venv"}
MAX_SUBMISSIONS, MAX_FILES, MAX_BYTES = 2000, 2000, 50 * 2**20

Files = dict[str, bytes]
"""By their paths inside the submission."""
Member = tuple[str, int, Callable[[], bytes]]
"""A file's path, its size, and how to read it."""


@dataclass(frozen=True)
class Submission:
    path: Path

    @property
    def name(self) -> str:
        return os.fsencode(self.path.name).decode(errors="backslashreplace")

    def files(self) -> Files:
        """Its content, or an `InputError` that says why there is nothing to mark."""
        try:
            if self.path.is_file() and self.path.suffix.lower() == ".zip":
                with zipfile.ZipFile(self.path) as archive:
                    files = _read(_in_archive(archive))
            else:
                files = _read(_on_disk(self.path))
        except InputError:
            raise
        except Exception as error:  # A damaged archive raises any of a dozen kinds.
            cause = error.strerror if isinstance(error, OSError) else error
            raise InputError(f"It cannot be read: {cause}.") from error
        if not any(name.lower().endswith(CODE) for name in files):
            raise InputError("It has no .py or .ipynb file.")
        return files

    def checksum(self) -> str:
        try:
            parts = [(name, hashlib.sha256(data).digest()) for name, data in self.files().items()]
        except InputError as error:
            parts = [(str(error), b"")]
        return hashlib.sha256(ascii(sorted(parts)).encode()).hexdigest()


def find_submissions(path: Path, out: Path | None) -> tuple[list[Submission], list[str]]:
    """Those in a folder, or the one file; and the names of other files, which are passed over."""
    if not path.exists():
        raise InputError(f"There is no file or folder {path}.")
    if not path.is_dir():
        return [Submission(path)], []
    if out and out.resolve() == path.resolve():
        raise InputError("--out must be another folder than the one that holds the submissions.")
    try:
        inside = [each for each in sorted(path.iterdir()) if not _is_clutter(each.name)]
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    inside = [each for each in inside if not _holds_marks(each, out)]
    found = [Submission(p) for p in inside if p.is_dir() or p.suffix.lower() in HANDED_IN]
    if not found:
        raise InputError(
            f"{path} holds no submissions: no .py, .ipynb or .zip file, and no folder."
        )
    if len(found) > MAX_SUBMISSIONS:
        raise InputError(f"{path} has {len(found):,} entries; the limit is {MAX_SUBMISSIONS:,}.")
    return found, [Submission(p).name for p in inside if Submission(p) not in found]


def _is_clutter(name: str) -> bool:
    """Hidden files and tools' folders. That takes in the `..` of a path in an archive, too."""
    return name.startswith((".", "~$")) or name in CLUTTER


def _holds_marks(path: Path, out: Path | None) -> bool:
    """The results may lie among the submissions, as they do after `mark .`."""
    if out and out.resolve().is_relative_to(path.resolve()):
        return True
    return os.path.isfile(path / MARKBOOK) or (  # noqa: PTH113 (it does not raise if unreadable)
        path.name == "runs" and any(path.glob(f"*/{MARKBOOK}"))
    )


def _on_disk(path: Path) -> Iterator[Member]:
    if not path.is_dir():
        yield path.name, path.stat().st_size, path.read_bytes
    for folder, folders, names in os.walk(path):
        folders[:] = sorted(name for name in folders if not _is_clutter(name))
        for file in (Path(folder, name) for name in sorted(names) if not _is_clutter(name)):
            if file.is_file():
                yield file.relative_to(path).as_posix(), file.stat().st_size, file.read_bytes


def _in_archive(archive: zipfile.ZipFile) -> Iterator[Member]:
    for entry in archive.infolist():
        parts = PurePosixPath(entry.filename.replace("\\", "/").replace(":", "").lstrip("/")).parts
        if parts and not entry.is_dir() and not any(map(_is_clutter, parts)):
            yield "/".join(parts), entry.file_size, partial(archive.read, entry)


def _read(members: Iterator[Member]) -> Files:
    files, total = Files(), 0
    for name, size, read in members:
        if (total := total + size) > MAX_BYTES or len(files) == MAX_FILES:
            raise InputError(
                f"It is over the limit of {MAX_BYTES >> 20} MB or {MAX_FILES:,} files."
            )
        files[name] = read()
    return files
