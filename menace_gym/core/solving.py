"""What a small game's tree gives for free. A large game overrides it with search of its own."""

from collections.abc import Callable, Mapping
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from menace_gym.arrays import Bools, Floats, Position, Positions
from menace_gym.core.mechanics import Mechanics
from menace_gym.core.tree import Tree, keys
from menace_gym.errors import InputError
from menace_gym.symmetry import Shown, canonical_by_trial

Progress = Callable[[int, int], None]
"""Told `(done, total)` now and then during a long job."""


class Puzzles(NamedTuple):
    """Solved positions, for a game too large to be evaluated exactly."""

    positions: Positions
    blunders: Bools
    """The actions that lose value, illegal ones included."""


class Solving(Mechanics):
    target_scores: Mapping[str, float] = {}
    """For a large game: the score (win minus loss) that counts as learnt, by opponent."""

    @cached_property
    def tree(self) -> Tree:
        """Every position and move of a small game."""
        if not self.small:
            raise InputError(f"{self.title} has too many positions to list them all.")
        return Tree(self)

    def canonical(self, positions: Positions, masks: Bools, distinct_moves: bool = True) -> Shown:
        """One representative for all symmetric positions, finished ones included."""
        if self.small and len(positions) == 1:
            known = _canonical_forms(self, distinct_moves).get(
                positions.tobytes() + masks.tobytes()
            )
            if known:
                return known
        return canonical_by_trial(self.symmetries, positions, masks, distinct_moves)

    def solve(self, position: Position, progress: Progress | None = None) -> Floats:
        """Each action's value under perfect play, and NaN where it is illegal."""
        return np.array(self.tree.values[self.tree.number(position)])

    def perfect_move(self, position: Position, dice: np.random.Generator) -> int:
        """A move that keeps the position's value. `dice` is the rng, under its released name."""
        values = self.solve(position)
        return int(dice.choice(np.flatnonzero(values == np.nanmax(values))))

    def puzzles(self) -> Puzzles | None:
        """A fixed set of solved positions on which to count blunders."""
        return None


@cache
def _canonical_forms(game: Solving, distinct_moves: bool) -> dict[bytes, Shown]:
    """For step-by-step play: every board with its legal moves, or with none, as a batch of one."""
    boards = np.vstack([game.tree.positions, game.tree.boards])
    masks = np.vstack([game.tree.masks, np.zeros((len(game.tree.boards), game.n_actions), bool)])
    parts = canonical_by_trial(game.symmetries, boards, masks, distinct_moves)
    for part in parts:
        part.flags.writeable = False
    forms = map(Shown, *(part[:, None] for part in parts))
    return dict(zip(keys(np.hstack([boards, masks])), forms, strict=True))
