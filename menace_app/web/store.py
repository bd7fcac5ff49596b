"""The machines on disk: one SQLite file, with a row for each, written whole or not at all.

A row holds a saved agent's file and a JSON history, so reading one runs no code. What a person
knows a machine by is in a table of its own, which format 1 lacked.
"""

import sqlite3
import threading
import time
from pathlib import Path
from typing import Any, NamedTuple

from platformdirs import user_data_path

from menace_gym import InputError

VERSION, FILE = 2, "machines.sqlite"
MAX_MACHINES = 60
"""For each browser."""
MAX_MEGABYTES = {"browser": 20, "device": 200, "server": 1000}
"""A device has a limit too, as one that clears its cookies comes back as a new browser."""
TABLES = f"""
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS machines (
    id TEXT PRIMARY KEY, browser TEXT, device TEXT, size INTEGER,
    game TEXT, machine TEXT, seat TEXT, placed INTEGER, stamp TEXT, games INTEGER,
    history TEXT, agent BLOB
);
CREATE INDEX IF NOT EXISTS usage ON machines (browser, device, size);
CREATE TABLE IF NOT EXISTS labels (
    id TEXT PRIMARY KEY, name TEXT NOT NULL DEFAULT '', settings TEXT, written INTEGER
);
-- A machine of format 1 is dated by when it took its place.
INSERT OR IGNORE INTO labels (id, written) SELECT id, placed / 1000000000 FROM machines;
CREATE TRIGGER IF NOT EXISTS labelling AFTER INSERT ON machines BEGIN
    INSERT INTO labels (id, written) VALUES (NEW.id, strftime('%s', 'now'))
    ON CONFLICT (id) DO UPDATE SET written = excluded.written;
END;
PRAGMA user_version = {VERSION};
"""


class Entry(NamedTuple):
    id: str
    game: str
    machine: str
    seat: str
    placed: int
    """Of the machines with the same game, name and seat, the last to be placed is in use."""
    stamp: str
    """Changes whenever the machine does."""
    games: int | None
    """None if an uploaded file did not say."""
    name: str = ""
    """What a person has called it."""
    settings: str | None = None
    """Its unusual ones, in words. None until its file has been read for them."""
    written: int = 0
    """When, in seconds since 1970."""


class Store:
    """Nothing is opened or made until it is needed."""

    def __init__(self, folder: Path | None = None) -> None:
        folder = folder or user_data_path("menace-gym", appauthor=False)
        self.path = folder.expanduser() / FILE
        self._database: sqlite3.Connection | None = None
        self._one_user = threading.Lock()

    def run(self, statement: str, *values: object) -> list[Any]:
        """One statement, as one transaction."""
        try:
            with self._one_user:
                self._database = self._database or self._open()
                return self._database.execute(statement, values).fetchall()
        except (OSError, sqlite3.Error) as error:
            cause = getattr(error, "strerror", error)
            raise InputError(
                f"Cannot keep machines in {self.path}: {cause}. --data names another folder."
            ) from error

    def close(self) -> None:
        with self._one_user:
            if self._database:
                self._database.close()
            self._database = None

    def _open(self) -> sqlite3.Connection:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(self.path, isolation_level=None, check_same_thread=False)
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version > VERSION:
            raise sqlite3.DatabaseError(f"a newer menace-gym wrote it, in format {version}")
        database.executescript(TABLES)
        return database


class Shelf:
    """One browser's part of the store."""

    def __init__(self, store: Store, browser: str, device: str) -> None:
        self._run, self._browser, self.device = store.run, browser, device

    def entries(self) -> list[Entry]:
        """The last to be placed comes first."""
        query = f"SELECT {', '.join(Entry._fields)} FROM machines JOIN labels USING (id)"
        rows = self._run(f"{query} WHERE browser = ? ORDER BY placed DESC", self._browser)
        return [Entry(*row) for row in rows]

    def next_place(self) -> int:
        """Later than every other, even if the clock has been put back."""
        return max([time.time_ns(), *(entry.placed + 1 for entry in self.entries())])

    def read(self, entry: Entry) -> tuple[bytes, str]:
        """A machine's file, and its history."""
        rows = self._run("SELECT agent, history FROM machines WHERE id = ?", entry.id)
        if not rows:
            raise InputError("That machine has been deleted.")
        [(agent, history)] = rows
        return agent, history

    def write(self, entry: Entry, agent: bytes, history: str) -> None:
        size = len(agent) + len(history)
        place = entry.game, entry.machine, entry.seat, entry.placed, entry.stamp, entry.games
        row = entry.id, self._browser, self.device, size, *place, history, agent
        self._run(f"REPLACE INTO machines VALUES ({', '.join('?' * len(row))})", *row)

    def rename(self, entry: Entry, name: str) -> None:
        self._run("UPDATE labels SET name = ? WHERE id = ?", name, entry.id)

    def note_settings(self, entry: Entry, settings: str) -> None:
        self._run("UPDATE labels SET settings = ? WHERE id = ?", settings, entry.id)

    def delete(self, machine: str) -> None:
        self._run("DELETE FROM machines WHERE id = ? AND browser = ?", machine, self._browser)
        self._run(
            "DELETE FROM labels WHERE id = ? AND id NOT IN (SELECT id FROM machines)", machine
        )

    def check_space(self, one_more: bool) -> None:
        """Refuse before anything is learnt, because what has been learnt is always written."""
        [(count, *used)] = self._run(
            "SELECT TOTAL(browser = ?), TOTAL(size * (browser = ?)), TOTAL(size * (device = ?)), "
            "TOTAL(size) FROM machines",
            self._browser,
            self._browser,
            self.device,
        )
        advice = "Download and delete one under “Your machines”, to make room."
        if one_more and count >= MAX_MACHINES:
            raise InputError(
                f"This browser has {MAX_MACHINES} machines, which is the limit. {advice}"
            )
        for (owner, limit), size in zip(MAX_MEGABYTES.items(), used, strict=True):
            if size >= limit * 1e6:
                raise InputError(f"This {owner}'s machines fill its {limit:,} MB. {advice}")
