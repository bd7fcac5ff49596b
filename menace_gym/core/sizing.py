"""Telling that a game is too large to list without listing it, as in the birthday problem.

Play many random games side by side. If a game has at most N positions, then among k of them about
k² / 2N or more must be repeats, and uneven chances only make that more. Far fewer repeats show that
there are more than N positions. Many repeats show nothing, and then only listing can tell.
"""

from collections.abc import Callable, Hashable
from math import isqrt
from random import Random
from typing import TypeVar

State = TypeVar("State")

MAX_MOVES = 100
REPEATS = 100
"""How many are expected at the limit. Under 1 in 10,000 games within it is misjudged."""


def is_far_over(
    limit: int,
    start: State,
    move_at_random: Callable[[State, Random], State | None],
    identify: Callable[[State], Hashable],
) -> bool:
    """Has a game clearly more positions than a limit? A move that ends the game gives None.

    >>> def add_a_digit(digits, rng):
    ...     return digits + rng.choice("0123456789") if len(digits) < 5 else None
    >>> is_far_over(1000, "", add_a_digit, str), is_far_over(111_111, "", add_a_digit, str)
    (True, False)
    """
    rng = Random(0)

    def seldom_repeat(games: int) -> bool:
        states = [start] * games
        for _ in range(MAX_MOVES):
            moved = (move_at_random(state, rng) for state in states)
            states = [state for state in moved if state is not None]
            if len(states) < 0.6 * games:
                break
            repeats = len(states) - len(set(map(identify, states)))
            if repeats < len(states) * (len(states) - 1) / (2 * limit) / 4:
                return True
        return False

    games = isqrt(2 * REPEATS * limit)
    # A small trial comes first, to spare most games that fit the cost of the real one.
    return seldom_repeat(games // 6) and seldom_repeat(games)
