"""`solve`: the value of every move in a position."""

import json

import numpy as np

from menace_app.terminal import progress_bar, say, show_table
from menace_gym import Game, get_game
from menace_gym.arrays import Position
from menace_gym.evaluation.scoring import VERDICTS
from menace_gym.opponents.players import SEAT_NAMES


def main(position: list[str], as_json: bool, game: str = "tictactoe") -> None:
    _show(get_game(game), get_game(game).position(" ".join(position)), as_json)


def _show(game: Game, position: Position, as_json: bool) -> None:
    with progress_bar() as bar:
        row = bar.add_task("Moves solved", total=None)
        values = game.solve(position, lambda done, n: bar.update(row, completed=done, total=n))
    if as_json:
        listed = [None if np.isnan(value) else int(value) for value in values]
        print(json.dumps({"position": position.tolist(), "values": listed}))
        return
    say(game.text(position) + "\n")
    moves = np.flatnonzero(~np.isnan(values)).tolist()
    rows = [(game.action_name(a), VERDICTS[int(values[a])], f"{int(values[a]):+}") for a in moves]
    show_table(
        ["Move", "With perfect play", "Value"], [(*r[:2], r[2].replace("+0", "0")) for r in rows], 2
    )
    seat = SEAT_NAMES[game.turns(position[None])[0] % 2]
    say(
        f"\nThe {seat} player is to move, and {VERDICTS[int(np.nanmax(values))]} with perfect play."
    )
