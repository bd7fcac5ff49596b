"""The engine that applies a game's rules to each position: for any game and any opponent.

A game's status is what the agent's last move led to: AGAIN if it is to move, PASSED if the
opponent is, and otherwise how the game ended.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from menace_gym.arrays import Bools, Ints, Position, Positions
from menace_gym.borrowing import borrowed
from menace_gym.core.index import copy
from menace_gym.jit import compiled, rule
from menace_gym.listing import is_listed
from menace_gym.opponents.players import Player, RulePlayer
from menace_gym.opponents.policies import pick_moves
from menace_gym.rules import AGAIN, FOR_THE_OTHER, LOST, PASSED, REWARDS, WON, Kernels, step_rule
from menace_gym.vector.engine import Engine, Masks, Step
from menace_gym.vector.rng import RngStates, advanced, any_marked, happens, roll, variates

State = tuple[Positions, Bools, NDArray[np.int8]]
"""Each game's position, mask and status."""
REWARD_OF = np.array(REWARDS)


class Loops(NamedTuple):
    own_moves: Callable[..., None]
    their_moves: Callable[..., None]
    mark_legal: Callable[..., None]


class RuledEngine(Engine):
    def __init__(self, opponent: Player, seats: tuple[int, ...], rng: RngStates) -> None:
        super().__init__(opponent, seats, rng)
        self._positions = np.tile(self.game.start, (len(rng), 1))
        self._masks = np.zeros((len(rng), self.game.n_actions), bool)
        self._status = np.zeros(len(rng), np.int8)
        self._state = self._positions, self._masks, self._status
        self._seats = np.array(seats)
        self._width = self.game.n_actions if hasattr(self.game, "rules") else 0
        """A mask's width, to be built into the loops; 0 where games of many sizes share them."""
        self._walkovers = np.zeros(0, np.int64)
        """Games that the opponent forfeited with its opening move: the agent's next move wins."""
        self._opening: NDArray[np.float64] | None = None
        """The opponent's chances at the start, if it has been asked for them in this step."""

    def restart(self, games: Ints, position: Position | None = None) -> None:
        self._positions[games] = self.game.start if position is None else position
        seats = self._seats[(variates(self.rng, games) * len(self._seats)).astype(int)]
        self._status[games] = np.where(seats & (position is None), PASSED, AGAIN)
        self._walkovers = np.setdiff1d(self._walkovers, games)
        self._answer(begun=games)

    def step(self, actions: Ints) -> Step:
        # Only a user's policy can forfeit, so only then does it matter which games begin now.
        begun = None if self.opponent.name else np.flatnonzero(self._status >= WON)
        illegal, won = np.empty(len(actions), bool), self._walkovers
        self._opening = None
        game = self.game
        _loops(game.kernels, self._width).own_moves(
            self._state, actions, illegal, self.rng, game.start, self._seats, game.parameters
        )
        if len(won):
            self._positions[won], self._status[won] = game.start, WON
            self._walkovers = won[:0]
        self._answer(begun)
        positions, masks = self.look()
        return Step(positions, masks, REWARD_OF.take(self._status), self._status >= WON, illegal)

    def look(self) -> tuple[Positions, Masks]:
        return self._positions.copy(), self._masks.view(np.int8).copy()

    def _answer(self, begun: Ints | None) -> None:
        """Play the opponent's turn wherever it is due, and bring the masks up to date."""
        loops, parameters = _loops(self.game.kernels, self._width), self.game.parameters
        if isinstance(intended := self.opponent.intended, RulePlayer):
            their_turns = _turns_by_rule(self.game.kernels, self._width, intended.is_careful)
            their_turns(self._state, self.rng, self.opponent.mistakes, parameters)
        else:
            while len(waiting := np.flatnonzero(self._status == PASSED)):
                loops.their_moves(self._state, waiting, self._their_choices(waiting), parameters)
            if begun is not None:
                forfeited = begun[self._status[begun] == WON]
                self._status[forfeited] = AGAIN
                self._walkovers = np.r_[self._walkovers, forfeited]
        loops.mark_legal(self._state, parameters)

    def _their_choices(self, games: Ints) -> Ints:
        positions, drawn = self._positions[games], variates(self.rng, games)
        if self.opponent.name and not is_listed(self.game):  # One move is cheaper than all.
            seeds = (np.random.default_rng(seed) for seed in self.rng[games])
            return np.array(list(map(self.opponent.move, positions, seeds)), dtype=np.int64)
        if self._opening is not None and (positions == self.game.start).all():
            chances, self._opening = self._opening, None
        elif self.restarts_at_once and 1 in self.seats:
            # Asking now how it opens spares the games that end in this step a second asking.
            both = self.opponent.probabilities(np.vstack([positions, self.game.start]))
            chances, self._opening = both[:-1], both[-1:]
        else:
            chances = self.opponent.probabilities(positions)
        return pick_moves(chances, drawn)


@cache
def _their_step(kernels: Kernels) -> Callable[[Position, int, bool, Any], int]:
    step, swap_sides = step_rule(kernels), kernels.swap_sides

    @rule
    def their_step(position: Position, action: int, allowed: bool, parameters: Any) -> int:
        """Make the opponent's move, and give the game's status, which is from the agent's side."""
        result = step(position, action, parameters) if allowed else LOST
        if result >= WON:
            swap_sides(position, parameters)
        return FOR_THE_OTHER[result]

    return their_step


@cache
def _loops(kernels: Kernels, width: int) -> Loops:
    legal, step, their_step = kernels.legal, step_rule(kernels), _their_step(kernels)

    @compiled
    def own_moves(
        state: State,
        actions: Ints,
        illegal: Bools,
        rng: RngStates,
        start: Position,
        seats: Ints,
        parameters: Any,
    ) -> None:
        (positions, masks, status), parameters = borrowed((state, parameters))
        for i in range(len(status)):
            position, illegal[i] = positions[i], False
            if status[i] >= WON:
                copy(start, position)
                status[i] = PASSED if seats[roll(rng, i, len(seats))] else AGAIN
            elif masks[i, actions[i]]:
                status[i] = step(position, actions[i], parameters)
            else:
                status[i], illegal[i] = LOST, True

    @compiled
    def their_moves(state: State, games: Ints, actions: Ints, parameters: Any) -> None:
        positions, masks, status = state
        for place, i in enumerate(games):
            legal(positions[i], masks[i], parameters)
            allowed = actions[place] < masks.shape[1] and masks[i, actions[place]]
            status[i] = their_step(positions[i], actions[place], allowed, parameters)

    @compiled
    def mark_legal(state: State, parameters: Any) -> None:
        (positions, masks, status), parameters = borrowed((state, parameters))
        for i in range(len(status)):
            legal(positions[i], masks[i], parameters)
            if status[i] >= WON:
                for action in range(width or masks.shape[1]):
                    masks[i, action] = False

    return Loops(own_moves, their_moves, mark_legal)


@cache
def _turns_by_rule(kernels: Kernels, width: int, careful: bool) -> Callable[..., None]:
    legal, their_step = kernels.legal, _their_step(kernels)
    choices = kernels.careful if careful else kernels.legal

    @compiled
    def their_turns(state: State, rng: RngStates, mistakes: float, parameters: Any) -> None:
        (positions, masks, status), parameters = borrowed((state, parameters))
        for i in range(len(status)):
            position, mask = positions[i], masks[i]
            while status[i] == PASSED:
                if mistakes and happens(rng, i, mistakes):
                    legal(position, mask, parameters)
                else:
                    choices(position, mask, parameters)
                rng[i] = advanced(rng[i])
                action = any_marked(width or len(mask), masks, i, rng[i])
                status[i] = their_step(position, action, True, parameters)

    return their_turns
