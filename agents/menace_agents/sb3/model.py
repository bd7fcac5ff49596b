"""Running one of Stable-Baselines3's algorithms for a number of games, and asking it."""

from contextlib import suppress
from copy import deepcopy
from typing import Any

import gymnasium
import numpy as np
import torch
from gymnasium import spaces
from numpy.typing import NDArray
from stable_baselines3.common.logger import Logger

from menace_agents.core.agent import Arrays
from menace_agents.sb3 import rollouts
from menace_agents.sb3.masking import (
    VETO,
    MaskedActorCritic,
    MaskedDQN,
    MaskedDQNPolicy,
    SetMaskAside,
)
from menace_gym import Game, make_env
from menace_gym.arrays import Bools, Floats, Positions
from menace_gym.encodings import OneHotEncoding
from menace_gym.env import Env, Info
from menace_gym.opponents.policies import uniform


class Inputs(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Shows the one-hot position, followed by the mask if `masked`."""

    def __init__(self, env: Env, game: Game, masked: bool) -> None:
        super().__init__(env)
        self._encoding, self._masked = OneHotEncoding(game), masked
        width = len(self.encode(game.start, np.ones(game.n_actions, dtype=bool)))
        self.observation_space = spaces.Box(0, 1, (width,), np.float32)

    def encode(self, positions: Positions, masks: Bools) -> NDArray[np.float32]:
        inputs = self._encoding.encode(positions)
        return np.concatenate([inputs, masks], axis=-1) if self._masked else inputs

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        position, info = self.env.reset(seed=seed, options=options)
        return self.encode(position, info["action_mask"]), {}

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, Info]:
        position, reward, terminated, truncated, info = self.env.step(int(action))
        return self.encode(position, info["action_mask"]), reward, terminated, truncated, {}


class Network:
    """One SB3 model, and the translation between it and positions."""

    def __init__(
        self, game: Game, algorithm: str, mask: bool, n_envs: int, net_arch: Any, **options: Any
    ) -> None:
        self.game, self.masked, self.n_envs = game, mask, n_envs
        self._inputs = Inputs(make_env(game), game, mask)
        kind, policy = getattr(rollouts, algorithm), "MlpPolicy"
        self._by_value = kind is rollouts.DQN
        design: dict[str, Any] = {"net_arch": list(net_arch)}
        if kind is not rollouts.A2C:  # The same Adam as SB3's default, in one call for all weights.
            design["optimizer_kwargs"] = {"fused": True, "eps": 1e-8 if self._by_value else 1e-5}
        if mask:
            masked: Any = (
                (MaskedDQN, MaskedDQNPolicy) if self._by_value else (kind, MaskedActorCritic)
            )
            kind, policy = masked
            design["features_extractor_class"] = SetMaskAside
            design["features_extractor_kwargs"] = {"n_actions": game.n_actions}
        envs = self._side_by_side(make_env(game), games=0)
        self.model = kind(policy, envs, policy_kwargs=design, device="cpu", **options)
        if not options.get("verbose"):  # SB3's own logger would leave a folder for each run.
            self.model.set_logger(Logger(None, []))
        self._epsilon = np.array(options.get("exploration_initial_eps", 0.0))

    def learn(self, env: Env, games: int, seed: int) -> None:
        if not games:
            return
        self.model.set_env(self._side_by_side(env, games))
        self.model.policy.rng = np.random.default_rng(seed)
        self.model.action_space.seed(seed)
        steps = (games + self.n_envs) * self.game.longest
        try:
            with suppress(rollouts.AllPlayed):
                self.model.learn(steps, log_interval=None, reset_num_timesteps=False)
        finally:
            self._epsilon[...] = self._exploration()

    def probabilities(self, positions: Positions, masks: Bools) -> Floats:
        inputs = torch.as_tensor(self._inputs.encode(positions, np.asarray(masks, dtype=bool)))
        with torch.no_grad():
            if not self._by_value:
                logits = self.model.policy.get_distribution(inputs).distribution.logits
                return np.asarray(logits.double().softmax(dim=1))
            values = self.model.q_net(inputs).numpy()
        best, epsilon = values == values.max(axis=1, keepdims=True), self._exploration()
        return (1 - epsilon) * uniform(best) + epsilon * uniform(values > VETO)

    def arrays(self) -> Arrays:
        """The weights, sharing their memory with the model."""
        weights = {name: part.numpy() for name, part in self.model.policy.state_dict().items()}
        return {**weights, "epsilon": self._epsilon}

    def _exploration(self) -> float:
        learning = self._by_value and self.model.num_timesteps > 1
        return float(self.model.exploration_rate if learning else self._epsilon.clip(0, 1))

    def _side_by_side(self, env: Env, games: int) -> rollouts.SideBySide:
        """The env, and copies of it with generators of their own."""
        envs = [env, *(deepcopy(env) for _ in range(self.n_envs - 1))]
        for copy in envs[1:]:
            copy.unwrapped.np_random = env.unwrapped.np_random.spawn(1)[0]
        return rollouts.SideBySide([Inputs(each, self.game, self.masked) for each in envs], games)
