"""The vector env as a Stable-Baselines3 `VecEnv`."""

from collections.abc import Callable, Sequence
from typing import Any, cast

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode

from menace_gym.arrays import Bools
from menace_gym.errors import InputError, need_extra, one_of
from menace_gym.games.registry import GAMES
from menace_gym.vector.wrappers import Envs, layers

need_extra("sb3", "menace_gym.sb3")

from stable_baselines3.common.vec_env import VecEnv, VecMonitor  # noqa: E402

__all__ = ["GameVecEnv", "make_vec_env"]

Indices = Any


def make_vec_env(
    env_id: str,
    n_envs: int = 1,
    seed: int | None = None,
    wrappers: Sequence[Callable[[Envs], Envs]] = (),
    **keywords: Any,
) -> VecEnv:
    """Like SB3's function of this name, on the compiled engine.

    `wrappers` are from `menace_gym.vector`, innermost first. The keywords are the env's, given
    directly or in `env_kwargs`.
    """
    ids = {game.name: game.env_id for game in GAMES.values()}
    keywords |= keywords.pop("env_kwargs", None) or {}
    envs = gymnasium.make_vec(
        one_of("env id", ids.get(env_id, env_id), ids.values()),
        n_envs,
        autoreset_mode=AutoresetMode.SAME_STEP,
        **keywords,
    )
    for wrapper in wrappers:
        envs = wrapper(envs)
    adapted = GameVecEnv(envs)
    if seed is not None:
        adapted.seed(seed)
        adapted.action_space.seed(seed)
    return VecMonitor(adapted)


class GameVecEnv(VecEnv):
    """Adapts a same-step vector env. All its games share one set of attributes."""

    def __init__(self, envs: Envs) -> None:
        self.envs, self._actions = envs, np.zeros(0)
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)

    def reset(self) -> Any:
        observations, infos = self.envs.reset(seed=cast(Any, self._seeds))
        for game, options in enumerate(self._options):
            if options:
                only = {"reset_mask": np.arange(self.num_envs) == game}
                observations, infos = self.envs.reset(options=options | only)
        self.reset_infos = [{"action_mask": mask} for mask in infos["action_mask"]]
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> Any:
        """As in `DummyVecEnv`, a finished game has its last info; `reset_infos` has the next."""
        observations, rewards, over, _, batched = self.envs.step(self._actions)
        infos = [
            {"action_mask": mask, "illegal": illegal, "TimeLimit.truncated": False}
            for mask, illegal in zip(
                batched["action_mask"], batched["illegal"].tolist(), strict=True
            )
        ]
        for game in np.flatnonzero(over).tolist():
            self.reset_infos[game] = {"action_mask": infos[game]["action_mask"]}
            infos[game].update(
                terminal_observation=batched["final_obs"][game],
                action_mask=batched["final_info"]["action_mask"][game],
                illegal=bool(batched["final_info"]["illegal"][game]),
            )
        return observations, rewards.astype(np.float32), over, infos

    def action_masks(self) -> Bools:
        masks: Bools = self.get_attr("action_masks", 0)[0]()
        return masks

    def env_method(
        self, method_name: str, *args: Any, indices: Indices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name not in ("action_masks", "render"):
            raise InputError(f"The games share one engine, so they have no {method_name} method.")
        answers = self.get_attr(method_name, 0)[0]()
        return [answers[game] for game in self._get_indices(indices)]

    def get_attr(self, attr_name: str, indices: Indices = None) -> list[Any]:
        owner = next((e for e in layers(self.envs) if hasattr(e, attr_name)), self.envs)
        return [getattr(owner, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Indices = None) -> None:
        raise InputError(f"The games share one engine. Give {attr_name} to make_vec_env instead.")

    def env_is_wrapped(self, wrapper_class: Any, indices: Indices = None) -> list[bool]:
        wrapped = any(isinstance(layer, wrapper_class) for layer in layers(self.envs))
        return [wrapped for _ in self._get_indices(indices)]

    def get_images(self) -> Sequence[Any]:
        return self.env_method("render")

    def close(self) -> None:
        self.envs.close()
