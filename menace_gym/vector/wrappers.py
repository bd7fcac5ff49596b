"""The wrappers of `menace_gym.wrappers` for a vector env, on the same symmetries and encodings."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from gymnasium.vector import VectorEnv, VectorWrapper
from gymnasium.vector.utils import batch_space

from menace_gym.arrays import Bools, Ints, Positions
from menace_gym.encodings import Encoding, IndexEncoding, OneHotEncoding
from menace_gym.env import Info
from menace_gym.errors import InputError
from menace_gym.symmetry import Shown
from menace_gym.vector.env import GameVectorEnv, checked_actions, one_each

Envs = VectorEnv[Any, Any, Any]


class _View(VectorWrapper, ABC):
    """Reads positions from the wrapped env's observations, and writes them in its own encoding."""

    kind: type[Encoding] | None = None

    def __init__(self, env: Envs) -> None:
        super().__init__(env)
        if not isinstance(env.unwrapped, GameVectorEnv):
            raise InputError(f"Expected a native menace-gym vector env, not {env}.")
        self.core, self.game = env.unwrapped, env.unwrapped.game
        self._inner: Encoding = next(e.encoding for e in layers(env) if hasattr(e, "encoding"))
        if env.single_observation_space != self._inner.space():
            raise InputError("A wrapper that changes the observation space must go on the outside.")
        self.encoding = self.kind(self.game) if self.kind else self._inner
        self.single_observation_space = self.encoding.space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self._actions: Ints | None = None
        self._masks = np.zeros((self.num_envs, self.game.n_actions), bool)

    @abstractmethod
    def _show(self, positions: Positions, masks: Bools, games: Ints | slice) -> Shown:
        """How to show the positions of some of the games."""

    def _begin(self, games: Bools) -> None:
        """Called when some of the games have begun again."""

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Any, Info]:
        observations, infos = self.env.reset(seed=seed, options=options)
        self._begin(np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs, bool))))
        return self._turn(observations, infos)

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, Info]:
        moves, restarted = checked_actions(actions, self.core), np.asarray(~self._masks.any(axis=1))
        if self._actions is not None:
            moves = self._actions[np.arange(self.num_envs), moves]
        observations, rewards, over, truncated, infos = self.env.step(moves)
        if "final_obs" in infos:
            restarted, games = over, np.flatnonzero(over)
            last = self._inner.decode(np.stack(infos["final_obs"][games]))
            shown = self._show(last, np.zeros_like(self._masks[games]), games)
            infos = infos | {
                "final_obs": one_each(self.encoding.encode(shown.positions.copy()), over)
            }
        self._begin(restarted)
        observations, infos = self._turn(observations, infos)
        return observations, rewards, over, truncated, infos

    def action_masks(self) -> Bools:
        return self._masks.copy()

    def _turn(self, observations: Any, infos: Info) -> tuple[Any, Info]:
        masks = infos["action_mask"].astype(bool)
        positions, self._masks, self._actions = self._show(
            self._inner.decode(observations), masks, slice(None)
        )
        return self.encoding.encode(positions.copy()), infos | {
            "action_mask": self._masks.astype(np.int8)
        }


class _Encoded(_View):
    def _show(self, positions: Positions, masks: Bools, games: Ints | slice) -> Shown:
        return Shown(positions, masks, np.broadcast_to(np.arange(masks.shape[1]), masks.shape))


class OneHot(_Encoded):
    """A flat float32 vector for each game."""

    kind = OneHotEncoding


class StateIndex(_Encoded):
    """A number for each game's board."""

    kind = IndexEncoding


class CanonicalSymmetry(_View):
    """One representative for all symmetric positions.

    >>> envs = CanonicalSymmetry(GameVectorEnv(2, "quarto"))
    >>> envs.reset()[1]["action_mask"].sum(axis=1).tolist()
    [1, 1]
    """

    def __init__(self, env: Envs, distinct_moves: bool = True) -> None:
        super().__init__(env)
        self.distinct_moves = distinct_moves
        self._thinned_inside = any(hasattr(layer, "distinct_moves") for layer in layers(env))

    def _show(self, positions: Positions, masks: Bools, games: Ints | slice) -> Shown:
        if self._thinned_inside:
            masks = self.game.legal(positions) & masks.any(axis=1, keepdims=True)
        return self.game.canonical(positions, masks, self.distinct_moves)


class RandomSymmetry(_View):
    """Each game through a symmetry drawn at random."""

    def __init__(self, env: Envs) -> None:
        super().__init__(env)
        self._symmetries = np.zeros(self.num_envs, dtype=np.int64)

    def _begin(self, games: Bools) -> None:
        self._symmetries[games] = self.np_random.integers(
            len(self.game.symmetries), size=games.sum()
        )

    def _show(self, positions: Positions, masks: Bools, games: Ints | slice) -> Shown:
        return self.game.symmetries.show(self._symmetries[games], positions, masks)


def layers(envs: Any) -> list[Any]:
    """A vector env's wrappers from the outside in, and then the env."""
    return [envs, *layers(envs.env)] if isinstance(envs, VectorWrapper) else [envs]
