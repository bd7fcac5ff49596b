"""A run folder: claiming it, and writing and reading its tables."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from itertools import count
from pathlib import Path

import pandas as pd
from filelock import FileLock, Timeout

from menace_bench.journal import Journal, Key
from menace_bench.record import SHAPING, Record, read_record
from menace_bench.results import Results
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
    if (folder / RECORD).exists():
        read_record(folder / RECORD)
        return
    for name in OURS:
        if (folder / name).exists():
            raise InputError(
                f"{folder} already holds {name}, from another run. Choose another --out."
            )


def check_same_study(folder: Path, new: Record, done: Collection[Key]) -> None:
    """Refuse unless the new study keeps every result that the folder holds, as it is."""
    if not (folder / RECORD).exists():
        return
    old = read_record(folder / RECORD)
    if not done and not (folder / "curves.csv").exists():
        return
    # Without its journal, a finished folder still holds results for everything that it lists.
    for difference in _differences(old, new, done, everything=not (folder / JOURNAL).exists()):
        raise InputError(
            f"{folder} holds another run: {difference}. A folder can only be added to, so "
            "choose another --out."
        )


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
    for rival in old.opponents:
        if everything or any(opponent == rival.label for _, opponent, _ in done):
            if rival.label not in opponents:
                yield f"it has the opponent {rival.label}, which this command leaves out"
            elif opponents[rival.label].checksum != rival.checksum:
                yield f"the file {rival.label} has changed since"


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


def load(folder: str | Path) -> Results:
    """The results that `compare` left in a folder."""
    folder = Path(folder).expanduser()
    if not (folder / RECORD).is_file():
        raise InputError(f"{folder} holds no {RECORD}, so it is no folder that compare wrote.")
    record = read_record(folder / RECORD)
    if not record.finished:
        raise InputError(f"The run in {folder} is unfinished. Repeat its command to go on.")
    curves, runs = (_read_table(folder / name, record) for name in ("curves.csv", "runs.csv"))
    results = Results(record, curves, runs, folder)
    if fault := results.fault():
        raise InputError(f"The tables in {folder} are damaged: {fault}.")
    return results


def _as_text(name: str) -> str:
    return f"'{name}" if name.lstrip().startswith(FORMULA_STARTS) else name


def _read_table(path: Path, record: Record) -> pd.DataFrame:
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
