"""What the table learners share: a table, and playing from it step by step.

A learner supplies two small rules. `compiled.py` calls them too, and draws the same numbers in
the same order, so both ways of playing learn exactly the same table.
"""

from abc import abstractmethod
from collections.abc import Callable
from functools import cache
from typing import Any, ClassVar, NamedTuple

import numpy as np

from menace_agents.core.agent import Arrays, BuiltIn, S, StepAgent, checked
from menace_agents.tabular.table import Rows, Table
from menace_gym.arrays import Bools, Floats, Ints, Position, Positions
from menace_gym.jit import compiled
from menace_gym.opponents.policies import pick


class Trajectory(NamedTuple):
    """The learner's steps in one game."""

    rows: Ints
    actions: Ints
    rewards: Floats


Weigh = Callable[[Floats, Bools, Any, int, Floats], None]
"""`(values, mask, constants, games played, weights)`: write how likely each move is.

Moves of equal value must weigh the same, so that a position never met is played uniformly.
"""

Reinforce = Callable[[Rows, Trajectory, int, Any], None]
"""`(rows, trajectory, its length, constants)`: learn from a finished game."""


class TabularAgent(BuiltIn[S], StepAgent):
    weigh: ClassVar[Weigh]
    reinforce: ClassVar[Reinforce]
    lowest_value: ClassVar[float] = 0.0

    @abstractmethod
    def start(self, turns: Ints) -> Floats:
        """What each move starts with, in positions where the learner has had so many turns."""

    @abstractmethod
    def make_constants(self) -> tuple[Any, ...]:
        """The settings in a form that compiled code can read."""

    def begin(self) -> None:
        self.table = Table(self.game, self.start)
        self.constants = self.make_constants()
        self.games = 0
        longest = self.game.longest
        self.trajectory = Trajectory(
            np.zeros(longest, int), np.zeros(longest, int), np.zeros(longest)
        )
        self.steps = 0
        self._opened: list[int] = []

    def policy(self, observations: Positions, masks: Bools) -> Floats:
        positions, masks = self.game.batch(observations), np.ascontiguousarray(masks, dtype=bool)
        values = self.table.values(positions, masks.reshape(len(positions), self.game.n_actions))
        return _weigh_all(type(self).weigh)(values, masks, self.constants, self.games)

    def met_before(self, observations: Positions) -> Bools:
        """Which of these positions has it been in?"""
        found = self.table.find(observations)
        return (found >= 0) & (self.table.rows.visits[found] > 0)

    def act(self, observation: Position, mask: Bools) -> int | None:
        row = self.table.row(observation, mask, self.steps)
        self.table.rows.visits[row] += 1
        self._opened.append(row)
        values = self.table.rows.values[row]
        mask = np.array(mask, dtype=bool).reshape(values.shape)
        draw = _draw_move(type(self).weigh)
        action = draw(values, mask, self.constants, self.games, self.rng.random())
        if action == len(mask):
            return None
        self.trajectory.rows[self.steps], self.trajectory.actions[self.steps] = row, action
        return action

    def update(
        self,
        observation: Position,
        action: int | None,
        reward: float,
        next_observation: Position,
        next_mask: Bools,
        done: bool,
    ) -> None:
        self.steps += action is not None
        # What resigning costs falls on the move before.
        self.trajectory.rewards[self.steps - 1] = reward
        if done:
            type(self).reinforce(self.table.rows, self.trajectory, self.steps, self.constants)
            self.games, self.steps, self._opened = self.games + 1, 0, []

    def abandon(self) -> None:
        self.table.rows.visits[self._opened] -= 1
        self.steps, self._opened = 0, []

    def arrays(self) -> Arrays:
        return {**self.table.arrays(), "games": np.array(self.games)}

    def restore(self, arrays: Arrays) -> None:
        self.table.restore(arrays)
        self.games = max(int(checked(arrays, "games", (), np.int64)), 0)
        if self.table.rows.values.min() < self.lowest_value:
            raise ValueError("its table holds a negative number")

    def facts(self) -> dict[str, str]:
        met = np.count_nonzero(self.table.rows.visits[: len(self.table)])
        return {"Positions met": f"{met:,}"}


@cache
def _draw_move(weigh: Weigh) -> Callable[[Floats, Bools, Any, int, float], int]:
    @compiled
    def draw_move(values: Floats, mask: Bools, constants: Any, games: int, variate: float) -> int:
        weights = np.empty(len(mask))
        weigh(values, mask, constants, games, weights)
        return pick(weights, variate)

    return draw_move


@cache
def _weigh_all(weigh: Weigh) -> Callable[[Floats, Bools, Any, int], Floats]:
    @compiled
    def weigh_all(values: Floats, masks: Bools, constants: Any, games: int) -> Floats:
        chances = np.empty(values.shape)
        for i, row in enumerate(chances):
            weigh(values[i], masks[i], constants, games, row)
            total = row.sum()
            for action in range(len(row)):
                row[action] = row[action] / total if total else 0
        return chances

    return weigh_all
