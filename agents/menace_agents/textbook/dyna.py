"""Dyna-Q: Sutton and Barto, section 8.2.

    Q(S, A) += alpha * (R + gamma * max_a Q(S', a) - Q(S, A))

It makes Q-learning's update for each real move, and then `planning` more for moves drawn from a
model. The book's model holds the last thing that followed each move, which suits a world without
chance. An opponent is chancy, so this model holds the recent moves themselves, and gives each
outcome as often as it happened. It plans when a game ends. A saved one keeps its values only.
"""

import numpy as np

from menace_agents.core.settings import option
from menace_agents.tabular.action_values import EpsilonGreedy, best_value
from menace_agents.tabular.table import Rows, Trajectory

MEMORY = 10_000
END = -1


class Dyna(EpsilonGreedy):
    """Q-learning that also plans, on a model made from its own games."""

    planning: int = option(
        243,
        "Updates from the model for each real move.",
        (2, 500, "log"),
        also="n",
        ge=0,
        le=10_000,
    )
    step = 0.042
    discount = 0.84
    start = 0.56
    epsilon = 0.87
    half_life = 10

    origin = "tuned"
    seconds_per_game = 5e-5
    model = np.zeros((MEMORY, 4))
    """A row of S, A, R and S' for each of the latest moves."""
    moves_made = 0

    def update(self, table: Rows, game: Trajectory) -> None:
        moves = len(game.rows)
        for t in range(moves):
            slot, s_next = self.moves_made % MEMORY, game.rows[t + 1] if t + 1 < moves else END
            self.model[slot, 0], self.model[slot, 1] = game.rows[t], game.actions[t]
            self.model[slot, 2], self.model[slot, 3] = game.rewards[t], s_next
            self.moves_made += 1
            self.back_up(table, slot)
        for _ in range(self.planning * moves):
            self.back_up(table, int(game.rng.random() * min(self.moves_made, MEMORY)))

    def back_up(self, table: Rows, slot: int) -> None:
        """Q-learning's update, for one move of the model."""
        q, s, a = table.values, int(self.model[slot, 0]), int(self.model[slot, 1])
        target, s_next = self.model[slot, 2], int(self.model[slot, 3])
        if s_next != END:
            target += self.discount * best_value(q[s_next], table.masks[s_next])
        q[s, a] += self.step * (target - q[s, a])
