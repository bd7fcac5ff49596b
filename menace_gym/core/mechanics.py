"""A game's positions and moves: what it declares, and its rules applied to batches."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from menace_gym import audit
from menace_gym.arrays import Bools, Ints, Position, Positions
from menace_gym.errors import InputError
from menace_gym.rules import BatchRules, Kernels, Rules, as_kernels, for_batches, for_one
from menace_gym.symmetry import Symmetries, permuting


class Mechanics(ABC):
    name: str
    """The game's spec, with its options spelt in one way."""
    title: str
    env_id: str
    rules: Rules
    """A game has these, or else `kernels` of its own."""
    start: Position
    written_start: Any
    """As its author wrote it, before it became an array."""
    low: int
    high: int
    """Every entry of a position lies in `low..high`."""
    n_actions: int
    lines: Ints = np.zeros((0, 0), np.int64)
    """The squares of each line, if the game has lines. A square is an index into the position."""

    @cached_property
    def features(self) -> NDArray[np.float32]:
        """How `OneHot` writes an entry `v`: row `v`, a negative `v` counting from the end."""
        return np.eye(max(self.high, 0) - min(self.low, 0) + 1, dtype=np.float32)

    @cached_property
    def kernels(self) -> Kernels:
        """The rules, to be inlined into compiled loops. Each takes `parameters` last."""
        return as_kernels(self.rules)

    @cached_property
    def parameters(self) -> Any:
        """What tells this game from others with the same kernels: numbers, arrays and tuples."""
        return 0

    @property
    def compiled(self) -> Kernels:
        """The kernels, to be called from Python on one position."""
        if watcher := audit.of_caller():
            watcher.took_kernels = True
        return self._compiled

    @cached_property
    def _compiled(self) -> Kernels:
        return for_one(self.kernels)

    @cached_property
    def _batched(self) -> BatchRules:
        return for_batches(self.kernels, self.parameters)

    @cached_property
    def symmetries(self) -> Symmetries:
        """The whole symmetry group. By default there is no symmetry."""
        return permuting([range(len(self.start))], [range(self.n_actions)])

    @abstractmethod
    def turns(self, positions: Positions) -> Ints:
        """How many turns both players together have finished. Even means the first seat moves."""

    @abstractmethod
    def fault(self, position: Position) -> str | None:
        """Why no move can be due in a position of the right length and range, if none can."""

    def observation_space(self) -> spaces.Box:
        return spaces.Box(self.low, self.high, self.start.shape, np.int8)

    def action_space(self) -> "spaces.Discrete[np.int64]":  # Not generic in Gymnasium 1.1.
        return spaces.Discrete(self.n_actions)

    def legal(self, positions: Positions) -> Bools:
        """The legal moves of unfinished positions."""
        masks = np.empty((len(positions), self.n_actions), dtype=bool)
        self._batched.legal(self.batch(positions), masks)
        return masks

    def careful(self, positions: Positions) -> Bools:
        """The moves that the careful opponent picks among."""
        masks = np.empty((len(positions), self.n_actions), dtype=bool)
        self._batched.careful(self.batch(positions), masks)
        if watcher := audit.of_caller():  # To tell, it has tried every legal move.
            watcher.simulated += int(self.legal(positions).sum())
        return masks

    def play(self, positions: Positions, actions: ArrayLike) -> tuple[Positions, Ints]:
        """The positions after legal moves, still on the mover's side, and what each led to."""
        after, moves = self.batch(positions), np.array(actions, dtype=np.int64)
        in_range = moves.shape == (len(after),) and ((moves >= 0) & (moves < self.n_actions)).all()
        if not in_range or not self.legal(after)[np.arange(len(after)), moves].all():
            raise InputError("play takes one legal move for each position.")
        if watcher := audit.of_caller():
            watcher.simulated += len(after)
        return after, self._batched.play(after, moves)

    def swap_sides(self, positions: Positions) -> Positions:
        """The positions as the other player sees them."""
        swapped = self.batch(positions)
        self._batched.swap_sides(swapped)
        return swapped

    def batch(self, positions: ArrayLike) -> Positions:
        """A copy of some positions that is safe to hand to compiled code."""
        batch = np.asarray(positions)
        if batch.shape[1:] != self.start.shape:
            raise InputError(
                f"Positions of {self.title} have shape (n, {len(self.start)}), not {batch.shape}."
            )
        if batch.size and not self.low <= batch.min() <= batch.max() <= self.high:
            raise InputError(f"A position holds numbers from {self.low} to {self.high}.")
        return np.array(batch, dtype=np.int8, order="C")
