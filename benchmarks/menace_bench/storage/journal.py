"""Finished runs, stored as they finish. SQLite keeps each whole through any interruption."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from menace_bench.running.tasks import Run
from menace_gym import InputError

Key = tuple[str, str, int]
"""Agent, opponent and seed."""

TABLE = """
CREATE TABLE IF NOT EXISTS runs (
    agent TEXT, opponent TEXT, seed INTEGER, seconds REAL, unplayed INTEGER,
    checkpoints INTEGER, curve BLOB, PRIMARY KEY (agent, opponent, seed)
)
"""
NUMBERS = "<f8"


class Journal:
    """Its format is versioned together with the `run.json` beside it."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def read(self) -> dict[Key, Run]:
        if not self.path.exists():
            return {}
        with self._open() as database:
            return {
                (agent, opponent, seed): Run(
                    seed, np.frombuffer(curve, NUMBERS).reshape(points, -1), seconds, unplayed
                )
                for agent, opponent, seed, seconds, unplayed, points, curve in database.execute(
                    "SELECT * FROM runs"
                )
            }

    def add(self, agent: str, opponent: str, runs: Iterable[Run]) -> None:
        rows = (
            (agent, opponent, seed, seconds, unplayed, len(curve), curve.astype(NUMBERS).tobytes())
            for seed, curve, seconds, unplayed in runs
        )
        with self._open() as database:
            database.executemany("INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?, ?)", rows)

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path)) as database, database:
                database.execute(TABLE)
                yield database
        except sqlite3.OperationalError as error:
            raise InputError(
                f"Cannot write {self.path}: {error}. Is the disk full? Runs already stored are "
                "safe, and the same command with the same --out goes on from them."
            ) from error
        except (sqlite3.DatabaseError, ValueError) as error:
            raise InputError(
                f"{self.path} is damaged: {error}. Delete that file to do its runs again."
            ) from error
