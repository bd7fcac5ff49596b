"""Listing every position of a game, and where each move leads, in compiled code."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from menace_gym.arrays import Ints, Position, Positions
from menace_gym.borrowing import borrowed
from menace_gym.core.index import Index, Slots, copy, insert, with_room
from menace_gym.errors import InputError
from menace_gym.jit import compiled, rule
from menace_gym.rules import DRAWN, PASSED, WON, Kernels, step_rule

if TYPE_CHECKING:
    from menace_gym.game import Game

MAX_POSITIONS = 5_000_000
MAX_BYTES = 2**29
"""For the positions and their moves. It lowers the limit for a board of over 21 squares."""

Successors = NDArray[np.int32]
"""For each position and action: twice the number of the next position, plus 1 if the turn passes.
A move that ends the game has minus its result instead, and one that is not legal has `ILLEGAL`."""
ILLEGAL = -1


@rule
def child_of(successor: Any) -> Any:
    """The number of the next position. It is negative if there is none."""
    return successor >> 1


@rule
def passes(successor: Any) -> Any:
    """For a move that does not end the game: 1 if the turn passes, and 0 if it does not."""
    return successor & 1


@rule
def reward_of(successor: Any) -> Any:
    """For a move that ends the game: the mover's reward."""
    return DRAWN + successor


def most_positions(game: Game) -> int:
    """How many positions of this game may be listed."""
    return min(MAX_POSITIONS, MAX_BYTES // (len(game.start) + 4 * game.n_actions))


def enumerate_game(game: Game) -> tuple[Index, Successors] | None:
    """The positions with a move due, so that every move leads to a later one; None if too many.

    They are found breadth first, with the moves in order. Saved agents depend on that order.
    """
    index, done, limit = Index(len(game.start)), 0, most_positions(game)
    index.add(np.array([game.start], np.int8))
    successors = np.empty((0, game.n_actions), np.int32)
    while done < index.count:
        index.reserve(index.count + 1024 + game.n_actions)
        successors = with_room(successors[:done], len(index.store))
        done, index.count = _expander(game.kernels)(
            index.store, index.slots, successors, done, index.count, limit, game.parameters
        )
        if index.count > limit:
            return None
    successors = successors[:done]

    stuck = index.rows[(successors == ILLEGAL).all(axis=1)]
    if len(stuck):
        raise dead_end(game, stuck[0])
    depths = _depths(successors)
    if depths.min() < 0:
        raise InputError(
            f"{game.title} has a cycle: play can come back to "
            f"{index.rows[_on_a_cycle(successors, depths)].tolist()}. No position may recur."
        )
    if (depths[1:] >= depths[:-1]).all():
        return index, successors
    return _reordered(index, successors, np.argsort(depths, kind="stable"))


def dead_end(game: Game, position: Position) -> InputError:
    """The error for a position in which a move is due, and none is legal."""
    if np.array_equal(position, game.start):
        return InputError(
            f"{game.title} is over before it begins: its start, {position.tolist()}, has no "
            "legal move."
        )
    return InputError(
        f"In {game.title}, {position.tolist()} has no legal move, but the move that led to it "
        "did not end the game."
    )


def _reordered(index: Index, successors: Successors, order: Ints) -> tuple[Index, Successors]:
    ordered = Index(index.rows.shape[1])
    ordered.add(index.rows[order])
    successors, new_number = successors[order], np.argsort(order)
    onward = successors >= 0
    successors[onward] = 2 * new_number[child_of(successors[onward])] + passes(successors[onward])
    return ordered, successors


@cache
def _expander(kernels: Kernels) -> Callable[..., tuple[int, int]]:
    legal, step = kernels.legal, step_rule(kernels)

    @compiled
    def expand(
        store: Positions,
        slots: Slots,
        successors: Successors,
        done: int,
        count: int,
        limit: int,
        parameters: Any,
    ) -> tuple[int, int]:
        """Try the moves of each position after the first `done`, for as long as there is room."""
        store, slots, parameters = borrowed((store, slots, parameters))
        child, mask = store[0].copy(), np.empty(successors.shape[1], np.bool_)
        while done < count <= min(limit, len(store) - len(mask)):
            position = store[done]
            legal(position, mask, parameters)
            for action in range(len(mask)):
                successors[done, action] = ILLEGAL
                if mask[action]:
                    copy(position, child)
                    result = step(child, action, parameters)
                    if result >= WON:
                        successors[done, action] = -result
                        continue
                    number = insert(store, slots, count, child)
                    count += number == count
                    successors[done, action] = 2 * number + (result == PASSED)
            done += 1
        return done, count

    return expand


@compiled
def _depths(successors: Successors) -> NDArray[np.int32]:
    """The most moves that can lead to each position, and -1 on or after a cycle (Kahn's sort)."""
    count, n_actions = successors.shape
    depths, waiting = np.zeros(count, np.int32), np.zeros(count, np.int32)
    for successor in successors.flat:
        if successor >= 0:
            waiting[child_of(successor)] += 1
    ready, size = np.zeros(count, np.int32), int(waiting[0] == 0)
    for place in range(count):
        if place == size:
            break
        for action in range(n_actions):
            child = child_of(successors[ready[place], action])
            if child >= 0:
                depths[child] = max(depths[child], depths[ready[place]] + 1)
                waiting[child] -= 1
                if waiting[child] == 0:
                    ready[size], size = child, size + 1
    for number in range(count):
        if waiting[number]:
            depths[number] = -1
    return depths


def _on_a_cycle(successors: Successors, depths: NDArray[np.int32]) -> int:
    """A position on a cycle. Each unsorted one has an unsorted parent, so going back finds it."""
    rows, actions = np.nonzero((depths < 0)[:, None] & (successors >= 0))
    parents = np.zeros(len(depths), int)
    parents[child_of(successors[rows, actions])] = rows
    number, met = int(depths.argmin()), set()
    while number not in met:
        met.add(number)
        number = int(parents[number])
    return number
