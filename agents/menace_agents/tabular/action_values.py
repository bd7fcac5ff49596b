"""What the learners of action values share: their settings, and epsilon-greedy exploration."""

from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np

from menace_agents.core.settings import option
from menace_agents.tabular.agent import TabularAgent
from menace_gym.arrays import Bools, Floats, Ints, Positions
from menace_gym.jit import rule


@dataclass(frozen=True)
class Settings:
    step: float = option(0.064, "Step size.", (0.05, 1, "log"), "alpha", gt=0, le=1)
    discount: float = option(0.82, "Discount for each move.", (0.7, 1.0), "gamma", ge=0, le=1)
    start: float = option(0.0054, "Value of a move never tried.", (-0.5, 1.0), ge=-1e6, le=1e6)
    epsilon: float = option(0.047, "Chance of a random move.", (0.002, 0.3, "log"), ge=0, le=1)
    half_life: int = option(
        0,
        "Games in which epsilon halves; 0 keeps it constant.",
        [0, 100, 300, 1000, 3000],
        ge=0,
        le=10**12,
    )
    epsilon_min: float = option(0.0, "Epsilon falls no lower than this.", ge=0, le=1)


class Constants(NamedTuple):
    step: float
    discount: float
    epsilon: float
    half_life: int
    epsilon_min: float


@rule
def best_value(values: Floats, mask: Bools) -> float:
    best = -np.inf
    for action in range(len(values)):
        best = max(best, values[action] if mask[action] else -np.inf)
    return best


@rule
def epsilon_greedy(
    q: Floats, mask: Bools, settings: Constants, games: int, weights: Floats
) -> None:
    """Epsilon is shared among all the legal moves, and the rest among the best."""
    epsilon = settings.epsilon
    if settings.half_life:
        epsilon = max(
            epsilon * 0.5 ** (games / settings.half_life), min(settings.epsilon_min, epsilon)
        )
    best, legal, ties = best_value(q, mask), 0, 0
    for action in range(len(q)):
        legal += mask[action]
        ties += mask[action] & (q[action] == best)
    explore, exploit = epsilon / legal, (1 - epsilon) / ties
    for action in range(len(q)):
        weights[action] = mask[action] * (explore + exploit * (q[action] == best))


V = TypeVar("V", bound=Settings)


class ActionValueAgent(TabularAgent[V]):
    """A table of Q(s, a). A subclass says how a game changes it."""

    told = "The legal moves."
    origin = "tuned"
    weigh = epsilon_greedy
    lowest_value = -np.inf

    def start(self, turns: Ints) -> Floats:
        return np.full(len(turns), self.settings.start)

    def make_constants(self) -> tuple[Any, ...]:
        s = self.settings
        return Constants(s.step, s.discount, s.epsilon, s.half_life, s.epsilon_min)

    def action_values(self, observations: Positions, masks: Bools) -> Floats:
        return self.table.values(observations, masks)
