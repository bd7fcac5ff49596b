"""The compiled MDP: a small game against one opponent, as arrays for compiled code.

A node is a position together with who moves in it, the learner or the opponent. Nodes 0, 1
and 2 are the three endings, and every move leads to a lower node.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from menace_gym import views
from menace_gym.arrays import Bools, Floats, Ints, Positions
from menace_gym.core.enumeration import ILLEGAL, Successors
from menace_gym.core.index import Index
from menace_gym.game import Game
from menace_gym.jit import compiled
from menace_gym.opponents.players import SEATS, Player
from menace_gym.opponents.policies import thresholds
from menace_gym.rules import LOST, PASSED, WON

WIN, DRAW, LOSS = range(3)
ENDINGS = 3
CHUNK = 16_384
"""How many nodes or positions are worked on at a time, so that temporary arrays stay small."""

Numbers = NDArray[np.int32]


class MDP(NamedTuple):
    """What many nodes have in common is stored once, and each node has the number of its row."""

    starts: Ints
    """The first node for each seat that the learner may take."""
    mine: Bools
    """Is it the learner's move?"""
    targets: Numbers
    """`targets[node, action]` is where a move leads. The last column is for resigning."""
    reply: Numbers
    """For one of the opponent's nodes, its row of `chances` and `thresholds`."""
    chances: Floats
    """The different ways in which the opponent moves."""
    thresholds: Floats
    """The same as running totals, to draw from."""
    observations: Positions
    """Every different thing that the learner is shown, with its `masks`."""
    masks: Bools
    numbers: Numbers
    """Where each of `observations` stands in the game's tree."""
    shown: Numbers
    """`shown[lens, node]` is the row of `observations` for one of the learner's nodes.
    The augmented view has one lens for each symmetry; the others have just one."""
    turned: NDArray[np.uint16]
    """And `turned[lens, node]` is its row of `actions`."""
    actions: Ints
    """`actions[row, a]` is the real move for the shown move `a`."""


def build_mdp(opponent: Player, seat: str, view: str, merged: bool = False) -> MDP:
    """The MDP against an opponent. `merged` keeps one node for each symmetry class."""
    game, tree = opponent.game, opponent.game.tree
    if view == "augmented":  # Its readings are in the raw view, so the two share their arrays.
        raw = get_mdp(opponent, seat, "raw", merged)
        *_, shown, turned, actions = _as_shown(game, view, raw.mine, raw.numbers[raw.shown[0]])
        return raw._replace(shown=shown, turned=turned, actions=actions)
    stand_in = np.arange(len(tree.positions), dtype=np.int32)
    for part in chunks(len(stand_in) if merged else 0):
        positions = tree.positions[part]
        stand_in[part] = tree.numbers(game.canonical(positions, game.legal(positions), False)[0])
    starts, mine, targets, places = _connect(tree.successors, stand_in, np.array(SEATS[seat]))

    reply, replies = np.zeros(len(mine), np.int32), Index(8 * game.n_actions)
    for nodes in _among(~mine):
        reply[nodes] = replies.add(as_bytes(opponent.probabilities(tree.positions[places[nodes]])))
    chances = replies.rows.view(np.float64).copy()
    learner = _as_shown(game, view, mine, places)
    return MDP(starts, mine, targets, reply, chances, thresholds(chances), *learner)


_remembered = lru_cache(maxsize=32)(build_mdp)


def get_mdp(opponent: Player, seat: str, view: str, merged: bool = False) -> MDP:
    """`build_mdp`, done only once for an opponent that never changes."""
    return (_remembered if opponent.fixed else build_mdp)(opponent, seat, view, merged)


def chunks(stop: int, start: int = 0) -> list[slice]:
    return [slice(first, min(first + CHUNK, stop)) for first in range(start, stop, CHUNK)]


def as_bytes(rows: Floats | Ints) -> Positions:
    """Rows of numbers in the form that an `Index` takes."""
    return np.ascontiguousarray(rows).view(np.int8)


def _among(chosen: Bools) -> Iterator[Ints]:
    """The chosen nodes but the endings, some at a time."""
    for part in chunks(len(chosen), ENDINGS):
        if len(nodes := part.start + np.flatnonzero(chosen[part])):
            yield nodes


def _as_shown(game: Game, view: str, mine: Bools, places: Numbers) -> tuple[Any, ...]:
    """The fields of the MDP from `observations` on."""
    tree, lenses = game.tree, len(game.symmetries) if view == "augmented" else 1
    shown = np.zeros((lenses, len(mine)), np.int32)
    turned, actions = np.zeros(shown.shape, np.uint16), Index(8 * game.n_actions)
    offered, met = np.zeros(tree.successors.shape, bool), np.zeros(len(tree.positions), bool)
    for nodes in _among(mine):
        own = tree.positions[places[nodes]]
        legal = game.legal(own)
        for lens in range(lenses):
            if view == "augmented":
                seen, masks, real = game.symmetries.show(lens, own, legal)
            else:
                seen, masks, real = views.show(game, view, own, legal)
            shown[lens, nodes] = numbers = places[nodes] if seen is own else tree.numbers(seen)
            offered[numbers], met[numbers] = masks, True
            turned[lens, nodes] = actions.add(as_bytes(real.astype(np.int64, copy=False)))
    rows = np.cumsum(met, dtype=np.int32) - met
    in_tree, real = np.flatnonzero(met).astype(np.int32), actions.rows.view(np.int64).copy()
    return tree.positions[in_tree], offered[in_tree], in_tree, rows[shown], turned, real


@compiled
def _connect(
    successors: Successors, stand_in: Numbers, seats: Ints
) -> tuple[Ints, Bools, Numbers, Numbers]:
    """The nodes that play can reach: the starts, `mine`, `targets`, and each one's position."""
    count, n_actions = successors.shape
    node_of, nodes = np.zeros((count, 2), np.int32), ENDINGS  # Side 0 is the learner's.
    for side in seats:
        node_of[0, side] = 1
    for place in range(count):
        for side in range(2):
            nodes += node_of[place, side]
            for action in range(n_actions * node_of[place, side]):
                successor = successors[place, action]
                if successor >= 0:
                    node_of[stand_in[successor >> 1], side ^ successor & PASSED] = 1

    mine, places = np.zeros(nodes, np.bool_), np.zeros(nodes, np.int32)
    targets, node = np.zeros((nodes, n_actions + 1), np.int32), ENDINGS
    for place in range(count - 1, -1, -1):
        for side in range(2):
            if not node_of[place, side]:
                continue
            node_of[place, side], mine[node], places[node] = node, side == 0, place
            for action in range(n_actions + 1):
                successor = successors[place, action] if action < n_actions else ILLEGAL
                if successor >= 0:
                    target = node_of[stand_in[successor >> 1], side ^ successor & PASSED]
                else:
                    ending = (LOST if successor == ILLEGAL else -successor) - WON
                    target = LOSS - ending if side else ending
                targets[node, action] = target
            node += 1
    starts = seats.copy()
    for i in range(len(seats)):
        starts[i] = node_of[0, seats[i]]
    return starts, mine, targets, places
