"""What a game's rules look like, and their compiled forms for one position or a batch."""

import sys
from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from menace_gym import events
from menace_gym.arrays import Bools, Ints, Position, Positions
from menace_gym.jit import compiled, rule

__all__ = [
    "AGAIN",
    "DRAWN",
    "LOST",
    "PASSED",
    "REWARDS",
    "WON",
    "BatchRules",
    "Kernels",
    "Rules",
    "for_batches",
    "for_one",
]

# What a move led to, for the player who made it. From WON upward the game is over.
AGAIN, PASSED, WON, DRAWN, LOST = range(5)
REWARDS = (0.0, 0.0, 1.0, 0.0, -1.0)
FOR_THE_OTHER = (PASSED, AGAIN, LOST, DRAWN, WON)
"""Each result from the other player's side. A turn that is passed on is that player's `AGAIN`."""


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


class BatchLoops(NamedTuple):
    """Compiled loops over the rows of a batch. Each takes the game's `parameters` first."""

    legal: Callable[[Any, Positions, Bools], None]
    careful: Callable[[Any, Positions, Bools], None]
    play: Callable[[Any, Positions, Ints], Ints]
    swap_sides: Callable[[Any, Positions], None]
    step: Callable[[Any, Positions, Ints, Bools], Ints]


R = TypeVar("R", Rules, Kernels)


def for_one(rules: R) -> R:
    """Rules or kernels compiled, to be called from Python on one position at a time."""
    sys.audit(events.RULES)
    return cast(R, each_compiled(rules))


def for_batches(rules: Rules | Kernels, parameters: Any = 0) -> BatchRules:
    """Rules, or kernels with their parameters, compiled into loops over a batch."""
    sys.audit(events.RULES)
    loops = batch_loops(as_kernels(rules) if isinstance(rules, Rules) else rules)
    return BatchRules(
        legal=partial(loops.legal, parameters),
        careful=partial(loops.careful, parameters),
        play=partial(loops.play, parameters),
        swap_sides=partial(loops.swap_sides, parameters),
    )


@cache
def each_compiled(rules: Any) -> Any:
    """`for_one`, without its event."""
    return rules._make(map(compiled, rules))


@cache
def as_kernels(rules: Rules) -> Kernels:
    """Rules as kernels, which ignore their `parameters`."""
    legal, careful, play, swap_sides = rules
    return Kernels(
        legal=rule(lambda position, mask, parameters: legal(position, mask)),
        careful=rule(lambda position, mask, parameters: careful(position, mask)),
        play=rule(lambda position, action, parameters: play(position, action)),
        swap_sides=rule(lambda position, parameters: swap_sides(position)),
    )


@cache
def step_rule(kernels: Kernels) -> Callable[[Position, int, Any], int]:
    """The rule by which turns are taken, for every loop that plays a game."""
    _, _, play, swap_sides = kernels

    @rule
    def step(position: Position, action: int, parameters: Any) -> int:
        """Make a legal move, and turn the position to the other player if the turn passes."""
        result = play(position, action, parameters)
        if result == PASSED:
            swap_sides(position, parameters)
        return result

    return step


@cache
def batch_loops(kernels: Kernels) -> BatchLoops:
    """The loops of `for_batches`, without its event, and one that takes a whole step."""
    legal, careful, play, swap_sides = kernels
    step = step_rule(kernels)

    def over_rows(fill: Callable[[Position, Bools, Any], None]) -> Callable[..., None]:
        @compiled
        def fill_all(parameters: Any, positions: Positions, masks: Bools) -> None:
            for i in range(len(positions)):
                fill(positions[i], masks[i], parameters)

        return fill_all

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

    @compiled
    def step_all(parameters: Any, positions: Positions, actions: Ints, mask: Bools) -> Ints:
        results = np.empty(len(positions), np.int64)
        for i in range(len(positions)):
            legal(positions[i], mask, parameters)
            allowed = 0 <= actions[i] < len(mask) and mask[actions[i]]
            results[i] = step(positions[i], actions[i], parameters) if allowed else LOST
        return results

    return BatchLoops(over_rows(legal), over_rows(careful), play_all, swap_all, step_all)
