"""Tic-tac-toe boards as text and as pictures. X always moves first."""

import numpy as np

from menace_gym.arrays import Axes, Position
from menace_gym.core import grid
from menace_gym.errors import InputError

SQUARES = [str(square) for square in range(9)]


def read(text: str) -> list[int]:
    """A board typed as marks, or as the nine numbers of an observation.

    >>> read("x../.o./..x") == read("-1,0,0, 0,1,0, 0,0,-1")
    True
    """
    if (numbers := grid.read_numbers(text)) is not None:
        return numbers
    board = grid.read_marks(text, ("X", "O"))
    crosses, noughts = board.count(1), board.count(-1)
    if len(board) == 9 and crosses - noughts not in (0, 1):
        raise InputError(f"X moves first, so there cannot be {crosses} X and {noughts} O.")
    return board if crosses == noughts else [-mark for mark in board]


def marks(position: Position, seat: int | None = None) -> list[str]:
    """Each square as "X", "O" or ""."""
    own_is_second = np.count_nonzero(position) % 2 if seat is None else seat
    return [("", "O", "X")[v] if own_is_second else ("", "X", "O")[v] for v in position]


def text(position: Position, seat: int | None = None) -> str:
    """The board, with its number on each empty square."""
    return grid.text(marks(position, seat), SQUARES, 3)


def draw(axes: Axes, position: Position, seat: int | None = None) -> None:
    grid.draw(axes, marks(position, seat), SQUARES, 3)
