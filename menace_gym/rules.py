"""What a game's rules look like, and their compiled forms for one position or a batch."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from menace_gym.arrays import Bools, Ints, Position, Positions
from menace_gym.jit import compiled

__all__ = ["AGAIN", "DRAWN", "LOST", "PASSED", "REWARDS", "WON"]
__all__ += ["BatchRules", "Rules", "for_batches", "for_one"]

# What a move led to, for the player who made it. From WON upward the game is over.
AGAIN, PASSED, WON, DRAWN, LOST = range(5)
REWARDS = (0.0, 0.0, 1.0, 0.0, -1.0)


class Rules(NamedTuple):
    """Four `@rule` functions on one position. They write in place and check nothing."""

    legal: Callable[[Position, Bools], None]
    """Set every entry of the mask: is that action legal?"""

    careful: Callable[[Position, Bools], None]
    """Set every entry of the mask: might the careful opponent play that action?"""

    play: Callable[[Position, int], int]
    """Make a legal move and say what it led to. The position stays on the mover's side."""

    swap_sides: Callable[[Position], None]
    """Turn the position into what the other player sees."""


class BatchRules(NamedTuple):
    """The same four functions over the rows of a batch."""

    legal: Callable[[Positions, Bools], None]
    careful: Callable[[Positions, Bools], None]
    play: Callable[[Positions, Ints], Ints]
    swap_sides: Callable[[Positions], None]


@cache
def for_one(rules: Rules) -> Rules:
    """The rules compiled, to be called from Python on one position at a time."""
    legal, careful, play, swap_sides = rules
    return Rules(compiled(legal), compiled(careful), compiled(play), compiled(swap_sides))


@cache
def for_batches(rules: Rules) -> BatchRules:
    """The rules compiled into loops over a batch."""
    legal, careful, play, swap_sides = rules

    def marking(mark: Callable[[Position, Bools], None]) -> Callable[[Positions, Bools], None]:
        @compiled
        def mark_all(positions: Positions, masks: Bools) -> None:
            for i in range(len(positions)):
                mark(positions[i], masks[i])

        return mark_all

    @compiled
    def play_all(positions: Positions, actions: Ints) -> Ints:
        results = np.empty(len(positions), np.int64)
        for i in range(len(positions)):
            results[i] = play(positions[i], actions[i])
        return results

    @compiled
    def swap_all(positions: Positions) -> None:
        for i in range(len(positions)):
            swap_sides(positions[i])

    return BatchRules(marking(legal), marking(careful), play_all, swap_all)
