"""The options of the Stable-Baselines3 agents, with defaults for games of a few moves.

Nearly all of a run's time goes into gradient steps, at a cost that hardly depends on the size of
a batch. So the ranges for `tune` leave out settings that take a step every few moves.
"""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from menace_agents.core.settings import option

MAX_MOVES = 1_000_000
EXPLORATION_GAMES = 3000
"""The run of which `exploration_fraction` is a share, however many games are really played."""

RATE = (1e-3, 3e-2, "log")
LAYERS = [(64,), (128,), (256,), (64, 64)]
ENTROPY = (0.003, 0.3, "log")
ROLLOUT = "Moves between updates, for each of n_envs."

Widths = tuple[Annotated[int, Field(ge=1, le=2048)], ...]


@dataclass(frozen=True)
class Shared:
    mask: bool = option(True, "Offer only legal moves; false is the stock algorithm.")
    n_envs: int = option(1, "Multiplies the moves between updates, as in SB3.", ge=1, le=256)
    net_arch: Widths = option((64, 64), "Units in each hidden layer.", LAYERS)
    gamma: float = option(1.0, "Discount for each move.", also="discount", ge=0, le=1)
    tensorboard_log: str = option("", "A folder for TensorBoard's logs.")


@dataclass(frozen=True)
class PPOSettings(Shared):
    net_arch: Widths = option((128,), "Units in each hidden layer.", LAYERS)
    learning_rate: float = option(0.002, "Adam's step size.", RATE, also="alpha", gt=0, le=10)
    n_steps: int = option(256, ROLLOUT, [64, 128, 256], ge=2, le=MAX_MOVES)
    batch_size: int = option(64, "Moves in a gradient step.", [64, 128, 256], ge=2, le=MAX_MOVES)
    n_epochs: int = option(10, "Passes over a rollout.", [3, 5, 10], ge=1, le=1000)
    gae_lambda: float = option(0.53, "Trust in returns over values.", (0.2, 1.0), ge=0, le=1)
    ent_coef: float = option(0.027, "Reward for variety.", ENTROPY, ge=0, le=100)
    clip_range: float = option(0.24, "Largest change of policy.", (0.1, 0.5), gt=0, le=100)


@dataclass(frozen=True)
class A2CSettings(Shared):
    net_arch: Widths = option((128,), "Units in each hidden layer.", LAYERS)
    learning_rate: float = option(0.003, "RMSprop's step size.", RATE, also="alpha", gt=0, le=10)
    n_steps: int = option(32, ROLLOUT, [16, 32, 64], ge=1, le=MAX_MOVES)
    gae_lambda: float = option(0.48, "Trust in returns over values.", (0.2, 1.0), ge=0, le=1)
    ent_coef: float = option(0.1, "Reward for variety.", ENTROPY, ge=0, le=100)


@dataclass(frozen=True)
class TRPOSettings(Shared):
    net_arch: Widths = option((128,), "Units in each hidden layer.", LAYERS)
    learning_rate: float = option(
        0.01, "Adam's step size, for the values.", RATE, also="alpha", gt=0, le=10
    )
    n_steps: int = option(256, ROLLOUT, [128, 256, 512], ge=2, le=MAX_MOVES)
    batch_size: int = option(128, "Moves in a gradient step of the values.", ge=1, le=MAX_MOVES)
    n_critic_updates: int = option(5, "The values' passes over a rollout.", [5, 10], ge=1, le=1000)
    cg_max_steps: int = option(10, "Conjugate-gradient steps.", [5, 10], ge=1, le=1000)
    gae_lambda: float = option(0.5, "Trust in returns over values.", (0.2, 1.0), ge=0, le=1)
    target_kl: float = option(0.05, "Largest change of policy.", (0.01, 0.3, "log"), gt=0, le=100)


@dataclass(frozen=True)
class DQNSettings(Shared):
    net_arch: Widths = option((64, 64), "Units in each hidden layer.", LAYERS)
    learning_rate: float = option(0.0034, "Adam's step size.", RATE, also="alpha", gt=0, le=10)
    buffer_size: int = option(20_000, "Moves kept for replay.", ge=1, le=MAX_MOVES)
    learning_starts: int = option(100, "Random moves before learning.", ge=0)
    batch_size: int = option(256, "Moves in a gradient step.", [64, 128, 256], ge=1, le=MAX_MOVES)
    train_freq: int = option(
        8, "Moves between gradient steps, for each of n_envs.", [8, 16, 32], ge=1
    )
    target_update_interval: int = option(
        40, "Moves between copies to the target network.", (30, 1000, "log"), ge=1
    )
    exploration_initial_eps: float = option(0.7, "First epsilon.", (0.2, 0.9), ge=0, le=1)
    exploration_final_eps: float = option(0.43, "Last epsilon.", (0.03, 0.5, "log"), ge=0, le=1)
    exploration_fraction: float = option(
        0.13,
        f"Time between the two, as a share of {EXPLORATION_GAMES:,} games.",
        (0.03, 1.0, "log"),
        gt=0,
        le=1000,
    )


@dataclass(frozen=True)
class QRDQNSettings(DQNSettings):
    n_quantiles: int = option(8, "Quantiles of each move's return.", [4, 8, 16], ge=1, le=200)
