"""An n-tuple network: temporal-difference learning on small groups of squares.

It values the position that its whole turn will leave. That value is tanh of a sum of weights,
which `patterns.py` picks out by what each line holds. It is told which squares form lines, but
what wins it learns from the rewards.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from math import tanh
from typing import Any

import numpy as np

from menace_agents.core.agent import Arrays, BuiltIn, EpisodeAgent
from menace_agents.core.settings import option
from menace_agents.ntuple.patterns import Patterns, check_lines, get_patterns, total, weights_of
from menace_gym import Game
from menace_gym.arrays import Bools, Floats, Ints, Position, Positions
from menace_gym.core.index import copy
from menace_gym.jit import compiled
from menace_gym.opponents.policies import uniform
from menace_gym.rules import PASSED, Kernels

TIE = 1e-12


@dataclass(frozen=True)
class Settings:
    step: float = option(
        0.0086, "Step size for each weight.", (0.002, 0.1, "log"), "alpha", gt=0, le=1
    )
    trace: float = option(
        0.12, "Lambda: trust in returns over values.", (0.0, 0.9), "lambda", ge=0, le=1
    )
    epsilon: float = option(0.0083, "Chance of a random move.", (0.002, 0.3, "log"), ge=0, le=1)


class NTuple(BuiltIn[Settings], EpisodeAgent):
    """Temporal-difference learning on lines, with weights shared by symmetry."""

    settings_class = Settings
    knowledge = "form"
    told = (
        "The legal moves, and what each does to the board. Which squares form lines, but not "
        "what wins. The symmetries."
    )

    @classmethod
    def check(cls, game: Game, options: Mapping[str, Any]) -> Settings:
        check_lines(game)
        return super().check(game, options)

    def begin(self) -> None:
        self.patterns = get_patterns(self.game)
        self.weights = np.zeros(self.patterns.count)
        self.games = 0
        """How many games it has learnt from."""
        self._turns: dict[int, tuple[Ints, float | None]] = {}
        """For each turn of this game: the weights behind what it left, and, if that was not its
        best, the sum for the best."""

    def policy(self, observations: Positions, masks: Bools) -> Floats:
        sums, _ = self._look_ahead(observations, masks)
        best = sums >= sums.max(axis=1, keepdims=True) - TIE
        epsilon = self.settings.epsilon
        return (1 - epsilon) * uniform(best & masks) + epsilon * uniform(masks)

    def action_values(self, observations: Positions, masks: Bools) -> Floats:
        """Sums that differ only by rounding have one value, as they do in play."""
        sums, _ = self._look_ahead(observations, masks)
        highest = sums.max(axis=1, keepdims=True)
        return np.tanh(np.where(sums >= highest - TIE, highest, sums))

    def act(self, observation: Position, mask: Bools) -> int:
        (sums,), (left,) = self._look_ahead(observation[None], mask[None])
        best = sums >= sums.max() - TIE
        choices = np.flatnonzero(mask if self.rng.random() < self.settings.epsilon else best)
        action = int(choices[int(self.rng.random() * len(choices))])
        # The second step of a turn replaces what the first had planned.
        turn = len(self._turns)
        if self.game.steps_per_turn > 1:
            turn = int(self.game.turns(observation[None])[0])
        forgone = self._turns.get(turn, (None, None))[1]
        if forgone is None and not best[action]:
            forgone = float(sums.max())
        self._turns[turn] = weights_of(left[action], self.patterns), forgone
        return action

    def finish(self, last: Position, reward: float) -> None:
        """At the end of a game, move each turn's value toward its lambda-return."""
        learning_rate, trace = self.settings.step, self.settings.trace
        target = reward
        for used, forgone in reversed(self._turns.values()):
            error = target - tanh(self.weights[used].sum())
            np.add.at(self.weights, used, learning_rate * error)
            value = tanh(self.weights[used].sum())
            # What followed an exploring move says nothing about the turns before it.
            target = value + trace * (target - value) if forgone is None else tanh(forgone)
        self.games += 1
        self._turns = {}

    def abandon(self) -> None:
        self._turns = {}

    def facts(self) -> dict[str, str]:
        return {"Weights in use": f"{np.count_nonzero(self.weights):,}"}

    def arrays(self) -> Arrays:
        return {"weights": self.weights, "games": np.array(self.games)}

    def restore(self, arrays: Arrays) -> None:
        arrays = {"games": np.array(0), **arrays}  # Older files have no count.
        super().restore(arrays)
        self.games = int(arrays["games"])

    def _look_ahead(self, observations: Positions, masks: Bools) -> tuple[Floats, Positions]:
        positions = self.game.batch(observations)
        offered = self.game.legal(positions) & masks
        look_ahead = _searcher(self.game.kernels, self.game.steps_per_turn > 1)
        return look_ahead(positions, offered, self.patterns, self.weights, self.game.parameters)


@cache
def _searcher(kernels: Kernels, two_steps: bool) -> Callable[..., tuple[Floats, Positions]]:
    legal, _, play, _ = kernels

    @compiled
    def look_ahead(
        positions: Positions, masks: Bools, patterns: Patterns, weights: Floats, parameters: Any
    ) -> tuple[Floats, Positions]:
        """For each move, the highest sum that the turn can end on, and the position it leaves.

        Of `play` it asks only whether a move hands over the turn, never whether it wins.
        """
        sums = np.full(masks.shape, -np.inf)
        left = np.zeros((*masks.shape, positions.shape[1]), np.int8)
        first, second, further = positions[0].copy(), positions[0].copy(), masks[0].copy()
        for i in range(len(masks)):
            for action in range(masks.shape[1]):
                if not masks[i, action]:
                    continue
                copy(positions[i], first)
                handed_over = play(first, action, parameters) == PASSED
                if two_steps and not handed_over:
                    legal(first, further, parameters)
                    for following in range(len(further)):
                        if further[following]:
                            copy(first, second)
                            play(second, following, parameters)
                            found = total(second, patterns, weights)
                            if found > sums[i, action]:
                                sums[i, action] = found
                                copy(second, left[i, action])
                if sums[i, action] == -np.inf:
                    sums[i, action] = total(first, patterns, weights)
                    copy(first, left[i, action])
        return sums, left

    return look_ahead
