"""The trials of a search, kept as they finish, so that an interrupted search goes on."""

import json
from pathlib import Path
from typing import Any, NamedTuple, Self

import pandas as pd
from pydantic import TypeAdapter
from pydantic_core import from_json

from menace_bench.storage.csv_files import write_table
from menace_gym import InputError
from menace_gym.inputs.files import read_bytes, replacing

FORMAT, VERSION = "menace-gym search", 1
SEARCH, TRIALS = "search.json", "trials.csv"
Row = tuple[str, float, str, tuple[float, ...], float]
"""A trial as it is stored."""


class Scored(NamedTuple):
    spec: str
    cost: float
    """Its learning time: the geometric mean over opponents and seats. Infinite if a run failed."""
    cause: str = ""


class Trial(Scored):
    """It unpacks as `spec, cost, cause`."""

    by_run: tuple[float, ...] = ()
    """How each run moves the logarithm of the cost. Their mean is that logarithm."""
    seconds = 0.0
    """The processor time of a run."""

    def measured(self, by_run: tuple[float, ...], seconds: float) -> Self:
        self.by_run, self.seconds = by_run, seconds
        return self


class TrialLog:
    """`settings` is all that a trial's result depends on. Without a folder, nothing is kept."""

    def __init__(self, folder: Path | None, settings: dict[str, Any]) -> None:
        self.folder, self._head = (
            folder,
            {"format": FORMAT, "version": VERSION, "settings": settings},
        )
        self.rounds: dict[str, dict[str, Trial]] = {"search": {}, "final": {}}
        if folder and (folder / SEARCH).exists():
            self._read(folder / SEARCH)
        elif folder and (folder / TRIALS).exists():
            raise InputError(f"{folder} already holds a search. Choose another --out.")

    def add(self, stage: str, trial: Trial) -> None:
        self.rounds[stage][trial.spec] = trial
        if not self.folder:
            return
        rounds = {
            stage: {spec: (*each, each.by_run, each.seconds) for spec, each in trials.items()}
            for stage, trials in self.rounds.items()
        }
        with replacing(self.folder / SEARCH) as draft:
            draft.write_text(json.dumps(self._head | {"rounds": rounds}), encoding="utf-8")
        rows = [
            (stage, each.spec, each.cost, each.cause, each.seconds)
            for stage, trials in self.rounds.items()
            for each in trials.values()
        ]
        table = pd.DataFrame(rows, columns=["round", "agent", "cost", "cause", "seconds"])
        write_table(table, self.folder / TRIALS)

    def _read(self, path: Path) -> None:
        content = read_bytes(path)
        try:
            stored = _whole_trials(content)
            rounds = TypeAdapter(dict[str, dict[str, Row]]).validate_python(stored.pop("rounds"))
        except (ValueError, LookupError, TypeError, AttributeError):
            raise InputError(f"{path} is damaged. Choose another --out.") from None
        if stored != json.loads(json.dumps(self._head)):
            raise InputError(f"{path} is a search with other settings. Choose another --out.")
        for stage, rows in rounds.items():
            self.rounds[stage] = {s: Trial(*row[:3]).measured(*row[3:]) for s, row in rows.items()}


def _whole_trials(content: bytes) -> Any:
    """A search's file. If it was cut short, the last trial may lack figures, and is run again."""
    try:
        return from_json(content)
    except ValueError:
        stored = from_json(content, allow_partial=True)
        for trials in [each for each in stored["rounds"].values() if each][-1:]:
            trials.popitem()
        return stored
