"""PPO, DQN and A2C from Stable-Baselines3, with settings for games of a few moves.

Nothing here imports torch until an agent is built, so listing and checking them is quick.
"""

import inspect
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import Field

from menace_agents.core.agent import Arrays, BuiltIn
from menace_agents.core.global_rng import seeded
from menace_agents.core.settings import configure, option
from menace_gym import Game, InputError
from menace_gym.arrays import Bools, Floats, Positions
from menace_gym.env import Env
from menace_gym.errors import need_extra, unknown

WITHHELD = {
    *("policy", "env", "seed", "device", "policy_kwargs", "tensorboard_log", "_init_setup_model"),
    *("replay_buffer_class", "replay_buffer_kwargs", "optimize_memory_usage"),
    *("rollout_buffer_class", "rollout_buffer_kwargs", "use_sde", "sde_sample_freq"),
}
"""SB3's arguments that we set ourselves, that name code or files, or that fit no board game."""

RATE = (3e-4, 2e-2, "log")
LAYERS = [(64, 64), (128, 128), (256,)]
MAX_STEPS = 1_000_000


Layers = tuple[Annotated[int, Field(ge=1, le=2048)], ...]


@dataclass(frozen=True)
class Shared:
    mask: bool = option(True, "Offer only legal moves; false is the stock algorithm.")
    n_envs: int = option(1, "Games played side by side.", ge=1, le=256)
    net_arch: Layers = option((64, 64), "Units in each hidden layer.", LAYERS)
    gamma: float = option(1.0, "Discount for each move.", ge=0, le=1)


@dataclass(frozen=True)
class PPOSettings(Shared):
    learning_rate: float = option(0.0056, "Adam's step size.", RATE, gt=0, le=10)
    n_steps: int = option(256, "Moves between updates.", [64, 128, 256], ge=2, le=MAX_STEPS)
    batch_size: int = option(64, "Moves in a gradient step.", ge=2, le=MAX_STEPS)
    n_epochs: int = option(10, "Passes over those moves.", [3, 5, 10], ge=1, le=1000)
    gae_lambda: float = option(0.49, "Trust in returns over values.", (0.2, 1.0), ge=0, le=1)
    ent_coef: float = option(0.041, "Reward for variety.", (0.003, 0.3, "log"), ge=0, le=100)
    clip_range: float = option(0.23, "Largest change of policy.", (0.1, 0.4), gt=0, le=100)


@dataclass(frozen=True)
class A2CSettings(Shared):
    net_arch: Layers = option((256,), "Units in each hidden layer.", LAYERS)
    learning_rate: float = option(0.0029, "RMSprop's step size.", RATE, gt=0, le=10)
    n_steps: int = option(16, "Moves between updates.", [8, 16, 32], ge=1, le=MAX_STEPS)
    gae_lambda: float = option(0.5, "Trust in returns over values.", (0.2, 1.0), ge=0, le=1)
    ent_coef: float = option(0.17, "Reward for variety.", (0.003, 0.3, "log"), ge=0, le=100)


@dataclass(frozen=True)
class DQNSettings(Shared):
    net_arch: Layers = option((256,), "Units in each hidden layer.", LAYERS)
    learning_rate: float = option(0.0074, "Adam's step size.", RATE, gt=0, le=10)
    buffer_size: int = option(20_000, "Moves kept for replay.", ge=1, le=MAX_STEPS)
    learning_starts: int = option(100, "Random moves before learning.", ge=0)
    batch_size: int = option(128, "Moves in a gradient step.", [32, 64, 128], ge=1, le=MAX_STEPS)
    train_freq: int = option(8, "Moves between gradient steps.", [4, 8], ge=1)
    target_update_interval: int = option(
        330, "Moves between copies to the target network.", (20, 1000, "log"), ge=1
    )
    exploration_initial_eps: float = option(0.79, "First epsilon.", (0.1, 0.9), ge=0, le=1)
    exploration_final_eps: float = option(0.19, "Last epsilon.", (0.02, 0.2, "log"), ge=0, le=1)
    exploration_fraction: float = option(
        0.1,
        "Time between the two, as a share of the most moves that the games can take.",
        gt=0,
        le=1,
    )


D = TypeVar("D", bound=Shared)


class Deep(BuiltIn[D]):
    """Options that are not among the settings go to SB3's constructor as they are."""

    algorithm: ClassVar[str]
    told = "The legal moves, unless mask=false."

    def __init__(self, game: Game, seed: int = 0, **options: Any) -> None:
        self._passed_on = self._split(options)[1]
        super().__init__(game, seed, **options)

    @classmethod
    def _split(cls, options: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        own = {entry.name for entry in fields(cls.settings_class)}
        ours = {key: value for key, value in options.items() if key in own}
        return ours, {key: value for key, value in options.items() if key not in own}

    @classmethod
    def check(cls, game: Game, options: Mapping[str, Any]) -> D:
        need_extra("sb3", "it")
        ours, passed_on = cls._split(options)
        settings = configure(cls.settings_class, ours)
        if len(settings.net_arch) > 6:
            raise InputError("net_arch may have at most 6 layers.")
        if settings.n_envs * getattr(settings, "n_steps", 1) > MAX_STEPS:
            raise InputError(f"n_envs times n_steps may be at most {MAX_STEPS:,}.")
        if passed_on:
            import stable_baselines3

            theirs = inspect.signature(getattr(stable_baselines3, cls.algorithm)).parameters
            valid = [*asdict(settings), *sorted(theirs.keys() - WITHHELD - asdict(settings).keys())]
            for key, value in passed_on.items():
                if key not in valid:
                    raise unknown("option", key, valid)
                if not isinstance(value, int | float | None) or not abs(value or 0) <= MAX_STEPS:
                    raise InputError(f"{key}={value}: input should be a number, true or false.")
        return settings

    def begin(self) -> None:
        from menace_agents.sb3.model import Network

        with seeded(int(self.rng.integers(2**31))):
            options = asdict(self.settings) | self._passed_on
            self.network = Network(self.game, self.algorithm, **options)
        self.model = self.network.model

    def learn(self, env: Env, games: int) -> None:
        seed = int(self.rng.integers(2**31))
        with seeded(seed):
            self.network.learn(env, games, seed)

    def policy(self, observations: Positions, masks: Bools) -> Floats:
        return self.network.probabilities(observations, masks)

    def arrays(self) -> Arrays:
        return self.network.arrays()


class PPO(Deep[PPOSettings]):
    """Proximal policy optimisation, from Stable-Baselines3."""

    settings_class = PPOSettings
    algorithm = "PPO"


class A2C(Deep[A2CSettings]):
    """Advantage actor-critic, from Stable-Baselines3."""

    settings_class = A2CSettings
    algorithm = "A2C"


class DQN(Deep[DQNSettings]):
    """Deep Q-learning, from Stable-Baselines3."""

    settings_class = DQNSettings
    algorithm = "DQN"
