"""The engine for a listed game and a named opponent, in which a step is three look-ups.

A state is a number: first the tree's positions, then each way in which a game can end. A named
opponent picks evenly among some moves, so what can follow a move is a short list of states.
One that makes mistakes has a second set of lists, the random opponent's.
For speed, a move and its reply are joined in the tables, and not played by a `Match`.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from menace_gym.arrays import Bools, Floats, Ints, Position, Positions
from menace_gym.core.intrinsics import WORD, address, copy_word, with_usual_widths
from menace_gym.jit import compiled
from menace_gym.listing import tree_of
from menace_gym.opponents.players import Player, get_player
from menace_gym.rules import FOR_THE_OTHER, LOST, PASSED, REWARDS
from menace_gym.vector.engine import Engine, Masks, Step
from menace_gym.vector.rng import RngStates, happens, roll, variates

MAX_POSITIONS = 20_000
"""Building the tables takes about a kilobyte a position."""
MAX_ACTIONS = 128
"""The length of a list must fit in a byte."""
FOUL = LOST + 1
"""The result of an illegal move."""
States = NDArray[np.uint32]


class Transitions(NamedTuple):
    lists: States
    """`lists[mistake, position, move]`: where a list begins in `states`, times 256, plus its
    length. The last position stands for any finished game, and lists the ways to begin one."""
    states: States
    masks: Masks
    """For the same positions as `lists`."""
    boards: Positions
    rewards: NDArray[np.float32]
    first_foul: int
    """The states from this one on follow an illegal move."""


class TabledEngine(Engine):
    def __init__(self, opponent: Player, seats: tuple[int, ...], rng: RngStates) -> None:
        super().__init__(opponent, seats, rng)
        self._tables = _tables(opponent.intended, seats, fallible=opponent.mistakes > 0)
        self._states = np.zeros(len(rng), np.uint32)
        self._shapes = (len(rng), len(self.game.start)), (len(rng), self.game.n_actions)

    @staticmethod
    def suits(opponent: Player) -> bool:
        game = opponent.game
        fits = 0 < (game.positions or 0) <= MAX_POSITIONS and game.n_actions < MAX_ACTIONS
        return fits and game.steps_per_turn == 1 and bool(opponent.name)

    def restart(self, games: Ints, position: Position | None = None) -> None:
        if position is not None:
            self._states[games] = tree_of(self.game).numbers(np.atleast_2d(position))
            return
        chance = self.opponent.mistakes
        mistake = (variates(self.rng, games) < chance).astype(int) if chance else 0
        first, length = np.divmod(self._tables.lists[mistake, -1, 0], 256)
        drawn = first + (variates(self.rng, games) * length).astype(int)
        self._states[games] = self._tables.states[drawn]

    def step(self, actions: Ints) -> Step:
        n, tables = len(actions), self._tables
        positions, masks = np.empty(self._shapes[0], np.int8), np.empty(self._shapes[1], np.int8)
        step = Step(positions, masks, np.empty(n), np.empty(n, bool), np.empty(n, bool))
        # The arrays go one by one, since numba is slow to be handed a named tuple.
        _move_all(actions, self._states, self.rng, self.opponent.mistakes, *tables, *step)
        return step

    def look(self) -> tuple[Positions, Masks]:
        tables = self._tables
        return tables.boards[self._states], tables.masks.take(self._states, axis=0, mode="clip")


@cache
def _tables(opponent: Player, seats: tuple[int, ...], fallible: bool) -> Transitions:
    tree = tree_of(opponent.game)
    n, size, over = len(tree.positions), len(tree.boards), tree.results != PASSED
    # An ending is a result and a board, both from the agent's side, packed into one number.
    ours = np.where(tree.masks, tree.results, FOUL) * size + tree.after
    theirs = np.take(FOR_THE_OTHER, tree.results) * size + tree.swapped[tree.after]
    endings = np.union1d(ours[over], theirs[over & tree.masks])
    results, final_boards = np.divmod(endings, size)

    answers = np.where(over, n + np.searchsorted(endings, theirs), tree.after)
    rows = np.where(over, n + np.searchsorted(endings, ours), tree.after)
    rows = np.vstack([rows, np.full_like(rows[0], -1)])
    lists, states = [], np.zeros(0, int)
    players = [opponent, get_player(opponent.game, "random")] if fallible else [opponent]
    for player in players:
        replies = player.probabilities(tree.positions) > 0
        starts = np.concatenate([answers[0, replies[0]] * seat for seat in seats])  # 0: the start.
        lengths = np.r_[replies.sum(axis=1), np.ones(len(endings), int), len(starts)]
        lists.append((256 * (len(states) + lengths.cumsum() - lengths) + lengths)[rows])
        states = np.concatenate([states, answers[replies], n + np.arange(len(endings)), starts])
    return Transitions(
        lists=np.array(lists, np.uint32),
        states=states.astype(np.uint32),
        masks=np.vstack([tree.masks, np.zeros_like(tree.masks[0])]).astype(np.int8),
        boards=np.vstack([tree.positions, tree.boards[final_boards]]),
        rewards=np.r_[np.zeros(n), np.take([*REWARDS, -1], results)].astype(np.float32),
        first_foul=n + int(np.searchsorted(results, FOUL)),
    )


@compiled
def _move_all(
    actions: Ints,
    now: States,
    rng: RngStates,
    mistakes: float,
    lists: States,
    states: States,
    all_masks: Masks,
    all_boards: Positions,
    all_rewards: NDArray[np.float32],
    first_foul: int,
    positions: Positions,
    masks: Masks,
    rewards: Floats,
    over: Bools,
    illegal: Bools,
) -> None:
    # Short loops without branches: the processor overlaps their look-ups. Unsigned indices
    # spare numba a check for negative ones.
    finished, n, n_actions = np.uint32(lists.shape[1] - 1), len(actions), lists.shape[2]
    rows, flat = np.minimum(now, finished), lists.ravel()
    if mistakes:
        for i in range(n):
            rows[i] += lists.shape[1] * happens(rng, i, mistakes)
    for i in range(n):
        listed = flat[np.uint64(rows[i] * n_actions + actions[i])]
        now[i] = states[np.uint64((listed >> 8) + roll(rng, i, listed & 255))]
    for i in range(n):
        state = now[i]
        rows[i] = min(state, finished)
        over[i] = state >= finished
        illegal[i] = state >= first_foul
    for i in range(n):
        rewards[i] = all_rewards[now[i]]
    take_rows(positions.shape[1], all_boards, now, positions)
    take_rows(n_actions, all_masks, rows, masks)


@with_usual_widths
def take_rows(width: int, source: NDArray[Any], rows: States, target: NDArray[Any]) -> None:
    """`target[:] = source[rows]`, for C-ordered bytes, and several times as fast."""
    to, origin = address(target), address(source)
    if width < WORD:
        for i in range(len(rows)):
            for entry in range(width):
                target[i, entry] = source[rows[i], entry]
        return
    # Two words at a time. The second may overlap the first, so as to end where the row does.
    for offset in range(0, width, 2 * WORD):
        first, second = min(offset, width - WORD), min(offset + WORD, width - WORD)
        for i in range(len(rows)):
            copy_word(to + i * width + first, origin + rows[i] * width + first)
            copy_word(to + i * width + second, origin + rows[i] * width + second)
