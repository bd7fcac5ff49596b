"""What a small game's tree gives for free. A large game overrides it with search of its own."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from menace_gym.arrays import Bools, Floats, Ints, Position, Positions
from menace_gym.core.enumeration import enumerate_game, most_positions
from menace_gym.core.mechanics import Mechanics
from menace_gym.core.tree import MAX_REMEMBERED, Tree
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
    def small(self) -> bool:
        """Can every position be listed? Then evaluation is exact, and `solve` comes for free.

        A class that says `small = False` is evaluated on a sample of games instead.
        """
        return self._listed is not None

    @cached_property
    def tree(self) -> Tree:
        """Every position and move of a small game."""
        if not self.small or self._listed is None:
            raise InputError(
                f"{self.title} has too many positions to list them all: the limit is "
                f"{most_positions(self):,}."
            )
        return self._listed

    @cached_property
    def _listed(self) -> Tree | None:
        found = enumerate_game(self)
        return Tree(self, *found) if found else None

    @property
    def positions(self) -> int | None:
        """In how many positions a move is due; None if there are too many to list."""
        return len(self.tree.positions) if self.small else None

    @cached_property
    def longest(self) -> int:
        """The most actions that one player can take in a game."""
        return self.tree.lengths[0]

    @cached_property
    def steps_per_turn(self) -> int:
        """The most actions in one turn."""
        return self.tree.lengths[1] if self.small else 1

    def turns(self, positions: Positions) -> Ints:
        """By default, the fewest that lead to each position, and 0 where no move is due."""
        numbers = self.tree.find(positions)
        return np.where(numbers < 0, 0, self.tree.turns[numbers])

    def fault(self, position: Position) -> str | None:
        if self.small and self.tree.find(position[None])[0] < 0:
            return "the game is finished, or no game passes through it"
        return None if self.legal(position[None]).any() else "there is no legal move"

    def canonical(self, positions: Positions, masks: Bools, distinct_moves: bool = True) -> Shown:
        """One representative for all symmetric positions, finished ones included."""
        if len(positions) != 1:
            return canonical_by_trial(self.symmetries, positions, masks, distinct_moves)
        # Step-by-step play asks about the same few boards again and again.
        key = positions.tobytes(), masks.tobytes(), distinct_moves
        shown = self._canonical_forms.get(key)
        if shown is None:
            shown = canonical_by_trial(self.symmetries, positions, masks, distinct_moves)
            for part in shown:
                part.flags.writeable = False
            if len(self._canonical_forms) < MAX_REMEMBERED:
                self._canonical_forms[key] = shown
        return shown

    @cached_property
    def _canonical_forms(self) -> dict[tuple[bytes, bytes, bool], Shown]:
        return {}

    def solve(self, position: Position, progress: Progress | None = None) -> Floats:
        """Each action's value under perfect play, and NaN where it is illegal."""
        return np.array(self.tree.move_values(np.array([self.tree.number(position)]))[0])

    def perfect_move(self, position: Position, dice: np.random.Generator) -> int:
        """A move that keeps the position's value. `dice` is the rng, under its released name."""
        values = self.solve(position)
        return int(dice.choice(np.flatnonzero(values == np.nanmax(values))))

    def puzzles(self) -> Puzzles | None:
        """A fixed set of solved positions on which to count blunders."""
        return None
