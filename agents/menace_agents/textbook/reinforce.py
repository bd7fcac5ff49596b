"""REINFORCE, the Monte Carlo policy gradient: Sutton and Barto, sections 13.3 and 13.4.

    pi(a | S) = softmax of the preferences h(S, a)
    h(S, a) += alpha * (G - baseline) * ([a is A] - pi(a | S))

The last factor is the gradient of ln pi(A | S). It learns a policy and no values, like MENACE. Only
the last move of a game is rewarded, so the return G of every move is the game's result. The
baseline is a running average of those results, as in the gradient bandit of section 2.8.
"""

from math import exp
from typing import ClassVar

from menace_agents.core.settings import option
from menace_agents.tabular.action_values import best_value
from menace_agents.tabular.rule import TableRule
from menace_agents.tabular.table import Rows, Trajectory
from menace_gym.arrays import Bools, Floats


class Reinforce(TableRule):
    """The policy gradient, on a table of preferences."""

    step: float = option(0.58, "Learning rate.", (0.03, 30.0, "log"), also="alpha", gt=0, le=1000)
    baseline_step: float = option(
        0.018, "Learning rate of the baseline; 0 leaves it at 0.", (0.0005, 1.0, "log"), ge=0, le=1
    )

    origin = "tuned"
    treats_moves_alike = True
    saved: ClassVar = {"baseline": "baseline"}
    start = 0.0
    baseline = 0.0

    def weights(self, h: Floats, mask: Bools) -> Floats:
        """The softmax, written over the preferences."""
        highest, total = best_value(h, mask), 0.0
        for a in range(len(h)):
            h[a] = exp(h[a] - highest) if mask[a] else 0.0
            total += h[a]
        for a in range(len(h)):
            h[a] /= total
        return h

    def update(self, table: Rows, game: Trajectory) -> None:
        h, alpha, g = table.values, self.step, game.rewards[-1]
        for t, s in enumerate(game.rows):
            pi = self.weights(h[s].copy(), table.masks[s])
            for a in range(len(pi)):
                h[s, a] += alpha * (g - self.baseline) * ((a == game.actions[t]) - pi[a])
        self.baseline += self.baseline_step * (g - self.baseline)
