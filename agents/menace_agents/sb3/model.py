"""Playing games for one of Stable-Baselines3's models.

SB3's own `learn` counts moves, drops a rollout that is cut short, and fits its schedules to the
length of the call. So the games are played here, whole and one at a time, and their moves go into
SB3's buffers. Every update is the model's own `train`, at the move at which `learn` would call it.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, NamedTuple

import gymnasium
import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import DummyVecEnv

from menace_agents.sb3.masking import VETO, DropMask
from menace_agents.sb3.weights import Singles
from menace_gym import Game
from menace_gym.arrays import Bools, Floats, Positions
from menace_gym.encodings import OneHotEncoding
from menace_gym.env import Env


class Transition(NamedTuple):
    observation: Singles
    action: int
    reward: float
    next_observation: Singles
    first: bool
    """Whether the move was the first of its game."""
    terminated: bool
    truncated: bool


class Spaces(gymnasium.Env[Any, Any]):
    """All that a model needs of an env on which it never steps."""

    def __init__(self, width: int, n_actions: int) -> None:
        self.observation_space = spaces.Box(0, 1, (width,), np.float32)
        self.action_space = spaces.Discrete(n_actions)


class Trainer(ABC):
    """One model, and the translation between it and games."""

    algorithm: ClassVar[type[Any]]
    policy_class: ClassVar[type[Any]]
    joins_weights: ClassVar[bool] = True

    def __init__(
        self,
        game: Game,
        rng: np.random.Generator,
        mask: bool,
        n_envs: int,
        net_arch: tuple[int, ...],
        policy_kwargs: dict[str, Any] | None = None,
        **options: Any,
    ) -> None:
        self.rng, self.masked, self.n_actions = rng, mask, game.n_actions
        self._encoding = OneHotEncoding(game)
        width = len(self._encoding.encode(game.start)) + game.n_actions
        design = {
            "net_arch": list(net_arch),
            "features_extractor_class": DropMask,
            "features_extractor_kwargs": {"n_actions": game.n_actions},
            "join_weights": self.joins_weights,
            **(policy_kwargs or {}),
        }
        envs = DummyVecEnv([lambda: Spaces(width, game.n_actions)] * n_envs)
        self.model = self.algorithm(
            self.policy_class, envs, policy_kwargs=design, device="cpu", **options
        )
        self.model.set_logger(Logger(None, []))  # SB3's default would leave a folder for each run.

    @abstractmethod
    def network(self) -> Callable[[Singles], Singles]:
        """From one-hot positions to a score for each move, until the next update."""

    @abstractmethod
    def choose(self, network: Callable[[Singles], Singles], observation: Singles) -> int:
        """A training move."""

    @abstractmethod
    def probabilities(self, positions: Positions, masks: Bools) -> Floats:
        """The chance of each move."""

    @abstractmethod
    def store(self, step: Transition) -> bool:
        """Keep a move, and train if that is due. Returns whether it did."""

    def play(self, env: Env, games: int, report: Callable[[float], None]) -> None:
        """Play and learn, and report the return of each game."""
        network = self.network()
        with _one_thread():
            for _ in range(games):
                position, info = env.reset()
                observation = self.observe(position, info["action_mask"])
                first, over, total = True, False, 0.0
                while not over:
                    action = self.choose(network, observation)
                    position, reward, ended, cut, info = env.step(action)
                    following, reward = self.observe(position, info["action_mask"]), float(reward)
                    step = Transition(observation, action, reward, following, first, ended, cut)
                    if self.store(step):
                        network = self.network()
                    observation, first, over, total = following, False, ended or cut, total + reward
                report(total)

    def observe(self, positions: Positions, masks: Bools) -> Singles:
        """The one-hot position and the moves on offer, for one position or a batch."""
        offered = masks if self.masked else np.ones_like(masks)
        return np.concatenate((self._encoding.encode(positions), offered), -1, dtype=np.float32)

    def scores(self, network: Callable[[Singles], Singles], observations: Singles) -> Singles:
        """The network's outputs, with `VETO` for the moves that are not on offer."""
        split = -self.n_actions
        return np.where(observations[..., split:], network(observations[..., :split]), VETO)


@contextmanager
def _one_thread() -> Iterator[None]:
    """More threads are slower on networks this small, and would add up in another order."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
