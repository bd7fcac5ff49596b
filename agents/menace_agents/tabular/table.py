"""A table with a row for each position met, and a number in it for each move."""

import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from menace_agents.core.agent import Arrays, checked
from menace_gym import Game, InputError
from menace_gym.arrays import Bools, Floats, Ints, Position, Positions
from menace_gym.core.tree import keys

MAX_POSITIONS = 1_000_000
"""For a game too large to list: about 450 MB in Quarto. A full table plays new positions as
fresh ones, and forgets them."""


class Rows(NamedTuple):
    values: Floats
    """Beads, odds or action values."""
    masks: Bools
    start: Floats
    """What each move of the row began with."""
    forced: Bools
    """Is there only one legal move?"""
    visits: Ints


class Table:
    """`start` gives the starting number for positions, from how many turns the mover has had."""

    def __init__(self, game: Game, start: Callable[[Ints], Floats]) -> None:
        self.game, self._start = game, start
        self.limit = sys.maxsize if game.small else MAX_POSITIONS
        self.size = 0
        """The rows in use, in the order in which they were met. There may be room for more."""
        self.positions = np.zeros((1, len(game.start)), np.int8)
        moves = 1, game.n_actions
        self.rows = Rows(
            np.zeros(moves), np.zeros(moves, bool), np.zeros(1), np.zeros(1, bool), np.zeros(1, int)
        )
        self._numbers: dict[bytes, int] = {}
        self._latest = (0, b""), np.zeros(0, dtype=np.int64)

    def __len__(self) -> int:
        return self.size

    def fresh(self, positions: Positions, masks: Bools) -> Rows:
        """Rows that have learnt nothing."""
        start = self._start(self.game.turns(positions) // 2)
        forced = self.game.legal(positions).sum(axis=1) == 1
        visits = np.zeros(len(positions), dtype=np.int64)
        return Rows(masks * start[:, None], masks.copy(), start, forced, visits)

    def find(self, positions: Positions) -> Ints:
        """Each position's row, or -1."""
        # Each reading asks about the same positions as the last, and a table only grows.
        question = len(self), positions.tobytes()
        if question != self._latest[0]:
            numbers = self._index()
            rows = [numbers.get(key, -1) for key in keys(positions)]
            self._latest = question, np.array(rows, dtype=np.int64)
        return self._latest[1].copy()

    def values(self, positions: Positions, masks: Bools) -> Floats:
        """Each position's numbers. Looking adds no rows."""
        found = self.find(positions)
        values = self.rows.values[found]
        if (new := found < 0).any():
            values[new] = self.fresh(positions[new], masks[new]).values
        return values

    def add(self, positions: Positions, masks: Bools) -> Ints:
        """The rows of some distinct positions, which are added where they are new."""
        found = self.find(positions)
        if (new := found < 0).any():
            found[new] = len(self) + np.arange(new.sum())
            self._write(len(self), positions[new], masks[new])
            self.size += int(new.sum())
        return found

    def row(self, position: Position, mask: Bools, step: int) -> int:
        """The row for one step of a game. Past the limit, each step has a scratch row."""
        known = self._index().get(position.tobytes())
        if known is not None:
            return known
        has_room = len(self) < self.limit
        row = len(self) if has_room else len(self) + step
        self._write(row, position[None], mask[None])
        self.size += has_room
        return row

    def arrays(self) -> Arrays:
        values, masks, _, _, visits = (column[: len(self)] for column in self.rows)
        positions = self.positions[: len(self)]
        return {"positions": positions, "masks": masks, "values": values, "visits": visits}

    def restore(self, arrays: Arrays) -> None:
        positions = checked(arrays, "positions", (-1, len(self.game.start)), np.int8)
        shape = len(positions), self.game.n_actions
        masks = checked(arrays, "masks", shape, bool)
        if len(set(keys(positions))) < len(positions) or len(positions) > self.limit:
            raise InputError("its table has repeated or too many positions")
        if (masks & ~self.game.legal(positions)).any():
            raise InputError("its table has illegal moves")
        rows = self.add(positions, masks)
        self.rows.values[rows] = checked(arrays, "values", shape, np.float64) * masks
        self.rows.visits[rows] = checked(arrays, "visits", shape[:1], np.int64)

    def reserve(self, rows: int) -> None:
        """Make room for so many rows in all."""
        if rows > len(self.positions):
            room = max(rows, min(2 * len(self.positions), self.limit + self.game.longest))
            self.positions = _lengthened(self.positions, room)
            self.rows = Rows(*(_lengthened(column, room) for column in self.rows))

    def _write(self, first: int, positions: Positions, masks: Bools) -> None:
        end = first + len(positions)
        self.reserve(end)
        self.positions[first:end] = positions
        for column, part in zip(self.rows, self.fresh(positions, masks), strict=True):
            column[first:end] = part

    def _index(self) -> dict[bytes, int]:
        """Each position's row. Compiled code adds rows without it, so it catches up on demand."""
        if (known := len(self._numbers)) < self.size:
            added = keys(self.positions[known : self.size])
            self._numbers.update(zip(added, range(known, self.size), strict=True))
        return self._numbers


def _lengthened(column: NDArray[Any], length: int) -> NDArray[Any]:
    longer = np.zeros((length, *column.shape[1:]), column.dtype)
    longer[: len(column)] = column
    return longer
