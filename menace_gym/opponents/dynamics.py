"""The dynamics of the single env: the agent's move, then the opponent's answer."""

from __future__ import annotations

from abc import ABC, abstractmethod
from array import array
from bisect import bisect_right
from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from menace_gym.arrays import Position
from menace_gym.core.tree import keys
from menace_gym.opponents.match import Match
from menace_gym.opponents.players import Player
from menace_gym.opponents.policies import thresholds
from menace_gym.rules import AGAIN, LOST, PASSED, REWARDS

State = TypeVar("State")
Mask = NDArray[np.int8]


class Dynamics(ABC, Generic[State]):
    """The rules and an opponent. It keeps no game of its own, so envs can share it."""

    def __init__(self, opponent: Player) -> None:
        self.game = opponent.game
        self.opponent = opponent
        self.start = self.enter(self.game.start)
        self.no_moves = np.zeros(self.game.n_actions, np.int8), bytes(self.game.n_actions)

    @abstractmethod
    def advance(self, state: State, action: int, rng: Generator) -> tuple[State, float | None]:
        """Play a legal move, and any answer. The reward is None while the game goes on."""

    @abstractmethod
    def answer(self, state: State, rng: Generator) -> tuple[State, float | None]:
        """Play the opponent's whole turn."""

    @abstractmethod
    def enter(self, position: Position) -> State:
        """The state for a position."""

    @abstractmethod
    def look(self, state: State) -> tuple[Position, Mask, bytes]:
        """The position, and its legal moves as a mask and as bytes. The arrays are not copies."""

    def __reduce__(self) -> tuple[Callable[[Player], Dynamics[Any]], tuple[Player]]:
        return get_dynamics, (self.opponent,)


class RuleDynamics(Dynamics[Position]):
    """Applies the rules to the position: works for any game and any opponent."""

    def enter(self, position: Position) -> Position:
        return position.copy()

    def look(self, state: Position) -> tuple[Position, Mask, bytes]:
        mask = np.empty(self.game.n_actions, dtype=bool)
        self.game.compiled.legal(state, mask, self.game.parameters)
        return state, mask.view(np.int8), mask.tobytes()

    def advance(
        self, state: Position, action: int, rng: Generator
    ) -> tuple[Position, float | None]:
        match = Match(self.game, state, mover=0)
        match.play(action, trusted=True)
        return self._answered(match, rng)

    def answer(self, state: Position, rng: Generator) -> tuple[Position, float | None]:
        return self._answered(Match(self.game, state, mover=1), rng)

    def _answered(self, match: Match, rng: Generator) -> tuple[Position, float | None]:
        """The agent is seat 0 of the match, wherever it sits in the game."""
        if match.mover:
            match.play_turn(1, partial(self.opponent.move, rng=rng), bool(self.opponent.name))
        if match.rewards is None:
            return match.position, None
        return match.seen_by(0), match.rewards[0]


class TableDynamics(Dynamics[int]):
    """Looks everything up, for a small game and a fixed opponent.

    The tables are Python's own, which it indexes several times as fast as NumPy's. The moves are
    flat, to keep them in the processor's cache: a row for each state, whose last entry resigns.
    """

    def __init__(self, opponent: Player) -> None:
        super().__init__(opponent)
        tree = self.game.tree
        shared = cache(lambda row: row)  # Equal rows become one object, which stays in the cache.
        as_mask = cache(lambda row: (np.frombuffer(row, np.int8), row))
        masks = map(as_mask, keys(self.game.legal(tree.boards).view(np.int8)))
        self._looks = [(board, *mask) for board, mask in zip(tree.boards, masks, strict=True)]
        rows = thresholds(opponent.probabilities(tree.positions)).tolist()
        self._thresholds = [shared(tuple(row)) for row in rows]
        states, self._row = np.arange(len(tree.after)), self.game.n_actions + 1
        self._after = array("i", np.c_[tree.after, states].flat)
        self._results = array("b", np.c_[tree.results, np.full_like(states, LOST)].flat)
        self._swapped = array("i", tree.swapped)

    def advance(self, state: int, action: int, rng: Generator) -> tuple[int, float | None]:
        move = state * self._row + action
        state, result = self._after[move], self._results[move]
        if result == PASSED:
            return self.answer(state, rng)
        return state, None if result == AGAIN else REWARDS[result]

    def answer(self, state: int, rng: Generator) -> tuple[int, float | None]:
        """`Match.play_turn` again, for speed: here a move is two look-ups."""
        while True:
            move = state * self._row + bisect_right(self._thresholds[state], rng.random())
            state, result = self._after[move], self._results[move]
            if result == PASSED:
                return state, None
            if result != AGAIN:
                return self._swapped[state], 0.0 - REWARDS[result]

    def enter(self, position: Position) -> int:
        return self.game.tree.number(position)

    def look(self, state: int) -> tuple[Position, Mask, bytes]:
        return self._looks[state]


@lru_cache(maxsize=16)
def get_dynamics(opponent: Player) -> Dynamics[Any]:
    """The quickest dynamics that are right for this opponent."""
    tabled = opponent.game.small and opponent.fixed
    return TableDynamics(opponent) if tabled else RuleDynamics(opponent)
