"""Sarsa: Sutton and Barto, section 6.4.

    Q(S, A) += alpha * (R + gamma * Q(S', A') - Q(S, A))

Its target is the move that it really played next, so it learns the values of its own exploring
policy. No position comes twice in a game, so the updates can wait for the game's end.
"""

from menace_agents.tabular.action_values import EpsilonGreedy
from menace_agents.tabular.table import Rows, Trajectory


class Sarsa(EpsilonGreedy):
    """On-policy temporal-difference control."""

    step = 0.086
    discount = 0.65
    start = 0.029
    epsilon = 0.12
    half_life = 1000

    origin = "tuned"

    def update(self, table: Rows, game: Trajectory) -> None:
        q, alpha, gamma = table.values, self.step, self.discount
        for t in range(len(game.rows)):
            s, a, target = game.rows[t], game.actions[t], game.rewards[t]
            if t + 1 < len(game.rows):
                target += gamma * q[game.rows[t + 1], game.actions[t + 1]]
            q[s, a] += alpha * (target - q[s, a])
