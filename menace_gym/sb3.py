"""The vector env as a Stable-Baselines3 `VecEnv`."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, cast

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode

from menace_gym.arrays import Bools
from menace_gym.env import Env, core_of, make_env
from menace_gym.errors import InputError, need_extra, unknown
from menace_gym.game import Game
from menace_gym.vector.wrappers import Envs, layers
from menace_gym.wrappers.vectorized import VECTOR_FORMS

need_extra("sb3", "menace_gym.sb3")

from stable_baselines3.common import env_util  # noqa: E402
from stable_baselines3.common.vec_env import VecEnv, VecMonitor  # noqa: E402

__all__ = ["GameVecEnv", "make_vec_env"]

Indices = Any
SINGLE_FORMS = {batched: single for single, batched in VECTOR_FORMS.items()}
SETTABLE = ("opponent", "seat")


def make_vec_env(
    env_id: str | Game | Callable[..., Env],
    n_envs: int = 1,
    seed: int | None = None,
    wrappers: Sequence[Callable[[Envs], Envs]] = (),
    *,
    start_index: int = 0,
    monitor_dir: str | Path | None = None,
    monitor_kwargs: dict[str, Any] | None = None,
    wrapper_class: Callable[..., Any] | None = None,
    wrapper_kwargs: dict[str, Any] | None = None,
    vec_env_cls: Any = None,
    vec_env_kwargs: dict[str, Any] | None = None,
    env_kwargs: dict[str, Any] | None = None,
    **keywords: Any,
) -> VecEnv:
    """Like SB3's function of this name, on the compiled engine.

    `wrappers` are from `menace_gym.vector`, innermost first. The keywords are the env's, given
    directly or in `env_kwargs`. What needs an env for each game is left to SB3's own function:
    a function in place of the id, a `vec_env_cls`, a `wrapper_class` that is not one of ours, or
    an option of `Monitor` alone.
    """
    if isinstance(wrappers, int):
        raise InputError("The fourth argument is wrappers. Give start_index by its name.")
    keywords |= env_kwargs or {}
    monitor_kwargs = monitor_kwargs or {}
    steps: list[tuple[Any, dict[str, Any]]] = [(each, {}) for each in wrappers]
    steps += [(wrapper_class, wrapper_kwargs or {})] if wrapper_class else []
    ours = wrapper_class is None or wrapper_class in (*VECTOR_FORMS, *SINGLE_FORMS)
    ours &= not _is_factory(env_id)
    if vec_env_cls or vec_env_kwargs or not ours or monitor_kwargs.keys() - {"info_keywords"}:
        return env_util.make_vec_env(
            partial(_single, env_id, **keywords),
            n_envs,
            seed,
            start_index,
            None if monitor_dir is None else str(monitor_dir),
            wrapper_class=partial(_wrapped, steps=[*steps, (_Settable, {})], forms=SINGLE_FORMS),
            vec_env_cls=vec_env_cls,
            vec_env_kwargs=vec_env_kwargs,
            monitor_kwargs=monitor_kwargs,
        )

    limit = keywords.pop("max_episode_steps", None)
    envs = core_of(_single(env_id, **keywords)).vectorized(
        n_envs, autoreset_mode=AutoresetMode.SAME_STEP, max_episode_steps=limit
    )
    adapted = GameVecEnv(_wrapped(envs, steps, VECTOR_FORMS))
    if seed is not None:
        adapted.seed(seed)
        adapted.action_space.seed(seed + start_index)
    log = None if monitor_dir is None else str(Path(monitor_dir, str(start_index)))
    return VecMonitor(adapted, log, **monitor_kwargs)


def _is_factory(env_id: object) -> bool:
    return callable(env_id) and not (isinstance(env_id, type) and issubclass(env_id, Game))


def _single(env_id: Any, **keywords: Any) -> Env:
    """An env from its Gymnasium id, its game, or a function that makes one."""
    if _is_factory(env_id):
        return cast(Env, env_id(**keywords))
    if isinstance(env_id, str) and env_id in gymnasium.registry:
        return gymnasium.make(env_id, **keywords)
    if isinstance(env_id, str) and env_id.startswith("Menace/"):
        raise unknown("env id", env_id, (name for name in gymnasium.registry if "Menace/" in name))
    return make_env(env_id, **keywords)


def _wrapped(env: Any, steps: Sequence[tuple[Any, dict[str, Any]]], forms: dict[Any, Any]) -> Any:
    """An env in some wrappers, each of ours in the form that suits the env."""
    for wrapper, arguments in steps:
        env = forms.get(wrapper, wrapper)(env, **arguments)
    return env


class _Settable(gymnasium.Wrapper[Any, Any, Any, Any]):
    """SB3's `set_attr` reaches only the outermost wrapper, so this one passes it on."""

    def __setattr__(self, name: str, value: Any) -> None:
        if name in SETTABLE:
            setattr(self.unwrapped, name, value)
        else:
            super().__setattr__(name, value)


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
        observations, rewards, terminated, truncated, batched = self.envs.step(self._actions)
        over, cut_short = terminated | truncated, truncated & ~terminated
        infos = [
            {"action_mask": mask, "illegal": illegal, "TimeLimit.truncated": cut}
            for mask, illegal, cut in zip(
                batched["action_mask"], batched["illegal"].tolist(), cut_short.tolist(), strict=True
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
        if attr_name in ("action_space", "observation_space"):
            attr_name = f"single_{attr_name}"
        owner = next((e for e in layers(self.envs) if hasattr(e, attr_name)), self.envs)
        return [getattr(owner, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Indices = None) -> None:
        every = set(self._get_indices(indices)) == set(range(self.num_envs))
        if attr_name not in SETTABLE or not every:
            raise InputError(
                f"The games share one engine, so only {' and '.join(SETTABLE)} can be set, for all "
                f"at once. Give {attr_name} to make_vec_env instead, or vec_env_cls=DummyVecEnv."
            )
        setattr(self.envs.unwrapped, attr_name, value)

    def env_is_wrapped(self, wrapper_class: Any, indices: Indices = None) -> list[bool]:
        kind = VECTOR_FORMS.get(wrapper_class, wrapper_class)
        wrapped = any(isinstance(layer, kind) for layer in layers(self.envs))
        return [wrapped for _ in self._get_indices(indices)]

    def get_images(self) -> Sequence[Any]:
        return self.env_method("render")

    def close(self) -> None:
        self.envs.close()
