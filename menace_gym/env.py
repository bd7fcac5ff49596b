"""The Gymnasium environment: one episode is one game, and the opponent moves inside `step`."""

from difflib import get_close_matches
from operator import index
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded

from menace_gym.arrays import Bools, Position
from menace_gym.encodings import Encoding
from menace_gym.errors import InputError, one_of, unknown
from menace_gym.game import Game
from menace_gym.games.registry import get_game
from menace_gym.opponents.dynamics import get_dynamics
from menace_gym.opponents.players import SEATS, Player, get_player
from menace_gym.opponents.policies import Policy
from menace_gym.pictures import frame

ILLEGAL = ("lose", "raise", "random")
RENDER_MODES = ("ansi", "rgb_array", "human")

Env = gymnasium.Env[Any, Any]
Info = dict[str, Any]


class IllegalMoveError(InputError):
    """An illegal move was played with `illegal="raise"`."""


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
    ) -> None:
        self.game = get_game(game)
        self.opponent = get_player(self.game, opponent)
        self.seat = one_of("seat", seat, SEATS)
        self.illegal = one_of("illegal mode", illegal, ILLEGAL)
        if render_mode is not None:
            self.render_mode = one_of("render mode", render_mode, RENDER_MODES)
        self.encoding = Encoding(self.game)
        self.observation_space = self.game.observation_space()  # type: ignore[assignment]
        self.action_space = self.game.action_space()  # type: ignore[assignment]

        self._dynamics = get_dynamics(self.opponent)
        self._state = self._dynamics.start
        self._seat_now = 0
        self._legal = bytes(self.game.n_actions)
        self._over = True
        self._walkover = False

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Position, Info]:
        position = start_position(self.game, options) if options else None
        if seed is not None:
            super().reset(seed=seed)
        dynamics = self._dynamics
        self._over = self._walkover = False
        if position is not None:
            self._state = dynamics.enter(position)
            self._seat_now = int(self.game.turns(position[None])[0] % 2)
        else:
            seats = SEATS[self.seat]
            self._seat_now = seats[0] if len(seats) == 1 else int(self.np_random.random() * 2)
            self._state = dynamics.start
            if self._seat_now == 1:
                self._state, reward = dynamics.answer(dynamics.start, self.np_random)
                # An episode cannot end in `reset`: if the opponent forfeits, any move wins.
                self._walkover = reward is not None
        board, mask, self._legal = dynamics.look(self._state)
        if self.render_mode == "human":
            self.render()
        return board.copy(), {"action_mask": mask.copy()}

    def step(self, action: int) -> tuple[Position, float, bool, bool, Info]:
        if self._over:
            raise ResetNeeded("No game is in progress: it is over, or not begun. Call reset().")
        if type(action) is not int or not 0 <= action < len(self._legal):
            action = checked_action(action, len(self._legal))
        dynamics, illegal = self._dynamics, not self._legal[action]
        reward: float | None
        if self._walkover:
            reward = 1.0
        elif illegal and self.illegal == "lose":
            reward = -1.0
        else:
            rng = self._np_random or self.np_random  # The property alone would slow each step.
            if illegal:
                position = dynamics.look(self._state)[0]
                action = instead_of(action, position, self.action_masks(), self.illegal, rng)
            self._state, reward = dynamics.advance(self._state, action, rng)

        board, mask, self._legal = dynamics.look(self._state)
        if reward is not None:
            self._over, (mask, self._legal) = True, dynamics.no_moves
        if self.render_mode == "human":
            self.render()
        info = {"action_mask": mask.copy(), "illegal": illegal}
        return board.copy(), reward or 0.0, self._over, False, info

    @property
    def seeded(self) -> bool:
        """Does the env have its rng yet? It gets one on being seeded, or at its first draw."""
        return self._np_random is not None

    def resign(self) -> None:
        """Give up the game in progress. It counts as lost, even before the first move."""
        self._over, self._legal = True, bytes(len(self._legal))

    def action_masks(self) -> Bools:
        """The legal moves, in the form that sb3-contrib asks for."""
        return np.frombuffer(self._legal, dtype=bool).copy()

    def render(self) -> Any:
        position = self._dynamics.look(self._state)[0]
        return render(self.game, position, self._seat_now, self.render_mode)


def make_env(game: str | Game = "tictactoe", **keywords: Any) -> Env:
    """`gymnasium.make`, by the game's short name."""
    return gymnasium.make(get_game(game).env_id, **keywords)


def game_of(env: Env) -> Game:
    """The game that an env plays, under any wrappers."""
    if not isinstance(env.unwrapped, GameEnv):
        raise InputError(f"Expected a menace-gym environment, not {env}.")
    return env.unwrapped.game


def checked_action(action: Any, n_actions: int) -> int:
    """An action as a plain int, if it is in the action space."""
    try:
        if not isinstance(action, bool) and 0 <= (number := index(action)) < n_actions:
            return number
    except TypeError:
        pass
    raise InputError(f"An action is a whole number from 0 to {n_actions - 1}, not {action!r}.")


def instead_of(
    action: int, position: Position, mask: Bools, mode: str, rng: np.random.Generator
) -> int:
    """The move that replaces an illegal one in the mode "random". The mode "raise" refuses it."""
    legal = np.flatnonzero(mask)
    if mode == "raise":
        raise IllegalMoveError(
            f"Action {action} is illegal in {position.tolist()}. "
            f"The legal actions are {legal.tolist()}."
        )
    return int(rng.choice(legal))


def start_position(game: Game, options: Info) -> Position | None:
    """The position that `reset`'s options ask for, if any."""
    for key in options.keys() - {"position"}:  # Wrappers may have options, so only a typo is wrong.
        if get_close_matches(str(key).lower(), ["position"], cutoff=0.8):
            raise unknown("option", key, ["position"])
    position = options.get("position")
    return None if position is None else game.position(position)


def render(game: Game, position: Position, seat: int, mode: str | None) -> Any:
    """A position in one of the render modes. "human" prints it."""
    if mode == "rgb_array":
        return frame(game, position, seat)
    if mode == "human":
        print(game.text(position, seat), end="\n\n")
    return game.text(position, seat) if mode == "ansi" else None
