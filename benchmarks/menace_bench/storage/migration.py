"""Reading a run folder of format 1, with one game, no checksums, and no record in its journal."""

import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from menace_agents.core import registry
from menace_bench.config.plan import Key, Matchup
from menace_bench.config.planning import spaced
from menace_bench.running.opponents import find_opponent
from menace_bench.running.tasks import Run
from menace_bench.storage.csv_files import as_text
from menace_bench.storage.journal import NUMBERS, Journal
from menace_bench.storage.record import OpponentRecord, Record, parse_record
from menace_bench.storage.recording import game_record, opponent_record
from menace_gym import Game, InputError, get_game
from menace_gym.inputs.specs import split


def migrate_record(content: dict[str, Any], folder: Path) -> Record:
    """What format 2 adds is worked out from what format 1 held."""
    settings = content["settings"]
    game = get_game(settings["game"])
    tables = tomllib.loads(content["study_file"] or "").get("agents", [])
    specs = {table["label"]: table for table in tables}
    for agent in content["agents"]:
        agent |= _about(agent, specs.get(agent["label"], {"spec": agent["label"]}), game)
    opponents = [_opponent(each, game, settings["seat"], folder) for each in content["opponents"]]
    failures = [failure | {"game": game.name} for failure in content.get("failures", ())]
    return parse_record(
        content | {"games": [game_record(game)], "opponents": opponents, "failures": failures}
    )


def migrate_runs(journal: Journal, record: Record) -> dict[Key, Run]:
    """The journal's sound runs. `load` used to read the CSV files, so those fill any gaps."""
    runs = {}
    for agent, opponent, seed, seconds, unplayed, points, curve in journal.rows("runs"):
        with suppress(TypeError, ValueError):
            numbers = np.frombuffer(curve, NUMBERS).reshape(points, -1)
            runs[record.games[0].name, agent, opponent, seed] = Run(
                seed, numbers, seconds, unplayed
            )
    planned = record.planned()
    runs = {key: runs[key] for key in planned if key in runs and _sound(runs[key], key, record)}
    if journal.damaged or len(runs) < len(planned):
        with suppress(OSError, KeyError, ValueError):
            runs |= dict(_from_tables(journal.path.parent, record))
    return runs


def _about(agent: dict[str, Any], table: dict[str, Any], game: Game) -> dict[str, Any]:
    given = sorted({*split(table["spec"])[1], *table.get("options", ())} - {"view"})
    about = {"given": given, "plays": {game.name: agent["seeds"]}}
    if agent["name"] not in registry.BUILT_IN:
        return about | {"knowledge": "moves", "origin": "untuned"}
    kind = registry.find(agent["name"])
    knowledge = kind.knowledge(agent["options"]) if callable(kind.knowledge) else kind.knowledge
    tuned = agent["name"] in ("q", "ppo", "dqn", "a2c", "ntuple")
    origin = "tuned" if tuned else "published" if kind.origin == "published" else "untuned"
    return about | {"knowledge": knowledge, "origin": "custom" if given else origin}


def _opponent(old: dict[str, Any], game: Game, seat: str, folder: Path) -> OpponentRecord:
    """The fixed players' regrets need the opponent, and a saved one may have gone since."""
    for place in (Path(), folder, *folder.absolute().parents):
        with suppress(InputError):
            found = find_opponent(old["label"], game, place)
            if found.checksum() == old["checksum"]:
                return opponent_record(Matchup(game, found, found, old["target"]), seat)
    note = f"Learning time needs the opponent {old['label']}. Put that file back, and run report."
    return OpponentRecord(
        *(old["label"], old["checksum"], old["target"], old["best_score"], note, game.name),
        *(old["label"], 1.0 if old["best_score"] is None else old["best_score"], {}),
    )


def _from_tables(folder: Path, record: Record) -> Iterator[tuple[Key, Run]]:
    game, planned = record.games[0], set(record.planned())
    labels = {as_text(label): label for key in planned for label in key[1:3]}
    curves, runs = (
        pd.read_csv(folder / name, dtype=str, keep_default_na=False, na_values=[""])
        for name in ("curves.csv", "runs.csv")
    )
    groups: Any = curves.groupby(["agent", "opponent", "seed"])
    for row in runs.to_dict("records"):
        key = game.name, labels[row["agent"]], labels[row["opponent"]], int(row["seed"])
        rows = groups.get_group((row["agent"], row["opponent"], row["seed"]))
        curve = rows[game.columns].to_numpy(float)
        run = Run(key[3], curve, float(row["seconds"]), int(row["unplayed"]))
        if key in planned and _sound(run, key, record):
            yield key, run


def _sound(run: Run, key: Key, record: Record) -> bool:
    """Does it have all its checkpoints, and do its numbers add up?"""
    last = next(agent.games for agent in record.agents if agent.label == key[1])
    points = [
        n for n in spaced(record.settings["games"], record.settings["checkpoints"]) if n < last
    ]
    if run.curve.shape != (len(points) + 1, len(record.games[0].columns)):
        return False
    row = dict(zip(record.games[0].columns, run.curve.T, strict=True))
    return (
        row["games"].tolist()
        == (row["won"] + row["drawn"] + row["lost"]).tolist()
        == [*points, last]
        and np.allclose(row["win"] + row["draw"] + row["loss"], 1)
        and np.allclose(row["greedy_win"] + row["greedy_draw"] + row["greedy_loss"], 1)
        and not (row["worst_loss"] < row["greedy_loss"] - 1e-9).any()
    )
