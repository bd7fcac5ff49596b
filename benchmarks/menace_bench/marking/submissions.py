"""One submission for each student, from a folder or a platform's zip. They are only read here."""

import hashlib
import os
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from menace_bench.marking.html_text import text_in
from menace_bench.marking.markbook import MARKBOOK
from menace_bench.marking.members import Member, in_archive, is_clutter, on_disk, readable
from menace_bench.marking.platforms import TYPED_IN, Student, recognise
from menace_gym import InputError

CODE = (".py", ".ipynb")
DOCUMENTS = (".pdf", ".doc", ".docx", ".odt", ".pptx", ".mp4", ".mov")
"""No agent needs these, so they are not read, and do not count toward the limit of size."""
HANDED_IN = (*CODE, *DOCUMENTS, ".zip", ".7z", ".rar", ".gz")
"""Any of these gets a row, even if only to say that it cannot be marked."""
MAX_SUBMISSIONS = 2000
MAX_FILES = 2000
MAX_BYTES = 50 * 2**20
ONLINE_TEXT = "online_text.py"


class File(NamedTuple):
    content: bytes
    modified: float = 0
    attachment: int = 0
    """Its number in Canvas."""


Work = dict[str, File]
"""A submission's files, by their paths inside it."""
Entries = dict[str, list[Member]]
"""What lies at the top of a folder or a zip: by each name, the file or the files below it."""


@dataclass(eq=False)
class Submission:
    name: str
    student: Student
    members: list[Member] = field(default_factory=list)
    entries: list[str] = field(default_factory=list)
    """The names of its files and folders in the download."""

    @property
    def newest_attachment(self) -> int:
        return max((member.attachment for member in self.members), default=0)

    def files(self) -> Work:
        """Its content. An `InputError` says what is wrong with it, and an `OSError` is ours."""
        files = _read(_unzipped(self.members))
        if any(name.lower().endswith(CODE) for name in files):
            return files
        if typed_in := _typed_in(files):
            return files | typed_in
        raise InputError("It has no .py or .ipynb file.")

    def checksum(self) -> str:
        try:
            files = self.files()
        except (InputError, OSError) as error:
            files = {str(error): File(b"")}
        parts = sorted((name, hashlib.sha256(files[name].content).hexdigest()) for name in files)
        return hashlib.sha256(ascii(parts).encode()).hexdigest()


class Download(NamedTuple):
    submissions: list[Submission]
    others: list[str]
    """The names of the files that were passed over."""
    alone: bool = False
    """Is it one file that a student or a teacher is trying out?"""


def find_submissions(path: Path, out: Path | None, stack: ExitStack) -> Download:
    """`stack` keeps any zip open, for the submissions to be read from."""
    if not path.exists():
        raise InputError(f"There is no file or folder {path}.")
    if out and out.resolve() == path.resolve():
        raise InputError("--out must be another folder than the one that holds the submissions.")
    try:
        inside = sorted(path.iterdir()) if path.is_dir() else []
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    inside = [each for each in inside if not is_clutter(each.name) and not _holds_marks(each, out)]

    entries: Entries = {}
    folders: set[str] = set()
    alone = False
    for each in inside if path.is_dir() else [path]:
        members = list(on_disk(each))
        if download := _as_download(each, members, stack):
            for name, files in download.items():
                entries.setdefault(name, []).extend(files)
        else:
            entries[readable(each.name)] = members
            alone = each == path
            if os.path.isdir(each) or alone:  # noqa: PTH112 (it does not raise if unreadable)
                folders.add(readable(each.name))
    submissions, others = _by_student(entries, folders)
    if len(submissions) > MAX_SUBMISSIONS:
        raise InputError(
            f"{path} has {len(submissions):,} submissions; the limit is {MAX_SUBMISSIONS:,}."
        )
    return Download(submissions, others, alone)


def _holds_marks(path: Path, out: Path | None) -> bool:
    """The results may lie among the submissions, as they do after `mark .`."""
    if out and out.resolve().is_relative_to(path.resolve()):
        return True
    return os.path.isfile(path / MARKBOOK) or (  # noqa: PTH113 (it does not raise if unreadable)
        path.name == "runs" and any(path.glob(f"*/{MARKBOOK}"))
    )


def _as_download(path: Path, members: list[Member], stack: ExitStack) -> Entries | None:
    """The entries of a zip or a folder, if it is a platform's download and not a student's."""
    if recognise([readable(path.name)]):
        return None
    if path.suffix.lower() == ".zip" and path.is_file():
        members = []
        with suppress(zipfile.BadZipFile, OSError):  # Its row will say so.
            members = list(in_archive(stack.enter_context(zipfile.ZipFile(path))))
    while members:
        entries: Entries = defaultdict(list)
        for member in members:
            entries[member.path[0]].append(member)
        work = [name for name, files in entries.items() if _is_work(name, files)]
        if len(recognise(entries).keys() & work) > len(work) / 2:
            return entries
        if len(entries) > 1:
            break
        # Everything is in one folder, which may be wrapped around the download: look inside it.
        members = [member._replace(path=member.path[1:]) for member in members if member.path[1:]]
    return None


def _is_work(name: str, members: list[Member]) -> bool:
    return name.lower().endswith(HANDED_IN) or any(len(member.path) > 1 for member in members)


def _by_student(entries: Entries, folders: set[str]) -> tuple[list[Submission], list[str]]:
    """A platform's files are gathered by student. Any other entry is a submission by itself."""
    recognised, others = recognise(entries), []
    submissions: dict[object, Submission] = {}
    for entry, members in sorted(entries.items()):
        if named := recognised.get(entry):
            student = named.student
            name = "_".join(filter(None, [student.name, student.id]))
            key = student.platform, student.id or student.name
            submission = submissions.setdefault(key, Submission(name, student))
            if named.attachment > submission.newest_attachment:
                submission.student = student  # The last upload says whether the work was late.
            for member in members:
                path = tuple(filter(None, (named.file, *member.path[1:]))) or member.path
                submission.members.append(member._replace(path=path, attachment=named.attachment))
            submission.entries.append(entry)
        elif entry in folders or _is_work(entry, members):
            is_file = any(len(member.path) == 1 for member in members)
            student = Student(PurePosixPath(entry).stem if is_file else entry)
            inside = [member._replace(path=member.path[1:] or member.path) for member in members]
            submissions[entry] = Submission(entry, student, inside, [entry])
        else:
            others.append(entry)
    return list(submissions.values()), others


def _unzipped(members: list[Member]) -> Iterator[Member]:
    """A student's zip is unpacked where it lies. The newest of any two files comes last."""
    for member in sorted(members, key=lambda each: (each.attachment, each.modified)):
        if not member.path[-1].lower().endswith(".zip"):
            yield member
            continue
        _check_size(member.size, 0)
        content = BytesIO(_content_of(member))
        try:
            inside = list(in_archive(zipfile.ZipFile(content)))
        except Exception as error:  # A damaged archive raises any of a dozen kinds.
            raise InputError(f"{member.path[-1]} cannot be read: {error}.") from error
        for each in inside:
            yield each._replace(path=member.path[:-1] + each.path, attachment=member.attachment)


def _read(members: Iterable[Member]) -> Work:
    files, total = Work(), 0
    for member in members:
        if not member.path[-1].lower().endswith(DOCUMENTS):
            total += member.size
            _check_size(total, len(files) + 1)
            content = _content_of(member)
            files["/".join(member.path)] = File(content, member.modified, member.attachment)
    return files


def _content_of(member: Member) -> bytes:
    try:
        return member.read()
    except OSError:
        raise
    except Exception as error:  # A damaged or encrypted archive raises any of a dozen kinds.
        raise InputError(f"{member.path[-1]} cannot be read: {error}.") from error


def _check_size(size: int, count: int) -> None:
    if size > MAX_BYTES or count > MAX_FILES:
        raise InputError(f"It is over the limit of {MAX_BYTES >> 20} MB or {MAX_FILES:,} files.")


def _typed_in(files: Work) -> Work:
    """Code that was pasted into the platform's text box, as a Python file."""
    for name in TYPED_IN:
        page = files[name].content.decode(errors="replace") if name in files else ""
        code = "".join(re.findall(r"<pre\b.*?</pre>", page, re.DOTALL)) or page
        text = text_in(code, skipped=("h1",))  # Canvas puts the student's name in a heading.
        if re.search(r"^class \w+.*:", text, re.MULTILINE):
            return {ONLINE_TEXT: files[name]._replace(content=text.encode())}
    return {}
