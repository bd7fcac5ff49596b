"""Reading and writing users' files: plain errors, and never half a file."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from menace_gym.errors import InputError


def read_bytes(path: Path, limit: int = 2**30) -> bytes:
    path = path.expanduser()
    try:
        if path.stat().st_size > limit:
            raise InputError(f"{path} is larger than the limit of {limit:,} bytes.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a draft to write to, which takes the place of `path` only if all goes well."""
    path = path.expanduser()
    draft = path.with_name(f".{os.getpid()}.draft.{path.name[-100:]}")
    check_writable(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        draft.unlink(missing_ok=True)


def remove_drafts(folder: Path) -> None:
    """Clear away what `replacing` left when its process was killed."""
    for path in folder.glob(".*"):
        if re.match(r"\.\d+\.draft\.", path.name):
            path.unlink()


def check_writable(path: Path) -> None:
    """Refuse a file that could not be written, before any work goes into it."""
    path = path.expanduser()
    try:
        if path.is_dir():
            raise InputError(f"Cannot write {path}: it is a folder.")
        nearest = next(folder for folder in path.absolute().parents if folder.exists())
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
