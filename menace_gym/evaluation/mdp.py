"""The compiled MDP: a small game against one opponent, as arrays for compiled code.

A node is a position together with who moves in it, the learner or the opponent. Nodes 0, 1
and 2 are the three endings, and every move leads to a lower node.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from menace_gym import views
from menace_gym.arrays import Bools, Floats, Ints, Positions
from menace_gym.core.tree import Tree
from menace_gym.opponents.players import SEATS, Player
from menace_gym.opponents.policies import thresholds
from menace_gym.rules import AGAIN, DRAWN, LOST, PASSED, WON

WIN, DRAW, LOSS = range(3)
ENDINGS = 3


class MDP(NamedTuple):
    starts: Ints
    """The first node for each seat that the learner may take."""
    mine: Bools
    """Is it the learner's move?"""
    targets: Ints
    """`targets[node, action]` is where a move leads. The last column is for resigning."""
    chances: Floats
    """How the opponent moves at its nodes."""
    thresholds: Floats
    """The same as running totals, to draw from."""
    observations: Positions
    """Every different thing that the learner is shown, with its `masks`."""
    masks: Bools
    numbers: Ints
    """Where each of `observations` stands in the game's tree."""
    shown: Ints
    """`shown[lens, node]` is the row of `observations` for one of the learner's nodes.
    The augmented view has one lens for each symmetry; the others have just one."""
    actions: Ints
    """`actions[lens, node, a]` is the real move for the shown move `a`."""


def build_mdp(opponent: Player, seat: str, view: str, merged: bool = False) -> MDP:
    """The MDP against an opponent. `merged` keeps one node for each symmetry class."""
    game, tree = opponent.game, opponent.game.tree
    count = len(tree.positions)
    stand_in = np.arange(count)
    if merged:
        stand_in = tree.numbers(game.canonical(tree.positions, tree.masks, False).positions)

    # Number all conceivable nodes first, then keep those that can be reached.
    numbers, mine = np.repeat(np.arange(count)[::-1], 2), np.tile([True, False], count)
    targets = np.vstack([np.zeros((ENDINGS, game.n_actions + 1), int), _moves(tree, stand_in)])
    starts = np.array([_node(count, 0, side) for side in SEATS[seat]])
    kept = _reachable(targets, starts)
    renumbered = np.cumsum(kept) - 1
    positions = tree.positions[np.r_[[0] * ENDINGS, numbers][kept]]
    mine = np.r_[[False] * ENDINGS, mine][kept]

    theirs = ENDINGS + np.flatnonzero(~mine[ENDINGS:])
    chances = np.zeros((len(positions), game.n_actions))
    chances[theirs] = opponent.probabilities(positions[theirs])

    own, masks = positions[mine], game.legal(positions[mine])
    lenses = [views.show(game, view, own, masks)]
    if view == "augmented":
        lenses = [game.symmetries.show(s, own, masks) for s in range(len(game.symmetries))]
    seen, offered, real = (np.concatenate(part) for part in zip(*lenses, strict=True))
    in_tree, first, rows = np.unique(tree.numbers(seen), return_index=True, return_inverse=True)
    shown = np.zeros((len(lenses), len(positions)), dtype=np.int64)
    shown[:, mine] = rows.reshape(len(lenses), -1)
    actions = np.zeros((*shown.shape, game.n_actions), dtype=np.int64)
    actions[:, mine] = real.reshape(len(lenses), -1, game.n_actions)

    return MDP(
        starts=renumbered[starts],
        mine=mine,
        targets=renumbered[targets[kept]],
        chances=chances,
        thresholds=thresholds(chances),
        observations=seen[first],
        masks=offered[first],
        numbers=in_tree,
        shown=shown,
        actions=actions,
    )


_remembered = lru_cache(maxsize=32)(build_mdp)


def get_mdp(opponent: Player, seat: str, view: str, merged: bool = False) -> MDP:
    """`build_mdp`, done only once for an opponent that never changes."""
    return (_remembered if opponent.fixed else build_mdp)(opponent, seat, view, merged)


def _node(count: int, position: int | Ints, side: int | Ints) -> int | Ints:
    """A node's first number. `side` is 0 for the learner and 1 for the opponent."""
    return ENDINGS + 2 * (count - 1 - position) + side


def _moves(tree: Tree, stand_in: Ints) -> Ints:
    """Where each move, and resigning, leads from each conceivable node."""
    count = len(tree.positions)
    results = np.c_[tree.results, np.full(count, LOST)][::-1, None]
    after = stand_in[np.c_[tree.after % count, np.zeros(count, int)]][::-1, None]
    side = np.array([[0], [1]])
    leads_to = {
        AGAIN: _node(count, after, side),
        PASSED: _node(count, after, 1 - side),
        WON: np.where(side, LOSS, WIN),
        DRAWN: DRAW,
        LOST: np.where(side, WIN, LOSS),
    }
    targets = np.select([results == result for result in leads_to], list(leads_to.values()))
    return targets.reshape(2 * count, -1)


def _reachable(targets: Ints, starts: Ints) -> Bools:
    reached = np.arange(len(targets)) < ENDINGS
    frontier = starts
    while len(frontier):
        reached[frontier] = True
        frontier = np.unique(targets[frontier])
        frontier = frontier[~reached[frontier]]
    return reached
