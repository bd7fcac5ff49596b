"""SB3's algorithms, made to stop after so many games and to go on from there.

SB3 counts moves, and drops a rollout that is cut short. Then many short calls of `learn` would
never add up to one update.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import stable_baselines3 as sb3
from stable_baselines3.common.buffers import RolloutBuffer
from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm
from stable_baselines3.common.type_aliases import TrainFreq
from stable_baselines3.common.vec_env import DummyVecEnv

from menace_gym.env import Env


class AllPlayed(Exception):
    """Ends SB3's loop. A callback would end it sooner, before the last reward was stored."""


class SideBySide(DummyVecEnv):
    """Plays so many games. It leaves out SB3's deep copies, which cost more than our games do."""

    def __init__(self, envs: Sequence[Env], games: int) -> None:
        super().__init__([lambda env=env: env for env in envs])  # type: ignore[misc]
        self._left = games

    def step_wait(self) -> Any:
        steps = []
        for env, action in zip(self.envs, self.actions, strict=True):
            if not self._left:
                raise AllPlayed
            observation, reward, over, _, info = env.step(action)
            if over:
                info["terminal_observation"], self._left = observation, self._left - 1
                observation = env.reset()[0] if self._left else observation
            steps.append((observation, reward, over, info))
        shown, rewards, ends, infos = zip(*steps, strict=True)
        return np.array(shown), np.array(rewards, np.float32), np.array(ends), list(infos)


class KeptUntilFull(RolloutBuffer):
    def reset(self) -> None:
        if self.full or not self.pos:
            super().reset()


class OnPolicy(OnPolicyAlgorithm):
    def _setup_model(self) -> None:
        self.rollout_buffer_class = KeptUntilFull
        super()._setup_model()

    def collect_rollouts(
        self, env: Any, callback: Any, rollout_buffer: RolloutBuffer, n_rollout_steps: int
    ) -> bool:
        rest = n_rollout_steps - rollout_buffer.pos % n_rollout_steps
        return super().collect_rollouts(env, callback, rollout_buffer, rest)


class PPO(OnPolicy, sb3.PPO):
    pass


class A2C(OnPolicy, sb3.A2C):
    pass


class DQN(sb3.DQN):
    def collect_rollouts(self, env: Any, *more: Any, train_freq: TrainFreq, **keywords: Any) -> Any:  # type: ignore[override]
        rest = train_freq.frequency - self._n_calls % train_freq.frequency
        keywords["train_freq"] = train_freq._replace(frequency=rest)
        return super().collect_rollouts(env, *more, **keywords)
