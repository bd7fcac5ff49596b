"""The trials of a search, kept as they finish, so that an interrupted search goes on."""

import json
from collections.abc import Set
from copy import deepcopy
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import TypeAdapter
from pydantic_core import from_json

from menace_bench.running.checksums import Files
from menace_bench.storage.csv_files import write_table
from menace_gym import InputError
from menace_gym.inputs.files import read_bytes, replacing
from menace_gym.inputs.specs import join, spell, split

FORMAT, VERSION = "menace-gym search", 2
SEARCH, TRIALS = "search.json", "trials.csv"


@dataclass(frozen=True)
class Trial:
    spec: str
    cost: float
    """Its learning time: the geometric mean over opponents and seats. Infinite if a run failed."""
    cause: str = ""
    by_run: tuple[float, ...] = ()
    """How each run moves the logarithm of the cost. Their mean is that logarithm."""
    seconds: float = 0.0
    """The processor time of a run."""
    files: Files | None = None
    """The user's own files that its runs used. Format 1 did not record them."""
    worst_case: tuple[float, ...] = ()
    """The part of `by_run` for the game, seat and opponent in which it is slowest."""


class TrialLog:
    """`settings` is all that a trial's result depends on. Without a folder, nothing is kept.

    The agent's options that were not `given` are defaults, which a release may have changed.
    """

    def __init__(self, folder: Path | None, settings: dict[str, Any], given: Set[str]) -> None:
        self.folder, self._given = folder, given
        self._settings = json.loads(json.dumps(settings))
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
            stage: {spec: asdict(each) for spec, each in trials.items()}
            for stage, trials in self.rounds.items()
        }
        head = {"format": FORMAT, "version": VERSION, "settings": self._settings}
        with replacing(self.folder / SEARCH) as draft:
            draft.write_text(json.dumps(head | {"rounds": rounds}), encoding="utf-8")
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
            if stored["version"] == 1:
                stored = _format_1_to_2(stored)
            settings, old_options = _apart(stored["settings"])
            head = stored["format"], stored["version"], settings
            rounds = TypeAdapter(dict[str, dict[str, Trial]]).validate_python(stored["rounds"])
        except (ValueError, LookupError, TypeError, AttributeError):
            raise InputError(f"{path} is damaged. Choose another --out.") from None
        settings, options = _apart(self._settings)
        changed = {key: old for key, old in old_options.items() if options.get(key, old) != old}
        if head != (FORMAT, VERSION, settings) or changed.keys() & self._given:
            raise InputError(f"{path} is a search with other settings. Choose another --out.")
        for stage, trials in rounds.items():
            spelt_out = [_with_defaults(trial, changed) for trial in trials.values()]
            self.rounds[stage] = {trial.spec: trial for trial in spelt_out}


def _apart(settings: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The settings without the agent's options, and those options."""
    rest, options = deepcopy(settings), {}
    for plan in rest["plans"]:
        options = plan["agent"][0].pop(2)
    return rest, options


def _with_defaults(trial: Trial, defaults: dict[str, Any]) -> Trial:
    """The trial, under a spec that names the values which it ran with."""
    name, texts = split(trial.spec)
    left_out = {key: spell(value) for key, value in defaults.items() if key not in texts}
    return replace(trial, spec=join(name, texts | left_out)) if left_out else trial


def _format_1_to_2(stored: dict[str, Any]) -> dict[str, Any]:
    """Format 1 stored a trial's first five fields by their order."""
    names = [field.name for field in fields(Trial)][:5]
    rounds = {
        stage: {spec: dict(zip(names, row, strict=True)) for spec, row in rows.items()}
        for stage, rows in stored["rounds"].items()
    }
    return stored | {"version": 2, "rounds": rounds}


def _whole_trials(content: bytes) -> Any:
    """A search's file. If it was cut short, the last trial may lack figures, and is run again."""
    try:
        return from_json(content)
    except ValueError:
        stored = from_json(content, allow_partial=True)
        if begun := [trials for trials in stored["rounds"].values() if trials]:
            begun[-1].popitem()
        return stored
