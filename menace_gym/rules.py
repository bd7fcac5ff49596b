"""What a game's rules look like, and their compiled forms for one position or a batch."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from menace_gym import audit
from menace_gym.arrays import Bools, Ints, Position, Positions
from menace_gym.jit import compiled, rule

__all__ = ["AGAIN", "DRAWN", "LOST", "PASSED", "REWARDS", "WON"]
__all__ += ["BatchRules", "Kernels", "Rules", "for_batches", "for_one"]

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


class Kernels(NamedTuple):
    """The same four, each with a last argument: the game's `parameters`.

    Compiled loops are built for a set of kernels, so games that share theirs share machine code.
    """

    legal: Callable[[Position, Bools, Any], None]
    careful: Callable[[Position, Bools, Any], None]
    play: Callable[[Position, int, Any], int]
    swap_sides: Callable[[Position, Any], None]


class BatchRules(NamedTuple):
    """The same four functions over the rows of a batch."""

    legal: Callable[[Positions, Bools], None]
    careful: Callable[[Positions, Bools], None]
    play: Callable[[Positions, Ints], Ints]
    swap_sides: Callable[[Positions], None]


R = TypeVar("R", Rules, Kernels)


@cache
def as_kernels(rules: Rules) -> Kernels:
    """Kernels that have no use for their parameters."""
    _, _, play, swap_sides = rules

    def marking(mark: Callable[[Position, Bools], None]) -> Callable[[Position, Bools, Any], None]:
        return rule(lambda position, mask, parameters: mark(position, mask))

    return Kernels(
        marking(rules.legal),
        marking(rules.careful),
        rule(lambda position, action, parameters: play(position, action)),
        rule(lambda position, parameters: swap_sides(position)),
    )


def for_one(rules: R) -> R:
    """Rules or kernels compiled, to be called from Python on one position at a time."""
    if watcher := audit.of_caller():
        watcher.took_kernels = True
    return cast(R, _each_compiled(rules))


@cache
def _each_compiled(rules: Any) -> Any:
    return rules._make(map(compiled, rules))


def for_batches(rules: Rules | Kernels, parameters: Any = 0) -> BatchRules:
    """Rules, or kernels with their parameters, compiled into loops over a batch."""
    if watcher := audit.of_caller():
        watcher.took_kernels = True
    loops = _loops(as_kernels(rules) if isinstance(rules, Rules) else rules)
    return BatchRules(*(partial(loop, parameters) for loop in loops))


@cache
def _loops(kernels: Kernels) -> tuple[Callable[..., Any], ...]:
    legal, careful, play, swap_sides = kernels

    def marking(mark: Callable[[Position, Bools, Any], None]) -> Callable[..., None]:
        @compiled
        def mark_all(parameters: Any, positions: Positions, masks: Bools) -> None:
            for i in range(len(positions)):
                mark(positions[i], masks[i], parameters)

        return mark_all

    @compiled
    def play_all(parameters: Any, positions: Positions, actions: Ints) -> Ints:
        results = np.empty(len(positions), np.int64)
        for i in range(len(positions)):
            results[i] = play(positions[i], actions[i], parameters)
        return results

    @compiled
    def swap_all(parameters: Any, positions: Positions) -> None:
        for i in range(len(positions)):
            swap_sides(positions[i], parameters)

    return marking(legal), marking(careful), play_all, swap_all
