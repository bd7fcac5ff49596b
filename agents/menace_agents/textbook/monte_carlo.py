"""On-policy Monte Carlo control: Sutton and Barto, section 5.4.

    G = R + gamma * G
    Q(S, A) += alpha * (G - Q(S, A))

Its target is the return G that the game really gave, and no estimate. The book averages all the
returns; this takes the constant step of its equation 6.1, so that the games of a beginner fade.
No position comes twice in a game, so every visit is a first visit.
"""

from menace_agents.tabular.action_values import EpsilonGreedy
from menace_agents.tabular.table import Rows, Trajectory


class MonteCarlo(EpsilonGreedy):
    """Monte Carlo control, with a constant step."""

    step = 0.059
    discount = 0.79
    start = 0.43
    epsilon = 0.0087
    half_life = 1000

    origin = "tuned"

    def update(self, table: Rows, game: Trajectory) -> None:
        q, alpha, gamma = table.values, self.step, self.discount
        g = 0.0
        for t in range(len(game.rows) - 1, -1, -1):
            s, a = game.rows[t], game.actions[t]
            g = game.rewards[t] + gamma * g
            q[s, a] += alpha * (g - q[s, a])
