"""REINFORCE, the Monte Carlo policy gradient: Sutton and Barto, sections 13.3 and 13.4.

    pi(a | S) = softmax of the preferences h(S, a)
    h(S, a) += alpha * (G - baseline) * ([a is A] - pi(a | S))

The last factor is the gradient of ln pi(A | S). It learns a policy and no values, like MENACE. Only
the last move of a game is rewarded, so the return G of every move is the game's result. The
baseline is a running average of those results, as in the gradient bandit of section 2.8.
"""

from dataclasses import dataclass
from math import exp
from typing import NamedTuple

import numpy as np

from menace_agents.core.agent import Arrays, checked
from menace_agents.core.settings import option
from menace_agents.tabular.action_values import best_value
from menace_agents.tabular.agent import TabularAgent, Trajectory
from menace_agents.tabular.table import Rows
from menace_gym.arrays import Bools, Floats, Ints
from menace_gym.jit import rule


@dataclass(frozen=True)
class Settings:
    step: float = option(0.43, "Step size.", (0.1, 8.0, "log"), "alpha", gt=0, le=1000)
    baseline_step: float = option(
        0.022, "Step size of the baseline; 0 leaves it at 0.", (0.002, 0.5, "log"), ge=0, le=1
    )


class Constants(NamedTuple):
    step: float
    baseline_step: float
    baseline: Floats
    """An array of one number, so that the rule can move it."""
    pi: Floats
    """Room for one position's probabilities."""


@rule
def softmax(h: Floats, mask: Bools, settings: Constants, games: int, pi: Floats) -> None:
    highest, total = best_value(h, mask), 0.0
    for a in range(len(h)):
        pi[a] = exp(h[a] - highest) if mask[a] else 0.0
        total += pi[a]
    for a in range(len(h)):
        pi[a] /= total


@rule
def policy_gradient(table: Rows, game: Trajectory, moves: int, settings: Constants) -> None:
    h, pi, alpha, baseline = table.values, settings.pi, settings.step, settings.baseline
    g = game.rewards[moves - 1]
    for t in range(moves):
        s = game.rows[t]
        softmax(h[s], table.masks[s], settings, 0, pi)
        for a in range(len(pi)):
            h[s, a] += alpha * (g - baseline[0]) * ((a == game.actions[t]) - pi[a])
    baseline[0] += settings.baseline_step * (g - baseline[0])


class Reinforce(TabularAgent[Settings]):
    """The policy gradient, on a table of preferences."""

    settings_class = Settings
    told = "The legal moves."
    origin = "tuned"
    weigh = softmax
    reinforce = policy_gradient
    lowest_value = -np.inf

    def start(self, turns: Ints) -> Floats:
        return np.zeros(len(turns))

    def make_constants(self) -> Constants:
        s, self.baseline = self.settings, np.zeros(1)
        return Constants(s.step, s.baseline_step, self.baseline, np.zeros(self.game.n_actions))

    def arrays(self) -> Arrays:
        return {**super().arrays(), "baseline": self.baseline}

    def restore(self, arrays: Arrays) -> None:
        super().restore(arrays)
        self.baseline[:] = checked(arrays, "baseline", (1,), np.float64).clip(-1, 1)
