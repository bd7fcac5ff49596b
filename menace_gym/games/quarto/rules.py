"""The rules of Quarto. A position is 16 squares, then the piece in hand; 0 is no piece.

 0  1  2  3
 4  5  6  7
 8  9 10 11
12 13 14 15

Pieces are 1..16, and the four attributes of piece p are the bits of p - 1.
Action s places the piece in hand on square s. Action GIVE + p gives piece p.
"""

import numpy as np

from menace_gym.arrays import Bools, Position
from menace_gym.jit import rule
from menace_gym.rules import AGAIN, DRAWN, PASSED, WON, Rules

NONE, GIVE, HAND = 0, 15, 16
GRID = np.arange(16).reshape(4, 4)
LINES = np.array([*GRID, GRID.diagonal(), *GRID.T, np.fliplr(GRID).diagonal()])

TRAITS = np.array([0] + [bits | (bits ^ 15) << 4 for bits in range(16)])
"""A bit for each attribute that a piece has, and one for each that it lacks. An empty square
has no traits, so a line wins exactly when the AND of its four squares' traits is not 0."""

PARTNERS = np.array(
    [np.resize([line[line != s] for line in LINES if s in line], (3, 3)) for s in range(16)],
    dtype=np.uint8,
)
"""The other three squares of each line through a square. Off the diagonals, one is repeated."""


@rule
def traits_on(position: Position, square: int) -> int:
    return int(TRAITS[np.uint8(position[square])])


@rule
def winning_traits(position: Position, square: int) -> int:
    """A piece on `square` completes a winning line if it has any of these traits."""
    traits = 0
    for line in range(3):
        shared = 255
        for partner in range(3):
            shared &= traits_on(position, PARTNERS[square, line, partner])
        traits |= shared
    return traits


@rule
def legal(position: Position, mask: Bools) -> None:
    placing = position[HAND] != NONE
    used = 0
    for square in range(16):
        mask[square] = placing & (position[square] == NONE)
        used |= 1 << int(position[square])
    for piece in range(1, 17):
        mask[GIVE + piece] = (not placing) & (used >> piece & 1 == 0)


@rule
def careful(position: Position, mask: Bools) -> None:
    """Win if possible, else any square. Give a piece that cannot win at once, else any piece."""
    legal(position, mask)
    preferred = deadly = 0
    for square in range(16):
        if position[square] == NONE:
            traits = winning_traits(position, square)
            deadly |= traits
            preferred |= int(traits & traits_on(position, HAND) != 0) << square
    for piece in range(1, 17):
        preferred |= int(mask[GIVE + piece] & (TRAITS[piece] & deadly == 0)) << GIVE + piece
    if preferred:
        for action in range(32):
            mask[action] = preferred >> action & 1


@rule
def play(position: Position, action: int) -> int:
    if action > GIVE:
        position[HAND] = action - GIVE
        return PASSED
    position[action] = position[HAND]
    position[HAND] = NONE
    if winning_traits(position, action) & traits_on(position, action):
        return WON
    empty = 0
    for square in range(16):
        empty += position[square] == NONE
    return AGAIN if empty else DRAWN


@rule
def swap_sides(position: Position) -> None:
    """The pieces belong to nobody, so both players see the same position."""


RULES = Rules(legal, careful, play, swap_sides)
