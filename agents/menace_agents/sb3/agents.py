"""PPO, A2C and DQN from Stable-Baselines3, and TRPO and QR-DQN from sb3-contrib.

Nothing here imports torch until an agent is built, so listing and checking them is quick.
"""

import inspect
from collections.abc import Mapping
from contextlib import closing
from dataclasses import asdict, fields
from pkgutil import resolve_name
from typing import Any, ClassVar, TypeVar

import numpy as np

from menace_agents.core.agent import Arrays, BuiltIn
from menace_agents.core.global_rng import seeded
from menace_agents.core.settings import configure
from menace_agents.networks.lanes import Singles
from menace_agents.networks.settings import MAX_MOVES
from menace_agents.sb3.settings import (
    A2CSettings,
    DQNSettings,
    Logged,
    PPOSettings,
    QRDQNSettings,
    TRPOSettings,
)
from menace_gym import Game, InputError
from menace_gym.arrays import Bools, Floats, Positions
from menace_gym.env import Env
from menace_gym.errors import need_extra, unknown

WITHHELD = {
    *("policy", "env", "seed", "device", "policy_kwargs", "_init_setup_model"),
    *("replay_buffer_class", "replay_buffer_kwargs", "optimize_memory_usage"),
    *("rollout_buffer_class", "rollout_buffer_kwargs", "use_sde", "sde_sample_freq"),
}
"""SB3's arguments that we set ourselves, that name code, or that fit no board game."""

S = TypeVar("S", bound=Logged)


class SB3Agent(BuiltIn[S]):
    """Options that are not among the settings go to SB3's constructor as they are."""

    trainer_name: ClassVar[str]
    """Where in this package its `Trainer` is."""
    told = "The legal moves, unless mask=false."
    origin = "tuned"
    seconds_per_game = 2e-3

    def __init__(self, game: Game, seed: int = 0, **options: Any) -> None:
        self._passed_on = self._split(options)[1]
        super().__init__(game, seed, **options)

    @classmethod
    def _split(cls, options: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        own = {entry.name for entry in fields(cls.settings_class)}
        ours = {key: value for key, value in options.items() if key in own}
        return ours, {key: value for key, value in options.items() if key not in own}

    @classmethod
    def _trainer_class(cls) -> Any:
        return resolve_name(f"{__package__}.{cls.trainer_name}")

    @classmethod
    def check(cls, game: Game, options: Mapping[str, Any]) -> S:
        need_extra("sb3", "it")
        ours, passed_on = cls._split(options)
        settings: S = configure(cls.settings_class, ours)
        if passed_on:
            theirs = inspect.signature(cls._trainer_class().algorithm).parameters
            valid = [*asdict(settings), *sorted(theirs.keys() - WITHHELD - asdict(settings).keys())]
            for key, value in passed_on.items():
                if key not in valid:
                    raise unknown("option", key, valid)
                if not isinstance(value, int | float | None) or not abs(value or 0) <= MAX_MOVES:
                    raise InputError(f"{key}={value}: input should be a number, true or false.")
        return settings

    def begin(self) -> None:
        from menace_agents.sb3.logs import TensorBoardLog

        options = asdict(self.settings) | self._passed_on
        folder = options.pop("tensorboard_log")
        with seeded(int(self.rng.integers(2**31))):  # The first weights are torch's to draw.
            self.trainer = self._trainer_class()(self.game, self.rng, **options)
        self.model, self.games = self.trainer.model, 0
        name = f"{type(self).__name__.lower()}-seed{self.seed}"
        self._log = TensorBoardLog(self.model, folder, name)

    def learn(self, env: Env, games: int) -> None:
        self._log.prepare()
        with closing(self._log):
            for _ in range(games):
                self._log.add_game(self.trainer.play(env))
                self.games += 1

    def observe(self, positions: Positions, masks: Bools) -> Singles:
        """What `model` takes as observations, for positions that are in the agent's view."""
        observations: Singles = self.trainer.observe(np.asarray(positions), np.asarray(masks))
        return observations

    def policy(self, observations: Positions, masks: Bools) -> Floats:
        probabilities: Floats = self.trainer.probabilities(self.observe(observations, masks))
        return probabilities

    def arrays(self) -> Arrays:
        """The weights share their memory with the model."""
        weights = {name: part.numpy() for name, part in self.model.policy.state_dict().items()}
        epsilon = getattr(self.model, "exploration_rate", 0.0)
        return {**weights, "epsilon": np.array(epsilon), "games": np.array(self.games)}

    def restore(self, arrays: Arrays) -> None:
        arrays = {"games": np.array(0), **arrays}  # Older files do not count their games.
        super().restore(arrays)
        self.games = max(int(arrays["games"]), 0)
        self.model.exploration_rate = float(arrays["epsilon"].clip(0, 1))
        self._log.parent = ""  # A file from someone else must not choose where we write.


class ValueAgent(SB3Agent[S]):
    def action_values(self, observations: Positions, masks: Bools) -> Floats:
        """What it thinks each move on offer is worth."""
        values: Floats = self.trainer.predict(self.observe(observations, masks))
        return values


class PPO(SB3Agent[PPOSettings]):
    """Proximal policy optimisation, from Stable-Baselines3."""

    settings_class = PPOSettings
    trainer_name = "rollouts:PPO"
    twin = "ppo-compiled"


class A2C(SB3Agent[A2CSettings]):
    """Advantage actor-critic, from Stable-Baselines3."""

    settings_class = A2CSettings
    trainer_name = "rollouts:A2C"
    twin = "a2c-compiled"


class TRPO(SB3Agent[TRPOSettings]):
    """Trust-region policy optimisation, from sb3-contrib."""

    settings_class = TRPOSettings
    trainer_name = "rollouts:TRPO"
    origin = "untuned"


class DQN(ValueAgent[DQNSettings]):
    """Deep Q-learning, from Stable-Baselines3."""

    settings_class = DQNSettings
    trainer_name = "replay:DQN"
    twin = "dqn-compiled"


class QRDQN(ValueAgent[QRDQNSettings]):
    """Deep Q-learning of the quantiles of the return, from sb3-contrib."""

    settings_class = QRDQNSettings
    trainer_name = "replay:QRDQN"
    origin = "untuned"
