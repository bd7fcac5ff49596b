"""Tic-tac-toe: small enough that every policy can be evaluated exactly."""

import numpy as np

from menace_gym.arrays import Ints, Position, Positions
from menace_gym.core import grid
from menace_gym.errors import InputError
from menace_gym.game import FULL_BOARD, Ending, Game
from menace_gym.games.placing import fault_of_counts
from menace_gym.games.tictactoe.rules import LINES, RULES
from menace_gym.listing import fault_of_ending
from menace_gym.symmetry import permuting, square_symmetries


class TicTacToe(Game):
    """Three in a line win. X moves first."""

    title = "tic-tac-toe"
    rules = RULES
    start = np.zeros(9, dtype=np.int8)
    low, high = -1, 1
    n_actions = 9
    longest = 5
    steps_per_turn = 1
    shape = (3, 3)
    lines = LINES
    small = True
    symmetries = permuting(square_symmetries(3))

    def turns(self, positions: Positions) -> Ints:
        return np.asarray(np.count_nonzero(positions, axis=1))

    def ending(self, position: Position) -> Ending | None:
        complete = LINES[abs(position[LINES].sum(axis=1)) == 3]
        if len(complete):
            return Ending(tuple(complete[0].tolist()), "three in a line")
        return FULL_BOARD if position.all() else None

    def fault(self, position: Position) -> str | None:
        return fault_of_counts(position) or fault_of_ending(self.ending(position))

    def read(self, text: str) -> list[int]:
        """A board typed as marks, or as the nine numbers of an observation.

        >>> TicTacToe().read("x../.o./..x")
        [-1, 0, 0, 0, 1, 0, 0, 0, -1]
        """
        if (numbers := grid.read_numbers(text)) is not None:
            return numbers
        board = grid.read_marks(text, ("X", "O"))
        crosses, noughts = board.count(1), board.count(-1)
        if len(board) == 9 and crosses - noughts not in (0, 1):
            raise InputError(f"X moves first, so there cannot be {crosses} X and {noughts} O.")
        return board if crosses == noughts else [-mark for mark in board]

    def words(self, position: Position, seat: int | None = None) -> list[str]:
        own_is_second = np.count_nonzero(position) % 2 if seat is None else seat
        letters = {0: "", 1: "O", -1: "X"} if own_is_second else {0: "", 1: "X", -1: "O"}
        return [letters[mark] for mark in position]
