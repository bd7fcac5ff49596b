"""Michie's version of MENACE for the Pegasus computer, which keeps odds in place of beads.

After a game, each move's odds are multiplied by M^(outcome - origin). M shrinks by a constant
factor for each move back from the end. The origin is a decaying average of past outcomes, so
that a draw rewards a learner that usually loses, and punishes one that usually wins.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from menace_agents.core.agent import Arrays, checked
from menace_agents.core.settings import option
from menace_agents.tabular.agent import TabularAgent, Trajectory
from menace_agents.tabular.menace import count_beads
from menace_agents.tabular.table import Rows
from menace_gym.arrays import Floats, Ints
from menace_gym.jit import rule


@dataclass(frozen=True)
class Settings:
    a: float = option(3.0, "M for the last move.", (1.1, 20, "log"), ge=1, le=1000)
    b: float = option(1.2, "M is divided by this for each move back.", (1.0, 2.0), ge=1, le=1000)
    sliding: bool = option(True, "Measure outcomes from their recent average, not from 0.")
    decay: float = option(0.9, "Share of that average kept after a game.", (0.5, 0.99), ge=0, le=1)


class Constants(NamedTuple):
    a: float
    b: float
    decay: float
    mu: Floats
    """The origin, in an array of one number so that the rule can move it."""


@rule
def multiply_odds(table: Rows, trajectory: Trajectory, moves: int, settings: Constants) -> None:
    outcome = np.sign(trajectory.rewards[moves - 1])
    m = settings.a
    for move in range(moves - 1, -1, -1):
        if table.forced[trajectory.rows[move]]:
            continue
        # Scaling one move's weight scales its odds against all the others by as much.
        weights = table.values[trajectory.rows[move]]
        weights[trajectory.actions[move]] *= m ** (outcome - settings.mu[0])
        largest = weights.max()
        for action in range(len(weights)):
            weights[action] /= largest
        m = max(m / settings.b, 1.0)  # Below 1, a win would count against the move.
    settings.mu[0] += (1 - settings.decay) * (outcome - settings.mu[0])


class Pegasus(TabularAgent[Settings]):
    """Michie's later rule, which multiplies odds."""

    settings_class = Settings
    told = "The legal moves."
    weigh = count_beads
    reinforce = multiply_odds

    def start(self, turns: Ints) -> Floats:
        return np.ones(len(turns))

    def make_constants(self) -> Constants:
        s = self.settings
        self.mu = np.zeros(1)
        return Constants(s.a, s.b, s.decay if s.sliding else 1.0, self.mu)

    def arrays(self) -> Arrays:
        return {**super().arrays(), "origin": self.mu}

    def restore(self, arrays: Arrays) -> None:
        super().restore(arrays)
        self.mu[:] = checked(arrays, "origin", (1,), np.float64).clip(-1, 1)
