"""What `compare` returns and `load` reads: a comparison's tables and figures."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from menace_bench.analysis.tables import RUN, Tables
from menace_bench.running.readings import COUNTS, columns
from menace_bench.running.tasks import Run
from menace_bench.storage.folder import RECORD, read_table
from menace_bench.storage.journal import Key
from menace_bench.storage.record import Record, read_record
from menace_gym import InputError, get_game
from menace_gym.arrays import Figure


class Results(Tables):
    @cached_property
    def figures(self) -> dict[str, Figure]:
        from menace_bench.report.figures import draw_all

        return draw_all(self)


def gather(record: Record, runs: Mapping[Key, Run], folder: Path | None = None) -> Results:
    """Results from finished runs, in the study's order whatever the order of finishing."""
    agents = {agent.label: place for place, agent in enumerate(record.agents)}
    opponents = {opponent.label: place for place, opponent in enumerate(record.opponents)}
    keys = sorted(runs, key=lambda key: (agents[key[0]], opponents[key[1]], key[2]))
    table = pd.DataFrame(
        [(*key, runs[key].seconds, runs[key].unplayed) for key in keys],
        columns=[*RUN, "seconds", "unplayed"],
    )
    names = columns(get_game(record.settings["game"]))
    numbers = np.vstack([np.empty((0, len(names))), *(runs[key].curve for key in keys)])
    owners = table.loc[table.index.repeat([len(runs[key].curve) for key in keys]), RUN]
    readings = pd.DataFrame(numbers, columns=names).astype(dict.fromkeys(COUNTS, int))
    curves = pd.concat([owners.reset_index(drop=True), readings], axis=1)
    curves.insert(2, "seat", record.settings["seat"])
    return Results(record, curves, table, folder)


def load(folder: str | Path) -> Results:
    """The results that `compare` left in a folder."""
    folder = Path(folder).expanduser()
    if not (folder / RECORD).is_file():
        raise InputError(f"{folder} holds no {RECORD}, so it is no folder that compare wrote.")
    record = read_record(folder / RECORD)
    if not record.finished:
        raise InputError(f"The run in {folder} is unfinished. Repeat its command to go on.")
    curves, runs = (read_table(folder / name, record) for name in ("curves.csv", "runs.csv"))
    results = Results(record, curves, runs, folder)
    if fault := results.fault():
        raise InputError(f"The tables in {folder} are damaged: {fault}.")
    return results
