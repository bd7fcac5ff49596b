"""How much of a game can be learnt without looking at the board.

A fixed order plays the first legal action of a list. Where the best order leaves little regret, a
learner that ignores the board looks as good as one that has understood the game.
"""

from collections.abc import Callable
from itertools import permutations
from typing import NamedTuple

import numpy as np

from menace_gym.arrays import Ints
from menace_gym.borrowing import borrowed
from menace_gym.evaluation.exact import exact_evaluator
from menace_gym.evaluation.mdp import ENDINGS, LOSS, MDP, WIN
from menace_gym.evaluation.sweeps import ROUNDING
from menace_gym.game import Game
from menace_gym.jit import compiled
from menace_gym.opponents.players import get_player

Order = tuple[int, ...]

LEAST_LEFT = 0.3
"""A game is fit for comparing learners if the best order leaves this much against each opponent."""
CLIMBS = 10
MAX_WORK = 2_000_000_000
"""Orders tried, times nodes. It bounds the search in a large game to a few seconds."""


class FixedOrder(NamedTuple):
    actions: list[int]
    left: float
    """The share of random play's regret that it still has; 0 where there is nothing to learn."""


def best_fixed_order(game: Game, opponent: str = "random", seat: str = "first") -> FixedOrder:
    """The best that hill climbing finds, from some seeded random orders.

    >>> from menace_gym import get_game
    >>> round(best_fixed_order(get_game("tictactoe")).left, 2)
    0.22
    """
    evaluator = exact_evaluator(get_player(game, opponent), seat)
    mdp = evaluator.mdp

    def score(order: Order) -> float:
        return _score(mdp, np.array(order))

    best = climb(score, game.n_actions, most_tries=min(MAX_WORK // len(mdp.mine), 100_000))
    regret, random_regret = evaluator.best_score - score(best), evaluator.references["random"]
    return FixedOrder(list(best), max(regret, 0) / random_regret if random_regret > 1e-9 else 0.0)


def climb(score: Callable[[Order], float], n_actions: int, most_tries: int) -> Order:
    """Move one action at a time to another place in the order, for as long as that scores more."""
    scores: dict[Order, float] = {}
    rng = np.random.RandomState(0)  # NumPy promises never to change this generator's numbers.

    def tried(order: Order) -> float:
        if order not in scores:
            scores[order] = score(order)
        return scores[order]

    for _ in range(CLIMBS):
        order, improved = tuple(rng.permutation(n_actions).tolist()), True
        while improved:
            improved = False
            for source, destination in permutations(range(len(order)), 2):
                if len(scores) >= most_tries:
                    break
                moved = list(order)
                moved.insert(destination, moved.pop(source))
                if tried(tuple(moved)) > tried(order) + ROUNDING:
                    order, improved = tuple(moved), True
    return max(scores or [order], key=tried)


def needs_the_board(game: Game, seat: str = "first") -> bool:
    """Does every fixed order leave at least `LEAST_LEFT`, against random and against careful?"""
    orders = (best_fixed_order(game, opponent, seat) for opponent in ("random", "careful"))
    return all(order.left >= LEAST_LEFT for order in orders)


@compiled
def _score(mdp: MDP, order: Ints) -> float:
    """Win minus loss. An order reaches few nodes, so going forward is quicker than a sweep back."""
    mdp = borrowed(mdp)
    reach = np.zeros(len(mdp.mine))
    for start in mdp.starts:
        reach[start] = 1 / len(mdp.starts)
    for node in range(len(reach) - 1, ENDINGS - 1, -1):
        if reach[node] == 0:
            continue
        for action in order:
            if not mdp.mine[node]:
                chance = mdp.chances[mdp.reply[node], action]
                reach[mdp.targets[node, action]] += reach[node] * chance
            elif mdp.masks[mdp.shown[0, node], action]:
                reach[mdp.targets[node, action]] += reach[node]
                break
    return float(reach[WIN] - reach[LOSS])
