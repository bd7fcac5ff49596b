"""Legal-move masks for Stable-Baselines3.

The mask rides at the end of each observation, so SB3's own buffers carry it to every place that
needs it, DQN's target included. The network never sees it: it only vetoes outputs.

Learning is SB3's, untouched. Only choosing a move is done in numpy, on the same weights, because
for one small position torch's overhead is ten times the arithmetic.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from numpy.typing import NDArray
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.dqn.policies import DQNPolicy, QNetwork

from menace_agents.sb3.rollouts import DQN

VETO = -1e8  # Not -inf: DQN multiplies a finished game's value by 0.
Singles = NDArray[np.float32]


class SetMaskAside(BaseFeaturesExtractor):
    """Passes the position on, and keeps the mask of the latest batch for `veto`."""

    def __init__(self, observation_space: spaces.Box, n_actions: int) -> None:
        super().__init__(observation_space, observation_space.shape[0] - n_actions)
        self._latest: list[torch.Tensor] = []  # A list, because a Module is slow to assign to.

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        self._latest[:] = [observations[:, self._features_dim :]]
        return observations[:, : self._features_dim]

    def veto(self, outputs: torch.Tensor) -> torch.Tensor:
        return outputs.masked_fill(self._latest[0] == 0, VETO)


class Layers:
    """Torch layers run by numpy. The arrays share torch's memory, so they are always current."""

    def __init__(self, modules: Iterable[torch.nn.Module]) -> None:
        self._steps = [self._step(module) for module in modules]

    def __call__(self, values: Singles) -> Singles:
        for step in self._steps:
            values = step(values)
        return values

    @staticmethod
    def _step(module: torch.nn.Module) -> Any:
        if isinstance(module, torch.nn.Linear):
            weight, bias = module.weight.detach().numpy().T, module.bias.detach().numpy()
            return lambda values: values @ weight + bias
        return {torch.nn.Tanh: np.tanh, torch.nn.ReLU: lambda v: np.maximum(v, 0)}[type(module)]

    def __deepcopy__(self, memo: object) -> None:
        """A copy of a policy has weights of its own, so it must make its own `Layers`."""


class MaskedActorCritic(ActorCriticPolicy):
    features_extractor: SetMaskAside
    rng: np.random.Generator
    _layers: tuple[Layers, Layers] | tuple[None, None] = (None, None)

    def forward(self, obs: torch.Tensor, deterministic: bool = False) -> Any:
        """The moves of a rollout, with their values and log-probabilities."""
        actor, critic = self._layers
        if actor is None or critic is None:
            actor = Layers([*self.mlp_extractor.policy_net, self.action_net])
            critic = Layers([*self.mlp_extractor.value_net, self.value_net])
            self._layers = actor, critic
        observations = obs.numpy()
        inputs = observations[:, : self.features_dim]
        logits = np.where(observations[:, self.features_dim :], actor(inputs), np.float32(VETO))
        noise = 0 if deterministic else self.rng.gumbel(size=logits.shape)
        actions = (logits + noise).argmax(axis=1)  # With Gumbel noise, a draw from the softmax.
        chosen = logits[np.arange(len(actions)), actions] - np.logaddexp.reduce(logits, axis=1)
        return torch.from_numpy(actions), torch.from_numpy(critic(inputs)), torch.from_numpy(chosen)

    def _get_action_dist_from_latent(self, latent_pi: torch.Tensor) -> Any:
        logits = self.features_extractor.veto(self.action_net(latent_pi))
        self.action_dist.distribution = torch.distributions.Categorical(
            logits=logits, validate_args=False
        )
        return self.action_dist

    def set_training_mode(self, mode: bool) -> None:
        """No layer here has modes, and walking through them all is slow."""


class MaskedQNetwork(QNetwork):
    features_extractor: SetMaskAside

    def forward(self, obs: Any) -> torch.Tensor:
        return self.features_extractor.veto(self.q_net(self.features_extractor(obs)))


class MaskedDQNPolicy(DQNPolicy):
    rng: np.random.Generator
    _layers: Layers | None = None

    def make_q_net(self) -> QNetwork:
        return MaskedQNetwork(**self._update_features_extractor(self.net_args)).to(self.device)

    def explore(self, observations: Singles, epsilon: float) -> NDArray[np.int64]:
        """Epsilon-greedy among the legal moves."""
        if self._layers is None:
            self._layers = Layers(self.q_net.q_net)
        width = self.q_net.features_dim
        values = self._layers(observations[:, :width])
        explores = self.rng.random((len(values), 1)) < epsilon
        scores = np.where(explores, self.rng.random(values.shape), values)
        return np.asarray(np.where(observations[:, width:], scores, VETO).argmax(axis=1))

    def set_training_mode(self, mode: bool) -> None:
        """No layer here has modes, and walking through them all is slow."""


class MaskedDQN(DQN):
    """Its random moves, in the warm-up and when exploring, are legal ones."""

    policy: MaskedDQNPolicy

    def _sample_action(
        self, learning_starts: int, action_noise: Any = None, n_envs: int = 1
    ) -> tuple[NDArray[Any], NDArray[Any]]:
        epsilon = 1 if self.num_timesteps < learning_starts else self.exploration_rate
        actions = self.policy.explore(np.asarray(self._last_obs), epsilon)
        return actions, actions
