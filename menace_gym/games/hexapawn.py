"""Hexapawn, from M. Gardner's "Mathematical Games" (Scientific American, March 1962).

0 1 2    A board holds +1 for the mover's pawns, which always go up, and -1 for the other's.
3 4 5    Action 3 * (square - 3) + d moves the pawn on a square up and to the left (d = 0),
6 7 8    straight up (1), or up and to the right (2).
"""

import numpy as np

from menace_gym.arrays import Position
from menace_gym.game import Ending, PlainGame
from menace_gym.rules import PASSED, WON
from menace_gym.symmetry import permuting

OWN, EMPTY, OTHER = 1, 0, -1


def squares_of(action: int) -> tuple[int, int]:
    """Where an action moves from, and to."""
    origin, slant = 3 + action // 3, action % 3 - 1
    return origin, origin - 3 + slant


class Hexapawn(PlainGame):
    """A pawn steps forward to an empty square, or captures diagonally forward. You win by
    reaching the far row, or by leaving the other side no move. White moves first.
    """

    start = np.repeat(np.int8([OTHER, EMPTY, OWN]), 3)  # type: ignore[arg-type]
    n_actions = 18
    shape = (3, 3)
    marks = ("W", "B")
    symmetries = permuting(
        cells=[range(9), [2, 1, 0, 5, 4, 3, 8, 7, 6]],
        actions=[range(18), [*range(8, -1, -1), *range(17, 8, -1)]],
    )

    def moves(self, position: list[int]) -> list[int]:
        legal = []
        for action in range(self.n_actions):
            origin, target = squares_of(action)
            on_board = target // 3 == origin // 3 - 1
            needed = EMPTY if target == origin - 3 else OTHER
            if on_board and position[origin] == OWN and position[target] == needed:
                legal.append(action)
        return legal

    def move(self, position: list[int], action: int) -> tuple[list[int], int]:
        origin, target = squares_of(action)
        position[origin], position[target] = EMPTY, OWN
        won = target < 3 or not self.moves(self.other_side(position))
        return position, WON if won else PASSED

    def other_side(self, position: list[int]) -> list[int]:
        return [-entry for entry in reversed(position)]

    def fault(self, position: Position) -> str | None:
        fault = super().fault(position)
        return fault and f"{fault}. Turn the board so that the mover's pawns go up"

    def ending(self, position: Position) -> Ending | None:
        for square in np.flatnonzero(position == -self.start):
            if position[square] != EMPTY:
                return Ending((int(square),), "a pawn on the far row")
        return None

    def action_squares(self, position: Position, action: int) -> tuple[int, int]:
        return squares_of(action)

    def action_name(self, action: int) -> str:
        return "square {} to {}".format(*squares_of(action))
