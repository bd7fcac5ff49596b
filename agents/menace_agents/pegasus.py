"""Michie's version of MENACE for the Pegasus computer, which keeps odds in place of beads.

After a game, each move's odds are multiplied by M^(outcome - origin). M shrinks by a constant
factor for each move back from the end. The origin is a decaying average of past outcomes, so
that a draw rewards a learner that usually loses, and punishes one that usually wins.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from menace_agents.base import Arrays, checked
from menace_agents.menace import count_beads
from menace_agents.settings import option
from menace_agents.table import Rows
from menace_agents.tabular import TabularAgent, Trail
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
    origin: Floats
    """An array of one number, so that the rule can move it."""


@rule
def multiply_odds(table: Rows, trail: Trail, moves: int, rules: Constants) -> None:
    outcome = np.sign(trail.rewards[moves - 1])
    m = rules.a
    for move in range(moves - 1, -1, -1):
        if table.forced[trail.rows[move]]:
            continue
        # Scaling one move's weight scales its odds against all the others by as much.
        weights = table.values[trail.rows[move]]
        weights[trail.actions[move]] *= m ** (outcome - rules.origin[0])
        largest = weights.max()
        for action in range(len(weights)):
            weights[action] /= largest
        m = max(m / rules.b, 1.0)  # Below 1, a win would count against the move.
    rules.origin[0] += (1 - rules.decay) * (outcome - rules.origin[0])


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
        self.origin = np.zeros(1)
        return Constants(s.a, s.b, s.decay if s.sliding else 1.0, self.origin)

    def arrays(self) -> Arrays:
        return {**super().arrays(), "origin": self.origin}

    def restore(self, arrays: Arrays) -> None:
        super().restore(arrays)
        self.origin[:] = checked(arrays, "origin", (1,), np.float64).clip(-1, 1)
