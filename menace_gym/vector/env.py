"""The native Gymnasium `VectorEnv`: checks, seeds, autoreset and infos around an engine."""

import sys
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from menace_gym import events
from menace_gym.arrays import Bools, Floats, Ints, Positions
from menace_gym.conventions import (
    ILLEGAL,
    RENDER_MODES,
    IllegalMoveError,
    Info,
    render,
    start_position,
)
from menace_gym.encodings import Encoding
from menace_gym.errors import InputError, one_of
from menace_gym.game import Game
from menace_gym.games.registry import get_game
from menace_gym.opponents.players import SEATS, Player, get_player, seats_in
from menace_gym.opponents.policies import Policy, pick_moves, uniform
from menace_gym.vector.checks import Seeds, checked_actions, checked_count, checked_seeds
from menace_gym.vector.engine import Masks, Step
from menace_gym.vector.episodes import Episodes
from menace_gym.vector.rng import states_from, variates

MAX_ENVS = 2**22
MAX_EPISODE_STEPS = 2**31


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
        max_episode_steps: int | None = None,
        **options: Any,
    ) -> None:
        self.num_envs = checked_count("num_envs", num_envs, MAX_ENVS)
        self._game = get_game(game, **options)
        if max_episode_steps == -1:  # As in `gymnasium.make`, that is no limit.
            max_episode_steps = None
        if max_episode_steps is not None:
            checked_count("max_episode_steps", max_episode_steps, MAX_EPISODE_STEPS)
        self.illegal = one_of("illegal mode", illegal, ILLEGAL)
        if render_mode is not None:
            self.render_mode = one_of("render mode", render_mode, RENDER_MODES)
        named = getattr(autoreset_mode, "value", autoreset_mode)
        mode = AutoresetMode(one_of("autoreset mode", named, [m.value for m in AutoresetMode]))
        self.autoreset_mode, self.metadata = mode, self.metadata | {"autoreset_mode": mode}

        self.encoding = Encoding(self._game)
        self.single_observation_space = self._game.observation_space()
        self.single_action_space = self._game.action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

        self._seat = one_of("seat", seat, SEATS)
        self._episodes = Episodes(
            self.num_envs,
            get_player(self._game, opponent),
            seats_in(self._game, seat),
            max_episode_steps,
            restarts_at_once=mode is AutoresetMode.SAME_STEP,
        )
        self._all = np.ones(self.num_envs, bool)
        self._seats_now = np.zeros(self.num_envs, int)
        self._begun = False

    @property
    def game(self) -> Game:
        return self._game

    @property
    def opponent(self) -> Player:
        """The opponent. If you assign a name or a policy, that plays from the next move on."""
        return self._episodes.engine.opponent

    @opponent.setter
    def opponent(self, opponent: str | Policy | Player) -> None:
        self._episodes.hand_over(get_player(self._game, opponent), SEATS[self._seat], self._begun)

    @property
    def seat(self) -> str:
        """The agent's seat. If you assign one, it holds from each next game on."""
        return self._seat

    @seat.setter
    def seat(self, seat: str) -> None:
        opponent = self._episodes.engine.opponent
        self._episodes.hand_over(opponent, seats_in(self._game, seat), self._begun)
        self._seat = one_of("seat", seat, SEATS)

    @property
    def playing(self) -> Bools:
        """The games in progress. The others have ended, and ignore their next action."""
        if not self._begun:
            raise ResetNeeded("No games are in progress. Call reset().")
        return self._episodes.playing

    def seed(self, seed: Seeds, chosen: Bools | None = None) -> None:
        """Seed the games as `reset` does, or only the chosen ones, without beginning them."""
        seeds, given = checked_seeds(seed, self.num_envs)
        chosen = given if chosen is None else given & chosen
        self._episodes.engine.rng[chosen] = states_from(seeds[chosen])
        if chosen[0]:
            super().reset(seed=int(seeds[0]))

    def reset(self, *, seed: Seeds = None, options: Info | None = None) -> tuple[Positions, Info]:
        """Game `i` gets the seed `seed + i`. `options["reset_mask"]` resets only some games."""
        position = start_position(self._game, options or {})
        chosen = np.asarray((options or {}).get("reset_mask", self._all))
        if chosen.shape != self._all.shape or chosen.dtype != bool:
            raise InputError(f"reset_mask is {self.num_envs} bools, one for each game.")
        if not self._begun and not chosen.all():
            raise ResetNeeded("The first reset must be of all the games.")
        if seed is not None:
            self.seed(seed, chosen)
        self._episodes.restart(np.flatnonzero(chosen), position)
        self._begun = True
        positions, masks = self._episodes.look()
        self._note_seats()
        return positions, {"action_mask": masks, "_action_mask": self._all.copy()}

    def step(self, actions: Any) -> tuple[Positions, Floats, Bools, Bools, Info]:
        sys.audit(events.STEP)
        playing, replaced = self.playing, None
        moves = checked_actions(actions, playing, self._game.n_actions)
        if self.illegal != "lose" or self.autoreset_mode is AutoresetMode.DISABLED:
            moves, replaced = self._made_legal(moves)
        self._begun = False  # Should the opponent's policy raise, the games are in mid-turn.
        step, truncated = self._episodes.step(moves)
        infos = {
            "action_mask": step.masks,
            "_action_mask": self._all.copy(),
            "illegal": step.illegal if replaced is None else step.illegal | replaced,
            "_illegal": playing.copy(),
        }
        positions = step.positions
        if self.autoreset_mode is AutoresetMode.SAME_STEP and not self._episodes.playing.all():
            positions = self._restart_now(step, infos)
        self._begun = True
        if self.render_mode:
            self._note_seats()
        return positions, step.rewards, step.over, truncated, infos

    def action_masks(self) -> Bools:
        """The legal moves of every game."""
        if not self._begun:
            raise ResetNeeded("No games are in progress. Call reset().")
        return self._episodes.look()[1].view(bool)

    def render(self) -> tuple[Any, ...]:
        boards = zip(self._episodes.look()[0], self._seats_now.tolist(), strict=True)
        return tuple(render(self._game, board, seat, self.render_mode) for board, seat in boards)

    def _made_legal(self, moves: Ints) -> tuple[Ints, Bools]:
        """The moves with any illegal ones replaced, if the mode allows them; and which were."""
        masks, playing = self.action_masks(), self.playing
        if self.autoreset_mode is AutoresetMode.DISABLED and not playing.all():
            raise ResetNeeded(f"Game {playing.argmin()} is over. Reset it, with a reset_mask.")
        illegal = playing & ~masks[np.arange(self.num_envs), moves] & (self.illegal != "lose")
        games = np.flatnonzero(illegal)
        if len(games) and self.illegal == "raise":
            game = games[0]
            raise IllegalMoveError(
                f"Action {moves[game]} is illegal in game {game}, in "
                f"{self._episodes.look()[0][game].tolist()}. "
                f"The legal actions are {np.flatnonzero(masks[game]).tolist()}."
            )
        moves = moves.copy()
        moves[games] = pick_moves(uniform(masks[games]), variates(self._episodes.engine.rng, games))
        return moves, illegal

    def _restart_now(self, step: Step, infos: Info) -> Positions:
        """Same-step autoreset: the last of a finished game moves into the infos."""
        ended = ~self._episodes.playing
        self._episodes.restart(np.flatnonzero(ended))
        positions, infos["action_mask"] = self._episodes.look()
        last: dict[str, Masks | Bools] = {
            "action_mask": step.masks * ended[:, None],
            "illegal": infos["illegal"] & ended,
        }
        infos["final_obs"] = one_each(step.positions[ended], ended)
        infos["final_info"] = last | {f"_{key}": ended.copy() for key in last}
        infos["_final_obs"], infos["_final_info"] = ended.copy(), ended.copy()
        infos["illegal"], infos["_illegal"] = infos["illegal"] & ~ended, ~ended
        return positions

    def _note_seats(self) -> None:
        """A finished board does not say whose side it is from, so that is kept for `render`."""
        positions, masks = self._episodes.look()
        playing = masks.any(axis=1)
        self._seats_now[playing] = self._game.turns(positions[playing]) % 2
        if self.render_mode == "human":
            self.render()


def one_each(observations: Any, over: Bools) -> Any:
    """Gymnasium's form of `final_obs`: an observation for each finished game, and else None."""
    listed = np.full(len(over), None)
    listed[over] = np.fromiter(observations, object, len(observations))
    return listed
