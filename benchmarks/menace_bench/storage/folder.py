"""A run folder: claiming it, and writing and reading its tables."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from itertools import count
from pathlib import Path

import pandas as pd
from filelock import FileLock, Timeout

from menace_bench.storage.journal import Journal, Key
from menace_bench.storage.record import SHAPING, Record, read_record
from menace_gym import InputError
from menace_gym.files import check_writable, remove_drafts, replacing

RECORD, JOURNAL, REPORT = "run.json", "journal.sqlite", "report.html"
OURS = (JOURNAL, REPORT, "curves.csv", "runs.csv", "summary.csv", "pairs.csv", "figures")
NAMES = ("agent", "opponent", "rival", "cause")
FORMULA_STARTS = ("=", "+", "-", "@", "'")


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


def refuse_foreign(folder: Path) -> None:
    for name in () if (folder / RECORD).exists() else OURS:
        if (folder / name).exists():
            raise InputError(
                f"{folder} already holds {name}, from another run. Choose another --out."
            )


def continued(folder: Path, new: Record, done: Collection[Key]) -> Record:
    """Refuse unless the new study keeps every result that the folder holds, as it is."""
    if not (folder / RECORD).exists():
        return new
    old = read_record(folder / RECORD)
    if not done and not (folder / "curves.csv").exists():
        return new
    # Without its journal, a finished folder still holds results for everything that it lists.
    for difference in _differences(old, new, done, everything=not (folder / JOURNAL).exists()):
        raise InputError(
            f"{folder} holds another run: {difference}. A folder can only be added to, so "
            "choose another --out."
        )
    return new.after(old) if done else new


def _differences(
    old: Record, new: Record, done: Collection[Key], everything: bool
) -> Iterator[str]:
    for key in SHAPING:
        if old.settings[key] != new.settings[key]:
            yield f"it has {key}={old.settings[key]}, not {new.settings[key]}"
    agents, opponents = {a.label: a for a in new.agents}, {o.label: o for o in new.opponents}
    for before in old.agents:
        seeds = {seed for agent, _, seed in done if agent == before.label}
        if not seeds and not everything:
            continue
        now = agents.get(before.label)
        if now is None:
            yield f"it has the agent {before.label}, which this command leaves out"
        elif now.checksum != before.checksum:
            yield f"the file behind {before.label} has changed since"
        elif replace(now, seeds=before.seeds, told=before.told) != before:
            yield f"the settings of {before.label} have changed since"
        elif now.seeds < (max(seeds) + 1 - old.settings["seed"] if seeds else before.seeds):
            yield f"it has {before.seeds} seeds of {before.label}, not {now.seeds}"
    for opponent in old.opponents:
        if everything or any(label == opponent.label for _, label, _ in done):
            if opponent.label not in opponents:
                yield f"it has the opponent {opponent.label}, which this command leaves out"
            elif opponents[opponent.label].checksum != opponent.checksum:
                yield f"the file {opponent.label} has changed since"


def journal_of(folder: Path) -> Journal:
    return Journal(folder / JOURNAL)


def write_table(table: pd.DataFrame, path: Path) -> None:
    """A name that a spreadsheet would run as a formula gets a ' in front."""
    quoted = {
        column: table[column].map({name: _as_text(name) for name in table[column].unique()})
        for column in NAMES
        if column in table
    }
    with replacing(path) as draft:
        table.assign(**quoted).to_csv(draft, index=False, lineterminator="\n", encoding="utf-8")


def _as_text(name: str) -> str:
    return f"'{name}" if name.lstrip().startswith(FORMULA_STARTS) else name


def read_table(path: Path, record: Record) -> pd.DataFrame:
    labels = [each.label for each in record.agents] + [each.label for each in record.opponents]
    names = {_as_text(label): label for label in labels}
    try:
        table = pd.read_csv(
            path,
            dtype={"agent": str, "opponent": str},
            keep_default_na=False,
            na_values=[""],
        )
        return table.assign(agent=table["agent"].map(names), opponent=table["opponent"].map(names))
    except (OSError, KeyError, ValueError) as error:
        raise InputError(f"{path} is missing or damaged: {error}") from None
