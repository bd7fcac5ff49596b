"""Games between two seats, for whoever runs both sides: one at a time, or many side by side."""

import sys
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from menace_gym import events, moves, rules
from menace_gym.arrays import Bools, Floats, Ints, Position, Positions
from menace_gym.game import Game
from menace_gym.jit import compiled
from menace_gym.rules import FOR_THE_OTHER, LOST, PASSED, REWARDS, WON, Kernels, step_rule

Chooser = Callable[[Position], int | None]
"""Gives a move for a position, or None to resign."""


class Match:
    """Seat 0 moves first. `position` is from the side of `mover`, who at the end moved last."""

    def __init__(
        self, game: Game, position: Position | None = None, mover: int | None = None
    ) -> None:
        self.game = game
        self._rules, self._step = rules.each_compiled(game.kernels), _compiled_step(game.kernels)
        self.position = (game.start if position is None else position).copy()
        self.mover = int(game.turns(self.position[None])[0] % 2) if mover is None else mover
        self.rewards: tuple[float, float] | None = None
        """For each seat, once the game is over."""

    @property
    def over(self) -> bool:
        return self.rewards is not None

    def mask(self) -> Bools:
        mask = np.zeros(self.game.n_actions, dtype=bool)
        if not self.over:
            self._rules.legal(self.position, mask, self.game.parameters)
        return mask

    def seen_by(self, seat: int) -> Position:
        position = self.position.copy()
        if seat != self.mover:
            self._rules.swap_sides(position, self.game.parameters)
        return position

    def play(self, action: int | None) -> None:
        """`step`, with the event by which an agent's moves are counted."""
        sys.audit(events.MOVES, 1)
        self.step(action)

    def step(self, action: int | None, trusted: bool = False) -> None:
        """Make the mover's move. None loses, and so does an illegal move unless it is `trusted`."""
        result = LOST
        if action is not None and (trusted or self._is_legal(action)):
            self.position = self.position.copy()
            result = self._step(self.position, int(action), self.game.parameters)
        if result == PASSED:
            self.mover = 1 - self.mover
        elif result >= WON:
            own, other = REWARDS[result], REWARDS[FOR_THE_OTHER[result]]
            self.rewards = (other, own) if self.mover else (own, other)

    def play_turn(self, seat: int, choose: Chooser) -> None:
        """Let a seat move for as long as it is its turn."""
        while self.rewards is None and self.mover == seat:
            self.step(choose(self.position))

    def play_out(self, choosers: Sequence[Chooser]) -> tuple[float, float]:
        """Let each seat's chooser move until the game is over, and give each seat's reward."""
        while self.rewards is None:
            self.play_turn(self.mover, choosers[self.mover])
        return self.rewards

    def _is_legal(self, action: int) -> bool:
        return 0 <= action < self.game.n_actions and bool(self.mask()[action])


@cache
def _compiled_step(kernels: Kernels) -> Callable[[Position, int, Any], int]:
    return compiled(step_rule(kernels))


def play_matches(
    game: Game, choosers: Sequence[Callable[[Positions], Ints]], movers: Ints
) -> Floats:
    """Many whole games side by side, since a policy answers far faster for a batch.

    `movers` says which of the two `choosers` opens each game. The rewards are those of the first
    chooser, in the order in which the games end.
    """
    positions = np.tile(game.start, (len(movers), 1))
    rewards = []
    while len(positions):
        actions = np.empty(len(positions), dtype=np.int64)
        for side in np.unique(movers):
            actions[movers == side] = choosers[side](positions[movers == side])
        positions, results = moves.step(game, positions, actions)
        over, passed = results >= WON, results == PASSED
        rewards.append(np.take(REWARDS, results[over]) * (1 - 2 * movers[over]))
        positions, movers = positions[~over], (movers ^ passed)[~over]
    return np.concatenate(rewards)
