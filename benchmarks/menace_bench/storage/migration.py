"""Reading run folders of older formats. Each step brings a format to the next one.

Format 1 had one game, no checksums, and no record in its journal. Format 2 had one opponent for the
readings, stored a run's fields by their order, and did not record the files that a run used.
"""

import json
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from menace_agents.core.registry import BUILT_IN
from menace_agents.core.saving import LEFT_TO_SB3
from menace_bench.config.planning import spaced
from menace_bench.running.tasks import Key, Run
from menace_bench.storage.csv_files import as_text
from menace_bench.storage.journal import Journal
from menace_bench.storage.record import Record
from menace_gym.arrays import Floats
from menace_gym.inputs.specs import split

Content = dict[str, Any]

NUMBERS = "<f8"
COLUMNS_1 = """games won drawn lost win draw loss regret greedy_win greedy_draw greedy_loss
greedy_regret worst_loss"""
SAMPLED_COLUMNS_1 = """score_low score_high greedy_score_low greedy_score_high blunder_rate
greedy_blunder_rate met_before"""
GAMES_1: dict[str, Content] = {
    "tictactoe": {
        "title": "tic-tac-toe",
        "exact": True,
        "positions": 4520,
        "puzzles": 0,
        "columns": COLUMNS_1.split(),
    },
    "quarto": {
        "title": "Quarto",
        "exact": False,
        "positions": None,
        "puzzles": 1000,
        "columns": COLUMNS_1.split() + SAMPLED_COLUMNS_1.split(),
    },
}
KNOWLEDGE_1 = {"swift": "form", "ntuple": "form", "hebbian": "form", "backprop": "head start"}
ORIGINS_1 = dict.fromkeys(["q", "ppo", "dqn", "a2c", "ntuple"], "tuned")
ORIGINS_1 |= dict.fromkeys(["menace", "hebbian"], "published")
FIELDS_2 = ("seconds", "unplayed", "simulated", "note", "read_rules")


def upgraded_record(content: Content) -> Content:
    if content["version"] == 1:
        content = _record_1_to_2(content)
    if content["version"] == 2:
        content = _record_2_to_3(content)
    return content


def runs_of_format_1(journal: Journal, record: Record) -> dict[Key, Run]:
    """The journal's sound runs. Format 1 had no checksums, so its CSV files fill any gaps."""
    runs = {}
    for agent, opponent, seed, seconds, unplayed, points, curve in journal.rows("runs"):
        with suppress(TypeError, ValueError):
            numbers = np.frombuffer(curve, NUMBERS).reshape(points, -1)
            key = Key(record.games[0].name, agent, opponent, seed)
            runs[key] = Run(seed, {opponent: numbers}, seconds, unplayed)
    planned = record.planned()
    runs = {
        key: runs[key]
        for key in planned
        if key in runs and _is_sound(runs[key].curves[key.opponent], key, record)
    }
    if journal.damaged or len(runs) < len(planned):
        with suppress(OSError, KeyError, ValueError):
            runs |= dict(_from_tables(journal.path.parent, record))
    return runs


def runs_of_format_2(journal: Journal, record: Record) -> dict[Key, Run]:
    scorers = {(each.game, each.label): each.scored_against for each in record.opponents}
    runs = {}
    for head, body in journal.checked("results"):
        game, agent, opponent, seed, points, *values = json.loads(head)
        if scorer := scorers.get((game, opponent)):
            curve = np.frombuffer(body, NUMBERS).reshape(points, -1)
            fields = dict(zip(FIELDS_2, values, strict=False))
            runs[Key(game, agent, opponent, seed)] = Run(seed, {scorer: curve}, **fields)
    return runs


def _record_1_to_2(content: Content) -> Content:
    """The fixed players' regrets were not stored, and are left empty for `recording` to measure."""
    game = content["settings"]["game"]
    tables = tomllib.loads(content["study_file"] or "").get("agents", [])
    specs = {table["label"]: table for table in tables}
    for agent in content["agents"]:
        table = specs.get(agent["label"], {"spec": agent["label"]})
        given = sorted({*split(table["spec"])[1], *table.get("options", ())} - {"view"})
        agent["given"] = given
        agent["plays"] = {game: agent["seeds"]}
        agent["knowledge"] = KNOWLEDGE_1.get(agent["name"], "moves")
        if agent["name"] == "genetic" and agent["options"]["reflex"]:
            agent["knowledge"] = "head start"
        built_in = ":" not in agent["name"]
        agent["origin"] = (
            "custom" if given and built_in else ORIGINS_1.get(agent["name"], "untuned")
        )
    for opponent in content["opponents"]:
        label, best = opponent["label"], opponent["best_score"]
        opponent["game"] = game
        opponent["scored_against"] = label
        opponent["ceiling"] = 1.0 if best is None else best
        opponent["references"] = {}
        opponent["note"] = (
            f"Learning time needs the opponent {label}. Put that file back, and run report."
        )
    for failure in content.get("failures", ()):
        failure["game"] = game
    return content | {"version": 2, "games": [{"name": game, "checksum": None, **GAMES_1[game]}]}


def _record_2_to_3(content: Content) -> Content:
    for agent in content["agents"]:
        agent["options"] = LEFT_TO_SB3.get(agent["name"], {}) | agent["options"]
        agent["plays"] = {
            game: {each["label"]: seeds for each in content["opponents"] if each["game"] == game}
            for game, seeds in agent["plays"].items()
        }
    labels = [agent["label"] for agent in content["agents"]]
    by_name = all(label in BUILT_IN for label in labels) and not content["study_file"]
    return content | {"version": 3, "line_up": labels if by_name else []}


def _from_tables(folder: Path, record: Record) -> Iterator[tuple[Key, Run]]:
    game, planned = record.games[0], set(record.planned())
    labels = {as_text(label): label for key in planned for label in (key.agent, key.opponent)}
    curves, runs = (
        pd.read_csv(folder / name, dtype=str, keep_default_na=False, na_values=[""])
        for name in ("curves.csv", "runs.csv")
    )
    groups: Any = curves.groupby(["agent", "opponent", "seed"])
    for row in runs.to_dict("records"):
        key = Key(game.name, labels[row["agent"]], labels[row["opponent"]], int(row["seed"]))
        rows = groups.get_group((row["agent"], row["opponent"], row["seed"]))
        curve = rows[game.columns].to_numpy(float)
        if key in planned and _is_sound(curve, key, record):
            seconds, unplayed = float(row["seconds"]), int(row["unplayed"])
            yield key, Run(key.seed, {key.opponent: curve}, seconds, unplayed)


def _is_sound(curve: Floats, key: Key, record: Record) -> bool:
    """Does it have all its checkpoints, and do its numbers add up?"""
    last = next(agent.games for agent in record.agents if agent.label == key.agent)
    every = spaced(record.settings["games"], record.settings["checkpoints"])
    points = [point for point in every if point < last] + [last]
    if curve.shape != (len(points), len(record.games[0].columns)):
        return False
    row = dict(zip(record.games[0].columns, curve.T, strict=True))
    return (
        row["games"].tolist() == points
        and (row["won"] + row["drawn"] + row["lost"]).tolist() == points
        and np.allclose(row["win"] + row["draw"] + row["loss"], 1)
        and np.allclose(row["greedy_win"] + row["greedy_draw"] + row["greedy_loss"], 1)
        and not (row["worst_loss"] < row["greedy_loss"] - 1e-9).any()
    )
