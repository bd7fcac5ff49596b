"""The on-policy algorithms, which learn from each rollout of moves and then discard it."""

from collections.abc import Callable, Generator
from typing import Any

import numpy as np
import sb3_contrib
import stable_baselines3 as sb3
import torch
from stable_baselines3.common.buffers import RolloutBuffer
from stable_baselines3.common.type_aliases import RolloutBufferSamples

from menace_agents.core.global_rng import seeded
from menace_agents.sb3.masking import MaskedActorCritic
from menace_agents.sb3.model import Trainer, Transition
from menace_agents.sb3.weights import Layers, Singles
from menace_gym.arrays import Bools, Floats, Positions


class Rollout(RolloutBuffer):
    """Shuffles with the agent's generator, where SB3's uses the one of the whole process."""

    rng: np.random.Generator

    def get(self, batch_size: int | None = None) -> Generator[RolloutBufferSamples, None, None]:
        order = self.rng.permutation(self.values.size)
        tables = [each.reshape(len(order), -1) for each in (self.observations, self.actions)]
        numbers = self.values, self.log_probs, self.advantages, self.returns
        fields: list[Any] = [*tables, *(each.ravel() for each in numbers)]
        size = batch_size or len(order)
        for start in range(0, len(order), size):
            rows = order[start : start + size]
            yield RolloutBufferSamples(*(torch.from_numpy(field[rows]) for field in fields))


class OnPolicy(Trainer):
    """The buffer has `n_steps` rows and `n_envs` columns, and is filled column by column."""

    policy_class = MaskedActorCritic

    def __init__(self, *arguments: Any, **options: Any) -> None:
        if "batch_size" in options:  # A larger one is the whole rollout too, but SB3 would warn.
            moves = options["n_steps"] * options["n_envs"]
            options["batch_size"] = min(options["batch_size"], moves)
        super().__init__(*arguments, rollout_buffer_class=Rollout, **options)
        self.model.rollout_buffer.rng = self.rng

    def network(self) -> Layers:
        policy = self.model.policy
        return Layers([*policy.mlp_extractor.policy_net, policy.action_net])

    def choose(self, network: Callable[[Singles], Singles], observation: Singles) -> int:
        # With Gumbel noise, the highest score is a draw from the softmax.
        noise = self.rng.gumbel(size=self.n_actions)
        return int((self.scores(network, observation) + noise).argmax())

    def probabilities(self, positions: Positions, masks: Bools) -> Floats:
        logits = self.scores(self.network(), self.observe(positions, masks)).astype(float)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    def store(self, step: Transition) -> bool:
        model, buffer = self.model, self.model.rollout_buffer
        column, row = divmod(model.num_timesteps % buffer.values.size, model.n_steps)
        reward = step.reward
        if step.truncated and not step.terminated:  # The game had a future, as in SB3.
            reward += model.gamma * self._values(step.next_observation)
        buffer.observations[row, column] = step.observation
        buffer.actions[row, column] = step.action
        buffer.rewards[row, column] = reward
        buffer.episode_starts[row, column] = step.first
        model.num_timesteps += 1
        if model.num_timesteps % buffer.values.size:
            return False
        self._finish_rollout(step)
        self.train()
        return True

    def train(self) -> None:
        self.model.train()

    def _finish_rollout(self, last: Transition) -> None:
        """The weights stood still during the rollout, so all its moves are valued at once."""
        buffer = self.model.rollout_buffer
        observations = buffer.observations.reshape(buffer.values.size, -1)
        logits = self.scores(self.network(), observations)
        chosen = logits[np.arange(len(logits)), buffer.actions.ravel().astype(int)]
        buffer.log_probs.flat = chosen - np.logaddexp.reduce(logits, axis=1)
        values = self._values(np.concatenate((observations, last.next_observation[None])))
        buffer.values.flat = values[:-1]
        # What follows the foot of one column is the head of the next.
        following = np.concatenate((buffer.values[0, 1:], values[-1:]))
        over = np.append(buffer.episode_starts[0, 1:], last.terminated or last.truncated)
        buffer.compute_returns_and_advantage(torch.from_numpy(following), over)

    def _values(self, observations: Singles) -> Singles:
        policy = self.model.policy
        critic = Layers([*policy.mlp_extractor.value_net, policy.value_net])
        return critic(observations[..., : -self.n_actions])[..., 0]


class PPO(OnPolicy):
    algorithm = sb3.PPO


class A2C(OnPolicy):
    algorithm = sb3.A2C


class TRPO(OnPolicy):
    algorithm = sb3_contrib.TRPO
    joins_weights = False  # Its line search gives each layer new memory.

    def train(self) -> None:
        """Its conjugate gradients start from a point that torch's global generator draws."""
        with seeded(int(self.rng.integers(2**31))):
            super().train()
