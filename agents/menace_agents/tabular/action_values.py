"""What the learners of action values share: their settings, and epsilon-greedy exploration."""

import numpy as np

from menace_agents.core.settings import option
from menace_agents.tabular.rule import TableRule
from menace_gym.arrays import Bools, Floats


def best_value(values: Floats, mask: Bools) -> float:
    """The highest value of a legal move."""
    best = -np.inf
    for action in range(len(values)):
        best = max(best, values[action] if mask[action] else -np.inf)
    return best


def epsilon_greedy(q: Floats, mask: Bools, epsilon: float) -> Floats:
    """Epsilon is shared among all the legal moves, and the rest among the best.

    The chances are written over `q`, since making an array would take as long as the rest.
    """
    best, n_legal, n_best = best_value(q, mask), 0, 0
    for action in range(len(q)):
        n_legal += mask[action]
        n_best += mask[action] & (q[action] == best)
    explore, exploit = epsilon / n_legal, (1 - epsilon) / n_best
    for action in range(len(q)):
        q[action] = mask[action] * (explore + exploit * (q[action] == best))
    return q


class EpsilonGreedy(TableRule):
    """A table of Q(s, a). A subclass says how a game changes it."""

    step: float = option(0.12, "Learning rate.", (0.003, 1.0, "log"), also="alpha", gt=0, le=1)
    discount: float = option(0.87, "Discount for each move.", (0.3, 1.0), also="gamma", ge=0, le=1)
    start: float = option(0.014, "Value of a move never tried.", (-1.0, 1.0), ge=-1e6, le=1e6)
    epsilon: float = option(0.077, "Chance of a random move.", (0.001, 1.0, "log"), ge=0, le=1)
    half_life: int = option(
        0,
        "Games in which epsilon halves; 0 keeps it constant.",
        [0, 10, 30, 100, 300, 1000, 3000],
        ge=0,
        le=10**12,
    )
    epsilon_min: float = option(0.0, "Epsilon falls no lower than this.", ge=0, le=1)

    holds_values = True
    treats_moves_alike = True

    def weights(self, q: Floats, mask: Bools) -> Floats:
        return epsilon_greedy(q, mask, self.epsilon_now())

    def epsilon_now(self) -> float:
        if not self.half_life:
            return self.epsilon
        halved: float = self.epsilon * 0.5 ** (self.games / self.half_life)
        return max(halved, min(self.epsilon_min, self.epsilon))
