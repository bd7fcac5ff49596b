"""UCT: Monte Carlo tree search with upper confidence bounds, as one compiled loop.

A simulation walks down the tree to a move not yet tried, plays the game out from there, and
credits the result to each move of the walk (Sutton and Barto, section 8.11). Its `rng` is the one
integer of the vector env's generator, which costs nothing to seed afresh for every position.
"""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from menace_agents.networks.lanes import Singles
from menace_agents.search.models import BY_TABLES, Model, States, Steps, list_marked
from menace_gym.arrays import Bools, Ints
from menace_gym.jit import compiled, rule
from menace_gym.rules import AGAIN, LOST, PASSED, WON
from menace_gym.vector.rng import RngStates, advanced

NODE = np.dtype(
    [
        ("move", "u4"),
        ("glance", "i1"),  # For a move of the root: 1 if it wins at once, -1 if it is a blunder.
        ("result", "u1"),  # What the move led to. This and the state are set at the first visit.
        ("children", "u2"),
        ("state", "u4"),
        ("parent", "u4"),
        ("first", "u4"),  # The children stand side by side, from here on.
        ("visits", "u4"),
        ("total", "f4"),  # The sum of the rewards, for the player who made the move.
        ("mean", "f4"),
        ("doubt", "f4"),  # 1 / sqrt(visits)
    ],
    align=True,
)
UNTRIED, BARRED = np.float32(1e6), np.float32(-2)
"""The means of a move not yet tried, and of one that is ruled out: above and below any bound."""

Nodes = NDArray[np.void]


def visit_counts(
    model: Model, masks: Bools, offered: Bools, seeds: RngStates, simulations: int, c: float
) -> tuple[Ints, int]:
    """How often each offered move of each root was visited, and how many moves were simulated.

    `masks` marks the legal moves. The model needs a row for each simulation, and one for rollouts.
    """
    n_actions = offered.shape[1]
    bonuses, doubts = _bound_terms(simulations, c)
    visits = np.zeros(offered.shape, np.int64)
    simulated = _compile(model.steps)(
        roots=model.roots,
        masks=masks,
        offered=offered,
        seeds=seeds,
        data=model.data,
        bonuses=bonuses,
        doubts=doubts,
        tree=np.empty(1 + simulations * n_actions, NODE),
        moves=np.empty(n_actions, np.int64),
        visits=visits,
    )
    return visits, simulated


@lru_cache(maxsize=8)
def _bound_terms(simulations: int, c: float) -> tuple[Singles, Singles]:
    """c * sqrt(ln n) and 1 / sqrt(n) for every count n. Looking them up is faster by a third."""
    counts = np.arange(simulations + 1).clip(1)
    return (c * np.sqrt(np.log(counts))).astype(np.float32), (counts**-0.5).astype(np.float32)


@cache
def _compile(steps: Steps) -> Callable[..., int]:
    legal, rollout, advance = steps

    @rule
    def bar_blunders(tree: Nodes, moves: Ints, data: Any) -> int:
        """Bar all but the root's best moves at a glance, and count the moves that this simulates.

        A move that wins is best. One that loses, or lets the other side win at once, is worst.
        Averages of rollouts tell those from the rest only slowly, and not at all in a won game.
        """
        best, simulated = -1, 0
        for child in tree[1 : 1 + tree[0].children]:
            if child.mean == BARRED:
                continue
            state, result = advance(tree[0].state, child.move, 1, data)
            simulated += 1
            child.glance = int(result == WON) - int(result == LOST)
            if result == PASSED:
                for k in range(legal(state, moves, data)):
                    simulated += 1
                    if advance(state, moves[k], 0, data)[1] == WON:
                        child.glance = -1
                        break
            best = max(best, child.glance)
        for child in tree[1 : 1 + tree[0].children]:
            if child.glance < best:
                child.mean = BARRED
        return simulated

    def search(
        roots: States,
        masks: Bools,
        offered: Bools,
        seeds: RngStates,
        data: Any,
        bonuses: Singles,
        doubts: Singles,
        tree: Nodes,
        moves: Ints,
        visits: Ints,
    ) -> int:
        simulated = 0
        for i in range(len(roots)):
            if not list_marked(offered[i], moves):
                continue
            tree[0].state, tree[0].result, tree[0].visits = roots[i], AGAIN, 0
            count = legal(roots[i], moves, data)
            rng = expand(tree, 0, 1, moves, count, seeds[i])
            size = 1 + count
            for k in range(list_marked(masks[i], moves)):
                if not offered[i, moves[k]]:
                    tree[1 + k].mean = BARRED
            simulated += bar_blunders(tree, moves, data)

            for simulation in range(1, len(bonuses)):
                node = select(tree, 0, bonuses[tree[0].visits])
                while tree[node].visits and tree[node].result < WON:
                    if not tree[node].children:
                        count = legal(tree[node].state, moves, data)
                        rng = expand(tree, node, size, moves, count, rng)
                        size += count
                    node = select(tree, node, bonuses[tree[node].visits])

                leaf = tree[node]
                if not leaf.visits:
                    before = tree[leaf.parent].state
                    leaf.state, leaf.result = advance(before, leaf.move, simulation, data)
                    simulated += 1

                state, result, side = leaf.state, leaf.result, 1
                while result < WON:
                    side = -side if result == PASSED else side
                    rng = advanced(rng)
                    state, result = advance(state, rollout(state, moves, rng, data), 0, data)
                    simulated += 1

                reward = int(result == WON) - int(result == LOST)
                back_up(tree, node, np.float32(side * reward), doubts)
            for k in range(list_marked(masks[i], moves)):
                visits[i, moves[k]] = tree[1 + k].visits
        return simulated

    # Reference counts are costly, but a game's own kernels may allocate, and then need them.
    return compiled(search, fastmath=True, _nrt=steps is not BY_TABLES)


@rule
def expand(tree: Nodes, node: Any, first: int, moves: Ints, count: int, rng: Any) -> Any:
    """Give a node a child for each move. They will be tried in a random order."""
    tree[node].first, tree[node].children = first, count
    for k in range(count):
        child = tree[np.uint32(first + k)]
        rng = advanced(rng)
        child.move, child.parent = moves[k], node
        child.mean = UNTRIED + np.float32(np.int32(rng >> np.uint64(44)))  # 20 random bits
        child.children = child.visits = child.total = child.doubt = 0
    return rng


@rule
def select(tree: Nodes, node: Any, bonus: float) -> Any:
    """The child with the highest mean + c * sqrt(ln(the parent's visits) / its own visits)."""
    first = tree[node].first
    best, highest = first, BARRED
    for k in range(first, first + tree[node].children):
        child = np.uint32(k)  # An unsigned index spares numba's test for counting from the end.
        bound = tree[child].mean + bonus * tree[child].doubt
        best = child if bound > highest else best
        highest = max(bound, highest)
    return best


@rule
def back_up(tree: Nodes, node: Any, reward: Any, doubts: Singles) -> None:
    """Credit a reward, which is that of the player who moved into `node`, up to the root."""
    while node:
        own = tree[node]
        own.visits += 1
        own.total += reward
        own.mean, own.doubt = own.total / np.float32(own.visits), doubts[own.visits]
        node = own.parent
        reward = -reward if tree[node].result == PASSED else reward
    tree[0].visits += 1
