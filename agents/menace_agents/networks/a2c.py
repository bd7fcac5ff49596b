"""Advantage actor-critic (Mnih and others, 2016), as Stable-Baselines3 has it.

Play a rollout, estimate its advantages, and take one step of RMSprop on

    objective = advantage × log π(action)

`actor_critic.py` has the rest of the loss.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from menace_agents.core.agent import Arrays
from menace_agents.core.compiled import LearnerRules
from menace_agents.networks.actor_critic import (
    ActorCritic,
    Rollout,
    act,
    answer,
    estimate_advantages,
    gradient_adder,
    is_full,
    make_actor_critic,
    make_rollout,
    named_weights,
    weigh,
)
from menace_agents.networks.agent import NetworkAgent
from menace_agents.networks.compiling import routine
from menace_agents.networks.memory import (
    Batch,
    make_batch,
    remember_outcome,
)
from menace_agents.networks.optimisers import Optimiser, make_optimiser, rmsprop_step
from menace_agents.networks.settings import A2CSettings
from menace_gym.arrays import Bools, Ints, Position
from menace_gym.evaluation.mdp import Indices
from menace_gym.jit import inlined, rule

RMSPROP_EPSILON = 1e-5


class State(NamedTuple):
    model: ActorCritic
    rollout: Rollout
    optimiser: Optimiser
    batch: Batch
    rows: Indices
    """All of the rollout's."""
    normalize_advantage: bool
    games: Ints


@routine
def update(
    state: State, reward: float, position: Position, mask: Bools, done: bool, rng: Generator
) -> None:
    remember_outcome(state.rollout.memory, reward, position, mask, done)
    state.games[0] += done
    if is_full(state.rollout):
        train(state)


@inlined
def train(state: State) -> None:
    estimate_advantages(state.model.critic, state.model.weights, state.rollout)
    add_gradient(state, state.rows)
    rmsprop_step(state.optimiser, state.model.weights)


@rule
def slope(state: State, row: int, advantage: float) -> float:
    """The objective's derivative by log π(action)."""
    return advantage


add_gradient = gradient_adder(slope)


class A2C(NetworkAgent[A2CSettings]):
    """Advantage actor-critic: Stable-Baselines3's algorithm, as compiled code."""

    settings_class = A2CSettings
    learner_rules = LearnerRules(act, update, weigh, answer)

    def make_state(self) -> State:
        settings = self.settings
        model = make_actor_critic(self.game, settings, self.rng)
        rollout = make_rollout(self.game, settings)
        return State(
            model=model,
            rollout=rollout,
            optimiser=make_optimiser(
                len(model.weights), settings.learning_rate, RMSPROP_EPSILON, settings.max_grad_norm
            ),
            batch=make_batch(len(rollout.returns)),
            rows=np.arange(len(rollout.returns), dtype=np.uint32),
            normalize_advantage=settings.normalize_advantage,
            games=np.zeros(1, np.int64),
        )

    def weights(self) -> Arrays:
        return named_weights(self.state.model)
