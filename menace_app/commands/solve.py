"""`solve`: the value of every move in a position."""

import json

import numpy as np

from menace_app.terminal import progress_bar, say, show_table
from menace_gym import Game, get_game
from menace_gym.evaluation.scoring import VERDICTS
from menace_gym.listing import need_solver
from menace_gym.opponents.players import SEAT_NAMES


def main(position: list[str], as_json: bool, game: str | Game = "tictactoe") -> None:
    game = get_game(game)
    need_solver(game)
    board = game.position(" ".join(position))
    with progress_bar() as bar:
        row = bar.add_task("Moves solved", total=None)
        values = game.solve(board, lambda done, n: bar.update(row, completed=done, total=n))
    if as_json:
        listed = [None if np.isnan(value) else int(value) for value in values]
        print(json.dumps({"position": board.tolist(), "values": listed}))
        return
    say(game.text(board) + "\n")
    rows = []
    for action in np.flatnonzero(~np.isnan(values)).tolist():
        value = int(values[action])
        rows.append((game.move_name(board, action), VERDICTS[value], f"{value:+}" if value else 0))
    show_table(["Move", "With perfect play", "Value"], rows, words=2)
    seat = SEAT_NAMES[game.turns(board[None])[0] % 2]
    verdict = VERDICTS[int(np.nanmax(values))]
    say(f"\nThe {seat} player is to move, and {verdict} with perfect play.")
