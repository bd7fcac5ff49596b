"""`evaluate`: a player's chances against each opponent."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import menace_agents
import menace_gym
from menace_agents import Learner
from menace_agents.core.lookup import find_player, is_saved, refuse_missing_file, seat_note
from menace_app.terminal import complain, say, show_table
from menace_bench.running.opponents import find_opponent
from menace_gym import Game, InputError, get_game
from menace_gym.errors import unknown
from menace_gym.evaluation.scoring import evaluator_class
from menace_gym.opponents.players import OPPONENTS, Player

SAMPLE, SAMPLE_WITH_PERFECT = 2000, 200
Row = dict[str, Any]


def main(
    player: str,
    game: str | Game | None = None,
    opponents: Sequence[str] = OPPONENTS,
    seat: str | None = None,
    games: int | None = None,
    seed: int = 0,
    as_json: bool = False,
) -> None:
    if seed < 0 or (games is not None and games < 1):
        raise InputError("--games is at least 1, and --seed at least 0.")
    if player not in OPPONENTS and not is_saved(player):
        refuse_missing_file(player)
        hint = f"Or give a saved agent's file, from: menace-gym train {player} --save FILE"
        hint = hint if player in menace_agents.names() else "Or give a saved agent's file."
        raise InputError(f"{unknown('player', player, OPPONENTS)} {hint}")
    judged = find_player(player, game)
    if isinstance(judged, Learner):
        game, seat = judged.game, seat or judged.seat
    game, seat = get_game(game or "tictactoe"), seat or "first"
    found = [find_opponent(name, game) for name in opponents]
    rows = score_rows(judged, game, {r.label: r.player(game) for r in found}, seat, games, seed)
    own = seat_note(player, judged.seat, seat) if isinstance(judged, Learner) else None
    for note in filter(None, [own, *(each.note(game, seat) for each in found)]):
        complain(note)
    exact = evaluator_class(game).exact
    if as_json:
        head = {"player": player, "game": game.name, "seat": seat, "exact": exact}
        print(json.dumps(head | {"results": rows}, indent=2))
        return
    kind = "exact" if exact else "sampled, with 95% intervals"
    say(f"{player} at {game.title}, seat {seat}: {kind}", "bold")
    show_scores(rows)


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
        usual = SAMPLE_WITH_PERFECT if "perfect" in (player, opponent.name) else SAMPLE
        found = menace_gym.evaluate(policy, game, opponent, seat, games=games or usual, seed=seed)
        return asdict(found) | {"intervals": found.intervals}

    return [
        {"opponent": name}
        | (
            scores(player, opponent)
            if isinstance(player, str)
            else scores(player.policy, opponent) | {"greedy": scores(player.greedy, opponent)}
        )
        for name, opponent in opponents.items()
    ]


def show_scores(rows: list[Row]) -> None:
    def cells(found: Row) -> list[str]:
        endings = ("win", "draw", "loss")
        if found["games"] is None:
            exact = [f"{found[ending]:.2%}" for ending in endings]
            return [*exact, f"{found['regret']:.4f}", f"{found['worst_loss']:.2%}"]
        bounds = ["{:.1%}-{:.1%}".format(*found["intervals"][ending]) for ending in endings]
        sampled = [
            f"{found[end]:.1%} ({bound})" for end, bound in zip(endings, bounds, strict=True)
        ]
        blunders = "" if found["blunder_rate"] is None else f"{found['blunder_rate']:.1%}"
        return [*sampled, f"{found['games']:,}", blunders]

    last = ["Regret", "Worst loss"] if rows[0]["games"] is None else ["Games", "Blunders"]
    lines = []
    for row in rows:
        lines.append([row["opponent"], "as it is", *cells(row)])
        lines += [["", "greedy", *cells(row["greedy"])]] if "greedy" in row else []
    show_table(["Against", "Playing", "Win", "Draw", "Loss", *last], lines, words=2)
