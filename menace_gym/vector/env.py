"""The native Gymnasium `VectorEnv`: checks, seeds, autoreset and infos around an engine."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from menace_gym.arrays import Bools, Floats, Ints, Positions
from menace_gym.encodings import Encoding
from menace_gym.env import ILLEGAL, RENDER_MODES, IllegalMoveError, Info, render, start_position
from menace_gym.errors import InputError, one_of
from menace_gym.game import Game
from menace_gym.games.registry import get_game
from menace_gym.jit import compiled
from menace_gym.opponents.players import SEATS, Player, get_player
from menace_gym.opponents.policies import Policy, thresholds, uniform
from menace_gym.vector.engine import Masks, Step
from menace_gym.vector.rng import states_from, variates
from menace_gym.vector.ruled import RuledEngine
from menace_gym.vector.tabled import TabledEngine

MAX_ENVS = 2**22
Seeds = int | Sequence[int | None] | None


class GameVectorEnv(VectorEnv[Positions, Any, Any]):
    """`num_envs` games side by side, with the keywords of the single env.

    >>> import gymnasium
    >>> envs = gymnasium.make_vec("Menace/TicTacToe-v0", num_envs=3)
    >>> observations, infos = envs.reset(seed=0, options={"position": "xx./oo./..."})
    >>> envs.step([2, 2, 0])[1].tolist()
    [1.0, 1.0, -1.0]
    """

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": 2}  # noqa: RUF012

    def __init__(
        self,
        num_envs: int = 1,
        game: str | Game = "tictactoe",
        opponent: str | Policy | Player = "random",
        seat: str = "first",
        illegal: str = "lose",
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    ) -> None:
        if not isinstance(num_envs, int | np.integer) or not 1 <= num_envs <= MAX_ENVS:
            raise InputError(f"num_envs is from 1 to {MAX_ENVS:,}, not {num_envs!r}.")
        self.num_envs, self.game = int(num_envs), get_game(game)
        self.opponent = get_player(self.game, opponent)
        self.seat = one_of("seat", seat, SEATS)
        self.illegal = one_of("illegal mode", illegal, ILLEGAL)
        if render_mode is not None:
            self.render_mode = one_of("render mode", render_mode, RENDER_MODES)
        named = getattr(autoreset_mode, "value", autoreset_mode)
        mode = AutoresetMode(one_of("autoreset mode", named, [m.value for m in AutoresetMode]))
        self.autoreset_mode, self.metadata = mode, self.metadata | {"autoreset_mode": mode}

        self.encoding = Encoding(self.game)
        self.single_observation_space = self.game.observation_space()
        self.single_action_space = self.game.action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

        kind = TabledEngine if TabledEngine.suits(self.opponent) else RuledEngine
        unseeded = np.random.default_rng().integers(2**64, size=self.num_envs, dtype=np.uint64)
        self._engine = kind(self.opponent, SEATS[seat], unseeded)
        self._engine.restarts_at_once = mode is AutoresetMode.SAME_STEP
        self._all, self._none = np.ones(self.num_envs, bool), np.zeros(self.num_envs, bool)
        self._seats_now = np.zeros(self.num_envs, int)
        self._begun = False

    def reset(self, *, seed: Seeds = None, options: Info | None = None) -> tuple[Positions, Info]:
        """Game `i` gets the seed `seed + i`. `options["reset_mask"]` resets only some games."""
        position = start_position(self.game, options or {})
        chosen = np.asarray((options or {}).get("reset_mask", self._all))
        if chosen.shape != self._all.shape or chosen.dtype != bool:
            raise InputError(f"reset_mask is {self.num_envs} bools, one for each game.")
        if not self._begun and not chosen.all():
            raise ResetNeeded("The first reset must be of all the games.")
        self._seed(seed, chosen)
        self._engine.restart(np.flatnonzero(chosen), position)
        self._begun = True
        positions, masks = self._engine.look()
        self._shown()
        return positions, {"action_mask": masks, "_action_mask": self._all.copy()}

    def step(self, actions: Any) -> tuple[Positions, Floats, Bools, Bools, Info]:
        moves, replaced = checked_actions(actions, self), None
        if self.illegal != "lose" or self.autoreset_mode is AutoresetMode.DISABLED:
            moves, replaced = self._made_legal(moves)
        self._begun = False  # Should the opponent's policy raise, the games are in mid-turn.
        step = self._engine.step(moves)
        infos = {
            "action_mask": step.masks,
            "_action_mask": self._all.copy(),
            "illegal": step.illegal if replaced is None else step.illegal | replaced,
            "_illegal": self._all.copy(),
        }
        positions = step.positions
        if self.autoreset_mode is AutoresetMode.SAME_STEP and step.over.any():
            positions = self._restart_now(step, infos)
        self._begun = True
        if self.render_mode:
            self._shown()
        return positions, step.rewards, step.over, self._none.copy(), infos

    def action_masks(self) -> Bools:
        """The legal moves of every game."""
        if not self._begun:
            raise ResetNeeded("No games are in progress. Call reset().")
        return self._engine.look()[1].view(bool)

    def render(self) -> tuple[Any, ...]:
        boards = zip(self._engine.look()[0], self._seats_now.tolist(), strict=True)
        return tuple(render(self.game, board, seat, self.render_mode) for board, seat in boards)

    def _seed(self, seed: Seeds, chosen: Bools) -> None:
        if seed is None:
            return
        whole = isinstance(seed, int | np.integer)
        listed: list[Any] = [seed] if whole or not np.iterable(seed) else list(seed)
        fit = all(s is None or (isinstance(s, int | np.integer) and s >= 0) for s in listed)
        if not fit or not (whole or len(listed) == self.num_envs):
            raise InputError(f"A seed is a whole number from 0 up, or {self.num_envs} of them.")
        seeds = np.array([int(s or 0) % 2**64 for s in listed], dtype=np.uint64)
        if whole:
            seeds = seeds.repeat(self.num_envs)
            seeds += np.arange(self.num_envs, dtype=np.uint64)
        else:
            chosen = chosen & [s is not None for s in listed]
        self._engine.rng[chosen] = states_from(seeds[chosen])
        if chosen[0]:
            super().reset(seed=int(listed[0]))

    def _made_legal(self, moves: Ints) -> tuple[Ints, Bools]:
        """The moves with any illegal ones replaced, if the mode allows them; and which were."""
        masks = self.action_masks()
        playing = masks.any(axis=1)
        if self.autoreset_mode is AutoresetMode.DISABLED and not playing.all():
            raise ResetNeeded(f"Game {playing.argmin()} is over. Reset it, with a reset_mask.")
        illegal = playing & ~masks[np.arange(self.num_envs), moves] & (self.illegal != "lose")
        games = np.flatnonzero(illegal)
        for game in games[: int(self.illegal == "raise")]:
            raise IllegalMoveError(
                f"Action {moves[game]} is illegal in game {game}, in "
                f"{self._engine.look()[0][game].tolist()}. "
                f"The legal actions are {np.flatnonzero(masks[game]).tolist()}."
            )
        moves, drawn = moves.copy(), variates(self._engine.rng, games)
        moves[games] = (thresholds(uniform(masks[games])) <= drawn[:, None]).sum(axis=1)
        return moves, illegal

    def _restart_now(self, step: Step, infos: Info) -> Positions:
        """Same-step autoreset: the last of a finished game moves into the infos."""
        self._engine.restart(np.flatnonzero(step.over))
        positions, infos["action_mask"] = self._engine.look()
        last: dict[str, Masks | Bools] = {
            "action_mask": np.zeros_like(step.masks),
            "illegal": infos["illegal"] & step.over,
        }
        infos["final_obs"] = one_each(step.positions[step.over], step.over)
        infos["final_info"] = last | {f"_{key}": step.over.copy() for key in last}
        infos["_final_obs"], infos["_final_info"] = step.over.copy(), step.over.copy()
        infos["illegal"] = infos["illegal"] & ~step.over
        return positions

    def _shown(self) -> None:
        """A finished board does not say whose side it is from, so that is kept for `render`."""
        positions, masks = self._engine.look()
        playing = masks.any(axis=1)
        self._seats_now[playing] = self.game.turns(positions[playing]) % 2
        if self.render_mode == "human":
            self.render()


def one_each(observations: Any, over: Bools) -> Any:
    """Gymnasium's form of `final_obs`: an observation for each finished game, and else None."""
    listed = np.full(len(over), None)
    listed[over] = np.fromiter(observations, object, len(observations))
    return listed


def checked_actions(actions: Any, envs: GameVectorEnv) -> Ints:
    """Actions that are safe for compiled code. That of a finished game may be any whole number."""
    if not envs._begun:
        raise ResetNeeded("No games are in progress. Call reset().")
    given, n_actions = np.asarray(actions), envs.game.n_actions
    if given.shape != (envs.num_envs,) or given.dtype.kind not in "iu":
        raise InputError(
            f"Actions are {envs.num_envs} whole numbers, one for each game, not an array of "
            f"{given.dtype} with shape {given.shape}."
        )
    moves = np.ascontiguousarray(given, np.int64)
    if _in_range(moves, n_actions):
        return moves
    moves = np.where(envs.action_masks().any(axis=1), moves, 0)
    for game in np.flatnonzero((moves < 0) | (moves >= n_actions)):
        raise InputError(
            f"An action is from 0 to {n_actions - 1}, but game {game} got {given[game]}."
        )
    return moves


@compiled
def _in_range(moves: Ints, n_actions: int) -> bool:
    signs = 0
    for i in range(len(moves)):
        signs |= moves[i] | (n_actions - 1 - moves[i])
    return signs >= 0
