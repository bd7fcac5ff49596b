"""The Gymnasium environment: one episode is one game, and the opponent moves inside `step`."""

import sys
from copy import copy
from operator import index
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded

from menace_gym import events
from menace_gym.arrays import Bools, Floats, Position
from menace_gym.conventions import (
    ILLEGAL,
    RENDER_MODES,
    Info,
    checked_action,
    instead_of,
    render,
    start_position,
)
from menace_gym.encodings import Encoding
from menace_gym.errors import InputError, one_of
from menace_gym.game import Game
from menace_gym.games.registry import env_spec, get_game
from menace_gym.opponents.dynamics import get_dynamics
from menace_gym.opponents.model import Model
from menace_gym.opponents.players import SEATS, Player, get_player, seats_in
from menace_gym.opponents.policies import Policy
from menace_gym.simulator import Simulator
from menace_gym.vector.env import GameVectorEnv

Env = gymnasium.Env[Any, Any]


class GameEnv(gymnasium.Env[Position, int]):
    """One seat at a game. The reward is +1, 0 or -1 at the end, and 0 before.

    >>> env = gymnasium.make("Menace/TicTacToe-v0", opponent="careful")
    >>> observation, info = env.reset(options={"position": [1, 1, 0, -1, -1, 0, 0, 0, 0]})
    >>> observation, reward, terminated, truncated, info = env.step(2)
    >>> reward, terminated
    (1.0, True)
    """

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": 2}  # noqa: RUF012

    def __init__(
        self,
        game: str | Game = "tictactoe",
        opponent: str | Policy | Player = "random",
        seat: str = "first",
        illegal: str = "lose",
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        self._game = get_game(game, **options)
        self._set_opponent(opponent)
        self.seat = seat
        self.illegal = one_of("illegal mode", illegal, ILLEGAL)
        if render_mode is not None:
            self.render_mode = one_of("render mode", render_mode, RENDER_MODES)
        self.encoding = Encoding(self._game)
        self.observation_space = self._game.observation_space()  # type: ignore[assignment]
        self.action_space = self._game.action_space()  # type: ignore[assignment]

        self._node = self._dynamics.start
        self._seat_now = 0
        self._over = True

    @property
    def game(self) -> Game:
        return self._game

    @property
    def opponent(self) -> Player:
        """The opponent. If you assign a name or a policy, that plays from the next move on."""
        return self._dynamics.opponent

    @opponent.setter
    def opponent(self, opponent: str | Policy | Player) -> None:
        self._set_opponent(opponent)
        self._node = copy(self._node)  # A copy forgets the moves of the earlier opponent.

    @property
    def seat(self) -> str:
        """The agent's seat. If you assign one, it holds from the next game on."""
        return self._seat

    @seat.setter
    def seat(self, seat: str) -> None:
        self._seats = seats_in(self._game, seat)
        self._seat = one_of("seat", seat, SEATS)

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Position, Info]:
        position = start_position(self._game, options) if options else None
        if seed is not None:
            super().reset(seed=seed)
        if position is not None:
            node = self._dynamics.enter(position)
            self._seat_now = int(self._game.turns(position[None])[0] % 2)
        else:
            seats, dynamics = self._seats, self._dynamics
            self._seat_now = seats[0] if len(seats) == 1 else int(self.np_random.random() * 2)
            node = dynamics.start if self._seat_now == 0 else dynamics.opening(self.np_random)
        self._node, self._over = node, False
        if self.render_mode == "human":
            self.render()
        return node.board.copy(), {"action_mask": node.mask.copy()}

    def step(self, action: Any) -> tuple[Position, float, bool, bool, Info]:
        if self._over:
            raise ResetNeeded("No game is in progress: it is over, or not begun. Call reset().")
        sys.audit(events.STEP)
        node = self._node
        # The two usual types of action are checked here, since a call would slow each step.
        if type(action) is np.int64:
            action = index(action)
        if type(action) is not int or not 0 <= action < len(node.legal):
            action = checked_action(action, self._game.n_actions)
        rng = self._np_random or self.np_random  # The property alone would slow each step.
        illegal = not node.legal[action]
        if illegal and self.illegal != "lose":
            action = instead_of(action, node.board, self.action_masks(), self.illegal, rng)
        self._node = node = self._dynamics.advance(node, action, rng)
        self._over = node.over
        if self.render_mode == "human":
            self.render()
        info = {"action_mask": node.mask.copy(), "illegal": illegal}
        return node.board.copy(), node.reward, node.over, False, info

    @property
    def seeded(self) -> bool:
        """Does the env have its rng yet? It gets one on being seeded, or at its first draw."""
        return self._np_random is not None

    def resign(self) -> None:
        """Give up the game in progress. It counts as lost, even before the first move."""
        self._over = True

    def action_masks(self) -> Bools:
        """The legal moves, in the form that sb3-contrib asks for."""
        return np.zeros(self._game.n_actions, bool) if self._over else self._node.mask.astype(bool)

    def render(self) -> Any:
        return render(self._game, self._node.board, self._seat_now, self.render_mode)

    def vectorized(self, num_envs: int, **keywords: Any) -> GameVectorEnv:
        """The bare vector env that `vectorize` wraps. A subclass may give one of its own."""
        return GameVectorEnv(num_envs, **self._keywords() | keywords)

    def simulator(self) -> Simulator:
        """The rules, for a planner. A subclass may give one that counts for a run."""
        return Simulator(self._game)

    def model(self, canonical: bool = False) -> Model:
        """The table of transitions. It asks the opponent only once, when it is first read."""
        sys.audit(events.MODEL)
        key = self.seat, self.illegal, canonical
        if key not in self._models:
            self._models[key] = Model(self._dynamics.opponent, self.seat, self.illegal, canonical)
        return self._models[key]

    @property
    def P(self) -> Model:
        """`P[state][action]` lists `(probability, next_state, reward, terminated)`."""
        return self.model()

    @property
    def initial_state_distrib(self) -> Floats:
        """The chance of each state after `reset`."""
        return self.model().initial_states()

    def _set_opponent(self, opponent: str | Policy | Player) -> None:
        self._dynamics = get_dynamics(get_player(self._game, opponent))
        self._models: dict[tuple[str, str, bool], Model] = {}

    def _keywords(self) -> dict[str, Any]:
        """The keywords that make an env like this one, single or vector."""
        return {
            "game": self._game,
            "opponent": self._dynamics.opponent,
            "seat": self.seat,
            "illegal": self.illegal,
            "render_mode": self.render_mode,
        }


def make_env(game: str | Game = "tictactoe", **keywords: Any) -> Env:
    """`gymnasium.make` for any game, whether or not it is registered."""
    return gymnasium.make(env_spec(get_game(game).env_id, game), **keywords)


def core_of(env: Env) -> GameEnv:
    """Our env under any wrappers."""
    core = getattr(env, "unwrapped", None)
    if not isinstance(core, GameEnv):
        raise InputError(f"Expected a menace-gym environment, not {env}.")
    return core


def game_of(env: Env) -> Game:
    """The game that an env plays, under any wrappers."""
    return core_of(env).encoding.game
