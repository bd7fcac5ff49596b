"""The rules as UCT steps through them: from tables in a tiny game, and else from the kernels.

Either way a state is one number: a position of the game's tree, or a row of a store of positions.
So is a move: the next state and the result packed together, or simply the action.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from menace_gym import Game
from menace_gym.arrays import Bools, Ints, Positions
from menace_gym.core.index import copy
from menace_gym.jit import rule
from menace_gym.listing import tree_of
from menace_gym.moves import careful as careful_moves
from menace_gym.rules import Kernels, step_rule
from menace_gym.vector.rng import below

States = NDArray[np.uint32]
Table = NDArray[np.uint32]
"""For each position, how many moves it has, and then those moves."""
RESULT_BITS = 3
MAX_TABLED = 10_000
"""The most positions for which tables repay the time that they take to build."""


class Steps(NamedTuple):
    """Three `@rule` functions. Each takes a state first, and the model's `data` last."""

    legal: Callable[..., Any]
    """`(state, moves, data)` writes the legal moves, in order of action, and counts them."""
    rollout: Callable[..., Any]
    """`(state, moves, rng, data)` gives a rollout's move, for a state of the random generator."""
    advance: Callable[..., Any]
    """`(state, move, row, data)` gives the next state, and what the move led to. If that state
    needs room, it takes this row of the store."""


class Model(NamedTuple):
    steps: Steps
    roots: States
    data: Any


def model_for(game: Game, positions: Positions, rows: int, careful: bool) -> Model:
    """A model for searching some positions, with rollouts that are random or careful."""
    if game.positions and game.positions <= MAX_TABLED:
        roots = tree_of(game).numbers(positions).astype(np.uint32)
        return Model(BY_TABLES, roots, _tables(game, careful))
    store = np.vstack([np.empty((rows, positions.shape[1]), np.int8), positions])
    data = store, np.empty(game.n_actions, bool), game.parameters
    return Model(_by_kernels(game.kernels, careful), np.arange(rows, len(store), dtype="u4"), data)


@cache
def _by_kernels(kernels: Kernels, careful: bool) -> Steps:
    mark_legal, mark_careful, _, _ = kernels
    step = step_rule(kernels)
    mark_choices = mark_careful if careful else mark_legal

    @rule
    def legal(state: int, moves: Ints, data: Any) -> int:
        store, mask, parameters = data
        mark_legal(store[state], mask, parameters)
        return list_marked(mask, moves)

    @rule
    def rollout(state: int, moves: Ints, rng: Any, data: Any) -> Any:
        store, mask, parameters = data
        mark_choices(store[state], mask, parameters)
        return moves[below(rng, list_marked(mask, moves))]

    @rule
    def advance(state: int, action: int, row: int, data: Any) -> tuple[Any, int]:
        store, _, parameters = data
        if row != state:
            copy(store[state], store[row])
        result = step(store[row], np.int64(action), parameters)  # type: ignore[arg-type]
        return np.uint32(row), result

    return Steps(legal, rollout, advance)


@cache
def _tables(game: Game, careful: bool) -> tuple[Table, Table]:
    """The legal moves and the rollouts' moves: the rules only, and no position's value."""
    tree = tree_of(game)
    moves = tree.after.astype(np.uint32) << RESULT_BITS | tree.results.astype(np.uint32)

    def listed(masks: Bools) -> Table:
        marked_first = np.take_along_axis(moves, np.argsort(~masks, stable=True), axis=1)
        return np.column_stack([masks.sum(axis=1, dtype=np.uint32), marked_first])

    legal = listed(tree.masks)
    return legal, listed(careful_moves(game, tree.positions)) if careful else legal


@rule
def _legal(state: int, moves: Ints, tables: tuple[Table, Table]) -> Any:
    legal, _ = tables
    for k in range(len(moves)):
        moves[k] = legal[state, 1 + k]
    return legal[state, 0]


@rule
def _rollout(state: int, moves: Ints, rng: Any, tables: tuple[Table, Table]) -> Any:
    _, choices = tables
    return choices[state, 1 + below(rng, choices[state, 0])]


@rule
def _advance(state: int, move: int, row: int, tables: tuple[Table, Table]) -> tuple[Any, int]:
    return np.uint32(move >> RESULT_BITS), move & (1 << RESULT_BITS) - 1


BY_TABLES = Steps(_legal, _rollout, _advance)


@rule
def list_marked(mask: Bools, moves: Ints) -> int:
    """Write the marked actions into `moves`, and say how many they are."""
    count = 0
    for action in range(len(mask)):
        moves[count] = action  # Writing always is faster than a branch on the mask.
        count += mask[action]
    return count
