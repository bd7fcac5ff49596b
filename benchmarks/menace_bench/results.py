"""What `compare` returns and `load` reads: a comparison's tables and figures."""

import shlex
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from menace_bench.analysis.tables import Tables
from menace_bench.config.plan import Key
from menace_bench.running.readings import COUNTS
from menace_bench.running.tasks import Run
from menace_bench.storage.folder import JOURNAL, RECORD, Stored, read_folder
from menace_bench.storage.record import Record
from menace_gym import InputError
from menace_gym.arrays import Figure


class Results(Tables):
    @cached_property
    def figures(self) -> dict[str, Figure]:
        from menace_bench.report.figures import draw_all

        return draw_all(self)


def gather(record: Record, runs: Mapping[Key, Run], folder: Path | None = None) -> Results:
    """Results from finished runs, in the study's order whatever the order of finishing."""
    keys = [key for key in record.planned() if key in runs]
    table = pd.DataFrame(
        [(*key[1:], *runs[key][2:4], key[0], *runs[key][4:]) for key in keys],
        columns=["agent", "opponent", "seed", "seconds", "unplayed", "game", *Run._fields[4:]],
    )
    parts = []
    for game in record.games:
        curves = (runs[key].curve for key in keys if key[0] == game.name)
        numbers = np.vstack([np.empty((0, len(game.columns))), *curves])
        parts.append(pd.DataFrame(numbers, columns=game.columns))
    readings = pd.concat(parts, ignore_index=True).astype(dict.fromkeys(COUNTS, int))
    owners = table.loc[table.index.repeat([len(runs[key].curve) for key in keys])]
    owners = owners.reset_index(drop=True).assign(seat=record.settings["seat"])
    named = owners[["agent", "opponent", "seat", "seed"]]
    return Results(record, pd.concat([named, readings, owners["game"]], axis=1), table, folder)


def load(folder: str | Path) -> Results:
    """The results that `compare` left in a folder. They are partial unless `record.finished`."""
    folder = Path(folder).expanduser()
    stored = whole(folder)
    return gather(stored.record, stored.runs, folder)


def whole(folder: Path) -> Stored:
    """What a folder holds, unless some of it has been lost."""
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}.")
    ours = (folder / RECORD).is_file() or (folder / JOURNAL).is_file()
    if not ours or (stored := read_folder(folder)) is None:
        raise InputError(f"{folder} holds no {RECORD}, so it is no folder that compare wrote.")
    if stored.lost:
        record = stored.record
        command = "repeat the compare that made it, with" if record.study_file else record.command
        raise InputError(
            f"{folder / JOURNAL} is missing or damaged, and lacks {stored.losses()}. To run those "
            f"again: {command} --out {shlex.quote(str(folder))}"
        )
    return stored
