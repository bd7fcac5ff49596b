"""The rules of tic-tac-toe. A board holds +1 for the mover's marks and -1 for the other's.

0 1 2
3 4 5
6 7 8
"""

import numpy as np

from menace_gym.arrays import Bools, Position
from menace_gym.jit import rule
from menace_gym.rules import DRAWN, PASSED, WON, Rules

OWN, EMPTY, OTHER = 1, 0, -1
LINES = np.array(
    [[0, 1, 2], [3, 4, 5], [6, 7, 8], [0, 3, 6], [1, 4, 7], [2, 5, 8], [0, 4, 8], [2, 4, 6]]
)


@rule
def completes(board: Position, square: int, mark: int) -> bool:
    """Is `square` on a line whose other two squares hold `mark`?"""
    for a, b, c in LINES:
        if square in (a, b, c) and board[a] + board[b] + board[c] - board[square] == 2 * mark:
            return True
    return False


@rule
def legal(board: Position, mask: Bools) -> None:
    for square in range(9):
        mask[square] = board[square] == EMPTY


@rule
def careful(board: Position, mask: Bools) -> None:
    """Win if possible, else block, else anything."""
    for mark in (OWN, OTHER):
        for square in range(9):
            mask[square] = board[square] == EMPTY and completes(board, square, mark)
        if mask.any():
            return
    legal(board, mask)


@rule
def play(board: Position, square: int) -> int:
    board[square] = OWN
    if completes(board, square, OWN):
        return WON
    return DRAWN if board.all() else PASSED


@rule
def swap_sides(board: Position) -> None:
    for square in range(9):
        board[square] = -board[square]


RULES = Rules(legal, careful, play, swap_sides)
