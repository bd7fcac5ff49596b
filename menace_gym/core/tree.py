"""Every position of a small game, as tables built from its plain rules."""

from functools import cached_property

import numpy as np

from menace_gym import audit
from menace_gym.arrays import Floats, Ints, Position, Positions
from menace_gym.core.mechanics import Mechanics
from menace_gym.errors import InputError
from menace_gym.rules import AGAIN, LOST, PASSED, REWARDS, WON


def keys(positions: Positions) -> list[bytes]:
    """One dictionary key for each position of a batch."""
    rows = np.ascontiguousarray(positions, dtype=np.int8)
    found: list[bytes] = rows.view(f"V{rows.shape[1]}").ravel().tolist()
    return found


class Tree:
    """The positions in which a move is due, numbered so that every move leads to a later one.

    Attributes:
        positions: those positions; number 0 is the start.
        boards: the same, followed by all else that a player can be shown when a game ends.
        masks: the legal moves of each position.
        results: what each move leads to; an illegal move is `LOST`.
        after: the board after each move, as the next player to move sees it. When the game
            is over that is the mover's side.
        swapped: the number of each board as the other player sees it.
        seats: who moves in each position, 0 or 1.
    """

    def __init__(self, game: Mechanics) -> None:
        self.positions = _positions(game)
        self.masks = game.legal(self.positions)
        self.seats = game.turns(self.positions) % 2
        rows, actions = np.nonzero(self.masks)
        children, results = _children(game, self.positions)

        seen = np.concatenate([self.positions, children])
        seen = np.concatenate([seen, game.swap_sides(seen)])
        self.boards = _distinct(seen)
        self._numbers = {key: number for number, key in enumerate(keys(self.boards))}
        self.swapped = self.numbers(game.swap_sides(self.boards))
        self.results = np.full(self.masks.shape, LOST)
        self.results[rows, actions] = results
        self.after = np.repeat(np.arange(len(self.positions))[:, None], game.n_actions, axis=1)
        self.after[rows, actions] = self.numbers(children)
        for table in vars(self).values():
            if isinstance(table, np.ndarray):
                table.flags.writeable = False

    def number(self, board: Position) -> int:
        """Where a board stands in `boards`."""
        try:
            return self._numbers[board.tobytes()]
        except KeyError:
            raise InputError(f"No game passes through {board.tolist()}.") from None

    def numbers(self, boards: Positions) -> Ints:
        """Where each board of a batch stands in `boards`."""
        try:
            return np.array([self._numbers[key] for key in keys(boards)], dtype=np.int64)
        except KeyError as error:
            board = np.frombuffer(error.args[0], np.int8)
            raise InputError(f"No game passes through {board.tolist()}.") from None

    @property
    def values(self) -> Floats:
        """Each move's value under perfect play, and NaN where it is illegal."""
        audit.report(audit.SOLVER)
        return self._values

    @cached_property
    def _values(self) -> Floats:
        at_once = np.where(self.masks, np.take(REWARDS, self.results), np.nan)
        sign = (self.results == AGAIN).astype(float) - (self.results == PASSED)
        following = np.where(self.results < WON, self.after, 0)
        values = at_once
        while True:  # Each sweep settles one more move, counted back from the end.
            deeper = at_once + sign * np.nanmax(values, axis=1)[following]
            if np.array_equal(deeper, values, equal_nan=True):
                return values
            values = deeper


def _distinct(positions: Positions) -> Positions:
    """The first of each position, in order."""
    joined = bytearray().join(dict.fromkeys(keys(positions)))
    return np.frombuffer(joined, np.int8).reshape(-1, positions.shape[1])


def _children(game: Mechanics, positions: Positions) -> tuple[Positions, Ints]:
    rows, actions = np.nonzero(game.legal(positions))
    children, results = game.play(positions[rows], actions)
    children[results == PASSED] = game.swap_sides(children[results == PASSED])
    return children, results


def _positions(game: Mechanics) -> Positions:
    layers = [game.start[None]]
    while len(layers[-1]):
        children, results = _children(game, layers[-1])
        layers.append(_distinct(children[results < WON]))
    # A position that can be reached in several layers belongs to the last of them.
    return _distinct(np.concatenate(layers)[::-1])[::-1].copy()
