"""The engine for a small game and a named opponent, in which a step is three look-ups.

A state is a board's number in the tree, times 8, plus its status. A named opponent picks evenly
among some moves, so all that can follow a move is a short list of equally likely states.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from menace_gym.arrays import Bools, Floats, Ints, Position, Positions
from menace_gym.intrinsics import copy_row
from menace_gym.jit import compiled
from menace_gym.players import Player
from menace_gym.rules import LOST, PASSED, REWARDS, WON
from menace_gym.vector.dice import Dice, roll, throws
from menace_gym.vector.engine import Engine, Masks, Step

FOUL = LOST + 1
"""The statuses are 0 for a game that goes on, WON, DRAWN, LOST, and this for an illegal move."""
PAID = np.array([*REWARDS, -1.0, 0.0, 0.0])
States = NDArray[np.uint32]


class Tables(NamedTuple):
    lists: States
    """For a position and a move: where its list begins in `states`, times 256, plus its length.
    The last row is for any finished game, and lists the ways to begin a new one."""
    states: States
    boards: Positions
    masks: Masks
    """The last row is for any finished game."""


class TabledEngine(Engine):
    def __init__(self, opponent: Player, seats: tuple[int, ...], dice: Dice) -> None:
        super().__init__(opponent, seats, dice)
        self._tables = _tables(opponent, seats)
        self._states = np.zeros(len(dice), np.uint32)

    @staticmethod
    def suits(opponent: Player) -> bool:
        return opponent.game.small and opponent.game.steps_per_turn == 1 and bool(opponent.name)

    def restart(self, games: Ints, position: Position | None = None) -> None:
        if position is not None:
            self._states[games] = 8 * self.game.tree.number(position)
            return
        first, length = divmod(int(self._tables.lists[-1, 0]), 256)
        drawn = first + (throws(self.dice, games) * length).astype(int)
        self._states[games] = self._tables.states[drawn]

    def step(self, actions: Ints) -> Step:
        step, move_all = self.blank(), _kernel(len(self.game.start), self.game.n_actions)
        move_all(actions, self._states, self.dice, *self._tables, *step)
        return step

    def look(self) -> tuple[Positions, Masks]:
        boards, status = np.divmod(self._states.astype(np.int64), 8)
        return self._tables.boards[boards], self._tables.masks[np.where(status, -1, boards)]


@cache
def _tables(opponent: Player, seats: tuple[int, ...]) -> Tables:
    tree = opponent.game.tree
    n, replies = len(tree.positions), opponent.probabilities(tree.positions) > 0
    ended = 8 * tree.swapped[tree.after] + WON + LOST - tree.results  # Their win is our loss.
    answers = np.where(tree.results == PASSED, 8 * tree.after, ended)
    lengths = replies.sum(axis=1)
    answered = 256 * (lengths.cumsum() - lengths) + lengths

    openings = answers[0, replies[0]]
    starts = np.concatenate([openings * seat for seat in seats])  # State 0 is the empty board.
    own = np.where(tree.masks, 8 * tree.after + tree.results, 8 * tree.after + FOUL)
    at_once = tree.results != PASSED
    finals, places = np.unique(own[at_once], return_inverse=True)

    lists = np.empty((n + 1, tree.masks.shape[1]), np.uint32)
    lists[:n][~at_once] = answered[tree.after[~at_once]]
    lists[:n][at_once] = 256 * (lengths.sum() + places) + 1
    lists[n] = 256 * (lengths.sum() + len(finals)) + len(starts)
    states = np.concatenate([answers[replies], finals, starts]).astype(np.uint32)
    masks = np.vstack([tree.masks, np.zeros_like(tree.masks[0])]).astype(np.int8)
    return Tables(lists, states, tree.boards.copy(), masks)


@cache
def _kernel(width: int, n_actions: int) -> Callable[..., None]:
    @compiled
    def move_all(
        actions: Ints,
        now: States,
        dice: Dice,
        lists: States,
        states: States,
        all_boards: Positions,
        all_masks: Masks,
        positions: Positions,
        masks: Masks,
        rewards: Floats,
        over: Bools,
        illegal: Bools,
    ) -> None:
        # Unsigned indices spare numba a check for negative ones. Short loops are vectorised.
        finished, n = np.uint32(len(lists) - 1), len(actions)
        for i in range(n):
            row = finished if now[i] & 7 else np.uint32(now[i] >> 3)
            listed = lists[row, np.uint64(actions[i])]
            now[i] = states[np.uint64((listed >> 8) + roll(dice, i, listed & 255))]
        for i in range(n):
            board = np.uint32(now[i] >> 3)
            copy_row(positions, i, all_boards, board, width)
            copy_row(masks, i, all_masks, finished if now[i] & 7 else board, n_actions)
            rewards[i] = PAID[np.uint8(now[i] & 7)]
        for i in range(n):
            over[i], illegal[i] = now[i] & 7 != 0, now[i] & 7 == FOUL

    return move_all
