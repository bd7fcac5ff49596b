"""`evaluate` and `solve` in a terminal."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

import menace_agents
import menace_gym
from menace_agents import Learner
from menace_agents.finding import find_player, is_saved, seat_note
from menace_app.terminal import complain, progress_bar, say, show_table
from menace_bench.rivals import find_rival
from menace_gym import Game, InputError, get_game
from menace_gym.errors import unknown
from menace_gym.evaluation import VERDICTS
from menace_gym.players import OPPONENTS, SEAT_NAMES, Player

SAMPLE, SAMPLE_WITH_PERFECT = 2000, 200
Row = dict[str, Any]


def evaluate(
    player: str,
    game: str | None = None,
    opponents: Sequence[str] = OPPONENTS,
    seat: str | None = None,
    games: int | None = None,
    seed: int = 0,
    as_json: bool = False,
) -> None:
    if seed < 0 or (games is not None and games < 1):
        raise InputError("--games is at least 1, and --seed at least 0.")
    if player not in OPPONENTS and not is_saved(player):
        if Path(player).suffix and not Path(player).exists():
            raise InputError(f"There is no file {player}.")
        hint = f"Or give a saved agent's file, from: menace-gym train {player} --save FILE"
        hint = hint if player in menace_agents.names() else "Or give a saved agent's file."
        raise InputError(f"{unknown('player', player, OPPONENTS)} {hint}")
    judged = find_player(player, game)
    if isinstance(judged, Learner):
        game, seat = judged.game.name, seat or judged.seat
    rules, seat = get_game(game or "tictactoe"), seat or "first"
    rivals = [find_rival(name, rules) for name in opponents]
    rows = score_rows(judged, rules, {r.label: r.player(rules) for r in rivals}, seat, games, seed)
    own = seat_note(player, judged.seat, seat) if isinstance(judged, Learner) else None
    for note in filter(None, [own, *(rival.note(rules, seat) for rival in rivals)]):
        complain(note)
    if as_json:
        head = {"player": player, "game": rules.name, "seat": seat, "exact": rules.small}
        print(json.dumps(head | {"results": rows}, indent=2))
        return
    kind = "exact" if rules.small else "sampled, with 95% intervals"
    say(f"{player} at {rules.title}, seat {seat}: {kind}", "bold")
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


def solve(text: str, game: str, as_json: bool) -> None:
    rules = get_game(game)
    position = rules.position(text)
    with progress_bar() as bar:
        row = bar.add_task("Moves solved", total=None)
        values = rules.solve(position, lambda done, n: bar.update(row, completed=done, total=n))
    if as_json:
        listed = [None if np.isnan(value) else int(value) for value in values]
        print(json.dumps({"position": position.tolist(), "values": listed}))
        return
    say(rules.text(position) + "\n")
    moves = np.flatnonzero(~np.isnan(values)).tolist()
    rows = [(rules.action_name(a), VERDICTS[int(values[a])], f"{int(values[a]):+}") for a in moves]
    show_table(
        ["Move", "With perfect play", "Value"], [(*r[:2], r[2].replace("+0", "0")) for r in rows], 2
    )
    seat = SEAT_NAMES[rules.turns(position[None])[0] % 2]
    say(
        f"\nThe {seat} player is to move, and {VERDICTS[int(np.nanmax(values))]} with perfect play."
    )
