"""Moving one game along: the agent's move, then the opponent's answer."""

from __future__ import annotations

from abc import ABC, abstractmethod
from array import array
from bisect import bisect_right
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from menace_gym.arrays import Position
from menace_gym.players import Player
from menace_gym.policies import thresholds
from menace_gym.rules import AGAIN, LOST, PASSED, REWARDS, for_one
from menace_gym.tree import keys

State = TypeVar("State")
Mask = NDArray[np.int8]


class Referee(ABC, Generic[State]):
    """The rules and an opponent. It keeps no game of its own, so envs can share it."""

    def __init__(self, opponent: Player) -> None:
        self.game = opponent.game
        self.opponent = opponent
        self.start = self.enter(self.game.start)
        self.no_moves = np.zeros(self.game.n_actions, np.int8), bytes(self.game.n_actions)

    def advance(
        self, state: State, action: int, dice: np.random.Generator
    ) -> tuple[State, float | None]:
        """Play a legal move, and any answer. The reward is None while the game goes on."""
        state, result = self._play(state, action)
        if result == PASSED:
            return self.answer(state, dice)
        return state, None if result == AGAIN else REWARDS[result]

    def answer(self, state: State, dice: np.random.Generator) -> tuple[State, float | None]:
        """Play the opponent's whole turn."""
        result = AGAIN
        while result == AGAIN:
            state, result = self._reply(state, dice)
        if result == PASSED:
            return state, None
        return self._swap_sides(state), 0.0 - REWARDS[result]

    @abstractmethod
    def enter(self, position: Position) -> State:
        """The state for a position."""

    @abstractmethod
    def look(self, state: State) -> tuple[Position, Mask, bytes]:
        """The position, and its legal moves as a mask and as bytes. The arrays are not copies."""

    @abstractmethod
    def _play(self, state: State, action: int) -> tuple[State, int]:
        """The state for whoever moves next (the mover, at the end), and the move's result."""

    @abstractmethod
    def _reply(self, state: State, dice: np.random.Generator) -> tuple[State, int]:
        """The same, for one move of the opponent's."""

    @abstractmethod
    def _swap_sides(self, state: State) -> State: ...

    def __reduce__(self) -> tuple[Callable[[Player], Referee[Any]], tuple[Player]]:
        return get_referee, (self.opponent,)


class RulesReferee(Referee[Position]):
    """Applies the rules to the position: works for any game and any opponent."""

    def __init__(self, opponent: Player) -> None:
        super().__init__(opponent)
        self._rules = for_one(self.game.rules)

    def enter(self, position: Position) -> Position:
        return position.copy()

    def look(self, state: Position) -> tuple[Position, Mask, bytes]:
        mask = np.empty(self.game.n_actions, dtype=bool)
        self._rules.legal(state, mask)
        return state, mask.view(np.int8), mask.tobytes()

    def _play(self, state: Position, action: int) -> tuple[Position, int]:
        after = state.copy()
        result = self._rules.play(after, action)
        if result == PASSED:
            self._rules.swap_sides(after)
        return after, result

    def _reply(self, state: Position, dice: np.random.Generator) -> tuple[Position, int]:
        action = self.opponent.move(state, dice)
        if not self.opponent.name and (
            action == self.game.n_actions or not self.look(state)[2][action]
        ):
            return state, LOST
        return self._play(state, action)

    def _swap_sides(self, state: Position) -> Position:
        swapped = state.copy()
        self._rules.swap_sides(swapped)
        return swapped


class TreeReferee(Referee[int]):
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

    def advance(
        self, state: int, action: int, dice: np.random.Generator
    ) -> tuple[int, float | None]:
        """The usual step, a move and one reply, without the general case's four calls."""
        move = state * self._row + action
        state, result = self._after[move], self._results[move]
        if result != PASSED:
            return state, None if result == AGAIN else REWARDS[result]
        move = state * self._row + bisect_right(self._thresholds[state], dice.random())
        state, result = self._after[move], self._results[move]
        if result == PASSED:
            return state, None
        if result == AGAIN:
            return self.answer(state, dice)
        return self._swapped[state], 0.0 - REWARDS[result]

    def enter(self, position: Position) -> int:
        return self.game.tree.number(position)

    def look(self, state: int) -> tuple[Position, Mask, bytes]:
        return self._looks[state]

    def _play(self, state: int, action: int) -> tuple[int, int]:
        move = state * self._row + action
        return self._after[move], self._results[move]

    def _reply(self, state: int, dice: np.random.Generator) -> tuple[int, int]:
        return self._play(state, bisect_right(self._thresholds[state], dice.random()))

    def _swap_sides(self, state: int) -> int:
        return self._swapped[state]


@lru_cache(maxsize=16)
def get_referee(opponent: Player) -> Referee[Any]:
    """The quickest referee that is right for this opponent."""
    tabled = opponent.game.small and opponent.fixed
    return TreeReferee(opponent) if tabled else RulesReferee(opponent)
