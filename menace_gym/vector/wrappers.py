"""The wrappers of `menace_gym.wrappers` for a vector env, on the same symmetries and encodings."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import Wrapper
from gymnasium.vector import VectorEnv, VectorWrapper
from gymnasium.vector.utils import batch_space

from menace_gym.arrays import Bools, Ints, Positions
from menace_gym.conventions import Info
from menace_gym.encodings import MASK_KEYS, Encoding, IndexEncoding, OneHotEncoding, with_mask
from menace_gym.errors import InputError
from menace_gym.symmetry import Shown
from menace_gym.vector.checks import checked_actions
from menace_gym.vector.env import GameVectorEnv, one_each

Envs = VectorEnv[Any, Any, Any]


class _View(VectorWrapper, ABC):
    """Reads positions from the wrapped env's observations, and writes them in its own encoding."""

    kind: type[Encoding] | None = None

    def __init__(self, env: Envs) -> None:
        super().__init__(env)
        self.core = core_of(env)
        self.game = self.core.encoding.game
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
        # The wrapped env gets a copy, because Gymnasium's wrappers take `reset_mask` out of it.
        observations, infos = self.env.reset(seed=seed, options=options and dict(options))
        self._begin(np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs, bool))))
        return self._turn(observations, infos)

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, Info]:
        restarted = ~self.core.playing
        moves = checked_actions(actions, self.core.playing, self.game.n_actions)
        if self._actions is not None:
            moves = self._actions[np.arange(self.num_envs), moves]
        observations, rewards, over, truncated, infos = self.env.step(moves)
        if "final_obs" in infos:
            restarted, final = infos["_final_obs"], infos["final_info"]
            games = np.flatnonzero(restarted)
            last = self._inner.decode(np.stack(infos["final_obs"][games]))
            masks = final["action_mask"].copy()
            positions, masks[games], _ = self._show(last, masks[games].astype(bool), games)
            infos = infos | {
                "final_obs": one_each(self.encoding.encode(positions.copy()), restarted),
                "final_info": final | {"action_mask": masks},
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
        infos = infos | {"action_mask": self._masks.astype(np.int8)}
        return self.encoding.encode(positions.copy()), infos


class Plain(_View):
    """Shows plain positions, whichever encoding the wrapped env uses."""

    kind: type[Encoding] = Encoding

    def _show(self, positions: Positions, masks: Bools, games: Ints | slice) -> Shown:
        return Shown(positions, masks, np.broadcast_to(np.arange(masks.shape[1]), masks.shape))


class OneHot(Plain):
    """A flat float32 vector for each game."""

    kind = OneHotEncoding


class StateIndex(Plain):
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
        self._already_canonical = any(hasattr(layer, "distinct_moves") for layer in layers(env))

    def _show(self, positions: Positions, masks: Bools, games: Ints | slice) -> Shown:
        if self._already_canonical:  # The wrapper inside may have kept other moves of each set.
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


class MaskInObservation(VectorWrapper):
    """A dict of the observations and their masks. It goes outside our other wrappers.

    >>> MaskInObservation(GameVectorEnv(2), keys=("obs", "mask")).reset()[0]["mask"].shape
    (2, 9)
    """

    def __init__(self, env: Envs, keys: Sequence[str] = MASK_KEYS) -> None:
        super().__init__(env)
        game = core_of(env).encoding.game
        self.single_observation_space = with_mask(env.single_observation_space, game, keys)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.keys = tuple(keys)

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Any, Info]:
        observations, infos = self.env.reset(seed=seed, options=options)
        return self._joined(observations, infos["action_mask"]), infos

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, Info]:
        observations, rewards, over, truncated, infos = self.env.step(actions)
        if "final_obs" in infos:
            ended, masks = infos["_final_obs"], infos["final_info"]["action_mask"]
            last = list(map(self._joined, infos["final_obs"][ended], masks[ended]))
            infos = infos | {"final_obs": one_each(last, ended)}
        return self._joined(observations, infos["action_mask"]), rewards, over, truncated, infos

    def action_masks(self) -> Bools:
        inner = next(layer for layer in layers(self.env) if hasattr(layer, "action_masks"))
        masks: Bools = inner.action_masks()
        return masks

    def _joined(self, observations: Any, masks: Any) -> dict[str, Any]:
        return dict(zip(self.keys, (observations, masks.copy()), strict=True))


def core_of(envs: Envs) -> GameVectorEnv:
    """Our vector env under any wrappers."""
    if not isinstance(envs.unwrapped, GameVectorEnv):
        raise InputError(f"Expected a native menace-gym vector env, not {envs}.")
    return envs.unwrapped


def layers(env: Any) -> list[Any]:
    """The wrappers of an env, single or vector, from the outside in; and then the env."""
    return [env, *layers(env.env)] if isinstance(env, Wrapper | VectorWrapper) else [env]
