"""The board from the person's side, who may sit opposite the machine."""

from functools import cache
from math import ceil, prod
from typing import NamedTuple

import numpy as np

from menace_gym import Game
from menace_gym.arrays import Position
from menace_gym.opponents.match import Match
from menace_gym.pictures import board_shape

MAX_IN_A_ROW = 6
"""For the entries of a position that is no board."""


class Move(NamedTuple):
    name: str
    origin: int | None
    target: int | None
    """The squares that it goes from and to, if it has any."""


def shape_of(game: Game) -> tuple[int, int]:
    if game.shape or len(game.lines):
        return board_shape(game)
    return ceil(len(game.start) / MAX_IN_A_ROW), min(len(game.start), MAX_IN_A_ROW)


@cache
def facing(game: Game) -> list[int]:
    """Where one player sees each of the other's squares. In Hexapawn they sit opposite."""
    # Games do not declare it. So some random games are seen from both sides, and the answer is the
    # first way of turning the board that always makes one view of the other.
    rng, views = np.random.default_rng(0), []
    for _ in range(5):
        match = Match(game)
        while not match.over:
            views.append([np.array(game.words(match.seen_by(seat), seat)) for seat in (0, 1)])
            match.play(int(rng.choice(np.flatnonzero(match.mask()))))
    if game.shape:
        grid = np.arange(prod(game.shape)).reshape(game.shape)
        for way in (grid, grid[::-1, ::-1], grid[::-1], grid[:, ::-1], grid.T):
            if all((one[way.ravel()] == other[: grid.size]).all() for one, other in views):
                return list(way.ravel().tolist())
    return list(range(min(prod(shape_of(game)), len(game.start))))


def as_seen(game: Game, position: Position, action: int, machines: bool = False) -> Move:
    """A legal move of the person's, or of the machine's in a position that is from its side."""
    ends = game.action_squares(position, action)
    origin, target = (None if square is None else int(square) for square in ends)
    own = Move(game.move_name(position, action), origin, target)
    if not machines:
        return own
    origin = None if origin is None else facing(game)[origin]
    target = None if target is None else facing(game)[target]
    if (origin, target) == (own.origin, own.target):
        return own
    # The game's own name is for the machine's side of the board.
    name = f"square {target}" if origin is None else f"square {origin} to {target}"
    return Move(name, origin, target)
