"""Dyna-Q: Sutton and Barto, section 8.2.

    Q(S, A) += alpha * (R + gamma * max_a Q(S', a) - Q(S, A))

It makes Q-learning's update for each real move, and then `planning` more for moves drawn from a
model. The book's model holds the last thing that followed each move, which suits a world without
chance. An opponent is chancy, so this model holds the recent moves themselves, and gives each
outcome as often as it happened. It plans when a game ends. A saved one keeps its values only.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from menace_agents.core.settings import option, with_defaults
from menace_agents.tabular import action_values
from menace_agents.tabular.action_values import ActionValueAgent, best_value
from menace_agents.tabular.agent import Trajectory
from menace_agents.tabular.table import Rows
from menace_gym.arrays import Floats, Ints
from menace_gym.jit import rule

MEMORY = 10_000
END = -1


@dataclass(frozen=True)
class Settings(action_values.Settings):
    planning: int = option(
        50, "Updates from the model for each real move.", [5, 20, 50], "n", ge=0, le=10_000
    )


class Constants(NamedTuple):
    step: float
    discount: float
    epsilon: float
    half_life: int
    epsilon_min: float
    planning: int
    model: Floats
    """A row of S, A, R and S' for each of the latest moves."""
    seen: Ints
    """How many moves there have been, in an array so that the rule can count."""
    rng: np.random.Generator


@rule
def q_update(table: Rows, move: Floats, alpha: float, gamma: float) -> None:
    q, s, a, target, s_next = table.values, int(move[0]), int(move[1]), move[2], int(move[3])
    if s_next != END:
        target += gamma * best_value(q[s_next], table.masks[s_next])
    q[s, a] += alpha * (target - q[s, a])


@rule
def learn_and_plan(table: Rows, game: Trajectory, moves: int, settings: Constants) -> None:
    model, alpha, gamma = settings.model, settings.step, settings.discount
    for t in range(moves):
        move = model[settings.seen[0] % MEMORY]
        move[0], move[1], move[2] = game.rows[t], game.actions[t], game.rewards[t]
        move[3] = game.rows[t + 1] if t + 1 < moves else END
        settings.seen[0] += 1
        q_update(table, move, alpha, gamma)
    for _ in range(settings.planning * moves):
        remembered = int(settings.rng.random() * min(settings.seen[0], MEMORY))
        q_update(table, model[remembered], alpha, gamma)


class Dyna(ActionValueAgent[Settings]):
    """Q-learning that also plans, on a model made from its own games."""

    settings_class = with_defaults(
        Settings, step=0.12, discount=0.88, start=0.39, epsilon=0.21, half_life=3000
    )
    reinforce = learn_and_plan

    def make_constants(self) -> Constants:
        s, model, seen = self.settings, np.zeros((MEMORY, 4)), np.zeros(1, dtype=np.int64)
        exploring = s.epsilon, s.half_life, s.epsilon_min
        return Constants(
            s.step, s.discount, *exploring, s.planning, model, seen, *self.rng.spawn(1)
        )
