"""A listed game against one opponent, as a Markov decision process in arrays for compiled code.

A node is a position together with who moves in it, the learner or the opponent. Nodes 0, 1
and 2 are the three endings, and every move leads to a lower node.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from menace_gym import views
from menace_gym.arrays import Bools, Floats, Ints, Positions
from menace_gym.core.enumeration import ILLEGAL, Successors, child_of, passes, reward_of
from menace_gym.core.index import Index
from menace_gym.game import Game
from menace_gym.jit import compiled
from menace_gym.listing import tree_of
from menace_gym.opponents.players import SEATS, Player
from menace_gym.opponents.policies import thresholds

WIN, DRAW, LOSS = range(3)
ENDINGS = 3
CHUNK = 16_384
"""How many nodes or positions are worked on at a time, so that temporary arrays stay small."""

Indices = NDArray[np.uint32]
"""They are unsigned to spare numba its check for a negative index, which is much of the work."""


class MDP(NamedTuple):
    """What many nodes have in common is stored once, and each node has the number of its row."""

    starts: Indices
    """The first node for each seat that the learner may take."""
    mine: Bools
    """Is it the learner's move?"""
    targets: Indices
    """`targets[node, action]` is where a move leads. The last column is for resigning."""
    reply: Indices
    """For one of the opponent's nodes, its row of `chances` and `thresholds`."""
    chances: Floats
    """The different ways in which the opponent moves."""
    thresholds: Floats
    """The same as running totals, to draw from."""
    observations: Positions
    """Every different thing that the learner is shown, with its `masks`."""
    masks: Bools
    numbers: Indices
    """Where each of `observations` stands in the game's tree."""
    shown: Indices
    """`shown[symmetry, node]` is the row of `observations` for one of the learner's nodes.
    The augmented view shows a node through each symmetry; the other views have only the first."""
    turned: NDArray[np.uint16]
    """`turned[symmetry, node]` is its row of `actions`."""
    actions: Indices
    """`actions[row, a]` is the real move for the shown move `a`."""


class View(NamedTuple):
    """The fields of an MDP that depend on the learner's view."""

    observations: Positions
    masks: Bools
    numbers: Indices
    shown: Indices
    turned: NDArray[np.uint16]
    actions: Indices


def build_mdp(opponent: Player, seat: str, view: str, merged: bool = False) -> MDP:
    """The MDP against an opponent. `merged` keeps one node for each symmetry class."""
    game, tree = opponent.game, tree_of(opponent.game)
    if view == "augmented":  # Its readings are in the raw view, so the two share their arrays.
        raw = get_mdp(opponent, seat, "raw", merged)
        seen = view_of(game, view, raw.mine, raw.numbers[raw.shown[0]])
        return raw._replace(shown=seen.shown, turned=seen.turned, actions=seen.actions)

    representative = np.arange(len(tree.positions), dtype=np.uint32)
    if merged:
        for part in chunks(len(representative)):
            positions = tree.positions[part]
            canonical = game.canonical(positions, game.legal(positions), distinct_moves=False)
            representative[part] = tree.numbers(canonical.positions)
    starts, mine, targets, places = _connect(tree.successors, representative, np.array(SEATS[seat]))

    reply = np.zeros(len(mine), np.uint32)
    replies = Index(width=game.n_actions * np.float64().itemsize)
    for nodes in _among(~mine):
        reply[nodes] = replies.add(as_bytes(opponent.probabilities(tree.positions[places[nodes]])))
    chances = replies.rows.view(np.float64).copy()
    seen = view_of(game, view, mine, places)
    return MDP(starts, mine, targets, reply, chances, thresholds(chances), **seen._asdict())


_remembered = lru_cache(maxsize=32)(build_mdp)


def get_mdp(opponent: Player, seat: str, view: str, merged: bool = False) -> MDP:
    """`build_mdp`, done only once for an opponent that never changes."""
    return (_remembered if opponent.fixed else build_mdp)(opponent, seat, view, merged)


def chunks(stop: int, start: int = 0) -> list[slice]:
    return [slice(first, min(first + CHUNK, stop)) for first in range(start, stop, CHUNK)]


def as_bytes(rows: Floats | Indices) -> Positions:
    """Rows of numbers in the form that an `Index` takes."""
    return np.ascontiguousarray(rows).view(np.int8)


def _among(chosen: Bools) -> Iterator[Ints]:
    """The chosen nodes but the endings, some at a time."""
    for part in chunks(len(chosen), ENDINGS):
        nodes = part.start + np.flatnonzero(chosen[part])
        if len(nodes):
            yield nodes


def view_of(game: Game, view: str, mine: Bools, places: Indices) -> View:
    """What the learner sees at its nodes, whose positions stand at `places` in the tree."""
    tree = tree_of(game)
    symmetries = len(game.symmetries) if view == "augmented" else 1
    numbers = np.zeros((symmetries, len(mine)), np.uint32)
    turned = np.zeros(numbers.shape, np.uint16)
    actions = Index(width=game.n_actions * np.uint32().itemsize)
    masks = np.zeros((len(tree.positions), game.n_actions), bool)
    met = np.zeros(len(tree.positions), bool)
    for nodes in _among(mine):
        own = tree.positions[places[nodes]]
        legal = game.legal(own)
        for symmetry in range(symmetries):
            if view == "augmented":
                seen = game.symmetries.show(symmetry, own, legal)
            else:
                seen = views.show(game, view, own, legal)
            found = places[nodes] if view == "raw" else tree.numbers(seen.positions)
            numbers[symmetry, nodes], masks[found], met[found] = found, seen.masks, True
            turned[symmetry, nodes] = actions.add(as_bytes(seen.actions.astype(np.uint32)))
    rows = np.cumsum(met, dtype=np.uint32) - met
    return View(
        observations=tree.positions[met],
        masks=masks[met],
        numbers=np.flatnonzero(met).astype(np.uint32),
        shown=rows[numbers],
        turned=turned,
        actions=actions.rows.view(np.uint32).copy(),
    )


@compiled
def _connect(
    successors: Successors, representative: Indices, seats: Ints
) -> tuple[Indices, Bools, Indices, Indices]:
    """The nodes that play can reach: the starts, `mine`, `targets`, and each one's position."""
    count, n_actions = successors.shape
    # Forward, mark each position and side that play can reach. Side 0 is the learner's.
    node_of = np.zeros((count, 2), np.uint32)
    for side in seats:
        node_of[0, side] = True
    n_nodes = ENDINGS
    for place in range(count):
        for side in range(2):
            if node_of[place, side]:
                n_nodes += 1
                for successor in successors[place]:
                    if successor >= 0:
                        next_side = side ^ passes(successor)
                        node_of[representative[child_of(successor)], next_side] = True

    # Backward, give each its node, so that the nodes which it leads to have theirs already.
    mine, places = np.zeros(n_nodes, np.bool_), np.zeros(n_nodes, np.uint32)
    targets = np.zeros((n_nodes, n_actions + 1), np.uint32)
    node = ENDINGS
    for place in range(count - 1, -1, -1):
        for side in range(2):
            if not node_of[place, side]:
                continue
            node_of[place, side], mine[node], places[node] = node, side == 0, place
            for action in range(n_actions + 1):
                successor = successors[place, action] if action < n_actions else ILLEGAL
                if successor >= 0:
                    next_side = side ^ passes(successor)
                    targets[node, action] = node_of[representative[child_of(successor)], next_side]
                else:
                    reward = -1 if successor == ILLEGAL else reward_of(successor)
                    learners_reward = -reward if side else reward
                    targets[node, action] = DRAW - learners_reward  # WIN, DRAW or LOSS
            node += 1
    starts = np.empty(len(seats), np.uint32)
    for i in range(len(seats)):
        starts[i] = node_of[0, seats[i]]
    return starts, mine, targets, places
