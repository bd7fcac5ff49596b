"""A run folder: claiming it, and reading what it holds."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from menace_bench.config.plan import Key
from menace_bench.running.tasks import Run
from menace_bench.storage.journal import Journal
from menace_bench.storage.migration import migrate_record, migrate_runs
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
    "figures",
)


class Stored(NamedTuple):
    record: Record
    runs: dict[Key, Run]
    lost: list[Key]
    """Runs that the folder had, or may have had, before its journal was damaged."""
    sound: bool
    """Is the journal whole, and of today's format? Then it can be added to as it is."""

    def losses(self) -> str:
        seeds = defaultdict(list)
        for game, agent, opponent, seed in self.lost:
            seeds[f"{agent} against {opponent} in {game}"].append(seed)
        return "; ".join(
            f"{who}, seed{'s' * (len(each) > 1)} {', '.join(map(str, each[:8]))}"
            + f" and {len(each) - 8} more" * (len(each) > 8)
            for who, each in seeds.items()
        )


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


def read_folder(folder: Path) -> Stored | None:
    """What a folder holds, from its journal; or None if `compare` never wrote there."""
    journal = Journal(folder / JOURNAL)
    text = journal.record() if journal.version() else None
    path = journal.path if text else folder / RECORD  # run.json is a spare copy of the record.
    if not path.exists():
        for name in (name for name in OURS if (folder / name).exists()):
            raise InputError(
                f"{folder} already holds {name}, from another run. Choose another --out."
            )
        return None
    try:
        content = json.loads(text or read_bytes(path))
        if content["format"] == FORMAT and content["version"] not in (1, VERSION):
            raise InputError(
                f"{path} has format version {content['version']!r}, and this menace-gym reads up "
                f"to version {VERSION}. A newer menace-gym may open it."
            )
        old = content["version"] == 1
        record = migrate_record(content, folder) if old else parse_record(content)
        planned = record.planned()
    except InputError:
        raise
    except (ValueError, KeyError, TypeError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).splitlines()[0]
        raise InputError(
            f"{path} is damaged, or not from menace-gym: {cause}. No settings can be read from "
            f"{JOURNAL} either, so run the study again in another folder."
        ) from None
    runs = migrate_runs(journal, record) if old else journal.runs()
    whole = not journal.damaged and (text is not None or old)
    lost = [key for key in planned if key not in runs] if record.finished or not whole else []
    return Stored(
        record, {key: runs[key] for key in planned if key in runs}, lost, whole and not old
    )


def store(folder: Path, record: Record, runs: Mapping[Key, Run] | None = None) -> None:
    """Keep a record. With `runs`, the journal is written anew, and holds just those."""
    if runs is None:
        Journal(folder / JOURNAL).write(record.to_json())
    else:
        with replacing(folder / JOURNAL) as draft:
            Journal(draft).write(record.to_json(), runs)
    with replacing(folder / RECORD) as draft:
        draft.write_text(record.to_json(), encoding="utf-8")
