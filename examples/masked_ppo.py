"""PPO with masked moves, in one file, on a vector env.

It follows Schulman et al., "Proximal Policy Optimization Algorithms", 2017. To race it:

    menace-gym compare --agent examples/masked_ppo.py:MaskedPPO --agent menace
"""

from typing import Any

import gymnasium
import numpy as np
import torch
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray
from torch import nn

import menace_gym


class MaskedPPO:
    view = "canonical"
    told = "The legal moves."

    def __init__(
        self,
        observation_space: Any,
        action_space: Any,
        seed: int,
        num_envs: int = 8,  # Games played side by side.
        num_steps: int = 8,  # Moves in each of them between two updates.
        epochs: int = 4,  # Passes over those moves in an update.
        learning_rate: float = 3e-3,
        gae_lambda: float = 0.9,  # 0 trusts the critic, and 1 trusts the game's result.
        clip: float = 0.2,  # How far an update may move a move's probability, as a ratio.
        entropy_bonus: float = 0.01,
        width: int = 64,
    ) -> None:
        self.num_envs, self.num_steps, self.epochs = num_envs, num_steps, epochs
        self.gae_lambda, self.clip, self.entropy_bonus = gae_lambda, clip, entropy_bonus
        self.entries = torch.arange(observation_space.low.min(), observation_space.high.max() + 1)
        torch.manual_seed(seed)
        inputs = observation_space.shape[0] * len(self.entries)
        # The outputs are a logit for each move, and then the position's value.
        self.network = nn.Sequential(
            nn.Linear(inputs, width), nn.ReLU(), nn.Linear(width, int(action_space.n) + 1)
        )
        self.optimizer = torch.optim.Adam(self.network.parameters(), learning_rate)

    def forward(self, boards: NDArray[Any], masks: NDArray[Any]) -> tuple[Any, torch.Tensor]:
        """The distribution over legal moves, and the value, for each board."""
        one_hot = torch.tensor(boards)[..., None] == self.entries
        outputs = self.network(one_hot.flatten(-2).float())
        logits = outputs[..., :-1].masked_fill(torch.tensor(masks) == 0, -1e9)
        return torch.distributions.Categorical(logits=logits), outputs[..., -1]

    @torch.no_grad()
    def policy(self, observations: NDArray[Any], masks: NDArray[Any]) -> Any:
        return self.forward(observations, masks)[0].probs.numpy()

    def learn(self, env: gymnasium.Env[Any, Any], games: int) -> None:
        # With same-step autoreset every step is a move, and none only begins a new game.
        envs = menace_gym.vectorize(env, self.num_envs, autoreset_mode=AutoresetMode.SAME_STEP)
        boards, infos = envs.reset()
        while games > 0:
            rollout = []
            for _ in range(self.num_steps):
                masks = infos["action_mask"]
                with torch.no_grad():
                    actions = self.forward(boards, masks)[0].sample().numpy()
                following, rewards, over, _, infos = envs.step(actions)
                rollout.append((boards, masks, actions, rewards, over))
                boards, games = following, games - over.sum()
            with torch.no_grad():
                last_values = self.forward(boards, infos["action_mask"])[1]
            self.improve([np.stack(column) for column in zip(*rollout, strict=True)], last_values)

    def improve(self, rollout: list[NDArray[Any]], last_values: torch.Tensor) -> None:
        """One update, from arrays with a row for each step and a column for each env."""
        boards, masks = rollout[:2]
        actions, rewards, over = map(torch.tensor, rollout[2:])
        with torch.no_grad():
            old, values = self.forward(boards, masks)

        # Generalised advantage estimation. Games are short, so there is no discount.
        following = torch.cat([values[1:], last_values[None]])
        advantages = rewards.float() + following * ~over - values
        for step in reversed(range(self.num_steps - 1)):
            advantages[step] += self.gae_lambda * advantages[step + 1] * ~over[step]
        returns = advantages + values

        for _ in range(self.epochs):
            new, values = self.forward(boards, masks)
            ratio = (new.log_prob(actions) - old.log_prob(actions)).exp()
            clipped = ratio.clamp(1 - self.clip, 1 + self.clip)
            gain = torch.min(ratio * advantages, clipped * advantages)
            loss = 0.5 * (returns - values) ** 2 - gain - self.entropy_bonus * new.entropy()
            self.optimizer.zero_grad()
            loss.mean().backward()
            self.optimizer.step()
