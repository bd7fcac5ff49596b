"""The options of PPO, A2C and DQN. Stable-Baselines3's agents and the compiled ones share them.

They have SB3's names and meanings, with defaults for games of a few moves. The ranges for `tune`
leave nothing out for being slow.
"""

# ruff: noqa: RUF009 (the defaults are calls that make fields)

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from menace_agents.core.settings import option
from menace_gym import InputError

MAX_MOVES = 1_000_000
MAX_LAYERS = 6
EXPLORATION_GAMES = 3000
"""The run of which `exploration_fraction` is a share, however many games are really played."""

LAYERS = [(16,), (32,), (64,), (128,), (256,), (512,), (32, 32), (64, 64), (128, 128), (64, 64, 64)]
RATES = (1e-4, 0.1, "log")

Widths = tuple[Annotated[int, Field(ge=1, le=2048)], ...]


def layers(*widths: int) -> Any:
    return option(widths, "Units in each hidden layer.", LAYERS)


def step_size(default: float, description: str) -> Any:
    return option(default, description, RATES, also="alpha", gt=0, le=10)


def discount(default: float) -> Any:
    return option(default, "Discount for each move.", (0.5, 1.0), also="discount", ge=0, le=1)


def trace(default: float) -> Any:
    return option(default, "Trust in returns over values.", (0.0, 1.0), ge=0, le=1)


def entropy_weight(default: float) -> Any:
    return option(default, "Reward for variety.", (1e-4, 1.0, "log"), ge=0, le=100)


def value_weight(default: float) -> Any:
    return option(default, "Weight of the values' loss.", (0.02, 10.0, "log"), ge=0, le=MAX_MOVES)


def gradient_limit(default: float | None) -> Any:
    description = "A longer gradient is scaled down to this."
    return option(default, description, (0.02, 50.0, "log"), ge=0, le=MAX_MOVES)


def normalising(default: bool) -> Any:
    return option(default, "Scale a batch's advantages to mean 0 and spread 1.", [False, True])


def rollout_length(default: int, least: int, longest_tried: int) -> Any:
    description = "Moves between updates, for each of n_envs."
    return option(default, description, (least, longest_tried, "log"), ge=least, le=MAX_MOVES)


@dataclass(frozen=True)
class Shared:
    mask: bool = option(True, "Offer only legal moves; false is the stock algorithm.")
    n_envs: int = option(1, "Multiplies the moves between updates, as in SB3.", ge=1, le=256)
    net_arch: Widths = layers(64, 64)
    gamma: float = discount(1.0)

    def __post_init__(self) -> None:
        if len(self.net_arch) > MAX_LAYERS:
            raise InputError(f"net_arch may have at most {MAX_LAYERS} layers.")
        if self.n_envs * getattr(self, "n_steps", 1) > MAX_MOVES:
            raise InputError(f"n_envs times n_steps may be at most {MAX_MOVES:,}.")


@dataclass(frozen=True)
class PPOSettings(Shared):
    net_arch: Widths = layers(128)
    learning_rate: float = step_size(0.00048, "Adam's step size.")
    n_steps: int = rollout_length(151, least=2, longest_tried=1024)
    batch_size: int = option(113, "Moves in a gradient step.", (2, 1024, "log"), ge=2, le=MAX_MOVES)
    n_epochs: int = option(47, "Passes over a rollout.", (1, 100, "log"), ge=1, le=1000)
    gae_lambda: float = trace(0.43)
    ent_coef: float = entropy_weight(0.08)
    clip_range: float = option(0.21, "Largest change of policy.", (0.02, 3.0, "log"), gt=0, le=100)
    vf_coef: float = value_weight(1.3)
    max_grad_norm: float = gradient_limit(7.0)
    normalize_advantage: bool = normalising(True)


@dataclass(frozen=True)
class A2CSettings(Shared):
    net_arch: Widths = layers(32)
    gamma: float = discount(0.94)
    learning_rate: float = step_size(0.0083, "RMSprop's step size.")
    n_steps: int = rollout_length(27, least=1, longest_tried=256)
    gae_lambda: float = trace(0.5)
    ent_coef: float = entropy_weight(0.24)
    vf_coef: float = value_weight(0.3)
    max_grad_norm: float = gradient_limit(0.83)
    normalize_advantage: bool = normalising(False)


@dataclass(frozen=True)
class DQNSettings(Shared):
    net_arch: Widths = layers(256)
    gamma: float = discount(0.7)
    learning_rate: float = step_size(0.0059, "Adam's step size.")
    buffer_size: int = option(
        100_000, "Moves kept for replay.", [300, 1000, 3000, 20_000, 100_000], ge=1, le=MAX_MOVES
    )
    learning_starts: int = option(
        0, "Random moves before learning.", [0, 10, 30, 100, 300, 1000], ge=0
    )
    batch_size: int = option(577, "Moves in a gradient step.", (8, 1024, "log"), ge=1, le=MAX_MOVES)
    train_freq: int = option(4, "Moves between updates, for each of n_envs.", (1, 32, "log"), ge=1)
    gradient_steps: int = option(
        7, "Gradient steps in an update; -1 is one a move.", (1, 16, "log"), ge=-1, le=MAX_MOVES
    )
    target_update_interval: int = option(
        2, "Moves between updates of the target network.", (1, 1000, "log"), ge=1
    )
    tau: float = option(1.0, "How far the target moves then; 1 is a copy.", ge=0, le=1)
    max_grad_norm: float = gradient_limit(2.7)
    exploration_initial_eps: float = option(0.83, "First epsilon.", (0.0, 1.0), ge=0, le=1)
    exploration_final_eps: float = option(0.37, "Last epsilon.", (0.0, 1.0), ge=0, le=1)
    exploration_fraction: float = option(
        0.012,
        f"Time between the two, as a share of {EXPLORATION_GAMES:,} games.",
        (0.003, 3.0, "log"),
        gt=0,
        le=1000,
    )
