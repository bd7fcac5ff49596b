"""`evaluate`: the chances of one or more players against each opponent."""

import json
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import pandas as pd

import menace_gym
from menace_agents import Learner
from menace_agents.core import registry
from menace_agents.core.lookup import find_player, is_saved, respelt, seat_note
from menace_app.terminal import complain, say, show_table
from menace_bench.running.opponents import find_opponent
from menace_bench.storage.csv_files import write_table
from menace_gym import Game, InputError, get_game
from menace_gym.errors import one_of
from menace_gym.evaluation.scoring import evaluator_class
from menace_gym.inputs.files import check_replaceable
from menace_gym.inputs.specs import name_of
from menace_gym.opponents.players import SEATS, Player, get_player, opponents_in

SAMPLE, SAMPLE_WITH_PERFECT = 2000, 200
CSV_HEADINGS = b"player,game,seat,opponent,playing,score,"
ENDINGS = ("win", "draw", "loss")
Row = dict[str, Any]


def main(
    player: Sequence[str],
    game: str | Game | None = None,
    opponents: Sequence[str] = (),
    seat: str | None = None,
    games: int | None = None,
    seed: int = 0,
    as_json: bool = False,
    csv: Path | None = None,
) -> None:
    if seed < 0 or (games is not None and games < 1):
        raise InputError("--games is at least 1, and --seed at least 0.")
    if csv:
        check_replaceable(csv, CSV_HEADINGS, "a table that this command wrote")
    player = [respelt(name) for name in player]
    seat = seat and one_of("seat", seat, SEATS)
    judged: dict[str, str | Learner] = {}
    for name in sorted(player, key=is_saved, reverse=True):  # A saved agent brings its game.
        judged[name] = found = ready_player(name, game)
        game = found.game if isinstance(found, Learner) else game
    game, names = get_game(game or "tictactoe"), list(dict.fromkeys(player))
    usual = dict.fromkeys([*opponents_in(game), *(names if len(names) > 1 else ())])
    faced = [find_opponent(name, game) for name in opponents or usual]
    players, exact = {each.label: each.player(game) for each in faced}, evaluator_class(game).exact

    reports: list[Row] = []
    notes: list[str | None] = []
    for name in names:
        found = judged[name]
        trained = found.seat if isinstance(found, Learner) and is_saved(name) else None
        taken = seat or trained or "first"
        head = {"player": name, "game": game.name, "seat": taken, "exact": exact}
        reports.append(head | {"results": score_rows(found, game, players, taken, games, seed)})
        notes.append(trained and seat_note(name, trained, taken))
        notes.extend(each.note(game, taken) for each in faced)
    for note in filter(None, dict.fromkeys(notes)):
        complain(note)
    if csv:
        write_table(as_table(reports), csv)
    if as_json:
        print(json.dumps(reports if len(reports) > 1 else reports[0], indent=2))
    elif len(reports) > 1:
        say(f"Cross-play at {game.title}: {'exact' if exact else 'sampled'}", "bold")
        show_cross_play(reports)
    else:
        kind = "exact" if exact else "sampled, with 95% intervals"
        say(f"{names[0]} at {game.title}, seat {taken}: {kind}", "bold")
        show_scores(reports[0]["results"])


def ready_player(text: str, game: str | Game | None) -> str | Learner:
    """A player that needs no training: a named one, a saved agent, or one that learns nothing."""
    found = find_player(text, game)
    if isinstance(found, str) or is_saved(text) or not found.agent_spec.learns:
        return found
    saving = " --save FILE" if name_of(text) in registry.BUILT_IN else ""
    raise InputError(
        f"{text} is an agent that has learnt nothing yet. Training it also scores it: "
        f"menace-gym train {shlex.quote(text)}{saving}"
    )


def score_rows(
    player: str | Learner,
    game: Game,
    opponents: Mapping[str, Player],
    seat: str,
    games: int | None = None,
    seed: int = 0,
) -> list[Row]:
    """An `Evaluation` against each opponent. A learner's has its greedy reading inside."""

    def scores(policy: Any, opponent: Player) -> Row:
        named = [each.intended.name for each in (get_player(game, policy), opponent)]
        usual = SAMPLE_WITH_PERFECT if "perfect" in named else SAMPLE
        found = menace_gym.evaluate(policy, game, opponent, seat, games=games or usual, seed=seed)
        return asdict(found) | {"intervals": found.intervals}

    if isinstance(player, str):
        return [{"opponent": name, **scores(player, each)} for name, each in opponents.items()]
    return [
        {"opponent": name, **scores(player.policy, each), "greedy": scores(player.greedy, each)}
        for name, each in opponents.items()
    ]


def show_scores(rows: list[Row]) -> None:
    lines = []
    for row in rows:
        lines.append([row["opponent"], "as it is", *_cells(row).values()])
        if "greedy" in row:
            lines.append(["", "greedy", *_cells(row["greedy"]).values()])
    show_table(["Against", "Playing", *_cells(rows[0])], lines, words=2)


def _cells(found: Row) -> dict[str, str]:
    """One evaluation, by the headings of its columns."""
    if found["games"] is None:
        cells = {ending.title(): f"{found[ending]:.2%}" for ending in ENDINGS}
        cells["Regret"] = f"{found['regret']:.4f}"
        cells["Worst loss"] = f"{found['worst_loss']:.2%}"
        return cells
    cells = {}
    for ending in ENDINGS:
        low, high = found["intervals"][ending]
        cells[ending.title()] = f"{found[ending]:.1%} ({low:.1%}-{high:.1%})"
    cells["Games"] = f"{found['games']:,}"
    if found["blunder_rate"] is not None:
        cells["Blunders"] = f"{found['blunder_rate']:.1%}"
    return cells


def readings(row: Row) -> dict[str, Row]:
    """A row's evaluations, by how the player plays."""
    return {"as it is": row} | ({"greedy": row["greedy"]} if "greedy" in row else {})


def show_cross_play(reports: list[Row]) -> None:
    lines = []
    for report in reports:
        columns = [readings(row) for row in report["results"]]
        for place, playing in enumerate(columns[0]):
            scores = [column[playing]["win"] - column[playing]["loss"] for column in columns]
            head = ["", ""] if place else [report["player"], report["seat"]]
            lines.append([*head, playing, *(f"{score:+z.4f}" for score in scores)])
    opponents = [row["opponent"] for row in reports[0]["results"]]
    show_table(["Player", "Seat", "Playing", *opponents], lines, words=3)
    say("A score is the row's chance to win minus its chance to lose, against the column.", "dim")


def as_table(reports: list[Row]) -> pd.DataFrame:
    """A line for each player, opponent and way of playing."""
    return pd.DataFrame(
        {key: report[key] for key in ("player", "game", "seat")}
        | {"opponent": row["opponent"], "playing": playing, "score": found["win"] - found["loss"]}
        | {field.name: found[field.name] for field in fields(menace_gym.Evaluation)}
        for report in reports
        for row in report["results"]
        for playing, found in readings(row).items()
    )
