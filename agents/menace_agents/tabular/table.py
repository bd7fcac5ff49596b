"""A table with a row for each position met, and a number in it for each move."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from menace_agents.core.agent import Arrays, checked
from menace_gym import Game, InputError
from menace_gym.arrays import Bools, Floats, Ints, Position, Positions
from menace_gym.core.tree import keys

MAX_POSITIONS = 1_000_000
"""About 450 MB in Quarto. A full table plays new positions as fresh ones, and forgets them."""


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
        self._numbers: dict[bytes, int] = {}
        self._latest = (0, b""), np.zeros(0, dtype=np.int64)
        self.rows = self.fresh(game.start[None], game.legal(game.start[None]))

    def __len__(self) -> int:
        return len(self._numbers)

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
            rows = [self._numbers.get(key, -1) for key in keys(positions)]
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
            self._write(len(self), self.fresh(positions[new], masks[new]))
            self._numbers.update(zip(keys(positions[new]), found[new].tolist(), strict=True))
        return found

    def row(self, position: Position, mask: Bools, step: int) -> int:
        """The row for one step of a game. Past the limit, each step has a scratch row."""
        known = self._numbers.get(position.tobytes())
        if known is not None:
            return known
        if len(self) < MAX_POSITIONS:
            return int(self.add(position[None], mask[None])[0])
        self._write(len(self) + step, self.fresh(position[None], mask[None]))
        return len(self) + step

    def arrays(self) -> Arrays:
        joined = np.frombuffer(b"".join(self._numbers), np.int8)
        values, masks, _, _, visits = (column[: len(self)] for column in self.rows)
        positions = joined.reshape(-1, len(self.game.start))
        return {"positions": positions, "masks": masks, "values": values, "visits": visits}

    def restore(self, arrays: Arrays) -> None:
        positions = checked(arrays, "positions", (-1, len(self.game.start)), np.int8)
        shape = len(positions), self.game.n_actions
        masks = checked(arrays, "masks", shape, bool)
        if len(set(keys(positions))) < len(positions) or len(positions) > MAX_POSITIONS:
            raise InputError("its table has repeated or too many positions")
        if (masks & ~self.game.legal(positions)).any():
            raise InputError("its table has illegal moves")
        rows = self.add(positions, masks)
        self.rows.values[rows] = checked(arrays, "values", shape, np.float64) * masks
        self.rows.visits[rows] = checked(arrays, "visits", shape[:1], np.int64)

    def _write(self, first: int, rows: Rows) -> None:
        end = first + len(rows.visits)
        if end > len(self.rows.visits):
            size = min(2 * end, MAX_POSITIONS + self.game.longest)
            grown: Any = (np.zeros((size, *part.shape[1:]), part.dtype) for part in self.rows)
            old, self.rows = self.rows, Rows(*grown)
            self._write(0, old)
        for column, part in zip(self.rows, rows, strict=True):
            column[first:end] = part
