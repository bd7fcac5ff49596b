"""A run folder: claiming it, and reading what it holds."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from menace_bench.running.tasks import Key, Run
from menace_bench.storage.journal import Journal
from menace_bench.storage.migration import runs_of_format_1, runs_of_format_2, upgraded_record
from menace_bench.storage.record import FORMAT, VERSION, Record, parse_record
from menace_gym import InputError
from menace_gym.inputs.files import check_writable, read_bytes, remove_drafts, replacing

RECORD, JOURNAL, REPORT = "run.json", "journal.sqlite", "report.html"
OURS = (
    JOURNAL,
    REPORT,
    "curves.csv",
    "runs.csv",
    "summary.csv",
    "pairs.csv",
    "overall.csv",
    "overall_pairs.csv",
    "figures",
)


class Stored(NamedTuple):
    record: Record
    runs: dict[Key, Run]
    lost: list[Key]
    """Runs that the folder had, or may have had, before its journal was damaged."""
    sound: bool
    """Is the journal whole, and of today's format? Then it can be added to as it is."""
    version: int
    """Of the folder's format."""

    def losses(self) -> str:
        seeds = defaultdict(list)
        for key in self.lost:
            seeds[f"{key.agent} against {key.opponent} in {key.game}"].append(str(key.seed))
        parts = []
        for who, lost in seeds.items():
            noun = "seeds" if len(lost) > 1 else "seed"
            more = f" and {len(lost) - 8} more" if len(lost) > 8 else ""
            parts.append(f"{who}, {noun} {', '.join(lost[:8])}{more}")
        return "; ".join(parts)


def fresh_folder(kind: str = "compare") -> Path:
    """A new folder under runs/, named for the time."""
    stem = f"runs/{kind}-{datetime.now():%Y%m%d-%H%M%S}"
    check_writable(Path(stem))
    for attempt in count(1):
        path = Path(stem if attempt == 1 else f"{stem}-{attempt}")
        with suppress(FileExistsError):
            path.mkdir(parents=True)
            break
    return path


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other commands out. The system frees the lock even after `kill -9`."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"Cannot write to {folder}: it is a file, not a folder.")
    check_writable(folder / RECORD)
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / ".lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"{folder} is in use by another menace-gym command.") from None
    try:
        remove_drafts(folder)
        remove_drafts(folder / "figures")
        yield
    finally:
        lock.release()


def refuse_taken(folder: Path, names: Sequence[str]) -> None:
    if taken := [name for name in names if (folder / name).exists()]:
        raise InputError(
            f"{folder} already holds {taken[0]}, from another run. Choose another --out."
        )


def claim_for_report(folder: Path) -> None:
    """Take a folder for a report of runs that are stored elsewhere, unless it has another use."""
    mark = folder / ".report"
    refuse_taken(folder, (JOURNAL, RECORD) if mark.exists() else (*OURS, RECORD))
    check_writable(mark)
    folder.mkdir(parents=True, exist_ok=True)
    mark.touch()


def read_folder(folder: Path) -> Stored | None:
    """What a folder holds, from its journal; or None if `compare` never wrote there."""
    journal = Journal(folder / JOURNAL)
    text = journal.record() if journal.version() else None
    path = journal.path if text else folder / RECORD  # run.json is a spare copy of the record.
    if not path.exists():
        refuse_taken(folder, OURS)
        return None
    try:
        content = json.loads(text or read_bytes(path))
        version = content["version"]
        if content["format"] == FORMAT and version not in range(1, VERSION + 1):
            raise InputError(
                f"{path} has format version {version!r}, and this menace-gym reads up "
                f"to version {VERSION}. A newer menace-gym may open it."
            )
        record = parse_record(upgraded_record(content))
        planned = record.planned()
    except InputError:
        raise
    except (ValueError, KeyError, TypeError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).splitlines()[0]
        raise InputError(
            f"{path} is damaged, or not from menace-gym: {cause}. No settings can be read from "
            f"{JOURNAL} either, so run the study again in another folder."
        ) from None
    if version == 1:
        runs = runs_of_format_1(journal, record)
    elif version == 2:
        runs = runs_of_format_2(journal, record)
    else:
        runs = journal.runs()
    whole = not journal.damaged and (text is not None or version == 1)
    lost = [key for key in planned if key not in runs] if record.finished or not whole else []
    runs = {key: runs[key] for key in planned if key in runs}
    return Stored(record, runs, lost, sound=whole and version == VERSION, version=version)


def store(folder: Path, record: Record, runs: Mapping[Key, Run] | None = None) -> None:
    """Keep a record. With `runs`, the journal is written anew, and holds just those."""
    if runs is None:
        Journal(folder / JOURNAL).write(record.to_json())
    else:
        with replacing(folder / JOURNAL) as draft:
            Journal(draft).write(record.to_json(), runs)
    with replacing(folder / RECORD) as draft:
        draft.write_text(record.to_json(), encoding="utf-8")
