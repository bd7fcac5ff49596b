"""Symmetries of a game, and one representative for each class of symmetric positions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from menace_gym.arrays import Bools, Floats, Ints, Positions

__all__ = ["Shown", "Symmetries", "canonical_by_trial", "permuting", "square_symmetries"]

MAX_REMEMBERED = 12_000
"""How many boards may have an entry in a dict, which is quicker to ask about one at a time."""


class Shown(NamedTuple):
    """A batch of positions as an agent is shown them."""

    positions: Positions
    masks: Bools
    """The moves on offer, in the shown position's numbering."""
    actions: Ints
    """`actions[i, a]` is the real move that the shown move `a` stands for."""

    def for_real_moves(self, answers: Floats) -> Floats:
        """Numbers that were given for the shown moves, in the order of the real ones."""
        real = np.empty(self.masks.shape)
        np.put_along_axis(real, self.actions, answers, axis=1)
        return real


@dataclass(frozen=True)
class Symmetries:
    """A group of symmetries, one a row. Row 0 is the identity."""

    cells: Ints
    """Entry `i` of the shown position comes from entry `cells[s, i]` of the real one."""
    values: NDArray[np.int8]
    """A real entry `v` is shown as `values[s, v]`; a negative `v` counts from the end."""
    actions: Ints
    """The shown action `a` stands for the real action `actions[s, a]`."""

    def __len__(self) -> int:
        return len(self.cells)

    def apply(self, which: int | Ints, positions: Positions) -> Positions:
        """Positions through one symmetry, or each through its own."""
        each = np.broadcast_to(which, len(positions))
        moved = np.take_along_axis(positions, self.cells[each], axis=1)
        return np.asarray(self.values[each[:, None], moved])

    def images(self, positions: Positions) -> NDArray[np.int8]:
        """Each position through every symmetry: shape (n, symmetries, d)."""
        return self.values[np.arange(len(self))[:, None], positions[:, self.cells]]

    def show(self, which: int | Ints, positions: Positions, masks: Bools) -> Shown:
        """Positions and their masks through one symmetry, or each through its own."""
        actions = self.actions[np.broadcast_to(which, len(positions))]
        return Shown(self.apply(which, positions), np.take_along_axis(masks, actions, 1), actions)

    def canonical(self, positions: Positions, masks: Bools, distinct_moves: bool) -> Shown:
        """`canonical_by_trial`, remembering single boards, which recur in step-by-step play."""
        if len(positions) != 1:
            return canonical_by_trial(self, positions, masks, distinct_moves)
        key = positions.tobytes(), masks.tobytes(), distinct_moves
        shown = self._remembered.get(key)
        if shown is None:
            shown = canonical_by_trial(self, positions, masks, distinct_moves)
            for part in shown:
                part.flags.writeable = False
            if len(self._remembered) < MAX_REMEMBERED:
                self._remembered[key] = shown
        return shown

    @cached_property
    def _remembered(self) -> dict[tuple[bytes, bytes, bool], Shown]:
        return {}

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy remembers nothing."""
        return type(self), (self.cells, self.values, self.actions)


def permuting(
    cells: Sequence[Sequence[int]] | Ints, actions: Sequence[Sequence[int]] | Ints | None = None
) -> Symmetries:
    """Symmetries that move entries about and change none. By default, an action is an entry."""
    unchanged = np.tile(np.arange(256).astype(np.int8), (len(cells), 1))
    return Symmetries(np.array(cells), unchanged, np.array(cells if actions is None else actions))


def canonical_by_trial(
    symmetries: Symmetries, positions: Positions, masks: Bools, distinct_moves: bool
) -> Shown:
    """Show each position as the greatest of its images, by trying every symmetry."""
    images = symmetries.images(positions)
    # Shifted to start from 0, an image is a string of bytes, and NumPy knows the order of those.
    shifted = np.ascontiguousarray(images.astype(np.uint8) + 128)
    words = shifted.view(f"S{positions.shape[1]}")[:, :, 0]
    shown = symmetries.show(words.argmax(axis=1), positions, masks)
    if not distinct_moves:
        return shown

    # Symmetries that leave the shown position as it is tell which of its moves are the same.
    symmetric = (images == positions[:, None]).all(axis=2).sum(axis=1) > 1
    own = shown.positions[symmetric]
    keeps = (symmetries.images(own) == own[:, None]).all(axis=2)
    moves = np.arange(masks.shape[1])
    least = np.where(keeps[:, :, None], symmetries.actions, moves).min(axis=1)
    shown.masks[symmetric] &= least == moves
    return shown


def square_symmetries(side: int) -> Ints:
    """The 8 turns and mirror images of a square board, as permutations of its squares."""
    grid = np.arange(side * side).reshape(side, side)
    return np.array([np.rot90(face, k).ravel() for face in (grid, grid[:, ::-1]) for k in range(4)])
