"""The off-policy algorithms, which learn values from a buffer of past moves."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
import sb3_contrib
import stable_baselines3 as sb3
import torch
from stable_baselines3.common.buffers import NStepReplayBuffer, ReplayBuffer
from stable_baselines3.common.utils import polyak_update

from menace_agents.sb3.masking import VETO, MaskedDQNPolicy, MaskedQRDQNPolicy
from menace_agents.sb3.model import Trainer, Transition
from menace_agents.sb3.settings import EXPLORATION_GAMES
from menace_agents.sb3.weights import Layers, Singles
from menace_gym.arrays import Bools, Floats, Positions
from menace_gym.opponents.policies import uniform


class Replay(ReplayBuffer):
    """Samples with the agent's generator, where SB3's uses the one of the whole process."""

    rng: np.random.Generator

    def sample(self, batch_size: int, env: Any = None) -> Any:
        return self._get_samples(self.rng.integers(self.size(), size=batch_size), env)

    def to_torch(self, array: Any, copy: bool = True) -> torch.Tensor:
        return torch.from_numpy(array)  # A sample is a copy already.


class NStepReplay(Replay, NStepReplayBuffer):
    """The same, with returns over several moves."""


class OffPolicy(Trainer):
    """Plays epsilon-greedily among the moves on offer."""

    online: ClassVar[str]
    """The model's name for the network that it trains."""

    def __init__(
        self, *arguments: Any, n_envs: int, train_freq: int, n_steps: int = 1, **options: Any
    ) -> None:
        returns = {"n_steps": n_steps, "gamma": options["gamma"]} if n_steps > 1 else {}
        options["replay_buffer_class"] = NStepReplay if returns else Replay
        options["replay_buffer_kwargs"] = returns
        # Replay mixes all moves anyway, so more envs only mean more moves between updates.
        options |= {"n_envs": 1, "train_freq": train_freq * n_envs}
        super().__init__(*arguments, **options)
        self.model.replay_buffer.rng = self.rng
        self.model.exploration_rate = self.model.exploration_initial_eps

    def choose(self, network: Callable[[Singles], Singles], observation: Singles) -> int:
        model = self.model
        warming_up = model.num_timesteps < model.learning_starts
        if warming_up or self.rng.random() < model.exploration_rate:
            offered = observation[-self.n_actions :].nonzero()[0]
            return int(offered[int(self.rng.random() * len(offered))])
        return int(self.scores(network, observation).argmax())

    def probabilities(self, positions: Positions, masks: Bools) -> Floats:
        values = self.scores(self.network(), self.observe(positions, masks))
        best, epsilon = values == values.max(axis=1, keepdims=True), self.model.exploration_rate
        return np.asarray((1 - epsilon) * uniform(best) + epsilon * uniform(values > VETO))

    def store(self, step: Transition) -> bool:
        model, over = self.model, step.terminated or step.truncated
        info = {"TimeLimit.truncated": over and not step.terminated}
        observations = step.observation, step.next_observation
        model.replay_buffer.add(*observations, np.array(step.action), step.reward, over, [info])
        model.num_timesteps += 1
        if over:
            self._explore_less()
        if model.num_timesteps % model.target_update_interval == 0:
            online, target = getattr(model, self.online), getattr(model, f"{self.online}_target")
            polyak_update(online.parameters(), target.parameters(), model.tau)
        moves = model.train_freq.frequency
        gradient_steps = model.gradient_steps if model.gradient_steps >= 0 else moves
        due = model.num_timesteps % moves == 0 and model.num_timesteps > model.learning_starts
        if due and gradient_steps:
            model.train(gradient_steps, model.batch_size)
        return bool(due)

    def _explore_less(self) -> None:
        """One game's step from where epsilon stands, so that a loaded agent goes on from there."""
        model = self.model
        first, last = model.exploration_initial_eps, model.exploration_final_eps
        step = (last - first) / (model.exploration_fraction * EXPLORATION_GAMES)
        model.exploration_rate = sorted((first, model.exploration_rate + step, last))[1]
        model.logger.record("rollout/exploration_rate", model.exploration_rate)


class DQN(OffPolicy):
    algorithm = sb3.DQN
    policy_class = MaskedDQNPolicy
    online = "q_net"

    def network(self) -> Layers:
        return Layers(self.model.q_net.q_net)


class QRDQN(OffPolicy):
    algorithm = sb3_contrib.QRDQN
    policy_class = MaskedQRDQNPolicy
    online = "quantile_net"

    def __init__(self, *arguments: Any, n_quantiles: int, **options: Any) -> None:
        super().__init__(*arguments, policy_kwargs={"n_quantiles": n_quantiles}, **options)

    def network(self) -> Callable[[Singles], Singles]:
        """A move's value is the mean of its quantiles."""
        layers = Layers(self.model.quantile_net.quantile_net)
        shape = self.model.n_quantiles, self.n_actions
        return lambda inputs: layers(inputs).reshape(*inputs.shape[:-1], *shape).mean(axis=-2)
